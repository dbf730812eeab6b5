"""Worker pools: this process or local processes. `dask_backend` adds a Dask cluster.

Each worker receives the task once, and then batches of text or partitions to read.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import uuid
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

import srsly

from ..files.document import Document
from .batches import Task
from .partitions import Partition, ReadLog

_tasks: dict[str, Task] = {}
_task_lock = threading.Lock()


class WorkerError(OSError):
    """The workers could not be reached, or terminated."""


# Not a dataclass or a list, which Dask would traverse in search of futures.
class TextBatch:
    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents


type WorkItem = TextBatch | Partition
type SubmitFunction = Callable[[WorkItem], Callable[[], bytes | None]]


@dataclass(frozen=True)
class WorkerPool:
    submit: SubmitFunction
    """Submits an item, and returns a function that waits for the result of `process_item`."""
    get_worker_count: Callable[[], int]


def process_item(task: Task, item: WorkItem) -> bytes | None:
    """Return the packed results of the item's batches, or None if its files are inaccessible."""
    if isinstance(item, TextBatch):
        results, log = [task(item.documents)], ReadLog()
    elif item.is_accessible():
        results, log = list(map(task, item.iter_batches(task))), item.drain_log()
    else:
        return None
    return zlib.compress(srsly.msgpack_dumps([results, astuple(log)]), 1)


def unpack_results(data: bytes) -> tuple[list[Any], ReadLog]:
    results, log = srsly.msgpack_loads(zlib.decompress(data))
    return results, ReadLog(*log)


def register_task(name: str, pickled_task: bytes) -> None:
    _tasks[name] = pickle.loads(pickled_task)


def unregister_task(name: str) -> None:
    _tasks.pop(name, None)


def _process_with_registered_task(name: str, item: WorkItem) -> bytes | None:
    # A task need not be safe to share between a Dask worker's threads.
    with _task_lock:
        return process_item(_tasks[name], item)


def make_submit_function(executor: Executor, name: str) -> SubmitFunction:
    return lambda item: executor.submit(_process_with_registered_task, name, item).result


@contextmanager
def start_local_workers(task: Task, worker_count: int) -> Iterator[WorkerPool]:
    if worker_count == 1:
        yield WorkerPool(lambda item: partial(process_item, task, item), lambda: 0)
        return
    name, context = uuid.uuid4().hex, multiprocessing.get_context("spawn")
    # A large argument of the initializer would block each process start until the previous is done.
    queue = context.Queue()
    queue.cancel_join_thread()
    pickled_task = srsly.pickle_dumps(task)
    for _ in range(worker_count):
        queue.put(pickled_task)
    executor = ProcessPoolExecutor(worker_count, context, _initialize_process, (name, queue))
    try:
        yield WorkerPool(make_submit_function(executor, name), lambda: worker_count)
    except BrokenProcessPool:
        raise WorkerError(
            "a worker process terminated. If memory ran out, run again with fewer workers to "
            "resume. A script that starts workers needs the guard if __name__ == '__main__'"
        ) from None
    finally:
        executor.shutdown(cancel_futures=True)
        queue.close()


def _initialize_process(name: str, queue: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    register_task(name, queue.get())


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
