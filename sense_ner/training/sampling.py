"""Drawing sentences from a corpus for a teacher to label."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..models.prediction import MAX_BATCH_WORDS
from ..models.threads import use_one_thread
from ..text.batch import Floats, SentenceBatch
from ..text.segmenter import HEADING_MARKER, get_segmenter

RANDOM_SAMPLE_FRACTION = 0.25
"""At least this fraction of a sample is sentences that the filter rejects."""
MIN_FILTER_PROBABILITY = 0.02

_BATCH_CHARACTERS = 400_000

type Hashes = NDArray[np.uint64]


class SentenceClassifier(Protocol):
    def predict_filter(self, batch: SentenceBatch) -> Floats:
        """Return the probability that each sentence contains a mention."""


def hash_sentences(batch: SentenceBatch) -> Hashes:
    """Return a hash of each sentence that ignores case, spacing and punctuation."""
    codes = [zlib.crc32(w.encode(errors="replace")) * w[:1].isalnum() for w in batch.word_types]
    word_codes = np.array(codes, np.uint64)[batch.word_ids]
    positions = (word_codes > 0).cumsum() - (word_codes > 0)
    positions -= np.repeat(positions[batch.sentence_starts], batch.sentence_lengths)
    mixed = word_codes * (2 * positions.astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
    return np.add.reduceat(
        (mixed ^ mixed >> 29) * np.uint64(0xBF58476D1CE4E5B9), batch.sentence_starts
    )


def sample_sentences(
    student: SentenceClassifier,
    texts: Iterable[str],
    *,
    lang: str,
    size: int,
    excluded_hashes: Hashes,
) -> list[str]:
    """Draw up to `size` distinct sentences, most of which the student's filter passes.

    The sample does not depend on the order of `texts`. Memory grows with `size` only. A heading
    starts with `HEADING_MARKER`.
    """
    passed, rejected = _BottomKSample(size), _BottomKSample(size)
    excluded = set(excluded_hashes.tolist()) | {0}
    for group in _group_texts(texts):
        segmentation = get_segmenter(lang).segment_texts(group)
        if not len(segmentation.starts):
            continue
        with use_one_thread():
            parts = segmentation.batch.split_batch(MAX_BATCH_WORDS)
            probabilities = np.concatenate([student.predict_filter(part) for part in parts])
        hashes, ranges = hash_sentences(segmentation.batch), segmentation.iter_sentence_ranges()
        is_heading = (segmentation.starts == segmentation.ends)[segmentation.batch.sentence_starts]
        for key, probability, has_marker, (index, start, end) in zip(
            hashes.tolist(), probabilities.tolist(), is_heading.tolist(), ranges, strict=True
        ):
            sample = passed if probability > MIN_FILTER_PROBABILITY else rejected
            if key < sample.max_hash and key not in excluded:
                sample.add_sentence(
                    key, f"{HEADING_MARKER} " * has_marker + group[index][start:end]
                )
    passed_count = max(int(size * (1 - RANDOM_SAMPLE_FRACTION)), size - len(rejected.sentences))
    items = passed.get_items()[:passed_count]
    items += rejected.get_items()[: size - len(items)]
    return [sentence for _, sentence in sorted(dict(items).items(), key=lambda i: i[0] % 1_000_003)]


@dataclass
class _BottomKSample:
    """The `size` sentences with the lowest hashes."""

    size: int
    max_hash: int = 2**64
    sentences: dict[int, str] = field(default_factory=dict)

    def add_sentence(self, key: int, sentence: str) -> None:
        self.sentences.setdefault(key, sentence)
        if len(self.sentences) > 2 * self.size:
            self.sentences = dict(self.get_items())
            self.max_hash = max(self.sentences)

    def get_items(self) -> list[tuple[int, str]]:
        return sorted(self.sentences.items())[: self.size]


def _group_texts(texts: Iterable[str]) -> Iterator[list[str]]:
    group, length = [], 0
    for text in texts:
        group.append(text)
        length += len(text)
        if length >= _BATCH_CHARACTERS:
            yield group
            group, length = [], 0
    yield group
