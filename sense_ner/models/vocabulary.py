"""Word vectors, and the vocabulary that converts words to a network's inputs."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..layers.words import QUANTIZATION_SCALE
from ..text.batch import SentenceBatch
from ..text.spelling import find_modern_spelling
from .vectors import WordVectors

MAX_WORD_BYTES = 14

_ENTRY = np.dtype([("vocab_id", "<i8"), ("word_bytes", "u1", MAX_WORD_BYTES)])
_MAX_CACHED_WORDS = 200_000


class Vocabulary:
    """`words[i]` has the id i + 1, and 0 is the unknown word."""

    def __init__(self, words: Iterable[str], *, modernize_spelling: bool = False) -> None:
        self.word_to_id = {word: vocab_id for vocab_id, word in enumerate(words, start=1)}
        self.modernize_spelling = modernize_spelling
        self._entries: dict[str, bytes] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_entries": {}}

    def convert_batch(self, batch: SentenceBatch) -> list[NDArray]:
        """Return the positional arguments of `WindowLSTMEncoder`."""
        if len(self._entries) > _MAX_CACHED_WORDS:
            self._entries = {}
        entries = self._entries
        for word in set(batch.word_types).difference(entries):
            entries[word] = self._pack_entry(word)
        table = np.frombuffer(b"".join(map(entries.__getitem__, batch.word_types)), _ENTRY)
        columns = table["vocab_id"].copy(), table["word_bytes"].copy()
        return [*columns, batch.word_ids, batch.sentence_lengths]

    def _pack_entry(self, word: str) -> bytes:
        if self.modernize_spelling and word not in self.word_to_id:
            word = find_modern_spelling(word, self.word_to_id) or word
        return self.word_to_id.get(word, 0).to_bytes(8, "little") + encode_word_bytes(word)


def encode_word_bytes(word: str) -> bytes:
    """Return a word's UTF-8 bytes between two markers. A long word loses its middle."""
    encoded = b"\x01%b\x02" % word.encode(errors="replace")
    if len(encoded) > MAX_WORD_BYTES:
        return encoded[: MAX_WORD_BYTES // 2] + encoded[-MAX_WORD_BYTES // 2 :]
    return encoded.ljust(MAX_WORD_BYTES, b"\x00")


def build_vocabulary(
    vectors: WordVectors,
    word_counts: Counter[str],
    *,
    max_tuned_words: int,
    modernize_spelling: bool,
) -> tuple[Vocabulary, NDArray[np.int8], int]:
    """Return the vocabulary, its quantized vectors, and how many of its rows are trainable.

    The trainable rows come first, and are those of the words that recur in `word_counts`.
    """
    known_words = set(vectors.words)
    tuned_words = [
        word
        for word, count in word_counts.most_common(max_tuned_words)
        if count > 1
        and (
            word in known_words
            or not (modernize_spelling and find_modern_spelling(word, known_words))
        )
    ]
    words = dict.fromkeys(tuned_words + vectors.words)
    vocabulary = Vocabulary(words, modernize_spelling=modernize_spelling)
    pretrained = np.zeros((len(words) + 1, vectors.table.shape[1]), dtype=np.int8)
    if vectors.table.size:
        scaled = vectors.table / (max(float(vectors.table.std()), 1e-9) * QUANTIZATION_SCALE)
        rows = [vocabulary.word_to_id[word] for word in vectors.words]
        pretrained[rows] = scaled.round().clip(-127, 127)
    return vocabulary, pretrained, len(tuned_words) + 1
