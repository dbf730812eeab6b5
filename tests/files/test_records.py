import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sense_ner.files import jsonl
from sense_ner.files.documents import read_documents
from sense_ner.files.errors import InputError

RECORDS = [{"id": "a", "text": "Loud"}, {"id": "b", "text": "Damp"}]


def read_file(path, content=None, **options):
    if content is not None:
        path.write_text(content, encoding="utf-8")
    return [(d.doc_id, d.text, *d.metadata) for d in read_documents([path], **options)]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "value",
    [
        RECORDS,
        {"count": 2, "tags": [{"name": "x"}], "reviews": RECORDS},
        {"id": ["a", "b"], "text": ["Loud", "Damp"]},
        {"id": {"0": "a", "1": "b"}, "text": {"0": "Loud", "1": "Damp"}},
        {"a": {"text": "Loud"}, "b": {"text": "Damp"}},
    ],
)
def test_json_layouts_give_same_records(tmp_path, value, indent):
    actual = read_file(tmp_path / "a.json", json.dumps(value, indent=indent))
    assert actual == [("a", "Loud"), ("b", "Damp")]


def test_json_suffix_accepts_lines_strings_and_one_record(tmp_path):
    path = tmp_path / "a.json"
    assert read_file(path, "\n".join(map(json.dumps, RECORDS))) == [("a", "Loud"), ("b", "Damp")]
    assert read_file(path, '["Loud", "Damp"]') == [("1", "Loud"), ("2", "Damp")]
    assert read_file(path, json.dumps(RECORDS[0])) == [("a", "Loud")]


@pytest.mark.parametrize("indent", [None, 2])
def test_jsonl_suffix_accepts_array(tmp_path, indent):
    actual = read_file(tmp_path / "a.jsonl", json.dumps(RECORDS, indent=indent))
    assert actual == [("a", "Loud"), ("b", "Damp")]


@pytest.mark.parametrize(
    "value, message",
    [
        ({"old": RECORDS, "new": RECORDS}, "several arrays of records: old, new"),
        ({"reviews": [{"body": "Loud"}]}, "no column 'text'.*'body'"),
        ([RECORDS[0], 3], "record 2: expected an object"),
        (3, "expected a JSON array"),
        (["x" * 100], "over the limit"),
    ],
)
def test_invalid_json_error_names_cause(tmp_path, monkeypatch, value, message):
    if "limit" in message:
        monkeypatch.setattr(jsonl, "MAX_JSON_SIZE", 50)
    with pytest.raises(InputError, match=message):
        read_file(tmp_path / "a.json", json.dumps(value))


def test_invalid_byte_loses_one_jsonl_line(tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(b'{"text": "\xe9"}\n' + '{"text": "’"}\n'.encode())
    errors = []
    assert read_file(path, on_error=errors.append) == [("2", "’")]
    assert [error.line for error in errors] == [1]


def test_text_columns_are_joined_in_given_order(tmp_path):
    content = "body,title\nDamp,Loud\nFine,\n"
    actual = read_file(tmp_path / "a.csv", content, text_column=["title", "body"])
    assert actual == [("1", "Loud\n\nDamp"), ("2", "Fine")]


@pytest.mark.parametrize(
    "array, expected",
    [
        (pa.array([1_500_000_001], pa.timestamp("ns")), "1970-01-01 00:00:01.500000"),
        (pa.array([[1_000_000_001]], pa.list_(pa.timestamp("ns"))), '["1970-01-01 00:00:01"]'),
        (pa.array([1_000_000_001], pa.time64("ns")), "00:00:01"),
        (pa.array([1_000_000_001], pa.duration("ns")), "0:00:01"),
        (pa.array([b"\x00A"], pa.binary(2)), "0041"),
        (pa.array([b"\x80\x05"]), "8005"),
        (pa.array([4.1], pa.float32()), "4.1"),
        (pa.array(["x"]).dictionary_encode(), "x"),
    ],
)
def test_parquet_types_become_text(tmp_path, array, expected):
    pq.write_table(pa.table({"text": ["Loud"], "id": array}), path := tmp_path / "a.parquet")
    assert read_file(path, metadata_columns=["id"]) == [(expected, "Loud", expected)]


def test_binary_parquet_text_is_decoded_or_reported(tmp_path):
    pq.write_table(pa.table({"text": [b"\x80", "é".encode()]}), path := tmp_path / "a.parquet")
    errors = []
    assert read_file(path, on_error=errors.append) == [("2", "é")]
    assert "row 1: 'text' is binary" in str(errors[0])


def test_json_with_text_at_two_levels_is_refused(tmp_path):
    with pytest.raises(InputError, match="both in the outer object and in the records of 'rows'"):
        read_file(tmp_path / "a.json", json.dumps({"text": "An export", "rows": RECORDS}))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_tab_delimited_txt_file_with_text_column_is_table(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_bytes(content := "id\tBody\r\na\tLoud\r\n".encode(encoding))
    assert read_file(path, text_column="body") == [("a", "Loud")]
    for options in {}, {"text_column": "body", "file_format": "txt"}:
        assert read_file(path, **options) == [("a", content.decode(encoding))]
