"""A table of pretrained word vectors."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..text.words import is_word, normalize_text

if TYPE_CHECKING:
    from spacy.vocab import Vocab


class WordVectors:
    """Normalized words, most frequent first, and a row of `table` for each."""

    # Not a dataclass, which spaCy would turn into a dict on its way through [initialize].
    def __init__(self, words: list[str], table: NDArray[np.float32]) -> None:
        self.words = words
        self.table = table

    @classmethod
    def from_keys(
        cls, rows: Iterable[tuple[str, int]], table: NDArray[np.float32], as_written: bool = False
    ) -> WordVectors:
        """Take (key, row) pairs. Of keys that differ in case alone, the lower-case one wins.

        `as_written` keeps every key as it is, for users other than the network.
        """
        word_to_row: dict[str, int] = {}
        for key, row in rows:
            word = key if as_written else normalize_text(key)
            if (as_written or is_word(word)) and (word == key or word not in word_to_row):
                word_to_row[word] = row
        return cls(
            list(word_to_row), np.asarray(table[list(word_to_row.values())], dtype=np.float32)
        )

    @classmethod
    def from_vocab(cls, vocab: Vocab, as_written: bool = False) -> WordVectors:
        """A spaCy vocabulary's vectors. There may be none."""
        from thinc.api import to_numpy

        vectors = vocab.vectors
        if vectors.mode != "default":
            raise ValueError(f"{vectors.mode} vectors have no table of words to start from")
        rows = ((vocab.strings[key], row) for key, row in vectors.key2row.items())
        return cls.from_keys(rows, to_numpy(vectors.data), as_written)
