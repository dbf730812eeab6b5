"""What the CSV and workbook parsers share: their records, and the choice of the header row."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .columns import find_column, normalize_column_name

MAX_HEADER_ROWS = 30
"""The header is searched for in this many rows, since a title or notes may precede it."""

# The suffix that selects one of several columns with the same name.
_COLUMN_NUMBER = re.compile(r" \(\d+\)\Z")
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")


class Record(NamedTuple):
    """The cells of a row, and the line or sheet row where it starts."""

    line: int
    cells: list[str]


class InvalidRecord(NamedTuple):
    line: int
    reason: str


class Table(NamedTuple):
    """A file or a sheet. `name` identifies it in messages."""

    name: str
    header: list[str]
    records: Iterable[Record | InvalidRecord]
    is_hidden: bool = False


def rank_header(line: int, cells: list[str], required: Sequence[str]) -> tuple[int, ...]:
    """Return a sort key that is highest for the header.

    The header has the `required` names. A title may have one too, but is alone in its row.
    """
    keys = {normalize_column_name(cell) for cell in cells if len(cell) < 200} - {""}
    match_count = sum(
        not keys.isdisjoint(map(normalize_column_name, (name, _COLUMN_NUMBER.sub("", name))))
        for name in required
    )
    name_count = len(keys) if match_count else sum(len(key) < 40 for key in keys)
    return match_count, name_count > 1, -line, len(cells)


def find_header(rows: Sequence[Record], required: Sequence[str]) -> Record:
    """Return the row of highest rank that is not data."""
    candidates = [row for index, row in enumerate(rows) if not _is_data_row(rows, index, required)]
    return max(candidates, key=lambda row: rank_header(row.line, row.cells, required))


def _is_data_row(rows: Sequence[Record], index: int, required: Sequence[str]) -> bool:
    """Whether a row under one of equal width has a number, or a column name that is a value.

    For example, a column `channel` may have the values "phone" and "text".
    """
    cells = [cell.strip() for cell in rows[index].cells]
    width = sum(map(bool, cells))
    if not any(sum(bool(cell.strip()) for cell in row.cells) >= width > 1 for row in rows[:index]):
        return False
    if any(map(_NUMBER.fullmatch, cells)):
        return True
    column = find_column(required[0], cells) if required else None
    if column is None:
        return False
    position = cells.index(column)
    return any(
        row.cells[position : position + 1] == [column] and row.cells != rows[index].cells
        for row in rows
    )
