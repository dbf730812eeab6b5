"""How a Doc stores mentions, their scores and their attributes."""

import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import srsly
from spacy.attrs import ENT_IOB
from spacy.tokens import Doc, Span, SpanGroup

from ..schema import AttributeValue

UNSET, INSIDE, OUTSIDE, BEGIN = range(4)
"""The values of spaCy's ENT_IOB."""
DEFAULT_SPANS_KEY = "senses"

# A DocBin keeps a span group's `attrs` but by default no `user_data`, and `Doc.from_docs` keeps
# extension values in `user_data` but no `attrs`. So the values are stored in both.
_SCORES = "sense_scores"
_ATTRIBUTES = "sense_attributes"
_OUTSIDE = np.array([OUTSIDE], np.uint64)
_SERIALIZED_SPAN = struct.Struct(">QQQllll")


class TokenSpan(NamedTuple):
    """Token indices in a Doc, end exclusive. Span attributes are character offsets in the Doc."""

    start: int
    end: int
    label: str
    score: float | None
    attributes: Mapping[str, AttributeValue] = {}


class MentionGroup(SpanGroup):
    """A span group that follows retokenization. spaCy's own keeps stale token indices."""

    def __init__(self, doc: Doc, **kwargs: Any) -> None:
        self._token_count = len(doc)
        super().__init__(doc, **kwargs)

    def __getitem__(self, index: Any) -> Any:
        self._align_spans()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Span]:
        return (self[index] for index in range(len(self)))

    def to_bytes(self) -> bytes:
        self._align_spans()
        return super().to_bytes()

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        self._align_spans()
        return super().copy(doc)

    def _align_spans(self) -> None:
        if self._token_count != len(doc := self.doc):  # type: ignore[attr-defined]
            self._token_count = len(doc)
            for index, data in enumerate(srsly.msgpack_loads(super().to_bytes())["spans"]):
                span_id, kb_id, label, _, _, start, end = _SERIALIZED_SPAN.unpack(data)
                span = doc.char_span(start, end, label, kb_id, None, "expand", span_id)
                self[index] = span  # type: ignore[index]


def write_mentions(
    doc: Doc, mentions: Sequence[TokenSpan], *, spans_key: str, labels: Collection[str]
) -> None:
    """Put all mentions in `doc.spans[spans_key]`, and those that touch no entity in `doc.ents`.

    They replace the mentions of an earlier run. Spans in that group with a label outside `labels`
    belong to another component, and stay.
    """
    spans = [Span(doc, mention.start, mention.end, mention.label) for mention in mentions]
    others, attrs = _remove_mentions(doc, spans_key, labels) if spans_key in doc.spans else ([], {})
    attrs.setdefault(_SCORES, {})
    for span, mention in zip(spans, mentions, strict=True):
        _store_values(span, mention, attrs)
    group = sorted(others + spans, key=lambda span: span.start) if others else spans
    group_class = MentionGroup if group else SpanGroup
    doc.spans[spans_key] = group_class(doc, name=spans_key, attrs=attrs, spans=group)

    has_entities = doc.has_annotation(ENT_IOB)
    if not has_entities:
        # Three times as fast as `set_ents`.
        outside: Any = _OUTSIDE.repeat(len(doc))
        doc.from_array([ENT_IOB], outside)
    if spans:
        if has_entities:
            spans = [span for span in spans if not any(t.ent_iob in (BEGIN, INSIDE) for t in span)]
        doc.set_ents(spans, default="unmodified")


def write_gold_attributes(doc: Doc, mentions: Sequence[TokenSpan]) -> None:
    """Store the labelled attributes of a training Doc's entities."""
    attrs: dict[str, Any] = {}
    spans = [Span(doc, mention.start, mention.end, mention.label) for mention in mentions]
    for span, mention in zip(spans, mentions, strict=True):
        _store_values(span, mention, attrs)
    doc.spans[DEFAULT_SPANS_KEY] = SpanGroup(doc, name=DEFAULT_SPANS_KEY, attrs=attrs, spans=spans)


def get_score(span: Span) -> float | None:
    """Return the confidence of a mention, from 0 to 1, or None for any other span."""
    return _get_stored_value(span, _SCORES)


def get_attributes(span: Span) -> dict[str, AttributeValue]:
    """Return the attributes that are stored for a mention. Spans are offsets into `doc.text`."""
    stored = _get_stored_value(span, _ATTRIBUTES) or {}
    return _shift_offsets(stored, span.start_char)


def _store_values(span: Span, mention: TokenSpan, attrs: dict[str, Any]) -> None:
    # Offsets relative to the mention stay valid when Docs are concatenated.
    attributes = _shift_offsets(mention.attributes, -span.start_char) or None
    for name, value in (_SCORES, mention.score), (_ATTRIBUTES, attributes):
        if value is not None:
            attrs.setdefault(name, {})[_get_group_key(span)] = value
            span.doc.user_data[_get_user_data_key(span, name)] = value


def _get_stored_value(span: Span, name: str) -> Any:
    key = _get_group_key(span)
    for group in span.doc.spans.values():
        if key in group.attrs.get(name, ()):
            return group.attrs[name][key]
    return span.doc.user_data.get(_get_user_data_key(span, name))


def _remove_mentions(
    doc: Doc, spans_key: str, labels: Collection[str]
) -> tuple[list[Span], dict[str, Any]]:
    """Remove earlier mentions with `labels`. Returns the group's other spans, and their attrs."""
    group = doc.spans[spans_key]
    attrs = {k: dict(v) if k in (_SCORES, _ATTRIBUTES) else v for k, v in group.attrs.items()}
    removed = [span for span in group if span.label_ in labels]
    keys = set(map(_get_group_key, removed))
    if entities := [entity for entity in doc.ents if _get_group_key(entity) in keys]:
        doc.set_ents([], outside=entities, default="unmodified")
    for span in removed:
        for name in _SCORES, _ATTRIBUTES:
            attrs.get(name, {}).pop(_get_group_key(span), None)
            doc.user_data.pop(_get_user_data_key(span, name), None)
    return [span for span in group if span.label_ not in labels], attrs


def _shift_offsets(attributes: Mapping[str, Any], shift: int) -> dict[str, AttributeValue]:
    return {
        name: (value[0] + shift, value[1] + shift) if isinstance(value, tuple | list) else value
        for name, value in attributes.items()
    }


def _get_group_key(span: Span) -> str:
    # Character offsets stay valid when tokens are merged or split.
    return f"{span.start_char}:{span.end_char}:{span.label_}"


def _get_user_data_key(span: Span, name: str) -> Any:
    return "._.", f"{name}:{span.label_}", span.start_char, span.end_char
