"""Cluster ids as word vectors, for use as a network's input."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ...models.vectors import WordVectors
from ..lexicon import Lexicon


def encode_ids(
    lexicons: Sequence[Lexicon], *, width: int, max_words: int, seed: int = 0
) -> WordVectors:
    """Give each id a random code of signs, and each word the sum of its ids' codes.

    Each lexicon has `width` columns. Words are taken in the lexicons' order.
    """
    keys = list(dict.fromkeys(chain.from_iterable(lexicon.clusters for lexicon in lexicons)))
    empty_table = np.zeros((len(keys), 0), dtype=np.float32)
    words = WordVectors.from_keys(zip(keys, range(len(keys)), strict=True), empty_table).words
    words, rng, blocks = words[:max_words], np.random.default_rng(seed), []
    for lexicon in lexicons:
        rows = {cluster: row for row, cluster in enumerate(sorted({*lexicon.clusters.values()}), 1)}
        table, codes = np.zeros((len(rows) + 1, width), dtype=np.float32), {}
        for cluster, row in rows.items():
            ids = lexicon.get_prefixes(cluster) or [cluster]
            for name in ids:
                if name not in codes:
                    codes[name] = rng.choice([-1.0, 1.0], width)
                table[row] += codes[name] / np.sqrt(len(ids))
        clusters = (
            lexicon.lookup_cluster(word) or lexicon.lookup_cluster(word.title()) or ""
            for word in words
        )
        blocks.append(table[[rows.get(cluster, 0) for cluster in clusters]])
    return WordVectors(words, np.hstack(blocks))
