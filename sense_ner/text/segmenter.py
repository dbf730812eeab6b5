"""The segmenter: strings in, sentences of normalized words with character offsets out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from .batch import Ints, SentenceBatch
from .chunks import (
    BULLET,
    HYPHENATED,
    LINE_BREAK,
    PAGE_BREAKS,
    RECORD,
    SPACED,
    TEXT_END,
    TITLE_CASE,
    ChunkCache,
)
from .lexicon import should_join
from .lines import LINE, PARAGRAPH, TEXT, Words, find_final_lines, find_headings, find_inline_ends
from .repair import mask_tags
from .sentences import TokenClass, find_terminators, split_long_sentences

HEADING_MARKER = "§"
"""A word of no characters that precedes a heading, which is not tagged as a bare phrase is."""
MAX_CACHED_CHUNKS = 300_000

_MAX_JOINED_LENGTH = 60
_RARE_LINE_BREAKS = "\v\x85\u2028"
_LONE_CARRIAGE_RETURN = re.compile(r"\r(?!\n)")


@dataclass(frozen=True)
class Segmentation:
    """The sentences of several texts, and the location of each word.

    `starts` and `ends` are character offsets into the word's own text. The words of text i have
    the indices from `text_offsets[i]` up to `text_offsets[i + 1]`.
    """

    batch: SentenceBatch
    starts: Ints
    ends: Ints
    text_offsets: Ints

    def find_texts(self, word_indices: Ints) -> Ints:
        """Return the index of the text that contains each word."""
        return self.text_offsets.searchsorted(word_indices, side="right") - 1

    def find_word_range(self, text_index: int, start: int, end: int) -> range:
        """Return the indices of the words of a text that overlap a range of its characters."""
        first, stop = self.text_offsets[text_index : text_index + 2].tolist()
        return range(
            first + int(self.ends[first:stop].searchsorted(start, side="right")),
            first + int(self.starts[first:stop].searchsorted(end)),
        )

    def iter_sentence_ranges(self) -> Iterator[tuple[int, int, int]]:
        """Yield the text index, start offset and end offset of each sentence."""
        firsts = self.batch.sentence_starts
        lasts = firsts + self.batch.sentence_lengths - 1
        columns = self.find_texts(firsts), self.starts[firsts], self.ends[lasts]
        return zip(*(column.tolist() for column in columns), strict=True)


class Segmenter:
    """Thread-safe. Memory is bounded by `MAX_CACHED_CHUNKS` and the size of one call."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._cache = ChunkCache(lang)

    def segment_texts(self, texts: Sequence[str]) -> Segmentation:
        if max(len(self._cache), len(self._cache.word_types)) > MAX_CACHED_CHUNKS:
            self._cache = ChunkCache(self.lang)
        chunk_cache = self._cache
        words = _read_words(texts, chunk_cache)
        text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        lengths = np.zeros(0, np.int64)
        if len(words.ids):
            words = _mark_headings(_join_fragments(words, chunk_cache, self.lang), chunk_cache)
            ends_paragraph = words.breaks >= PARAGRAPH
            is_end = find_terminators(words.token_classes, words.has_flag(SPACED), ends_paragraph)
            # The period of "1." at the start of a line belongs to the item that follows.
            is_bullet = words.has_flag(BULLET) & np.append(True, words.breaks[:-1] > 0)
            is_end[1:] &= ~is_bullet[:-1]
            is_end[find_final_lines(words, is_end)] = True
            is_end |= find_inline_ends(words, chunk_cache.get_word_info("•")[0])
            lengths = split_long_sentences(np.diff(np.flatnonzero(is_end), prepend=-1))
        text_offsets = words.starts.searchsorted(text_starts)
        shifts = np.repeat(text_starts[:-1], np.diff(text_offsets))
        batch = SentenceBatch.from_word_ids(chunk_cache.word_types, words.ids, lengths)
        return Segmentation(batch, words.starts - shifts, words.ends - shifts, text_offsets)


@cache
def get_segmenter(lang: str = "en") -> Segmenter:
    """Return the process's segmenter for a spaCy language code."""
    return Segmenter(lang)


def split_words(text: str, lang: str = "en") -> list[str]:
    """Return the normalized words of `text`, as a network receives them."""
    batch = get_segmenter(lang).segment_texts([text]).batch
    return [batch.word_types[word_id] for word_id in batch.word_ids.tolist()]


