"""Word splitting and normalization.

Text is split into runs of letters, runs of digits and single symbols, which are case-folded and
given ASCII punctuation. So "DON’T" and "don't" are the same two words, "do" and "n't".
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .lexicon import is_dictionary_word
from .repair import decode_escapes

_IGNORED = "\u00ad\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff"
_APOSTROPHES = "'‘’‚‛`´ʼ"
_ASCII_PUNCTUATION = str.maketrans(
    dict.fromkeys(_APOSTROPHES, "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("–—―", "--")
    | dict.fromkeys(_IGNORED + "\u200b", "")
)
# \w excludes combining marks, such as the vowel signs of Hebrew, Arabic, Indic scripts and Thai.
COMBINING_MARK = r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0e4e]"
LETTER = r"[^\W\d_ʼ]"
_NOT = rf"n[{_APOSTROPHES}]t(?!{LETTER})"
_WORD = re.compile(
    rf"{_NOT}|{LETTER}+?(?={_NOT})|{LETTER}+(?:{COMBINING_MARK}+{LETTER}*|[{_IGNORED}]+{LETTER}+)*"
    rf"|[{_APOSTROPHES}](?:s|d|m|ll|re|ve)(?!{LETTER})|\d+|--|\.\.\.|\u00ad$"
    rf"|[^\s_\u200b{_IGNORED}]",
    re.IGNORECASE,
)
_ZERO_WIDTH_SPACE = re.compile(rf"(?<!{LETTER}){LETTER}+(?:\u200b+{LETTER}+)+")


class Word(NamedTuple):
    """A normalized word and its character offsets in the original text, end exclusive."""

    text: str
    start: int
    end: int


def normalize_text(text: str) -> str:
    """Fold case, and the typography of quotes, dashes and ligatures."""
    if text.isascii():
        return text.replace("`", "'").lower()
    return unicodedata.normalize("NFKC", text.translate(_ASCII_PUNCTUATION)).casefold()


def is_word(text: str) -> bool:
    """Whether normalized `text` is exactly one word."""
    return _WORD.findall(text) == [text]


def find_words(text: str, lang: str = "en") -> Iterator[Word]:
    """Yield the words of `text`. `Segmenter` also joins words that a line break splits."""
    contractions = load_contractions(lang)
    decoded, offsets = decode_escapes(text)
    if "\u200b" in decoded:
        decoded = _ZERO_WIDTH_SPACE.sub(_join_dictionary_word, decoded)
    for match in _WORD.finditer(decoded):
        word = "-" if match[0] == "\u00ad" else normalize_text(match[0])
        start, end = offsets[match.start()], offsets[match.end()]
        if word in contractions:
            *leading_parts, word = contractions[word]
            for part in leading_parts:
                part_end = min(start + len(part), end)
                yield Word(part, start, part_end)
                start = part_end
        # NFKC expands a few symbols to several words: "½" is "1", "⁄" and "2".
        for part in (word,) if word.isascii() and " " not in word else _WORD.findall(word):
            yield Word(part, start, end)


@cache
def load_contractions(lang: str) -> dict[str, list[str]]:
    """Return the words that spaCy splits although they have no apostrophe, such as "cannot"."""
    from spacy.symbols import ORTH
    from spacy.util import get_lang_class

    return {
        text: [token[ORTH] for token in tokens]
        for text, tokens in get_lang_class(lang).Defaults.tokenizer_exceptions.items()
        if len(tokens) > 1 and text.isalpha() and text.islower()
    }


def _join_dictionary_word(match: re.Match[str]) -> str:
    is_one_word = is_dictionary_word(normalize_text(match[0]))
    return match[0].replace("\u200b", "\u2060") if is_one_word else match[0]
