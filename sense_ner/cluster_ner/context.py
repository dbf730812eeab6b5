"""Features and label agreement from the other occurrences of a word in its Doc."""

import numpy as np
from numpy.typing import NDArray

from ..text.batch import Ints
from .tokens import Column, Tokens

BLOCK_SIZE = 1000
"""Occurrences are aggregated in blocks of this many tokens, about the length of an article."""
_MAX_FEATURES = 40


def extract_context_features(tokens: Tokens, classes: Column) -> tuple[list[list[str]], Ints]:
    """Collect the neighbours and letter case of all occurrences of each capitalised word.

    This is Ratinov and Roth's (2009) context aggregation. Only words that recur in another
    sentence have any, so a model trained on lone sentences learns none. Returns lists of
    features, and an index into them or -1 for each token.
    """
    words = tokens.words
    folded = words.map_values([word.lower() for word in words.values])
    is_capitalised = np.array([word != word.lower() for word in words.values])[words.index]
    firsts, entries = _group_occurrences(tokens, folded)
    is_repeated = np.bincount(entries, tokens.sentences != tokens.sentences[firsts][entries]) > 0
    is_selected = is_repeated & (np.bincount(entries, is_capitalised) > 0)
    entries = np.where(is_selected, is_selected.cumsum() - 1, -1)[entries]

    features: list[dict[str, None]] = [{} for _ in range(is_selected.sum())]
    token_indices = np.flatnonzero(entries >= 0)
    columns = entries, is_capitalised, tokens.find_neighbours(-1), tokens.find_neighbours(1)
    word_ids, class_ids = folded.index.tolist(), classes.index.tolist()
    for index, entry, is_capital, before, after in zip(
        token_indices.tolist(), *(column[token_indices].tolist() for column in columns), strict=True
    ):
        entry_features = features[entry]
        if len(entry_features) > _MAX_FEATURES:
            continue
        if before >= 0:
            entry_features[f"elsewhere={classes.values[class_ids[index]]}"] = None
        for side, neighbour in ("before", before), ("after", after):
            if is_capital and neighbour >= 0:
                entry_features[f"{side}={folded.values[word_ids[neighbour]]}"] = None
                entry_features[f"{side},class={classes.values[class_ids[neighbour]]}"] = None
    return list(map(list, features)), np.where(is_capitalised, entries, -1)


def compute_agreement(tokens: Tokens, marginals: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each capitalised token, sum the `marginals` rows of the other occurrences of its name.

    The sum is divided by the number of occurrences, including the token itself.
    """
    _, entries = _group_occurrences(tokens, tokens.names)
    totals = np.stack([np.bincount(entries, column) for column in marginals.T], axis=1)
    weights = tokens.is_capitalised / np.bincount(entries)[entries]
    return (totals[entries] - marginals) * weights[:, None]


def _group_occurrences(tokens: Tokens, words: Column) -> tuple[Ints, Ints]:
    """Number the distinct words of each block. Return their first tokens, and each token's."""
    is_new_block = np.diff(tokens.doc_indices, prepend=0) | np.diff(
        tokens.token_indices // BLOCK_SIZE, prepend=0
    )
    blocks = (is_new_block != 0).cumsum()
    return np.unique(blocks * len(words.values) + words.index, True, True)[1:]
