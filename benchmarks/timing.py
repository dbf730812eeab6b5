"""CPU time, which other jobs on the machine affect less than wall time."""

import time
from collections.abc import Callable
from typing import Any


def measure_cpu_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start
