"""What tagging and harvesting files share: inputs, workers, messages and the progress bar."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from ..files.documents import INPUT_FORMATS, DocumentReader
from ..files.errors import InputError, escape_control_characters
from .batches import Task
from .generated import find_generated_files
from .inputs import InputPath, list_input_files
from .partitions import estimate_text_size, make_partitions
from .run import Coordinator
from .workers import WorkerPool, start_local_workers

BYTES_PER_WORKER = 8_000_000
"""A process takes seconds to start, which less text than this does not repay."""
MAX_DEFAULT_WORKERS = 16


class Job:
    """Runs a task on files.

    workers: the number of local processes, or None to choose it from the cores and the input size.
    scheduler: the address of a Dask scheduler, whose workers are used instead.
    on_message: called with a message about each skipped file or record, and with other notices.
    output_stream: a stream that the job writes to. If it is a file, that file is not an input.
    """

    def __init__(
        self,
        inputs: Iterable[InputPath],
        reader: DocumentReader,
        *,
        workers: int | None,
        scheduler: str | None,
        on_message: Callable[[str], None],
        show_progress: bool,
        output_stream: IO | None = None,
    ) -> None:
        if reader.file_format not in (None, *INPUT_FORMATS):
            formats = ", ".join(INPUT_FORMATS)
            raise InputError(f"file_format must be one of {formats}, got {reader.file_format!r}")
        if workers is not None and (not isinstance(workers, int) or workers < 1):
            raise InputError(f"workers must be a positive integer or None, got {workers!r}")
        if scheduler and workers not in (None, 1):
            raise InputError("workers counts local processes, and cannot be set with scheduler")
        self.reader, self.workers, self.scheduler = reader, workers, scheduler
        self.on_message, self.show_progress = on_message, show_progress
        self.skipped_count = self.resumed_count = 0
        self._first_error = ""

        inputs = list(inputs)
        files = list_input_files(inputs)
        generated = find_generated_files(files, output_stream)
        self.files = [file for file in files if file not in generated]
        self.ignored_files = sorted(file.name for file in generated)
        if not self.files:
            raise InputError(f"there are no input files in {[os.fspath(path) for path in inputs]}")

    @property
    def local_paths(self) -> list[Path]:
        return [Path(file.name) for file in self.files if not file.is_remote]

    def send_message(self, message: str) -> None:
        with tqdm.external_write_mode():
            self.on_message(escape_control_characters(message))

    def iter_results(self, task: Task, checkpoint_directory: Path | None) -> Iterator[Any]:
        """Yield the result of each batch in input order, with few batches in memory."""
        if names := self.ignored_files:
            more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
            self.send_message(f"Ignored the output of sense-ner: {', '.join(names[:5])}{more}")
        text_size = sum(map(estimate_text_size, self.files))
        progress_bar = tqdm(
            total=sum(file.size for file in self.files) or None,
            unit="B",
            unit_scale=True,
            leave=False,
            disable=None if self.show_progress else True,
        )
        has_results = False
        with self._start_workers(task, text_size) as pool, progress_bar:
            coordinator = Coordinator(task, pool, checkpoint_directory)
            partitions = make_partitions(self.files, self.reader)
            for item in coordinator.iter_results(partitions, text_size):
                for message in item.log.messages:
                    self.send_message(message)
                if item.log.skipped_count and not self.skipped_count:
                    errors = (m for m in item.log.messages if m.startswith("Skipped"))
                    self._first_error = next(errors, "")
                self.skipped_count += item.log.skipped_count
                self.resumed_count += len(item.batch_results) * item.is_resumed
                has_results |= bool(item.batch_results)
                progress_bar.update(item.stored_size)
                yield from item.batch_results
        if self.skipped_count and not has_results:
            raise InputError(f"none of the input could be read. {self._first_error}")

    def _start_workers(self, task: Task, text_size: int) -> AbstractContextManager[WorkerPool]:
        if self.scheduler:
            from .dask_backend import connect_dask_workers

            return connect_dask_workers(task, self.scheduler)
        core_count = min(os.process_cpu_count() or 1, MAX_DEFAULT_WORKERS)
        default_count = max(1, min(core_count, text_size // BYTES_PER_WORKER))
        return start_local_workers(task, self.workers or default_count)
