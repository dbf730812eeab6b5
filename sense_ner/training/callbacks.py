"""Callbacks that `spacy train` runs before initialization and before saving."""

from collections.abc import Callable

import torch
from spacy.language import Language
from spacy.util import registry

RESUMED_LEARN_RATE = 0.001


@registry.callbacks("sense_ner.use_threads.v1")
def make_use_threads(count: int) -> Callable[[Language], None]:
    """Return a callback that calls `torch.set_num_threads(count)` before initialization.

    With `count` > 1, throughput drops under CPU contention.
    """

    def prepare_initialization(nlp: Language) -> None:
        torch.set_num_threads(count)
        # Under `spacy debug data`, `nlp.initialize` builds the optimizer from a config that is not
        # interpolated, and fails on a schedule with `total_steps = ${training.max_steps}`.
        nlp.config["training"]["optimizer"] = nlp.config.interpolate()["training"]["optimizer"]

    return prepare_initialization


@registry.callbacks("sense_ner.settle_optimizer.v1")
def make_settle_optimizer() -> Callable[[Language], Language]:
    return replace_schedule_with_constant_rate


def replace_schedule_with_constant_rate(nlp: Language) -> Language:
    """Save a constant learning rate in place of a schedule, for `nlp.resume_training`.

    A loop of `nlp.update` never advances a schedule, so after a warm-up from zero it would learn
    nothing.
    """
    optimizer = nlp.config["training"]["optimizer"]
    if isinstance(optimizer.get("learn_rate"), dict):
        optimizer["learn_rate"] = RESUMED_LEARN_RATE
    return nlp
