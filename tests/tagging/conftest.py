import csv
import sys
from types import SimpleNamespace

import pytest
import spacy

from sense_ner.cli import main

PHRASES = {
    "SOUND": ["traffic noise", "dogs barking", "barking dog", "noise"],
    "SMELL": ["smoke", "odour", "odor", "café fumes"],
}


@pytest.fixture(scope="session")
def ruler(tmp_path_factory):
    """A saved pipeline that finds exactly `PHRASES`, whatever the shipped weights do."""
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"}).add_patterns(
        [{"label": label, "pattern": phrase} for label in PHRASES for phrase in PHRASES[label]]
    )
    nlp.to_disk(directory := tmp_path_factory.mktemp("ruler"))
    return directory


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `sense-ner` in this process, in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["sense-ner", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        out, err = capsys.readouterr()
        code = exit_info.value.code
        if isinstance(code, str):
            code, err = 1, err + code
        return SimpleNamespace(code=code or 0, out=out, err=err)

    return run_command


@pytest.fixture
def tag(command, ruler):
    """`sense-ner tag` with the ruler."""
    return lambda *arguments: command("tag", "--model", ruler, *arguments)


@pytest.fixture
def small_batches(monkeypatch):
    """Batches of 2,000 characters. The coordinator reads each file that is over 20 kB."""
    for name in "tagging.BATCH_SIZE", "finder.BATCH_SIZE", "harvesting.BATCH_SIZE":
        monkeypatch.setattr(f"sense_ner.jobs.{name}", 2000)
    for name in "finder.CHUNK_SIZE", "harvesting.CHUNK_SIZE":
        monkeypatch.setattr(f"sense_ner.jobs.{name}", 1000)
    for name in "run.MIN_READ_LIMIT_BYTES", "run.MAX_READ_LIMIT_BYTES":
        monkeypatch.setattr(f"sense_ner.jobs.{name}", 20_000)
    monkeypatch.setattr("sense_ner.jobs.partitions.PARTITION_BYTES", 5000)


@pytest.fixture
def rows():
    def read_rows(path):
        with open(path, encoding="utf-8-sig", newline="") as stream:  # noqa: PTH123
            return list(csv.DictReader(stream))

    return read_rows
