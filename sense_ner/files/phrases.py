"""Phrases of a sense, as JSONL: what `harvest`, `crowd import` and `mix` write."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import smart_open

from ..text.words import normalize_text
from .atomic import write_atomically
from .errors import InputError
from .jsonl import read_jsonl

YES, NO, NOT_SURE = ANSWERS = ("yes", "no", "notsure")


@dataclass(frozen=True)
class Phrase:
    """`count` is the number of pattern matches. `verdict` is None before a vote or `mix`."""

    text: str
    sense: str
    count: int = 0
    examples: tuple[str, ...] = ()
    verdict: str | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.text, self.sense


def normalize_phrase(text: str) -> str:
    """Return the stored form of a phrase: lower case, plain punctuation and single spaces."""
    return " ".join(normalize_text(text).split())


def normalize_sense(text: str) -> str:
    """Return a sense as a label: upper case, without surrounding spaces or a final period."""
    return unicodedata.normalize("NFKC", text).strip().rstrip(".").upper()


def read_phrases(paths: Iterable[Path]) -> Iterator[Phrase]:
    """Read lines of `{"phrase", "sense"}`, with `count`, `examples` and `verdict` optional."""
    for path in paths:
        for number, row in read_jsonl(path):
            text, sense = row.get("phrase"), row.get("sense")
            count, examples = row.get("count", 0), row.get("examples", [])
            if not all(
                isinstance(value, str) and normalize_phrase(value) for value in (text, sense)
            ):
                raise InputError.from_line(path, number, 'expected a "phrase" and a "sense"')
            if type(count) is not int or count < 0:
                raise InputError.from_line(path, number, f"{count!r} is not a count")
            if not (isinstance(examples, list) and all(isinstance(e, str) for e in examples)):
                raise InputError.from_line(path, number, '"examples" must list sentences')
            if (verdict := row.get("verdict")) not in (None, *ANSWERS):
                raise InputError.from_line(
                    path, number, f"{verdict!r} is none of {', '.join(ANSWERS)}"
                )
            yield Phrase(
                normalize_phrase(row["phrase"]),
                normalize_sense(row["sense"]),
                count,
                (*examples,),
                verdict,
            )


def write_phrases(phrases: Iterable[Phrase], path: Path) -> None:
    if ".jsonl" not in path.suffixes:
        raise InputError(f"{path} must end in .jsonl")
    with write_atomically(path) as temporary_path, smart_open.open(temporary_path, "wb") as lines:
        for phrase in phrases:
            row: dict[str, Any] = {"phrase": phrase.text, "sense": phrase.sense}
            row |= {"count": phrase.count, "examples": phrase.examples, "verdict": phrase.verdict}
            line = json.dumps({k: v for k, v in row.items() if v}, ensure_ascii=False)
            # A lone surrogate comes out as its JSON escape.
            lines.write(line.encode(errors="backslashreplace") + b"\n")
