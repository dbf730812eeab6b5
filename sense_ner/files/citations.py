"""The mapping from character offsets in a document to citations."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

_get_offset = itemgetter(0)


class CitationEntry(NamedTuple):
    """`label`, the sections and page, and `speaker` apply from `offset` to the next entry.

    `line` is the line number at `offset` in a plain text file, or 0 if lines are not counted.
    """

    offset: int
    label: str
    line: int = 0
    speaker: str = ""


@dataclass(frozen=True, slots=True)
class CitationIndex:
    """Entries sorted by offset. In each method, `text` starts at `text_offset` in the document."""

    entries: tuple[CitationEntry, ...]

    def get_entry(self, offset: int, text: str, text_offset: int) -> CitationEntry:
        """Return the label and the line number that apply at `offset`."""
        index = bisect_right(self.entries, offset, key=_get_offset)
        if not index:
            return CitationEntry(offset, "")
        start, label, line, speaker = self.entries[index - 1]
        if line:
            line += count_line_breaks(text, max(start - text_offset, 0), offset - text_offset)
        return CitationEntry(offset, label, line, speaker)

    def format_citation(self, offset: int, text: str, text_offset: int) -> str:
        _, label, line, speaker = self.get_entry(offset, text, text_offset)
        parts = label, f"line {line}" if line else "", f"speaker {speaker}" if speaker else ""
        return ", ".join(filter(None, parts))

    def select_range(self, first_entry: CitationEntry, end: int) -> CitationIndex:
        """Return the index for the characters from `first_entry.offset` to `end`."""
        first = bisect_right(self.entries, first_entry.offset, key=_get_offset)
        last = bisect_left(self.entries, end, key=_get_offset)
        return CitationIndex((first_entry, *self.entries[first:last]))


def count_line_breaks(text: str, start: int, end: int) -> int:
    """Count the LF, CRLF and CR line breaks that end in `text[start:end]`."""
    count = text.count("\n", start, end)
    if carriage_return_count := text.count("\r", start, end):
        count += carriage_return_count - text.count("\r\n", start, end + 1)
    return count
