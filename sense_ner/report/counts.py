"""The tables of counts: by concept, by attribute, the totals and the relations."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from .data import RATE_WORDS, SENSE_LABELS, Integers, ReportData, Table
from .measures import Grouping, build_key_columns, encode_rows, estimate_measures, sort_table
from .ordering import get_sort_key
from .statistics import aggregate_mentions

ALL = "(all)"
RELATION_COLUMNS = ("label", "sense_source", "sense_category", "sense_location", "sense_valence")
VALENCES = ("unpleasant", "neutral", "pleasant")
_SIZED_COLUMNS = (
    "documents",
    "words",
    "share",
    "share_low",
    "share_high",
    "per_10000_words",
    "rate_low",
    "rate_high",
)


def iter_concept_rows(data: ReportData, column: str) -> Iterator[Sequence]:
    """Yield the header and the rows of NAME.counts.csv: each group, label and concept."""
    yield [column, "label", "concept", "wording", "mentions", "negated", "words", "per_10000_words"]
    word_counts = Counter[str]()
    for group, word_count in zip(data.documents[column], data.word_counts.tolist(), strict=True):
        word_counts[group] += word_count
    columns = map(data.get_mention_values, (column, "label", "concept", "wording"))
    counts: dict[tuple, list[int]] = defaultdict(lambda: [0, 0])
    for key, is_negated in zip(zip(*columns, strict=True), data.negated.tolist(), strict=True):
        counts[key][is_negated] += 1
    ranks = {group: rank for rank, group in enumerate(sorted(word_counts, key=get_sort_key))}
    for key in sorted(counts, key=lambda key: (ranks[key[0]], key[1], -counts[key][0], key[2])):
        word_count = word_counts[key[0]]
        rate = round(counts[key][0] * RATE_WORDS / max(word_count, 1), 4)
        yield [*key, *counts[key], *((word_count, rate) if data.has_documents else ("", ""))]


def iter_total_rows(data: ReportData, names: Sequence[str]) -> Iterator[Sequence]:
    """Yield the header and the rows of NAME.totals.csv: each group and label, and their totals."""
    yield [*names, "label", "mentions", "negated", "documents_with_mention", *_SIZED_COLUMNS]
    labels = SENSE_LABELS if set(data.labels) <= set(SENSE_LABELS) else data.labels
    mention_labels = np.array(data.mentions["label"], object)
    masks = {label: mention_labels == label for label in labels} | {ALL: np.ones_like(data.negated)}
    for depth in range(len(names), -1, -1):
        grouping = Grouping(data, names[:depth], np.arange(len(data.word_counts)))
        blocks = []
        for label, mask in masks.items():
            columns = estimate_measures(
                grouping.sizes, grouping.aggregate_mentions(np.flatnonzero(mask & ~data.negated))
            )
            negated = grouping.aggregate_mentions(
                np.flatnonzero(mask & data.negated)
            ).mentions.astype(np.int64)
            arrays = [columns["mentions"], negated, columns["documents_with_mention"]]
            arrays += [
                columns[name].round(6) if data.has_documents else np.full(len(negated), "")
                for name in _SIZED_COLUMNS
            ]
            blocks.append(
                zip([label] * len(negated), *(array.tolist() for array in arrays), strict=True)
            )
        for key, *rows in zip(grouping.keys, *blocks, strict=True):
            yield from ([*key, *[ALL] * (len(names) - depth), *row] for row in rows)


def _count_keys(
    data: ReportData, mentions: Integers, names: Sequence[str]
) -> tuple[Table, Integers]:
    keys, codes = encode_rows(list(map(data.get_mention_values, names)), mentions)
    sums = aggregate_mentions(codes, data.document_indices[mentions], data.word_counts, len(keys))
    counts = {
        "mentions": sums.mentions.astype(np.int64).tolist(),
        "documents": sums.documents.tolist(),
    }
    return build_key_columns(names, keys) | counts, codes


def _sort_by_mentions(table: Table) -> Table:
    return sort_table(table, np.argsort(-np.array(table["mentions"]), kind="stable"))


def build_counts_table(data: ReportData, mentions: Integers, names: Sequence[str]) -> Table:
    """Return the mentions and documents of each combination of `names`, split by valence."""
    table, codes = _count_keys(data, mentions, names)
    if "sense_valence" in data.mentions:
        valences = np.array(data.mentions["sense_valence"], object)[mentions]
        for valence in dict.fromkeys([*VALENCES, *filter(None, valences)]):
            table[valence] = np.bincount(
                codes[valences == valence], minlength=len(table["mentions"])
            ).tolist()
    return _sort_by_mentions(table)


def build_relations_table(data: ReportData, mentions: Integers) -> Table:
    """Return the relations that the non-negated `mentions` with a source or a location state."""
    pairs = zip(*map(data.get_mention_values, ("sense_source", "sense_location")), strict=True)
    mentions = mentions[(np.array(list(map(any, pairs)), bool) & ~data.negated)[mentions]]
    table, codes = _count_keys(data, mentions, RELATION_COLUMNS)
    # The example is the sentence of the mention with the highest score, and then the shortest.
    lengths = np.array([len(data.mentions["sentence"][i]) for i in mentions.tolist()])
    order = np.lexsort(
        (lengths, -np.array([data.scores[i] or 0 for i in mentions.tolist()]), codes)
    )
    examples = mentions[order[np.unique(codes[order], return_index=True)[1]]]
    table["example"] = [data.mentions["sentence"][index] for index in examples.tolist()]
    return _sort_by_mentions(table)
