"""The number of threads that torch uses for this package's networks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from threadpoolctl import ThreadpoolController


@contextmanager
def use_one_thread() -> Iterator[None]:
    """Run torch on the calling thread alone, without changing the setting of any other thread.

    The operations are too small for a thread pool, whose throughput collapses under CPU contention.
    OpenMP's limit is thread-local, whereas `torch.set_num_threads` also sets that of new threads.
    """
    # The first call on a thread makes torch set that thread's limit, so it must come first.
    torch.get_num_threads()
    with _find_openmp_libraries().limit(limits=1):
        yield


@cache
def _find_openmp_libraries() -> Any:
    return ThreadpoolController().select(user_api="openmp")


@cache
def limit_threads_after_fork() -> None:
    """A forked child hangs if it uses the thread pool that its parent started."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
