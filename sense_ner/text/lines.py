"""What line layout says about sentences: which line breaks end one, and which lines are headings.

Hard-wrapped prose and verse continue across a line break. List items and the separate lines of a
review do not.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .batch import Bools, Ints
from .chunks import (
    BULLET,
    CAPITALIZED,
    CONTINUATION,
    HYPHENATED,
    LOWER_CASE,
    OPEN_END,
    SPACED,
    TITLE_CASE,
)
from .sentences import TokenClass

LINE, PARAGRAPH, TEXT = 1, 2, 3
"""The values of `Words.breaks`, besides 0."""

_MIN_WRAP_WIDTH = 40
_USUAL_WRAP_WIDTH = 60
_MAX_WRAP_WIDTH = 130
_MIN_WRAPPED_LINES = 3
_MIN_COLUMN_LINES, _MIN_COLUMN_WIDTH = 5, 26
_MAJORITY = 0.7
_FULL_LINE_FRACTION = 0.75
_VERSE_PUNCTUATION_FRACTION = 0.25
_MAX_HEADING_WORDS = 10


@dataclass(frozen=True)
class Words:
    """Parallel arrays with one element for each word. `breaks` is the break that follows it."""

    ids: Ints
    starts: Ints
    ends: Ints
    token_classes: NDArray[np.int8]
    flags: NDArray[np.uint8]
    breaks: NDArray[np.int8]

    def select_words(self, selection: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[selection] for field in fields(self)))

    def has_flag(self, flag: int, indices: Ints | slice = slice(None)) -> Bools:
        return self.flags[indices] & flag > 0


def find_final_lines(words: Words, is_terminator: Bools) -> Ints:
    """Return the index of the last word of each line that ends a sentence."""
    lasts = np.flatnonzero(words.breaks)
    ends_paragraph = words.breaks[lasts] >= PARAGRAPH
    if ends_paragraph.all():
        return lasts
    firsts, nexts = np.append(0, lasts[:-1] + 1), np.append(lasts[:-1] + 1, 0)
    paragraph_starts = np.flatnonzero(np.append(True, ends_paragraph[:-1]))
    paragraphs = ends_paragraph.cumsum() - ends_paragraph

    def reduce_paragraphs(function: np.ufunc, values: NDArray) -> Ints:
        return function.reduceat(values.astype(np.int64), paragraph_starts)[paragraphs]

    def compute_fractions(is_true: Bools) -> NDArray[np.float64]:
        return reduce_paragraphs(np.add, is_true) / line_counts

    line_counts = reduce_paragraphs(np.add, np.ones(len(lasts)))
    widths = words.ends[lasts] - words.starts[firsts]
    max_widths = reduce_paragraphs(np.maximum, widths)
    widths_with_next = widths + 1 + words.ends[nexts] - words.starts[nexts]
    is_full = (widths_with_next >= _FULL_LINE_FRACTION * max_widths) & (widths <= _MAX_WRAP_WIDTH)
    is_open = words.has_flag(OPEN_END, lasts)
    ends_in_comma = is_open & ~words.has_flag(LOWER_CASE | CAPITALIZED, lasts)
    is_verse = compute_fractions(ends_in_comma) >= _VERSE_PUNCTUATION_FRACTION
    is_capitalized = compute_fractions(words.has_flag(TITLE_CASE, firsts)) > _MAJORITY
    # A narrow column that a page or an excerpt cuts off has no final punctuation.
    is_column = (line_counts >= _MIN_COLUMN_LINES) & (max_widths >= _MIN_COLUMN_WIDTH)
    is_column &= (compute_fractions(is_full) > _MAJORITY) & ~is_capitalized
    is_prose = is_column | (
        reduce_paragraphs(np.maximum, is_terminator[lasts] & ends_paragraph) > 0
    )
    is_wrapped = is_full & (line_counts >= _MIN_WRAPPED_LINES) & ~is_capitalized
    is_wrapped &= is_prose | (max_widths >= _USUAL_WRAP_WIDTH)
    is_wrapped |= is_full & is_prose & (widths >= _USUAL_WRAP_WIDTH)
    continues_lower = ~words.has_flag(TITLE_CASE, nexts) & (
        is_prose | (is_full & (max_widths >= _MIN_WRAP_WIDTH))
    )
    # In an unpunctuated list, "Bad smell" ends its line if a capitalized word follows.
    is_open &= ends_in_comma | is_prose | ~words.has_flag(TITLE_CASE, nexts)
    continues = is_open | is_verse | is_wrapped | (continues_lower & (widths <= _MAX_WRAP_WIDTH))
    continues |= words.has_flag(CONTINUATION, nexts) | words.has_flag(HYPHENATED, lasts)
    starts_item = words.has_flag(BULLET, nexts) & (
        ~is_wrapped | (reduce_paragraphs(np.add, words.has_flag(BULLET, firsts)) > 1)
    )
    return lasts[ends_paragraph | starts_item | ~continues]


def find_inline_ends(words: Words, bullet_id: int) -> Bools:
    """Mark the sentence ends that only a following capital shows: "gas.No" and "lift • Damp"."""
    is_end = np.zeros(len(words.ids), bool)
    precedes_capital = np.append(words.has_flag(TITLE_CASE)[1:], False)
    is_mark = np.isin(words.token_classes, (TokenClass.PERIOD, TokenClass.EXCLAMATION))
    # A title or a single letter before a period is an abbreviation.
    is_full_word = words.has_flag(LOWER_CASE) & (words.ends - words.starts > 1)
    is_full_word &= words.token_classes != TokenClass.TITLE.value
    is_glued = is_mark & precedes_capital & ~words.has_flag(SPACED) & (words.breaks == 0)
    is_end[1:] = is_glued[1:] & (is_full_word | is_mark)[:-1]
    is_end[:-1] |= (
        (words.ids == bullet_id)
        & words.has_flag(SPACED)
        & words.has_flag(BULLET)
        & precedes_capital
    )[1:]
    return is_end


def find_headings(words: Words) -> Ints:
    """Return the index of the first word of each heading or signature.

    That is a short paragraph of one line in a longer text, with no lower-case content word and no
    question or exclamation mark. It may end in a period only if it is all in capitals.
    """
    lasts = np.flatnonzero(words.breaks)
    firsts = np.append(0, lasts[:-1] + 1)
    after, before = words.breaks[lasts], np.append(np.int8(TEXT), words.breaks[lasts[:-1]])
    is_candidate = (np.minimum(before, after) == PARAGRAPH) & (lasts - firsts < _MAX_HEADING_WORDS)
    is_candidate &= words.has_flag(CAPITALIZED, firsts)
    if not is_candidate.any():
        return firsts[:0]
    is_content = words.flags & (LOWER_CASE | OPEN_END) == LOWER_CASE
    is_content |= words.token_classes == TokenClass.EXCLAMATION.value
    is_sentence = np.logical_or.reduceat(words.has_flag(TITLE_CASE), firsts)
    is_sentence &= words.token_classes[lasts] == TokenClass.PERIOD.value
    return firsts[is_candidate & ~np.logical_or.reduceat(is_content, firsts) & ~is_sentence]
