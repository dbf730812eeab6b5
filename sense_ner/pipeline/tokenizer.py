"""spaCy's tokenizer, faster, and in English also splitting punctuation that is glued to words."""

import re
from collections.abc import Callable
from typing import Any

from spacy.lang.tokenizer_exceptions import URL_PATTERN
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import (
    compile_infix_regex,
    compile_prefix_regex,
    compile_suffix_regex,
    minibatch,
    registry,
)

from ..text.repair import ESCAPED_CHARACTER
from ..text.words import COMBINING_MARK, LETTER
from .lexemes import replace_lexeme_getters

CACHED_CHUNKS = 200_000
LONG_TEXT_LENGTH = 20_000

_SYMBOL = rf"(?:(?!{COMBINING_MARK})[^\w\s'’]|_)"
_SYMBOLS = rf"['’]?{_SYMBOL}(?:{_SYMBOL}|['’])*"
_ESCAPED_SYMBOL = rf"(?=[&âïð]|Â)(?:{ESCAPED_CHARACTER})"
# A single letter before a period is an initial, as in "U.S.A".
_GLUED_INFIX = (
    rf"{_ESCAPED_SYMBOL}|(?<={LETTER}{LETTER}){_SYMBOLS}|(?!\.{LETTER}){_SYMBOLS}(?={LETTER})"
)
_GLUED_PREFIX = rf"{_ESCAPED_SYMBOL}|(?![@.]){_SYMBOL}(?={_SYMBOL}*{LETTER}{LETTER})"
# spaCy takes any two words around a period for a host name, as in "noisy.we".
_URL_EVIDENCE = r"(?=.*(?:://|www\.|@|\.(?:com|org|net|edu|gov|info|io|co|uk|au|de|fr)\b))"


class CachingTokenizer(Tokenizer):
    """Has a larger cache, and fills it from long texts too.

    spaCy stops caching for the rest of a text at its first special case, such as a line break,
    so it tokenizes a whole book almost without a cache.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.max_cache_size = CACHED_CHUNKS

    def __call__(self, text: str) -> Doc:
        if len(text) > LONG_TEXT_LENGTH and not self.vocab.in_memory_zone:
            chunks = set(text.split()).difference(self.rules)
            for group in minibatch(chunks, size=50):
                super().__call__(" ".join(group))
        return super().__call__(text)


@registry.tokenizers("sense_ner.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return create_tokenizer


def create_tokenizer(nlp: Language) -> Tokenizer:
    replace_lexeme_getters(nlp.vocab)
    if nlp.lang != "en":
        return registry.tokenizers.get("spacy.Tokenizer.v1")()(nlp)
    # English affixes are long lists of alternatives. A look-ahead rejects most positions at once.
    defaults: Any = nlp.Defaults
    prefixes = compile_prefix_regex(defaults.prefixes).pattern
    suffixes = compile_suffix_regex(defaults.suffixes).pattern
    infixes = compile_infix_regex(defaults.infixes).pattern
    urls = URL_PATTERN.removeprefix("(?u)")
    return CachingTokenizer(
        nlp.vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=re.compile(rf"^(?![a-z])(?:{prefixes}|{_GLUED_PREFIX})").search,
        suffix_search=re.compile(rf"(?:(?![a-zA-Z])|(?<=[0-9]))(?:{suffixes})").search,
        infix_finditer=re.compile(rf"(?![a-zA-Z])(?:{infixes}|{_GLUED_INFIX})").finditer,
        token_match=defaults.token_match,
        url_match=re.compile(rf"(?=[^.]*\.){_URL_EVIDENCE}{urls}").match,
    )
