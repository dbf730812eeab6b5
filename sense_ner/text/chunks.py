"""A cache from whitespace-separated chunks of text to packed records of their words.

Joining the records of a text's chunks gives an array with one row for each word, so Python code
runs only for chunks that are new.
"""

import re
import struct
import threading

import numpy as np

from .sentences import TOKEN_CLASSES, TokenClass
from .words import find_words, load_contractions, normalize_text

RECORD = np.dtype(
    [
        ("word_id", "<i4"),
        ("advance", "<i4"),  # Characters from the end of the previous record to its end.
        ("length", "<i4"),
        ("trailing", "<i4"),  # The characters of `advance` that follow the word.
        ("token_class", "i1"),
        ("flags", "u1"),
    ]
)
_pack_record = struct.Struct("<iiiibB").pack

SPACED, CAPITALIZED, TITLE_CASE, LOWER_CASE, OPEN_END, CONTINUATION, BULLET, LINE_BREAK = (
    1 << bit for bit in range(8)
)
"""Bits of `flags`. A sentence rarely ends in an `OPEN_END` word or starts with a `CONTINUATION`."""
HYPHENATED = LINE_BREAK
"""On a word, which is never a line break itself: a line break splits it."""
PAGE_BREAKS = "\f\u2029"
TEXT_END = "\ud800"
"""The chunk between two texts. A lone surrogate does not occur in decoded text."""

_CONTINUATIONS = "of and or nor than that which whose whom like as with from to into upon through"
_OPEN_ENDS = """
    , ; : -- - ( & / a an the my your his its our their no not n't some any every very such but if
    in on at by for is are was were be been had has have could would can will i he she we they
    hear hears heard smell smells smelled smelt
"""
_WORD_FLAGS = dict.fromkeys(_OPEN_ENDS.split(), OPEN_END) | dict.fromkeys(
    _CONTINUATIONS.split(), OPEN_END | CONTINUATION
)
_BULLET = re.compile(r"[-*•·●▪◦‣–+✓✔✗►➢]|\(?\d{1,2}[.)]|[-*•·●](?=[^\W\d_])[^*]*")
_LEADING_PUNCTUATION = '("“'
_TRAILING_PUNCTUATION = '.,;:!?)"”'
_MAX_CHUNK_LENGTH = 60


class ChunkCache(dict[str, bytes]):
    """Maps a chunk to its records. `word_types[word_id]` is a record's word. Thread-safe."""

    def __init__(self, lang: str) -> None:
        self.word_types: list[str] = []
        self._word_info: dict[str, tuple[int, int, int]] = {}
        self._lang = lang
        self._contractions = load_contractions(lang)
        self._lock = threading.Lock()
        # `Segmenter` pads these with two spaces, which the original text does not have.
        self["\n"] = _pack_record(0, 0, 0, 0, TokenClass.SPACE, LINE_BREAK)
        self.update(dict.fromkeys(PAGE_BREAKS, self["\n"] * 2))
        self[TEXT_END] = _pack_record(0, 0, 0, 0, TokenClass.PARAGRAPH, 0)

    def get_word_info(self, word: str) -> tuple[int, int, int]:
        """Return the id, the `TokenClass` and the flags of a normalized word."""
        if info := self._word_info.get(word):
            return info
        with self._lock:
            info = len(self.word_types), TOKEN_CLASSES.get(word, 0), _WORD_FLAGS.get(word, 0)
            self.word_types.append(word)
            return self._word_info.setdefault(word, info)

    def __missing__(self, chunk: str) -> bytes:
        word = chunk.rstrip(_TRAILING_PUNCTUATION)
        lower = word.lower()
        if chunk[:1] in _LEADING_PUNCTUATION and word[1:].isalpha():
            records = self._pack_word(normalize_text(chunk[0]), chunk[0], 1, 0, 0) + self[chunk[1:]]
        elif not (word.isascii() and word.isalpha()) or lower in self._contractions:
            records = self._pack_chunk(chunk)
        elif word == chunk:
            records = self._pack_word(lower, word, len(word) + 1, 1, SPACED)
        else:
            records = self._pack_word(lower, word, len(word), 0, 0) + self[chunk[len(word) :]]
        if len(chunk) <= _MAX_CHUNK_LENGTH:
            self[chunk] = records
        return records

    def _pack_chunk(self, chunk: str) -> bytes:
        words = list(find_words(chunk, self._lang))
        if not words:
            return _pack_record(0, len(chunk) + 1, 0, 0, TokenClass.SPACE, 0)
        records, previous_end = [], 0
        flags = BULLET if _BULLET.fullmatch(chunk.strip("\t\u2060")) else 0
        for index, (word, start, end) in enumerate(words, start=1):
            trailing = len(chunk) + 1 - end if index == len(words) else 0
            if trailing or chunk[end : end + 1].isspace() or chunk.startswith("&nbsp;", end):
                flags |= SPACED
            advance = end + trailing - previous_end
            records.append(self._pack_word(word, chunk[start:end], advance, trailing, flags))
            previous_end, flags = end, 0
        return b"".join(records)

    def _pack_word(
        self, word: str, original: str, advance: int, trailing: int, flags: int
    ) -> bytes:
        word_id, token_class, word_flags = self.get_word_info(word)
        if original.islower():
            flags |= LOWER_CASE if original[0].isalpha() else 0
        elif original[:1].isupper():
            flags |= CAPITALIZED | (TITLE_CASE if original[1:].islower() else 0)
        return _pack_record(
            word_id, advance, len(original), trailing, token_class, flags | word_flags
        )
