"""Texts with labelled spans, and their JSONL form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..schema import CharSpan
from .attributes import coerce_integer, parse_attributes
from .errors import InputError
from .jsonl import read_jsonl


@dataclass(frozen=True)
class LabelledText:
    """`spans` is None if the text is unlabelled, and empty if it has no mention."""

    text: str
    spans: list[CharSpan] | None
    origin: str
    """The file and line, for messages."""
    unannotated_ranges: Sequence[tuple[int, int]] = ()
    """Character ranges in which a token outside `spans` is missing, not O."""
    sentences: Sequence[Sequence[str]] = ()
    """The words, if the file is tokenized. `text` is then those words with single spaces."""
    warnings: Sequence[str] = ()
    """A message for each span that was omitted."""


def read_labelled(path: Path) -> Iterator[LabelledText]:
    """Read lines of `{"text": ..., "spans": [{"start", "end", "label"}]}`, Prodigy's included.

    A span may have "attributes": see `parse_attributes`.
    """
    for line, row in read_jsonl(path):
        if labelled := parse_labelled_record(row, f"{path}, line {line}"):
            yield labelled


def parse_labelled_record(row: dict[str, Any], origin: str) -> LabelledText | None:
    """Validate one record. Returns None if it was rejected or ignored in Prodigy."""
    if not isinstance(row.get("text"), str):
        raise InputError(f'{origin}: no string "text" among {", ".join(row) or "no keys"}')
    answer = row.get("answer")
    if answer in ("reject", "ignore"):
        return None
    spans = row.get("spans", [] if answer == "accept" else None)
    labelled = validate_spans(row["text"], spans, origin)
    # Prodigy's binary view asks about the spans shown, and not whether there are others.
    if row.get("_view_id") == "ner":
        labelled = replace(labelled, unannotated_ranges=[(0, len(labelled.text))])
    return labelled


def validate_spans(text: str, spans: Any, origin: str) -> LabelledText:
    """Validate span objects from JSON against `text`.

    A span whose own "text" is not at its offsets is omitted, and then no token counts as O.
    """
    if spans is None:
        return LabelledText(text, None, origin)
    if not isinstance(spans, list | tuple) or not all(
        isinstance(span, dict) and span.keys() >= {"start", "end", "label"} for span in spans
    ):
        raise InputError(f'{origin}: "spans" must list objects with start, end and label')
    unique: dict[tuple[int, int, str], CharSpan] = {}
    warnings = []
    for span in spans:
        if (aligned := _align_span(text, span, origin)) is None:
            warnings.append(
                f"{origin}: {span['text']!r} is not at {span['start']} to {span['end']}"
            )
            continue
        previous = unique.get(aligned[:3], aligned).attributes
        if any(previous.get(name, value) != value for name, value in aligned.attributes.items()):
            raise InputError(
                f"{origin}: {text[aligned.start : aligned.end]!r} is listed twice with "
                "different attributes"
            )
        unique[aligned[:3]] = aligned._replace(attributes={**previous, **aligned.attributes})
    validated = [unique[key] for key in sorted(unique)]
    for first, second in pairwise(validated):
        if second.start < first.end:
            raise InputError(
                f"{origin}: {text[first.start : first.end]!r} overlaps "
                f"{text[second.start : second.end]!r}"
            )
    unannotated_ranges = [(0, len(text))] if warnings else []
    return LabelledText(text, validated, origin, unannotated_ranges, warnings=warnings)


def _align_span(text: str, span: dict[str, Any], origin: str) -> CharSpan | None:
    """Return the span in code point offsets, or None if its "text" is not at its offsets."""
    start, end, label = coerce_integer(span["start"]), coerce_integer(span["end"]), span["label"]
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"{origin}: {label!r} is not a label")
    is_ordered = type(start) is type(end) is int and 0 <= start < end
    if is_ordered and isinstance(span.get("text"), str):
        # Label Studio writes a line break in a span as a backslash and n.
        expected_words = span["text"].split(), span["text"].replace("\\n", "\n").split()
        if text[start:end].split() not in expected_words:
            return _align_utf16_span(text, span, expected_words, origin)
    if not (is_ordered and end <= len(text)):
        raise InputError(f"{origin}: {start!r} to {end!r} is no span of {len(text)} characters")
    return CharSpan(start, end, label.strip(), parse_attributes(span, text, origin))


def _align_utf16_span(
    text: str, span: dict[str, Any], expected_words: Sequence[list[str]], origin: str
) -> CharSpan | None:
    """Read the offsets as UTF-16 code units, which browser tools count. An emoji is two."""
    units = text.encode("utf-16-le", "surrogatepass")

    def convert_range(*offsets: int) -> tuple[int, int]:
        start, end = (len(units[: 2 * i].decode("utf-16-le", "replace")) for i in offsets)
        return start, end

    start, end = convert_range(int(span["start"]), int(span["end"]))
    if start == end or text[start:end].split() not in expected_words:
        return None
    attributes = {
        name: convert_range(*value) if isinstance(value, tuple) else value
        for name, value in parse_attributes(span, "x" * (len(units) // 2), origin).items()
    }
    return CharSpan(start, end, span["label"].strip(), attributes)
