"""Sentences as flat arrays of word ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.int64]
type Floats = NDArray[np.float32]
type Bools = NDArray[np.bool_]


def expand_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return every index of the given ranges, range after range."""
    shifts = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True)
class SentenceBatch:
    """The distinct words, an index into them for each word, and the length of each sentence."""

    word_types: list[str]
    word_ids: Ints
    sentence_lengths: Ints

    @classmethod
    def from_word_ids(
        cls, word_types: Sequence[str], word_ids: Ints, sentence_lengths: Ints
    ) -> SentenceBatch:
        """Keep only the `word_types` that `word_ids` refers to, in order of first occurrence."""
        positions = np.arange(len(word_ids))
        first_positions = np.empty(len(word_types), np.int64)
        first_positions[word_ids[::-1]] = positions[::-1]
        used_ids = word_ids[first_positions[word_ids] == positions]
        new_ids = np.empty(len(word_types), np.int64)
        new_ids[used_ids] = np.arange(len(used_ids))
        used_types = [word_types[word_id] for word_id in used_ids.tolist()]
        return cls(used_types, new_ids[word_ids], sentence_lengths)

    @classmethod
    def from_batches(cls, batches: Sequence[SentenceBatch]) -> SentenceBatch:
        type_ids: dict[str, int] = {}
        word_ids = []
        for batch in batches:
            ids = [type_ids.setdefault(word, len(type_ids)) for word in batch.word_types]
            word_ids.append(np.array(ids, np.int64)[batch.word_ids])
        lengths = np.concatenate([batch.sentence_lengths for batch in batches])
        return cls(list(type_ids), np.concatenate(word_ids), lengths)

    @cached_property
    def sentence_starts(self) -> Ints:
        return self.sentence_lengths.cumsum() - self.sentence_lengths

    def find_sentences(self, word_indices: Ints) -> Ints:
        """Return the index of the sentence that contains each word."""
        return self.sentence_starts.searchsorted(word_indices, side="right") - 1

    def get_word_indices(self, sentence_indices: Ints) -> Ints:
        starts, lengths = self.sentence_starts, self.sentence_lengths
        return expand_ranges(starts[sentence_indices], lengths[sentence_indices])

    def select_sentences(self, sentence_indices: Ints) -> SentenceBatch:
        word_ids = self.word_ids[self.get_word_indices(sentence_indices)]
        return self.from_word_ids(
            self.word_types, word_ids, self.sentence_lengths[sentence_indices]
        )

    def iter_sentences(self) -> Iterator[list[str]]:
        for start, length in zip(self.sentence_starts, self.sentence_lengths, strict=True):
            yield [self.word_types[i] for i in self.word_ids[start : start + length].tolist()]

    def split_batch(self, max_words: int) -> Iterator[SentenceBatch]:
        """Yield consecutive runs of whole sentences with about `max_words` words each."""
        if len(self.word_ids) > max_words:
            yield from map(self.select_sentences, group_by_length(self.sentence_lengths, max_words))
        elif len(self.word_ids):
            yield self


def group_by_length(lengths: Ints, max_total: int) -> list[Ints]:
    """Split the indices of `lengths` into consecutive groups that sum to about `max_total`."""
    boundaries = np.flatnonzero(np.diff((lengths.cumsum() - 1) // max_total)) + 1
    return np.split(np.arange(len(lengths)), boundaries) if len(lengths) else []
