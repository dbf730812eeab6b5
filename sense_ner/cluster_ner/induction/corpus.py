"""Raw text as one array of word ids."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from spacy.language import Language

from ...files.errors import InputError
from ...text.batch import Ints
from ...text.sentences import TOKEN_CLASSES, compute_sentence_lengths
from ...text.words import normalize_text

RARE = -1
_BLOCK_SIZE = 1_000_000
_MAX_CHUNK_LENGTH = 1000
"""A longer run without a space is cut, since the tokenizer's time grows with its square."""
_PARAGRAPH = re.compile(r"\n[^\S\n]*\n")
_LONG_CHUNK = re.compile(rf"\S{{1,{_MAX_CHUNK_LENGTH}}}")


@dataclass(frozen=True)
class Corpus:
    """`words` by falling count. `tokens` index them or are RARE, and `ends` close sentences."""

    words: list[str]
    counts: Ints
    tokens: NDArray[np.int32]
    ends: NDArray[np.bool_]

    def count_bigrams(self) -> Any:
        """A sparse matrix of neighbours in a sentence. The last row and column are RARE's."""
        size = len(self.words) + 1
        inside = ~self.ends[:-1]
        pairs = self.tokens[:-1][inside] % size, self.tokens[1:][inside] % size
        ones = np.ones(len(pairs[0]), dtype=np.int64)
        return sparse.csr_matrix((ones, pairs), (size, size))

    def __iter__(self) -> Iterator[list[str]]:
        """The sentences, without their rare words."""
        start = 0
        for end in (np.flatnonzero(self.ends) + 1).tolist():
            yield [self.words[i] for i in self.tokens[start:end].tolist() if i != RARE]
            start = end


def read_corpus(
    texts: Iterable[str],
    nlp: Language,
    *,
    lowercase: bool,
    min_count: int,
    max_capitals: float = 1.0,
    max_words: int | None = None,
) -> Corpus:
    """Tokenize texts, and drop the tokens that start with punctuation.

    max_capitals: drop a sentence in which capitals and digits exceed this fraction.
    max_words: stop at the paragraph that reaches this many words.
    """
    chunks, chunk_ids, ends_paragraph = _read_chunks(texts, max_words)
    forms: dict[str, int] = defaultdict(count().__next__)
    pieces, sizes = array("i"), array("i")
    for chunk in chunks:
        if chunk.isalpha() and chunk not in getattr(nlp.tokenizer, "rules", [chunk]):
            split = [chunk]
        else:
            split = [token.text for token in nlp.tokenizer(chunk)]
        pieces.extend(map(forms.__getitem__, split))
        sizes.append(len(split))

    token_classes = np.array(
        [TOKEN_CLASSES.get(normalize_text(form), 0) for form in forms], dtype=np.int8
    )
    is_word = np.array([not unicodedata.category(form[0]).startswith("P") for form in forms])
    letters = np.array(list(map(len, forms))) * is_word
    capitals = np.array([sum(c.isupper() or c.isdigit() for c in f) for f in forms]) * is_word
    token_blocks, end_blocks = [np.empty(0, np.int32)], [np.empty(0, bool)]
    for tokens, has_trailing_space, block_ends_paragraph in _expand_chunks(
        chunk_ids, ends_paragraph, np.asarray(pieces), np.asarray(sizes)
    ):
        lengths = compute_sentence_lengths(
            token_classes[tokens], has_trailing_space, block_ends_paragraph
        )
        sentences = np.repeat(np.arange(len(lengths)), lengths)
        capital_counts, total = (
            np.bincount(sentences, part[tokens]) for part in (capitals, letters)
        )
        is_selected = is_word[tokens] & (capital_counts <= max_capitals * total)[sentences]
        token_blocks.append(tokens[is_selected])
        end_blocks.append(np.diff(sentences[is_selected], append=-1) != 0)
    names = [form.lower() if lowercase else form for form in forms]
    return _build_corpus(names, np.concatenate(token_blocks), np.concatenate(end_blocks), min_count)


def _read_chunks(
    texts: Iterable[str], max_words: int | None
) -> tuple[list[str], NDArray[np.int32], NDArray[np.bool_]]:
    """Return the distinct runs between spaces, each run's id, and which end a paragraph."""
    chunks: dict[str, int] = defaultdict(count().__next__)
    chunk_ids, ends = array("i"), array("q")
    for paragraph in (paragraph for text in texts for paragraph in _PARAGRAPH.split(text)):
        if runs := paragraph.split():
            if max(map(len, runs)) > _MAX_CHUNK_LENGTH:
                runs = _LONG_CHUNK.findall(paragraph)
            chunk_ids.extend(map(chunks.__getitem__, runs))
            ends.append(len(chunk_ids) - 1)
        if max_words and len(chunk_ids) >= max_words:
            break
    ends_paragraph = np.zeros(len(chunk_ids), dtype=bool)
    ends_paragraph[np.asarray(ends)] = True
    return list(chunks), np.asarray(chunk_ids), ends_paragraph


def _expand_chunks(
    chunk_ids: np.ndarray, ends_paragraph: np.ndarray, pieces: np.ndarray, sizes: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield blocks of tokens, with whether a space follows each and whether a paragraph ends."""
    last_pieces = sizes.cumsum()
    for start in range(0, len(chunk_ids), _BLOCK_SIZE):
        block = chunk_ids[start : start + _BLOCK_SIZE]
        ends = sizes[block].cumsum()
        tokens = pieces[np.repeat(last_pieces[block] - ends, sizes[block]) + np.arange(ends[-1])]
        has_trailing_space, block_ends_paragraph = np.zeros((2, len(tokens)), dtype=bool)
        has_trailing_space[ends - 1] = True
        block_ends_paragraph[ends - 1] = ends_paragraph[start : start + _BLOCK_SIZE]
        block_ends_paragraph[-1] = True
        yield tokens, has_trailing_space, block_ends_paragraph


def _build_corpus(names: list[str], tokens: np.ndarray, ends: np.ndarray, min_count: int) -> Corpus:
    totals: dict[str, int] = defaultdict(int)
    for name, total in zip(names, np.bincount(tokens, minlength=len(names)).tolist(), strict=True):
        totals[name] += total
    words = sorted((w for w in totals if totals[w] >= min_count), key=lambda w: (-totals[w], w))
    if len(words) < 2:
        raise InputError(
            f"too little text: {len(words)} of its {len(tokens):,} usable words occur "
            f"{min_count} times or more"
        )
    ranks = {word: rank for rank, word in enumerate(words)}
    word_ids = np.array([ranks.get(name, RARE) for name in names], dtype=np.int32)
    return Corpus(words, np.array([totals[word] for word in words]), word_ids[tokens], ends)
