"""Intervals and tests that respect clustering by document.

static/statistics.js has the same formulas, and docs/report.md explains them.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from .data import LONG_DOCUMENT_WORDS, Integers

ALPHA = 0.05
MIN_COMPARED_MENTIONS = 3
_Z_SCORE = special.ndtri(1 - ALPHA / 2)

type Bounds = tuple[np.ndarray, np.ndarray]


class Sizes(NamedTuple):
    """For each cell (a set of documents): their number, words, and sum of squared words."""

    documents: np.ndarray
    words: np.ndarray
    squares: np.ndarray


class Sums(NamedTuple):
    """For each cell, sums over its documents' mention counts y and word counts w."""

    mentions: np.ndarray
    documents: np.ndarray
    """The number of documents with y > 0."""
    squares: np.ndarray
    short_squares: np.ndarray
    """The sum of y² over short documents."""
    products: np.ndarray


def aggregate_documents(cells: Integers, word_counts: Integers, cell_count: int) -> Sizes:
    words = word_counts.astype(float)
    return Sizes(*(np.bincount(cells, weights, cell_count) for weights in (None, words, words**2)))


def aggregate_mentions(
    cells: Integers, documents: Integers, word_counts: Integers, cell_count: int
) -> Sums:
    """Sum mentions, given each one's cell and document, and the word counts of all documents."""
    pairs, counts = np.unique(cells * len(word_counts) + documents, return_counts=True)
    cells, documents = np.divmod(pairs, max(len(word_counts), 1))
    words = word_counts[documents]
    terms = counts, None, counts**2, counts**2 * (words < LONG_DOCUMENT_WORDS), counts * words
    return Sums(*(np.bincount(cells, weights, cell_count) for weights in terms))


def divide_or_zero(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide, with 0 for a zero denominator."""
    return numerator / np.where(denominator == 0, np.inf, denominator)


def compute_dispersion(sizes: Sizes, sums: Sums) -> np.ndarray:
    """Return how many of each cell's mentions count as one independent event.

    The dispersion is pooled over the cells along axis 0.
    """
    rate = divide_or_zero(sums.mentions, sizes.words)
    residuals = np.maximum(sums.squares - 2 * rate * sums.products + rate**2 * sizes.squares, 0)
    freedom = np.maximum(sizes.documents - 1, 0)
    variance = divide_or_zero(residuals * sizes.documents * (sizes.words > 0), freedom)
    pooled = divide_or_zero(variance.sum(0), (sums.mentions * (freedom > 0)).sum(0))
    inflation = (special.stdtrit(np.maximum(freedom.sum(0), 1), 1 - ALPHA / 2) / _Z_SCORE) ** 2
    estimated = np.maximum(divide_or_zero(variance, sums.mentions), pooled) * inflation
    return np.maximum(np.maximum(divide_or_zero(sums.short_squares, sums.mentions), estimated), 1)


def compute_count_bounds(counts: np.ndarray, dispersion: np.ndarray, tail: float) -> Bounds:
    """Return Garwood's Poisson bounds of the effective counts, scaled back to mentions."""
    events = counts / dispersion
    low = np.where(counts > 0, special.gammaincinv(events, tail), 0)
    return low * dispersion, special.gammaincinv(events + 1, 1 - tail) * dispersion


def compute_share_bounds(counts: np.ndarray, totals: np.ndarray, tail: float) -> Bounds:
    """Return the Clopper-Pearson bounds of `counts / totals`."""
    low = np.where(counts > 0, special.betaincinv(counts, totals - counts + 1, tail), 0)
    return low, np.where(
        counts < totals, special.betaincinv(counts + 1, totals - counts, 1 - tail), 1
    )


def compare_shares(sizes: Sizes, sums: Sums) -> tuple[np.ndarray, Bounds]:
    """Return Fisher's p-values and the MOVER bounds of the ratio. Axis 0 holds the two groups."""
    from scipy.stats import hypergeom

    (first, second), (first_total, second_total) = sums.documents, sizes.documents
    distribution = hypergeom(first_total + second_total, first_total, first + second)
    p_values = np.minimum(2 * np.minimum(distribution.cdf(first), distribution.sf(first - 1)), 1)
    shares = sums.documents / sizes.documents
    low, high = compute_share_bounds(sums.documents, sizes.documents, ALPHA / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Row 0 bounds first / second from below, and row 1 second / first.
        margin = np.hypot(np.log(shares / low), np.log(high / shares)[::-1])
        ratios = np.where(shares.all(0), shares / shares[::-1] / np.exp(margin), low / high[::-1])
        return p_values, (ratios[0], 1 / ratios[1])


def compare_rates(sizes: Sizes, sums: Sums) -> tuple[np.ndarray, Bounds]:
    """Return the exact conditional test of two Poisson rates, on effective counts."""
    first, second = sums.mentions / compute_dispersion(sizes, sums).max(0)
    share = sizes.words[0] / sizes.words.sum(0)
    upper = np.where(first, special.betainc(first, second + 1, share), 1)
    lower = np.where(second, special.betainc(second, first + 1, 1 - share), 1)
    scale = sizes.words[1] / sizes.words[0]
    with np.errstate(divide="ignore"):
        low, high = (
            scale * bound / (1 - bound)
            for bound in compute_share_bounds(first, first + second, ALPHA / 2)
        )
    return np.minimum(2 * np.minimum(lower, upper), 1), (low, high)
