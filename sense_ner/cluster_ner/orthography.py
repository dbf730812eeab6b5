"""Orthographic features of a word."""

import re
from functools import cache

_REPEATS = re.compile(r"(.)\1+")
_MAX_NGRAM_WORD_LENGTH = 40
"""Character n-grams come from this many of a word's first letters."""


def get_word_class(word: str) -> str:
    """One of OpenNLP's token classes."""
    if word.isalpha() and word.islower():
        return "lower"
    if word.isdigit():
        return f"{len(word)} digits" if len(word) in (2, 4) else "number"
    if any(map(str.isdigit, word)):
        if any(map(str.isalpha, word)):
            return "digits and letters"
        return next((f"digits and {mark}" for mark in "-/,." if mark in word), "number")
    if word.isalpha() and word.isupper():
        return "capital" if len(word) == 1 else "capitals"
    if word[0].isupper():
        return "initial" if word[1:] == "." else "capitalised"
    return "other"


def get_word_shape(word: str) -> str:
    """X for a capital, x for a small letter, d for a digit, * for repeats: London is Xx*."""
    if word.isascii() and word.isalpha() and word[2:].islower() and word[1].islower():
        return "x*" if word.islower() else "Xx*"
    marks = [
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    ]
    return _REPEATS.sub(lambda run: run[1] + "*", "".join(marks))


def extract_char_ngrams(word: str) -> list[str]:
    """The distinct runs of 2 to 5 characters, in lower case."""
    word = word[:_MAX_NGRAM_WORD_LENGTH].lower()
    return list(dict.fromkeys(map(word.__getitem__, _get_ngram_slices(len(word)))))


@cache
def _get_ngram_slices(length: int) -> list[slice]:
    return [slice(i, i + size) for size in range(2, 6) for i in range(length - size + 1)]
