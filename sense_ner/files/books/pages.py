"""Joins the lines of printed pages into paragraphs, without running heads and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from .builder import Separator, TextBuilder
from .marks import ROMAN_PAGE_NUMBER
from .sections import get_heading_level

_MARGIN_LINE_COUNT = 2
_MIN_RUNNING_HEAD_COUNT = 3
_MIN_FULL_LINE_LENGTH = 40
_NUMBER = rf"(?:\d{{1,4}}|{ROMAN_PAGE_NUMBER})"
_PAGE_NUMBER_LINE = re.compile(
    rf"[-–—\[( ]*(?i:page |p\. ?)?{_NUMBER}(?: ?(?:of|/) ?\d+)?[-–—\]) ]*"
)
_OUTER_NUMBER = re.compile(r"^\W{0,3}\d+\W{0,3}|\W{0,3}\d+(?: of \d+)?\W{0,3}$")
_LINE_OR_FORM_FEED = re.compile(r"\f|\S[^\r\n\f]*")
_FINAL_PUNCTUATION = re.compile(r"[.!?:][\"'’”)]*$")


@dataclass
class Line:
    text: str
    starts_block: bool = False
    heading: tuple[int, str] | None = None
    """The level and title of a section that the file's outline starts at this line."""


@dataclass
class Page:
    """`lines` are in reading order, and none is blank."""

    number: str
    lines: list[Line] = field(default_factory=list)


def add_pages(builder: TextBuilder, pages: list[Page]) -> None:
    has_outline = any(line.heading for page in pages for line in page.lines)
    running_heads, previous_text = _find_running_heads(pages), ""
    for page in pages:
        builder.citation.page, is_first = page.number, True
        for index, line in enumerate(page.lines):
            if line.heading:
                builder.start_heading(*line.heading)
            if _is_omitted(page, index, running_heads):
                continue
            level = get_heading_level(line.text) if line.starts_block or is_first else None
            if level and not has_outline:
                builder.start_heading(level, line.text)
            if (is_first or line.starts_block) and not _is_continuation(
                previous_text, line.text, is_first
            ):
                builder.add_separator(Separator.PARAGRAPH)
            builder.add_separator(Separator.LINE)
            builder.add_text(line.text)
            if level:
                builder.finish_heading()
            previous_text, is_first = line.text, False


def find_omitted_lines(text: str) -> Iterator[tuple[int, int]]:
    """Yield the ranges of the running heads and page numbers in a text with form feeds."""
    pages, previous_end = [Page("")], 0
    ranges: list[list[tuple[int, int]]] = [[]]
    for match in _LINE_OR_FORM_FEED.finditer(text):
        if match[0] == "\f":
            pages.append(Page(""))
            ranges.append([])
        else:
            starts_block = text.count("\n", previous_end, match.start()) > 1
            pages[-1].lines.append(Line(" ".join(match[0].split()), starts_block))
            ranges[-1].append((match.start(), previous_end := match.end()))
    running_heads = _find_running_heads(pages)
    for page, page_ranges in zip(pages, ranges, strict=True):
        for index, line_range in enumerate(page_ranges):
            if _is_omitted(page, index, running_heads):
                yield line_range


def _is_omitted(page: Page, index: int, running_heads: set[str]) -> bool:
    return _is_in_margin(page, index) and (
        _get_head_key(page.lines[index].text) in running_heads or _is_page_number(page, index)
    )


def _is_continuation(previous_text: str, text: str, is_new_page: bool) -> bool:
    """Return whether a paragraph continues in a new block, column or page."""
    if _FINAL_PUNCTUATION.search(previous_text[-8:]):
        return False
    return text[0].islower() or (is_new_page and len(previous_text) >= _MIN_FULL_LINE_LENGTH)


def _is_in_margin(page: Page, index: int) -> bool:
    return min(index, len(page.lines) - 1 - index) < _MARGIN_LINE_COUNT


def _is_page_number(page: Page, index: int) -> bool:
    line = page.lines[index]
    is_separate = line.starts_block or index in (0, len(page.lines) - 1)
    return is_separate and _PAGE_NUMBER_LINE.fullmatch(line.text) is not None


def _get_head_key(text: str) -> str:
    return text if get_heading_level(text) else _OUTER_NUMBER.sub("", text)


def _find_running_heads(pages: list[Page]) -> set[str]:
    """Return the keys of the margin lines that recur on consecutive or alternate pages."""
    page_indices = defaultdict[str, set[int]](set)
    for page_index, page in enumerate(pages):
        for index, line in enumerate(page.lines if len(page.lines) > 1 else []):
            is_sentence = _FINAL_PUNCTUATION.search(line.text[-8:]) and not (
                line.text.isupper() or line.text.split()[-1].istitle()
            )
            if _is_in_margin(page, index) and not is_sentence:
                page_indices[_get_head_key(line.text)].add(page_index)
    offsets = range(2 if len(pages) == 2 else _MIN_RUNNING_HEAD_COUNT)
    return {
        key
        for key, indices in page_indices.items()
        if key
        and any(
            all(first + step * offset in indices for offset in offsets)
            for first in indices
            for step in (1, 2)
        )
    }
