"""The figures of the report as data frames. docs/report.md is their manual.

Each function takes the `mentions` and the options of `build_report`, and the filters of
`FrameOptions`. It returns a frame of the library of `mentions`.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack, cast

import numpy as np

from ..files.columns import format_cell
from ..files.errors import InputError, warn_about_input
from .counts import build_counts_table, build_relations_table
from .data import ReportData
from .loading import DataOptions, prepare_data, read_data
from .measures import Selection, build_differences_table, build_measures_table, sort_table
from .tables import build_frame

MEASURES = ("share", "rate", "documents", "mentions")


class FrameOptions(DataOptions, total=False):
    where: Mapping[str, Any]
    """For each column or attribute, the value or values to keep."""
    negated: bool | None
    """False, the default, leaves negated mentions out. True keeps only those, and None all."""
    min_score: float


def count_mentions(
    mentions: Any, by: str | Sequence[str] = (), **options: Unpack[FrameOptions]
) -> Any:
    """Count the mentions and documents of each combination of `by`, split by valence.

    by: attributes or kept columns. By default: label, category group, category, source, wording.
    """
    data, selection, names = _select_data(mentions, by, options)
    levels = "label", "sense_group", "sense_category", "sense_source", "wording"
    names = names or [name for name in levels if name in data.mentions]
    return build_frame(build_counts_table(data, selection.mentions, names), mentions)


def measure_groups(
    mentions: Any,
    by: str | Sequence[str],
    *,
    measure: str | None = None,
    **options: Unpack[FrameOptions],
) -> Any:
    """Return the counts, share and rate of each group, with 95% intervals.

    by: one column, such as "author" or "date (year)", or several to cross.
    measure: what `rank` ranks by. Rows are in that order, unless `by` has a period.
    """
    data, selection, names = _select_data(mentions, by, options)
    table = build_measures_table(data, selection, names, _resolve_measure(data, measure, MEASURES))
    if not any(name in columns.values() for name in names for columns in data.periods.values()):
        table = sort_table(table, np.argsort(table["rank"]))
    return build_frame(table, mentions)


def compare_groups(
    mentions: Any,
    by: str,
    first: Any,
    second: Any = None,
    *,
    feature: str | None = None,
    measure: str | None = None,
    **options: Unpack[FrameOptions],
) -> Any:
    """Return the values of `feature` that set two groups apart, by ascending p-value.

    first, second: values of the column `by`. By default, `second` is all other documents.
    feature: an attribute. By default `sense_source`, or `wording` if there are no sources.
    measure: "share" or "rate".
    """
    data, selection, _ = _select_data(mentions, by, options)
    measure = _resolve_measure(
        data, measure or ("share" if not data.has_documents else None), MEASURES[:2]
    )
    column = data.resolve_column(by, "by", with_attributes=False)
    feature = data.resolve_column(
        feature or ("sense_source" if "sense_source" in data.mentions else "wording"), "feature"
    )
    feature = "sense_source" if feature == "source" else feature
    if feature not in data.mentions:
        raise InputError(
            f"feature must be one of {', '.join(data.attribute_names)}, got {feature!r}"
        )
    sides = np.full(len(data.word_counts), 1 if second is None else -1)
    for side, parameter, value in (1, "second", second), (0, "first", first):
        if value is not None:
            if not (is_member := _match_values(data.documents[column], value)).any():
                raise InputError(f"{parameter}: no document has the {column} {value!r}")
            sides[is_member] = side
    return build_frame(build_differences_table(data, selection, sides, feature, measure), mentions)


def list_relations(mentions: Any, **options: Unpack[FrameOptions]) -> Any:
    """Return the rows of NAME.relations.csv: which sources make which sounds and smells, where."""
    data, selection, _ = _select_data(mentions, (), options)
    return build_frame(build_relations_table(data, selection.mentions), mentions)


def _select_data(
    mentions: Any, by: str | Sequence[str], options: FrameOptions
) -> tuple[ReportData, Selection, list[str]]:
    by = [by] if isinstance(by, str) else list(by)
    where, negated = options.pop("where", {}), options.pop("negated", False)
    min_score = options.pop("min_score", 0)
    data = prepare_data(read_data(mentions, [*by, *where], **cast(DataOptions, options)), options)
    for notice in data.notices:
        warn_about_input(notice)
    document_mask = np.ones(len(data.word_counts), bool)
    mask = np.array([score is None or score >= min_score for score in data.scores], bool)
    if negated is not None:
        mask &= data.negated == negated
    for name, values in where.items():
        if (name := data.resolve_column(name, "where")) in data.documents:
            document_mask &= (matches := _match_values(data.documents[name], values))
        else:
            mask &= (matches := _match_values(data.mentions[name], values))
        if len(matches) and not matches.any():
            warn_about_input(f"where: no row has the {name} {values!r}")
    mask &= document_mask[data.document_indices]
    selection = Selection(np.flatnonzero(document_mask), np.flatnonzero(mask))
    return data, selection, list(dict.fromkeys(data.resolve_column(name, "by") for name in by))


def _match_values(column: list[str], values: Any) -> np.ndarray:
    is_collection = isinstance(values, Iterable) and not isinstance(values, str)
    allowed = set(map(format_cell, values if is_collection else [values]))
    distinct = set(column)
    absent = {value.casefold() for value in allowed - distinct}
    allowed.update(value for value in distinct if value.casefold() in absent)
    return np.array([value in allowed for value in column], bool)


def _resolve_measure(data: ReportData, measure: str | None, choices: Sequence[str]) -> str:
    measure = measure or data.default_measure
    if measure not in choices:
        raise InputError(f"measure must be one of {', '.join(choices)}, got {measure!r}")
    if measure in MEASURES[:2] and not data.has_documents:
        raise InputError(
            f"the {measure} needs the documents without a mention too: "
            "pass the tagged frame as documents"
        )
    return measure
