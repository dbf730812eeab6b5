"""Joining a mentions table to its documents table, with validation of both."""

from collections.abc import Callable

import numpy as np

from ..files.errors import InputError
from ..schema import ATTRIBUTE_PREFIX, DOCUMENT_COLUMNS, MENTION_COLUMNS
from .data import ReportData, Table, choose_wordings, encode_values

REQUIRED_COLUMNS = ("doc_id", "start", "text", "label", "concept", "negated", "sentence")
SIZE_COLUMNS = ("doc_id", "words", "characters")

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


def list_metadata_columns(mentions: Table) -> list[str]:
    return [n for n in mentions if n not in MENTION_COLUMNS and not n.startswith(ATTRIBUTE_PREFIX)]


def join_tables(mentions: Table, documents: Table | None, origins: tuple[str, str]) -> ReportData:
    """Build the report's data. Without `documents`, they are those that the mentions name.

    origins: the names of the two tables, for error messages.
    """
    has_documents, mention_count = documents is not None, len(mentions["start"])
    if documents is None:
        documents = {
            n: mentions[n]
            for n in ("source", "doc_id", *list_metadata_columns(mentions))
            if n in mentions
        }
    names = ["source", "doc_id", *(name for name in documents if name not in DOCUMENT_COLUMNS)]
    key_names = [name for name in names if name in documents and name in mentions]
    # Rows with the same source, id and kept values are indistinguishable, so they are one document.
    keys, codes = encode_values(zip(*(documents[name] for name in key_names), strict=True))
    first_rows = np.unique(codes, return_index=True)[1].tolist()
    indices_by_key = {key: index for index, key in enumerate(keys)}
    mention_keys = zip(*(mentions[name] for name in key_names), strict=True)
    indices = np.array([indices_by_key.get(key, -1) for key in mention_keys], np.int64)
    if (indices < 0).any():
        row = int(indices.argmin())
        values = ", ".join(f"{name} {mentions[name][row]!r}" for name in key_names)
        raise InputError(
            f"{origins[0]}, record {row + 1}: its document is not in {origins[1]} ({values})"
        )

    # With no sizes, each document has weight 1 and counts as short.
    word_counts, character_counts = np.ones(len(keys), np.int64), np.zeros(len(keys), np.int64)
    if has_documents:
        word_counts[:] = 0
        np.add.at(word_counts, codes, _parse_integers(documents, "words", origins[1]))
        np.maximum.at(character_counts, codes, _parse_integers(documents, "characters", origins[1]))

    starts = _parse_integers(mentions, "start", origins[0])
    negated = _parse_column(
        mentions,
        "negated",
        origins[0],
        lambda cell: _BOOLEANS[cell.strip().lower()],
        "true or false",
    )
    mentions = {"score": [""] * mention_count, "citation": [""] * mention_count} | mentions
    scores = _parse_column(mentions, "score", origins[0], _parse_score, "a number from 0 to 1")
    order = np.lexsort((starts, indices)).tolist()
    attribute_names = [
        n
        for n in mentions
        if n.startswith(ATTRIBUTE_PREFIX) and n not in documents and any(mentions[n])
    ]
    columns = {
        name: [mentions[name][row] for row in order]
        for name in ("text", "label", "concept", "sentence", "citation", *attribute_names)
    }
    columns["wording"] = choose_wordings(columns["label"], columns["concept"], columns["text"])
    data = ReportData(
        documents={},
        word_counts=word_counts,
        character_counts=character_counts,
        mentions=columns,
        document_indices=indices[order],
        starts=starts[order],
        scores=[scores[row] for row in order],
        negated=np.array(negated, bool)[order],
        has_documents=has_documents,
    )
    for name in names:
        if len(keys) < len(codes) and name in documents and name not in key_names:
            _check_single_value(documents, name, [first_rows[code] for code in codes], origins[1])
        data.add_column(
            name, (documents[name][row] if name in documents else "" for row in first_rows)
        )
    return data


def _check_single_value(documents: Table, name: str, first_rows: list[int], origin: str) -> None:
    """Refuse rows of one document that differ in a column that the mentions lack."""
    values = documents[name]
    for row, first_row in enumerate(first_rows):
        if values[row] != values[first_row]:
            raise InputError(
                f"{origin}: rows with the doc_id {documents['doc_id'][row]!r} differ in {name!r}. "
                f"Tag them with a unique id, or keep {name!r}"
            )


def _parse_column[T](
    table: Table, name: str, origin: str, parse: Callable[[str], T], expected: str
) -> list[T]:
    values = {}
    for cell in dict.fromkeys(table[name]):
        try:
            values[cell] = parse(cell)
        except KeyError, ValueError:
            number = table[name].index(cell) + 1
            raise InputError(
                f"{origin}, record {number}: {name} must be {expected}, got {cell!r}"
            ) from None
    return [values[cell] for cell in table[name]]


def _parse_integers(table: Table, name: str, origin: str) -> np.ndarray:
    def parse_integer(cell: str) -> int:
        if not 0 <= (value := int(cell.strip().removesuffix(".0"))) < 1 << 53:
            raise ValueError(cell)
        return value

    return np.array(_parse_column(table, name, origin, parse_integer, "a whole number"), np.int64)


def _parse_score(cell: str) -> float | None:
    if not cell.strip():
        return None
    if not 0 <= (score := float(cell.replace(",", "."))) <= 1:
        raise ValueError(cell)
    return round(score, 3)
