"""The totals of a tagging job, and notices about input that may distort its counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tagging import TagResult

MAX_TRACKED_HASHES = 1_000_000
_BUFFER_ROWS = 10_000


class DuplicateCounter:
    """Counts hashes that equal an earlier one. It stores at most about `MAX_TRACKED_HASHES`."""

    def __init__(self) -> None:
        self.count = 0
        self.first_row: Sequence[Any] = ()
        self.is_exact = True
        self._sorted_hashes = np.zeros(1, np.uint64)

    def add_hashes(self, hashes: NDArray[np.uint64], rows: Sequence[Sequence[Any]]) -> None:
        """A hash of 0 is ignored."""
        distinct, first_indices = np.unique(hashes, return_index=True)
        positions = self._sorted_hashes.searchsorted(distinct)
        is_new = self._sorted_hashes.take(positions, mode="clip") != distinct
        is_duplicate = hashes != 0
        is_duplicate[first_indices[is_new]] = False
        if not self.count and is_duplicate.any():
            self.first_row = rows[is_duplicate.argmax()]
        self.count += int(is_duplicate.sum())
        if len(self._sorted_hashes) < MAX_TRACKED_HASHES:
            hashes = np.insert(self._sorted_hashes, positions[is_new], distinct[is_new])
            self._sorted_hashes = hashes
        else:
            self.is_exact = False


class JobStatistics:
    def __init__(self, metadata_names: Sequence[str]) -> None:
        self.document_count = self.word_count = 0
        self.label_counts = Counter[str]()
        self._empty_count = 0
        self._first_empty_row: Sequence[Any] = ()
        self._blank_columns = dict(enumerate(metadata_names, start=4))
        self._duplicates = {"id": DuplicateCounter(), "text": DuplicateCounter()}
        self._buffered_rows: list[list[Any]] = []
        self._buffered_hashes: list[NDArray[np.uint64]] = []

    def add_result(self, result: TagResult, is_first_chunk: list[bool]) -> None:
        rows = result.document_rows
        self.label_counts.update(result.label_counts)
        self.word_count += sum([row[2] for row in rows])
        self.document_count += sum(is_first_chunk)
        for index in list(self._blank_columns):
            if any(row[index] for row in rows):
                del self._blank_columns[index]
        first_rows = [row for row, first in zip(rows, is_first_chunk, strict=True) if first]
        self._buffered_rows += first_rows
        if empty_rows := [row for row in first_rows if not row[2]]:
            self._empty_count += len(empty_rows)
            self._first_empty_row = self._first_empty_row or empty_rows[0]
        hashes = np.frombuffer(result.hashes, "<u8").reshape(-1, 2)
        self._buffered_hashes.append(hashes[is_first_chunk])
        if max(len(self._buffered_rows), len(self._buffered_hashes)) >= _BUFFER_ROWS:
            self._flush_buffer()

    def iter_notices(self) -> Iterator[str]:
        self._flush_buffer()
        if self.document_count and not self.word_count:
            yield "No document has any text"
        elif self._empty_count:
            source, doc_id, *_ = self._first_empty_row
            subject = "document has" if self._empty_count == 1 else "documents have"
            yield f"{self._empty_count:,} {subject} no text, such as {doc_id!r} in {source}"
        for name in self._blank_columns.values() if self.document_count else ():
            yield f"The kept column {name!r} is blank in every document"
        for field, counter in self._duplicates.items():
            if counter.count:
                source, doc_id, *_ = counter.first_row
                count = f"{counter.count:,}" if counter.is_exact else f"At least {counter.count:,}"
                subject = "document repeats" if counter.count == 1 else "documents repeat"
                scope = " in the same file" if field == "id" else ""
                yield (
                    f"{count} {subject} the {field} of an earlier one{scope}, such as "
                    f"{doc_id!r} in {source}. Each was tagged"
                )

    def _flush_buffer(self) -> None:
        if self._buffered_rows:
            columns = np.concatenate(self._buffered_hashes).T
            for counter, hashes in zip(self._duplicates.values(), columns, strict=True):
                counter.add_hashes(hashes, self._buffered_rows)
        self._buffered_rows, self._buffered_hashes = [], []
