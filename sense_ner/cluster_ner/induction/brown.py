"""Brown clustering (Brown et al. 1992), with Liang's window of active classes.

With n(a, b) the bigrams between active classes and u(a) their unigram counts, the objective is
the sum of n(a, b) log(n(a, b) / u(a) u(b)). Merging a and b loses

    r(a) log((u(a) + u(b)) / u(a)) + r(b) log((u(a) + u(b)) / u(b)) - gain(a, b)

where r is a class's row sum plus its column sum, and gain is the rise in the sum of n log n.
A change to one n(a, b) changes the gain of only the pairs with a or b in them. So the logarithms
cost O(C) for each cell that a word touches, not Liang's O(C²) for each word, and the merges
are the same.
"""

import math
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from .compiled import build_xlogx_table, compute_xlogx, jit
from .corpus import Corpus


class _Window(NamedTuple):
    """A slot for each active class. `gain` and `log_joint` use their upper triangles."""

    n: np.ndarray
    transposed: np.ndarray
    unigrams: np.ndarray
    r: np.ndarray
    gain: np.ndarray
    log_joint: np.ndarray
    table: np.ndarray


def induce_brown_clusters(corpus: Corpus, classes: int) -> list[str]:
    """Return each word's bit path from the root. There are `classes` paths, or one a word."""
    size = len(corpus.words)
    classes = min(classes, size)
    square = (classes + 1, classes + 1)
    window = _Window(
        n=np.zeros(square, dtype=np.int64),
        transposed=np.zeros(square, dtype=np.int64),
        unigrams=np.zeros(classes + 1),
        r=np.zeros(classes + 1),
        gain=np.zeros(square),
        log_joint=np.zeros(square),
        table=build_xlogx_table(),
    )
    after = corpus.count_bigrams()
    adjacency = [(m.indptr, m.indices, m.data) for m in (after, after.tocsc())]
    slots = np.full(size + 1, -1, dtype=np.int32)
    sizes = np.zeros(classes + 1, dtype=np.int64)

    free_slot = 0
    for word in tqdm(range(size), desc="Clustering", unit=" words", disable=None):
        slots[word], sizes[free_slot] = free_slot, 1
        _insert_word(window, word, corpus.counts[word], slots, *adjacency)
        if word < classes:
            free_slot += 1
            continue
        merged_slot, free_slot = _merge_best_pair(window)
        if free_slot == slots[word] and sizes[free_slot] == 1:
            slots[word] = merged_slot
        else:
            slots[slots == free_slot] = merged_slot
        sizes[merged_slot] += sizes[free_slot]

    merges = [_merge_best_pair(window) for _ in range(classes - 1)]
    paths = [""] * (classes + 1)
    for merged_slot, freed_slot in reversed(merges):
        paths[merged_slot], paths[freed_slot] = paths[merged_slot] + "0", paths[merged_slot] + "1"
    return [paths[slot] for slot in slots[:size].tolist()]


@jit
def _insert_word(
    window: _Window, word: int, count: int, slots: np.ndarray, after: tuple, before: tuple
) -> None:
    slot = slots[word]
    following, preceding = np.zeros((2, len(window.r)), dtype=np.int64)
    for (starts, others, counts), totals in (after, following), (before, preceding):
        for i in range(starts[word], starts[word + 1]):
            if slots[others[i]] >= 0:
                totals[slots[others[i]]] += counts[i]
    preceding[slot] = 0
    for other in range(len(following)):
        _update_bigram(window, slot, other, following[other])
        _update_bigram(window, other, slot, preceding[other])
    _set_unigrams(window, slot, float(count))


@jit
def _merge_best_pair(window: _Window) -> tuple[int, int]:
    """Merge the pair of least loss. Return the merged class's slot and the freed slot."""
    merged_slot, freed_slot = _find_best_pair(window)
    if window.unigrams[merged_slot] < window.unigrams[freed_slot]:
        merged_slot, freed_slot = freed_slot, merged_slot
    for other in range(len(window.r)):
        target = merged_slot if other == freed_slot else other
        count = window.n[freed_slot, other]
        _update_bigram(window, freed_slot, other, -count)
        _update_bigram(window, merged_slot, target, count)
        count = window.n[other, freed_slot]
        _update_bigram(window, other, freed_slot, -count)
        _update_bigram(window, target, merged_slot, count)
    _set_unigrams(window, merged_slot, window.unigrams[merged_slot] + window.unigrams[freed_slot])
    window.unigrams[freed_slot] = 0
    return merged_slot, freed_slot


@jit
def _find_best_pair(window: _Window) -> tuple[int, int]:
    r, unigrams = window.r, window.unigrams
    self_terms = np.full(len(r), -1e300)
    for a in range(len(r)):
        if unigrams[a]:
            self_terms[a] = r[a] * math.log(unigrams[a])
    min_loss, pair, losses = 1e299, (0, 0), np.empty(len(r))
    for a in range(len(r) - 1):
        if not unigrams[a]:
            continue
        logs, gains = window.log_joint[a, a + 1 :], window.gain[a, a + 1 :]
        r_a, self_a, r_b, self_b, improvement_count = (
            r[a],
            self_terms[a],
            r[a + 1 :],
            self_terms[a + 1 :],
            0,
        )
        # This loop has no branch, so that it runs in vector instructions.
        for i in range(len(logs)):
            losses[i] = (r_a + r_b[i]) * logs[i] - self_a - self_b[i] - gains[i]
            improvement_count += losses[i] < min_loss
        if improvement_count:
            i = int(losses[: len(logs)].argmin())
            min_loss, pair = losses[i], (a, a + 1 + i)
    return pair


@jit
def _set_unigrams(window: _Window, a: int, count: float) -> None:
    window.unigrams[a] = count
    for b in range(len(window.r)):
        window.log_joint[min(a, b), max(a, b)] = math.log(count + window.unigrams[b])


@jit
def _update_bigram(window: _Window, a: int, b: int, delta: int) -> None:
    """Change n(a, b), and the gain of each merge that would add other cells to that one."""
    if not delta:
        return
    n, gain, table = window.n, window.gain, window.table
    old, new = n[a, b], n[a, b] + delta
    separate_change = compute_xlogx(new, table) - compute_xlogx(old, table)
    if a == b:
        _update_gains(
            gain, a, a, n[a] + window.transposed[a] + np.diag(n), old, new, separate_change, table
        )
    else:
        _update_gains(gain, a, b, window.transposed[b], old, new, separate_change, table)
        _update_gains(gain, b, a, n[a], old, new, separate_change, table)
        rest = n[a, a] + n[b, a] + n[b, b]
        gain[min(a, b), max(a, b)] += (
            compute_xlogx(new + rest, table) - compute_xlogx(old + rest, table) - separate_change
        )
    n[a, b] = window.transposed[b, a] = new
    window.r[a] += delta
    window.r[b] += delta


@jit
def _update_gains(
    gain: np.ndarray,
    a: int,
    skip: int,
    added_counts: np.ndarray,
    old: int,
    new: int,
    separate_change: float,
    table: np.ndarray,
) -> None:
    """Merging a with c would add `joined[c]` to a cell that goes from `old` to `new`."""
    for c in range(len(added_counts)):
        if added_counts[c] and c != a and c != skip:
            merged_change = compute_xlogx(new + added_counts[c], table) - compute_xlogx(
                old + added_counts[c], table
            )
            gain[min(a, c), max(a, c)] += merged_change - separate_change
