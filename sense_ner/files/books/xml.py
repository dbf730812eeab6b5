"""XML files, whose format is identified by the root element."""

from collections.abc import Iterator

from ..errors import InputError, OnError, report_omission
from ..sources import Source
from .builder import ExtractedText
from .html import extract_html
from .markup import parse_xml, read_markup
from .ocr import extract_alto
from .tei import CORPUS_TAGS, DOCUMENT_TAGS, extract_tei


def read_xml(source: Source, on_error: OnError) -> Iterator[ExtractedText]:
    markup = read_markup(source)
    root = parse_xml(markup)
    if root.tag in (*DOCUMENT_TAGS, *CORPUS_TAGS):
        if targets := root.xpath("//include[not(ancestor::teiHeader)]/@href"):
            message = f"XInclude files, such as {targets[0]!r}, are not read as part of it"
            report_omission(InputError(f"{source.name}: {message}"), on_error)
        yield from extract_tei(root)
    elif root.tag == "alto":
        yield extract_alto(root)
    elif root.tag == "html":
        yield extract_html(markup)
    else:
        raise InputError(
            f"{source.name}: the XML root element is <{root.tag}>, not that of TEI, ALTO or XHTML."
            " Convert the file to one of those or to plain text"
        )
