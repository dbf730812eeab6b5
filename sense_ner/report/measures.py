"""Tables of measures by group, and of the differences between two groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..files.errors import InputError
from . import statistics
from .data import RATE_WORDS, Integers, ReportData, Table, encode_values
from .ordering import get_sort_key
from .statistics import ALPHA, Sizes, Sums, divide_or_zero


class Selection(NamedTuple):
    """The indices of the documents and of the mentions that pass the filters."""

    documents: Integers
    mentions: Integers


def encode_rows(columns: Sequence[list[str]], indices: Integers) -> tuple[list[tuple], Integers]:
    """Return the sorted distinct rows of `columns` at `indices`, and the index of each row."""
    keys, codes = encode_values(tuple(column[i] for column in columns) for i in indices.tolist())
    order = sorted(range(len(keys)), key=lambda code: tuple(map(get_sort_key, keys[code])))
    return [keys[code] for code in order], np.argsort(order).astype(np.int64)[codes]


def build_key_columns(names: Sequence[str], keys: Sequence[tuple]) -> Table:
    return {name: [key[index] for key in keys] for index, name in enumerate(names)}


def sort_table(table: Table, order: np.ndarray) -> Table:
    return {name: [values[row] for row in order.tolist()] for name, values in table.items()}


class Grouping:
    """The selected documents, divided into cells by the values of document columns."""

    def __init__(self, data: ReportData, names: Sequence[str], documents: Integers) -> None:
        self.data, self.names = data, names
        self.keys, codes = encode_rows([data.documents[name] for name in names], documents)
        self.sizes = statistics.aggregate_documents(
            codes, data.word_counts[documents], len(self.keys)
        )
        self.cells = np.full(len(data.word_counts), -1)
        self.cells[documents] = codes

    def aggregate_mentions(self, mentions: Integers) -> Sums:
        documents = self.data.document_indices[mentions]
        return statistics.aggregate_mentions(
            self.cells[documents], documents, self.data.word_counts, len(self.keys)
        )


def estimate_measures(sizes: Sizes, sums: Sums, tail: float = ALPHA / 2) -> dict[str, np.ndarray]:
    """Return the counts, the share and the rate of each cell, with `tail` beyond each bound."""
    share_low, share_high = statistics.compute_share_bounds(sums.documents, sizes.documents, tail)
    dispersion = statistics.compute_dispersion(sizes, sums)
    low, high = statistics.compute_count_bounds(sums.mentions, dispersion, tail)
    exposure = sizes.words / RATE_WORDS
    return {
        "mentions": sums.mentions.astype(np.int64),
        "documents_with_mention": sums.documents,
        "documents": sizes.documents,
        "words": sizes.words.astype(np.int64),
        "share": divide_or_zero(sums.documents, sizes.documents),
        "share_low": share_low,
        "share_high": share_high,
        "per_10000_words": divide_or_zero(sums.mentions, exposure),
        "rate_low": divide_or_zero(low, exposure),
        "rate_high": divide_or_zero(high, exposure),
    }


def build_measures_table(
    data: ReportData, selection: Selection, names: Sequence[str], measure: str
) -> Table:
    """Return a row for each cell, in the order of its key, with its `rank` under `measure`.

    A cell is a combination of document columns, which has a row even without mentions, and of
    the mention attributes among `names`.
    """
    column_names = [name for name in names if name in data.documents]
    grouping = Grouping(data, column_names, selection.documents)
    if len(column_names) == len(names):
        keys, sizes, sums = (
            grouping.keys,
            grouping.sizes,
            grouping.aggregate_mentions(selection.mentions),
        )
    else:
        keys, codes = encode_rows(list(map(data.get_mention_values, names)), selection.mentions)
        documents = data.document_indices[selection.mentions]
        sums = statistics.aggregate_mentions(codes, documents, data.word_counts, len(keys))
        groups = grouping.cells[documents[np.unique(codes, return_index=True)[1]]]
        sizes = Sizes(*(values[groups] for values in grouping.sizes))
    columns = estimate_measures(sizes, sums)
    # Bounds at the Bonferroni level, which no cell is likely to exceed by chance.
    adjusted = estimate_measures(sizes, sums, ALPHA / 2 / max(len(keys), 1))
    scores = adjusted.get(
        f"{measure}_low", sums.mentions if measure == "mentions" else sums.documents
    )
    if not data.has_documents:
        columns = {name: columns[name] for name in ("mentions", "documents_with_mention")}
    columns["rank"] = np.argsort(np.argsort(-scores, kind="stable")) + 1
    # A kept column may have the name of a measure.
    names = [f"kept_{name}" if name in columns else name for name in names]
    return build_key_columns(names, keys) | {
        name: values.tolist() for name, values in columns.items()
    }


def build_differences_table(
    data: ReportData, selection: Selection, sides: Integers, feature: str, measure: str
) -> Table:
    """Return a row for each label and value of `feature`, by ascending p-value.

    sides: for each document, 0 for the first group, 1 for the second, and -1 for neither.
    """
    from scipy.stats import false_discovery_control

    documents = selection.documents[sides[selection.documents] >= 0]
    sizes = Sizes(
        *(
            values[:, None]
            for values in statistics.aggregate_documents(
                sides[documents], data.word_counts[documents], 2
            )
        )
    )
    if not sizes.words.all():
        raise InputError(
            "first and second must be different groups that have text under the filters"
        )
    values = data.mentions[feature]
    is_compared = (sides[data.document_indices] >= 0) & np.array(list(map(bool, values)), bool)
    mentions = selection.mentions[is_compared[selection.mentions]]
    keys, codes = encode_rows([data.mentions["label"], values], mentions)
    documents = data.document_indices[mentions]
    sums = statistics.aggregate_mentions(
        sides[documents] * len(keys) + codes, documents, data.word_counts, 2 * len(keys)
    )
    frequent = np.flatnonzero(
        np.bincount(codes, minlength=len(keys)) >= statistics.MIN_COMPARED_MENTIONS
    )
    sums = Sums(*(values.reshape(2, len(keys))[:, frequent] for values in sums))
    if measure == "share":
        estimates, (p_values, bounds) = (
            sums.documents / sizes.documents,
            statistics.compare_shares(sizes, sums),
        )
    else:
        estimates, (p_values, bounds) = (
            sums.mentions * RATE_WORDS / sizes.words,
            statistics.compare_rates(sizes, sums),
        )
    with np.errstate(divide="ignore"):
        columns = {
            "first_value": estimates[0],
            "second_value": estimates[1],
            "first_mentions": sums.mentions[0].astype(np.int64),
            "second_mentions": sums.mentions[1].astype(np.int64),
            "ratio": estimates[0] / estimates[1],
            "ratio_low": bounds[0],
            "ratio_high": bounds[1],
            "p_value": p_values,
            "adjusted_p_value": false_discovery_control(p_values),
        }
    table = build_key_columns(["label", feature], [keys[code] for code in frequent])
    table |= {name: values.tolist() for name, values in columns.items()}
    return sort_table(table, np.argsort(p_values, kind="stable"))
