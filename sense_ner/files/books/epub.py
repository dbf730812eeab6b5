"""EPUB 2 and 3."""

import posixpath
import unicodedata
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from ..errors import InputError, OnError
from ..sources import Source
from .builder import ExtractedText, Separator, TextBuilder
from .html import HEADING_LEVELS, HtmlExtractor
from .markup import decode_markup, get_element_text, parse_html, parse_xml, read_limited

_ENCRYPTION_PATH = "META-INF/encryption.xml"


def read_epub(source: Source, on_error: OnError) -> Iterator[ExtractedText]:
    """Read the spine in order. An unreadable item is passed to `on_error` and omitted."""
    builder, errors = TextBuilder(), []
    with source.open_seekable() as stream, source.open_zip(stream) as archive:
        package = _Package(archive, source)
        titles = package.read_titles()
        for reference in package.root.iter("itemref"):
            try:
                path = package.get_text_path(reference.get("idref"))
                root = parse_html(package.read_member(path))
            except (ValueError, zipfile.BadZipFile) as error:
                message = f"spine item {reference.get('idref')!r} was omitted ({error})"
                errors.append(InputError(f"{source.name}: {message}"))
            else:
                builder.add_separator(Separator.PARAGRAPH)
                if path in titles and not any(node.tag in HEADING_LEVELS for node in root.iter()):
                    builder.citation.replace_sections(titles[path])
                HtmlExtractor(builder).extract_text(root)
            source.check_size(package.size, "the book")
    if errors and not builder.length:
        raise errors[0]
    for item_error in errors:
        on_error(item_error)
    yield builder.build_text(package.get_fields())


class _Package:
    """The package document, and the archive members that it lists."""

    def __init__(self, archive: zipfile.ZipFile, source: Source) -> None:
        self._archive, self._source = archive, source
        self._names = {_get_path_key(name): name for name in archive.namelist()}
        self._names |= {name: name for name in archive.namelist()}
        self._encrypted_paths = set[str]()
        self.size = 0
        """The bytes read so far."""
        if _ENCRYPTION_PATH in self._names:
            references = parse_xml(self.read_member(_ENCRYPTION_PATH)).iter("CipherReference")
            self._encrypted_paths = {_resolve_href("", node.get("URI", "")) for node in references}
        container = parse_xml(self.read_member("META-INF/container.xml"))
        self._path = _resolve_href("", container.xpath("string(//rootfile/@full-path)"))
        self.root = parse_xml(self.read_member(self._path))
        self._items = {item.get("id"): item for item in self.root.iter("item")}

    def read_member(self, path: str) -> str:
        name = self._names.get(path) or self._names.get(_get_path_key(path))
        if name is None:
            raise ValueError(f"{path} is not in the archive")
        if path in self._encrypted_paths:
            raise ValueError(f"{path} is encrypted; use a copy without DRM")
        data = read_limited(self._archive.open(name), self._source)
        self.size += len(data)
        return decode_markup(data, path)

    def get_text_path(self, item_id: str) -> str:
        """Return the path of a manifest item or, if it is not markup, of its fallback."""
        if item_id not in self._items:
            raise ValueError("it is not in the manifest")
        item, visited_ids = self._items[item_id], {item_id}
        while not any(name in item.get("media-type", "html") for name in ("html", "xml", "oeb")):
            fallback_id = item.get("fallback")
            if fallback_id not in self._items or fallback_id in visited_ids:
                raise ValueError(f"{item.get('href')} is {item.get('media-type')}, not text")
            item = self._items[fallback_id]
            visited_ids.add(fallback_id)
        return _resolve_href(self._path, item.get("href", ""))

    def read_titles(self) -> dict[str, str]:
        """Map the path of each file that the table of contents links to, to its title."""
        for item in self._items.values():
            is_ncx = item.get("media-type") == "application/x-dtbncx+xml"
            if is_ncx or "nav" in item.get("properties", "").split():
                path = _resolve_href(self._path, item.get("href", ""))
                try:
                    links = list(_iter_links(parse_html(self.read_member(path))))
                except ValueError:
                    continue
                return {_resolve_href(path, href): title for href, title in reversed(links)}
        return {}

    def get_fields(self) -> dict[str, str]:
        def get_values(tag: str) -> list[str]:
            return [get_element_text(node) for node in self.root.iter(tag, tag.title())]

        return {
            "title": next(iter(get_values("title")), ""),
            "author": "; ".join(get_values("creator")),
            "date": min(filter(None, get_values("date")), default="").partition("T")[0],
        }


def _iter_links(root: Any) -> Iterator[tuple[str, str]]:
    """Yield the target and text of each entry of an NCX or navigation document."""
    for point in root.iter("navpoint"):
        if (content := point.find("content")) is not None:
            yield content.get("src", ""), get_element_text(point.find("navlabel"))
    for link in next(root.iter("nav"), root).iter("a"):
        yield link.get("href", ""), get_element_text(link)


def _resolve_href(base_path: str, href: str) -> str:
    path = posixpath.join(posixpath.dirname(base_path), unquote(href))
    return posixpath.normpath(path).lstrip("/")


def _get_path_key(path: str) -> str:
    """Books that were made on Windows or macOS can differ from their manifest in these ways."""
    return unicodedata.normalize("NFC", unquote(path)).replace("\\", "/").casefold()
