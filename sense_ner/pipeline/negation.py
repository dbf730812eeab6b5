"""Negation of spans that have no stored value, by the attribute head of the shipped pipeline."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import spacy

from ..models.prediction import predict_span_attributes
from ..text.segmenter import get_segmenter


def detect_negation(texts: Sequence[str], spans: Sequence[tuple[int, int, int, str]]) -> list[bool]:
    """Return whether its sentence denies each (text index, start, end, label)."""
    if not spans:
        return []
    component = _load_shipped_component()
    label_indices = {label: index for index, label in enumerate(component.labels)}
    ranges = [
        (index, start, end, label_indices.get(label, -1)) for index, start, end, label in spans
    ]
    attributes = predict_span_attributes(
        component.tagger, get_segmenter().segment_texts(texts), ranges
    )
    return [bool(values.get("negated")) for values in attributes]


@cache
def _load_shipped_component() -> Any:
    return spacy.load("en_sense_ner").get_pipe("sense_ner")
