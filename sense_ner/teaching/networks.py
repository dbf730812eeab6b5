"""Trainable copies of a tagger, and their predictions on many sentences."""

import copy
from collections.abc import Sequence

import numpy as np
import torch

from ..layers.network import Network
from ..layers.recurrence import TeacherForcedRecurrence
from ..layers.tag_head import TagHead
from ..models.tagger import Tagger
from ..models.targets import AttributeSchema
from ..text.batch import Floats, SentenceBatch
from .relevance import get_pretrained_vectors

_BATCH_WORDS = 20_000


def copy_tagger(tagger: Tagger) -> Tagger:
    """Copy the trainable weights. The pretrained vectors are shared."""
    vectors = get_pretrained_vectors(tagger)
    network = copy.deepcopy(tagger.network, {id(vectors): vectors})
    return Tagger(tagger.featurizer, network, tagger.schema)


@torch.no_grad()
def replace_labels(tagger: Tagger, label_count: int) -> Tagger:
    """Return a copy for `label_count` new labels, without attributes.

    Each label starts as the mean of the tagger's labels, so it inherits their span boundaries.
    """
    source = tagger.network.tag_head
    head = TagHead(
        source.output.in_features,
        label_count,
        output_recurrence=source.recurrence is not None,
        teacher_forcing=isinstance(source.recurrence, TeacherForcedRecurrence),
    )
    for name, parameter in head.output.named_parameters():
        rows = source.output.get_parameter(name)
        parameter[0] = rows[0]
        parameter[1::2], parameter[2::2] = rows[1::2].mean(dim=0), rows[2::2].mean(dim=0)
    if head.recurrence and source.recurrence:
        weight, transitions = head.recurrence.weight, source.recurrence.weight
        # A transition between two labels starts as the one from O.
        tags = [0] + [1, 2] * label_count
        weight[:] = transitions[0, tags]
        for begin in range(1, len(tags), 2):
            weight[begin : begin + 2, 0] = transitions[1:3, 0]
            weight[begin : begin + 2, begin : begin + 2] = transitions[1:3, 1:3]
    network = Network(copy_tagger(tagger).network.encoder, head)
    return Tagger(tagger.featurizer, network, AttributeSchema())


def predict_mean_tags(taggers: Sequence[Tagger], sentences: SentenceBatch) -> Floats:
    """Return the mean of the taggers' tag probabilities, (words, tags)."""
    return np.concatenate(
        [
            np.mean([tagger.predict_tags(batch) for tagger in taggers], axis=0)
            for batch in sentences.split_batch(_BATCH_WORDS)
        ]
    )
