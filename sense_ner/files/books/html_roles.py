"""The classes and semantic types by which HTML marks the parts of a book.

A role is a token of the attributes `class`, `role` and `epub:type`, without its prefix.
"""

import re
from enum import IntEnum, auto
from functools import lru_cache
from xml.etree.ElementTree import Element


class Role(IntEnum):
    OMITTED = auto()
    PAGE_NUMBER = auto()
    LINE_NUMBER = auto()
    NOTE_MARK = auto()
    NOTE = auto()
    VERSE = auto()
    VERSE_LINE = auto()
    SPEECH = auto()
    SPEAKER = auto()
    PERSONA = auto()


_PATTERNS = {
    Role.PAGE_NUMBER: r"page-?(?:break|no|num|number)\d?|newpage|pb|x-ebookmaker-pageno",
    Role.LINE_NUMBER: r"line-?(?:no|num|number)|lnum",
    Role.NOTE_MARK: r"noteref|backlink|fn(?:anchor|ref)|footnote-(?:back)?ref|reference",
    Role.NOTE: r"(?:foot|end|side|margin)note",
    Role.VERSE: r"stanza|poem|poetry|verse|song|hymn|linegroup|lg",
    Role.VERSE_LINE: r"line|l|verse|i\d+|indent\d*",
    Role.SPEECH: "speech",
    Role.SPEAKER: "speaker",
    Role.PERSONA: "persona",
}
_OMITTED_TYPE = re.compile(r"toc|landmarks|page-?list|loi|colophon|imprint|copyright-page")
"""Does not apply to classes, whose meaning is not standardized."""


def get_roles(element: Element) -> frozenset[Role]:
    return _parse_roles(element.get("class"), element.get("epub:type"), element.get("role"))


@lru_cache(maxsize=1024)
def _parse_roles(classes: str | None, *types: str | None) -> frozenset[Role]:
    type_tokens = [
        token.rpartition(":")[2].removeprefix("doc-")
        for token in " ".join(filter(None, types)).split()
    ]
    if any(map(_OMITTED_TYPE.fullmatch, type_tokens)):
        return frozenset([Role.OMITTED])
    tokens = type_tokens + (classes or "").lower().split()
    return frozenset(
        role for role in _PATTERNS if any(re.fullmatch(_PATTERNS[role], token) for token in tokens)
    )
