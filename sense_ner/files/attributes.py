"""The attributes of a labelled span, as JSON gives them."""

from typing import Any

from ..schema import AttributeValue
from .errors import InputError

TOP_LEVEL_KEYS = {
    "sources": "source",
    **{name: name for name in ("location", "category", "valence", "intensity", "negated")},
}
"""Span keys that are read outside "attributes". Prodigy uses "source" for a model's name."""


def parse_attributes(span: dict[str, Any], text: str, origin: str) -> dict[str, AttributeValue]:
    """Return the validated attributes of a span object. Character ranges become tuples."""
    nested = span.get("attributes")
    if not isinstance(nested, dict | None):
        raise InputError(f'{origin}: "attributes" must be an object, got {nested!r:.80}')
    values = {name: span[key] for key, name in TOP_LEVEL_KEYS.items() if key in span}
    attributes = {}
    for name, value in (values | (nested or {})).items():
        if not name.isidentifier():
            raise InputError(
                f"{origin}: the attribute name {name!r} must consist of letters, digits and "
                "underscores, and not start with a digit"
            )
        attributes[name] = _parse_value(value, text, f"{origin}: the attribute {name!r}")
    return attributes


def coerce_integer(value: Any) -> Any:
    """Convert 12.0 to 12: pandas writes floats in an integer column that has missing values."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _parse_value(value: Any, text: str, subject: str) -> AttributeValue:
    value = coerce_integer(value)
    if value is None or value == []:
        return None
    if isinstance(value, int):
        return value
    if isinstance(value, str) and value.strip():
        return value.strip()
    if not isinstance(value, list | tuple):
        raise InputError(
            f"{subject} must be a class name, an integer, true, false, null or [start, end], "
            f"got {value!r:.80}"
        )
    ranges = value if isinstance(value[0], list | tuple) else [value]
    return [_parse_range(offsets, text, subject) for offsets in ranges][0]  # noqa: RUF015


def _parse_range(offsets: Any, text: str, subject: str) -> tuple[int, int]:
    if isinstance(offsets, list | tuple) and len(offsets) == 2:
        start, end = map(coerce_integer, offsets)
        if type(start) is type(end) is int and 0 <= start < end <= len(text):
            if not text[start:end].isspace():
                return start, end
            raise InputError(f"{subject} covers only whitespace at {offsets!r}")
    raise InputError(
        f"{subject} must be [start, end] with 0 <= start < end <= {len(text)}, got {offsets!r:.80}"
    )
