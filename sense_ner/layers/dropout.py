"""Dropout with a cheaper mask."""

import torch
from torch import Tensor


def apply_dropout(values: Tensor, rate: float) -> Tensor:
    """Zero a fraction `rate` of `values`, rounded to 1/256, and scale up the rest.

    `functional.dropout` draws a random number for each value. Here one draw serves eight.
    """
    threshold = min(round(rate * 256), 255)
    if not threshold:
        return values
    draws = values.new_empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    random_bytes = draws.view(torch.uint8)[: values.numel()].view(values.shape)
    return values * (random_bytes >= threshold).to(values.dtype).mul_(256 / (256 - threshold))
