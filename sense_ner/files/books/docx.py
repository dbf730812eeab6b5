"""Word documents, through their conversion to HTML."""

import io
import re
import zipfile
from collections.abc import Iterator

from ..errors import InputError, OnError, report_omission
from ..sources import Source
from .builder import ExtractedText
from .html import extract_html
from .markup import decode_markup, get_element_text, parse_xml

_PROPERTIES_PATH = "docProps/core.xml"
_XML_SUFFIXES = (".xml", ".rels")
_EQUIVALENT_TAGS = dict.fromkeys([b"fldSimple", b"dir", b"bdo"], b"smartTag")
_EQUIVALENT_TAGS |= {b"cr": b"br", b"ptab": b"tab"}
"""Mammoth drops the keys with their text, and reads the values."""
_UNSUPPORTED_TAG = re.compile(rb"(</?w:)(%b)(?=[\s/>])" % b"|".join(_EQUIVALENT_TAGS))
# Mammoth tests every rule on every run, so this replaces its much longer default.
_STYLE_MAP = "\n".join(
    [
        *(f"p.Heading{level} => h{level}:fresh" for level in range(1, 7)),
        *(f"p[style-name='heading {level}'] => h{level}:fresh" for level in range(1, 7)),
        "p[style-name^='toc '] => !",
        "br[type='page'] => br",
        "br[type='column'] => br",
    ]
)


def read_docx(source: Source, on_error: OnError) -> Iterator[ExtractedText]:
    import mammoth

    fields = {}
    with source.open_seekable() as stream:
        archive = source.open_zip(stream)
        parts = [part for part in archive.infolist() if part.filename.endswith(_XML_SUFFIXES)]
        source.check_size(sum(part.file_size for part in parts), "the XML content")
        if _PROPERTIES_PATH in archive.namelist():
            properties = parse_xml(decode_markup(archive.read(_PROPERTIES_PATH), _PROPERTIES_PATH))
            tags = {"title": "title", "author": "creator", "date": "created"}
            fields = {name: get_element_text(properties.find(tag)) for name, tag in tags.items()}
            fields["date"] = fields["date"].partition("T")[0]
        result = mammoth.convert_to_html(
            _replace_unsupported_elements(archive),
            style_map=_STYLE_MAP,
            include_default_style_map=False,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        )
    if any("altChunk" in message.message for message in result.messages):
        message = "an embedded document is not read. Open the file in Word and save it"
        report_omission(InputError(f"{source.name}: {message}"), on_error)
    yield extract_html(result.value, fields)


def _replace_unsupported_elements(archive: zipfile.ZipFile) -> io.BytesIO:
    """Return a copy of the XML parts, with the elements of `_EQUIVALENT_TAGS` renamed."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            if name.endswith(_XML_SUFFIXES):
                data = archive.read(name)
                copy.writestr(
                    name, _UNSUPPORTED_TAG.sub(lambda tag: tag[1] + _EQUIVALENT_TAGS[tag[2]], data)
                )
    return stream
