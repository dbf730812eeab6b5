"""k-means over word vectors."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...text.batch import Ints

Vectors = NDArray[np.float32]
_BLOCK_SIZE = 8192


def drop_case_duplicates(words: list[str], vectors: Vectors) -> tuple[list[str], Vectors]:
    """Drop each word that has the same vector as its lower-case form, the lookup's fallback."""
    rows = {word: row for row, word in enumerate(words)}
    lower = (rows.get(word.lower(), row) for row, word in enumerate(words))
    selected = [i for i, j in enumerate(lower) if i == j or (vectors[i] != vectors[j]).any()]
    return [words[row] for row in selected], vectors[selected]


def cluster_vectors(vectors: Vectors, classes: int, *, iterations: int = 10, seed: int = 0) -> Ints:
    """Return each vector's class. As in word2vec's own tool, similarity is the cosine.

    Equal vectors count once: a pruned table gives many words the same one.
    """
    firsts: dict[bytes, int] = {}
    first = [firsts.setdefault(vector.tobytes(), row) for row, vector in enumerate(vectors)]
    rows, index = np.unique(first, return_inverse=True)
    del firsts
    return _run_kmeans(
        _normalize_rows(vectors[rows]), classes, iterations, np.random.default_rng(seed)
    )[index]


def _run_kmeans(points: Vectors, classes: int, iterations: int, rng: np.random.Generator) -> Ints:
    centroids = points[rng.choice(len(points), min(classes, len(points)), replace=False)]
    assigned, similarities = np.full(len(points), -1), np.zeros(len(points))
    for _ in range(iterations):
        previous = assigned.copy()
        for start in range(0, len(points), _BLOCK_SIZE):
            cosines = points[start : start + _BLOCK_SIZE] @ centroids.T
            assigned[start : start + _BLOCK_SIZE] = cosines.argmax(axis=1)
            similarities[start : start + _BLOCK_SIZE] = cosines.max(axis=1)
        if (assigned == previous).all():
            break
        cells = np.ones(len(points), dtype=np.float32), (assigned, np.arange(len(points)))
        centroids = _normalize_rows(
            sparse.csr_matrix(cells, (len(centroids), len(points))) @ points
        )
        # An empty class is reseeded with the point that is furthest from its centroid.
        empty = np.flatnonzero(np.bincount(assigned, minlength=len(centroids)) == 0)
        centroids[empty] = points[
            np.where(points.any(axis=1), similarities, 2).argsort()[: len(empty)]
        ]
    return assigned


def _normalize_rows(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
