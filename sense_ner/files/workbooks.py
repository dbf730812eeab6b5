"""The sheets of xlsx, xls and ods workbooks."""

import posixpath
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from lxml import etree

from ..extras import import_extra
from .columns import find_column, format_cell
from .errors import InputError
from .header import MAX_HEADER_ROWS, InvalidRecord, Record, Table, find_header
from .layout import is_summary_row
from .sources import Source

type CellIndex = tuple[int, int]
"""A row number from 1, and a column index from 0."""

_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c\s([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[\w:]+>)\s*"
    rb"(?:<(?:\w+:)?v\b[^<>]*>([^<]*)|<(?:\w+:)?(is)\b)?"
)
_UNCACHED_REASON = "a formula has no stored result. Open the file in a spreadsheet and save it"
_CELL_REFERENCE = re.compile(rb"""\br=["']([A-Z]{1,3})(\d+)""")


def read_sheets(source: Source, required: Sequence[str]) -> Iterator[Table]:
    """Yield each worksheet that has a value. The file's content determines its format."""
    calamine = import_extra("python_calamine", extra="formats")
    with source.open_seekable() as stream:
        archive = source.open_zip(stream) if stream.read(2) == b"PK" else None
        is_xlsx = archive is not None and "xl/workbook.xml" in archive.namelist()
        uncached = _find_uncached_formulas(archive) if archive and is_xlsx else {}
        # calamine does not read the merged ranges of an ods file.
        has_merges = is_xlsx or archive is None
        stream.seek(0)
        try:
            workbook = calamine.load_workbook(stream)
        except calamine.CalamineError as error:
            raise InputError(
                f"{source.name}: is password-protected, corrupt or not a workbook ({error}). "
                "Open it in a spreadsheet and save it as xlsx without a password"
            ) from None
        for metadata in workbook.sheets_metadata:
            if metadata.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            try:
                sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=has_merges)
            except calamine.CalamineError as error:
                raise InputError(f"{source.name}, sheet {metadata.name!r}: {error}") from None
            if sheet.start is not None:
                name = f"{source.name}, sheet {metadata.name!r}"
                merged_ranges = sheet.merged_cell_ranges if has_merges else []
                formulas = uncached.get(metadata.name, ())
                table = _read_sheet(name, sheet, required, formulas, merged_ranges)
                is_hidden = metadata.visible != calamine.SheetVisibleEnum.Visible
                yield table._replace(is_hidden=is_hidden)


def _read_sheet(
    name: str,
    sheet: Any,
    required: Sequence[str],
    uncached: Collection[CellIndex],
    merged_ranges: Sequence[Any],
) -> Table:
    rows = _iter_values(sheet)
    head = list(islice(rows, MAX_HEADER_ROWS))
    candidates = [Record(line, list(map(_format_value, values))) for line, values in head]
    header_line, header = find_header(candidates, required)
    columns = [find_column(column, header) for column in required]
    indices = [header.index(column) for column in columns if column is not None]
    # Only the first row of a merged range has its value. The text itself is not repeated.
    merged_ends = {
        (first_row + 1, column): last_row + 1
        for (first_row, column), (last_row, _) in merged_ranges
        if column in indices[1:]
    }

    def iter_records() -> Iterator[Record | InvalidRecord]:
        merged: dict[int, tuple[int, str]] = {}
        for line, values in chain((row for row in head if row[0] > header_line), rows):
            cells = list(map(_format_value, values))
            for index in indices[1:] if merged_ends else ():
                if (line, index) in merged_ends:
                    merged[index] = merged_ends[line, index], cells[index]
                elif index in merged and line <= merged[index][0] and any(cells):
                    cells[index] = merged[index][1]
            has_uncached = uncached and any((line, index) in uncached for index in indices)
            # The sums of a summary row are not needed, but a formula for the text is.
            if has_uncached and (
                (line, indices[0]) in uncached or not is_summary_row(cells, indices[0])
            ):
                yield InvalidRecord(line, _UNCACHED_REASON)
            elif indices and _is_error(values[indices[0]]):
                yield InvalidRecord(line, f"{columns[0]!r} holds the error {cells[indices[0]]}")
            else:
                yield Record(line, cells)
        # Rows that have only such formulas are outside the range that calamine returns.
        last_line = sheet.end[0] + 1
        for line in sorted({row for row, i in uncached if row > last_line and i in indices}):
            yield InvalidRecord(line, _UNCACHED_REASON)

    return Table(name, header, iter_records())


def _iter_values(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """Yield row numbers and values from column A on, starting at the first row with a value."""
    first_row, first_column = sheet.start
    padding = [""] * first_column
    rows = islice(sheet.iter_rows(preserve_errors=True), first_row, None)
    return ((line, padding + row) for line, row in enumerate(rows, start=first_row + 1))


def _is_error(value: Any) -> bool:
    return type(value).__name__ == "CellError"


def _format_value(value: Any) -> str:
    return value if type(value) is str else value.value if _is_error(value) else format_cell(value)


def _find_uncached_formulas(archive: zipfile.ZipFile) -> dict[str, set[CellIndex]]:
    """Return, by sheet name, the xlsx formula cells that no spreadsheet has calculated.

    calamine returns them as empty cells or zeros, and does not expose formulas.
    """
    parser = etree.XMLParser(resolve_entities=False)
    workbook = etree.fromstring(archive.read("xl/workbook.xml"), parser)
    relationships = etree.fromstring(archive.read("xl/_rels/workbook.xml.rels"), parser)
    targets = {item.get("Id"): item.get("Target", "") for item in relationships}
    # XlsxWriter stores 0 for each formula, and requests a calculation on load.
    is_stale = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    placeholders = (None, b"", b"0") if is_stale else (None, b"")
    uncached: dict[str, set[CellIndex]] = {}
    for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
        relationship_id = next((v for k, v in sheet.items() if k.endswith("}id")), None)
        path = posixpath.normpath(posixpath.join("/xl", targets.get(relationship_id, "")))[1:]
        data = archive.read(path) if path in archive.namelist() else b""
        cells = uncached[sheet.get("name", "")] = set()
        has_formulas = any(tag in data for tag in (b"<f>", b"<f ", b":f>", b":f "))
        for match in _FORMULA_CELL.finditer(data) if has_formulas else ():
            attributes, value, inline_string = match.groups()
            is_string = inline_string or (value is not None and b't="str"' in attributes)
            reference = _CELL_REFERENCE.search(attributes)
            if value in placeholders and not is_string and reference:
                letters = enumerate(reversed(reference[1]))
                column = sum((letter - ord("A") + 1) * 26**power for power, letter in letters)
                cells.add((int(reference[2]), column - 1))
    return uncached
