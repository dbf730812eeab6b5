"""Trigger patterns: the words that precede a phrase, such as "smell of"."""

import math
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path
from typing import Any

from spacy.schemas import validate_token_pattern

from ..files.errors import InputError
from ..files.jsonl import read_jsonl
from ..text.words import find_words

_TAGGER_ATTRIBUTES = {"POS", "TAG", "LEMMA", "MORPH", "DEP", "ENT_TYPE", "ENT_IOB", "ENT_ID", "_"}
_LITERAL_ATTRIBUTES = ("LOWER", "ORTH", "TEXT")
_MAX_EXPANSIONS = 1000


@dataclass(frozen=True)
class Pattern:
    """A Matcher pattern for the words before a phrase."""

    label: str
    tokens: list[dict[str, Any]]

    @property
    def words(self) -> set[str]:
        """The literal words of the required tokens."""
        return {word.lower() for token in self.tokens for word in _get_literals(token)}

    @property
    def longest_literal_run(self) -> list[list[str]]:
        """The allowed words of each token in the longest run of required, literal tokens."""
        groups = groupby(map(_get_literals, self.tokens), key=bool)
        runs = [list(run) for is_literal, run in groups if is_literal]
        return max(runs, key=lambda run: sum(min(map(len, words)) for words in run))


def read_patterns(path: Path) -> list[Pattern]:
    """Read lines of `{"label": ..., "pattern": ...}`. A string stands for its words in any case."""
    patterns: list[Pattern] = []
    for line_number, row in read_jsonl(path):
        label, tokens = row.get("label"), row.get("pattern")
        if not (isinstance(label, str) and label.strip() and isinstance(tokens, str | list)):
            raise InputError.from_line(
                path, line_number, 'expected {"label": "...", "pattern": [...]}'
            )
        if isinstance(tokens, str):
            tokens = [{"LOWER": word.lower()} for word in _split_literal(tokens)]
        if errors := validate_token_pattern(tokens):
            raise InputError.from_line(path, line_number, f"not a Matcher pattern: {errors[0]}")
        tokens = [{key.upper(): value for key, value in token.items()} for token in tokens]
        if error := _check_tokens(tokens):
            raise InputError.from_line(path, line_number, error)
        alternatives = list(map(_split_token, tokens))
        if math.prod(map(len, alternatives)) > _MAX_EXPANSIONS:
            message = f"expands to over {_MAX_EXPANSIONS} patterns. List fewer compound tokens"
            raise InputError.from_line(path, line_number, message)
        patterns += (
            Pattern(label.strip().upper(), [token for part in parts for token in part])
            for parts in product(*alternatives)
        )
    if not patterns:
        raise InputError(f"{path} contains no pattern")
    return patterns


def _check_tokens(tokens: list[dict[str, Any]]) -> str | None:
    """Return the reason why a valid Matcher pattern cannot be used, or None."""
    if attributes := _TAGGER_ATTRIBUTES.intersection(key for token in tokens for key in token):
        return f'{min(attributes)} is not available, as no tagger runs. List words in "LOWER"'
    if not any(map(_get_literals, tokens)):
        return 'expected at least one required word in "LOWER" or "ORTH"'
    for token in tokens:
        for word in _get_literals(token):
            if "LOWER" in token and word != word.lower():
                return f"{token} never matches: {word!r} has a capital letter"
            if word.split() != [word] or not _split_literal(word):
                return (
                    f"{token} never matches: {word!r} is not one token. Write a token for each "
                    "word, or write the pattern as a string"
                )
    return None


def _split_literal(text: str) -> list[str]:
    return [text[word.start : word.end] for word in find_words(text)]


def _split_token(token: dict[str, Any]) -> list[list[dict[str, Any]]]:
    """Return the token sequences that `token` stands for: "o'clock" is three segmenter words."""
    operator = token.get("OP", "1")
    words = _get_literals(token | {"OP": "1"}) if operator in ("1", "?", "*", "+") else []
    simple = [word for word in words if len(_split_literal(word)) < 2]
    if len(simple) == len(words):
        return [[token]]
    key = next(key for key in _LITERAL_ATTRIBUTES if key in token)
    sequences: list[list[dict[str, Any]]] = [
        [{key: part} for part in _split_literal(word)] for word in words if word not in simple
    ]
    if simple:
        sequences.append([token | {key: {"IN": simple}}])
    elif operator in ("?", "*"):
        sequences.append([])
    return sequences


def _get_literals(token: dict[str, Any]) -> list[str]:
    """Return the words that a required token may be, or [] if it is optional or not literal."""
    value = next((token[key] for key in _LITERAL_ATTRIBUTES if key in token), None)
    if token.get("OP", "1") != "1":
        return []
    if isinstance(value, dict):
        return list(value.get("IN") or value.get("in") or [])
    return [value] if value else []
