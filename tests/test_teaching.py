"""The paper's experiments, in miniature."""

import csv
import re
import shlex
import shutil
from itertools import product
from pathlib import Path

import pytest
import spacy
from spacy.cli import app as spacy_app
from typer.testing import CliRunner

from sense_ner.cli import app
from sense_ner.files.documents import read_documents
from sense_ner.files.errors import InputError
from sense_ner.files.phrases import read_phrases
from sense_ner.labelling.corpus_scan import collect_occurrences
from sense_ner.labelling.harvest import harvest
from sense_ner.labelling.patterns import read_patterns
from sense_ner.training.vectors import read_vectors

ROOT = Path(__file__).parent.parent
FLAVOURS = [
    "honey",
    "lemon",
    "pepper",
    "ginger",
    "mint",
    "garlic",
    "vanilla",
    "cocoa",
    "salt",
    "plum",
    "cherry",
    "cinnamon",
]
FIGURES = [
    "fame",
    "victory",
    "power",
    "freedom",
    "defeat",
    "glory",
    "irony",
    "history",
    "pride",
    "adventure",
]


def run_command(line):
    program, *arguments = shlex.split(line)
    runner, command = CliRunner(), {"sense-ner": app, "spacy": spacy_app}[program]
    result = runner.invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A directory with the tutorial's patterns, a small corpus and votes on most of its phrases."""
    monkeypatch.chdir(tmp_path)
    for directory in "assets/taste", "configs/paper":
        shutil.copytree(ROOT / directory, directory)
    frames = [
        "The soup had a taste of {}.",
        "It tasted like {} to me.",
        "We liked the flavour of {}.",
    ]
    sentences = [frame.format(word) for frame, word in product(frames, FLAVOURS + FIGURES)]
    others = product(
        ["We walked to", "She painted", "I saw"], ["the station", "a wall", "the hill"]
    )
    sentences += [f"{start} {location}." for start, location in others]
    Path("my-corpus").mkdir()
    Path("my-corpus/book.txt").write_text(" ".join(sentences))
    with Path("assets/taste/model_votes.csv").open("w", newline="") as stream:
        rows = [(w, "taste", "a", "yes" if w in FLAVOURS else "no") for w in FLAVOURS[2:] + FIGURES]
        csv.writer(stream).writerows([("phrase", "sense", "worker", "answer"), *rows])


@pytest.mark.parametrize(
    "line, message",
    [
        ("mix a.jsonl --voted b.jsonl -o c.jsonl --alpha 60", "cosine from -1 to 1"),
        ("mix a.jsonl --voted b.jsonl -o c.csv", "must end in .jsonl"),
        ("crowd import assets/taste/patterns.jsonl -o assets/taste/patterns.jsonl", "inputs"),
        ("convert --phrases a.jsonl --corpus my-corpus -o a.spacy", "go together"),
        ("convert -o a.spacy", "give labelled files"),
    ],
)
def test_invalid_options_are_refused(project, line, message):
    with pytest.raises(InputError, match=message):
        run_command(f"sense-ner {line}")


def test_the_papers_four_lstms_differ_only_in_their_two_switches():
    switches, configs = set(), []
    for path in sorted(ROOT.glob("configs/paper/lstm*.cfg")):
        config = spacy.util.load_config(path)
        model = config["components"]["sense_ner"]["model"]
        switch = model.pop("output_recurrence"), bool(model.pop("char_width"))
        assert switch == ("_or" in path.stem, "_char" in path.stem)
        switches.add(switch)
        configs.append(config)
    assert len(switches) == 4 and all(config == configs[0] for config in configs)


def test_the_papers_splits_keep_scored_phrases_out_of_training(project, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.paper.data import PaperData

    run_command("sense-ner crowd import assets/taste/model_votes.csv -o voted.jsonl")
    patterns = read_patterns(Path("assets/taste/patterns.jsonl"))
    documents = list(read_documents([Path("my-corpus")]))
    occurrences = collect_occurrences(documents, patterns, FLAVOURS + FIGURES, per_phrase=5)
    voted, vectors = list(read_phrases([Path("voted.jsonl")])), read_vectors("en_sense_ner")
    data = PaperData(patterns, harvest(documents, patterns), voted, vectors, occurrences)
    dev, test = data.make_splits(size=4)
    assert not set(dev.scored) & set(test.scored)
    for split in dev, test:
        words = set(
            re.findall(r"\w+", " ".join(text.text for text in data.make_training_texts(split, -1)))
        )
        assert "honey" in words and words.isdisjoint(p.text for p in split.scored + test.scored)
        mentions = [bool(instance.spans) for instance in data.iter_instances(split)]
        assert mentions == [phrase.text in FLAVOURS for phrase in split.scored]
