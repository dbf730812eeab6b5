"""JSON Lines and JSON files of records."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from .columns import find_column
from .encoding import describe_invalid_byte, find_invalid_byte
from .errors import InputError, OnError, raise_error
from .sources import Source

MAX_JSON_SIZE = 500_000_000
"""The most characters in a JSON file, which is parsed in memory. JSONL has no limit."""

type JsonRecords = Iterator[tuple[int, dict[str, Any]]]

# Accept a literal tab or line break in a string.
_DECODER = json.JSONDecoder(strict=False)
_ARRAY_START = re.compile(r"\s*\[\s*(?:\{|\Z)")


def read_jsonl(path: Path | Source, on_error: OnError = raise_error) -> JsonRecords:
    """Yield each object with its line number. A JSON array of objects is accepted too."""
    source = Source.from_path(path)
    with source.open_text(errors="surrogateescape") as stream:
        lines = source.iter_lines(stream, on_error)
        first_line = next(lines, "")
        if _ARRAY_START.match(first_line):
            text = first_line + stream.read(MAX_JSON_SIZE)
            yield from _enumerate_objects(
                _parse_document(text, source, stream.encoding), source, on_error
            )
        else:
            yield from _parse_lines(chain([first_line], lines), source, stream.encoding, on_error)


def read_json(path: Path | Source) -> Any:
    """Return the one value in a JSON file."""
    source = Source.from_path(path)
    with source.open_text(errors="surrogateescape") as stream:
        return _parse_document(stream.read(MAX_JSON_SIZE + 1), source, stream.encoding)


def read_json_records(source: Source, text_column: str, on_error: OnError) -> JsonRecords:
    """Yield the numbered records of a .json file, which may also be JSON Lines."""
    with source.open_text(errors="surrogateescape") as stream:
        head = stream.read(1 << 20)
        head += stream.readline(MAX_JSON_SIZE)
        if _is_json_lines(head):
            lines = chain(io.StringIO(head, newline=""), source.iter_lines(stream, on_error))
            yield from _parse_lines(lines, source, stream.encoding, on_error)
            return
        text = head + stream.read(max(0, MAX_JSON_SIZE + 1 - len(head)))
        value = _parse_document(text, source, stream.encoding) if text.strip() else []
    del head, text
    records = _find_records(value, text_column, source)
    objects = ({text_column: item} if isinstance(item, str) else item for item in records)
    yield from _enumerate_objects(objects, source, on_error)


def _enumerate_objects(records: Iterable[Any], source: Source, on_error: OnError) -> JsonRecords:
    for number, record in enumerate(records, start=1):
        if isinstance(record, dict):
            yield number, record
        else:
            on_error(InputError.from_line(source.name, number, "expected an object", unit="record"))


def _is_json_lines(head: str) -> bool:
    """Whether the first two non-blank lines each start an object."""
    first, _, rest = head.lstrip().partition("\n")
    return first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{")


def _parse_lines(
    lines: Iterable[str], source: Source, encoding: str, on_error: OnError
) -> JsonRecords:
    for number, line in enumerate(lines, start=source.first_line):
        # Concatenated files may each begin with a byte-order mark.
        if not (line := line.removeprefix("\ufeff").strip()):
            continue
        try:
            row = _DECODER.decode(line)
            message = None if isinstance(row, dict) else "expected one JSON object a line"
        except (ValueError, RecursionError) as error:
            message = f"not JSON ({error})"
        if (byte := find_invalid_byte(line)) is not None:
            message = describe_invalid_byte(byte, encoding)
        if message:
            on_error(InputError.from_line(source.name, number, message))
        else:
            yield number, row


def _parse_document(text: str, source: Source, encoding: str) -> Any:
    if len(text) > MAX_JSON_SIZE:
        raise InputError(
            f"{source.name}: is over the limit of {MAX_JSON_SIZE / 1e6:g} MB for JSON. "
            "Convert it to JSONL, with one object a line"
        )
    if (byte := find_invalid_byte(text)) is not None:
        line = text.count("\n", 0, text.index(chr(0xDC00 + byte))) + 1
        raise InputError.from_line(source.name, line, describe_invalid_byte(byte, encoding))
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        hint = ". A file with one object a line must end in .jsonl" * (error.msg == "Extra data")
        raise InputError(
            f"{source.name}, line {error.lineno}: not JSON ({error.msg}){hint}"
        ) from None


def _find_records(value: Any, text_column: str, source: Source) -> Iterable[Any]:
    """Accept an array, an object that wraps one, an object of columns, or a single record."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise InputError(f"{source.name}: expected a JSON array or object")
    arrays = [
        key
        for key, items in value.items()
        if isinstance(items, list)
        and any(isinstance(item, dict) and find_column(text_column, list(item)) for item in items)
    ]
    texts = value.get(find_column(text_column, list(value)))
    if isinstance(texts, str):
        if arrays:
            raise InputError(
                f"{source.name}: has {text_column!r} both in the outer object and in the records "
                f"of {arrays[0]!r}. Save the records that you need as one array"
            )
        return [value]
    if len(arrays) > 1:
        raise InputError(f"{source.name}: has several arrays of records: {', '.join(arrays)}")
    if arrays:
        return list(value[arrays[0]])
    if isinstance(texts, list | dict):
        # pandas writes each column as an object keyed by row index.
        columns = {
            name: dict(enumerate(cells)) if isinstance(cells, list) else cells
            for name, cells in value.items()
            if isinstance(cells, list | dict)
        }
        indices = range(len(texts)) if isinstance(texts, list) else texts
        return ({name: cells.get(i) for name, cells in columns.items()} for i in indices)
    if value and all(isinstance(item, dict) for item in value.values()):
        return ({"id": key} | item for key, item in value.items())
    # The caller lists the keys of the first record in its error for a missing column.
    nested = (items for items in value.values() if isinstance(items, list) and items)
    return next((items for items in nested if isinstance(items[0], dict)), [value])
