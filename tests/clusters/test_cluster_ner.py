import pickle
from itertools import product
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Span
from spacy.training import Example

from sense_ner.cluster_ner.lexicon import Lexicon

TOWNS = ["Bergen", "Lugo", "Gent", "Irun", "Cork"]
FIRMS = ["Nokia", "Fagor", "Bayer", "Orange", "Shell"]
LEXICON = Lexicon(
    dict.fromkeys([*TOWNS, "Xjz"], "0010") | dict.fromkeys([*FIRMS, "Qvz"], "1101"), [2, 4]
)


def make_examples(nlp):
    frames = ["They like {} today .", "{} is old .", "We saw {} ."]
    names = [(name, "LOC") for name in [*TOWNS, "New York"]] + [(name, "ORG") for name in FIRMS]
    for frame, (name, label) in product(frames, names):
        start = frame.index("{")
        entities = [(start, start + len(name), label)]
        yield Example.from_dict(nlp.make_doc(frame.format(name)), {"entities": entities})


def train_pipeline(get_examples=make_examples, lexicons=(LEXICON,), **config):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("cluster_ner", config=config)
    component.initialize(lambda: get_examples(nlp), nlp=nlp, lexicons=list(lexicons))
    return nlp


def get_entities(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


@pytest.fixture(scope="module")
def nlp():
    return train_pipeline()


@pytest.mark.parametrize(
    "algorithm, scheme", list(product(["margin", "perceptron", "crf"], ["BIO", "BILOU"]))
)
def test_clusters_generalize_to_unseen_words(algorithm, scheme):
    nlp = train_pipeline(algorithm=algorithm, scheme=scheme)
    assert nlp.evaluate(list(make_examples(nlp)))["ents_f"] == 1
    assert get_entities(nlp("We saw Xjz. We saw Qvz.")) == [("Xjz", "LOC"), ("Qvz", "ORG")]


def test_spans_are_written_as_sense_ner_writes_them(nlp):
    doc = nlp.make_doc("We saw New\nYork. They like  Nokia today.")
    doc.ents = [Span(doc, 9, 10, "PHONE")]
    doc = nlp(doc)
    assert get_entities(doc) == [("New\nYork", "LOC"), ("Nokia", "PHONE")]
    assert [span.label_ for span in doc.spans["senses"]] == ["LOC", "ORG"]
    assert all(0.5 < span._.sense_score <= 1 for span in doc.spans["senses"])


def test_results_are_independent_of_batching_and_empty_docs(nlp):
    texts = ["", "We saw Lugo", " \n", "Lugo is old. We saw Shell.", "!", ""]
    assert list(map(get_entities, nlp.pipe(texts))) == [get_entities(nlp(text)) for text in texts]
    assert get_entities(nlp(texts[1])) == [("Lugo", "LOC")]


def test_saved_model_includes_lexicons_and_settings(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    changed = {"components.cluster_ner.window": 1, "components.cluster_ner.scheme": "BIO"}
    for copy in spacy.load(tmp_path, config=changed), pickle.loads(pickle.dumps(nlp)):
        assert get_entities(copy("We saw Xjz.")) == [("Xjz", "LOC")]


def test_recall_bias_can_change_after_training(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    biased = spacy.load(tmp_path, config={"components.cluster_ner.recall_bias": 50.0})
    assert not nlp("They like today").ents and biased("They like today").ents


def test_a_newer_format_is_refused(nlp):
    with pytest.raises(ValueError, match="format version 99"):
        nlp.get_pipe("cluster_ner").from_bytes(srsly.msgpack_dumps({"format": 99}))


def test_stored_perceptron_pipeline_gives_stored_results():
    """It lacks `dropout`, and the features "runs", "cluster_case" and "agreement"."""
    directory = Path(__file__).parent / "perceptron-pipeline"
    old = spacy.load(directory, exclude=["tokenizer", "vocab"])
    for text, mentions in srsly.read_json(directory / "mentions.json").items():
        doc = old(text)
        spans = doc.spans["senses"]
        assert [[s.text, s.label_] for s in spans] == [mention[:2] for mention in mentions]
        assert [s._.sense_score for s in spans] == pytest.approx([m[2] for m in mentions], abs=1e-4)


def test_release_0_1_1_pipeline_gives_stored_results():
    directory = Path(__file__).parents[1] / "data" / "release-0.1.1"
    nlp = spacy.load(directory / "cluster-ner")
    for text, expected in srsly.read_json(directory / "expected.json")["cluster-ner"].items():
        spans = nlp(text).ents
        assert [[s.start_char, s.end_char, s.label_] for s in spans] == [m[:3] for m in expected]
        assert [s._.sense_score for s in spans] == pytest.approx([m[3] for m in expected], abs=1e-4)
    stored_bytes = (directory / "cluster-ner" / "cluster_ner" / "model.msgpack").read_bytes()
    assert nlp.get_pipe("cluster_ner").to_bytes() == stored_bytes


def test_training_is_deterministic_and_uses_dropout(nlp):
    saved = [
        each.get_pipe("cluster_ner").to_bytes()
        for each in (nlp, train_pipeline(), train_pipeline(dropout=0))
    ]
    assert saved[0] == saved[1] != saved[2]


def test_agreement_resolves_ambiguous_name():
    def get_examples(nlp):
        for name, (cue, tag) in product(TOWNS, [("in", "U-LOC"), ("by", "U-ORG")]):
            for first in cue, "So":
                doc = nlp.make_doc(f"{first} {name} .")
                yield Example.from_dict(doc, {"entities": ["O", tag, "O"]})

    nlp = train_pipeline(get_examples, (), features=["word", "agreement"])
    docs = nlp.pipe(["So Gent. in Gent.", "So Gent. by Gent."])
    assert [doc.ents[0].label_ for doc in docs] == ["LOC", "ORG"]


@pytest.mark.parametrize("algorithm", ["margin", "perceptron"])
def test_missing_tags_are_not_learnt_as_outside(algorithm):
    def get_examples(nlp):
        unknown = Example.from_dict(
            nlp.make_doc("We saw Lugo ."), {"entities": ["O", "O", None, "O"]}
        )
        return [*make_examples(nlp), *[unknown] * 50]

    assert get_entities(train_pipeline(get_examples, algorithm=algorithm)("We saw Lugo.")) == [
        ("Lugo", "LOC")
    ]


def test_memory_propagates_label_in_document():
    def get_examples(nlp):
        for name, (cue, tag) in product(TOWNS, [("in", "U-LOC"), ("by", "U-ORG")]):
            doc = nlp.make_doc(f"{cue} {name} . So {name} .")
            yield Example.from_dict(doc, {"entities": ["O", tag, "O"] * 2})

    nlp = train_pipeline(
        get_examples, (), features=["word", "memory"], algorithm="crf", iterations=50
    )
    docs = nlp.pipe(["in Gent. So Gent.", "by Gent. So Gent."])
    assert [doc.ents[-1].label_ for doc in docs] == ["LOC", "ORG"]


def test_part_of_speech_comes_from_the_components_before():
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"ORTH": {"IN": [*TOWNS, "zzz"]}}]], {"TAG": "TOWN"})
    component = nlp.add_pipe("cluster_ner", config={"features": ["pos"]})
    component.initialize(lambda: make_examples(nlp), nlp=nlp, labels=["LOC"])
    assert get_entities(nlp("We saw zzz.")) == [("zzz", "LOC")]
    with pytest.raises(ValueError, match="needs a tagger"):
        component(nlp.make_doc("We saw zzz."))


@pytest.mark.parametrize(
    "setting, value",
    [
        ("features", ["wrd"]),
        ("window", 4),
        ("scheme", "IO"),
        ("algorithm", "svm"),
        ("l2", -1),
        ("dropout", 1),
    ],
)
def test_invalid_setting_error_names_it(setting, value):
    with pytest.raises(ValueError, match=setting.removesuffix("s")):
        spacy.blank("en").add_pipe("cluster_ner", config={setting: value})


def test_untrained_or_empty_data_raises():
    nlp = spacy.blank("en")
    nlp.add_pipe("cluster_ner")
    with pytest.raises(ValueError, match="not trained"):
        nlp("Lugo")
    with pytest.raises(ValueError, match="no entity"):
        nlp.initialize()
    nlp.config["training"]["max_epochs"] = -1
    with pytest.raises(ValueError, match="only 100 examples"):
        nlp.initialize(lambda: make_examples(nlp))
