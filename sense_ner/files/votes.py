"""Votes on phrases, from MTurk, Label Studio, Prodigy or a plain table."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .columns import format_cell, normalize_column_name
from .errors import InputError
from .jsonl import read_jsonl
from .label_studio import read_tasks
from .phrases import NO, NOT_SURE, YES, normalize_phrase, normalize_sense
from .sources import Source
from .tables import Row, read_table, unescape_formula

REJECTED, BLANK = "rejected", "blank"
"""What a vote has instead of an answer if its assignment was rejected, or left unanswered."""
DEFAULT_WORKER = "1"
"""The value that `crowd export` writes in the `worker` column of votes.csv."""

_ANSWERS = (
    dict.fromkeys(["yes", "y", "true", "1", "accept"], YES)
    | dict.fromkeys(["no", "n", "false", "0", "reject"], NO)
    | dict.fromkeys(["notsure", "unsure", "maybe", "?", "ignore"], NOT_SURE)
    | {"": BLANK}
)
_LAYOUTS = (
    ("phrase", "sense", "worker", "answer"),
    ("Input.phrase", "Input.sense", "WorkerId"),
    ("phrase", "sense", "annotator", "answer"),
)
_PYTHON_BOOLEAN = re.compile(r'(?<=":)\s*(?:True|False)\b')


class Vote(NamedTuple):
    phrase: str
    sense: str
    worker: str
    answer: str


def read_votes(path: Path) -> list[Vote]:
    """Read Label Studio (.json), Prodigy (.jsonl) or a table, which may be MTurk's results."""
    readers = {".json": _read_label_studio, ".jsonl": _read_prodigy}
    votes = list(
        readers.get(Source.from_path(path).uncompressed_path.suffix.lower(), _read_table)(path)
    )
    if not votes:
        raise InputError(f"{path} holds no votes")
    return votes


def _parse_vote(origin: str, *values: Any) -> Vote:
    phrase, sense, worker, answer = (format_cell(value).strip() for value in values)
    if (known := _ANSWERS.get(normalize_column_name(answer).rstrip("."))) is None:
        raise InputError(f"{origin}: the answer {answer!r} is none of yes, no and notsure")
    vote = Vote(normalize_phrase(phrase), normalize_sense(sense), worker.casefold(), known)
    for name, value in vote._asdict().items():
        if not value and (name != "worker" or known != BLANK):
            raise InputError(f"{origin}: the vote has no {name}")
    return vote


def _read_table(path: Path) -> Iterator[Vote]:
    errors = []
    for columns in _LAYOUTS:
        try:
            rows = list(read_table(path, columns))
        except InputError as error:
            errors.append(error)
            continue
        votes = (_parse_row(f"{path}, line {row.line}", row, columns) for row in rows)
        yield from _assign_worker_ids(list(votes), path) if "worker" in columns else votes
        return
    # Prefer the error for an invalid row to those for the layouts that do not match.
    raise min(errors, key=lambda error: ": no column " in str(error))


def _parse_row(origin: str, row: Row, columns: Sequence[str]) -> Vote:
    if "WorkerId" in columns:
        return _parse_mturk_vote(origin, row)
    return _parse_vote(origin, *(unescape_formula(row[column]) for column in columns))


def _assign_worker_ids(votes: list[Vote], path: Path) -> Iterator[Vote]:
    """Give each copy of the task sheet its own worker, where `DEFAULT_WORKER` was not edited.

    The sheet lists each phrase once, so a repeated phrase belongs to another pasted copy. In a file
    that has other numbered workers, the value is an id like theirs.
    """
    has_numbered_workers = any(v.worker.isdecimal() and v.worker != DEFAULT_WORKER for v in votes)
    copy_counts, resolved_path = Counter[tuple[str, str]](), path.resolve()
    for vote in votes:
        if vote.worker == DEFAULT_WORKER and not has_numbered_workers:
            copy_counts[vote.phrase, vote.sense] += 1
            copy_number = copy_counts[vote.phrase, vote.sense]
            vote = vote._replace(worker=f"{resolved_path}, copy {copy_number}")
        yield vote


def _parse_mturk_vote(origin: str, row: Row) -> Vote:
    phrase, sense = html.unescape(row["Input.phrase"]), html.unescape(row["Input.sense"])
    if row["AssignmentStatus"].lower() == "rejected" or row["Reject"]:
        return _parse_vote(origin, phrase, sense, row["WorkerId"], "")._replace(answer=REJECTED)
    return _parse_vote(origin, phrase, sense, row["WorkerId"], _get_mturk_answer(origin, row))


def _get_mturk_answer(origin: str, row: Row) -> Any:
    """MTurk gives the field `answer` one column, a column for each choice, or a JSON key."""
    fields = {name.lower(): cell.strip() for name, cell in row.cells.items()}
    prefix = "answer.answer."
    answer: Any = {n.removeprefix(prefix): c for n, c in fields.items() if n.startswith(prefix)}
    if "answer.answer" in fields:
        return fields["answer.answer"]
    if text := fields.get("answer.taskanswers"):
        try:
            answer = json.loads(_PYTHON_BOOLEAN.sub(lambda m: m[0].lower(), text))[0]["answer"]
        except ValueError, LookupError, TypeError:
            raise InputError(f'{origin}: Answer.taskAnswers has no field "answer"') from None
    elif not answer and "answer.taskanswers" not in fields:
        raise InputError(f"{origin}: there is no column Answer.answer or Answer.taskAnswers")
    if not isinstance(answer, dict):
        return answer
    selected = [choice for choice, value in answer.items() if str(value).lower() == "true"]
    return answer.get("label", " and ".join(selected))


def _read_label_studio(path: Path) -> Iterator[Vote]:
    for origin, data, annotations in read_tasks(path):
        phrase, sense = data.get("phrase"), data.get("sense")
        if not annotations:
            yield _parse_vote(origin, phrase, sense, data.get("worker"), data.get("answer"))
        for worker, values, cancelled, _ in annotations:
            choices = [] if cancelled else [v["choices"] for v in values if "choices" in v]
            yield _parse_vote(
                origin, phrase, sense, worker, _get_single_choice(_get_single_choice(choices))
            )


def _read_prodigy(path: Path) -> Iterator[Vote]:
    for number, row in read_jsonl(path):
        answer = row.get("answer")
        # In the choice view, "accept" says only that the choice was submitted.
        if "options" in row and answer != "ignore":
            answer = _get_single_choice(row.get("accept")) if answer == "accept" else ""
        worker = row.get("worker") or row.get("_annotator_id") or row.get("_session_id") or path
        phrase, sense = row.get("phrase", row.get("text")), row.get("sense", row.get("label"))
        yield _parse_vote(f"{path}, line {number}", phrase, sense, worker, answer)


def _get_single_choice(choices: Any) -> Any:
    """Return the one item of a list, or "" if it is empty. Other values are returned as is."""
    return next(iter(choices), "") if isinstance(choices, list) and len(choices) < 2 else choices
