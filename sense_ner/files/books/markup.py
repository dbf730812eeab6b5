"""Decoding, parsing and traversal of HTML and XML."""

import html
import io
import re
from collections.abc import Iterator, Mapping
from html.entities import html5
from itertools import islice
from typing import IO, Any
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from ..sources import MAX_RECORD_SIZE, Source
from .builder import TextBuilder
from .sections import normalize_label

MAX_HTML_DEPTH = 20_000

_MAX_LABEL_STEPS = 100
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")
_ENTITY_DECLARATION = re.compile(r"<!ENTITY\s+(\w+)")
_PARAMETER_ENTITY_REFERENCE = re.compile(r"(?<=[\s>\[])%[\w.-]+;(?=\s*[<\]%])")


def read_limited(stream: IO[bytes], source: Source) -> bytes:
    """Read all of `stream`, which must not exceed `MAX_RECORD_SIZE`."""
    data = stream.read(MAX_RECORD_SIZE + 1)
    source.check_size(len(data), "the file")
    return data


def read_markup(source: Source) -> str:
    with source.open_bytes() as stream:
        return decode_markup(read_limited(stream, source), str(source.uncompressed_path))


def decode_markup(data: bytes, name: str, content_type: str = "", errors: str = "strict") -> str:
    """Decode by the charset that `content_type` or `data` declares, else as a text file.

    A declaration of UTF-8 counts as none, because it remains when an editor re-encodes the file.
    """
    charset = http_content_type_encoding(content_type) or html_body_declared_encoding(data)
    if charset not in (None, "utf-8"):
        return html_to_unicode(content_type, data)[1]
    with Source(name, len(data), lambda: io.BytesIO(data)).open_text(errors) as stream:
        return stream.read()


def parse_xml(markup: str) -> Any:
    """Return the root element, with the namespaces removed from all tags.

    No DTD or external entity is loaded. The standard named entities that DTDs define are built in.
    """
    declared_names = {f"{name};" for name in _ENTITY_DECLARATION.findall(markup)}

    def replace_entity(match: re.Match[str]) -> str:
        if match[1] in declared_names or match[1] not in html5:
            return match[0]
        return "".join(f"&#{ord(character)};" for character in html5[match[1]])

    if "<!ENTITY %" in markup:
        markup = _PARAMETER_ENTITY_REFERENCE.sub("", markup)
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities="internal",
        no_network=True,
        huge_tree=True,
        collect_ids=False,
        remove_comments=True,
        remove_pis=True,
    )
    root = etree.fromstring(_ENTITY_REFERENCE.sub(replace_entity, markup).lstrip().encode(), parser)
    for element in root.iter("{*}*"):
        element.tag = element.tag.rpartition("}")[2]
    return root


def parse_html(markup: str) -> Element:
    """Return an element that contains the whole of an HTML or XHTML document."""
    markup = _CDATA.sub(lambda match: html.escape(match[1]), markup)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_HtmlTarget())
    root: Element = etree.fromstring(markup.encode() or b" ", parser)
    return root


class _HtmlTarget:
    """Builds the tree. libxml2's builder drops text after </html> and below depth 2,048."""

    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self._root = self._builder.start("document", {})
        self._depth = 0
        self.data = self._builder.data

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_HTML_DEPTH:
            raise ValueError(f"elements are nested over {MAX_HTML_DEPTH:,} deep")
        self._builder.start(tag, dict(attributes))

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._builder.end(tag)

    def close(self) -> Element:
        self._builder.end("document")
        return self._root


def get_element_text(element: Any) -> str:
    """Return all the text in `element` with single spaces, or "" if `element` is None."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


class TreeExtractor:
    """Adds the text of an element tree to `builder`, without recursion."""

    def __init__(self, builder: TextBuilder, *, is_label: bool = False) -> None:
        self.builder, self.is_label = builder, is_label

    def visit_element(self, element: Any) -> Iterator[Any]:
        """Add the text of `element`, and yield each child at the point where it is to be added."""
        raise NotImplementedError

    def visit_content(self, element: Any) -> Iterator[Any]:
        self.add_text(element.text)
        for child in element:
            yield child
            self.add_text(child.tail)

    def add_text(self, text: str | None) -> None:
        self.builder.add_text(text)

    def extract_text(self, root: Any) -> None:
        for _ in self._run_visitors(self.visit_element(root)):
            pass

    def extract_label(self, element: Any) -> str:
        """Return the start of the text in `element`, for a citation or to classify the element."""
        if not len(element):
            return normalize_label(element.text or "")
        if self.is_label:
            return ""
        extractor = type(self)(TextBuilder(), is_label=True)
        for _ in islice(
            extractor._run_visitors(extractor.visit_content(element)), _MAX_LABEL_STEPS
        ):
            pass
        return normalize_label(extractor.builder.get_text())

    def _run_visitors(self, root_visitor: Iterator[Any]) -> Iterator[None]:
        """Traverse depth-first, and yield at the start and end of each element."""
        stack = [root_visitor]
        while stack:
            yield
            child = next(stack[-1], None)
            if child is None:
                stack.pop()
            else:
                stack.append(self.visit_element(child))
