"""The registered Thinc architecture."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spacy.util import registry
from thinc.api import Model

from ..layers.encoder import NetworkConfig
from ..text.segmenter import Segmentation
from .loss import LOSS_SCALE
from .prediction import predict_mentions
from .shim import TaggerShim
from .tagger import DecodingConfig
from .targets import LabelledBatch


class PredictionInput(NamedTuple):
    segmentation: Segmentation
    labels: Sequence[str]
    config: DecodingConfig


TaggerModel = Model[PredictionInput | LabelledBatch, Any]
"""Maps a `PredictionInput` to each text's predictions, and a `LabelledBatch` to its loss."""


@registry.architectures("sense_ner.WindowLSTM.v1")
def build_window_lstm(
    *,
    word_width: int = 128,
    tuned_width: int = 32,
    char_width: int = 32,
    window_size: int = 5,
    window_width: int = 32,
    sentence_depth: int = 2,
    sentence_width: int = 96,
    output_recurrence: bool = True,
    teacher_forcing: bool = False,
    gate_width: int = 32,
    attribute_depth: int = 1,
    attribute_width: int = 64,
    modernize_spelling: bool = False,
) -> Model:
    """The window LSTM. docs/training.md describes the settings."""
    config = NetworkConfig(**locals())
    required = "word_width window_size window_width sentence_width attribute_depth attribute_width"
    for name in required.split():
        if (value := getattr(config, name)) < 1:
            raise ValueError(f"{name} must be at least 1, got {value}")
    return Model("window_lstm", _forward, shims=[TaggerShim(config)], attrs={"dropout_rate": 0.0})


def get_shim(model: TaggerModel) -> TaggerShim:
    [shim] = model.shims
    assert isinstance(shim, TaggerShim)
    return shim


def _forward(
    model: TaggerModel, inputs: PredictionInput | LabelledBatch, is_train: bool
) -> tuple[Any, Callable[[float], None]]:
    tagger = get_shim(model).tagger
    if isinstance(inputs, PredictionInput):
        return predict_mentions(tagger, *inputs), lambda _: None
    loss = tagger.compute_loss(inputs, model.attrs["dropout_rate"] if is_train else 0.0)
    return loss.item(), lambda d_loss: (loss * (d_loss * LOSS_SCALE)).backward()
