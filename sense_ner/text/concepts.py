"""Keys under which different wordings of one thing are counted together."""

from collections.abc import Callable
from functools import cache, lru_cache

from .lexicon import load_table
from .segmenter import split_words
from .words import find_words, normalize_text

_FUNCTION_WORDS = """
    a an the of and 's some any his her its their our your my this that these those
    is are was were be been being has have had do does did very so really quite too
"""
# The lemma table ignores part of speech, and maps these nouns to the lemmas of other words.
_NOUNS = """
    rose ground evening morning spring bit lay drunk stove dove bore wound felt saw bound bass gas
    shot left ceiling pants species media
"""
_LEMMAS = {noun: noun for noun in _NOUNS.split()} | {"leaves": "leaf", "shots": "shot"}
_SPELLINGS = {
    "aircon": "air conditioner",
    "air con": "air conditioner",
    "air conditioning": "air conditioner",
    "airconditioner": "air conditioner",
    "airconditioning": "air conditioner",
    "ac": "air conditioner",
    "a c": "air conditioner",
    "aeroplane": "airplane",
    "tv": "television",
    "tyre": "tire",
    "sulphur": "sulfur",
    "mould": "mold",
}
_CACHE_SIZE = 50_000


@lru_cache(_CACHE_SIZE)
def get_concept_key(text: str, lang: str = "en") -> str:
    """Return the lemmas of the content words, in American spelling and alphabetical order.

    "dogs barking", "barking dog" and "the bark of a dog" all give "bark dog".
    """
    lemmas = set(map(_load_lemmatizer(lang), _get_content_words(text, lang)))
    return " ".join(sorted(lemmas) or normalize_text(text).split())


@lru_cache(_CACHE_SIZE)
def get_noun_lemma(text: str, lang: str = "en") -> str:
    """Return a compound noun in lower case and American spelling, with a singular head.

    "Neighbours" gives "neighbor", and "washing machines" gives "washing machine".
    """
    words = [word for word in _split_phrase(text, lang) if word[0].isalnum()]
    if not words:
        return normalize_text(text)
    lemmatize = _load_lemmatizer(lang)
    if lang != "en":
        return " ".join([*words[:-1], lemmatize(words[-1])])
    noun = " ".join(map(_load_speller(), [*words[:-1], _load_singularizer()(words[-1])]))
    return _SPELLINGS.get(noun, noun)


def _split_phrase(text: str, lang: str) -> list[str]:
    # `find_words` is much faster on a few words, and differs only on these characters.
    if "\n" in text or "\r" in text or "<" in text:
        return split_words(text, lang)
    return [word.text for word in find_words(text, lang)]


def _get_content_words(text: str, lang: str) -> list[str]:
    ignored = _FUNCTION_WORDS.split() if lang == "en" else ()
    return [word for word in _split_phrase(text, lang) if word[0].isalnum() and word not in ignored]


def _load_speller(lang: str = "en") -> Callable[[str], str]:
    norms = load_table(lang, "lexeme_norm")
    return lambda word: norms.get(word, word)


def _load_singularizer() -> Callable[[str], str]:
    lemmas, irregular = load_table("en", "lemma_lookup"), load_table("en", "lemma_exc")["noun"]

    def get_singular(word: str) -> str:
        if word in _LEMMAS:
            return _LEMMAS[word] if word.endswith("s") else word
        if word in irregular:
            return irregular[word][0]
        if word.endswith("ings"):
            return word[:-1]
        return lemmas.get(word, word) if word.endswith(("s", "men")) else word

    return get_singular


@cache
def _load_lemmatizer(lang: str) -> Callable[[str], str]:
    lemmas, respell = load_table(lang, "lemma_lookup"), _load_speller(lang)
    exceptions = _LEMMAS if lang == "en" else {}

    def lemmatize_word(word: str) -> str:
        if lang == "en" and word.endswith("ings"):
            word = word[:-1]
        # The table lists some words in one spelling only.
        if word not in lemmas:
            word = respell(word)
        lemma = exceptions.get(word) or lemmas.get(word, word)
        return respell(lemma if isinstance(lemma, str) else lemma[0])

    return lemmatize_word
