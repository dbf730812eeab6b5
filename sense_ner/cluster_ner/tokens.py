"""Docs as arrays of tokens, without their whitespace tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from ..text.batch import Ints
from ..text.sentences import TOKEN_CLASSES, TokenClass, compute_sentence_lengths
from ..text.words import normalize_text

_BLANK_LINE = re.compile(r"\n[^\n]*\n|\r[^\r]*\r|[\f\u2029]")


@dataclass(frozen=True)
class Column:
    """A string for each token: the distinct `values`, and an index into them."""

    values: list[str]
    index: Ints

    def map_values(self, values: Sequence[str]) -> Column:
        """Replace each distinct value with the one at its index in `values`."""
        distinct: dict[str, int] = {}
        index = [distinct.setdefault(value, len(distinct)) for value in values]
        return Column(list(distinct), np.array(index, dtype=np.int64)[self.index])


@dataclass(frozen=True)
class Tokens:
    """Parallel arrays with an element for each token, and the `lengths` of the sentences."""

    words: Column
    pos: Column
    doc_indices: Ints
    token_indices: Ints
    lengths: Ints

    def __len__(self) -> int:
        return len(self.doc_indices)

    @cached_property
    def starts(self) -> Ints:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def sentences(self) -> Ints:
        """The sentence of each token."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def is_capitalised(self) -> NDArray[np.bool_]:
        """Whether each token starts with a capital."""
        return np.array([word[0].isupper() for word in self.words.values])[self.words.index]

    @cached_property
    def names(self) -> Column:
        """The words, with upper-case words mapped to title case."""
        return self.words.map_values([w.title() if w.isupper() else w for w in self.words.values])

    @cached_property
    def _context_sizes(self) -> tuple[Ints, Ints]:
        """The number of tokens before and after each token in its sentence."""
        before = np.arange(len(self)) - self.starts[self.sentences]
        return before, self.lengths[self.sentences] - before - 1

    def find_neighbours(self, offset: int) -> Ints:
        """The index of the token at `offset` from each token, or -1 beyond the sentence."""
        context_size = self._context_sizes[offset > 0]
        return np.where(context_size >= abs(offset), np.arange(offset, offset + len(self)), -1)

    def find_previous_occurrences(self) -> Ints:
        """The index of each name's last occurrence in an earlier sentence of its Doc, or -1."""
        keys = self.doc_indices * len(self.names.values) + self.names.index
        order = keys.argsort(kind="stable")
        new_word = np.diff(keys[order], prepend=-1) != 0
        new_run = new_word | (np.diff(self.sentences[order], prepend=-1) != 0)
        run = np.flatnonzero(new_run)[new_run.cumsum() - 1]
        previous = np.empty_like(order)
        previous[order] = np.where(new_word[run], -1, order[run - 1])
        return previous


def read_tokens(docs: Sequence[Doc]) -> Tokens:
    """Sentences are a Doc's own if it has any. Otherwise the segmenter's rules apply."""
    arrays = [doc.to_array([ORTH, TAG, SPACY, SENT_START]) for doc in docs]
    sizes = np.array([len(array) for array in arrays])
    doc_indices = np.repeat(np.arange(len(docs)), sizes)
    token_indices = np.arange(len(doc_indices)) - (sizes.cumsum() - sizes)[doc_indices]
    orths, tags, spaces, sentence_starts = np.concatenate(arrays).T
    words, pos = (_make_column(hashes, docs, doc_indices) for hashes in (orths, tags))

    token_classes = np.array(list(map(_classify_token, words.values)), dtype=np.int8)[words.index]
    has_sentences = np.zeros(len(docs), dtype=bool)
    has_sentences[doc_indices[(sentence_starts != 0) & (token_indices > 0)]] = True

    # Whitespace becomes a property of the word before it.
    is_word = token_classes < TokenClass.SPACE
    before = is_word.cumsum() - is_word
    has_trailing_space, ends_paragraph = np.zeros((2, is_word.sum() + 1), dtype=bool)
    has_trailing_space[(before + is_word)[(spaces > 0) | ~is_word]] = True
    ends_paragraph[
        before[
            (token_indices == 0)
            | np.where(
                has_sentences[doc_indices],
                sentence_starts == 1,
                token_classes == TokenClass.PARAGRAPH,
            )
        ]
    ] = 1
    ends_paragraph[-1] = True
    token_classes[has_sentences[doc_indices]] = TokenClass.WORD
    return Tokens(
        Column(words.values, words.index[is_word]),
        Column(pos.values, pos.index[is_word]),
        doc_indices[is_word],
        token_indices[is_word],
        compute_sentence_lengths(
            token_classes[is_word], has_trailing_space[1:], ends_paragraph[1:]
        ),
    )


def _classify_token(text: str) -> int:
    if text.isspace():
        return TokenClass.PARAGRAPH if _BLANK_LINE.search(text) else TokenClass.SPACE
    return TOKEN_CLASSES.get(normalize_text(text), TokenClass.WORD)


def _make_column(hashes: np.ndarray, docs: Sequence[Doc], doc_indices: Ints) -> Column:
    distinct, firsts, index = np.unique(hashes, return_index=True, return_inverse=True)
    stores = [doc.vocab.strings for doc in docs]
    pairs = zip(doc_indices[firsts].tolist(), distinct.tolist(), strict=True)
    return Column([stores[doc_index][key] for doc_index, key in pairs], index)
