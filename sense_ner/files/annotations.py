"""Span-labelled files of any kind."""

from collections.abc import Iterator
from pathlib import Path

from .conll import read_conll
from .errors import InputError
from .label_studio import read_label_studio
from .labelled import LabelledText, read_labelled
from .sources import Source


def read_annotations(path: Path) -> Iterator[LabelledText]:
    """Read JSONL or Prodigy (.jsonl), Label Studio (.json) or, by any other name, CoNLL."""
    suffix = Source.from_path(path).uncompressed_path.suffix.lower()
    readers = {".jsonl": read_labelled, ".ndjson": read_labelled, ".json": read_label_studio}
    labelled = False
    for text in readers.get(suffix, read_conll)(path):
        labelled |= text.spans is not None
        yield text
    if not labelled:
        raise InputError(f'{path} holds no labelled text. A JSONL line needs "text" and "spans"')
