"""What a taught pipeline records of its training data, for `suggest_sentences`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import srsly

from ..text.segmenter import get_segmenter
from ..training.sampling import hash_sentences

_FILE_NAME = "teaching.json"


class TeachingHistory(NamedTuple):
    labels: list[str]
    """The labels of the most recent `teach_concept` call."""
    sentence_hashes: list[int]
    """Of every labelled sentence. The texts are not stored."""


def hash_texts(texts: Sequence[str], lang: str) -> list[int]:
    batch = get_segmenter(lang).segment_texts(texts).batch
    return np.unique(hash_sentences(batch)).tolist() if len(batch.word_ids) else []


def read_history(pipeline_directory: Path | None) -> TeachingHistory:
    if pipeline_directory is None or not (path := pipeline_directory / _FILE_NAME).exists():
        return TeachingHistory([], [])
    return TeachingHistory(**srsly.read_json(path))


def write_history(history: TeachingHistory, pipeline_directory: Path) -> None:
    srsly.write_json(pipeline_directory / _FILE_NAME, history._asdict())
