"""Tagging the rows of a pandas or Polars data frame."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..files.columns import find_column, format_cell, require_columns
from ..files.document import Document
from ..files.errors import InputError
from ..files.frames import get_frame_library, get_index_labels
from ..files.mentions import flatten_mention, resolve_metadata_names
from .finder import MentionFinder

_ROWS_PER_SLICE = 10_000
_PANDAS_TYPES = {"string": "str", "int64": "Int64", "float64": "float64", "bool": "boolean"}


def tag_frame(
    frame: Any,
    finder: MentionFinder,
    text_columns: Sequence[Any],
    id_column: Any,
    metadata_columns: Sequence[Any],
) -> Any:
    """Return a frame of the same library with a row for each mention."""
    library = get_frame_library(frame)
    if id_column is None:
        id_column = find_column("id", list(map(str, frame.columns)))
    texts = [_get_series(frame, name, "text_column") for name in text_columns]
    ids = (
        get_index_labels(frame) if id_column is None else _get_series(frame, id_column, "id_column")
    )
    names = resolve_metadata_names(list(map(str, metadata_columns)), finder.columns)
    metadata = [_get_series(frame, name, "keep") for name in metadata_columns]

    documents = (Document("", "", text) for text in _iter_texts(texts, library))
    rows, row_indices = list[tuple](), list[int]()
    for row_index, mentions in enumerate(finder.iter_mentions(documents)):
        if mentions:
            rows += map(flatten_mention, mentions)
            row_indices += [row_index] * len(mentions)
    build_frame = _build_pandas_frame if library == "pandas" else _build_polars_frame
    copied_columns = {"doc_id": ids} | dict(zip(names, metadata, strict=True))
    return build_frame(rows, finder.columns, copied_columns, row_indices)


def _get_series(frame: Any, name: Any, parameter: str) -> Any:
    columns = list(frame.columns)
    if name not in columns:
        labels = list(map(str, columns))
        name = columns[labels.index(require_columns([str(name)], labels, parameter)[0])]
    if columns.count(name) > 1:
        raise InputError(f"{parameter}: frame has {columns.count(name)} columns named {name!r}")
    return frame[name]


def _iter_texts(columns: Sequence[Any], library: str) -> Iterator[str]:
    """Yield the text of each row: its cells as paragraphs, as the table readers join them."""
    for start in range(0, len(columns[0]), _ROWS_PER_SLICE):
        rows = slice(start, start + _ROWS_PER_SLICE)
        if library == "pandas":
            values = [column.iloc[rows].astype(object).fillna("").tolist() for column in columns]
        else:
            values = [column[rows].to_list() for column in columns]
        for cells in zip(*values, strict=True):
            for column, cell in zip(columns, cells, strict=True):
                if not isinstance(cell, str | bytes) and hasattr(cell, "__len__"):
                    type_name = type(cell).__name__
                    raise InputError(f"text_column {column.name!r} holds a {type_name}, not text")
            yield "\n\n".join(filter(None, map(format_cell, cells)))


def _build_pandas_frame(
    rows: list[tuple], types: dict[str, str], copied_columns: dict[str, Any], row_indices: list[int]
) -> Any:
    import pandas as pd

    dtypes = {name: _PANDAS_TYPES[arrow_type] for name, arrow_type in types.items()}
    dtypes |= {"start": "int64", "end": "int64", "negated": "bool"}
    frame = pd.DataFrame(rows, columns=list(types), dtype=object).astype(dtypes)
    for name, series in copied_columns.items():
        if series is None:
            frame[name] = pd.Series(row_indices, dtype="int64")
        else:
            frame[name] = series.iloc[row_indices].reset_index(drop=True)
    return frame


def _build_polars_frame(
    rows: list[tuple], types: dict[str, str], copied_columns: dict[str, Any], row_indices: list[int]
) -> Any:
    import polars as pl

    dtypes = {"string": pl.String, "int64": pl.Int64, "float64": pl.Float64, "bool": pl.Boolean}
    schema = {name: dtypes[arrow_type] for name, arrow_type in types.items()}
    indices = pl.Series(row_indices, dtype=pl.Int64)
    return pl.DataFrame(rows, schema=schema, orient="row").with_columns(
        (indices if series is None else series.gather(indices)).alias(name)
        for name, series in copied_columns.items()
    )