def split_sentences(text: str, lang: str = "en") -> list[tuple[int, int]]:
    """Return the start and end offsets of each sentence of `text`."""
    ranges = get_segmenter(lang).segment_texts([text]).iter_sentence_ranges()
    return [(start, end) for _, start, end in ranges]


def _read_words(texts: Sequence[str], chunk_cache: ChunkCache) -> Words:
    """Offsets index the texts joined by one character."""
    joined = f" {TEXT_END} ".join(mask_tags(text.replace(TEXT_END, "\ufffd")) for text in texts)
    if "\r" in joined:
        joined = _LONE_CARRIAGE_RETURN.sub("\n", joined).replace("\r", " ")
    for line_break in _RARE_LINE_BREAKS:
        joined = joined.replace(line_break, "\n")
    for page_break in PAGE_BREAKS:
        joined = joined.replace(page_break, f" {page_break} ")
    chunks = f"{joined} {TEXT_END}".replace("\n", " \n ").split(" ")
    records = np.frombuffer(b"".join(map(chunk_cache.__getitem__, chunks)), RECORD)

    is_word = records["token_class"] < TokenClass.SPACE.value
    word_indices = np.flatnonzero(is_word)
    ends = (records["advance"].cumsum(dtype=np.int64) - records["trailing"])[word_indices]
    separators = np.flatnonzero(~is_word)
    previous_words = separators - np.arange(len(separators))
    is_line_break = records["flags"][separators] & LINE_BREAK > 0
    breaks = np.bincount(previous_words[is_line_break], minlength=len(ends) + 1).clip(max=PARAGRAPH)
    breaks[previous_words[records["token_class"][separators] == TokenClass.PARAGRAPH.value]] = TEXT
    return Words(
        records["word_id"][word_indices].astype(np.int64),
        ends - records["length"][word_indices],
        ends,
        records["token_class"][word_indices],
        records["flags"][word_indices],
        breaks[1:].astype(np.int8),
    )


def _join_fragments(words: Words, chunk_cache: ChunkCache, lang: str) -> Words:
    """Repair words that a line-end hyphen splits ("to-", "bacco"), and "didn 't"."""
    types, ids = chunk_cache.word_types, words.ids
    is_removed = np.zeros(len(ids), bool)

    def set_word(index: int, word: str) -> None:
        ids[index], words.token_classes[index], _ = chunk_cache.get_word_info(word)

    hyphen, not_sign, quote, t = (chunk_cache.get_word_info(word)[0] for word in "-¬'t")
    line_ends = np.flatnonzero(words.breaks == LINE)
    hyphens = line_ends[(line_ends > 0) & np.isin(ids[line_ends], (hyphen, not_sign))]
    for index in hyphens[::-1].tolist():
        first, second = types[ids[index - 1]], types[ids[index + 1]]
        is_split = not words.flags[index - 1] & SPACED and not words.flags[index + 1] & TITLE_CASE
        is_split = is_split and len(first) + len(second) <= _MAX_JOINED_LENGTH
        if is_split and (first + second).isalpha() and (lang != "en" or should_join(first, second)):
            set_word(index - 1, first + second)
            words.ends[index - 1] = words.ends[index + 1]
            # The line break moves to the end of the word, so that line widths stay comparable.
            words.breaks[index - 1] = words.breaks[index + 1] or LINE
            words.flags[index - 1] |= words.flags[index + 1] & SPACED | HYPHENATED
            is_removed[index : index + 2] = True

    for index in (np.flatnonzero((ids[1:-1] == quote) & (ids[2:] == t)) + 1).tolist():
        stem = types[ids[index - 1]]
        if (
            lang == "en"
            and stem[1:].endswith("n")
            and words.breaks[index - 1 : index + 1].max() < TEXT
        ):
            set_word(index - 1, stem[:-1])
            set_word(index + 1, "n't")
            words.ends[index - 1] = words.starts[index + 1] = words.ends[index - 1] - 1
            is_removed[index] = True
    return words.select_words(~is_removed) if is_removed.any() else words


def _mark_headings(words: Words, chunk_cache: ChunkCache) -> Words:
    headings = find_headings(words)
    if not len(headings):
        return words
    words = words.select_words(np.insert(np.arange(len(words.ids)), headings, headings))
    markers = headings + np.arange(len(headings))
    words.ids[markers] = chunk_cache.get_word_info(HEADING_MARKER)[0]
    words.ends[markers] = words.starts[markers]
    words.token_classes[markers] = words.flags[markers] = words.breaks[markers] = 0
    return words
