"""The reader and the suffixes of each format, and hints for unsupported suffixes."""

from collections.abc import Callable, Iterator

from ..errors import OnError
from ..sources import Source
from .builder import ExtractedText
from .docx import read_docx
from .epub import read_epub
from .html import read_html
from .markdown import read_markdown
from .pdf import read_pdf
from .plain_text import read_plain_text
from .xml import read_xml

BOOK_READERS: dict[str, Callable[[Source, OnError], Iterator[ExtractedText]]] = {
    "txt": read_plain_text,
    "md": read_markdown,
    "html": read_html,
    "tei": read_xml,
    "epub": read_epub,
    "docx": read_docx,
    "pdf": read_pdf,
    "alto": read_xml,
    "hocr": read_html,
}
BOOK_SUFFIXES = {
    "": "txt",
    "text": "txt",
    "utf-8": "txt",
    "markdown": "md",
    "htm": "html",
    "xhtml": "html",
    "xml": "tei",
    "docm": "docx",
}
"""The format for each suffix that is not itself the name of a format."""

_HINTS = {
    "doc dot odt rtf pages wpd": "Save it as .docx",
    "mobi azw azw3 fb2 lit": "Convert it to .epub, for example with Calibre",
    "jpg jpeg png tif tiff gif bmp webp jp2 heic djvu": "Run OCR on it to get ALTO, hOCR or .txt",
    "ppt pptx odp key ps xps": "Export it as .pdf",
    "tex rst org adoc": "Convert it to .md, for example with Pandoc",
    "mp3 wav m4a flac ogg mp4 mov": "Transcribe it to .txt",
    "tar tgz 7z rar": "Extract it, or use .zip",
    "zip": "Extract the outer archive first",
    "numbers db sqlite sav dta": "Export it as .csv",
}


def get_conversion_hint(suffix: str) -> str:
    """Return advice for a file whose `suffix`, given without the period, is unsupported."""
    hints = (hint for suffixes, hint in _HINTS.items() if suffix in suffixes.split())
    return next(hints, "If it is in one of them, rename it or specify the format")
