"""One extractor for each source format. Each yields the key and text of a file's records.

Stand-off labels index this output, so it must not change. For that reason the extractors do not
use the document readers of `sense_ner.files`, whose output may change between releases.
"""

import csv
import gzip
import html
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from lxml import etree

Records = Iterator[tuple[str, str]]

_BLANK_LINE = re.compile(r"\n\s*\n")
_BLOCK_TAG = re.compile(r"<br\s*/?>|</(?:p|div|li|h\d|tr|blockquote|pre)>", re.IGNORECASE)
_TAG = re.compile(r"<[^>]+>")
_TCP_BLOCKS = "{*}p", "{*}lg", "{*}l", "{*}item"
_NHTSA_ID_COLUMN, _NHTSA_TEXT_COLUMN = 1, 19


@contextmanager
def _open_text(path: Path, encoding: str = "utf-8-sig") -> Iterator[IO[str]]:
    """Open a plain file, a gzip file, or the first member of a zip archive."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive, archive.open(archive.namelist()[0]) as member:
            yield io.TextIOWrapper(member, encoding, "replace")
    else:
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt", encoding=encoding, errors="replace") as stream:
            yield stream


def _read_text(path: Path) -> str:
    with _open_text(path) as stream:
        return stream.read()


def _join_paragraphs(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, (" ".join(paragraph.split()) for paragraph in paragraphs)))


def unwrap_lines(text: str) -> str:
    return _join_paragraphs(_BLANK_LINE.split(text))


def _convert_html(markup: str) -> str:
    return unwrap_lines(html.unescape(_TAG.sub("", _BLOCK_TAG.sub("\n\n", markup))))


def extract_verbatim(path: Path) -> Records:
    yield "", _read_text(path)


def extract_wrapped_text(path: Path) -> Records:
    yield "", unwrap_lines(_read_text(path))


def extract_lines(path: Path) -> Records:
    yield "", _join_paragraphs(_read_text(path).split("\n"))


def extract_storybook(path: Path) -> Records:
    """Pages start with "##". The title precedes them, and the last page has the credits."""
    lines = "\n".join(_read_text(path).split("\n##")[1:-1]).split("\n")
    yield "", _join_paragraphs(line for line in lines if not line.startswith("#"))


def extract_csv(
    path: Path, *, columns: list[str], key_column: str | None = None, is_html: bool = False
) -> Records:
    """Without `key_column`, the key is the row index."""
    with _open_text(path) as stream:
        for index, row in enumerate(csv.DictReader(stream)):
            text = "\n\n".join(row[column] for column in columns)
            key = row[key_column] if key_column else str(index)
            yield key, _convert_html(text) if is_html else unwrap_lines(text)


def extract_nhtsa(path: Path) -> Records:
    """The file has no header and no quoting. Three spaces separate paragraphs."""
    with _open_text(path) as stream:
        for line in stream:
            cells = line.split("\t")
            yield cells[_NHTSA_ID_COLUMN], _join_paragraphs(cells[_NHTSA_TEXT_COLUMN].split("   "))


def extract_asrs(path: Path) -> Records:
    """The second row is the header, and each reporter has a column named "Narrative"."""
    with _open_text(path) as stream:
        _, header, *rows = csv.reader(stream)
    for row in rows:
        if len(row) >= len(header) - 1:
            cells = zip(header, row, strict=False)
            yield row[0], _join_paragraphs(cell for name, cell in cells if name == "Narrative")


def extract_scp(path: Path) -> Records:
    for page in json.loads(_read_text(path)).values():
        yield page["link"], _convert_html(page["raw_content"])


def extract_stack_exchange(path: Path) -> Records:
    """Read Posts.xml or Comments.xml. A comment's key starts with "c"."""
    for row in etree.fromstring(path.read_bytes()).iter("row"):
        if "Text" in row.attrib:
            yield f"c{row.get('Id')}", unwrap_lines(row.get("Text"))
        else:
            body = _convert_html(row.get("Body", ""))
            yield row.get("Id"), unwrap_lines(f"{row.get('Title', '')}\n\n{body}")


def extract_tcp(path: Path) -> Records:
    """Read the paragraphs, verse and lists of a TEI file, without notes, figures and headings."""
    text = etree.fromstring(path.read_bytes()).find("{*}text")
    etree.strip_elements(text, "{*}note", "{*}figure", with_tail=False)
    for gap in list(text.iter("{*}gap")):
        description = "".join(gap.itertext()).strip()
        gap.clear(keep_tail=True)
        gap.text = description if set(description) == {"•"} else " … "
    for glyph in text.iter("{*}g"):
        # An end-of-line hyphen is inside a word, so whitespace next to it is only indentation.
        if "EOL" in glyph.get("ref", ""):
            for element in (glyph.getprevious(), glyph):
                if element is not None and (element.tail or "").isspace():
                    element.tail = None
    outermost = (
        block
        for block in text.iter(*_TCP_BLOCKS)
        if next(block.iterancestors(*_TCP_BLOCKS), None) is None
    )
    yield "", _join_paragraphs("".join(block.itertext()) for block in outermost)


EXTRACTORS: dict[str, Callable[..., Records]] = {
    "asrs": extract_asrs,
    "csv": extract_csv,
    "csv-html": partial(extract_csv, is_html=True),
    "lines": extract_lines,
    "nhtsa": extract_nhtsa,
    "scp": extract_scp,
    "stack-exchange": extract_stack_exchange,
    "storybook": extract_storybook,
    "tcp": extract_tcp,
    "verbatim": extract_verbatim,
    "wrapped-text": extract_wrapped_text,
}
