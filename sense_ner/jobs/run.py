"""The coordinator: submits partitions and batches to a worker pool, and keeps checkpoints."""

import hashlib
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .batches import Task, hash_batch
from .partitions import Partition, ReadLog
from .workers import TextBatch, WorkerPool, unpack_results

MIN_READ_LIMIT_BYTES, MAX_READ_LIMIT_BYTES = 8_000_000, 1_000_000_000
"""The bounds of the largest estimated text size that one worker reads and processes alone."""
_PENDING_ITEMS_PER_WORKER = 3


class ItemResult(NamedTuple):
    batch_results: list[Any]
    log: ReadLog
    stored_size: int
    """How many bytes of the input the item stands for."""
    is_resumed: bool = False


type PendingItem = Callable[[], Iterable[ItemResult]]


class Coordinator:
    """checkpoint_directory: where results are saved, and looked up before they are computed."""

    def __init__(self, task: Task, pool: WorkerPool, checkpoint_directory: Path | None) -> None:
        self.task, self.pool, self.checkpoint_directory = task, pool, checkpoint_directory
        self.fingerprint = task.compute_fingerprint() if checkpoint_directory else b""
        self.can_workers_read = True

    def iter_results(self, partitions: Iterable[Partition], text_size: int) -> Iterator[ItemResult]:
        """Yield results in input order. `text_size` is the estimate for all the partitions."""
        submissions = (self._submit_partition(partition, text_size) for partition in partitions)
        return self._wait_in_order(item for items in submissions for item in items)

    def _wait_in_order(self, items: Iterable[PendingItem]) -> Iterator[ItemResult]:
        pending = deque[PendingItem]()
        for item in items:
            pending.append(item)
            while len(pending) > _PENDING_ITEMS_PER_WORKER * self.pool.get_worker_count():
                yield from pending.popleft()()
        while pending:
            yield from pending.popleft()()

    def _submit_partition(self, partition: Partition, text_size: int) -> Iterable[PendingItem]:
        is_regular = all(file.version for file in partition.files)
        options = [getattr(partition.reader, field.name) for field in fields(partition.reader)]
        key = ascii([partition.files, [option for option in options if not callable(option)]])
        path = self._get_checkpoint_path(key.encode())
        if is_regular and (saved := _read_checkpoint(path)):
            return [lambda: [ItemResult(*saved, partition.stored_size, True)]]
        # A partition that is a large share of the job would leave the other workers idle.
        worker_count = self.pool.get_worker_count()
        share = text_size // worker_count if worker_count else 0
        limit = min(max(share, MIN_READ_LIMIT_BYTES), MAX_READ_LIMIT_BYTES)
        if not (is_regular and self.can_workers_read and partition.text_size <= limit):
            return self._submit_batches(partition)
        return [partial(self._wait_for_partition, partition, self.pool.submit(partition), path)]

    def _wait_for_partition(
        self, partition: Partition, wait: Callable[[], bytes | None], path: Path | None
    ) -> Iterable[ItemResult]:
        if (data := wait()) is None:
            # A file that this process cannot read either says nothing about the workers.
            self.can_workers_read = self.can_workers_read and not partition.is_accessible()
            return self._wait_in_order(self._submit_batches(partition))
        batch_results, log = unpack_results(data)
        if path and not log.has_file_error:
            path.write_bytes(data)
        return [ItemResult(batch_results, log, partition.stored_size)]

    def _submit_batches(self, partition: Partition) -> Iterator[PendingItem]:
        """Read the partition in this process, and send its text to the workers."""
        remaining_size = partition.stored_size
        for batch in partition.iter_batches(self.task):
            size = sum(len(document.text) for document in batch)
            size = min(size * partition.stored_size // partition.text_size, remaining_size)
            remaining_size -= size
            yield self._submit_batch(TextBatch(batch), partition.drain_log(), size)
        yield lambda: [ItemResult([], partition.drain_log(), remaining_size)]

    def _submit_batch(self, batch: TextBatch, log: ReadLog, stored_size: int) -> PendingItem:
        path = self.checkpoint_directory and self._get_checkpoint_path(hash_batch(batch.documents))
        if saved := _read_checkpoint(path):
            return lambda: [ItemResult(saved[0], log, stored_size, True)]
        wait = self.pool.submit(batch)

        def wait_for_batch() -> list[ItemResult]:
            data = wait()
            assert data is not None
            if path:
                path.write_bytes(data)
            return [ItemResult(unpack_results(data)[0], log, stored_size)]

        return wait_for_batch

    def _get_checkpoint_path(self, key: bytes) -> Path | None:
        name = hashlib.sha256(self.fingerprint + key).hexdigest()[:32]
        return self.checkpoint_directory and self.checkpoint_directory / name


def _read_checkpoint(path: Path | None) -> tuple[list[Any], ReadLog] | None:
    # A truncated file fails its checksum, and is computed again.
    with suppress(FileNotFoundError, zlib.error):
        return unpack_results(path.read_bytes()) if path else None
    return None
