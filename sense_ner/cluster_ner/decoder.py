"""Viterbi and forward-backward on a linear chain, over many sentences at a time."""

import numpy as np
from numpy.typing import NDArray

from ..text.batch import Floats, Ints
from .scheme import TransitionConstraints

_MIN_LOG_POTENTIAL = -60.0
"""Log-potentials are clipped at this distance below a token's best, to prevent underflow."""


def decode_viterbi(
    scores: Floats, transitions: Floats, constraints: TransitionConstraints, batch_sizes: Ints
) -> list[Ints]:
    """Return the best valid tags of a batch of sentences, as one array for each time step.

    `scores` is packed: all first tokens, then all second tokens, with longer sentences first.
    `batch_sizes[i]` sentences are longer than i. Tagging runs this with numpy and training
    compiles it with numba, so it uses only what both support.
    """
    tag_count, offset = scores.shape[1], batch_sizes[0]
    incoming = (transitions + constraints.transition_scores).T.copy()
    best = scores[:offset] + constraints.start_scores
    row_offsets = np.arange(0, offset * tag_count * tag_count, tag_count)
    backpointers = []
    for size in batch_sizes[1:]:
        paths = (best[:size].reshape(size, 1, tag_count) + incoming).reshape(-1, tag_count)
        previous = paths.argmax(axis=1)
        best_paths = paths.take(row_offsets[: len(previous)] + previous).reshape(size, tag_count)
        np.add(best_paths, scores[offset : offset + size], best[:size])
        backpointers.append(previous)
        offset += size
    current, steps = (best + constraints.end_scores).argmax(axis=1), []
    for previous in backpointers[::-1]:
        size = len(previous) // tag_count
        steps.append(current[:size])
        current = np.concatenate((previous[row_offsets[:size] + current[:size]], current[size:]))
    steps.append(current)
    return steps[::-1]


class LinearChainDecoder:
    """Scores are (tokens, tags). A sentence is the `length` rows from its `start`."""

    def __init__(self, transitions: Floats, constraints: TransitionConstraints) -> None:
        self.constraints = constraints
        self.transitions = transitions

    def decode_tags(self, scores: Floats, starts: Ints, lengths: Ints, tags: Ints) -> None:
        """Write the best valid sequence for each of these sentences into `tags`."""
        steps = _pack_rows(starts, lengths)
        rows, batch_sizes = np.concatenate(steps), np.array(list(map(len, steps)))
        packed_tags = decode_viterbi(scores[rows], self.transitions, self.constraints, batch_sizes)
        tags[rows] = np.concatenate(packed_tags)

    def compute_marginals(self, scores: Floats, starts: Ints, lengths: Ints) -> NDArray[np.float64]:
        """Return the probability of each tag at each token, among valid sequences."""
        start_mask, transition_mask, end_mask = map(np.isfinite, self.constraints)
        potentials = _compute_potentials(scores - scores.max(axis=1, keepdims=True))
        potentials[starts] *= start_mask
        potentials[starts + lengths - 1] *= end_mask
        transitions = self.transitions + self.constraints.transition_scores
        matrix = _compute_potentials(transitions - transitions.max()) * transition_mask
        forward, backward = potentials.copy(), np.ones_like(potentials)
        steps = _pack_rows(starts, lengths)[1:]
        for rows in steps:
            forward[rows] = _normalize_rows((forward[rows - 1] @ matrix) * potentials[rows])
        for rows in reversed(steps):
            backward[rows - 1] = _normalize_rows((backward[rows] * potentials[rows]) @ matrix.T)
        return _normalize_rows(forward * backward)


def _pack_rows(starts: Ints, lengths: Ints) -> list[Ints]:
    """Return the rows of the tokens at each time step, longer sentences first."""
    order = np.argsort(-lengths, kind="stable")
    starts, batch_sizes = starts[order], np.searchsorted(-lengths[order], -np.arange(lengths.max()))
    return [starts[:size] + step for step, size in enumerate(batch_sizes.tolist())]


def _compute_potentials(log_potentials: Floats) -> NDArray[np.float64]:
    return np.exp(log_potentials.clip(_MIN_LOG_POTENTIAL), dtype=np.float64)


def _normalize_rows(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return rows / rows.sum(axis=1, keepdims=True).clip(np.finfo(np.float64).tiny)
