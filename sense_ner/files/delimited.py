"""CSV and TSV records. Parsing resumes on the line after an unbalanced quote."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from .encoding import describe_invalid_byte, find_invalid_byte
from .errors import InputError, OnError
from .header import MAX_HEADER_ROWS, InvalidRecord, Record, Table, find_header, rank_header
from .sources import MAX_RECORD_SIZE, Source

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    skips_spaces: bool
    column_count: int

    @property
    def has_optional_quoting(self) -> bool:
        """Spreadsheets quote TSV cells. Most programs do not, and write a quote as text."""
        return self.delimiter in ("\t", _NO_DELIMITER)

    def parse_lines(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, strict=True, delimiter=self.delimiter, skipinitialspace=self.skips_spaces
        )

    def split_line(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.delimiter)


def read_delimited(source: Source, required: Sequence[str], on_error: OnError) -> Iterator[Table]:
    """Yield the file's one table, unless the file is blank."""
    # Above the record limit, so that an oversized cell is parsed to its end and rejected alone.
    csv.field_size_limit(2 * MAX_RECORD_SIZE)
    with source.open_text(errors="surrogateescape") as stream:
        lines = source.iter_lines(stream, on_error)
        head = list(islice(lines, MAX_HEADER_ROWS))
        if any(map(str.strip, head)):
            line_count, header, dialect = _find_header(head, required)
            if (byte := find_invalid_byte("".join(header))) is not None:
                message = describe_invalid_byte(byte, stream.encoding)
                raise InputError.from_line(source.name, line_count, message)
            rest = chain(head[line_count:], lines)
            records = _parse_records(rest, dialect, line_count + 1)
            yield Table(source.name, header, (_check_bytes(r, stream.encoding) for r in records))


def _find_header(head: list[str], required: Sequence[str]) -> tuple[int, list[str], _Dialect]:
    """Return the last line of the header, its cells and the dialect."""
    candidates = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
        rows = [Record(reader.line_num, cells) for cells in reader]
        candidates.append((*find_header(rows, required), delimiter))
    line, header, delimiter = max(candidates, key=lambda c: rank_header(c[0], c[1], required))
    skips_spaces = delimiter + " " in head[line - 1]
    delimiter = delimiter if len(header) > 1 else _NO_DELIMITER
    return line, header, _Dialect(delimiter, skips_spaces, len(header))


def _parse_records(
    lines: Iterator[str], dialect: _Dialect, line: int
) -> Iterator[Record | InvalidRecord]:
    """Parse records from `line` on. No line is parsed more than three times."""
    consumed: list[str] = []
    pending: list[str] = []

    def consume_lines() -> Iterator[str]:
        for text in chain(pending, lines):
            consumed.append(text)
            yield text

    reader = dialect.parse_lines(consume_lines())
    while True:
        try:
            cells = next(reader, None)
        except csv.Error:
            # The quote that raised the error may open a valid cell, so its line is parsed again.
            pending = [consumed.pop()] if len(consumed) > 1 else []
            reader = dialect.parse_lines(consume_lines())
            yield from _parse_separately(consumed, dialect, line)
        else:
            if cells is None:
                return
            if len(consumed) > 1 and _has_joined_rows(consumed, cells, dialect):
                yield from _parse_separately(consumed, dialect, line)
            else:
                yield Record(line, cells)
        line += len(consumed)
        consumed.clear()


def _has_joined_rows(lines: list[str], cells: list[str], dialect: _Dialect) -> bool:
    """Whether a record of several lines is rows that two unrelated quotes have joined."""
    rows = [dialect.split_line(line) for line in lines if not line.isspace()]
    complete_count = sum(len(row) >= dialect.column_count for row in rows)
    if dialect.column_count == 1 or complete_count <= max(1, len(rows) / 2):
        return False
    if dialect.delimiter == "\t":
        # A writer that quotes a tab inside a cell leaves no complete row on the first line.
        return len(rows[0]) == dialect.column_count
    first_id = rows[0][0]
    has_consecutive_ids = (first_id.isdecimal() and len(first_id) < 20) and all(
        row[0] == str(number) for number, row in enumerate(rows, start=int(first_id))
    )
    number_count = sum(all(map(str.isdecimal, column)) for column in zip(*rows, strict=False))
    has_numeric_column = complete_count == len(rows) and number_count * len(rows) > 2
    return has_consecutive_ids or has_numeric_column or len(cells) != dialect.column_count


def _parse_separately(
    lines: list[str], dialect: _Dialect, first_line: int
) -> Iterator[Record | InvalidRecord]:
    """Parse each line as one record. An incomplete row may be part of the invalid cell."""
    for line, text in enumerate(lines, start=first_line):
        try:
            cells = next(dialect.parse_lines([text]))
        except csv.Error:
            cells = dialect.split_line(text) if dialect.has_optional_quoting else []
        if len(cells) == dialect.column_count:
            yield Record(line, cells)
        elif not text.isspace():
            yield InvalidRecord(
                line, "a quote is not closed, or is not doubled inside a quoted cell"
            )


def _check_bytes(record: Record | InvalidRecord, encoding: str) -> Record | InvalidRecord:
    if isinstance(record, Record):
        text = "".join(record.cells)
        if (byte := find_invalid_byte(text)) is not None:
            return InvalidRecord(record.line, describe_invalid_byte(byte, encoding))
    return record
