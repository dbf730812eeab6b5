"""Patterns for page numbers and note marks."""

import re

ROMAN_PAGE_NUMBER = r"(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxlc])"
PAGE_NUMBER = rf"\d{{1,4}}[a-z]?|{ROMAN_PAGE_NUMBER}"
BRACKETED_PAGE = rf"\[(?i:(?:pg|page|p)\.? ?(?P<page>{PAGE_NUMBER}))\]"
"""As in "[Pg 13]"."""

ATTACHED_NOTE_MARK = re.compile(r"\[(?<=\S\[)(?:\d{1,3}|[A-Z*†‡])\](?!\w)")
"""As in "bells[2]"."""

_PAGE_LABEL = re.compile(
    rf"(?:[\W_]*+(?:page(?:break)?|pg|p)?[\W_]*+0*({PAGE_NUMBER})\b){{1,3}}\W*", re.IGNORECASE
)
_NOTE_MARK = re.compile(r"[\[({]? ?(?:\d{1,4}|[a-zA-Z]|[*†‡§¶↑↩\ufe0e]{1,3}|note \d+) ?[\])}]?")


def parse_page_number(label: str) -> str:
    """Return the number in a label such as "[Pg 13]" or "Page_xii", or ""."""
    match = _PAGE_LABEL.fullmatch(label)
    return match[1] if match else ""


def is_note_mark(text: str) -> bool:
    return _NOTE_MARK.fullmatch(text) is not None
