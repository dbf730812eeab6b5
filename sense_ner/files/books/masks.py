"""Replacements of equal length for the omitted parts of a plain text file."""

import re
from typing import NamedTuple

from .marks import ATTACHED_NOTE_MARK, BRACKETED_PAGE
from .pages import find_omitted_lines

_WORD_JOINER = "\u2060"
"""Masks a mark that is attached to a word, where a space would change the word count."""
_NON_LINE_BREAK = re.compile(r"[^\r\n]+")
_PAGE_PATTERNS = (
    re.compile(BRACKETED_PAGE),
    re.compile(r"\{(?P<page>\d{1,4})\}"),
    # A number between blank lines is a page number if it interrupts a sentence.
    re.compile(r"\n[ \t\r]*+\n[ \t\f-]*+(?P<page>\d{1,4})[ \t\r-]*+\n[ \t\r]*+\n(?=\s*+[a-z])"),
)
# It may be at either end of its page, so it gives no citation.
_PAGE_NUMBER_LINE = re.compile(
    r"\n[ \t\r]*+\n[ \t]*+(- ?\d{1,4} ?-|Page \d{1,4}(?: of \d+)?)(?=[ \t\r]*+\n[ \t\r]*+\n)"
)
_MAX_WHITESPACE_LENGTH = 200


class Mask(NamedTuple):
    """`page` is the masked page number, if any."""

    start: int
    replacement: str
    page: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.replacement)


def make_blank_mask(text: str, start: int, end: int) -> Mask:
    """Return a mask of spaces that preserves the line breaks in `text[start:end]`."""
    return Mask(start, _NON_LINE_BREAK.sub(lambda line: " " * len(line[0]), text[start:end]))


def find_mark_masks(text: str) -> list[Mask]:
    """Return the masks for page numbers, running heads and note marks, sorted by offset."""
    notes = ATTACHED_NOTE_MARK.finditer(text)
    masks = [Mask(mark.start(), _WORD_JOINER * len(mark[0])) for mark in notes]
    marks = [(*m.span(), m["page"]) for pattern in _PAGE_PATTERNS for m in pattern.finditer(text)]
    marks += ((*match.span(1), "") for match in _PAGE_NUMBER_LINE.finditer(text))
    if "\f" in text.rstrip():
        marks += ((start, end, "") for start, end in find_omitted_lines(text))
    # A page number and a running head that only whitespace separates are one mask.
    merged: list[tuple[int, int, str]] = []
    for start, end, page in sorted(marks):
        if merged and not (page and merged[-1][2]) and not text[merged[-1][1] : start].strip():
            previous = merged.pop()
            start, end, page = previous[0], max(end, previous[1]), page or previous[2]
        merged.append((start, end, page))
    return sorted(masks + [_make_page_mask(text, *mark) for mark in merged])


def _make_page_mask(text: str, start: int, end: int, page: str) -> Mask:
    before = text[max(start - _MAX_WHITESPACE_LENGTH, 0) : start]
    after = text[end : end + _MAX_WHITESPACE_LENGTH]
    leading, trailing = before[len(before.rstrip()) :], after[: len(after) - len(after.lstrip())]
    whole = leading + text[start:end] + trailing
    # Form feeds count the pages themselves.
    page = "" if "\f" in whole else page
    if "\n" not in whole:
        is_attached = not leading and not trailing and start > 0
        return Mask(start, (_WORD_JOINER if is_attached else " ") * (end - start), page)
    has_blank_line = max(leading.count("\n"), trailing.count("\n")) > 1
    if has_blank_line and not after.lstrip()[:1].islower():
        return Mask(start, " " * (end - start), page)
    # The paragraph continues, so only one line break may remain.
    return Mask(start - len(leading), "\n".ljust(len(whole)), page)


def apply_masks(text: str, masks: list[Mask]) -> str:
    """Overwrite `text` with each mask at its offset. Of overlapping masks, the first applies."""
    parts, position = list[str](), 0
    for start, mask, _ in masks:
        if start + len(mask) > position:
            parts += text[position:start], mask[max(position - start, 0) :]
            position = start + len(mask)
    return "".join(parts) + text[position:]
