"""The records that the layers of the package exchange."""

from collections.abc import Mapping
from typing import NamedTuple

type AttributeValue = str | bool | int | tuple[int, int] | None
"""A class, or the character offsets of a span in the same text, or None for no span."""


class CharSpan(NamedTuple):
    """A labelled span: character offsets, end exclusive. An absent attribute is unlabelled."""

    start: int
    end: int
    label: str
    attributes: Mapping[str, AttributeValue] = {}


class Prediction(NamedTuple):
    """A predicted span and its sentence: character offsets into one text, end exclusive."""

    start: int
    end: int
    label: str
    score: float | None
    attributes: Mapping[str, AttributeValue]
    sentence_start: int
    sentence_end: int


class Mention(NamedTuple):
    """A row of the mentions table. `start` and `end` are character offsets, end exclusive."""

    source: str
    doc_id: str
    start: int
    end: int
    text: str
    label: str
    score: float | None
    concept: str
    negated: bool
    sentence: str
    citation: str = ""
    sense_source: str | None = None
    sense_location: str | None = None
    sense_category: str | None = None
    sense_valence: str | None = None
    sense_intensity: str | None = None
    custom_attributes: Mapping[str, str | None] = {}
    """The values of a model's other attributes, by column name (`sense_NAME`)."""


DEFAULT_MODEL = "en_sense_ner"
ATTRIBUTE_PREFIX = "sense_"
STANDARD_ATTRIBUTES = ("source", "location", "category", "valence", "intensity")

MENTION_COLUMNS = dict.fromkeys(Mention._fields[:-1], "string") | {
    "start": "int64",
    "end": "int64",
    "score": "float64",
    "negated": "bool",
}
"""Column names and Arrow types. Custom attributes follow, then the kept columns, all as strings."""
DOCUMENT_COLUMNS = {"source": "string", "doc_id": "string", "words": "int64", "characters": "int64"}
"""The columns of the documents table. The kept columns follow."""
