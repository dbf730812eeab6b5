"""The worker pool of a Dask cluster."""

import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import srsly

from ..extras import import_extra
from .batches import Task
from .workers import WorkerError, WorkerPool, make_submit_function, register_task, unregister_task

distributed = import_extra("distributed", extra="dask")

CONNECT_TIMEOUT_SECONDS = 20
WORKER_TIMEOUT_SECONDS = 600
"""How long a job waits for its first worker, which a batch queue may be slow to start."""
_WORKER_COUNT_TTL_SECONDS = 5


class TaskPlugin(distributed.WorkerPlugin):  # type: ignore[name-defined]
    """Registers the task on every worker, including one that joins or restarts later."""

    def __init__(self, name: str, task: Task) -> None:
        self.name, self.pickled_task = name, srsly.pickle_dumps(task)

    def setup(self, worker: Any) -> None:
        register_task(self.name, self.pickled_task)

    def teardown(self, worker: Any) -> None:
        unregister_task(self.name)


class CleanupPlugin(distributed.SchedulerPlugin):  # type: ignore[name-defined]
    """Removes the `TaskPlugin` of the same name, and itself, when the coordinator disconnects."""

    def __init__(self, name: str, client_id: str) -> None:
        self.name, self.client_id = name, client_id

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client_id:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


@contextmanager
def connect_dask_workers(task: Task, address: str) -> Iterator[WorkerPool]:
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(f"no Dask scheduler answers at {address} ({error})") from None

    @lru_cache(maxsize=1)
    def count_workers(_period: float) -> int:
        return max(len(client.nthreads()), 1)

    name = f"sense-ner-{uuid.uuid4().hex}"
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
            try:
                client.register_plugin(CleanupPlugin(name, client.id))
                client.register_plugin(TaskPlugin(name, task))
            except (ImportError, AttributeError) as error:
                raise WorkerError(
                    f"install the same packages on the scheduler and the workers as here ({error})"
                ) from None
            yield WorkerPool(
                make_submit_function(client.get_executor(pure=False), name),
                lambda: count_workers(time.monotonic() // _WORKER_COUNT_TTL_SECONDS),
            )
        except (distributed.KilledWorker, CancelledError, TimeoutError) as error:
            raise WorkerError(f"the cluster failed. Run again to resume ({error!r})") from None
        finally:
            with suppress(Exception):
                client.unregister_worker_plugin(name)
