"""`teach` and `suggest`, from the tutorial's commands to their error messages."""

import json
import random
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
import spacy
import srsly
from lxml import etree
from typer.testing import CliRunner

from sense_ner import InputError, suggest_sentences, tag_texts, teach_concept
from sense_ner.cli import app
from sense_ner.files.annotations import read_annotations
from sense_ner.files.labelled import CharSpan, LabelledText
from sense_ner.teaching import self_training
from sense_ner.teaching.examples import normalize_labels, select_texts

ROOT = Path(__file__).parents[2]
TASTE_PATH = ROOT / "assets" / "taste" / "sentences.jsonl"
GENERAL_ROWS = list(srsly.read_jsonl(ROOT / "assets" / "sentences" / "dev.jsonl"))
FOODS = "soup", "sauce", "bread", "coffee", "stew", "salad"
TEMPLATES = {
    "The {food} was too {word} for us.": ["salty", "bitter", "bland", "thick", "expensive"],
    "Our {food} tasted like {word} yesterday.": ["soap", "vinegar", "lemon", "bacon"],
    "This {food} has a {word} today.": ["bitter aftertaste", "sweet taste", "name"],
}


def parse_markup(markup, label):
    matches = enumerate(re.finditer(r"\[.*?]", markup))
    spans = [{"start": m.start() - 2 * i, "end": m.end() - 2 * i - 2} for i, m in matches]
    return {"text": re.sub(r"[][]", "", markup), "spans": [s | {"label": label} for s in spans]}


def write_rows(path, rows):
    srsly.write_jsonl(path, rows)
    return path


def list_entities(nlp, texts, labels):
    docs = nlp.pipe(texts)
    return [[(e.text, e.label_) for e in doc.ents if e.label_ in labels] for doc in docs]


@pytest.fixture(scope="module", autouse=True)
def use_one_fold():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(self_training, "MEMBER_WORD_BUDGET", 0)
        yield


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """Run every shell command of docs/taste.md. Returns the directory and each command's output."""
    directory = tmp_path_factory.mktemp("tutorial")
    shutil.copytree(TASTE_PATH.parent, directory / "assets" / "taste")
    texts = [row["text"] for row in GENERAL_ROWS[::10]] + [
        template.format(food=food, word=word)
        for template, words in TEMPLATES.items()
        for word in words
        for food in FOODS
    ]
    (directory / "my-corpus").mkdir()
    write_rows(directory / "my-corpus" / "posts.jsonl", ({"text": text} for text in texts))
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "taste.md").read_text("utf-8"), re.S)
    outputs = []
    with chdir(directory):
        for command in "".join(blocks).replace("\\\n", "").splitlines():
            result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
            assert result.exit_code == 0, result.output
            outputs.append(result.output)
    return directory, outputs


@pytest.mark.parametrize("name", ["taste", "taste-from-votes"])
def test_new_label_is_added_and_shipped_labels_are_unchanged(tutorial, pretrained_nlp, name):
    nlp = spacy.load(tutorial[0] / "training" / name)
    texts = ["The gravy was too salty.", "The train left at noon."]
    assert list_entities(nlp, texts, ["TASTE"]) == [[("salty", "TASTE")], []]
    texts, labels = [row["text"] for row in GENERAL_ROWS], ["SOUND", "SMELL"]
    assert list_entities(nlp, texts, labels) == list_entities(pretrained_nlp, texts, labels)


def test_teach_prints_scores_and_tag_uses_the_label(tutorial):
    directory, outputs = tutorial
    assert re.search(r"TASTE: precision [\d.]+%, recall [\d.]+%", outputs[0])
    assert '"salty","TASTE"' in (directory / "training" / "tastes.csv").read_text("utf-8")


def test_suggestions_are_distinct_and_equal_in_every_format(tutorial):
    directory = tutorial[0] / "training" / "round-2"
    expected = [(text.text, text.spans) for text in read_annotations(directory / "sentences.jsonl")]
    assert len(dict(expected)) == 50
    assert {span.label for _, spans in expected for span in spans} == {"TASTE"}
    assert etree.parse(directory / "label_studio.xml").xpath("//Label/@value") == ["TASTE"]
    tasks = srsly.read_json(directory / "label_studio.json")
    export = [task | {"annotations": task["predictions"]} for task in tasks]
    (directory / "export.json").write_text(json.dumps(export))
    rows = (row | {"answer": "accept"} for row in srsly.read_jsonl(directory / "prodigy.jsonl"))
    for path in directory / "export.json", write_rows(directory / "export.jsonl", rows):
        assert [(text.text, text.spans) for text in read_annotations(path)] == expected


