"""A cheap classifier of whether a sentence contains a mention."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .dropout import apply_dropout
from .hidden import HiddenLinear
from .ragged import extract_windows, get_bucket_size


class SentenceFilter(nn.Module):
    """One convolution over neighboring words, max-pooled over the sentence."""

    def __init__(self, input_width: int, width: int, *, window_size: int = 5) -> None:
        super().__init__()
        self.window_size = window_size
        self.input = HiddenLinear(input_width, window_size * width)
        self.output = nn.Linear(width, 1)

    def forward(self, types: Tensor, word_ids: Tensor, lengths: Tensor, dropout: float) -> Tensor:
        """Return a logit for each sentence."""
        # The table has a row for each type at each window position. A window sums its rows.
        table = self.input(functional.pad(types, (0, 0, 0, 1))).view(-1, self.output.in_features)
        windows = extract_windows(word_ids, lengths, self.window_size, len(types))
        positions = torch.arange(self.window_size, device=word_ids.device)
        buckets = windows.mul_(self.window_size).add_(positions).split(get_bucket_size(word_ids))
        sums = (functional.embedding_bag(rows, table, mode="sum") for rows in buckets)
        logits = torch.cat([self.output(apply_dropout(s.relu_(), dropout))[:, 0] for s in sums])
        return logits.new_full((len(lengths),), -torch.inf).scatter_reduce(
            0, torch.repeat_interleave(lengths), logits, "amax"
        )
