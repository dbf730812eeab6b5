"""Muon (Jordan et al., 2024): momentum that is orthogonalized before each step."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
_ADAM_STEP_SIZE = 0.2
"""The typical size of an Adam step, in learning rates. Matching it lets one rate serve both."""


def compute_muon_step(gradient: Tensor, momentum: Tensor) -> Tensor:
    """Update `momentum` in place, and return the step for a learning rate of 1."""
    momentum.lerp_(gradient, 1 - MOMENTUM)
    scale = _ADAM_STEP_SIZE * max(gradient.shape[-2:]) ** 0.5
    return scale * orthogonalize_matrix(gradient.lerp(momentum, MOMENTUM))


def orthogonalize_matrix(matrix: Tensor) -> Tensor:
    """Bring the singular values of the last two dimensions near 1, in five Newton-Schulz steps."""
    if matrix.shape[-2] > matrix.shape[-1]:
        return orthogonalize_matrix(matrix.mT).mT
    matrix = matrix / (torch.linalg.matrix_norm(matrix, keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.mT
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


class TorchMuon(torch.optim.Optimizer):
    """Muon in float32. `torch.optim.Muon` computes in bfloat16, which most CPUs emulate slowly."""

    def __init__(self, weights: Iterable[nn.Parameter], lr: float, weight_decay: float) -> None:
        # Matrices of one shape form a group, and are orthogonalized in one batch.
        groups: dict[torch.Size, list[nn.Parameter]] = {}
        for weight in weights:
            groups.setdefault(weight.shape, []).append(weight)
        defaults = {"lr": lr, "weight_decay": weight_decay}
        super().__init__([{"params": group} for group in groups.values()], defaults)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            gradients = torch.stack([w * 0 if w.grad is None else w.grad for w in weights])
            state = self.state[weights[0]]
            if "momentum" not in state:
                state["momentum"] = torch.zeros_like(gradients)
            steps = compute_muon_step(gradients, state["momentum"])
            for weight, step in zip(weights, steps, strict=True):
                if weight.grad is not None:
                    weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                        step, alpha=group["lr"]
                    )
