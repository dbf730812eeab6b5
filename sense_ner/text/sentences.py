"""Sentence boundaries at punctuation. They do not depend on letter case or on a parser."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .batch import Bools, Ints

MAX_SENTENCE_WORDS = 200
"""A longer sentence is split into parts of this many words."""


class TokenClass(IntEnum):
    WORD = 0
    PERIOD = 1
    EXCLAMATION = 2
    QUOTE = 3
    BRACKET = 4
    TITLE = 5
    SPEECH_VERB = 6
    SPACE = 7
    PARAGRAPH = 8


_TITLES = "mr mrs ms dr st messrs mme mlle prof capt col lt sgt rev mt"
_SPEECH_VERBS = """
    said says asked asks cried cries exclaimed replied answered demanded inquired called shouted
    shouts yelled yells screamed screams shrieked screeched roared bellowed thundered boomed
    growled snarled snapped barked hissed howled wailed squealed squeaked croaked grunted snorted
    groaned moaned gasped panted sobbed sighed laughed chuckled murmured muttered whispered echoed
"""
TOKEN_CLASSES = (
    dict.fromkeys([".", "...", "。"], TokenClass.PERIOD)
    | dict.fromkeys("!?", TokenClass.EXCLAMATION)
    | dict.fromkeys("\"'", TokenClass.QUOTE)
    | dict.fromkeys(")]*", TokenClass.BRACKET)
    | dict.fromkeys(_TITLES.split(), TokenClass.TITLE)
    | dict.fromkeys(_SPEECH_VERBS.split(), TokenClass.SPEECH_VERB)
)
"""The class of each normalized word that is not a plain `WORD`."""
_SPEECH_TAG_WORDS = 3


def compute_sentence_lengths(
    token_classes: NDArray[np.int8], has_trailing_space: Bools, ends_paragraph: Bools
) -> Ints:
    """Split a sequence of words into sentences. `ends_paragraph[-1]` must be true."""
    is_end = ends_paragraph | find_terminators(token_classes, has_trailing_space, ends_paragraph)
    return split_long_sentences(np.diff(np.flatnonzero(is_end), prepend=-1))


def split_long_sentences(lengths: Ints) -> Ints:
    if not len(lengths) or lengths.max() <= MAX_SENTENCE_WORDS:
        return lengths
    part_counts = -(-lengths // MAX_SENTENCE_WORDS)
    part_lengths = np.full(part_counts.sum(), MAX_SENTENCE_WORDS)
    part_lengths[part_counts.cumsum() - 1] = lengths - (part_counts - 1) * MAX_SENTENCE_WORDS
    return part_lengths


def find_terminators(
    token_classes: NDArray[np.int8], has_trailing_space: Bools, ends_paragraph: Bools
) -> Bools:
    """Mark the last word of each run of terminal punctuation and closing quotes before a space."""
    is_period = token_classes == TokenClass.PERIOD.value
    is_period[1:] &= token_classes[:-1] != TokenClass.TITLE.value
    is_exclamation = token_classes == TokenClass.EXCLAMATION.value
    is_mark, is_spaced = is_period | is_exclamation, has_trailing_space | ends_paragraph
    is_terminator = is_mark & is_spaced
    classes, spaces = token_classes.tobytes(), is_spaced.tobytes()
    quote, bracket = TokenClass.QUOTE.value, TokenClass.BRACKET.value
    for mark in np.flatnonzero(is_mark & ~is_spaced).tolist():
        end = mark
        while not spaces[end] and classes[end + 1] in (quote, bracket):
            end += 1
        # `"Help!" he screamed.` is one sentence: alone, its second half would be a scream.
        if classes[end] == quote and is_exclamation[mark]:
            verb = classes.find(TokenClass.SPEECH_VERB, end + 1, end + 1 + _SPEECH_TAG_WORDS)
            if verb > 0 and not (is_mark[end + 1 : verb].any() or ends_paragraph[end:verb].any()):
                continue
        is_terminator[end] = spaces[end]
    return is_terminator
