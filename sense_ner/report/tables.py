"""Reading the mentions and documents tables from files and data frames, as columns of strings."""

import os
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..extras import MissingExtraError
from ..files.columns import find_column, format_cell, require_columns
from ..files.errors import InputError, raise_error
from ..files.frames import get_frame_library, get_index_labels
from ..files.mentions import get_output_format
from ..files.records import read_records
from ..files.sources import Source
from ..files.tables import unescape_formula
from ..schema import MENTION_COLUMNS
from .data import Table


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def read_columns(source: Any, required: Sequence[str], parameter: str) -> Table:
    """Return the columns of a file or a frame. Standard columns get their standard names."""
    if is_path(source):
        table, origin = _read_file(Path(source).expanduser(), required), source
    else:
        table, origin = (
            {name: format_series(source[name]) for name in _list_columns(source)},
            parameter,
        )
    if not table:
        return {name: [] for name in required}
    table = {str(name): values for name, values in table.items() if name != ""}
    names = dict(zip(require_columns(required, list(table), origin), required, strict=True))
    names |= {key: name for name in MENTION_COLUMNS if (key := find_column(name, list(table)))}
    return {names.get(name, name): values for name, values in table.items()}


def _read_file(path: Path, required: Sequence[str]) -> Table:
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    file_format = get_output_format(path)
    if file_format == "csv" and not path.stat().st_size:
        raise InputError(f"{path} is empty: it has no header")
    format_value = unescape_formula if file_format == "csv" else format_cell
    records = read_records(Source.from_path(path), file_format, required, None, raise_error)
    table: Table = {}
    # Equal cells share one string, which halves the memory of a large table.
    strings: dict[str, str] = {}
    for row_count, (_, row) in enumerate(records):
        if not row.keys() <= table.keys():
            table |= {name: [""] * row_count for name in row if name not in table}
        for name, values in table.items():
            text = format_value(row.get(name, ""))
            values.append(strings.setdefault(text, text))
    return table


def _list_columns(frame: Any) -> list[Any]:
    get_frame_library(frame)
    names = list(frame.columns)
    if len(set(names)) < len(names):
        raise InputError(f"the frame has two columns named {max(names, key=names.count)!r}")
    return names


def format_series(series: Any) -> list[str]:
    """Return the cells of a pandas or Polars series as a CSV file would hold them."""
    if hasattr(series, "notna"):
        series = series.astype(object).where(series.notna(), None)
    return list(map(format_cell, series.to_list()))


def measure_texts(
    frame: Any,
    mentions: Table,
    text_column: str | Sequence[str],
    id_column: str | None,
    metadata_columns: Sequence[str],
) -> Table:
    """Return the documents table of the frame from which `tag_dataframe` made `mentions`.

    metadata_columns: the columns to copy, if `frame` has them.
    """
    labels = {str(name): name for name in _list_columns(frame)}

    def read_series(name: str, parameter: str) -> list[str]:
        return format_series(frame[labels[require_columns([name], list(labels), parameter)[0]]])

    names = [text_column] if isinstance(text_column, str) else text_column
    cells = zip(*(read_series(name, "text_column") for name in names), strict=True)
    texts = ["\n\n".join(filter(None, row)) for row in cells]
    if id_column := id_column or find_column("id", list(labels)):
        ids = read_series(id_column, "id_column")
    elif (index_labels := get_index_labels(frame)) is not None:
        ids = format_series(index_labels)
    else:
        ids = list(map(str, range(len(texts))))
    _check_offsets(mentions, ids, texts)
    table = {
        "doc_id": ids,
        "words": [str(len(text.split())) for text in texts],
        "characters": [str(len(text)) for text in texts],
    }
    for name in metadata_columns:
        column = find_column(name, list(labels)) or find_column(
            name.removeprefix("kept_"), list(labels)
        )
        if column and name not in table and not find_column(name, list(table)):
            table[name] = read_series(column, "documents")
    return table


def _check_offsets(mentions: Table, ids: list[str], texts: list[str]) -> None:
    """Refuse a frame whose rows were reordered after tagging, or another `text_column`."""
    texts_by_id = defaultdict(list)
    for doc_id, text in zip(ids, texts, strict=True):
        texts_by_id[doc_id].append(text)
    for doc_id, start, text in zip(
        *map(mentions.__getitem__, ("doc_id", "start", "text")), strict=True
    ):
        # `join_tables` reports unknown ids and invalid offsets.
        candidates = texts_by_id.get(doc_id, ())
        if len(candidates) == 1 and start.isdecimal():
            actual = candidates[0][int(start) : int(start) + len(text)]
            if actual.casefold() != text.casefold():
                raise InputError(
                    f"documents: the row with doc_id {doc_id!r} does not have {text!r} at offset "
                    f"{start}. Pass the frame as it was tagged, with the same text_column and "
                    "id_column"
                )


def build_frame(table: Table, template: Any) -> Any:
    """Return `table` in the library of `template`. For a path, that is pandas, or else Polars."""
    if is_path(template):
        library = next(filter(find_spec, ("pandas", "polars")), None)
        if library is None:
            raise MissingExtraError("this needs a data frame library. Run: pip install pandas")
    else:
        library = get_frame_library(template)
    return import_module(library).DataFrame(table)
