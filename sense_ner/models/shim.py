"""The adapter between Thinc and the PyTorch network."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Optimizer, PyTorchShim, get_torch_default_device, torch2xp, xp2torch
from torch import nn

from ..layers.encoder import NetworkConfig, WindowLSTMEncoder
from ..layers.hidden import find_hidden_weights
from .serialization import deserialize_tagger, serialize_tagger
from .tagger import Tagger
from .threads import limit_threads_after_fork
from .vectors import WordVectors
from .vocabulary import Vocabulary


class ParameterKey(NamedTuple):
    """A parameter's key in a Thinc optimizer, with the role that Muon selects by."""

    shim_id: int
    name: str
    is_hidden_weight: bool


class TaggerShim(PyTorchShim):
    """Holds a `Tagger`, whose sizes are known only after initialization or loading."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(None)
        self.network_config = config
        self._tagger: Tagger | None = None
        limit_threads_after_fork()

    @property
    def is_built(self) -> bool:
        return self._tagger is not None

    @property
    def tagger(self) -> Tagger:
        if self._tagger is None:
            raise ValueError(
                "This sense_ner component has no weights. Train it, or take the trained one: "
                'nlp.add_pipe("sense_ner", source=spacy.load("en_sense_ner"))'
            )
        return self._tagger

    @tagger.setter
    def tagger(self, tagger: Tagger) -> None:
        self._tagger, self._model = tagger, tagger.network.to(get_torch_default_device())
        self.clear_word_cache()

    def clear_word_cache(self) -> None:
        if self._tagger:
            self._tagger.network.encoder.clear_cache()

    def get_word_vectors(self) -> WordVectors:
        """Return the pretrained vectors that the network was built on."""
        encoder, vocabulary = self.tagger.network.encoder, self.tagger.featurizer
        assert isinstance(encoder, WindowLSTMEncoder) and isinstance(vocabulary, Vocabulary)
        table = encoder.words.pretrained[1:].cpu().numpy().astype(np.float32)
        words, rows = list(vocabulary.word_to_id), np.flatnonzero(table.any(axis=1))
        return WordVectors([words[row] for row in rows.tolist()], table[rows])

    def finish_update(self, optimizer: Optimizer) -> None:
        for key, parameter in self._iter_parameters():
            if parameter.grad is not None:
                weights, _ = optimizer(key, torch2xp(parameter.data), torch2xp(parameter.grad))  # type: ignore[arg-type]
                # In place, because cuDNN needs an LSTM's weights to stay in one buffer.
                parameter.data.copy_(xp2torch(weights, device=parameter.device))
                parameter.grad = None
        self.clear_word_cache()

    def to_device(self, device_type: str, device_id: int) -> None:
        super().to_device(device_type, device_id)
        self.clear_word_cache()

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """Swap in the optimizer's averages. Thinc's own shim looks for them under other keys."""
        swapped = [
            (p, p.data.clone(), params[k]) for k, p in self._iter_parameters() if k in params
        ]
        for parameter, _, average in swapped:
            parameter.data.copy_(xp2torch(average, device=parameter.device))
        self.clear_word_cache()
        try:
            yield
        finally:
            for parameter, original, _ in swapped:
                parameter.data.copy_(original)
            self.clear_word_cache()

    def to_bytes(self) -> bytes:
        return serialize_tagger(self.tagger) if self.is_built else b""

    def from_bytes(self, bytes_data: bytes) -> TaggerShim:
        self._tagger = self._model = None
        if bytes_data:
            self.tagger = deserialize_tagger(bytes_data, self.network_config)
        return self

    def _iter_parameters(self) -> Iterator[tuple[ParameterKey, nn.Parameter]]:
        if self._tagger:
            hidden_weights = find_hidden_weights(self._tagger.network)
            for name, parameter in self._tagger.network.named_parameters():
                yield ParameterKey(self.id, name, parameter in hidden_weights), parameter
