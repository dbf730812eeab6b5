"""Ranges of large files, and object-store URLs."""

import gzip
import json
import random
from pathlib import Path

import fsspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moto.server import ThreadedMotoServer

from sense_ner.files.documents import DocumentReader
from sense_ner.jobs import run
from sense_ner.jobs.inputs import list_input_files
from sense_ner.jobs.ranges import split_file


def encode_record(number, payload, media_type="text/plain"):
    header = (
        f"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: http://example.org/{number}\r\n"
        f"Content-Type: {media_type}\r\nContent-Length: {len(payload)}\r\n\r\n"
    )
    return header.encode() + payload + b"\r\n\r\n"


def make_records(count):
    texts = (f"smoke {random.Random(number).randbytes(2000).hex()}" for number in range(count))
    return [encode_record(number, text.encode()) for number, text in enumerate(texts)]


def compress_records(records, level=9):
    return b"".join(gzip.compress(record, level) for record in records)


def read_ranges(path, range_bytes, **options):
    """Check that the ranges give the documents and errors of the whole file, and count them."""
    [file] = list_input_files([path])
    errors, expected_errors = [], []
    expected = list(DocumentReader(on_error=expected_errors.append, **options).read_file(path))
    reader = DocumentReader(on_error=errors.append, **options)
    ranges = list(split_file(file, reader, range_bytes))
    assert [
        d for file_range in ranges for d in reader.read_file(file_range.to_source())
    ] == expected
    assert list(map(str, errors)) == list(map(str, expected_errors))
    return len(ranges)


def test_warc_ranges_give_the_documents_of_the_whole_file(tmp_path):
    path, records = tmp_path / "a.warc.gz", make_records(150)
    path.write_bytes(compress_records(records))
    assert read_ranges(path, 30_000) > 5
    path.write_bytes(gzip.compress(b"".join(records)))
    assert read_ranges(path, 30_000) == 1


def test_archive_inside_a_warc_record_is_not_a_boundary(tmp_path):
    records = make_records(100)
    nested = encode_record(0, compress_records(records), "application/gzip")
    path = tmp_path / "a.warc.gz"
    path.write_bytes(compress_records([nested], level=0) + compress_records(records))
    assert read_ranges(path, 20_000) > 3


LINES = ['{"text": "café"}', '{"text": "a", "id": "x", "host": "h"}', "", "oops", '{"host": "h"}']


@given(
    st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\r\n", "\r"])).map("".join)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
    st.integers(1, 60),
)
def test_jsonl_ranges_give_the_documents_of_the_whole_file(
    tmp_path_factory, lines, encoding, range_bytes
):
    path = tmp_path_factory.getbasetemp() / "ranges.jsonl"
    path.write_bytes("".join([f"{LINES[1]}\n" * 4, *lines]).encode(encoding))
    range_count = read_ranges(path, range_bytes, metadata_columns=["host"])
    assert (range_count > 1) == encoding.startswith("utf-8")
    assert read_ranges(path, range_bytes, text_column="absent") == 1


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    """A bucket on an S3-compatible server on loopback, which child processes also use."""
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "absent"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "absent"),
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    filesystem = fsspec.filesystem("s3", skip_instance_cache=True)
    filesystem.mkdir("corpus")
    yield filesystem
    type(filesystem).clear_instance_cache()
    server.stop()


def test_workers_read_object_store_urls(tag, bucket, monkeypatch):
    monkeypatch.setattr("sense_ner.jobs.partitions.PARTITION_BYTES", 100_000)
    monkeypatch.delattr(run.Coordinator, "_submit_batches")
    Path("in/sub").mkdir(parents=True)
    Path("in/a.warc.gz").write_bytes(compress_records(make_records(150)))
    Path("in/sub/b [1].txt").write_text("Traffic noise.")
    Path("in/sub/c.jsonl").write_text(
        f"{json.dumps({'text': 'noise' + ' and so on' * 99})}\n" * 250
    )
    Path("in/.hidden.txt").write_text("smoke")
    for path in filter(Path.is_file, Path("in").rglob("*")):
        bucket.pipe_file(f"corpus/{path.as_posix()}", path.read_bytes())

    expected = tag("in").out.replace('"source": "in/', '"source": "s3://corpus/in/')
    assert len(expected.splitlines()) == 401
    result = tag("s3://corpus/in/", "--workers", 2)
    assert result.code == 0 and result.out == expected
    assert json.loads(tag("s3://corpus/in/sub/b [1].txt").out)["text"] == "Traffic noise"
    for url in "s3://corpus/i", "s3://absent/in":
        result = tag(url)
        assert result.code == 1 and url in result.err
