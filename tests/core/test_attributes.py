"""The attributes of mentions: the shipped ones, and training one's own."""

import json

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Corpus
from spacy.vocab import Vocab
from thinc.api import Adam

from sense_ner.files.labelled import read_labelled
from sense_ner.training.convert import write_docbin

SAMPLE = "The hall reeked of stale cigarette smoke. There was no traffic noise."
NAMES = ["source", "location", "category", "valence", "intensity", "negated"]
EXPECTED = [
    ["cigarette smoke", "hall", "tobacco", "unpleasant", "strong", "False"],
    ["traffic", "None", "traffic", "unpleasant", "unstated", "True"],
]
ROWS = [
    ("The plum tart was sour.", 18, 22, {"dish": [4, 13], "liked": False, "course": "dessert"}),
    ("It was sweet today.", 7, 12, {"dish": None, "liked": True}),
    ("A salty broth came.", 2, 7, {"course": "soup"}),
]


def describe_attributes(doc):
    return [[str(entity._.get(f"sense_{name}")) for name in NAMES] for entity in doc.ents]


def test_shipped_attributes_survive_docbin_and_multiprocessing(pretrained_nlp):
    doc = pretrained_nlp(SAMPLE)
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())
    for copy in doc, stored, *pretrained_nlp.pipe([SAMPLE] * 2, n_process=2, batch_size=1):
        assert describe_attributes(copy) == EXPECTED
    assert doc[:2]._.sense_source is doc[:2]._.sense_category is None


@pytest.fixture
def examples(tmp_path):
    with (tmp_path / "train.jsonl").open("w") as stream:
        for text, start, end, attributes in ROWS * 2:
            span = {"start": start, "end": end, "label": "TASTE", "attributes": attributes}
            print(json.dumps({"text": text, "spans": [span]}), file=stream)
    nlp = spacy.blank("en")
    write_docbin(nlp, read_labelled(tmp_path / "train.jsonl"), tmp_path / "train.spacy")
    return list(Corpus(tmp_path / "train.spacy")(nlp))


def initialize_pipeline(examples, **settings):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    model = {"word_width": 16, "sentence_width": 16, "sentence_depth": 1, "attribute_width": 16}
    nlp.add_pipe("sense_ner", config={"model": model}).initialize(lambda: examples, **settings)
    return nlp


def test_custom_attributes_train_from_partial_labels(examples, tmp_path):
    nlp, optimizer = initialize_pipeline(examples), Adam(0.02)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path / "pipeline")
    nlp = spacy.load(tmp_path / "pipeline")
    tart, sweet, broth = (nlp(row[0]).ents[0]._ for row in ROWS)
    assert (tart.sense_dish.text, tart.sense_liked, tart.sense_course) == (
        "plum tart",
        False,
        "dessert",
    )
    assert (sweet.sense_dish, sweet.sense_liked, broth.sense_course) == (None, True, "soup")
    scores = nlp.evaluate(examples)
    assert set(scores["attributes_per_type"]) == {"dish", "liked", "course"}
    assert scores["attributes_score"] == pytest.approx(1)


def test_initialize_selects_attributes(examples):
    nlp = initialize_pipeline(examples, attributes=["liked"])
    assert nlp.get_pipe("sense_ner").tagger.schema.names == ["liked"]
    with pytest.raises(ValueError, match="attribute 'price'"):
        initialize_pipeline(examples, attributes=["price"])
