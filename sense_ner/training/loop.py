"""A training loop on arrays, for jobs that are too large or too short for `spacy train`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim import AdamW, Optimizer

from ..files.atomic import write_atomically
from ..layers.hidden import find_hidden_weights
from ..layers.network import Network
from ..models.loss import LOSS_SCALE
from ..models.tagger import Tagger
from ..models.targets import LabelledBatch
from ..text.batch import Floats, group_by_length
from .muon import TorchMuon

CHECKPOINT_STEPS = 1000
_WARMUP_FRACTION = 0.04
_MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    step_count: int
    learn_rate: float
    """The peak of a linear warm-up and a linear decay to zero."""
    encoder_learn_rate: float | None = None
    """The encoder's own rate, if it is pretrained and needs a lower one."""
    weight_decay: float = 0.05
    dropout: float = 0.1
    seed: int = 0


def iter_epoch(
    data: LabelledBatch,
    batch_words: int,
    rng: np.random.Generator,
    *,
    weights: Floats | None = None,
    length_noise: float = np.inf,
) -> Iterator[LabelledBatch]:
    """Yield shuffled batches, in which sentence i occurs `weights[i]` times on average.

    With a finite `length_noise`, a batch holds sentences whose log lengths differ by about that.
    """
    lengths = data.sentences.sentence_lengths
    counts = 1 if weights is None else (weights + rng.random(len(lengths))).astype(np.int64)
    order = rng.permutation(np.repeat(np.arange(len(lengths)), counts))
    if length_noise < np.inf:
        order = order[np.argsort(np.log(lengths[order]) + rng.uniform(0, length_noise, len(order)))]
    groups = group_by_length(lengths[order], batch_words)
    for index in rng.permutation(len(groups)):
        yield data.select_sentences(order[groups[index]])


def train_tagger(
    tagger: Tagger,
    batches: Iterable[LabelledBatch],
    config: TrainingConfig,
    *,
    checkpoint_path: Path | None = None,
    on_step: Callable[[int], object] = lambda step: None,
) -> None:
    """Train in place on the first `config.step_count` batches.

    If `checkpoint_path` exists, training resumes from it, and `batches` must be the same as before.
    """
    network = tagger.network
    device = network.tag_head.output.weight.device
    optimizers = _create_optimizers(network, config)
    first_step = _restore_checkpoint(checkpoint_path, network, optimizers)
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        for step, batch in islice(enumerate(batches), first_step, config.step_count):
            torch.manual_seed(config.seed * config.step_count + step)
            loss = tagger.compute_loss(batch, config.dropout)
            (loss * LOSS_SCALE).backward()
            nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
            progress = (step + 1) / (config.step_count + 1)
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    peak_rate = group.setdefault("peak_lr", group["lr"])
                    group["lr"] = peak_rate * min(progress / _WARMUP_FRACTION, 1 - progress)
                optimizer.step()
                optimizer.zero_grad()
            network.encoder.clear_cache()
            if checkpoint_path and (step + 1) % CHECKPOINT_STEPS == 0:
                _save_checkpoint(checkpoint_path, step + 1, network, optimizers)
            on_step(step + 1)


def _create_optimizers(network: Network, config: TrainingConfig) -> list[Optimizer]:
    hidden_weights, encoder_parameters = (
        find_hidden_weights(network),
        set(network.encoder.parameters()),
    )
    optimizers: list[Optimizer] = []
    for is_encoder in True, False:
        rate = config.learn_rate
        if is_encoder and config.encoder_learn_rate is not None:
            rate = config.encoder_learn_rate
        parameters = [
            parameter
            for parameter in network.parameters()
            if parameter.requires_grad and (parameter in encoder_parameters) == is_encoder
        ]
        if hidden := [parameter for parameter in parameters if parameter in hidden_weights]:
            optimizers.append(TorchMuon(hidden, rate, config.weight_decay))
        if others := [parameter for parameter in parameters if parameter not in hidden_weights]:
            optimizers.append(AdamW(others, rate, weight_decay=config.weight_decay, fused=True))
    return optimizers


def _save_checkpoint(path: Path, step: int, network: Network, optimizers: list[Optimizer]) -> None:
    states = [optimizer.state_dict() for optimizer in optimizers]
    with write_atomically(path) as temporary_path:
        torch.save(
            {"step": step, "network": network.state_dict(), "optimizers": states}, temporary_path
        )


def _restore_checkpoint(path: Path | None, network: Network, optimizers: list[Optimizer]) -> int:
    """Return the number of completed steps."""
    if path is None or not path.exists():
        return 0
    state = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(state["network"])
    for optimizer, optimizer_state in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(optimizer_state)
    return state["step"]
