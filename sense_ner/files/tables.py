"""Rows of CSV, TSV and workbooks, and CSV output that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path
from typing import IO, Any

from .atomic import write_atomically
from .columns import find_column, require_columns
from .delimited import read_delimited
from .errors import InputError, OnError, raise_error, report_omission
from .header import InvalidRecord, Record, Table
from .layout import iter_data_records
from .sources import Source
from .workbooks import read_sheets

WORKBOOK_FORMATS = ("xlsx", "xlsm", "xls", "ods")

_FORMULA = re.compile(r"(?!-\d+(?:\.\d+)?\Z)'*(?:[\t\r]|\s*[=+@-])")


@dataclass(frozen=True)
class Row:
    """`cells` has every column under its name in the file. `line` is where the row starts.

    `number` counts the data rows of the file from 1, including invalid ones.
    """

    line: int
    cells: dict[str, str]
    number: int = 0

    def __getitem__(self, name: str) -> str:
        """Return a stripped cell by a name in any case, or "" if there is no such column."""
        column = name if name in self.cells else find_column(name, list(self.cells))
        return "" if column is None else self.cells[column].strip()


def read_table(
    path: Path | Source,
    required: Sequence[str] = (),
    *,
    file_format: str | None = None,
    on_error: OnError = raise_error,
) -> Iterator[Row]:
    """Yield the data rows under the header that has the `required` columns.

    A row is invalid without a cell for the first of them. Each visible sheet with those columns
    is read, and the others are reported. `file_format` overrides the suffix.
    """
    source = Source.from_path(path)
    is_workbook = (file_format or source.uncompressed_path.suffix[1:].lower()) in WORKBOOK_FORMATS
    tables = (
        read_sheets(source, required) if is_workbook else read_delimited(source, required, on_error)
    )
    omissions, row_numbers, has_table = [], count(1), False
    # Errors of the parser are raised while rows are consumed, outside the generator of tables.
    with source.wrap_read_errors():
        for table in tables:
            names = _deduplicate_names(table.header, required)
            try:
                columns = require_columns(required, names, table.name)
            except InputError as error:
                omissions += [] if table.is_hidden else [error]
                continue
            if table.is_hidden:
                omissions.append(InputError(f"{table.name}: is hidden. Unhide it to read it"))
                continue
            has_table = True
            text_index = names.index(columns[0]) if columns else 0
            records = _validate_records(table, text_index)
            yield from _make_rows(records, table.name, names, row_numbers, on_error)
    if omissions and not has_table:
        raise omissions[0]
    for omission in omissions:
        report_omission(omission, on_error)


def _deduplicate_names(header: list[str], required: Sequence[str]) -> list[str]:
    """Append the column number to a repeated name. A repeated text column must be chosen by it."""
    names = [name.strip() for name in header]
    text_column = find_column(required[0], names) if required else None
    seen = {text_column} if text_column and names.count(text_column) > 1 else set()
    for index, name in enumerate(names):
        names[index] = f"{name} ({index + 1})" if name in seen else name
        seen.add(name)
    return names


def _validate_records(table: Table, text_index: int) -> Iterator[Record | InvalidRecord]:
    """Pad or reject the data rows whose width is not the header's."""
    width = len(table.header)
    for record in iter_data_records(table, text_index):
        if isinstance(record, Record):
            line, cells = record
            if len(cells) != width:
                counts = f"{len(cells)} cells under {width} column names"
                if any(map(str.strip, cells[width:])):
                    record = InvalidRecord(line, f"{counts}. Is a cell missing its quotes?")
                elif len(cells) < width and _is_text_missing(cells, text_index):
                    record = InvalidRecord(line, f"{counts}, with no {table.header[text_index]!r}")
                else:
                    record = Record(line, (cells + [""] * width)[:width])
        yield record


def _is_text_missing(cells: list[str], text_index: int) -> bool:
    """Whether a short row ends before its text, or has a sentence left of a one-word text."""
    if len(cells) <= text_index:
        return True
    word_counts = [len(cell.split(maxsplit=3)) for cell in cells[: text_index + 1]]
    return word_counts[-1] <= 1 and max(word_counts) > 2


def _make_rows(
    records: Iterable[Record | InvalidRecord],
    table_name: str,
    names: list[str],
    row_numbers: Iterator[int],
    on_error: OnError,
) -> Iterator[Row]:
    """Yield valid records. Consecutive records with the same defect share one error."""
    for reason, group in groupby(records, key=lambda record: getattr(record, "reason", None)):
        first_line = last_line = row_count = 0
        for record in group:
            number = next(row_numbers)
            if isinstance(record, Record):
                yield Row(record.line, dict(zip(names, record.cells, strict=True)), number)
            else:
                first_line, last_line = first_line or record.line, record.line
                row_count += 1
        if reason:
            extent = f"{row_count:,} rows lost, to line {last_line}" * (row_count > 1)
            error = InputError.from_line(
                table_name, first_line, f"{reason} ({extent or '1 row lost'})"
            )
            error.record_count = row_count
            on_error(error)


class TableWriter:
    """Writes CSV in which text that looks like a formula has an apostrophe before it."""

    def __init__(self, stream: IO[str], columns: Sequence[str]) -> None:
        self._writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        self.write_rows([columns])

    def write_rows(self, rows: Iterable[Sequence[Any]]) -> None:
        self._writer.writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
            for row in rows
        )


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `TableWriter` added, if any."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], *, bom: bool = True
) -> None:
    """Write a CSV file atomically. Excel needs the byte-order mark to read UTF-8."""
    encoding = "utf-8-sig" if bom else "utf-8"
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("w", encoding=encoding, newline="") as stream,
    ):
        TableWriter(stream, columns).write_rows(rows)
