"""The training objective: the cross-entropy of the tags, the filter and the attributes."""

import torch
from torch import Tensor
from torch.nn import functional

from ..layers.attribute_head import AttributeLogits, MentionContexts
from .targets import HAS_SPAN, NO_SPAN, AttributeSchema

FILTER_WEIGHT = 0.3
ATTRIBUTE_WEIGHT = 0.3
LOSS_SCALE = 1 / 1000
"""Losses are summed and scaled by a constant, so a word weighs the same in a batch of any size."""


def compute_filter_loss(logits: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
    sentences = torch.repeat_interleave(lengths)

    def compute_maximum(values: Tensor) -> Tensor:
        return values.new_zeros(len(lengths)).scatter_reduce(0, sentences, values, "amax")

    has_mention = compute_maximum(tags[:, 1:].sum(dim=1)).clamp(max=1)
    # A sentence with an unlabelled word and no mention may contain one.
    is_labelled = (has_mention > 0.5) | (compute_maximum(1 - tags.sum(dim=1)) < 0.5)
    return FILTER_WEIGHT * functional.binary_cross_entropy_with_logits(
        logits, has_mention, is_labelled.to(logits.dtype), reduction="sum"
    )


def compute_attribute_loss(
    logits: AttributeLogits,
    contexts: MentionContexts,
    class_targets: Tensor,
    span_targets: Tensor,
    schema: AttributeSchema,
) -> Tensor:
    status = span_targets[:, :, 0]
    starts, ends = (span_targets[:, :, 1:] + contexts.mention_starts[:, None, None]).unbind(2)
    # A span outside the mention's context cannot be predicted, and counts as unlabelled.
    has_span = (status == HAS_SPAN) & (starts >= 0) & (ends <= contexts.lengths[:, None])
    starts, ends = starts * has_span, ends * has_span
    end_scores = logits.span_ends.log_softmax(dim=2).gather(2, ends[:, :, None])[:, :, 0]
    start_scores = (
        logits.score_starts(ends).log_softmax(dim=2).gather(2, starts[:, :, None])[:, :, 0]
    )
    likelihood = (end_scores * (has_span | (status == NO_SPAN)) + start_scores * has_span).sum()
    for columns in schema.columns.values():
        log_probs = logits.classes[:, columns].log_softmax(dim=1)
        likelihood = likelihood + (class_targets[:, columns] * log_probs).sum()
    return -ATTRIBUTE_WEIGHT * likelihood
