"""Clark's (2003) exchange algorithm with a prior on spelling.

It maximizes  sum N(a, b) log N(a, b) - 2 sum N(a) log N(a) + sum log P(spelling | class)
by moving one word at a time. Rare words stay in the last class.
"""

import numpy as np
from tqdm import tqdm

from ...text.batch import Ints
from .character_hmm import CharacterHMMs
from .compiled import build_xlogx_table, compute_xlogx, jit
from .corpus import Corpus


def estimate_class_count(corpus: Corpus) -> int:
    """ixa-pipe-nerc's rule: the cube root of the number of tokens."""
    return max(round(len(corpus.tokens) ** (1 / 3)), 2)


class ExchangeAlgorithm:
    """`classes` has each word's class, and then the rare words'."""

    def __init__(self, corpus: Corpus, size: int, seed: int = 0) -> None:
        words, rng = len(corpus.words), np.random.default_rng(seed)
        size = min(size, words)
        self.classes = np.append(rng.permutation(words) % size, size - 1)
        self.spelling = CharacterHMMs(corpus.words, size, rng)
        self._counts = np.append(corpus.counts, len(corpus.tokens) - corpus.counts.sum())
        self._class_sizes = np.bincount(self.classes[:-1])
        self._unigrams = np.bincount(self.classes, self._counts).astype(np.int64)
        after = corpus.count_bigrams()
        self._adjacency = [(m.indptr, m.indices, m.data) for m in (after, after.tocsc())]
        pairs = after.tocoo()
        self._n = np.zeros((2, size, size), dtype=np.int64)
        np.add.at(self._n[0], (self.classes[pairs.row], self.classes[pairs.col]), pairs.data)
        self._n[1] = self._n[0].T
        self._table = build_xlogx_table()

    def run_iteration(self) -> int:
        """Refit the spelling models, reassign words by frequency, and return how many moved."""
        self.spelling.update_parameters(self.classes)
        return sum(map(self.reassign_word, range(len(self.classes) - 1)))

    def reassign_word(self, word: int) -> bool:
        """Move a word to its best class, unless that would leave its own empty."""
        old = self.classes[word]
        if self._class_sizes[old] == 1:
            return False
        prior = self.spelling.compute_log_probabilities(word)
        state = self.classes, self._n, self._unigrams, self._table
        new = _move_word(word, self._counts[word], prior, *state, *self._adjacency)
        self._class_sizes[old] -= 1
        self._class_sizes[new] += 1
        return bool(new != old)


def induce_clark_clusters(
    corpus: Corpus, classes: int, *, iterations: int = 10, seed: int = 0
) -> Ints:
    """Return each word's class."""
    exchange = ExchangeAlgorithm(corpus, classes, seed)
    for _ in tqdm(range(iterations), desc="Clustering", unit=" sweeps", disable=None):
        if not exchange.run_iteration():
            break
    return exchange.classes[:-1]


@jit
def _move_word(
    word: int,
    count: int,
    gains: np.ndarray,
    classes: Ints,
    n: Ints,
    unigrams: Ints,
    table: np.ndarray,
    after: tuple,
    before: tuple,
) -> int:
    """`n` is the class bigrams and their transpose."""
    size, old, self_bigram_count = len(unigrams), classes[word], 0
    neighbour_counts = np.zeros((2, size), dtype=np.int64)
    for direction in range(2):
        starts, others, counts = before if direction else after
        for i in range(starts[word], starts[word + 1]):
            if others[i] == word:
                self_bigram_count = counts[i]
            else:
                neighbour_counts[direction, classes[others[i]]] += counts[i]
    _update_bigrams(n, neighbour_counts, self_bigram_count, old, -1)
    unigrams[old] -= count

    for direction in range(2):
        for other in range(size):
            neighbour_count = neighbour_counts[direction, other]
            if neighbour_count:
                cells = n[1 - direction, other]
                for k in range(size):
                    if k != other:
                        gains[k] += compute_xlogx(
                            cells[k] + neighbour_count, table
                        ) - compute_xlogx(cells[k], table)
    for k in range(size):
        inner = n[0, k, k]
        gains[k] += compute_xlogx(
            inner + neighbour_counts[0, k] + neighbour_counts[1, k] + self_bigram_count, table
        ) - compute_xlogx(inner, table)
        gains[k] -= 2 * (
            compute_xlogx(unigrams[k] + count, table) - compute_xlogx(unigrams[k], table)
        )
    best = gains.argmax()
    new = best if gains[best] > gains[old] + 1e-7 else old

    _update_bigrams(n, neighbour_counts, self_bigram_count, new, 1)
    unigrams[new] += count
    classes[word] = new
    return int(new)


@jit
def _update_bigrams(
    n: Ints, neighbour_counts: Ints, self_bigram_count: int, k: int, sign: int
) -> None:
    """Add a word's bigrams to class k, or subtract them if `sign` is -1."""
    for direction in range(2):
        n[direction, k, k] += sign * self_bigram_count
        for other in range(neighbour_counts.shape[1]):
            if neighbour_counts[direction, other]:
                n[direction, k, other] += sign * neighbour_counts[direction, other]
                n[1 - direction, other, k] += sign * neighbour_counts[direction, other]
