"""The encoder of Nakashole (2018), section 4: [v_m; v_ca; v_s] for each word."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .cache import WordEncodingCache
from .dropout import apply_dropout
from .ragged import compute_offsets, expand_ranges, split_into_buckets
from .sentence import SentenceEncoder
from .sentence_filter import SentenceFilter
from .window import WindowEncoder
from .words import WordEncoder


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    """The settings of `sense_ner.WindowLSTM.v1`, which docs/training.md describes."""

    word_width: int
    tuned_width: int
    char_width: int
    window_size: int
    window_width: int
    sentence_depth: int
    sentence_width: int
    output_recurrence: bool
    gate_width: int
    teacher_forcing: bool = False
    attribute_depth: int = 1
    attribute_width: int = 64
    modernize_spelling: bool = False


class Encoding(NamedTuple):
    """The features of the words of the sentences that passed the filter."""

    states: Tensor
    """(words, state_width): features in context."""
    word_vectors: Tensor
    """(words, word_width): features that depend little or not at all on context."""
    sentence_indices: Tensor
    filter_logits: Tensor
    """One for every sentence of the batch."""


class Encoder(nn.Module):
    """What the heads need of an encoder. `forward` returns an `Encoding`."""

    state_width: int
    word_width: int

    def clear_cache(self) -> None:
        """Must be called after any change to the weights."""


class WindowLSTMEncoder(Encoder):
    """It has no train or eval mode: dropout is an argument, so threads can share the module."""

    def __init__(self, config: NetworkConfig, pretrained: Tensor, *, tuned_count: int) -> None:
        super().__init__()
        width = self.word_width = config.word_width
        self.words = WordEncoder(
            pretrained,
            tuned_count=tuned_count,
            tuned_width=config.tuned_width,
            char_width=config.char_width,
            width=width,
        )
        self.filter = SentenceFilter(width, config.gate_width) if config.gate_width else None
        self.window = WindowEncoder(width, config.window_width, size=config.window_size)
        self.sentence = None
        self.state_width = config.window_width + config.char_width
        if depth := config.sentence_depth:
            self.sentence = SentenceEncoder(width, config.sentence_width, depth=depth)
            self.state_width += 2 * config.sentence_width
        self._cache: WordEncodingCache | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_cache": None}

    def clear_cache(self) -> None:
        self._cache = None

    def forward(
        self,
        vocab_ids: Tensor,
        word_bytes: Tensor,
        word_ids: Tensor,
        lengths: Tensor,
        *,
        dropout: float = 0.0,
        skip_below: float = 0.0,
    ) -> Encoding:
        """Encode the sentences whose filter probability is at least `skip_below`.

        `vocab_ids` (types,) and `word_bytes` (types, bytes) describe the distinct words.
        `word_ids` (words,) indexes them, and `lengths` (sentences,) divides it into sentences.
        """
        if torch.is_inference_mode_enabled():
            cache = self._cache = self._cache or WordEncodingCache(self.words)
            types = cache(vocab_ids, word_bytes)
        else:
            types = self.words(vocab_ids, word_bytes, dropout)
        if self.filter:
            logits = self.filter(types[:, : self.word_width], word_ids, lengths, dropout / 2)
        else:
            logits = types.new_full((len(lengths),), torch.inf)

        selected = (logits.sigmoid() >= skip_below).nonzero()[:, 0]
        if not len(selected):
            empty = types[:0, : self.word_width]
            return Encoding(types.new_empty(0, self.state_width), empty, selected, logits)
        if len(selected) < len(lengths):
            word_indices = expand_ranges(compute_offsets(lengths)[selected], lengths[selected])
            used_ids, word_ids = word_ids[word_indices].unique(return_inverse=True)
            types, lengths = types.index_select(0, used_ids), lengths[selected]
        vectors, char_features = types.tensor_split([self.word_width], dim=1)
        projected = self.window.project_types(apply_dropout(vectors, dropout))
        buckets = []
        for sentences, words in split_into_buckets(lengths):
            parts = [
                self.window(projected, word_ids[words], lengths[sentences]),
                char_features.index_select(0, word_ids[words]),
            ]
            if self.sentence:
                parts.append(self.sentence(vectors, word_ids[words], lengths[sentences], dropout))
            buckets.append(torch.cat(parts, dim=1))
        return Encoding(torch.cat(buckets), vectors.index_select(0, word_ids), selected, logits)
