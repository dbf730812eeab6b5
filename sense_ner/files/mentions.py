"""What `tag` writes and `report` reads: a table of mentions, and one of documents beside it."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import smart_open

from ..extras import import_extra
from ..schema import DOCUMENT_COLUMNS, MENTION_COLUMNS, Mention
from .columns import normalize_column_name
from .errors import InputError
from .sources import Source
from .tables import TableWriter

_ROW_GROUP_SIZE = 50_000

type EncodedRows = str | Sequence[Sequence[Any]]


def flatten_mention(mention: Mention) -> tuple[Any, ...]:
    """Return the values of `MENTION_COLUMNS` and of the custom attributes."""
    return (*mention[:-1], *mention.custom_attributes.values())


def resolve_metadata_names(
    keep: Sequence[str], mention_columns: Iterable[str] = MENTION_COLUMNS
) -> list[str]:
    """Return the output names of kept columns: a reserved name such as "score" gets "kept_"."""
    reserved = set(map(normalize_column_name, [*mention_columns, *DOCUMENT_COLUMNS]))
    names = [f"kept_{name}" if normalize_column_name(name) in reserved else name for name in keep]
    if len(set(map(normalize_column_name, names))) < len(names):
        raise InputError(f"a column is kept twice among {', '.join(names)}")
    return names


def get_output_format(path: Path) -> str:
    source = Source.from_path(path)
    suffix = source.uncompressed_path.suffix[1:].lower()
    if suffix in ("csv", "jsonl") or (suffix in ("parquet", "spacy") and not source.compression):
        return suffix
    raise InputError(f"{path} must end in .csv, .jsonl, .parquet or .spacy")


def get_documents_path(mentions: Path) -> Path:
    """books.csv.gz has its documents in books.documents.csv.gz."""
    stem = Source.from_path(mentions).uncompressed_path.stem
    return mentions.with_name(f"{stem}.documents{mentions.name[len(stem) :]}")


def encode_rows(
    rows: Sequence[Sequence[Any]], columns: Iterable[str], output_format: str
) -> EncodedRows:
    """Return the lines of a text format, without a header, or the rows themselves for Parquet.

    The format "ascii_jsonl" suits a stream of any encoding.
    """
    if output_format == "parquet":
        return rows
    if output_format == "csv":
        # `TableWriter` writes the header and the rows alike, so the first row is its header.
        stream = io.StringIO()
        if rows:
            TableWriter(stream, rows[0]).write_rows(rows[1:])
        return stream.getvalue()
    encode = json.JSONEncoder(ensure_ascii=output_format == "ascii_jsonl").encode
    return "".join([encode(dict(zip(columns, row, strict=True))) + "\n" for row in rows])


@contextmanager
def open_table_writer(path: Path, columns: dict[str, str]) -> Iterator[Callable[[Any], object]]:
    """Yield a function that appends the result of `encode_rows`."""
    output_format = get_output_format(path)
    if output_format == "parquet":
        yield from _open_parquet_writer(path, columns)
        return
    compression = Source.from_path(path).compression or "disable"
    with smart_open.open(path, "w", encoding="utf-8", newline="", compression=compression) as file:
        if output_format == "csv":
            file.write(f"\ufeff{encode_rows([[*columns]], columns, output_format)}")
        yield file.write


def _open_parquet_writer(path: Path, columns: dict[str, str]) -> Iterator[Callable[[Any], object]]:
    arrow, parquet = (
        import_extra(name, extra="formats") for name in ("pyarrow", "pyarrow.parquet")
    )
    schema = arrow.schema(columns.items())
    buffer: list[Sequence[Any]] = []

    def write_rows(rows: Sequence[Sequence[Any]], min_row_count: int = _ROW_GROUP_SIZE) -> None:
        buffer.extend(rows)
        if len(buffer) >= min_row_count:
            writer.write_table(arrow.table(list(zip(*buffer, strict=True)), schema=schema))
            buffer.clear()

    with parquet.ParquetWriter(path, schema) as writer:
        yield write_rows
        write_rows([], min_row_count=1)
