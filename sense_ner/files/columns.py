"""Column names and cells, whatever kind of table they come from."""

import datetime
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from .errors import InputError


def normalize_column_name(name: str) -> str:
    """Return the form in which "Listing ID", "listing_id" and "ListingId" are one name."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """Return the column that equals `name`, exactly or else after normalization."""
    if name in columns:
        return name
    key = normalize_column_name(name)
    return next((column for column in columns if normalize_column_name(column) == key), None)


def require_columns(names: Iterable[str], columns: Sequence[str], origin: object) -> list[str]:
    """Return the column for each of `names`, or raise an error that lists `columns`."""
    matches = []
    for name in names:
        column = find_column(name, columns)
        if column is None:
            listed = ", ".join(repr(column[:40]) for column in columns[:100] if column) or "none"
            raise InputError(f"{origin}: no column {name!r}. The columns are: {listed}")
        matches.append(column)
    return matches


def format_cell(value: Any) -> str:
    """Return a typed value as CSV would hold it. Bytes that are not UTF-8 become hexadecimal."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value.hex()
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
