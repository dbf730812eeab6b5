"""The features that depend on a word alone."""

import torch
from torch import Tensor, nn

from .dropout import apply_dropout
from .hidden import HiddenLinear

QUANTIZATION_SCALE = 1 / 32
"""The value of one int8 step in the table of pretrained vectors."""


class CharacterEncoder(nn.Module):
    """The paper's v_ca: a convolution over a word's bytes."""

    def __init__(self, width: int, *, byte_width: int = 16) -> None:
        super().__init__()
        self.embedding = nn.Embedding(256, byte_width)
        self.convolution = nn.Linear(3 * byte_width, width)

    def forward(self, word_bytes: Tensor) -> Tensor:
        """(types, bytes) -> (types, width)"""
        trigrams = self.embedding(word_bytes.long().unfold(1, 3, 1)).flatten(2)
        return torch.tanh(self.convolution(trigrams).amax(dim=1))


class WordEncoder(nn.Module):
    """Combines a word's pretrained vector, its trainable embedding and its character features.

    Row 0 of both tables is the unknown word. The pretrained table is frozen and stored as int8.
    Only its first `tuned_count` rows have a trainable embedding.
    """

    pretrained: Tensor

    def __init__(
        self, pretrained: Tensor, *, tuned_count: int, tuned_width: int, char_width: int, width: int
    ) -> None:
        super().__init__()
        self.width = width + char_width
        self.register_buffer("pretrained", pretrained)
        self.trainable_embedding = nn.Parameter(torch.zeros(tuned_count, tuned_width))
        self.characters = CharacterEncoder(char_width) if char_width else None
        self.projection = HiddenLinear(pretrained.shape[1] + tuned_width + char_width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, vocab_ids: Tensor, word_bytes: Tensor, dropout: float) -> Tensor:
        """Return each word's vector followed by its v_ca, (types, width + char_width)."""
        tuned_ids = vocab_ids * (vocab_ids < len(self.trainable_embedding))
        if dropout:
            # Word dropout trains the network for unknown words.
            random_values = torch.rand(len(vocab_ids), device=vocab_ids.device)
            tuned_ids = tuned_ids * (random_values > dropout / 2)
            vocab_ids = vocab_ids * (random_values > dropout / 16)
        pretrained = self.pretrained.index_select(0, vocab_ids).float().mul_(QUANTIZATION_SCALE)
        char_features = self.characters(word_bytes) if self.characters else pretrained[:, :0]
        tuned = self.trainable_embedding.index_select(0, tuned_ids)
        features = apply_dropout(torch.cat([pretrained, tuned, char_features], dim=1), dropout / 2)
        return torch.cat([self.norm(self.projection(features)), char_features], dim=1)
