"""Scores, errors and the threshold, from predictions on sentences that were held out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.scorer import PRFScore

from ..models.targets import LabelledBatch
from ..text.batch import Floats, Ints
from ..text.bio import ScoredSpan, decode_spans
from ..text.segmenter import Segmentation

THRESHOLDS = [0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6]
PRIOR_THRESHOLD = 0.4
_PRIOR_WEIGHT = 3.0
"""The penalty on F1 is this times the squared distance from the prior, over sqrt(mentions)."""


class LabelScore(NamedTuple):
    """Exact-match scores from 0 to 1, on `mention_count` held-out mentions."""

    precision: float
    recall: float
    f1: float
    mention_count: int


class SentenceError(NamedTuple):
    """A held-out sentence, with the text and label of each span on which the two sides differ."""

    sentence: str
    expected: list[tuple[str, str]]
    predicted: list[tuple[str, str]]


@dataclass(frozen=True)
class HeldOutPredictions:
    """Spans as word indices into all the labelled sentences."""

    expected: list[ScoredSpan]
    predicted: list[ScoredSpan]

    @classmethod
    def from_probabilities(
        cls, data: LabelledBatch, sentence_indices: Ints, probabilities: Floats, temperature: float
    ) -> HeldOutPredictions:
        """`probabilities` has a row for each word of the sentences at `sentence_indices`."""
        words = data.sentences.get_word_indices(sentence_indices)
        lengths = data.sentences.sentence_lengths[sentence_indices]
        tags = data.tags[words].astype(np.float32)
        is_labelled = tags.any(axis=1)
        tags[~is_labelled, 0] = 1

        def decode_tags(values: Floats, threshold: float) -> list[ScoredSpan]:
            spans = decode_spans(np.log(values.clip(1e-9)), lengths, threshold, temperature)
            return [
                span._replace(start=words.item(span.start), end=words.item(span.end - 1) + 1)
                for span in spans
                if is_labelled[span.start : span.end].all()
            ]

        return cls(decode_tags(tags, 0.5), decode_tags(probabilities, THRESHOLDS[0]))

    def compute_score(self, threshold: float, label_index: int | None = None) -> LabelScore:
        expected, predicted = (
            {span for span in spans if label_index in (None, span[2])}
            for spans in self._get_span_sets(threshold)
        )
        score = PRFScore()
        score.score_set(predicted, expected)
        return LabelScore(score.precision, score.recall, score.fscore, len(expected))

    def choose_threshold(self) -> float:
        """Maximize F1, with a penalty that keeps the threshold near its prior if data is scarce."""
        weight = _PRIOR_WEIGHT / max(len(self.expected), 1) ** 0.5
        return max(
            THRESHOLDS, key=lambda t: self.compute_score(t).f1 - weight * (t - PRIOR_THRESHOLD) ** 2
        )

    def list_errors(
        self, threshold: float, segmentation: Segmentation, texts: list[str], labels: list[str]
    ) -> list[SentenceError]:
        expected, predicted = self._get_span_sets(threshold)
        ranges = list(segmentation.iter_sentence_ranges())
        errors: dict[int, SentenceError] = {}
        for span in sorted(expected ^ predicted):
            sentence_index = int(segmentation.batch.find_sentences(np.array(span[:1]))[0])
            text_index, start, end = ranges[sentence_index]
            text = texts[text_index]
            error = errors.setdefault(sentence_index, SentenceError(text[start:end], [], []))
            mention = text[segmentation.starts[span[0]] : segmentation.ends[span[1] - 1]]
            side = error.expected if span in expected else error.predicted
            side.append((mention, labels[span[2]]))
        return list(errors.values())

    def _get_span_sets(self, threshold: float) -> tuple[set[tuple], set[tuple]]:
        predicted = {span[:3] for span in self.predicted if span.score >= threshold}
        return {span[:3] for span in self.expected}, predicted
