"""Stand-off labels, which refer to sentences of a corpus and contain none of its text.

A line is `{"doc", "start", "end", "hash", "spans"}`. The sentence is that character range of the
document with each run of whitespace replaced by one space. The spans' offsets index the sentence.
"""

import logging
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .document import Document
from .errors import InputError
from .jsonl import read_jsonl
from .labelled import LabelledText, validate_spans
from .sentence_search import hash_sentence, search_sentences

_FIELDS = {"doc": str, "start": int, "end": int, "hash": str, "spans": list}
_BATCH_CHARACTERS = 500_000

logger = logging.getLogger(__name__)


class _Label(NamedTuple):
    doc_id: str
    start: int
    end: int
    sentence_hash: str
    spans: list[Any]
    origin: str


def read_standoff(
    paths: Iterable[Path], documents: Iterable[Document], *, max_missing_fraction: float = 0.0
) -> Iterator[LabelledText]:
    """Yield each label with its sentence, in the order of the label files.

    A sentence that is not at its document id and offsets is searched for by hash in all
    `documents`. Up to `max_missing_fraction` of the labels may lack a sentence: they are omitted,
    and their count is logged as a warning. More raise `InputError`.
    """
    if not 0 <= max_missing_fraction <= 1:
        raise ValueError(f"max_missing_fraction must be from 0 to 1, not {max_missing_fraction}")
    labels = list(_read_labels(paths))
    sentences = _find_sentences(labels, documents)
    if missing := [label for label in labels if label.sentence_hash not in sentences]:
        fraction = len(missing) / len(labels)
        message = (
            f"the corpus lacks {len(missing):,} of {len(labels):,} labelled sentences "
            f"({fraction:.2%}); the first is {missing[0].origin}"
        )
        if fraction > max_missing_fraction:
            raise InputError(message)
        logger.warning(message)
    for label in labels:
        if label.sentence_hash in sentences:
            yield validate_spans(sentences[label.sentence_hash], label.spans, label.origin)


def _read_labels(paths: Iterable[Path]) -> Iterator[_Label]:
    for path in paths:
        for line, row in read_jsonl(path):
            if not all(isinstance(row.get(field), kind) for field, kind in _FIELDS.items()):
                message = f"a stand-off label needs {', '.join(_FIELDS)}"
                raise InputError.from_line(path, line, message)
            yield _Label._make([*map(row.get, _FIELDS), f"{path}, line {line}"])


def _find_sentences(labels: list[_Label], documents: Iterable[Document]) -> dict[str, str]:
    """Map hashes to sentences: by offsets first, and by search for the remaining labels."""
    labels_by_document = defaultdict(list)
    for label in labels:
        labels_by_document[label.doc_id].append(label)
    max_length = max((label.end - label.start for label in labels), default=0)
    sentences: dict[str, str] = {}
    # `documents` may be iterable only once, so the search reads a temporary copy.
    with tempfile.TemporaryFile() as spool:
        batch_count = 0
        for batch in _batch_documents(_add_chunk_overlap(documents, max_length)):
            for document in batch:
                sentences |= _find_by_offsets(document, labels_by_document.get(document.doc_id, []))
            pickle.dump([document.text for document in batch], spool)
            batch_count += 1
        spool.seek(0)
        texts = (pickle.load(spool) for _ in range(batch_count))
        max_lengths = {
            label.sentence_hash: label.end - label.start
            for label in labels
            if label.sentence_hash not in sentences
        }
        return sentences | search_sentences(texts, max_lengths)


def _find_by_offsets(document: Document, labels: list[_Label]) -> Iterator[tuple[str, str]]:
    """Document ids need not be unique, so the hash must match too."""
    for label in labels:
        start, end = label.start - document.offset, label.end - document.offset
        if 0 <= start <= end <= len(document.text):
            sentence = " ".join(document.text[start:end].split())
            if hash_sentence(sentence) == label.sentence_hash:
                yield label.sentence_hash, sentence


def _add_chunk_overlap(documents: Iterable[Document], overlap: int) -> Iterator[Document]:
    """Prepend to each chunk of a long document the `overlap` characters that precede it."""
    suffix, continuation = "", None
    for chunk in documents:
        prefix = suffix if (chunk.source, chunk.doc_id, chunk.offset) == continuation else ""
        text = prefix + chunk.text
        yield Document(chunk.source, chunk.doc_id, text, offset=chunk.offset - len(prefix))
        suffix = text[max(0, len(text) - overlap) :]
        continuation = chunk.source, chunk.doc_id, chunk.offset + len(chunk.text)


def _batch_documents(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, character_count = [], 0
    for document in documents:
        batch.append(document)
        character_count += len(document.text) + 1
        if character_count >= _BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch
