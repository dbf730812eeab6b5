"""CommonMark with tables, footnotes and front matter."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from ..errors import InputError, OnError
from ..sources import MAX_RECORD_SIZE, Source
from .builder import ExtractedText
from .html import extract_html

MAX_MARKDOWN_DEPTH = 100
"""The limit on nested blocks. One level of a list is two blocks."""

# YAML or TOML. The first line must be a key, because "---" is also a thematic break.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+[\w\"'-]+ *[:=])"
    r"((?s:.*?))\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FOOTNOTE_LABEL = re.compile(r"\[\^[^\s\[\]]+\]")
_FOOTNOTE_DEFINITION = re.compile(rf"^({_FOOTNOTE_LABEL.pattern}): *", re.MULTILINE)
_FIELD = re.compile(r"^(title|author|date) *[:=] *(.*(?:\n *- .*)*)", re.MULTILINE | re.IGNORECASE)


def read_markdown(source: Source, on_error: OnError) -> Iterator[ExtractedText]:
    with source.open_text() as stream:
        text = stream.read(MAX_RECORD_SIZE + 1)
    source.check_size(len(text), "the file")
    text, fields = text.replace("\r\n", "\n").replace("\r", "\n"), {}
    if match := _FRONT_MATTER.match(text):
        fields = {name.lower(): _join_values(value) for name, value in _FIELD.findall(match[2])}
        text = text[match.end() :]
    # Without its label, a footnote is an ordinary paragraph.
    labels = set(_FOOTNOTE_DEFINITION.findall(text))
    text = _FOOTNOTE_DEFINITION.sub("\n", text)
    text = _FOOTNOTE_LABEL.sub(lambda label: "" if label[0] in labels else label[0], text)
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_DEPTH})
    parser.enable(["table", "strikethrough"])
    environment: dict[str, object] = {}
    tokens = parser.parse(text, environment)
    if any(token.level >= MAX_MARKDOWN_DEPTH - 1 for token in tokens):
        raise InputError(f"{source.name}: blocks are nested over {MAX_MARKDOWN_DEPTH} deep")
    yield extract_html(parser.renderer.render(tokens, parser.options, environment), fields)


def _join_values(value: str) -> str:
    """Return a front matter scalar, or the items of a block sequence joined by semicolons."""
    return "; ".join(filter(None, (item.strip(" \"'[]") for item in re.split(r"\n *- ", value))))
