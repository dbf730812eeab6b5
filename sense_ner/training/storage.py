"""Labelled batches on disk, as NumPy archives."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from ..files.atomic import write_atomically
from ..models.targets import LabelledBatch
from ..text.batch import SentenceBatch


def save_batch(data: LabelledBatch, path: Path) -> None:
    arrays = {field.name: getattr(data, field.name) for field in fields(data)}
    sentences = arrays.pop("sentences")
    with write_atomically(path) as temporary_path:
        np.savez(
            temporary_path,
            word_types=np.frombuffer("\n".join(sentences.word_types).encode(), np.uint8),
            word_ids=sentences.word_ids.astype(np.int32),
            sentence_lengths=sentences.sentence_lengths,
            **arrays,
        )


def load_batch(path: Path) -> LabelledBatch:
    with np.load(path) as archive:
        arrays = dict(archive)
    sentences = SentenceBatch(
        arrays.pop("word_types").tobytes().decode().split("\n"),
        arrays.pop("word_ids").astype(np.int64),
        arrays.pop("sentence_lengths"),
    )
    return LabelledBatch(sentences, **arrays)
