"""The `span._.sense_*` extensions. Importing this module registers the built-in ones."""

from collections.abc import Iterable
from functools import partial

from spacy.tokens import Span

from ..schema import STANDARD_ATTRIBUTES
from ..text.concepts import get_concept_key
from .negation import detect_negation
from .spans import get_attributes, get_score

RESERVED_NAMES = ("score", "concept")
_CONTEXT_TOKENS = 100


def register_attributes(names: Iterable[str]) -> None:
    """Register `span._.sense_NAME` for each attribute name that has no extension yet."""
    for name in names:
        if not Span.has_extension(f"sense_{name}"):
            Span.set_extension(f"sense_{name}", getter=partial(get_attribute, name=name))


def get_attribute(span: Span, name: str) -> Span | str | bool | int | None:
    value = get_attributes(span).get(name)
    if isinstance(value, tuple):
        return span.doc.char_span(*value, alignment_mode="expand")
    return value


def get_concept(span: Span) -> str:
    return get_concept_key(span.text, span.doc.lang_ or "en")


def is_negated(span: Span) -> bool:
    """Return the stored value, or else the shipped attribute head's prediction for the span."""
    if (stored := get_attributes(span).get("negated")) is not None:
        return bool(stored)
    context = span.doc[max(span.start - _CONTEXT_TOKENS, 0) : span.end + _CONTEXT_TOKENS]
    start, end = span.start_char - context.start_char, span.end_char - context.start_char
    return detect_negation([context.text], [(0, start, end, span.label_)])[0]


Span.set_extension("sense_score", getter=get_score, force=True)
Span.set_extension("sense_concept", getter=get_concept, force=True)
Span.set_extension("sense_negated", getter=is_negated, force=True)
register_attributes(STANDARD_ATTRIBUTES)
