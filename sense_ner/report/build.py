"""`build_report`: the page and its three CSV files."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from ..files.atomic import check_outputs
from ..files.errors import InputError, warn_about_input
from ..files.mentions import get_documents_path
from ..files.sources import Source
from ..files.tables import write_table
from ..jobs.staging import open_staging_directory
from .counts import build_relations_table, iter_concept_rows, iter_total_rows
from .data import ReportData
from .loading import DataOptions, PathLike, prepare_data, read_data
from .metadata import split_path
from .page import write_page
from .periods import add_periods, choose_period_column
from .tables import is_path

_PAGE_SIGNATURE = b'<meta name="generator" content="sense-ner"'
_NO_DOCUMENTS = (
    "The documents without a mention are unknown, so there are no shares, rates or comparisons. "
    "For those, pass the tagged frame as documents."
)


class ReportFiles(NamedTuple):
    page: Path
    counts: Path
    totals: Path
    relations: Path


def build_report(
    mentions: Any,
    output: PathLike | None = None,
    *,
    by: str | Sequence[str] = (),
    before: str | None = None,
    title: str | None = None,
    overwrite: bool = False,
    on_message: Callable[[str], None] | None = None,
    **options: Unpack[DataOptions],
) -> ReportFiles:
    """Write an HTML report and, beside it, NAME.counts.csv, NAME.totals.csv and NAME.relations.csv.

    mentions: a file that `tag_files` wrote, or a pandas or Polars frame of mentions.
    output: the .html file. By default, it is beside the file of `mentions`.
    by: the column to group by, or two to cross. By default, the first kept column, or `doc_id`.
    before: group by the part of the first column that precedes this text.
    on_message: called with each notice about the input. By default, each is an `InputWarning`.
    options: `documents`, `text_column`, `id_column`, `metadata`, `categories` and `date_format`.
    """
    by = [by] if isinstance(by, str) else list(by or ())
    if len(by) > 2:
        raise InputError(f"by takes one column, or two to cross, got {len(by)}: {', '.join(by)}")
    paths: tuple[Any, ...] = (mentions, *map(options.get, ("documents", "metadata", "categories")))
    inputs = [Path(path).expanduser() for path in paths if is_path(path)]
    if is_path(mentions):
        name = Source.from_path(inputs[0]).uncompressed_path.stem
        page = Path(output).expanduser() if output else inputs[0].with_name(f"{name}.html")
        inputs.append(get_documents_path(inputs[0]))
    elif output:
        page = Path(output).expanduser()
        name = page.stem
    else:
        raise InputError("output is required if mentions is a frame")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page} must end in .html")
    outputs = ReportFiles(
        page, *(page.with_suffix(f".{kind}.csv") for kind in ReportFiles._fields[1:])
    )

    data = read_data(mentions, by, **options)
    _check_tagged_files(data, outputs)
    with open_staging_directory(outputs, inputs=inputs, overwrite=overwrite) as staging:
        prepare_data(data, options)
        if not data.has_documents:
            data.notices.append(_NO_DOCUMENTS)
        columns = _resolve_groups(data, by, before)
        # A column of single days makes no useful groups.
        groups = [
            choose_period_column(data, name)
            if name in data.periods and name not in data.periods[name].values()
            else name
            for name in columns
        ]
        relations = build_relations_table(data, np.arange(len(data.starts)))
        tables: dict[Path, Iterator[Sequence]] = {
            outputs.counts: iter_concept_rows(data, columns[0]),
            outputs.totals: iter_total_rows(
                data, [name for name in groups if name in data.documents]
            ),
            outputs.relations: iter([list(relations), *zip(*relations.values(), strict=True)]),
        }
        for path, rows in tables.items():
            write_table(staging.get_staged_path(path), next(rows), rows)
        write_page(data, groups, title or name, staging.get_staged_path(page))
    for notice in data.notices:
        (on_message or warn_about_input)(notice)
    return outputs


def _resolve_groups(data: ReportData, by: Sequence[str], before: str | None) -> list[str]:
    first = by[0] if by else list(data.documents)[min(2, len(data.documents) - 1)]
    columns = [data.resolve_column(first, "by", with_attributes=False)]
    if before:
        values = (value.partition(before)[0].strip() for value in data.documents[columns[0]])
        columns = [data.add_column("group", values)]
        add_periods(data, None, columns)
    columns += [data.resolve_column(name, "by") for name in by[1:]]
    if len(set(columns)) < len(columns):
        raise InputError(f"by names the column {columns[0]!r} twice")
    return columns


def _check_tagged_files(data: ReportData, outputs: ReportFiles) -> None:
    """Refuse to replace a tagged file.

    A relative `source` is relative to an unknown directory, so the file name alone must decide,
    unless the file is evidently a report.
    """
    if existing := list(filter(Path.is_file, outputs)):
        sources = set(filter(None, data.documents["source"]))
        names = {name.casefold() for source in sources for name in split_path(source)[-1:]}
        for output in existing:
            with output.open("rb") as stream:
                head = stream.read(1000)
            if output.name.casefold() in names and _PAGE_SIGNATURE not in head:
                raise InputError(
                    f"{output} has the name of a file that was tagged. Choose another output path"
                )
        check_outputs(existing, inputs=map(Path, sources), overwrite=True)
