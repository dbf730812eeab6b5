"""Project Gutenberg's header, credits and licence, in the forms used since the 1990s."""

import re
from collections.abc import Iterator

MAX_BOILERPLATE_LENGTH = 60_000
"""An upper bound on the characters of a licence and the next book's header together."""

_LINE_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_PARAGRAPH_REST = rf"[^\r\n]{{0,600}}(?:{_LINE_BREAK}[ \t]*+\S[^\r\n]{{0,200}}){{0,6}}"
_BOOK = r"OF\s+(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG"
# The title in a marker can wrap, and the closing asterisks can be absent.
_MARKER_REST = rf"(?:[^*\r\n]{{0,400}}(?:{_LINE_BREAK}[^*\r\n]{{1,100}}){{0,2}}\*{{3,}}|[^\r\n]*)"
_MARKER = re.compile(
    rf"\*(?:\*{{0,4}} ?(?P<start>START\s+{_BOOK}{_MARKER_REST})"
    rf"|\*{{0,4}} ?(?P<end>END\s+{_BOOK}{_MARKER_REST}|START: FULL LICENSE[ *]*)"
    r"|\*{0,4}(?P<small_print_start>START\*+ ?THE SMALL PRINT[^\r\n]*)"
    r"|\*{0,4}(?P<small_print_end>END[* ]+THE SMALL PRINT[^\r\n]*(?:\s+Ver\.\S+)?))",
    re.IGNORECASE,
)
_CLOSING_LINE = re.compile(
    rf"E(?<![^\r\n*]E)(?i:nd of (?:the |this )?Project Gutenberg){_PARAGRAPH_REST}"
)
_LICENCE_END = re.compile(r"hear\s+about\s+new\s+eBooks\.?")
_CREDITS = re.compile(
    r"(?:\s*+(?:Produced by|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced) by"
    r"|Transcribed from|Note: Project Gutenberg also|\[Portions of this header)"
    rf"{_PARAGRAPH_REST})*",
    re.IGNORECASE,
)
_FIELD = re.compile(
    r"(?<![^\r\n])(Title|Author): *(\S[^\r\n]*(?:(?:\r\n?|\n) {2,}[^\s:][^\r\n:]*(?![^\r\n]))*)"
)


def parse_header_fields(text: str) -> dict[str, str]:
    """Return the values of the first "Title:" and "Author:" lines near the start of `text`."""
    fields = reversed(_FIELD.findall(text[:5000].replace("\xa0", " ")))
    return {name.lower(): " ".join(value.split()) for name, value in fields}


def find_boilerplate(text: str, *, is_file_start: bool = True) -> list[tuple[int, int]]:
    """Return sorted, disjoint character ranges. `text` may contain several books."""
    text = text.replace("\xa0", " ")
    ranges = list(_iter_marked_ranges(text, is_file_start))
    ranges += (match.span() for match in _CLOSING_LINE.finditer(text))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _iter_marked_ranges(text: str, is_file_start: bool) -> Iterator[tuple[int, int]]:
    markers = list(_MARKER.finditer(text))
    is_header = is_file_start
    for marker, next_marker in zip(markers, [*markers[1:], None], strict=False):
        start, end = marker.span()
        if marker.lastgroup in ("start", "small_print_end"):
            credits = _CREDITS.match(text, end)
            end = credits.end() if credits else end
            # Small print that no text follows is a footer.
            is_header &= start < MAX_BOILERPLATE_LENGTH and bool(text[end : end + 1000].strip())
            yield 0 if is_header else start, end
        else:
            limit = next_marker.start() if next_marker else len(text)
            licence_end = _LICENCE_END.search(text, end, min(limit, end + MAX_BOILERPLATE_LENGTH))
            if licence_end and not next_marker:
                limit = licence_end.end()
            elif limit - start > MAX_BOILERPLATE_LENGTH:
                limit = licence_end.end() if licence_end else end
            yield start, limit
        is_header &= marker.lastgroup == "small_print_start"
