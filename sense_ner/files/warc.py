"""Web archives: the pages of a WARC file and the texts of a WET file."""

import io
from typing import Any

from ..extras import import_extra
from .books.html import extract_html
from .books.markup import decode_markup
from .errors import InputError, OnError
from .records import Records
from .sources import MAX_RECORD_SIZE, Source

_CONTENT_ENCODINGS = {"gzip", "x-gzip", "deflate", "br", "zstd"}


def read_warc(source: Source, on_error: OnError) -> Records:
    """Yield the HTML and plain text records. Records of other media types are ignored."""
    archive = import_extra("warcio.archiveiterator", extra="formats")
    with source.open_bytes() as stream:
        for number, record in enumerate(archive.WARCIterator(stream), start=1):
            url = record.rec_headers.get_header("WARC-Target-URI")
            content_type = _get_content_type(record)
            is_text = "html" in content_type or content_type.startswith("text/plain")
            data = record.raw_stream.read(MAX_RECORD_SIZE + 1) if is_text else b""
            while record.raw_stream.read(1 << 20):
                pass
            if record.raw_stream.tell() < record.length:
                raise InputError(f"{source.name}: ends in the middle of record {number}")
            if not is_text:
                continue
            try:
                data = _decode_body(data, record.http_headers)
                # Crawlers truncate pages, so an invalid byte is replaced and not an error.
                text = decode_markup(data, "the body", content_type, errors="replace")
                text = extract_html(text).text if "html" in content_type else text
            except ValueError as error:
                on_error(InputError(f"{source.name}: record {number} ({url}): {error}"))
                continue
            date = record.rec_headers.get_header("WARC-Date")
            yield number, {"id": url, "url": url, "date": date, "text": text}


def _get_content_type(record: Any) -> str:
    """Return "" for requests, metadata, redirects and error pages."""
    if record.rec_type in ("resource", "conversion"):
        return str(record.content_type).lower()
    http = record.http_headers
    if record.rec_type == "response" and http and http.get_statuscode().startswith("2"):
        return str(http.get_header("Content-Type")).lower()
    return ""


def _decode_body(data: bytes, http_headers: Any) -> bytes:
    """Undo the transfer and content encodings, or raise `ValueError`."""
    _check_size(data)
    if not http_headers:
        return data
    stream: Any = io.BytesIO(data)
    if "chunked" in http_headers.get_header("Transfer-Encoding", "").lower():
        stream = import_extra("warcio.bufferedreaders", extra="formats").ChunkedDataReader(stream)
    data = stream.read()
    names = http_headers.get_header("Content-Encoding", "").lower().replace(",", " ").split()
    if unsupported := {"compress", "x-compress", "dcb", "dcz", "sdch"}.intersection(names):
        raise ValueError(f"Content-Encoding {unsupported.pop()} is not supported")
    # Servers also send values such as "identity", "none" and "utf-8", which browsers ignore.
    if encodings := [name for name in names if name in _CONTENT_ENCODINGS]:
        urllib3 = import_extra("urllib3", extra="formats")
        if "br" in encodings:
            import_extra("brotli", extra="formats")
        headers = {"Content-Encoding": ", ".join(encodings)}
        response = urllib3.HTTPResponse(io.BytesIO(data), headers, preload_content=False)
        try:
            data = response.read(MAX_RECORD_SIZE + 1, decode_content=True)
        except urllib3.exceptions.DecodeError:
            raise ValueError(f"the body is not valid {', '.join(encodings)} data") from None
    _check_size(data)
    return data


def _check_size(data: bytes) -> None:
    if len(data) > MAX_RECORD_SIZE:
        raise ValueError(f"the body is over the limit of {MAX_RECORD_SIZE / 1e6:g} MB")
