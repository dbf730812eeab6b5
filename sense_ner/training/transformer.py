"""A pretrained transformer as the encoder of a `Tagger`."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..extras import import_extra
from ..layers.encoder import Encoder, Encoding
from ..text.batch import SentenceBatch, expand_ranges

MAX_SUBWORDS = 512
_MAX_SUBWORDS_PER_WORD = 8
_UNSPACED_WORDS = {*",.;:!?)", "...", "n't", "'s", "'d", "'m", "'ll", "'re", "'ve"}


class SubwordFeaturizer:
    """Converts the segmenter's words to padded subword ids."""

    def __init__(self, name: str | Path) -> None:
        self.tokenizer = import_extra(
            "transformers", extra="distill"
        ).AutoTokenizer.from_pretrained(name)
        self._subwords: dict[str, list[int]] = {}
        template = self.tokenizer("a", return_special_tokens_mask=True)
        is_special = template["special_tokens_mask"]
        self._prefix = template["input_ids"][: is_special.index(0)]
        self._suffix = template["input_ids"][len(is_special) - is_special[::-1].index(0) :]

    def convert_batch(self, batch: SentenceBatch) -> list[NDArray]:
        """Return the ids, their attention mask, and the flat index of each word's first subword."""
        if new_words := list(set(batch.word_types).difference(self._subwords)):
            spaced = [word if word in _UNSPACED_WORDS else f" {word}" for word in new_words]
            encoded = self.tokenizer(spaced, add_special_tokens=False)["input_ids"]
            for word, ids in zip(new_words, encoded, strict=True):
                self._subwords[word] = ids[:_MAX_SUBWORDS_PER_WORD] or [self.tokenizer.pad_token_id]
        subwords = [self._subwords[word] for word in batch.word_types]
        type_counts = np.array(list(map(len, subwords)))
        counts = type_counts[batch.word_ids]
        # A sentence that would not fit keeps only the first subword of each word.
        max_count = MAX_SUBWORDS - len(self._prefix) - len(self._suffix)
        is_too_long = np.add.reduceat(counts, batch.sentence_starts) > max_count
        counts[np.repeat(is_too_long, batch.sentence_lengths)] = 1
        table = np.array([subword for ids in subwords for subword in ids])
        flat_ids = table[
            expand_ranges((type_counts.cumsum() - type_counts)[batch.word_ids], counts)
        ]

        lengths = np.add.reduceat(counts, batch.sentence_starts)
        ends = len(self._prefix) + lengths
        width = -(-(ends.max() + len(self._suffix)) // 8) * 8
        ids = np.full((len(lengths), width), self.tokenizer.pad_token_id)
        rows = np.arange(len(lengths))
        cells = expand_ranges(rows * width + len(self._prefix), lengths)
        ids.flat[cells] = flat_ids
        ids[:, : len(self._prefix)] = self._prefix
        for offset, subword in enumerate(self._suffix):
            ids[rows, ends + offset] = subword
        mask = np.arange(width) < (ends + len(self._suffix))[:, None]
        return [ids, mask, cells[counts.cumsum() - counts]]


class TransformerEncoder(Encoder):
    """`states` come from the last layer, and `word_vectors` from the middle one."""

    def __init__(self, name: str | Path) -> None:
        super().__init__()
        transformers = import_extra("transformers", extra="distill")
        transformers.logging.set_verbosity_error()
        # Half-precision weights would round small steps away.
        self.model: Any = transformers.AutoModel.from_pretrained(name).float()
        self.model.get_input_embeddings().requires_grad_(False)
        self.state_width = self.word_width = self.model.config.hidden_size

    def forward(
        self, ids: Tensor, mask: Tensor, firsts: Tensor, *, dropout: float = 0.0, **_: float
    ) -> Encoding:
        if self.model.training != (dropout > 0):
            self.model.train(dropout > 0)
        with torch.autocast("cuda", torch.bfloat16, enabled=ids.is_cuda):
            layers = self.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        states, vectors = (layers[i].flatten(0, 1)[firsts].float() for i in (-1, len(layers) // 2))
        sentence_indices = torch.arange(len(ids), device=ids.device)
        return Encoding(states, vectors, sentence_indices, states.new_full((len(ids),), torch.inf))
