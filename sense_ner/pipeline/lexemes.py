"""Faster getters for spaCy's lexical attributes, with the same values.

spaCy computes 23 of them for each new word, which is a third of the time to tokenize unseen text.
"""

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from spacy.lang import lex_attrs as stock
from spacy.vocab import Vocab

_CHARACTER_CLASSES = str.maketrans(
    ascii_lowercase + ascii_uppercase + digits, "x" * 26 + "X" * 26 + "0" * 10
)
_cached_shape = lru_cache(4096)(stock.word_shape)


def _get_shape(text: str) -> str:
    return (
        _cached_shape(text.translate(_CHARACTER_CLASSES))
        if len(text) < 40
        else stock.word_shape(text)
    )


def _is_like_url(text: str) -> bool:
    return not text.isalpha() and stock.like_url(text)


_FAST_GETTERS: dict[Callable[[str], Any], Callable[[str], Any]] = {
    stock.lower: str.lower,
    stock.prefix: itemgetter(0),
    stock.suffix: itemgetter(slice(-3, None)),
    stock.is_alpha: str.isalpha,
    stock.is_ascii: str.isascii,
    stock.is_digit: str.isdigit,
    stock.is_lower: str.islower,
    stock.is_space: str.isspace,
    stock.is_title: str.istitle,
    stock.is_upper: str.isupper,
    stock.like_url: _is_like_url,
    stock.word_shape: _get_shape,
}


def replace_lexeme_getters(vocab: Vocab) -> None:
    """Getters that a language or a user has changed stay as they are."""
    getters = vocab.lex_attr_getters  # type: ignore[attr-defined]
    getters.update({attr: _FAST_GETTERS.get(getter, getter) for attr, getter in getters.items()})
