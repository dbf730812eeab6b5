"""From the results of batches to whole documents, and from those to tables."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..files.document import Document
from ..files.mentions import encode_rows, open_table_writer
from ..schema import Mention
from .statistics import JobStatistics
from .tagging import TagResult, TagTask

type MarkedResults = Iterable[tuple[TagResult, list[bool]]]
"""Each result, and for each of its chunks whether it is the first of a document."""
type MentionCallback = Callable[[Document, list[Mention]], None]


def mark_first_chunks(
    results: Iterable[Any], statistics: JobStatistics
) -> Iterator[tuple[TagResult, list[bool]]]:
    """Return `MarkedResults`, and add them to `statistics`."""
    previous_row: list[Any] = []
    for result in map(TagResult._make, results):
        rows = result.document_rows
        triples = zip(result.chunk_offsets, rows, [previous_row, *rows], strict=False)
        is_first_chunk = [not offset or row[:2] != before[:2] for offset, row, before in triples]
        previous_row = rows[-1]
        statistics.add_result(result, is_first_chunk)
        yield result, is_first_chunk


def write_tables(
    results: MarkedResults, task: TagTask, mentions_path: Path, documents_path: Path
) -> None:
    with (
        open_table_writer(mentions_path, task.mention_columns) as write_mentions,
        open_table_writer(documents_path, task.document_columns) as write_documents,
    ):
        rows: list[list[Any]] = []
        for result, is_first_chunk in results:
            write_mentions(result.payload)
            for row, is_first in zip(result.document_rows, is_first_chunk, strict=True):
                if not is_first:
                    row[2] += rows.pop()[2]
                rows.append(row)
            # The last document may continue in the next batch.
            write_documents(encode_rows(rows[:-1], task.document_columns, task.output_format))
            del rows[:-1]
        write_documents(encode_rows(rows, task.document_columns, task.output_format))


def send_records(results: MarkedResults, callback: MentionCallback) -> None:
    """Call `callback` with each chunk and its mentions."""
    for result, _ in results:
        chunks = zip(result.document_rows, result.chunk_offsets, result.payload, strict=True)
        for (source, doc_id, _, _, *metadata), offset, (text, records) in chunks:
            chunk = Document(source, doc_id, text, tuple(metadata), offset)
            callback(chunk, list(map(Mention._make, records)))
