"""The role of a parameter, by which Muon selects the matrices that it orthogonalizes."""

from torch import nn


class HiddenLinear(nn.Linear):
    """A linear layer that is neither an embedding nor an output layer."""


def find_hidden_weights(network: nn.Module) -> set[nn.Parameter]:
    modules = (module for module in network.modules() if isinstance(module, HiddenLinear | nn.LSTM))
    return {weight for module in modules for weight in module.parameters() if weight.ndim == 2}
