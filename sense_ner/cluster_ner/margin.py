"""An averaged perceptron with a margin and dropout, neither of which CRFsuite has."""

from itertools import chain

import numpy as np

from ..text.batch import Ints
from .features import FeatureGroup, FeatureSet
from .model import LinearModel
from .scheme import Scheme
from .tokens import Tokens
from .trainer import Trainer, TrainerConfig

_TEMPERATURE = 0.5
"""Weights are divided by this times the margin, giving log-odds."""
_DROPOUT_MASK_LENGTH = 1_000_003
"""Length of the feature dropout mask, sampled once per epoch and indexed cyclically."""


class MarginPerceptronTrainer(Trainer):
    """Stores an entry id for each token and group. Entry 0 has no features."""

    def __init__(self, features: FeatureSet, scheme: Scheme) -> None:
        super().__init__(features, scheme)
        self._entry_sizes, self._entry_features = [0], list[np.ndarray]()
        self._batches: list[tuple[np.ndarray, ...]] = []
        self._layout: list[FeatureGroup] = []
        self._token_count = self._feature_count = self._slot_count = 0

    def _store_batch(
        self, groups: list[FeatureGroup], tokens: Tokens, tags: Ints, sequences: Ints
    ) -> None:
        entries = np.zeros((len(tokens), len(groups)), dtype=np.int32)
        for column, group in enumerate(groups):
            sizes = list(map(len, group.features))
            entries[:, column] = np.where(
                group.entries < 0, 0, group.entries + len(self._entry_sizes)
            )
            self._entry_sizes += sizes
            self._entry_features.append(
                np.fromiter(chain.from_iterable(self._assign_feature_ids(group)), np.int32)
            )
            self._slot_count += len(np.unique(self._entry_features[-1])) * len(group.offsets)
            for offset in group.offsets:
                neighbour_entries = np.append(group.entries, -1)[tokens.find_neighbours(offset)]
                self._feature_count += np.append(sizes, 0)[neighbour_entries].sum()
        self._batches.append((entries, tags, sequences + self._token_count, tokens.lengths))
        self._token_count += len(tokens)
        self._layout = groups

    def train_model(self, trainer_config: TrainerConfig) -> LinearModel:
        """The margin is the mean number of features of a token."""
        from .margin_loop import TrainingData, Weights, train_epoch

        entries, tags, sequences, lengths = map(np.concatenate, zip(*self._batches, strict=True))
        radius, tag_count = self.features.window_radius, len(self.scheme.tags)
        data = TrainingData(
            templates=np.array(
                [(i, offset) for i, g in enumerate(self._layout) for offset in g.offsets]
            ),
            entry_offsets=np.cumsum([0, *self._entry_sizes]),
            feature_ids=np.concatenate(self._entry_features),
            sentences=np.repeat(np.arange(len(lengths)), lengths),
            tags=tags.astype(np.int64),
        )
        max_row_count = tag_count + min(self._slot_count, len(self._feature_ids) * (2 * radius + 1))
        # Pages are not allocated until they are written, and most features never get a weight.
        state = Weights(
            rows=np.zeros((len(self._feature_ids), 2 * radius + 1), dtype=np.int32),
            current=np.zeros((max_row_count, tag_count), dtype=np.float32),
            step_weighted_updates=np.zeros((max_row_count, tag_count), dtype=np.float32),
        )
        margin, rng = max(self._feature_count / self._token_count, 1), np.random.default_rng(0)
        sources = np.array([group.source for group in self._layout])
        step, row_count = 1, tag_count
        for _ in range(trainer_config.iterations):
            active_entries = entries.copy()
            for source in sorted(set(sources) - {""}):
                active_entries[
                    np.ix_(
                        rng.random(len(active_entries)) < trainer_config.dropout, sources == source
                    )
                ] = 0
            dropout_mask, order = (
                rng.random(_DROPOUT_MASK_LENGTH) >= trainer_config.dropout,
                rng.permutation(sequences),
            )
            step, row_count = train_epoch(
                data,
                active_entries,
                order,
                dropout_mask,
                self.scheme.constraints,
                margin,
                state,
                step,
                row_count,
            )

        mean = (state.current[:row_count] - state.step_weighted_updates[:row_count] / step) / (
            _TEMPERATURE * margin
        )
        feature_ids, slots = np.nonzero(state.rows)
        table = mean[state.rows[feature_ids, slots]]
        pairs, tag_indices = np.nonzero(table)
        return self._build_model(
            mean[:tag_count],
            feature_ids[pairs],
            slots[pairs],
            tag_indices,
            table[pairs, tag_indices],
        )