def test_suggest_omits_taught_and_excluded_sentences(tutorial, tmp_path):
    new_rows = [{"text": f"The {food} was peppery and odd.", "spans": []} for food in FOODS]
    corpus = [TASTE_PATH, write_rows(tmp_path / "new.jsonl", new_rows)]
    excluded = write_rows(tmp_path / "test.jsonl", new_rows[:2])
    model = tutorial[0] / "training" / "taste"
    suggestions = suggest_sentences(corpus, model=model, exclude=excluded)
    assert {text.text for text in suggestions} == {row["text"] for row in new_rows[2:]}
    with pytest.raises(InputError, match="no sentence that is not labelled"):
        suggest_sentences(TASTE_PATH, model=model)


def test_adaptation_learns_new_mentions_and_keeps_other_predictions(tmp_path, pretrained_nlp):
    rng = random.Random(0)
    parts = ["axle", "pump", "gearbox", "clutch", "fan", "belt", "wheel", "hinge", "motor", "drum"]
    rows = [
        parse_markup(f"The {part} has a [{rng.choice(['bad', 'slight'])} lope] {when}.", "sound")
        for part in parts
        for when in ("at idle", "when cold", "on hills", "after a mile", "in reverse")
    ]
    [report] = teach_concept(write_rows(tmp_path / "cars.jsonl", rows), tmp_path / "cars")
    nlp, text = spacy.load(tmp_path / "cars"), "The engine has a slight lope at idle."
    assert (nlp.pipe_names, list(report.scores)) == (["sense_ner"], ["SOUND"])
    assert not pretrained_nlp(text).ents
    assert list_entities(nlp, [text], ["SOUND"]) == [[("slight lope", "SOUND")]]
    texts, labels = [row["text"] for row in GENERAL_ROWS], ["SOUND", "SMELL"]
    pairs = zip(*(list_entities(x, texts, labels) for x in (nlp, pretrained_nlp)), strict=True)
    assert sum(after == before for after, before in pairs) > 0.93 * len(texts)
    [[mention]] = tag_texts(["We heard no traffic noise."], model=tmp_path / "cars")
    assert mention.negated and mention.sense_category == "traffic"


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([], "contain no span"),
        (["COLOR"] * 9, "9 mentions of COLOR, and teaching needs at least 10"),
        (["SOUND"], "1 mention of SOUND"),
        (["COLOR"] * 11 + ["COLUOR"], "1 of COLUOR, and each new label needs at least 3"),
    ],
)
def test_too_few_labels_are_refused(tmp_path, labels, message):
    rows = [parse_markup(f"Door {i} is [red].", label) for i, label in enumerate(labels)]
    path = write_rows(tmp_path / "labels.jsonl", [*rows, {"text": "No color.", "spans": []}])
    with pytest.raises(InputError, match=message):
        teach_concept(path, tmp_path / "pipeline")
    assert list(tmp_path.iterdir()) == [path]


def test_label_without_an_example_is_refused(tmp_path):
    patterns = write_rows(tmp_path / "patterns.jsonl", [{"label": "COLOR", "pattern": "shade of"}])
    options = {"patterns": patterns, "votes": tmp_path / "votes.csv", "corpus": TASTE_PATH}
    for answer, message in ("no", "accept no phrase"), ("yes", "COLOR has no example"):
        options["votes"].write_text(f"phrase,sense,worker,answer\nteal,COLOR,1,{answer}\n")
        with pytest.raises(InputError, match=message):
            teach_concept(None, tmp_path / "pipeline", **options)
    with pytest.raises(InputError, match="needed together"):
        teach_concept(None, tmp_path / "pipeline", patterns=patterns)


def test_only_a_pipeline_is_overwritten(tutorial, tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "config.cfg").write_text("[paths]")
    with pytest.raises(InputError, match="is not empty"):
        teach_concept(TASTE_PATH, tmp_path, overwrite=True)
    with pytest.raises(InputError, match="is not empty"):
        suggest_sentences(TASTE_PATH, tutorial[0] / "training" / "round-2")
    with pytest.raises(InputError, match="overwrite=True"):
        teach_concept(TASTE_PATH, tutorial[0] / "training" / "taste")


def test_file_with_other_labels_gives_no_negatives():
    def make_group(text, *labels):
        return [LabelledText(text, [CharSpan(0, 1, label) for label in labels], "")]

    groups = [make_group("a", "Smell"), make_group("b", "COLOR"), make_group("c")]
    groups = normalize_labels(groups, ["SOUND", "SMELL"])
    assert [text.text for text in select_texts(groups, ["SMELL"])] == ["a", "c"]
    assert [text.text for text in select_texts(groups, ["COLOR"])] == ["b", "c"]
