"""HTML and XHTML, with the conventions of Project Gutenberg, EPUB and DPUB-ARIA."""

import re
from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import Element

from ..errors import OnError
from ..sources import Source
from .builder import ExtractedText, Separator, TextBuilder
from .html_roles import Role, get_roles
from .marks import ATTACHED_NOTE_MARK, BRACKETED_PAGE, is_note_mark, parse_page_number
from .markup import TreeExtractor, get_element_text, parse_html, read_markup
from .ocr import extract_hocr

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}

_BLOCK_NAMES = """
    address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol option
    p pre section summary table td textarea th tr ul
"""
_BLOCK_TAGS = frozenset(_BLOCK_NAMES.split())
_OMITTED_TAGS = {"title", "script", "style", "noscript", "template", "svg", "rt", "rp"}
_EXPONENT_BASE = re.compile(r"(?:\d|\b(?:[b-z]|[ckm]m|ft))$")
_NOTE_TARGET = re.compile(r"#.*(?:note|fn|ftn)|#[nf]_?\d", re.IGNORECASE)
_BRACKETED_PAGE = re.compile(BRACKETED_PAGE)
_MAX_MARK_LENGTH = 30
_MAX_MARK_ELEMENTS = 10


def read_html(source: Source, on_error: OnError) -> Iterator[ExtractedText]:
    yield extract_html(read_markup(source))


def extract_html(markup: str, fields: dict[str, str] | None = None) -> ExtractedText:
    """Extract the text of an HTML or hOCR document. `fields` replaces the document's metadata."""
    root, builder = parse_html(markup), TextBuilder()
    if "ocr_" not in markup or not extract_hocr(root, builder):
        HtmlExtractor(builder).extract_text(root)
    return builder.build_text(_get_fields(root) if fields is None else fields)


def _get_fields(root: Element) -> dict[str, str]:
    meta = {tag.get("name", "").lower(): tag.get("content", "") for tag in root.iter("meta")}
    return {
        "title": meta.get("dc.title") or get_element_text(next(root.iter("title"), None)),
        "author": meta.get("author") or meta.get("dc.creator", ""),
        "date": meta.get("date") or meta.get("dc.date", ""),
    }


def _has_running_text(navigation: Element) -> bool:
    """Whether a `nav` has a sentence outside its links, as it does if its end tag is missing."""
    paragraphs = (p for p in navigation.iter("p") if p.find("a") is None)
    return any(get_element_text(p).rstrip("\"'”’").endswith((".", "!", "?")) for p in paragraphs)


class HtmlExtractor(TreeExtractor):
    def __init__(self, builder: TextBuilder, *, is_label: bool = False) -> None:
        super().__init__(builder, is_label=is_label)
        self._is_preformatted = self._is_verse = self._is_in_unclosed_nav = False
        self._inline_notes: list[Element] = []

    def add_text(self, text: str | None) -> None:
        if not text:
            return
        parts = _BRACKETED_PAGE.split(ATTACHED_NOTE_MARK.sub("", text)) if "[" in text else [text]
        for index, part in enumerate(parts):
            if index % 2:
                self.builder.citation.page = part
                self.builder.add_separator(Separator.WORD)
            elif self._is_preformatted:
                self.builder.add_preformatted_text(part)
            else:
                self.builder.add_text(part)

    def visit_element(self, element: Element) -> Iterator[Element]:
        tag, roles = element.tag, get_roles(element)
        if tag in _OMITTED_TAGS or Role.OMITTED in roles:
            return
        if tag == "nav" and not self._is_in_unclosed_nav:
            if not _has_running_text(element):
                return
            # Nested elements are not searched again, which would take quadratic time.
            self._is_in_unclosed_nav = True
        if (roles or tag in ("a", "sup")) and self._read_mark(element, roles):
            if tag in _BLOCK_TAGS or tag == "br":
                self.builder.add_separator(Separator.WRAP)
        elif tag == "br":
            self.builder.add_line_break()
        elif tag in _BLOCK_TAGS or Role.SPEAKER in roles:
            yield from self._visit_block(element, roles)
        elif tag == "span" and Role.NOTE in roles:
            self._inline_notes.append(element)
        else:
            if self._is_verse and Role.VERSE_LINE in roles:
                self.builder.add_separator(Separator.LINE)
            yield from self.visit_content(element)

    def _read_mark(self, element: Element, roles: frozenset[Role]) -> bool:
        """Return whether `element` is a page number, line number or note mark, and record it."""
        citation, href = self.builder.citation, element.get("href", "")
        anchor = element.get("id") or element.get("name", "")
        if element.tag == "a" and not href and anchor.lower().startswith("page"):
            citation.page = parse_page_number(anchor) or citation.page
        # An element that is not closed, or whose class has another meaning, has running text.
        if len(list(islice(element.iter(), _MAX_MARK_ELEMENTS + 1))) > _MAX_MARK_ELEMENTS:
            return False
        text = get_element_text(element)
        if len(text) > _MAX_MARK_LENGTH:
            return False
        if Role.PAGE_NUMBER in roles and (parse_page_number(text) or text.lower() == text.upper()):
            labels = text, element.get("title", ""), element.get("aria-label", ""), anchor
            citation.page = next(filter(None, map(parse_page_number, labels)), citation.page)
            return True
        if Role.LINE_NUMBER in roles and text.isdecimal():
            citation.line = text
            return True
        if not is_note_mark(text):
            return False
        if element.tag == "sup" and text.isdecimal() and not len(element):
            return not _EXPONENT_BASE.search(self.builder.get_last_text()[-4:])
        is_superscript_link = {element.tag, *(child.tag for child in element)} == {"a", "sup"}
        is_note_link = bool(_NOTE_TARGET.search(href)) or is_superscript_link
        return Role.NOTE_MARK in roles or is_note_link or text[0] in "[*†‡"

    def _visit_block(self, element: Element, roles: frozenset[Role]) -> Iterator[Element]:
        builder, tag = self.builder, element.tag
        was_preformatted, was_verse = self._is_preformatted, self._is_verse
        is_line = was_verse and Role.VERSE_LINE in roles
        separator = Separator.LINE if is_line else Separator.PARAGRAPH
        if Role.SPEAKER in roles or (tag == "td" and Role.PERSONA in roles):
            builder.citation.speaker = self.extract_label(element)
        if tag == "li" and element.get("id", "").startswith(("footnote-", "endnote-")):
            builder.citation.replace_sections("Notes")
        if tag in HEADING_LEVELS:
            builder.start_heading(HEADING_LEVELS[tag], self.extract_label(element))
        builder.add_separator(separator)
        self._is_preformatted |= tag == "pre"
        self._is_verse |= Role.VERSE in roles
        yield from self.visit_content(element)
        self._is_preformatted, self._is_verse = was_preformatted, was_verse
        builder.add_separator(separator)
        builder.citation.line = ""
        if tag in HEADING_LEVELS:
            builder.finish_heading()
        elif tag == "tr" or Role.SPEECH in roles:
            builder.citation.speaker = ""
        if self._inline_notes and not is_line:
            notes, self._inline_notes = self._inline_notes, []
            for note in notes:
                note.tag = "div"
                yield note
