"""The recurrence in the output layer: each prediction depends on the previous one."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .ragged import compute_offsets


class OutputRecurrence(nn.Module):
    """The paper's d_t = softmax(s_t + W d_(t-1)), where d_0 is zero."""

    def __init__(self, tag_count: int) -> None:
        super().__init__()
        # The initial weights encode that I continues its own label.
        weight = torch.zeros(tag_count, tag_count)
        for inside in range(2, tag_count, 2):
            weight[:, inside] = -2.0
            weight[inside - 1 : inside + 1, inside] = 2.0
        self.weight = nn.Parameter(weight)

    def forward(self, scores: Tensor, lengths: Tensor, gold_tags: Tensor | None = None) -> Tensor:
        """(words, tags) -> log d_t"""

        def compute_step(previous: Tensor, current: Tensor) -> Tensor:
            return current.addmm(previous.softmax(dim=1), self.weight)

        return _scan_sequences(compute_step, lambda x: x, scores, lengths).log_softmax(dim=1)


class TeacherForcedRecurrence(OutputRecurrence):
    """d_t = sum over j of d_(t-1)[j] softmax(s_t + W[j]), where d_0 is all O.

    In training, `gold_tags` replace d_(t-1). The network learns whether a mention continues given
    that it has begun, so the probability of a span is a product.
    """

    def forward(self, scores: Tensor, lengths: Tensor, gold_tags: Tensor | None = None) -> Tensor:
        def compute_step(previous: Tensor, current: Tensor) -> Tensor:
            return (previous[:, :, None] * current).sum(dim=1)

        conditional_probs = (scores[:, None] + self.weight).softmax(dim=2)
        if gold_tags is None:
            tags = _scan_sequences(compute_step, lambda x: x[:, 0], conditional_probs, lengths)
        else:
            inside = gold_tags[:, 1:].roll(1, dims=0).index_fill_(0, compute_offsets(lengths), 0)
            outside = (1 - inside.sum(dim=1, keepdim=True)).clamp(min=0)
            tags = compute_step(torch.cat([outside, inside], dim=1), conditional_probs)
        return (tags + 1e-20).log()


def _scan_sequences(
    compute_step: Callable[[Tensor, Tensor], Tensor],
    compute_first: Callable[[Tensor], Tensor],
    values: Tensor,
    lengths: Tensor,
) -> Tensor:
    """All sequences advance together, so the loop is as long as the longest one."""
    sorted_lengths, order = lengths.sort(descending=True, stable=True)
    steps = torch.arange(int(sorted_lengths[0]), device=values.device)[:, None]
    is_active = steps < sorted_lengths
    indices = (compute_offsets(lengths)[order] + steps)[is_active]
    first, *later = values.index_select(0, indices).split(is_active.sum(dim=1).tolist())
    outputs = [compute_first(first)]
    for current in later:
        outputs.append(compute_step(outputs[-1][: current.shape[0]], current))
    result = torch.cat(outputs)
    return torch.empty_like(result).index_copy(0, indices, result)
