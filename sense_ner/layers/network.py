"""An encoder and the heads that share it."""

import torch
from torch import Tensor, nn

from .attribute_head import AttributeHead
from .encoder import Encoder
from .tag_head import TagHead


class Network(nn.Module):
    def __init__(
        self, encoder: Encoder, tag_head: TagHead, attribute_head: AttributeHead | None = None
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.tag_head = tag_head
        self.attribute_head = attribute_head

    def to_tensor(self, array: object) -> Tensor:
        """Return a NumPy array as a tensor on the network's device."""
        return torch.as_tensor(array, device=self.tag_head.output.weight.device)
