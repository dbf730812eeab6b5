"""Partitions: groups of small files, ranges of large files, or single files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..files.columns import find_column
from ..files.document import Document
from ..files.documents import DocumentReader
from ..files.errors import InputError
from .batches import Task, make_batches
from .inputs import InputFile
from .ranges import split_file

PARTITION_BYTES = 4_000_000
MAX_MESSAGES_PER_FILE = 10

_FILE_OVERHEAD_BYTES = 2000
_COMPRESSION_RATIO = 3
_CONTAINER_SUFFIXES = (".zip", ".epub", ".docx", ".xlsx", ".xlsm", ".ods", ".parquet")


@dataclass
class ReadLog:
    """What a reader reported."""

    messages: list[str] = field(default_factory=list)
    skipped_count: int = 0
    has_file_error: bool = False
    """Whether a whole file was skipped. The cause may be temporary."""


# Not a dataclass or a list, which Dask would traverse in search of futures.
class Partition:
    """Its batches depend on its files alone, so results are equal whichever process reads it."""

    def __init__(self, files: list[InputFile], reader: DocumentReader) -> None:
        self.files, self.reader = files, reader
        self.stored_size = sum(file.size for file in files)
        self.text_size = sum(map(estimate_text_size, files))
        self._log, self._record_error_count = ReadLog(), 0

    def is_accessible(self) -> bool:
        """Return whether this process would read the same documents as the coordinator."""
        # The column `folder` of a bare file name is the name of the working directory.
        if find_column("folder", self.reader.metadata_columns) and any(
            Path(file.name).absolute().parent.name != Path(file.location).parent.name
            for file in self.files
        ):
            return False
        return all(file.is_accessible() for file in self.files)

    def iter_batches(self, task: Task) -> Iterator[list[Document]]:
        return make_batches(self._iter_documents(), task.batch_size, task.chunk_size)

    def drain_log(self) -> ReadLog:
        """Return what the reader has reported since the last call."""
        log, self._log = self._log, ReadLog()
        return log

    def _iter_documents(self) -> Iterator[Document]:
        for file in self.files:
            self._record_error_count = 0
            reader = replace(self.reader, on_error=partial(self._log_error, file))
            yield from reader.read_file(file.to_source())

    def _log_error(self, file: InputFile, error: InputError) -> None:
        self._log.skipped_count += error.record_count
        message = f"Skipped {error}"
        if file.start and file.first_line == 1:
            message += f" (in the range that starts at byte {file.start:,})"
        if error.line is None:
            self._log.has_file_error = True
        else:
            self._record_error_count += 1
            if self._record_error_count > MAX_MESSAGES_PER_FILE:
                return
            if self._record_error_count == MAX_MESSAGES_PER_FILE:
                message += " (later ones in this file are only counted)"
        self._log.messages.append(message)


def estimate_text_size(file: InputFile) -> int:
    """Return a rough character count. Markup offsets the compression of a WARC range."""
    is_compressed = file.to_source().compression or file.name.lower().endswith(_CONTAINER_SUFFIXES)
    ratio = _COMPRESSION_RATIO if is_compressed and file.start is None else 1
    return file.size * ratio + _FILE_OVERHEAD_BYTES


def make_partitions(files: Iterable[InputFile], reader: DocumentReader) -> Iterator[Partition]:
    group, group_size = list[InputFile](), 0
    for whole_file in files:
        for file in split_file(whole_file, reader, PARTITION_BYTES):
            size = estimate_text_size(file) if file.version else PARTITION_BYTES
            if group and group_size + size > PARTITION_BYTES:
                yield Partition(group, reader)
                group, group_size = [], 0
            group.append(file)
            group_size += size
    if group:
        yield Partition(group, reader)
