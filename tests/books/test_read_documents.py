import bz2
import gzip
import json
import lzma
import random
import sys
from compression import zstd

import pytest
from book_files import make_docx, make_epub, make_parquet, make_pdf, make_warc, make_zip, read_all

from sense_ner.extras import MissingExtraError
from sense_ner.files import documents, sources
from sense_ner.files.books import plain_text
from sense_ner.files.documents import read_documents
from sense_ner.files.errors import InputError

TEXT = "The café’s bell rang.\n\nIt smelled of tar."
HTML = """<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml">
<head><title>Bells</title><style>p {}</style></head><body><nav>Home</nav><script>ring()</script>
<p>The <i>c</i>af&eacute;’s<!-- x --> bell
   rang.</p><div>It smelled of tar.</div></body></html>"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>
<title>Bells</title><author>Anon</author></titleStmt></fileDesc></teiHeader><text><body>
<p>The <hi>café</hi>’s <choice><sic>bel</sic><corr>bell</corr></choice><note>Tin.</note> rang.</p>
<p>It smel
  <lb break="no"/>led<lb/>of tar.</p></body></text></TEI>"""


PAGES = [("response", "image/png", b"\x89PNG"), ("response", "text/html", HTML.encode("cp1252"))]
FILES = {
    "a.txt": TEXT.encode(),
    "no-suffix": TEXT.encode("cp1252"),
    "a.TXT": TEXT.encode("utf-16"),
    "a.text": TEXT.encode("utf-8-sig"),
    "a.md": "# The *café’s* [bell](http://a.test) rang.\nIt **smelled** of tar.".encode(),
    "a.html": HTML.encode(),
    "a.htm": HTML.encode("cp1252"),
    "a.xml": TEI.encode(),
    "a.epub": make_epub("<p>The café’s bell rang.</p>", "<p>It smelled of tar.</p>"),
    "a.docx": make_docx("".join(f"<w:p><w:t>{part}</w:t></w:p>" for part in TEXT.split("\n\n"))),
    "a.pdf": make_pdf(*([part] for part in TEXT.split("\n\n"))),
    "a.csv": f'Text\n"{TEXT}"\n'.encode(),
    "a.tsv": f'n\ttext\n1\t"{TEXT}"\n'.encode(),
    "a.jsonl": json.dumps({"TEXT": TEXT}, ensure_ascii=False).encode("utf-16"),
    "a.parquet": make_parquet(text=[TEXT]),
    "a.warc": make_warc(*PAGES),
    "a.warc.wet": make_warc(("conversion", "text/plain", TEXT.encode())),
}


@pytest.mark.parametrize("name", FILES)
def test_formats_and_compressions_give_same_text(tmp_path, name):
    compressors = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".XZ": lzma.compress}
    compressors[".zst"] = zstd.compress
    compressors[".zip"] = lambda data: make_zip({f"in/{name}": data, "__MACOSX/._a": b"\0"})
    for suffix, compress in compressors.items():
        assert [d.text for d in read_all(tmp_path, name + suffix, compress(FILES[name]))] == [TEXT]


@pytest.mark.parametrize(
    "name, data",
    [(name, FILES[name]) for name in ("a.xml", "a.epub")]
    + [("a.txt", b"An eBook\r\n\r\nTitle: Bells\r\n\r\nAuthor: Anon\r\n")],
)
def test_books_have_metadata_columns(tmp_path, name, data):
    [book] = read_all(tmp_path, name, data, metadata_columns=["Author", "title", "folder", "file"])
    assert (book.doc_id, book.metadata) == ("a", ("Anon", "Bells", tmp_path.name, name))
    with pytest.raises(InputError, match=r"no column 'year'.*'author'"):
        read_all(tmp_path, name, data, metadata_columns=["year"])


