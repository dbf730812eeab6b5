"""Word encodings that are reused from one batch to the next."""

import torch
from torch import Tensor

from .words import WordEncoder


class WordEncodingCache:
    """Replaces a `WordEncoder` in inference, while its weights do not change.

    It has a row for each word of the vocabulary, and encodes other words on every call. It is
    thread-safe: a word is marked as cached only after it is stored.
    """

    def __init__(self, encoder: WordEncoder) -> None:
        self.encoder = encoder
        self.is_cached = encoder.pretrained.new_zeros(len(encoder.pretrained), dtype=torch.bool)
        self.table = encoder.projection.weight.new_empty(len(self.is_cached), encoder.width)

    def __call__(self, vocab_ids: Tensor, word_bytes: Tensor) -> Tensor:
        [misses] = (~self.is_cached[vocab_ids]).nonzero(as_tuple=True)
        encodings = self.table.index_select(0, vocab_ids)
        if len(misses):
            new_ids = vocab_ids[misses]
            new_encodings = self.encoder(new_ids, word_bytes[misses], 0.0)
            encodings.index_copy_(0, misses, new_encodings)
            self.table.index_copy_(0, new_ids, new_encodings)
            self.is_cached[new_ids] = new_ids > 0
        return encodings
