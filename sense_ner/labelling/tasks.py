"""The yes/no/notsure task, in the forms that crowd platforms take."""

import html
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from ..files.atomic import write_atomically
from ..files.errors import InputError
from ..files.phrases import Phrase
from ..files.tables import write_table

QUESTION = "Does the phrase name a {sense}, or something that literally has or makes one?"

_LABEL_STUDIO = """\
<View>
  <Header value="$question"/>
  <Text name="phrase" value="$phrase"/>
  <Text name="example" value="$example"/>
  <Choices name="answer" toName="phrase" choice="single-radio" required="true">
    <Choice value="yes"/>
    <Choice value="no"/>
    <Choice value="notsure"/>
  </Choices>
</View>
"""
_COLUMNS = ["phrase", "sense", "question", "example"]


def write_tasks(
    phrases: Sequence[Phrase], output_directory: Path, *, question: str = QUESTION
) -> None:
    """Create `output_directory` with a task for MTurk, Label Studio, Prodigy and a spreadsheet."""
    if not phrases:
        raise InputError("there are no phrases to vote on")
    # Its votes.csv may have been filled in.
    if output_directory.exists() and (
        output_directory.is_file() or any(output_directory.iterdir())
    ):
        raise InputError(f"{output_directory} already exists. Choose a new or empty directory")
    rows = [
        [p.text, p.sense, question.replace("{sense}", p.sense.lower()), "".join(p.examples[:1])]
        for p in phrases
    ]
    tasks = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
    prodigy = (
        {"text": text, "label": sense, "meta": {"question": question_text, "example": example}}
        for text, sense, question_text, example in rows
    )
    texts = {
        "mturk.html": files(__package__).joinpath("mturk.html").read_text(encoding="utf-8"),
        "label_studio.xml": _LABEL_STUDIO,
        "label_studio.json": json.dumps([{"data": task} for task in tasks], indent=1),
        "prodigy.jsonl": "".join(json.dumps(task) + "\n" for task in prodigy),
    }
    with write_atomically(output_directory) as temporary_path:
        write_table(
            temporary_path / "mturk.csv",
            _COLUMNS,
            ([*map(_escape_html, r)] for r in rows),
            bom=False,
        )
        write_table(
            temporary_path / "votes.csv",
            ["phrase", "sense", "worker", "answer", "question", "example"],
            ([text, sense, "1", "", *rest] for text, sense, *rest in rows),
        )
        for name, text in texts.items():
            (temporary_path / name).write_text(text, encoding="utf-8")


def _escape_html(text: str) -> str:
    """MTurk pastes cells into its page as they are, and refuses a file with an emoji in it."""
    return re.sub(r"[^ -~]|\$|^[=+@-]", lambda match: f"&#{ord(match[0])};", html.escape(text))
