import json
import random
from pathlib import Path

import pytest
import spacy
from spacy.cli import evaluate, package
from spacy.cli.train import train
from typer.testing import CliRunner

from sense_ner.cli import app
from sense_ner.cluster_ner.induction.lexicons import read_lexicon
from sense_ner.files.errors import InputError

CONFIGS = Path(__file__).parents[2] / "configs"
TOWNS = ["Bergen", "Lugo", "Gent", "Irun", "Cork", "Turku"]
PEOPLE = ["Miren", "Jon", "Ane", "Unai", "Leire", "Iker"]
PREDICTIONS = """\
Ane B-PER B-PER
Sol I-PER O
in O O
New B-LOC O
York I-LOC B-LOC
Basque O B-MISC
Fagor B-ORG B-firm
"""


def run_cli(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    lines = (
        f"gaur goizean {rng.choice(PEOPLE)} etorri da eta bihar {rng.choice(TOWNS)} aldera doa."
        for _ in range(300)
    )
    Path("raw.txt").write_text("\n".join(lines))
    Path("tagged.txt").write_text(PREDICTIONS)


def write_conll(path, towns, people):
    names = [(name, "LOC") for name in towns] + [(name, "PER") for name in people]
    Path(path).write_text(
        "".join(f"hau O\n{name} B-{label}\nda O\n\n" for name, label in names) * 3
    )


def test_new_language_from_raw_text_to_package():
    for kind, classes in ("brown", 10), ("clark", 12), ("word2vec", 10):
        run_cli(
            "clusters", kind, "raw.txt", "--lang", "eu", "--classes", classes, "-o", f"lex/{kind}"
        )
    brown = read_lexicon(Path("lex/brown")).clusters
    assert len({brown[town] for town in TOWNS}) == 1 and brown["Lugo"] != brown["Jon"]
    assert "lugo" in read_lexicon(Path("lex/clark")).clusters

    write_conll("train.conll", TOWNS[:5], PEOPLE[:5])
    write_conll("dev.conll", TOWNS[5:], PEOPLE[5:])
    for part in "train", "dev":
        run_cli("convert", f"{part}.conll", "--lang", "eu", "-o", f"{part}.spacy")
    paths = {"paths.train": "train.spacy", "paths.dev": "dev.spacy", "paths.clusters": "lex"}
    train(CONFIGS / "clusters.cfg", "out", overrides=paths | {"nlp.lang": "eu"})
    Path("lex").rename("moved")

    assert evaluate("out/model-best", Path("dev.spacy"))["ents_f"] == 1
    run_cli("clusters", "evaluate", "out/model-best", "dev.conll", "dev.spacy", "-o", "scores.json")
    scores = json.loads(Path("scores.json").read_text())
    assert [levels["phrase"]["f"] for levels in scores.values()] == [1, 1]
    package(Path("out/model-best"), Path(), name="names", version="1.0", create_sdist=False)
    packaged = spacy.load("eu_names-1.0/eu_names/eu_names-1.0")
    assert [entity.label_ for entity in packaged("hau Turku da").ents] == ["LOC"]


def test_phrase_and_token_scores_with_a_label_map():
    output = run_cli(
        "clusters", "evaluate", "tagged.txt", "--map", "MISC=O,firm=ORG", "-o", "s.json"
    )
    scores = json.loads(Path("s.json").read_text())["tagged.txt"]
    assert (scores["phrase"]["p"], scores["phrase"]["r"]) == pytest.approx((1 / 3, 1 / 3))
    assert (scores["token"]["p"], scores["token"]["r"]) == pytest.approx((2 / 3, 2 / 5))
    assert "66.67  40.00  50.00" in output and "MISC" not in output


def test_lexicon_vector_round_trip():
    Path("paths").write_text("00\tcat\t9\n00\tdog\t8\n1\tRun\t7\n")
    run_cli("clusters", "export", "paths", "-o", "pairs")
    assert Path("pairs").read_text() == "cat\t00\ndog\t00\nRun\t1\n"
    run_cli("clusters", "encode", "paths", "-o", "ids.bin")
    run_cli("clusters", "word2vec", "--vectors", "ids.bin", "--classes", 2, "-o", "flat")
    flat = read_lexicon(Path("flat"))
    assert flat.clusters["cat"] == flat.clusters["dog"] != flat.clusters["run"]


@pytest.mark.parametrize(
    "command, message",
    [
        ("brown raw.txt -o raw.txt", "among the inputs"),
        ("brown raw.txt -o out --min-count 999", "too little text"),
        ("clark raw.txt -o out --lang zz", "no tokenizer"),
        ("word2vec -o out", "either raw text or --vectors"),
        ("evaluate tagged.txt --map MISC", "OLD=NEW"),
        ("evaluate tagged.txt --map misc=O", "the labels are"),
        ("evaluate tagged.txt other.conll", "does not give the words"),
    ],
)
def test_invalid_input_writes_nothing(command, message):
    write_conll("other.conll", TOWNS, PEOPLE)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(InputError, match=message):
        run_cli("clusters", *command.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [
        "brown raw.txt --classes 4",
        "clark raw.txt --classes 4",
        "word2vec raw.txt --classes 4 --epochs 1",
        "export paths",
        "encode paths",
        "evaluate tagged.txt",
    ],
)
def test_existing_output_requires_overwrite(command):
    Path("paths").write_text("00\tcat\t9\n1\tRun\t7\n")
    output = Path("out.json")
    output.write_text("previous")
    with pytest.raises(InputError, match="overwrite"):
        run_cli("clusters", *command.split(), "-o", output)
    assert output.read_text() == "previous"
    run_cli("clusters", *command.split(), "-o", output, "--overwrite")
    assert output.read_text() != "previous"
