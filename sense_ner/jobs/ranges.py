"""Splitting a large file into byte ranges that can be read independently."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from ..files.columns import find_column
from ..files.documents import DocumentReader
from ..files.errors import InputError
from ..files.sources import MAX_RECORD_SIZE
from .inputs import InputFile

type Boundaries = Iterator[tuple[int, int]]
"""The byte offset and the line number at which each range but the first starts."""

_GZIP_MAGIC = b"\x1f\x8b\x08"
_WINDOW_BYTES = 1 << 19
_MAX_STORED_BLOCK_BYTES = 65_535
_MAX_CANDIDATES = 100


def split_file(file: InputFile, reader: DocumentReader, range_bytes: int) -> Iterator[InputFile]:
    """Yield ranges of about `range_bytes`, or the whole file if its format cannot be split."""
    start, first_line = 0, 1
    if file.size >= 2 * range_bytes:
        for end, next_line in _find_boundaries(file, reader, range_bytes):
            yield file._replace(start=start, size=end - start, first_line=first_line)
            start, first_line = end, next_line
    last_range = file._replace(start=start, size=file.size - start, first_line=first_line)
    yield last_range if start else file


def _find_boundaries(file: InputFile, reader: DocumentReader, range_bytes: int) -> Boundaries:
    source = file.to_source()
    file_format = reader.file_format or source.uncompressed_path.suffix[1:].lower()
    # The reader reports a file that cannot be read.
    with suppress(InputError), source.wrap_read_errors(), file.open_stored() as stream:
        if file_format in ("warc", "wet") and source.compression == ".gz":
            yield from _find_warc_boundaries(stream, file.size, range_bytes)
        elif file_format in ("jsonl", "ndjson") and not source.compression:
            keys = [*reader.text_columns, *reader.metadata_columns, reader.id_column]
            if _is_record_with_keys(stream, list(filter(None, keys))):
                yield from _find_line_boundaries(stream, file.size, range_bytes)


def _is_record_with_keys(stream: IO[bytes], keys: list[str]) -> bool:
    """Return whether the first line is a UTF-8 object with `keys`, which no range then checks."""
    try:
        record = json.loads(stream.readline(MAX_RECORD_SIZE).decode("utf-8-sig"))
    except ValueError, RecursionError:
        return False
    return isinstance(record, dict) and all(find_column(key, list(record)) for key in keys)


def _find_line_boundaries(stream: IO[bytes], size: int, range_bytes: int) -> Boundaries:
    offset, line = stream.seek(0), 1
    while offset + 2 * range_bytes <= size:
        block = stream.read(range_bytes) + stream.readline(MAX_RECORD_SIZE)
        offset, line = offset + len(block), line + block.count(b"\n")
        if b"\r" in block:
            line += block.count(b"\r") - block.count(b"\r\n")
        if not block.endswith(b"\n") or offset >= size:
            return
        yield offset, line


def _find_warc_boundaries(stream: IO[bytes], size: int, range_bytes: int) -> Boundaries:
    offset = range_bytes
    while offset + range_bytes <= size:
        stream.seek(offset)
        if (index := _find_record_start(stream.read(_WINDOW_BYTES))) is not None:
            offset += index
            yield offset, 1
        offset += range_bytes


def _find_record_start(window: bytes) -> int | None:
    index = -1
    for _ in range(_MAX_CANDIDATES):
        if (index := window.find(_GZIP_MAGIC, index + 1)) < 0:
            break
        if _is_record_start(memoryview(window)[index:]):
            return index
    return None


def _is_record_start(data: memoryview) -> bool:
    """Return whether `data` starts with valid gzip members that are WARC records.

    A record's payload may itself be a gzipped WARC file, which deflate stores verbatim. A block
    header interrupts that copy within `_MAX_STORED_BLOCK_BYTES`, so a longer run is not a payload.
    """
    offset = 0
    while offset <= _MAX_STORED_BLOCK_BYTES:
        decompressor, head = zlib.decompressobj(wbits=31), b""
        while not decompressor.eof:
            # Deflate expands by at most 1032 times, so small blocks bound the memory.
            if not (block := data[offset : offset + 8192]):
                return False
            try:
                head = (head + decompressor.decompress(block)[:5])[:5]
            except zlib.error:
                return False
            offset += len(block) - len(decompressor.unused_data)
        if head != b"WARC/":
            return False
    return True
