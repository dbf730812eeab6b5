"""Assembles extracted text and its citation index."""

import re
from dataclasses import dataclass
from enum import IntEnum

from ..citations import CitationEntry, CitationIndex
from .gutenberg import find_boilerplate, parse_header_fields
from .sections import CitationState, get_heading_level, get_title_key

CLOSING_PUNCTUATION = tuple(".,;:!?)]’”")

_LINE_END_HYPHENS = ("-", "¬", "\xad")
_NON_SPACE = re.compile(r"\S")


class Separator(IntEnum):
    """What precedes the next text. Of several consecutive separators, the greatest applies."""

    NONE = 0
    WORD = 1
    """A space, except before closing punctuation."""
    SPACE = 2
    WRAP = 3
    """A typographic line or page end: a space, or a line break after a hyphen."""
    LINE = 4
    PARAGRAPH = 5


_SEPARATOR_STRINGS = ("", " ", " ", " ", "\n", "\n\n")


@dataclass(frozen=True)
class ExtractedText:
    """`fields` has the title, author and date. `name` identifies one of several texts in a file."""

    text: str
    fields: dict[str, str]
    citations: CitationIndex | None = None
    name: str = ""
    offset: int = 0


class TextBuilder:
    """Collapses whitespace, and records the value of `citation` for each added text."""

    def __init__(self) -> None:
        self.citation = CitationState()
        self.length = 0
        self.separator = Separator.NONE
        self._parts: list[str] = []
        self._entries = [CitationEntry(0, "")]
        self._is_joining = False
        self._heading_end = -1
        self._headings: dict[str, str] = {}

    def add_separator(self, separator: Separator) -> None:
        if separator > self.separator and (not self._is_joining or separator >= Separator.LINE):
            self.separator = separator

    def join_words(self) -> None:
        """Discard the whitespace between the previous text and the next, within a paragraph."""
        self._is_joining = True
        if self.separator < Separator.PARAGRAPH:
            self.separator = Separator.NONE

    def remove_final_hyphen(self) -> None:
        if self.get_last_text().endswith(_LINE_END_HYPHENS):
            self._parts[-1] = self._parts[-1][:-1]
            self.length -= 1

    def add_text(self, text: str | None) -> None:
        if not text:
            return
        if text[0].isspace():
            self.add_separator(Separator.SPACE)
        words = " ".join(text.split())
        if not words:
            return
        separator = self._get_separator_string(words)
        label, speaker = self.citation.format_label(), self.citation.speaker
        if label != self._entries[-1].label or speaker != self._entries[-1].speaker:
            self._entries.append(CitationEntry(self.length + len(separator), label, 0, speaker))
        self._parts.append(separator + words)
        self.length += len(self._parts[-1])
        self.separator = Separator.SPACE if text[-1].isspace() else Separator.NONE
        self._is_joining = False

    def add_preformatted_text(self, text: str | None) -> None:
        """Add text whose line breaks are significant."""
        for index, line in enumerate((text or "").split("\n")):
            if index:
                self.add_line_break()
            self.add_text(line)

    def add_line_break(self) -> None:
        """Two consecutive line breaks end a paragraph."""
        is_second = self.separator >= Separator.LINE
        self.add_separator(Separator.PARAGRAPH if is_second else Separator.LINE)

    def start_heading(self, level: int, title: str) -> None:
        self.add_separator(Separator.PARAGRAPH)
        self.citation.open_section(level, title, follows_heading=self._heading_end == self.length)
        if get_heading_level(title) is None:
            self._headings.setdefault(get_title_key(title), title)

    def finish_heading(self) -> None:
        self.add_separator(Separator.PARAGRAPH)
        self._heading_end = self.length

    def get_last_text(self) -> str:
        return self._parts[-1] if self._parts else ""

    def get_text(self) -> str:
        return "".join(self._parts)

    def build_text(self, fields: dict[str, str], name: str = "") -> ExtractedText:
        """Return the text without Project Gutenberg's boilerplate, whose fields take priority."""
        text, index = self.get_text(), CitationIndex(tuple(self._entries))
        if ranges := find_boilerplate(text):
            if ranges[0][0] == 0:
                fields = fields | parse_header_fields(text[: ranges[0][1]])
            text, index = _remove_ranges(text, index, ranges)
        if title := self._headings.get(get_title_key(fields.get("title", ""))):
            # The document's own title is redundant at the start of a citation.
            entries = (e._replace(label=e.label.removeprefix(f"{title}, ")) for e in index.entries)
            index = CitationIndex(tuple(entries))
        has_labels = any(entry.label or entry.speaker for entry in index.entries)
        return ExtractedText(text, fields, index if has_labels else None, name)

    def _get_separator_string(self, next_text: str) -> str:
        if not self._parts:
            return ""
        if self.separator == Separator.WORD and next_text.startswith(CLOSING_PUNCTUATION):
            return ""
        if self.separator == Separator.WRAP and self._parts[-1].endswith(_LINE_END_HYPHENS):
            return "\n"
        return _SEPARATOR_STRINGS[self.separator]


def _remove_ranges(
    text: str, index: CitationIndex, ranges: list[tuple[int, int]]
) -> tuple[str, CitationIndex]:
    parts, entries, length = [], list[CitationEntry](), 0
    starts, ends = [0, *(end for _, end in ranges)], [*(start for start, _ in ranges), len(text)]
    for start, end in zip(starts, ends, strict=True):
        if first_character := _NON_SPACE.search(text, start, end):
            start = first_character.start()
            selection = index.select_range(index.get_entry(start, text, 0), end)
            shift = length - start
            entries += (entry._replace(offset=entry.offset + shift) for entry in selection.entries)
            parts.append(text[start:end].rstrip())
            length += len(parts[-1]) + 2
    return "\n\n".join(parts), CitationIndex(tuple(entries))
