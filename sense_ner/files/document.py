"""The record that every reader yields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..text.segmenter import split_sentences
from .citations import CitationIndex

_LAST_PARAGRAPH_BREAK = re.compile(r".*(?:\n[^\S\n]*+\n|\r\r)", re.DOTALL)
_LAST_WHITESPACE = re.compile(r".*\s", re.DOTALL)
_SENTENCE_WINDOW_SIZE = 5000


@dataclass(frozen=True)
class Document:
    """A text, or the chunk of a long text that starts at character `offset`."""

    source: str
    doc_id: str
    text: str
    metadata: tuple[str, ...] = ()
    """The values of the reader's `metadata_columns`."""
    offset: int = 0
    citations: CitationIndex | None = None

    def get_citation(self, offset: int) -> str:
        """Return the section, page, line and speaker at `offset` in the whole document, or ""."""
        if self.citations is None:
            return ""
        return self.citations.format_citation(offset, self.text, self.offset)

    def split_into_chunks(self, size: int) -> Iterator[Document]:
        """Yield chunks of at most `size` characters, split between paragraphs where possible."""
        if len(self.text) <= size:
            yield self
            return
        start = 0
        index = self.citations
        while start < len(self.text):
            end = find_chunk_end(self.text, start, start + size)
            offset, citations = self.offset + start, None
            if self.citations and index:
                entry = index.get_entry(offset, self.text, self.offset)
                citations = self.citations.select_range(entry, self.offset + end)
                # The next chunk counts lines from this one, so the total time is linear.
                index = self.citations.select_range(entry, self.offset + end + 1)
            yield replace(self, text=self.text[start:end], offset=offset, citations=citations)
            start = end


def find_chunk_end(text: str, start: int, limit: int) -> int:
    """Return the last paragraph, else sentence, else word boundary in the range's second half."""
    if limit >= len(text):
        return len(text)
    middle = (start + limit) // 2
    if match := _LAST_PARAGRAPH_BREAK.match(text, middle, limit):
        return match.end()
    window_start = max(middle, limit - _SENTENCE_WINDOW_SIZE)
    sentences = split_sentences(text[window_start:limit])
    if len(sentences) > 1:
        return window_start + sentences[-1][0]
    match = _LAST_WHITESPACE.match(text, middle, limit)
    return match.end() if match else limit
