"""The configuration and base class of the training algorithms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..text.batch import Ints
from ..text.bio import MISSING_TAG
from .features import FeatureGroup, FeatureSet
from .model import LinearModel
from .scheme import Scheme
from .tokens import Tokens

ALGORITHMS = ("margin", "perceptron", "crf")
_UNSEEN_TAG_SCORE = -1000.0
"""The score of a tag that does not occur in the training data."""


@dataclass(frozen=True)
class TrainerConfig:
    """`l1` and `l2` are for "crf", `ensemble` for "perceptron" and `dropout` for "margin"."""

    algorithm: str
    iterations: int
    l1: float
    l2: float
    ensemble: int = 1
    dropout: float = 0.0

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise ValueError(
                f"algorithm must be one of {', '.join(ALGORITHMS)}, not {self.algorithm!r}"
            )
        for name, minimum in ("iterations", 1), ("ensemble", 1), ("l1", 0), ("l2", 0):
            if (value := getattr(self, name)) < minimum:
                raise ValueError(f"{name} must be at least {minimum}, got {value}")
        if not 0 <= self.dropout < 1:
            raise ValueError(f"dropout must be at least 0 and under 1, not {self.dropout}")


class Trainer(ABC):
    """Collects batches of tagged tokens, then trains on them all."""

    def __init__(self, features: FeatureSet, scheme: Scheme) -> None:
        self.features = features
        self.scheme = scheme
        self._feature_ids: dict[str, int] = {}
        self._prior = np.full(len(scheme.tags), _UNSEEN_TAG_SCORE, dtype=np.float32)

    def add_batch(self, tokens: Tokens, tags: Ints) -> None:
        """Tokens with a MISSING_TAG tag are context only: the sequence is cut around them."""
        groups = list(self.features.iter_groups(tokens))
        if "memory" in self.features.names:
            previous_tags = np.append(tags, MISSING_TAG)[tokens.find_previous_occurrences()]
            groups.append(self.features.make_memory_group(self.scheme.tags, previous_tags))
        is_annotated = tags != MISSING_TAG
        is_continuation = is_annotated & np.append(is_annotated, False)[tokens.find_neighbours(-1)]
        starts = np.flatnonzero(is_annotated & ~is_continuation)
        ends = np.flatnonzero(is_annotated & ~np.append(is_continuation[1:], False)) + 1
        self._prior[tags[is_annotated]] = 0
        self._store_batch(groups, tokens, tags, np.stack([starts, ends], axis=1))

    @abstractmethod
    def _store_batch(
        self, groups: list[FeatureGroup], tokens: Tokens, tags: Ints, sequences: Ints
    ) -> None:
        """Store a batch. Each row of `sequences` is the start and end of a training sequence."""

    @abstractmethod
    def train_model(self, trainer_config: TrainerConfig) -> LinearModel: ...

    def _assign_feature_ids(self, group: FeatureGroup) -> list[list[int]]:
        ids = self._feature_ids
        return [[ids.setdefault(name, len(ids)) for name in entry] for entry in group.features]

    def _build_model(
        self,
        transitions: np.ndarray,
        feature_ids: Ints,
        slots: Ints,
        tags: Ints,
        weights: np.ndarray,
    ) -> LinearModel:
        """The arrays are parallel. A slot is a feature's offset plus the window radius."""
        used_ids, features = np.unique(feature_ids, return_inverse=True)
        arrays: dict[str, np.ndarray] = {
            "prior": self._prior,
            "transitions": transitions.astype(np.float32),
            "feature": features.astype(np.int32),
            "offset": (slots - self.features.window_radius).astype(np.int8),
            "tag": tags.astype(np.int32),
            "weight": weights.astype(np.float32),
        }
        names = list(self._feature_ids)
        return LinearModel(
            self.features, self.scheme, [names[i] for i in used_ids.tolist()], arrays
        )
