"""Plain text. Omitted text is masked, not removed, so that offsets index the decoded file."""

import re
from collections.abc import Iterator
from operator import itemgetter

from ..citations import CitationEntry, CitationIndex, count_line_breaks
from ..document import find_chunk_end
from ..errors import OnError
from ..sources import Source
from .builder import ExtractedText
from .gutenberg import MAX_BOILERPLATE_LENGTH, find_boilerplate, parse_header_fields
from .masks import Mask, apply_masks, find_mark_masks, make_blank_mask
from .sections import CHAPTER_LEVEL, MAX_LABEL_LENGTH, CitationState, get_heading_level

CHUNK_SIZE = 8_000_000
"""A longer file is yielded in chunks of at most this many characters."""

_LONE_CARRIAGE_RETURN = re.compile(r"\r(?!\n)")
_FORM_FEED = re.compile("\f")
_PARAGRAPH_START = re.compile(
    r"\n(?P<blank>(?:[^\S\n]*+\n)++)[^\S\n]*+(?=(?P<line>[^\r\n]{0,100}))"
)
_BLANK_LINE = re.compile(r"[^\S\n]*+(?:\n[^\S\n]*+(?:\n|\Z)|\Z)")
# As in "LADY ANNE." and "_Anne._".
_SPEAKER = re.compile(
    r"((?:(?:MRS?|DR|ST)\. )?[A-Z][A-Z'’ -]{1,30})[.:](?:\s|$)|_([A-Z][\w'’. -]{1,30}?)(?:\._|_\.)"
)


def read_plain_text(source: Source, on_error: OnError) -> Iterator[ExtractedText]:
    # Boilerplate that starts in a chunk must end inside the buffer.
    buffer_size = CHUNK_SIZE + 2 * MAX_BOILERPLATE_LENGTH
    with source.open_text() as stream:
        buffer, offset = stream.read(buffer_size), 0
        fields, indexer = parse_header_fields(buffer), _Indexer("\f" in buffer.rstrip())
        while buffer or not offset:
            end = find_chunk_end(buffer, 0, CHUNK_SIZE)
            ranges = find_boilerplate(buffer, is_file_start=not offset)
            masks = [make_blank_mask(buffer, start, stop) for start, stop in ranges if start < end]
            buffer = apply_masks(buffer, masks)
            text, citations = indexer.index_chunk(buffer[:end], offset)
            yield ExtractedText(text, fields, citations, offset=offset)
            if not buffer:
                return
            buffer, offset = buffer[end:] + stream.read(end), offset + end


class _Indexer:
    """Finds the headings, speakers, page numbers and note marks in consecutive chunks."""

    def __init__(self, has_form_feeds: bool) -> None:
        self._state = CitationState(page="1" if has_form_feeds else "")
        self._line_number = 1
        self._form_feed_count = 0
        self._follows_heading = self._is_play = False

    def index_chunk(self, text: str, offset: int) -> tuple[str, CitationIndex]:
        """Return `text` with its page numbers and note marks masked, and its citations."""
        lines = _LONE_CARRIAGE_RETURN.sub("\n", text).replace("\xa0", " ")
        masks = find_mark_masks(lines)
        # The prefix makes the first line a paragraph start.
        paragraphs = _PARAGRAPH_START.finditer("\n\n" + apply_masks(lines, masks))
        events: list[tuple[int, Mask | re.Match[str] | None]] = [(m.end, m) for m in masks]
        events += ((match.end(), None) for match in _FORM_FEED.finditer(text))
        events += ((match.end() - 2, match) for match in paragraphs)
        entries = [self._make_entry(offset)]
        position = 0
        for start, event in sorted(events, key=itemgetter(0)):
            if isinstance(event, Mask):
                self._state.page = event.page or self._state.page
            elif event:
                self._read_paragraph_start(event)
            else:
                self._form_feed_count += 1
                self._state.page = str(self._form_feed_count + 1)
            entry = self._make_entry(offset + start)
            # A mask can cover line breaks, so the line count restarts after it.
            if entry[1:] != entries[-1][1:] or isinstance(event, Mask):
                self._line_number += count_line_breaks(text, position, start)
                entries.append(entry._replace(line=self._line_number))
                position = start
        self._line_number += count_line_breaks(text, position, len(text))
        return apply_masks(text, masks), CitationIndex(tuple(entries))

    def _make_entry(self, offset: int) -> CitationEntry:
        state = self._state
        return CitationEntry(offset, state.format_label(), self._line_number, state.speaker)

    def _read_paragraph_start(self, match: re.Match[str]) -> None:
        line, state = match["line"].strip(), self._state
        level = get_heading_level(line)
        is_title = line.isupper() and len(line) <= MAX_LABEL_LENGTH
        is_single_line = bool(level or is_title) and _BLANK_LINE.match(
            match.string, match.end("line")
        )
        if level and not is_single_line and (level > CHAPTER_LEVEL + 1 or len(line.split()) > 3):
            level = None
        # Project Gutenberg's convention is four blank lines before a chapter.
        if not level and is_title and is_single_line and not self._is_play:
            level = CHAPTER_LEVEL if match["blank"].count("\n") >= 3 else None
        if level:
            state.open_section(level, line, follows_heading=self._follows_heading)
            titles = (title.lower() for _, title in state.sections)
            self._is_play = any(title.startswith(("act ", "scene ")) for title in titles)
        else:
            speaker = _SPEAKER.match(line) if self._is_play else None
            state.speaker = (speaker[1] or speaker[2]) if speaker else ""
        self._follows_heading = bool(level)
