"""The paper's v_s: a bidirectional LSTM over each sentence."""

import heapq

import torch
from torch import Tensor, nn
from torch.nn import functional

from .dropout import apply_dropout
from .ragged import expand_ranges

MAX_CPU_BATCH_SIZE = 64
STEP_MULTIPLE = 16
"""torch compiles and caches a kernel for each input shape, so step counts are rounded up."""
RESET_GATE_BIAS = -40.0


class SentenceEncoder(nn.Module):
    """A stacked bidirectional LSTM.

    torch's fused kernel needs a rectangular input, so sentences are packed into sequences of
    similar length. A separator step follows each sentence. Its reset feature, the last input of
    each layer, adds `RESET_GATE_BIAS` to the input and forget gates, which zeroes the cell state.
    """

    def __init__(self, input_width: int, width: int, *, depth: int) -> None:
        super().__init__()
        input_widths = [input_width] + [2 * width] * (depth - 1)
        self.layers = nn.ModuleList(
            nn.LSTM(layer_width + 1, width, bidirectional=True) for layer_width in input_widths
        )
        self.restore_reset_weights()

    def restore_reset_weights(self) -> None:
        """Set the weights of the reset feature, which are constants that an optimizer decays."""
        for layer in self.layers:
            for weight in layer.weight_ih_l0, layer.weight_ih_l0_reverse:
                assert isinstance(weight, Tensor)
                weight.data[:, -1] = 0.0
                weight.data[: len(weight) // 2, -1] = RESET_GATE_BIAS

    def forward(self, types: Tensor, word_ids: Tensor, lengths: Tensor, dropout: float) -> Tensor:
        """Encode the words `types[word_ids]`. Returns (words, 2 * width)."""
        if torch.is_grad_enabled():
            self.restore_reset_weights()
        max_batch_size = MAX_CPU_BATCH_SIZE if types.is_cpu else len(lengths)
        starts, step_count, batch_size = _pack_sequences(lengths.tolist(), max_batch_size)
        positions = expand_ranges(lengths.new_tensor(starts), lengths)
        cells = positions % step_count * batch_size + positions // step_count
        packed_ids = word_ids.new_full((step_count * batch_size,), len(types))
        packed_ids.index_copy_(0, cells, word_ids)
        reset_mask = (packed_ids == len(types)).to(types.dtype)[:, None]

        states = functional.pad(types, (0, 0, 0, 1)).index_select(0, packed_ids)
        for layer in self.layers:
            inputs = torch.cat([apply_dropout(states, dropout), reset_mask], dim=1)
            states = layer(inputs.view(step_count, batch_size, -1))[0].flatten(0, 1)
        return states.index_select(0, cells)


def _pack_sequences(lengths: list[int], max_batch_size: int) -> tuple[list[int], int, int]:
    """Return each sentence's start in the concatenated sequences, their length and their count."""
    batch_size = min(max_batch_size, 1 << (sum(lengths) // max(lengths)).bit_length() - 1)
    heap, slots = [(0, sequence) for sequence in range(batch_size)], [(0, 0)] * len(lengths)
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        step, sequence = slots[index] = heap[0]
        heapq.heapreplace(heap, (step + lengths[index] + 1, sequence))
    step_count = -((1 - max(heap)[0]) // STEP_MULTIPLE) * STEP_MULTIPLE
    return [sequence * step_count + step for step, sequence in slots], step_count, batch_size
