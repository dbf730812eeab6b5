"""The BIO codec. Tag 0 is O, and label i has the tags 2i + 1 (B) and 2i + 2 (I)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .batch import Floats, Ints

MISSING_TAG = -1
OVERLAP_CREDIT = 1 / 3
MIN_SPAN_PROBABILITY = 0.02
"""Minimum exact-span probability, before temperature scaling. Applies at any `threshold`."""


class ScoredSpan(NamedTuple):
    """Word indices, end exclusive, and the index of a label."""

    start: int
    end: int
    label_index: int
    score: float


def encode_tags(entity_ids: Ints, label_indices: Ints, sentence_lengths: Ints) -> Ints:
    """Return the tag of each word, given its entity and that entity's label (-1 for none).

    An entity that crosses a sentence boundary becomes two spans.
    """
    is_continuation = np.diff(entity_ids, prepend=-1) == 0
    is_continuation[sentence_lengths.cumsum() - sentence_lengths] = False
    return np.where(label_indices < 0, 0, 2 * label_indices + 1 + is_continuation)


def decode_spans(
    log_probs: Floats, sentence_lengths: Ints, threshold: float, temperature: float = 1.0
) -> list[ScoredSpan]:
    """Return the best non-overlapping spans whose score reaches `threshold`, in order.

    The score is the probability that the span is a mention, plus `OVERLAP_CREDIT` of the
    probability that it only overlaps one. `temperature` divides its log-odds.
    """
    indices = np.flatnonzero(log_probs[:, 0] < np.log1p(-MIN_SPAN_PROBABILITY))
    if not len(indices):
        return []
    probabilities = np.exp(log_probs[indices].astype(np.float64))
    inside = probabilities[:, 1::2] + probabilities[:, 2::2]
    sentences = sentence_lengths.cumsum().searchsorted(indices, side="right")
    is_adjacent = np.diff(indices + sentences, prepend=-2) == 1
    previous_inside = np.roll(inside, 1, axis=0) * is_adjacent[:, None]
    # An I with no mention before it begins one.
    continued = np.minimum(probabilities[:, 2::2], previous_inside)
    begin = inside - continued
    continuation = np.roll(continued / np.maximum(previous_inside, 1e-9), -1, axis=0)

    spans = []
    for first, label in np.argwhere(begin >= MIN_SPAN_PROBABILITY).tolist():
        probability, overlap, last = begin.item(first, label), 0.0, first
        while probability >= MIN_SPAN_PROBABILITY:
            overlap = max(overlap, inside.item(last, label))
            exact = probability * (1 - continuation.item(last, label))
            score = _apply_temperature(exact + OVERLAP_CREDIT * (overlap - exact), temperature)
            if score >= threshold and exact >= MIN_SPAN_PROBABILITY:
                spans.append(ScoredSpan(indices.item(first), indices.item(last) + 1, label, score))
            probability, last = probability - exact, last + 1
    return filter_overlapping_spans(spans)


def filter_overlapping_spans[T: tuple](spans: Iterable[T]) -> list[T]:
    """Of (start, end, label, score, ...) that overlap, keep the best. Returns them in order."""
    selected, covered = [], set[int]()
    for span in sorted(spans, key=lambda span: -span[3]):
        if covered.isdisjoint(indices := range(span[0], span[1])):
            covered.update(indices)
            selected.append(span)
    return sorted(selected, key=lambda span: span[0])


def _apply_temperature(probability: float, temperature: float) -> float:
    positive = probability ** (1 / temperature)
    return positive / (positive + max(1 - probability, 0) ** (1 / temperature))
