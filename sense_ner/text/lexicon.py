"""Lookup tables, and the English dictionary that decides whether two fragments are one word."""

from functools import cache
from typing import Any


def is_dictionary_word(word: str) -> bool:
    """Whether lower-case `word` is a WordNet lemma or an inflected form of one."""
    return word in _load_dictionary()


def should_join(first: str, second: str) -> bool:
    """Whether fragments around a line-end hyphen or a zero-width space are one word.

    True for "to" + "bacco" and "foot" + "steps", and false for "lavender" + "scented".
    """
    is_compound = is_dictionary_word(first) and is_dictionary_word(second)
    return is_dictionary_word(first + second) or not is_compound


@cache
def load_table(lang: str, name: str) -> dict[str, Any]:
    """Return a table of spacy-lookups-data, or an empty one if the language has none."""
    import spacy_lookups_data
    from spacy.util import load_language_data

    paths = getattr(spacy_lookups_data, lang, {})
    return dict(load_language_data(paths[name])) if name in paths else {}


@cache
def _load_dictionary() -> frozenset[str]:
    from spacy.lang.en.stop_words import STOP_WORDS

    lemmas, forms = load_table("en", "lemma_index"), load_table("en", "lemma_lookup")
    return frozenset(STOP_WORDS).union(forms, *lemmas.values())
