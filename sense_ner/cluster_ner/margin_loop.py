"""One epoch of the margin perceptron, compiled by numba."""

from typing import NamedTuple

import numpy as np

from ..extras import import_extra
from ..text.batch import Floats, Ints
from .decoder import decode_viterbi
from .scheme import TransitionConstraints

jit = import_extra("numba", extra="train").njit(error_model="numpy", cache=True)
_decode_viterbi = jit(decode_viterbi)
_DROPOUT_MASK_STRIDE = 251


class TrainingData(NamedTuple):
    """A token's input is each (group, offset) in `templates` that lies in the same sentence.

    Entry e holds the features `numbers[bounds[e] : bounds[e + 1]]`.
    """

    templates: Ints
    entry_offsets: Ints
    feature_ids: np.ndarray
    sentences: Ints
    tags: Ints


class Weights(NamedTuple):
    """`current` has a row of transitions from each tag, then the features' rows.

    `rows` gives the row of a feature at a slot, or 0 for none yet.
    `step_weighted_updates` sums each update times its step, which gives the averaged weights.
    """

    rows: np.ndarray
    current: Floats
    step_weighted_updates: Floats


@jit
def train_epoch(
    data: TrainingData,
    entries: np.ndarray,
    order: Ints,
    dropout_mask: np.ndarray,
    constraints: TransitionConstraints,
    margin: float,
    weights: Weights,
    step: int,
    row_count: int,
) -> tuple[int, int]:
    """Train on each (start, end) in `order`. Return the next step and the rows in use."""
    tags, rows, current, step_weighted_updates = (
        data.tags,
        weights.rows.ravel(),
        weights.current,
        weights.step_weighted_updates,
    )
    width, tag_count = weights.rows.shape[1], current.shape[1]
    active = np.empty(len(data.templates) * np.diff(data.entry_offsets).max(), dtype=np.int64)
    for start, end in order:
        scores = np.zeros((end - start, tag_count), dtype=np.float32)
        for token in range(start, end):
            position = token - start
            for i in range(
                _collect_active_features(data, entries, dropout_mask, token, width, active)
            ):
                row = rows[active[i]]
                if row > 0:
                    for tag in range(tag_count):
                        scores[position, tag] += current[row, tag]
            scores[position, tags[token]] -= margin

        batch_sizes = np.ones(end - start, np.int64)
        steps = _decode_viterbi(scores, current[:tag_count], constraints, batch_sizes)
        predicted = [step_tags[0] for step_tags in steps]
        for token in range(start, end):
            gold_tag, predicted_tag = tags[token], predicted[token - start]
            if token > start and (
                gold_tag != predicted_tag or tags[token - 1] != predicted[token - start - 1]
            ):
                _update_weight(current, step_weighted_updates, tags[token - 1], gold_tag, 1, step)
                _update_weight(
                    current,
                    step_weighted_updates,
                    predicted[token - start - 1],
                    predicted_tag,
                    -1,
                    step,
                )
            if gold_tag != predicted_tag:
                for i in range(
                    _collect_active_features(data, entries, dropout_mask, token, width, active)
                ):
                    if not rows[active[i]]:
                        rows[active[i]] = row_count
                        row_count += 1
                    _update_weight(
                        current, step_weighted_updates, rows[active[i]], gold_tag, 1, step
                    )
                    _update_weight(
                        current, step_weighted_updates, rows[active[i]], predicted_tag, -1, step
                    )
        step += 1
    return step, row_count


@jit
def _collect_active_features(
    data: TrainingData,
    entries: np.ndarray,
    dropout_mask: np.ndarray,
    token: int,
    width: int,
    active: Ints,
) -> int:
    """Write the `rows` indices of the features that survive dropout, and return their count."""
    templates, entry_offsets, feature_ids, sentences = (
        data.templates,
        data.entry_offsets,
        data.feature_ids,
        data.sentences,
    )
    count, mask_index = 0, token * _DROPOUT_MASK_STRIDE % len(dropout_mask)
    for template in range(len(templates)):
        group, offset = templates[template, 0], templates[template, 1]
        neighbour = token + offset
        if 0 <= neighbour < len(sentences) and sentences[neighbour] == sentences[token]:
            entry = entries[neighbour, group]
            for i in range(entry_offsets[entry], entry_offsets[entry + 1]):
                active[count] = feature_ids[i] * width + offset + width // 2
                count += dropout_mask[mask_index]
                mask_index = mask_index + 1 if mask_index + 1 < len(dropout_mask) else 0
    return count


@jit
def _update_weight(
    current: Floats, step_weighted_updates: Floats, row: int, tag: int, delta: int, step: int
) -> None:
    current[row, tag] += delta
    step_weighted_updates[row, tag] += delta * step
