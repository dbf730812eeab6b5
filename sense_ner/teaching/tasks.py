"""The two teaching tasks: new labels for a copy of an encoder, and more data for known labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from ..models.tagger import Tagger
from ..models.targets import LabelledBatch
from ..text.batch import Floats, SentenceBatch
from ..training.teacher import label_sentences
from .networks import copy_tagger, predict_mean_tags, replace_labels
from .relevance import fit_relevance

NEGATIVE_FRACTION = 0.9
"""The least relevant fraction of the background sentences, which are negatives for a new label."""
CANDIDATE_RECALL = 0.8
"""A corpus sentence is a candidate if it is as relevant as this fraction of the positives."""
SHARPENING_EXPONENT = 1.5


class Hyperparameters(NamedTuple):
    learn_rate: float
    dropout: float
    background_ratio: float
    """Words of background for each other word in a batch."""


class Task(Protocol):
    initial_tagger: Tagger
    background: LabelledBatch
    member_settings: Sequence[Hyperparameters]
    """The members take these in rotation."""
    final_settings: Hyperparameters
    """For self-training on a corpus."""

    def predict_filter(self, batch: SentenceBatch) -> Floats:
        """Return the probability that each corpus sentence is worth a pseudo-label."""

    def compute_pseudo_labels(
        self, members: Sequence[Tagger], batch: SentenceBatch, threshold: float
    ) -> Floats:
        """Return the tag distribution that the final tagger learns for each word.

        `threshold` is the one at which the members were most accurate.
        """


class NewLabelTask:
    # Negatives from the background prevent false positives on other kinds of text, and cost
    # recall on the labelled kind, so only some members train on them.
    member_settings: Sequence[Hyperparameters] = (
        Hyperparameters(learn_rate=0.015, dropout=0.35, background_ratio=0.0),
        Hyperparameters(learn_rate=0.015, dropout=0.35, background_ratio=0.2),
    )
    final_settings = Hyperparameters(learn_rate=0.012, dropout=0.3, background_ratio=0.18)

    def __init__(self, base: Tagger, data: LabelledBatch, background: SentenceBatch) -> None:
        label_count = data.tags.shape[1] // 2
        self.initial_tagger = replace_labels(base, label_count)
        self._relevance = fit_relevance(base, data, background)
        has_mention = np.maximum.reduceat(
            data.tags[:, 1:].any(axis=1), data.sentences.sentence_starts
        )
        positive_scores = self._relevance.score_sentences(data.sentences)[has_mention]
        self._min_relevance = np.quantile(positive_scores, 1 - CANDIDATE_RECALL)
        scores = self._relevance.score_sentences(background)
        negatives = np.flatnonzero(scores <= np.quantile(scores, NEGATIVE_FRACTION))
        self.background = LabelledBatch.from_sentences(
            background.select_sentences(negatives), label_count, self.initial_tagger.schema
        )
        self.background.tags[:, 0] = 1

    def predict_filter(self, batch: SentenceBatch) -> Floats:
        return (self._relevance.score_sentences(batch) >= self._min_relevance).astype(np.float32)

    def compute_pseudo_labels(
        self, members: Sequence[Tagger], batch: SentenceBatch, threshold: float
    ) -> Floats:
        """Take the members' geometric mean, move `threshold` to 0.5, and sharpen the result."""
        log_probs = [np.log(predict_mean_tags([member], batch).clip(1e-4)) for member in members]
        tags = np.exp(np.mean(log_probs, axis=0))
        tags[:, 1:] *= (1 - threshold) / threshold
        tags **= SHARPENING_EXPONENT
        return (tags / tags.sum(axis=1, keepdims=True)).astype(np.float32)


class AdaptationTask:
    """The base tagger's own predictions on the background are rehearsed, so they do not drift."""

    final_settings = Hyperparameters(learn_rate=0.0006, dropout=0.1, background_ratio=2.0)
    member_settings: Sequence[Hyperparameters] = (final_settings,)

    def __init__(self, base: Tagger, label_count: int, background: SentenceBatch) -> None:
        self.initial_tagger = copy_tagger(base)
        unlabelled = LabelledBatch.from_sentences(background, label_count, base.schema)
        self.background = label_sentences(base, unlabelled)
        self.predict_filter = base.predict_filter

    def compute_pseudo_labels(
        self, members: Sequence[Tagger], batch: SentenceBatch, threshold: float
    ) -> Floats:
        return predict_mean_tags(members, batch)


def complete_targets(base: Tagger, data: LabelledBatch, absent_labels: list[int]) -> LabelledBatch:
    """Add the base tagger's predictions for unlabelled attributes and for `absent_labels`."""
    tags = data.tags.astype(np.float32)
    columns = [2 * label + offset for label in absent_labels for offset in (1, 2)]
    tags[:, columns] = predict_mean_tags([base], data.sentences)[:, columns] * tags[:, :1]
    tags[:, 0] = (tags[:, 0] - tags[:, columns].sum(axis=1)).clip(0)
    data = replace(data, tags=tags.astype(np.float16))
    return replace(label_sentences(base, data), tags=data.tags)
