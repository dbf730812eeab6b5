"""CoNLL files: a word on each line with its tag last, and a blank line between sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from spacy.training.iob_utils import iob_to_biluo, tags_to_entities

from ..schema import CharSpan
from .errors import InputError
from .labelled import LabelledText
from .sources import Source

LAYOUT_SAMPLE_ROWS = 10_000

# CoNLL-U has no column for entities, so tools write NER=B-X among the features of the last.
_TAG = re.compile(
    r"(O|[BILUES]-\S+)|(?:\S+\|)?(?:ner?|name)=(O|[BILUES]-[^\s|]+)\S*", re.IGNORECASE
)
_FIELD = re.compile(r"[^ \r\n]+")
_METADATA_COMMENT = re.compile(r"# *[\w.]+(?: \w+)? += ")
_TOKEN_ID = re.compile(r"\d+([-.]\d+)?")
_NEW_DOCUMENT = "-DOCSTART-"


class _Row(NamedTuple):
    line: int
    text: str
    fields: list[str]


def read_conll(path: Path, *, tag_column: int = -1) -> Iterator[LabelledText]:
    """Yield each document that -DOCSTART- marks or, in a file with none, each sentence.

    Tags may be IOB1, BIO, BILOU or IOBES. The word comes first, or after its number.
    `tag_column` counts from the end.
    """
    documents = _read_documents(path)
    sentences = list(chain.from_iterable(documents))
    _remove_comments(sentences)
    numbered_widths = _find_numbered_widths(sentences)
    for document in documents if len(documents) > 1 else ([rows] for rows in sentences):
        if document := list(filter(None, document)):
            parsed = [_parse_sentence(rows, numbered_widths, tag_column, path) for rows in document]
            yield _join_sentences(parsed, f"{path}, line {document[0][0].line}")


def _read_documents(path: Path) -> list[list[list[_Row]]]:
    source = Source.from_path(path)
    documents: list[list[list[_Row]]] = [[[]]]
    with source.open_text() as stream:
        for number, line in enumerate(source.iter_lines(stream), start=1):
            fields = list(filter(None, map(str.strip, line.split("\t"))))
            fields = _FIELD.findall(fields[0]) if len(fields) == 1 else fields
            if not fields:
                documents[-1].append([])
            elif fields[0] == _NEW_DOCUMENT:
                documents.append([[]])
            else:
                documents[-1][-1].append(_Row(number, line.strip(), fields))
    return documents


def _remove_comments(sentences: list[list[_Row]]) -> None:
    """Remove leading lines that start with "#", unless they are laid out like the file's tokens."""
    token_rows = (row for rows in sentences for row in rows if row.text[0] != "#")
    layouts = set(map(_get_layout, islice(token_rows, LAYOUT_SAMPLE_ROWS)))

    def is_comment(row: _Row) -> bool:
        return row.text[0] == "#" and (
            _get_layout(row) not in layouts or bool(_METADATA_COMMENT.match(row.text))
        )

    for rows in sentences:
        del rows[: next((i for i, row in enumerate(rows) if not is_comment(row)), len(rows))]


def _get_layout(row: _Row) -> tuple[bool, int, tuple[bool, ...]]:
    """Return whether the row has tabs, its width, and which of its last two fields are tags."""
    tags = tuple(bool(_TAG.fullmatch(field)) for field in row.fields[1:][-2:])
    return "\t" in row.text, len(row.fields), tags


def _find_numbered_widths(sentences: list[list[_Row]]) -> set[int]:
    """Return the field counts of the sentences whose rows all start with a token id."""
    first_fields = defaultdict[int, list[str]](list)
    for rows in filter(None, sentences):
        first_fields[len(rows[0].fields)] += [row.fields[0] for row in rows]
    return {
        width
        for width, fields in first_fields.items()
        if width > 2
        and all(map(_TOKEN_ID.fullmatch, fields))
        and (len(fields) > 1 or fields[0] in ("0", "1"))
    }


def _parse_sentence(
    rows: list[_Row], numbered_widths: set[int], tag_column: int, path: Path
) -> tuple[list[str], list[str]]:
    """Return the words and their tags."""
    word_column = int(len(rows[0].fields) in numbered_widths)
    words, tags = [], []
    for line, text, fields in rows:
        # CoNLL-U lists multiword tokens (2-3) and empty nodes (2.1) in addition to the words.
        if word_column and not fields[0].isdecimal():
            continue
        has_tag_field = len(fields) + tag_column > word_column
        if not (match := has_tag_field and _TAG.fullmatch(fields[tag_column])):
            message = f"expected a word and then a tag such as O or B-X, not {text[:80]!r}"
            raise InputError.from_line(path, line, message)
        tag = match[1] or match[2]
        prefix = tag[0].upper()
        words.append(fields[word_column])
        tags.append({"E": "L", "S": "U"}.get(prefix, prefix) + tag[1:])
    return words, tags


def _join_sentences(sentences: list[tuple[list[str], list[str]]], origin: str) -> LabelledText:
    words = [word for sentence_words, _ in sentences for word in sentence_words]
    # `iob_to_biluo` is quadratic in its input, so it gets one run of entity tags at a time.
    biluo_tags = [
        tag
        for _, tags in sentences
        for is_outside, run in groupby(tags, key="O".__eq__)
        for tag in (run if is_outside else iob_to_biluo(run))
    ]
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    spans = [
        CharSpan(starts[first], starts[last + 1] - 1, label)
        for label, first, last in tags_to_entities(biluo_tags)
    ]
    return LabelledText(" ".join(words), spans, origin, sentences=[s[0] for s in sentences])
