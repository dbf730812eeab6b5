"""The task of `tag_files`: documents in, encoded rows out."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from spacy.tokens import DocBin

from ..files.document import Document
from ..files.mentions import encode_rows, flatten_mention, resolve_metadata_names
from ..models.architecture import get_shim
from ..schema import DOCUMENT_COLUMNS
from .finder import MentionFinder

BATCH_SIZE = 1_000_000
"""Larger than the finder's, because each batch starts with an empty word cache."""
DOC_BATCH_SIZE = 400_000
_EMPTY_HASH = bytes(8)


class TagResult(NamedTuple):
    payload: Any
    """The mentions, in the form that the task's `output_format` needs."""
    label_counts: dict[str, int]
    document_rows: list[list[Any]]
    """A row of the documents table for each chunk."""
    chunk_offsets: list[int]
    hashes: bytes
    """For each chunk, 64-bit hashes of its source and id, and of its text (0 if blank)."""


class TagTask:
    """Workers encode the output, so that the coordinator only has to concatenate it.

    output_format: "spacy", "records" for texts with their mentions, or a format of `encode_rows`.
    """

    def __init__(self, finder: MentionFinder, output_format: str, keep: Sequence[str] = ()) -> None:
        self.finder, self.output_format = finder, output_format
        self.batch_size = min(BATCH_SIZE, DOC_BATCH_SIZE) if finder.needs_docs else BATCH_SIZE
        self.chunk_size = finder.chunk_size
        self.metadata_names = resolve_metadata_names(keep, finder.columns)
        metadata_columns = dict.fromkeys(self.metadata_names, "string")
        self.mention_columns = finder.columns | metadata_columns
        self.document_columns = DOCUMENT_COLUMNS | metadata_columns

    def compute_fingerprint(self) -> bytes:
        nlp = self.finder.nlp
        settings = self.output_format, self.mention_columns, self.finder.threshold, nlp.pipe_names
        digest = hashlib.sha256(ascii((version("en_sense_ner"), settings)).encode())
        digest.update(nlp.to_bytes(exclude=["strings"]))
        return digest.digest()

    def __call__(self, batch: list[Document]) -> TagResult:
        # The last digit of a score must not depend on the batches that this worker had before.
        for tagger in self.finder.taggers:
            get_shim(tagger.model).clear_word_cache()
        doc_bin = DocBin() if self.output_format == "spacy" else None
        mentions = self.finder.find_mentions(batch, doc_bin)
        payload: Any
        if doc_bin is not None:
            payload = doc_bin.to_bytes()
        elif self.output_format == "records":
            payload = [
                (chunk.text, records) for chunk, records in zip(batch, mentions, strict=True)
            ]
        else:
            rows = [
                flatten_mention(mention) + chunk.metadata
                for chunk, chunk_mentions in zip(batch, mentions, strict=True)
                for mention in chunk_mentions
            ]
            payload = encode_rows(rows, self.mention_columns, self.output_format)
        label_counts = Counter(mention.label for records in mentions for mention in records)
        document_rows = [
            [c.source, c.doc_id, len(c.text.split()), c.offset + len(c.text), *c.metadata]
            for c in batch
        ]
        hashes = b"".join(
            [_hash_text(f"{c.source}\0{c.doc_id}") + _hash_text(c.text.strip()) for c in batch]
        )
        offsets = [chunk.offset for chunk in batch]
        return TagResult(payload, dict(label_counts), document_rows, offsets, hashes)


def _hash_text(text: str) -> bytes:
    if not text:
        return _EMPTY_HASH
    return hashlib.sha1(text.encode(errors="surrogatepass"), usedforsecurity=False).digest()[:8]