def test_records_have_ids_and_typed_values_become_text(tmp_path):
    columns = {"ID": [7, None], "body": ["a", None], "stars": [4.0, 3.5]}
    lines = "\n".join(json.dumps({k: v[i] for k, v in columns.items()}) for i in range(2))
    for name, data in ("a.parquet", make_parquet(**columns)), ("a.jsonl", lines.encode()):
        records = read_all(tmp_path, name, data, text_column="Body", metadata_columns=["stars"])
        assert [(d.doc_id, d.text, d.metadata) for d in records] == [
            ("7", "a", ("4",)),
            ("2", "", ("3.5",)),
        ]
        with pytest.raises(InputError, match=r"no column 'text'.*'ID', 'body', 'stars'"):
            read_all(tmp_path, name, data)


def test_invalid_jsonl_lines_are_skipped(tmp_path):
    errors = []
    lines = b'{"text": "a"}\n{"text": \n[1]\n{"other": 1}\n\n{"text": "b \\ud83d"}\n'
    records = read_all(tmp_path, "a.jsonl", lines, on_error=errors.append)
    assert [d.text for d in records] == ["a", "b ?"]
    assert [error.line for error in errors] == [2, 3, 4]


def test_directory_files_are_read_once_in_order(tmp_path):
    for name in "b/z.txt", "a.txt", ".git/x.txt", "b/~$lock.xlsx", "c.txt":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert [d.doc_id for d in read_documents([tmp_path, tmp_path / "a.txt"])] == ["a", "z", "c"]


RANDOM_BYTES = random.Random(0).randbytes(5000)
NESTED_ENTITIES = "".join(f'<!ENTITY e{i} "{f"&e{i - 1};" * 10}">' for i in range(1, 10))
CORRUPT_FILES = {
    f"random.{suffix}": RANDOM_BYTES for suffix in (*documents.INPUT_FORMATS, "zip", "txt.gz")
} | {
    "truncated.txt.gz": gzip.compress(TEXT.encode())[:-12],
    "truncated.epub": FILES["a.epub"][:-40],
    "truncated.docx": FILES["a.docx"][:-40],
    "truncated.warc": FILES["a.warc"][:-40],
    "truncated.xml": FILES["a.xml"][:-40],
    "other.xml": b"<svg><text>bell</text></svg>",
    "entities.xml": f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{NESTED_ENTITIES}]><TEI>&e9;</TEI>'.encode(),
}


@pytest.mark.parametrize("name", CORRUPT_FILES)
def test_corrupt_file_error_has_file_name(tmp_path, name):
    with pytest.raises(InputError, match=name):
        read_all(tmp_path, name, CORRUPT_FILES[name])


@pytest.mark.parametrize("name", ["a.txt.gz", "a.jsonl.gz", "a.zip", "a.epub", "a.xlsx"])
def test_expansion_limit_applies_before_first_document(tmp_path, monkeypatch, name):
    monkeypatch.setattr(plain_text, "CHUNK_SIZE", 1000)
    content = b"a " * (1 << 20)
    data = gzip.compress(content) * 500 if name.endswith("gz") else make_zip({"a.txt": content})
    if not name.endswith("gz"):
        monkeypatch.setattr(sources, "READ_AHEAD_BYTES", 1 << 20)
    errors = []
    assert read_all(tmp_path, name, data, on_error=errors.append) == []
    assert "unpacks to over 200 times" in str(errors[0])


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.html", "a.xml"])
def test_record_over_size_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sources, "MAX_RECORD_SIZE", 10)
    with pytest.raises(InputError, match="over the limit"):
        read_all(tmp_path, name, FILES[name])


def test_missing_library_error_names_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(MissingExtraError, match=r"a.parquet: .*\[formats\]"):
        read_all(tmp_path, "a.parquet", FILES["a.parquet"], on_error=print)


@pytest.mark.parametrize(
    "name, hint", [("a.doc", "Save it as .docx"), ("a.TIF", "OCR"), ("a.xyz", "specify the format")]
)
def test_unsupported_suffix_is_refused_with_hint(tmp_path, name, hint):
    with pytest.raises(InputError, match=hint):
        read_all(tmp_path, name, b"A bell.")
