"""Batches of documents, and the protocol of a task that processes them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from ..files.document import Document

_DOCUMENT_OVERHEAD = 100
"""Added to each document's character count, so that empty documents also fill a batch."""


class Task(Protocol):
    """A function of a batch of documents. It is pickled once for each worker."""

    batch_size: int
    """The approximate number of characters in a batch."""
    chunk_size: int
    """A document with more characters is split into chunks."""

    def compute_fingerprint(self) -> bytes:
        """Return a value that differs whenever the same batch could give another result."""

    def __call__(self, batch: list[Document]) -> Any:
        """Return a value that msgpack can serialize."""


def make_batches(
    documents: Iterable[Document], batch_size: int, chunk_size: int
) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        is_short = len(document.text) <= chunk_size
        for chunk in (document,) if is_short else document.split_into_chunks(chunk_size):
            batch.append(chunk)
            size += len(chunk.text) + sum(map(len, chunk.metadata)) + _DOCUMENT_OVERHEAD
            if size >= batch_size:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def hash_batch(batch: Sequence[Document]) -> bytes:
    fields = [(d.source, d.doc_id, d.offset, d.metadata, d.citations, len(d.text)) for d in batch]
    digest = hashlib.sha256(ascii(fields).encode())
    digest.update("".join([document.text for document in batch]).encode(errors="surrogatepass"))
    return digest.digest()
