"""From a file or a frame, and the user's options, to `ReportData`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from ..files.errors import InputError
from ..files.mentions import get_documents_path, get_output_format
from .categories import add_categories
from .data import ReportData
from .join import REQUIRED_COLUMNS, SIZE_COLUMNS, join_tables, list_metadata_columns
from .metadata import add_metadata, deduplicate_names, strip_absolute_paths
from .periods import add_periods
from .tables import is_path, measure_texts, read_columns

type PathLike = str | os.PathLike[str]


class DataOptions(TypedDict, total=False):
    """The options that `build_report` and the data frame functions share."""

    documents: Any
    """The documents table, as a path or a frame, or the frame that `tag_dataframe` tagged."""
    text_column: str | Sequence[str]
    id_column: str | None
    """As given to `tag_dataframe`, if `documents` is the frame that it tagged."""
    metadata: PathLike | None
    categories: PathLike | None
    date_format: str | None


def read_data(
    mentions: Any, columns: Sequence[str] = (), **options: Unpack[DataOptions]
) -> ReportData:
    """Read and join the tables. `columns` are also copied from a tagged frame, if it has them."""
    if unknown := options.keys() - DataOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    documents = options.get("documents")
    if is_path(mentions):
        path = Path(mentions).expanduser()
        if not path.is_file():
            raise InputError(f"{path} does not exist")
        if get_output_format(path) == "spacy":
            from .docbin import read_docbin_data

            return read_docbin_data(path)
        if documents is None and not (documents := get_documents_path(path)).is_file():
            raise InputError(
                f"{documents} is missing. Tagging writes it beside {path.name}, for the rates"
            )
    mention_table = read_columns(mentions, REQUIRED_COLUMNS, "mentions")
    if documents is None:
        document_table = None
    elif is_path(documents) or set(SIZE_COLUMNS) <= set(getattr(documents, "columns", ())):
        document_table = read_columns(documents, SIZE_COLUMNS, "documents")
    else:
        requested = (name.partition(" (")[0] for name in columns)
        metadata_columns = [
            *list_metadata_columns(mention_table),
            *(n for n in requested if n not in mention_table),
        ]
        text_column, id_column = options.get("text_column", "text"), options.get("id_column")
        document_table = measure_texts(
            documents, mention_table, text_column, id_column, metadata_columns
        )
    origins = (
        str(mentions) if is_path(mentions) else "mentions",
        str(documents) if is_path(documents) else "documents",
    )
    return join_tables(mention_table, document_table, origins)


def prepare_data(data: ReportData, options: DataOptions) -> ReportData:
    """Add the metadata, the category groups and the periods, and remove absolute paths."""
    metadata, categories = options.get("metadata"), options.get("categories")
    if metadata is not None:
        add_metadata(data, Path(metadata).expanduser())
    strip_absolute_paths(data)
    deduplicate_names(data)
    add_categories(data, None if categories is None else Path(categories).expanduser())
    add_periods(data, options.get("date_format"))
    return data
