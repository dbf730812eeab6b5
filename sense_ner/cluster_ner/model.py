"""A trained linear model: it scores and tags tokens with numpy alone."""

from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

import numpy as np
import safetensors.numpy

from ..text.batch import Floats, Ints
from .context import compute_agreement
from .decoder import LinearChainDecoder
from .features import FeatureGroup, FeatureSet
from .lexicon import Lexicon
from .scheme import Scheme
from .tokens import Tokens

_AGREEMENT_WEIGHT = 4.0
"""The log-odds that a label gains if all other occurrences of the name have it."""


class LinearModel:
    """`arrays` has each tag's `prior`, the `transitions` (from, to) and the features' weights.

    Those are sparse, as four lists of one length: `feature` (an index into `names`), the `offset`
    from the token, `tag` and `weight`.
    """

    def __init__(
        self, features: FeatureSet, scheme: Scheme, names: list[str], arrays: dict[str, np.ndarray]
    ) -> None:
        self.features = features
        self.scheme = scheme
        self.arrays = arrays
        self._feature_ids = {name: index for index, name in enumerate(names)}
        self._decoder = LinearChainDecoder(arrays["transitions"], scheme.constraints)

        # Row 0 of the weights is zero, and the last feature stands for all unknown ones.
        slots = np.zeros((2 * features.window_radius + 1, len(names) + 1), dtype=np.int32)
        weight_indices = arrays["offset"] + features.window_radius, arrays["feature"]
        slots[weight_indices] = 1
        slots *= slots.cumsum(dtype=np.int32).reshape(slots.shape)
        self._rows = slots
        self._weights = np.zeros((slots.max() + 1, len(scheme.tags)), dtype=np.float32)
        self._weights[slots[weight_indices], arrays["tag"]] = arrays["weight"]

    def predict_tags(self, tokens: Tokens, recall_bias: float = 0.0) -> tuple[Ints, np.ndarray]:
        """Return each token's tag and the probability of that tag. The bias lowers O's score."""
        scores = self._compute_scores(self.features.iter_groups(tokens), tokens)
        scores[:, 0] -= recall_bias
        tags = np.zeros(len(tokens), dtype=np.int64)
        self._decoder.decode_tags(scores, tokens.starts, tokens.lengths, tags)
        if "memory" in self.features.names:
            self._apply_memory(scores, tokens, tags)
        marginals = self._decoder.compute_marginals(scores, tokens.starts, tokens.lengths)
        if "agreement" in self.features.names:
            label_matrix = self.scheme.label_matrix
            scores += (
                _AGREEMENT_WEIGHT
                * compute_agreement(tokens, marginals @ label_matrix)
                @ label_matrix.T
            )
            self._decoder.decode_tags(scores, tokens.starts, tokens.lengths, tags)
            marginals = self._decoder.compute_marginals(scores, tokens.starts, tokens.lengths)
        return tags, marginals[np.arange(len(tags)), tags]

    def _apply_memory(self, scores: Floats, tokens: Tokens, tags: Ints) -> None:
        """Decode again each sentence whose memory has changed, until none has.

        Memory depends only on earlier sentences, so this converges to sequential decoding.
        """
        previous_occurrences, base_scores = tokens.find_previous_occurrences(), scores.copy()
        previous_tags = np.full(len(tokens), -1)
        [table] = self._build_score_tables(
            self.features.make_memory_group(self.scheme.tags, previous_tags)
        )
        while len(
            changed := np.flatnonzero(
                (previous_occurrences >= 0) & (tags[previous_occurrences] != previous_tags)
            )
        ):
            previous_tags[changed] = tags[previous_occurrences[changed]]
            scores[changed] = base_scores[changed] + table[previous_tags[changed]]
            changed_sentences = np.unique(tokens.sentences[changed])
            self._decoder.decode_tags(
                scores, tokens.starts[changed_sentences], tokens.lengths[changed_sentences], tags
            )

    def _compute_scores(self, groups: Iterable[FeatureGroup], tokens: Tokens) -> Floats:
        scores = np.tile(self.arrays["prior"], (len(tokens), 1))
        for group in groups:
            index = np.append(group.entries, -1)
            for offset, table in zip(group.offsets, self._build_score_tables(group), strict=True):
                scores += table.take(index[tokens.find_neighbours(offset)], axis=0)
        return scores

    def _build_score_tables(self, group: FeatureGroup) -> list[Floats]:
        """For each offset, the summed weights of each entry's features, then a row of zeros."""
        names = chain(chain.from_iterable(group.features), [""])
        feature_ids = np.fromiter(map(self._feature_ids.get, names, repeat(-1)), np.int64)
        sizes = np.array([*map(len, group.features), 0])
        # Short entries are padded with the unknown feature.
        columns = np.arange(max(sizes.max(), 1))[:, None]
        padded = feature_ids[np.where(columns < sizes, sizes.cumsum() - sizes + columns, -1)]
        return [
            self._weights.take(
                self._rows[offset + self.features.window_radius][padded], axis=0
            ).sum(axis=0)
            for offset in group.offsets
        ]

    def to_dict(self) -> dict[str, Any]:
        """Strings, numbers and safetensors bytes, for msgpack."""
        return {
            "features": list(self.features.names),
            "window": self.features.window,
            "lexicons": [
                {"clusters": lexicon.clusters, "prefixes": lexicon.prefixes}
                for lexicon in self.features.lexicons
            ],
            "scheme": self.scheme.name,
            "labels": self.scheme.labels,
            "names": list(self._feature_ids),
            "arrays": safetensors.numpy.save(self.arrays),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> LinearModel:
        lexicons = [Lexicon(item["clusters"], item["prefixes"]) for item in saved["lexicons"]]
        return cls(
            FeatureSet(saved["features"], saved["window"], lexicons),
            Scheme(saved["scheme"], saved["labels"]),
            saved["names"],
            safetensors.numpy.load(saved["arrays"]),
        )
