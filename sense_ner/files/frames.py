"""What tagging and reports need to know about pandas and Polars data frames."""

from typing import Any


def get_frame_library(frame: Any) -> str:
    """Return "pandas" or "polars", without importing either."""
    for base in type(frame).__mro__:
        library = base.__module__.partition(".")[0]
        if base.__name__ == "DataFrame" and library in ("pandas", "polars"):
            return library
    raise TypeError(f"frame must be a pandas or Polars DataFrame, got {type(frame).__name__}")


def get_index_labels(frame: Any) -> Any:
    """Return a pandas index as a series of row ids, or None if the ids are the row positions.

    The labels of a concatenated frame repeat, so they do not identify its rows.
    """
    if get_frame_library(frame) == "pandas" and frame.index.is_unique:
        return frame.index.to_flat_index().to_series()
    return None
