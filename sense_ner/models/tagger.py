"""A network with its vocabulary: loss and prediction on batches of sentences, without spaCy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..layers.attribute_head import AttributeLogits, MentionContexts
from ..layers.encoder import Encoding
from ..layers.network import Network
from ..text.batch import Floats, Ints, SentenceBatch
from ..text.bio import ScoredSpan, decode_spans
from .loss import compute_attribute_loss, compute_filter_loss
from .targets import HAS_SPAN, NO_SPAN, AttributeSchema, LabelledBatch

CONTEXT_WORDS = 30
"""The attribute head reads this many words of the sentence on each side of a mention."""
_MAX_MENTIONS_PER_PASS = 4096


class Featurizer(Protocol):
    def convert_batch(self, batch: SentenceBatch) -> Sequence[NDArray]:
        """Return the positional arguments of the encoder."""


class DecodingConfig(NamedTuple):
    threshold: float = 0.5
    skip_below: float = 0.0
    temperature: float = 1.0


@dataclass
class Tagger:
    featurizer: Featurizer
    network: Network
    schema: AttributeSchema

    def encode_batch(
        self, batch: SentenceBatch, *, dropout: float = 0.0, skip_below: float = 0.0
    ) -> Encoding:
        inputs = map(self.network.to_tensor, self.featurizer.convert_batch(batch))
        return self.network.encoder(*inputs, dropout=dropout, skip_below=skip_below)

    def compute_loss(self, data: LabelledBatch, dropout: float) -> Tensor:
        """Return the summed loss of all heads."""
        network, batch = self.network, data.sentences
        encoding = self.encode_batch(batch, dropout=dropout)
        tags, lengths = (
            network.to_tensor(data.tags).float(),
            network.to_tensor(batch.sentence_lengths),
        )
        loss = -(tags * network.tag_head(encoding.states, lengths, tags, dropout)).sum()
        if encoding.filter_logits.requires_grad:
            loss = loss + compute_filter_loss(encoding.filter_logits, tags, lengths)
        if network.attribute_head and len(data.mentions):
            contexts = self._find_contexts(batch, data.mentions, batch.sentence_starts)
            logits = network.attribute_head(
                encoding.states, encoding.word_vectors, contexts, dropout
            )
            classes, spans = map(network.to_tensor, (data.class_targets, data.span_targets))
            loss = loss + compute_attribute_loss(logits, contexts, classes, spans, self.schema)
        return loss

    @torch.inference_mode()
    def predict_filter(self, batch: SentenceBatch) -> Floats:
        """Return the filter's probability that each sentence contains a mention."""
        return self.encode_batch(batch, skip_below=np.inf).filter_logits.sigmoid().cpu().numpy()

    @torch.inference_mode()
    def predict_tags(self, batch: SentenceBatch) -> Floats:
        """Return the probability of each tag for each word, without the filter."""
        return np.exp(self._compute_tag_log_probs(batch, self.encode_batch(batch)))

    @torch.inference_mode()
    def predict_spans(
        self, batch: SentenceBatch, config: DecodingConfig
    ) -> tuple[list[ScoredSpan], Floats, Encoding]:
        """Return the spans, and the tag log-probabilities and encoding of the words that pass
        the filter."""
        encoding = self.encode_batch(batch, skip_below=config.skip_below)
        selected = encoding.sentence_indices.cpu().numpy()
        log_probs = self._compute_tag_log_probs(batch, encoding)
        lengths = batch.sentence_lengths[selected]
        spans = decode_spans(log_probs, lengths, config.threshold, config.temperature)
        if spans and len(selected) < len(batch.sentence_lengths):
            indices = batch.get_word_indices(selected)
            spans = [
                ScoredSpan(indices.item(start), indices.item(end - 1) + 1, label, score)
                for start, end, label, score in spans
            ]
        return spans, log_probs, encoding

    @torch.inference_mode()
    def predict_attributes(
        self, batch: SentenceBatch, encoding: Encoding, mentions: Ints
    ) -> tuple[Floats, Ints]:
        """Return `class_targets` and `span_targets` as `LabelledBatch` defines them.

        A label index of -1 in `mentions` stands for a label that the network does not have.
        """
        classes = np.zeros((len(mentions), self.schema.value_count), np.float32)
        spans = np.zeros((len(mentions), len(self.schema.spans), 3), np.int64)
        if self.network.attribute_head is None:
            return classes, spans
        selected = encoding.sentence_indices.cpu().numpy()
        encoded_starts = np.zeros_like(batch.sentence_lengths)
        lengths = batch.sentence_lengths[selected]
        encoded_starts[selected] = lengths.cumsum() - lengths
        for first in range(0, len(mentions), _MAX_MENTIONS_PER_PASS):
            rows = slice(first, first + _MAX_MENTIONS_PER_PASS)
            contexts = self._find_contexts(batch, mentions[rows], encoded_starts)
            logits = self.network.attribute_head(encoding.states, encoding.word_vectors, contexts)
            for columns in self.schema.columns.values():
                classes[rows, columns] = logits.classes[:, columns].softmax(dim=1).cpu().numpy()
            spans[rows] = _decode_span_attributes(logits, contexts).cpu().numpy()
        return classes, spans

    def _compute_tag_log_probs(self, batch: SentenceBatch, encoding: Encoding) -> Floats:
        head = self.network.tag_head
        if not len(encoding.states):
            return np.zeros((0, head.output.out_features), np.float32)
        lengths = self.network.to_tensor(batch.sentence_lengths)[encoding.sentence_indices]
        return head(encoding.states, lengths).cpu().numpy()

    def _find_contexts(
        self, batch: SentenceBatch, mentions: Ints, encoded_starts: Ints
    ) -> MentionContexts:
        """`encoded_starts` is the index of each sentence's first word in the encoding."""
        sentences = batch.find_sentences(mentions[:, 0])
        lengths = batch.sentence_lengths[sentences]
        starts, ends = mentions[:, :2].T - batch.sentence_starts[sentences]
        firsts = np.maximum(starts - CONTEXT_WORDS, 0)
        columns = [
            encoded_starts[sentences] + firsts,
            np.minimum(ends + CONTEXT_WORDS, lengths) - firsts,
            starts - firsts,
            np.minimum(ends, lengths) - firsts,
            mentions[:, 2] + 1,
        ]
        return MentionContexts(*self.network.to_tensor(np.stack(columns)))


def _decode_span_attributes(logits: AttributeLogits, contexts: MentionContexts) -> Tensor:
    ends = logits.span_ends.argmax(dim=2)
    starts = logits.score_starts(ends).argmax(dim=2)
    offsets = contexts.mention_starts[:, None]
    status = torch.where(ends > 0, HAS_SPAN, NO_SPAN)
    return torch.stack([status, starts - offsets, ends - offsets], dim=2)
