"""Labelled sentences as arrays: the targets of the tag head and of the attribute head."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..schema import AttributeValue, CharSpan
from ..text.batch import Ints, SentenceBatch, expand_ranges
from ..text.bio import MISSING_TAG, encode_tags
from ..text.segmenter import Segmentation

UNLABELLED, NO_SPAN, HAS_SPAN = range(3)
"""The first of the three numbers in `LabelledBatch.span_targets`."""


@dataclass(frozen=True)
class AttributeSchema:
    """The attributes of a model: the values of each class attribute, and the span attributes."""

    classes: Mapping[str, Sequence[AttributeValue]] = field(default_factory=dict)
    spans: Sequence[str] = ()

    @classmethod
    def from_spans(
        cls, spans: Iterable[CharSpan], names: Sequence[str] | None = None
    ) -> AttributeSchema:
        """Collect the attributes that have a value other than None, or only those in `names`."""
        values: dict[str, set[Any]] = {}
        for span in spans:
            for name, value in span.attributes.items():
                if value is not None and (names is None or name in names):
                    values.setdefault(name, set()).add(() if isinstance(value, tuple) else value)
        if mixed := [name for name in values if () in values[name] and len(values[name]) > 1]:
            raise ValueError(f"The attribute {mixed[0]!r} has both spans and classes as values")
        if absent := set(names or ()).difference(values):
            raise ValueError(f"No span has a value for the attribute {min(absent)!r}")
        names = sorted(values)
        return cls(
            {name: sorted(values[name], key=str) for name in names if () not in values[name]},
            [name for name in names if () in values[name]],
        )

    @property
    def names(self) -> list[str]:
        return [*self.spans, *self.classes]

    @cached_property
    def columns(self) -> dict[str, slice]:
        """The columns of each class attribute in the concatenated logits and targets."""
        ends = accumulate(map(len, self.classes.values()))
        pairs = zip(self.classes.items(), ends, strict=True)
        return {name: slice(end - len(values), end) for (name, values), end in pairs}

    @property
    def value_count(self) -> int:
        return sum(map(len, self.classes.values()))


@dataclass(frozen=True)
class LabelledBatch:
    """Sentences and their targets. A distribution of zeros is unlabelled and adds no loss."""

    sentences: SentenceBatch
    tags: NDArray[np.float16]
    """(words, tags)"""
    mentions: Ints
    """(mentions, 3): first word, end word and label index of those with attributes, in order."""
    class_targets: NDArray[np.float16]
    """(mentions, values): a distribution for each class attribute."""
    span_targets: Ints
    """(mentions, span attributes, 3): `HAS_SPAN`, and start and end relative to the mention."""

    @classmethod
    def from_sentences(
        cls, sentences: SentenceBatch, label_count: int, schema: AttributeSchema
    ) -> LabelledBatch:
        """Return `sentences` with every target unlabelled."""
        return cls(
            sentences,
            np.zeros((len(sentences.word_ids), 2 * label_count + 1), np.float16),
            np.zeros((0, 3), np.int64),
            np.zeros((0, schema.value_count), np.float16),
            np.zeros((0, len(schema.spans), 3), np.int64),
        )

    @classmethod
    def from_batches(cls, batches: Sequence[LabelledBatch]) -> LabelledBatch:
        offsets = np.cumsum([0, *(len(batch.tags) for batch in batches)])
        shifted = zip(batches, offsets, strict=False)
        return cls(
            SentenceBatch.from_batches([batch.sentences for batch in batches]),
            np.concatenate([batch.tags for batch in batches]),
            np.concatenate([batch.mentions + np.array([i, i, 0]) for batch, i in shifted]),
            np.concatenate([batch.class_targets for batch in batches]),
            np.concatenate([batch.span_targets for batch in batches]),
        )

    @cached_property
    def mention_offsets(self) -> Ints:
        """The index of each sentence's first mention, followed by the number of mentions."""
        starts = np.append(self.sentences.sentence_starts, len(self.tags))
        return np.ascontiguousarray(self.mentions[:, 0]).searchsorted(starts)

    def select_sentences(self, indices: Ints) -> LabelledBatch:
        sentences = self.sentences.select_sentences(indices)
        words = self.sentences.get_word_indices(indices)
        counts = self.mention_offsets[indices + 1] - self.mention_offsets[indices]
        rows = expand_ranges(self.mention_offsets[indices], counts)
        shifts = sentences.sentence_starts - self.sentences.sentence_starts[indices]
        return LabelledBatch(
            sentences,
            self.tags[words],
            self.mentions[rows] + np.repeat(shifts, counts)[:, None] * [1, 1, 0],
            self.class_targets[rows],
            self.span_targets[rows],
        )


def encode_targets(
    segmentation: Segmentation,
    spans: Sequence[Sequence[CharSpan]],
    unlabelled_ranges: Sequence[Sequence[tuple[int, int]]],
    labels: Sequence[str],
    schema: AttributeSchema,
) -> LabelledBatch:
    """Encode the `spans` of each text. Spans of other labels and other attributes are ignored.

    A word outside `spans` is O, unless it is in one of the text's `unlabelled_ranges`.
    """
    batch = segmentation.batch
    entity_ids, label_indices = np.full((2, len(batch.word_ids)), -1)
    is_unlabelled = np.zeros(len(entity_ids), bool)
    mentions, class_targets, span_targets = [], [], []
    for text_index, (text_spans, ranges) in enumerate(zip(spans, unlabelled_ranges, strict=True)):
        for start, end in ranges:
            words = segmentation.find_word_range(text_index, start, end)
            is_unlabelled[words.start : words.stop] = True
        for span in sorted(text_spans, key=lambda span: span.start):
            words = segmentation.find_word_range(text_index, span.start, span.end)
            if not words or span.label not in labels:
                continue
            entity_ids[words.start : words.stop] = words.start
            label_indices[words.start : words.stop] = labels.index(span.label)
            if not span.attributes.keys().isdisjoint(schema.names):
                mentions.append((words.start, words.stop, labels.index(span.label)))
                class_targets.append(_encode_classes(span, schema))
                span_targets.append(
                    _encode_spans(span, schema, segmentation, text_index, words.start)
                )
    tags = encode_tags(entity_ids, label_indices, batch.sentence_lengths)
    tags[is_unlabelled & (tags == 0)] = MISSING_TAG
    tag_count, count = 2 * len(labels) + 1, len(mentions)
    return LabelledBatch(
        batch,
        np.eye(tag_count + 1, tag_count, dtype=np.float16)[tags],
        np.array(mentions, np.int64).reshape(count, 3),
        np.array(class_targets, np.float16).reshape(count, schema.value_count),
        np.array(span_targets, np.int64).reshape(count, len(schema.spans), 3),
    )


def _encode_classes(span: CharSpan, schema: AttributeSchema) -> list[bool]:
    targets = []
    for name, values in schema.classes.items():
        value = span.attributes.get(name)
        if value is not None and value not in values:
            raise ValueError(f"The attribute {name!r} has the values {values}, and not {value!r}")
        targets += [value == candidate for candidate in values]
    return targets


def _encode_spans(
    span: CharSpan, schema: AttributeSchema, segmentation: Segmentation, text_index: int, first: int
) -> list[tuple[int, int, int]]:
    targets = []
    for name in schema.spans:
        value = span.attributes.get(name)
        if isinstance(value, tuple) and (words := segmentation.find_word_range(text_index, *value)):
            targets.append((HAS_SPAN, words.start - first, words.stop - first))
        else:
            targets.append(
                (NO_SPAN if value is None and name in span.attributes else UNLABELLED, 0, 0)
            )
    return targets
