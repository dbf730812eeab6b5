import gzip
import zlib
from compression import zstd

import brotli
import pytest
from book_files import make_warc, read_all, read_one

from sense_ner.files import warc

TEXT = "A bell rang. " * 20 + "It smelled of tar."
COMPRESSORS = {
    "gzip": gzip.compress,
    "Deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstd.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
    "identity": bytes,
}


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_chunked_and_compressed_body_is_decoded(tmp_path, encoding):
    data = COMPRESSORS[encoding](f"<p>{TEXT}".encode())
    body = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in (data[:9], data[9:], b""))
    headers = [("Content-Encoding", encoding), ("Transfer-Encoding", "Chunked")]
    archive = make_warc(("response", "text/html", body), headers=headers)
    assert read_one(tmp_path, "a.warc", archive).text == TEXT


def test_http_charset_is_used_and_invalid_byte_is_replaced(tmp_path):
    archive = make_warc(
        ("response", "text/html; charset=windows-1251", "<meta charset=utf-8>шум".encode("cp1251")),
        ("response", "text/plain; charset=utf-8", "We didn’t hear ".encode() + b"\xff"),
    )
    texts = [page.text for page in read_all(tmp_path, "a.warc", archive)]
    assert texts == ["шум", "We didn’t hear \ufffd"]


@pytest.mark.parametrize(
    "body, message",
    [(b"not gzip", "not valid gzip"), (gzip.compress(b"a" * 999), "over the limit")],
)
def test_invalid_body_loses_only_its_record(tmp_path, monkeypatch, body, message):
    monkeypatch.setattr(warc, "MAX_RECORD_SIZE", 500)
    records = [("response", "text/html", data) for data in (body, gzip.compress(b"A bell."))]
    archive, errors = make_warc(*records, headers=[("Content-Encoding", "gzip")]), []
    assert read_one(tmp_path, "a.warc", archive, on_error=errors.append).text == "A bell."
    assert len(errors) == 1 and message in str(errors[0]) and "http://a.test/" in str(errors[0])


def test_archive_is_compressed_record_by_record(tmp_path):
    records = [("response", "image/png", b"\x89PNG"), ("response", "text/html", b"A bell.")] * 2
    archive = make_warc(*records, compress=True)
    pages = read_all(tmp_path, "a.warc.gz", archive, metadata_columns=["URL"])
    expected = [("http://a.test/", "A bell.", ("http://a.test/",))] * 2
    assert [(page.doc_id, page.text, page.metadata) for page in pages] == expected
