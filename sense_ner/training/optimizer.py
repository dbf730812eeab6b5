"""A Thinc optimizer: Muon for the network's hidden matrices, and Adam for all other weights."""

from collections.abc import Generator
from typing import Any

from spacy.util import registry
from thinc.api import Optimizer, torch2xp, xp2torch
from torch import Tensor

from ..models.shim import ParameterKey
from .muon import compute_muon_step


class Muon(Optimizer):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.momenta: dict[ParameterKey, Tensor] = {}

    def __call__(self, key: Any, weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        if isinstance(key, ParameterKey) and key.is_hidden_weight:
            gradient_tensor = xp2torch(gradient)
            momentum = self.momenta.setdefault(key, gradient_tensor * 0)
            step = compute_muon_step(gradient_tensor, momentum)
            weights -= torch2xp(lr_scale * self.learn_rate * step)
            gradient *= 0  # Adam then applies only weight decay and averaging.
        return super().__call__(key, weights, gradient, lr_scale=lr_scale)


@registry.optimizers("sense_ner.Muon.v1")
def make_muon(
    learn_rate: float | Generator[float] = 0.001,
    *,
    L2: float = 0.05,
    grad_clip: float = 0.5,
    use_averages: bool = False,
) -> Optimizer:
    return Muon(learn_rate, L2=L2, grad_clip=grad_clip, use_averages=use_averages)
