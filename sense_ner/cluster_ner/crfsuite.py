"""Training with CRFsuite. Its weights are read back, so tagging does not need it."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..extras import import_extra
from ..text.batch import Ints
from .features import FeatureGroup, FeatureSet
from .model import LinearModel
from .scheme import Scheme
from .tokens import Tokens
from .trainer import Trainer, TrainerConfig

_ALGORITHMS = {"perceptron": "ap", "crf": "lbfgs"}
_TEMPERATURE = 0.3
"""Perceptron weights are divided by this times the mean feature count, giving log-odds."""


class CRFsuiteTrainer(Trainer):
    """Passes sequences to CRFsuite, with an integer id for each (feature, offset)."""

    def __init__(self, features: FeatureSet, scheme: Scheme) -> None:
        super().__init__(features, scheme)
        self._crfsuite = import_extra("pycrfsuite", extra="train")
        self._trainer = self._crfsuite.Trainer(verbose=False)
        self._token_count = self._feature_count = 0
        self._width = 2 * features.window_radius + 1

    def _store_batch(
        self, groups: list[FeatureGroup], tokens: Tokens, tags: Ints, sequences: Ints
    ) -> None:
        items = list(zip(*self._iter_attributes(groups, tokens), strict=True))
        for start, end in sequences.tolist():
            sequence = [list(chain.from_iterable(item)) for item in items[start:end]]
            self._token_count += len(sequence)
            self._feature_count += sum(map(len, sequence))
            self._trainer.append(sequence, list(map(str, tags[start:end].tolist())))

    def _iter_attributes(
        self, groups: Iterable[FeatureGroup], tokens: Tokens
    ) -> Iterator[list[list[bytes]]]:
        """For each group and offset, yield the CRFsuite attributes of each token."""
        for group in groups:
            feature_ids = self._assign_feature_ids(group)
            index = np.append(group.entries, -1)
            for offset in group.offsets:
                slot, width = offset + self.features.window_radius, self._width
                entries = [
                    [b"%d" % (n * width + slot) for n in entry] for entry in [*feature_ids, []]
                ]
                yield [entries[i] for i in index[tokens.find_neighbours(offset)].tolist()]

    def train_model(self, trainer_config: TrainerConfig) -> LinearModel:
        self._trainer.select(_ALGORITHMS[trainer_config.algorithm])
        self._trainer.set_params(
            {"max_iterations": trainer_config.iterations, "feature.possible_transitions": True}
            | (
                {"c1": trainer_config.l1, "c2": trainer_config.l2}
                if trainer_config.algorithm == "crf"
                else {}
            )
        )
        run_count, scale = 1, 1.0
        if trainer_config.algorithm == "perceptron":
            run_count = trainer_config.ensemble
            scale = run_count * _TEMPERATURE * self._feature_count / self._token_count
        transitions = np.zeros((len(self.scheme.tags),) * 2, dtype=np.float32)
        weights: Counter[tuple[str, str]] = Counter()
        for _ in range(run_count):
            model_info = self._train_once()
            weights.update(model_info.state_features)
            for (previous_tag, next_tag), weight in model_info.transitions.items():
                transitions[int(previous_tag), int(next_tag)] += weight

        keys = np.array([(int(a), int(tag)) for a, tag in weights], dtype=np.int64)
        attributes, tags = keys.reshape(-1, 2).T
        feature_ids, slots = np.divmod(attributes, self._width)
        values = np.array(list(weights.values()), dtype=np.float32)
        return self._build_model(transitions / scale, feature_ids, slots, tags, values / scale)

    def _train_once(self) -> Any:
        """Train once. A perceptron shuffles the sentences differently in each run."""
        with tempfile.TemporaryDirectory() as directory:
            path = str(Path(directory) / "model")
            self._trainer.train(path)
            tagger = self._crfsuite.Tagger()
            with tagger.open(path):
                return tagger.info()
