"""The rows of a table that are not data: empty rows, further headers, units and summaries."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from .columns import normalize_column_name
from .header import InvalidRecord, Record, Table

_SUMMARY_LABEL = re.compile(
    r"\s*(?:(?:grand |sub-? ?)?totals?|sum|average|avg|mean|median|count)[.:]?\s*", re.IGNORECASE
)
_UNIT = re.compile(r"\s*(?:\([^()]{1,30}\)|\[[^\[\]]{1,30}\])\s*")
_QUALTRICS_ID = '{"ImportId"'


def is_summary_row(cells: list[str], text_index: int) -> bool:
    """Whether a row starts with a label such as "Total", and has no other text."""
    label = next(filter(None, cells), "")
    if not _SUMMARY_LABEL.fullmatch(label):
        return False
    others = cells[cells.index(label) + 1 :]
    # In the text column, "Average" is an answer.
    if cells.index(label) == text_index and ("total" not in label.lower() or not any(others)):
        return False
    return not any(character.isalpha() for cell in others for character in cell)


def iter_data_records(table: Table, text_index: int) -> Iterator[Record | InvalidRecord]:
    """Yield the records that hold data, with their cells in the order of `table.header`."""
    names = _normalize_names(table.header)
    # Quotes, spaces and a byte-order mark make a repeated header longer.
    max_header_length, order = sum(len(name) + 4 for name in table.header), None
    for record in _skip_subheaders(table, text_index):
        if isinstance(record, Record):
            cells = record.cells
            if not any(map(str.strip, cells)) or is_summary_row(cells, text_index):
                continue
            if len(cells) == len(names) > 1 and sum(map(len, cells)) <= max_header_length:
                # Concatenated files repeat the header, possibly in another order.
                repeated = _normalize_names(cells)
                if sorted(repeated) == sorted(names):
                    order = None if repeated == names else list(map(repeated.index, names))
                    continue
            if order:
                padded = cells + [""] * (len(order) - len(cells))
                record = Record(record.line, [padded[i] for i in order] + cells[len(order) :])
        yield record


def _normalize_names(cells: list[str]) -> list[str]:
    return [normalize_column_name(cell.lstrip("\ufeff").strip('"')) for cell in cells]


def _skip_subheaders(table: Table, text_index: int) -> Iterator[Record | InvalidRecord]:
    """Skip a first row of units, or the question and id rows of a Qualtrics export."""
    records = iter(table.records)
    head = list(islice(records, 2))
    for index, record in enumerate(head):
        cells = record.cells if isinstance(record, Record) else []
        is_units = index == 0 and all(map(_UNIT.fullmatch, filter(None, cells)))
        is_ids = all(cell.startswith(_QUALTRICS_ID) for cell in cells if cell)
        if (is_units or is_ids) and any(cells[:text_index] + cells[text_index + 1 :]):
            return chain(head[index + 1 :], records)
    return chain(head, records)
