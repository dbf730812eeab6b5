"""The paper's v_m: an LSTM over a short window around each word."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .hidden import HiddenLinear
from .ragged import extract_windows


class WindowEncoder(nn.Module):
    """The cell is written out so that its input projection runs once for each word type.
    `nn.LSTM` would run it `size` times for each word."""

    def __init__(self, input_width: int, width: int, *, size: int) -> None:
        super().__init__()
        self.size = size
        self.input = HiddenLinear(input_width, 4 * width)
        self.recurrent = HiddenLinear(width, 4 * width, bias=False)

    def project_types(self, types: Tensor) -> Tensor:
        """(types, input_width) -> (types + 1, 4 * width). The last row is the padding."""
        return self.input(functional.pad(types, (0, 0, 0, 1)))

    def forward(self, projected: Tensor, word_ids: Tensor, lengths: Tensor) -> Tensor:
        """Return the last state of each word's window, (words, width)."""
        state = cell = projected.new_zeros(len(word_ids), self.recurrent.in_features)
        windows = extract_windows(word_ids, lengths, self.size, len(projected) - 1)
        for step, column in enumerate(windows.T.contiguous()):
            gates = projected.index_select(0, column)
            if step:
                gates = gates.addmm_(state, self.recurrent.weight.T)
            input_gate, forget_gate, output_gate, candidate = gates.sigmoid().chunk(4, dim=1)
            # 2 * sigmoid(x) - 1 is tanh(x / 2), so one call serves all four gates.
            cell = torch.addcmul(forget_gate * cell, input_gate, 2 * candidate - 1)
            state = output_gate * cell.tanh()
        return state
