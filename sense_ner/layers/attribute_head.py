"""Predicts the attributes of a mention: classes, and spans of its sentence."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .dropout import apply_dropout
from .hidden import HiddenLinear
from .ragged import compute_offsets, expand_ranges, split_into_buckets
from .sentence import SentenceEncoder

MASKED_LOGIT = -1e4
_MAX_DISTANCE = 12
_LENGTH_BUCKETS = 6
_ATTENTION_HEADS = 2
_LABEL_DROPOUT = 0.1


class MentionContexts(NamedTuple):
    """For each mention, the range of words that the head reads, and the mention within it."""

    starts: Tensor
    lengths: Tensor
    mention_starts: Tensor
    """Relative to `starts`, as `mention_ends` is."""
    mention_ends: Tensor
    label_ids: Tensor
    """The label's index plus one, or 0 for a span of any other label."""


class AttributeLogits(NamedTuple):
    classes: Tensor
    """(mentions, values of all class attributes)"""
    span_ends: Tensor
    """(mentions, span attributes, 1 + words): column 0 is no span, and column i ends it at i."""
    span_starts: Tensor
    """(mentions, span attributes, words)"""
    span_lengths: Tensor
    """(mentions, span attributes, words, length buckets), for a span whose last word this is."""

    def score_starts(self, ends: Tensor) -> Tensor:
        """Return the logits of each span's first word, given `ends` (mentions, span attributes)."""
        lasts = (ends - 1).clamp(min=0)[:, :, None]
        distances = lasts - torch.arange(self.span_starts.shape[2], device=ends.device)
        by_length = self.span_lengths.take_along_dim(lasts[..., None], dim=2)[:, :, 0]
        logits = self.span_starts + by_length.gather(2, distances.clamp(0, _LENGTH_BUCKETS - 1))
        return logits.masked_fill(distances < 0, MASKED_LOGIT)


class AttributeHead(nn.Module):
    """A bidirectional LSTM over the context of one mention, with the distance to it as a feature.

    A pointer selects the last word of each span attribute. The classifier receives the mention's
    mean state and the states under each pointer, so that a category can follow from its source.
    """

    allowed_values: Tensor

    def __init__(
        self, input_width: int, allowed_values: Tensor, *, span_count: int, width: int, depth: int
    ) -> None:
        """`allowed_values` (1 + labels, values) says which class values each label id can take."""
        super().__init__()
        self.span_count = span_count
        self.register_buffer("allowed_values", allowed_values)
        word_width = width * 3 // 2
        state_width = word_width + 2 * width
        self.projection = HiddenLinear(input_width, word_width)
        self.distances = nn.Embedding(2 * _MAX_DISTANCE + 1, word_width)
        self.labels = nn.Embedding(len(allowed_values), word_width)
        nn.init.normal_(self.distances.weight, std=0.5)
        nn.init.normal_(self.labels.weight, std=0.2)
        self.context = SentenceEncoder(word_width, width, depth=depth)
        self.pointer_hidden = HiddenLinear(state_width, width)
        self.pointer_output = nn.Linear(
            width, _ATTENTION_HEADS + span_count * (2 + _LENGTH_BUCKETS)
        )
        self.class_hidden = HiddenLinear(
            (1 + _ATTENTION_HEADS + span_count) * state_width, 4 * width
        )
        self.class_output = nn.Linear(4 * width, allowed_values.shape[1] + span_count)

    def forward(
        self, states: Tensor, word_vectors: Tensor, contexts: MentionContexts, dropout: float = 0.0
    ) -> AttributeLogits:
        label_ids = contexts.label_ids
        if dropout:
            label_ids = label_ids * (
                torch.rand(len(label_ids), device=states.device) > _LABEL_DROPOUT
            )
        features = self._encode_contexts(
            states, word_vectors, contexts._replace(label_ids=label_ids), dropout
        )
        scores = self.pointer_output(self.pointer_hidden(features).relu())

        positions = torch.arange(int(contexts.lengths.max()), device=states.device)
        is_padding = (positions >= contexts.lengths[:, None])[:, None]
        padded_indices = compute_offsets(contexts.lengths)[:, None] + positions
        padded_indices = padded_indices.clamp(max=len(features) - 1).flatten()
        features, scores = (
            values.index_select(0, padded_indices).view(len(label_ids), len(positions), -1)
            for values in (features, scores)
        )
        spans = self.span_count
        pointers, starts, lengths = scores.transpose(1, 2).split(
            [_ATTENTION_HEADS + spans, spans, spans * _LENGTH_BUCKETS], dim=1
        )
        pointers = pointers.masked_fill(is_padding, MASKED_LOGIT)
        is_outside = positions < contexts.mention_starts[:, None]
        is_outside |= positions >= contexts.mention_ends[:, None]
        logits = torch.cat([is_outside[:, None] * MASKED_LOGIT, pointers], dim=1)
        # A logit of 0 for "no word" lets a pointer select nothing.
        weights = nn.functional.pad(logits, (1, 0)).softmax(dim=2)[:, :, 1:]
        pooled = torch.bmm(weights, features).flatten(1)
        hidden = apply_dropout(self.class_hidden(pooled).relu(), dropout)
        classes, no_span = self.class_output(hidden).tensor_split(
            [self.allowed_values.shape[1]], dim=1
        )
        return AttributeLogits(
            classes.masked_fill(~self.allowed_values[contexts.label_ids], MASKED_LOGIT),
            torch.cat([no_span[:, :, None], pointers[:, _ATTENTION_HEADS:]], dim=2),
            starts,
            lengths.unflatten(1, (spans, _LENGTH_BUCKETS)).transpose(2, 3),
        )

    def _encode_contexts(
        self, states: Tensor, word_vectors: Tensor, contexts: MentionContexts, dropout: float
    ) -> Tensor:
        word_indices = expand_ranges(contexts.starts, contexts.lengths)
        mentions = torch.repeat_interleave(contexts.lengths)
        positions = word_indices - contexts.starts[mentions]
        distances = (positions - contexts.mention_starts[mentions]).clamp(-_MAX_DISTANCE, 0)
        distances += (positions - contexts.mention_ends[mentions] + 1).clamp(0, _MAX_DISTANCE)
        buckets = []
        for sequences, words in split_into_buckets(contexts.lengths):
            parts = [part.index_select(0, word_indices[words]) for part in (states, word_vectors)]
            inputs = self.projection(apply_dropout(torch.cat(parts, dim=1), dropout))
            inputs = inputs + self.distances(distances[words] + _MAX_DISTANCE)
            inputs = inputs + self.labels(contexts.label_ids[mentions[words]])
            indices = torch.arange(len(inputs), device=inputs.device)
            outputs = self.context(inputs, indices, contexts.lengths[sequences], dropout)
            buckets.append(torch.cat([inputs, outputs], dim=1))
        return apply_dropout(torch.cat(buckets), dropout)
