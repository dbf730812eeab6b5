"""Constructing the window LSTM tagger and its heads."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from ..layers.attribute_head import AttributeHead
from ..layers.encoder import Encoder, NetworkConfig, WindowLSTMEncoder
from ..layers.network import Network
from ..layers.tag_head import TagHead
from ..text.batch import Bools
from .tagger import Tagger
from .targets import AttributeSchema, LabelledBatch
from .vectors import WordVectors
from .vocabulary import Vocabulary, build_vocabulary


def initialize_tagger(
    config: NetworkConfig,
    data: Sequence[LabelledBatch],
    schema: AttributeSchema,
    vectors: WordVectors,
    max_tuned_words: int,
) -> Tagger:
    """Return an untrained tagger with the vocabulary, labels and class values of `data`."""
    word_counts = Counter[str]()
    for batch in data:
        types = batch.sentences.word_types
        counts = np.bincount(batch.sentences.word_ids, minlength=len(types))
        word_counts.update(dict(zip(types, counts.tolist(), strict=True)))
    vocabulary, pretrained, tuned_count = build_vocabulary(
        vectors,
        word_counts,
        max_tuned_words=max_tuned_words,
        modernize_spelling=config.modernize_spelling,
    )
    allowed_values = find_allowed_values(data, schema)
    return build_tagger(config, vocabulary, pretrained, tuned_count, schema, allowed_values)


def build_tagger(
    config: NetworkConfig,
    vocabulary: Vocabulary,
    pretrained: NDArray[np.int8],
    tuned_count: int,
    schema: AttributeSchema,
    allowed_values: Bools,
) -> Tagger:
    encoder = WindowLSTMEncoder(config, torch.from_numpy(pretrained), tuned_count=tuned_count)
    tag_head = TagHead(
        encoder.state_width,
        len(allowed_values) - 1,
        output_recurrence=config.output_recurrence,
        teacher_forcing=config.teacher_forcing,
    )
    attribute_head = build_attribute_head(
        encoder, schema, allowed_values, width=config.attribute_width, depth=config.attribute_depth
    )
    return Tagger(vocabulary, Network(encoder, tag_head, attribute_head), schema)


def build_attribute_head(
    encoder: Encoder, schema: AttributeSchema, allowed_values: Bools, *, width: int, depth: int
) -> AttributeHead | None:
    if not schema.names:
        return None
    return AttributeHead(
        encoder.state_width + encoder.word_width,
        torch.from_numpy(allowed_values),
        span_count=len(schema.spans),
        width=width,
        depth=depth,
    )


def find_allowed_values(data: Sequence[LabelledBatch], schema: AttributeSchema) -> Bools:
    """Return (1 + labels, values): a label can take the values that it has in `data`.

    Row 0 allows every value, as does a label on which an attribute is never labelled.
    """
    is_allowed = np.zeros((1 + data[0].tags.shape[1] // 2, schema.value_count), bool)
    for batch in data:
        np.logical_or.at(is_allowed, batch.mentions[:, 2] + 1, batch.class_targets > 0)
    for columns in schema.columns.values():
        is_allowed[~is_allowed[:, columns].any(axis=1), columns] = True
    return is_allowed
