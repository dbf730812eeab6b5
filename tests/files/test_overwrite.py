from pathlib import Path

import pytest
from typer.testing import CliRunner

from sense_ner.cli import app
from sense_ner.files.errors import OutputExistsError

INPUTS = {
    "labelled.jsonl": '{"text": "rain", "spans": []}',
    "phrases.jsonl": '{"phrase": "rain", "sense": "A", "verdict": "yes"}',
    "votes.csv": "phrase,sense,worker,answer\nrain,A,w,yes",
    "glove.txt": "rain 0.1 0.2\nwind 0.3 0.1\n",
}


@pytest.mark.parametrize(
    "command, output",
    [
        ("convert labelled.jsonl -o out.spacy", "out.spacy"),
        ("mix phrases.jsonl --voted phrases.jsonl --vectors glove.txt -o out.jsonl", "out.jsonl"),
        ("crowd import votes.csv -o out.jsonl", "out.jsonl"),
        ("crowd import votes.csv -o out.jsonl --report out.json", "out.json"),
        ("crowd export phrases.jsonl -o task", "task/votes.csv"),
        ("vectors merge glove.txt -o out.txt", "out.txt"),
        ("vectors train glove.txt --min-count 1 -o out.txt", "out.txt"),
    ],
)
def test_output_is_replaced_only_with_overwrite(tmp_path, monkeypatch, command, output):
    monkeypatch.chdir(tmp_path)
    Path("task").mkdir()
    for name, content in (INPUTS | {output: "old", "task/results.csv": "results"}).items():
        Path(name).write_text(content)
    files = set(tmp_path.rglob("*"))
    assert isinstance(CliRunner().invoke(app, command.split()).exception, OutputExistsError)
    assert (Path(output).read_bytes(), set(tmp_path.rglob("*"))) == (b"old", files)
    result = CliRunner().invoke(app, [*command.split(), "--overwrite"], catch_exceptions=False)
    assert result.exit_code == 0 and Path(output).read_bytes() != b"old"
    assert Path("task/results.csv").read_text() == "results"
