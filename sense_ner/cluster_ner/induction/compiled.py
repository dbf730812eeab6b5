"""The numba decorator and the x log x lookup of the clustering loops."""

import math

import numpy as np

from ...extras import import_extra

jit = import_extra("numba", extra="train").njit(
    error_model="numpy", fastmath={"contract", "reassoc"}
)


def build_xlogx_table() -> np.ndarray:
    counts = np.arange(1 << 18, dtype=np.float64)
    return counts * np.log(counts.clip(1))


@jit
def compute_xlogx(count: int, table: np.ndarray) -> float:
    return table[np.uint64(count)] if count < len(table) else count * math.log(count)
