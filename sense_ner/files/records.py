"""Files that hold many texts: tables, JSON, JSONL and Parquet."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from .columns import find_column, require_columns
from .errors import OnError
from .jsonl import read_json_records, read_jsonl
from .parquet import read_parquet
from .sources import Source
from .tables import read_table

Records = Iterator[tuple[int, dict[str, Any]]]
"""Each record with its number. Its keys are spelled as in the file."""

RECORD_FORMATS = ("csv", "tsv", "xlsx", "xls", "ods", "json", "jsonl", "parquet")
KEY_SEARCH_RECORDS = 10_000
"""A JSON object may omit keys, so a required key is searched for in this many records."""


def read_records(
    source: Source,
    file_format: str,
    required: Sequence[str],
    optional: Sequence[str] | None,
    on_error: OnError,
) -> Records:
    """Read a file in one of `RECORD_FORMATS`. The first of `required` is the text column.

    Unless `optional` is None, columns that are in neither sequence may be omitted.
    """
    if file_format == "parquet":
        return read_parquet(source, required, optional, on_error)
    if file_format == "jsonl":
        return _require_keys(read_jsonl(source, on_error), required, source)
    if file_format == "json":
        records = read_json_records(source, next(iter(required), "text"), on_error)
        return _require_keys(records, required, source)
    rows = read_table(source, required, file_format=file_format, on_error=on_error)
    return ((row.number, row.cells) for row in rows)


def _require_keys(records: Records, required: Sequence[str], source: Source) -> Records:
    head, keys = [], dict[str, None]()
    for number, record in islice(records, KEY_SEARCH_RECORDS):
        head.append((number, record))
        if not keys.keys() >= record.keys():
            keys.update(dict.fromkeys(record))
            if all(find_column(name, list(keys)) for name in required):
                break
    if head and source.first_line == 1:
        require_columns(required, list(keys), source.name)
    return chain(head, records)
