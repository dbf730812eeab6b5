"""Tagged text, highlighted for a terminal."""

import re

import typer

from ..files.document import Document
from ..files.errors import escape_control_characters
from ..schema import Mention

_COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BLANK_LINE = re.compile(r"\n\s*\n")


class HighlightPrinter:
    """Prints each paragraph that has a mention, under the name of its document."""

    def __init__(self) -> None:
        self._heading = "-: -"
        self._colours: dict[str, str] = {}

    def __call__(self, chunk: Document, mentions: list[Mention]) -> None:
        if not mentions:
            return
        if (heading := f"{chunk.source}: {chunk.doc_id}") != self._heading:
            self._heading = heading
            typer.secho(escape_control_characters(heading), bold=True)
        for paragraph in _BLANK_LINE.split(self._highlight_mentions(chunk, mentions)):
            if "\x1b" in paragraph:
                typer.echo(paragraph.strip() + "\n")

    def _highlight_mentions(self, chunk: Document, mentions: list[Mention]) -> str:
        pieces, offset = [], 0
        for mention in mentions:
            if (start := mention.start - chunk.offset) >= offset:
                next_colour = _COLOURS[len(self._colours) % len(_COLOURS)]
                colour = self._colours.setdefault(mention.label, next_colour)
                label = f" [{'negated ' if mention.negated else ''}{mention.label}]"
                pieces += [
                    _strip_control_characters(chunk.text[offset:start]),
                    typer.style(_strip_control_characters(mention.text), fg=colour, reverse=True),
                    typer.style(_strip_control_characters(label), fg=colour),
                ]
                offset = mention.end - chunk.offset
        return "".join(pieces) + _strip_control_characters(chunk.text[offset:])


def _strip_control_characters(text: str) -> str:
    """Remove the characters that a terminal would interpret, other than tab and line feed."""
    return _CONTROL_CHARACTER.sub("", text)
