"""Training on labels of one's own."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from gensim.models import KeyedVectors
from spacy.training import Example
from thinc.api import Adam

from sense_ner.cli import vectors as vector_commands
from sense_ner.extras import MissingExtraError
from sense_ner.files.errors import InputError
from sense_ner.models.serialization import iter_saved_tensors
from sense_ner.models.vectors import WordVectors
from sense_ner.text.segmenter import get_segmenter
from sense_ner.training.muon import orthogonalize_matrix
from sense_ner.training.optimizer import make_muon
from sense_ner.training.vectors import merge_vectors, read_vectors, train_vectors, write_vectors

DATA = [
    ("It tasted of sour plums.", [(13, 23, "TASTE")]),
    ("The wet moss felt cold.", [(4, 12, "TOUCH")]),
    ("Nothing happened today.", []),
]
SMALL = {"word_width": 16, "sentence_width": 16, "sentence_depth": 1}


def initialize_pipeline(data=DATA, lang="en", **model):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank(lang)
    nlp.add_pipe("sense_ner", config={"model": SMALL | model})
    examples = [
        Example.from_dict(nlp.make_doc(text), {} if spans is None else {"entities": spans})
        for text, spans in data
    ]
    nlp.initialize(lambda: examples)
    return nlp, examples


def train_pipeline(nlp, examples, optimizer=None):
    optimizer = optimizer or Adam(0.02)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    return nlp


def find_spans(nlp, text):
    return [(e.start_char, e.end_char, e.label_) for e in nlp(text).ents]


@pytest.mark.parametrize("char_width", [0, 8])
@pytest.mark.parametrize("recurrence", [False, True])
def test_the_papers_variants_learn_and_reload(char_width, recurrence, tmp_path):
    nlp, examples = initialize_pipeline(
        DATA * 2, char_width=char_width, output_recurrence=recurrence, sentence_depth=0
    )
    train_pipeline(nlp, examples).to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded.get_pipe("sense_ner").labels == ("TASTE", "TOUCH")
    assert [(text, find_spans(loaded, text)) for text, _ in DATA] == DATA
    assert loaded.evaluate(examples)["ents_overlap_f"] == pytest.approx(1)


def test_teacher_forcing_learns_under_muon_and_reloads(tmp_path):
    nlp, examples = initialize_pipeline(DATA * 2, teacher_forcing=True)
    optimizer = make_muon(0.02)
    train_pipeline(nlp, examples, optimizer).to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert [(text, find_spans(loaded, text)) for text, _ in DATA] == DATA
    assert {key.name.split(".")[1] for key in optimizer.momenta} == {
        "words",
        "filter",
        "window",
        "sentence",
    }
    assert not any("embedding" in key.name or "output" in key.name for key in optimizer.momenta)


def test_pipeline_with_teacher_forcing_from_format_1_gives_its_stored_results():
    directory = Path(__file__).parents[1] / "data" / "release-0.1.1"
    nlp = spacy.load(directory / "teacher-forcing")
    for text, expected in json.loads((directory / "expected.json").read_bytes())[
        "teacher-forcing"
    ].items():
        assert [
            [e.start_char, e.end_char, e.label_, round(e._.sense_score, 4)] for e in nlp(text).ents
        ] == expected


def test_saved_keys_cover_every_weight(pretrained_nlp):
    network = pretrained_nlp.get_pipe("sense_ner").tagger.network
    saved = {tensor.data_ptr() for _, tensor in iter_saved_tensors(network)}
    assert saved == {tensor.data_ptr() for tensor in network.state_dict().values()}


def test_newer_format_is_refused(tmp_path):
    initialize_pipeline()[0].to_disk(tmp_path)
    path = tmp_path / "sense_ner" / "cfg"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(ValueError, match="format version 99"):
        spacy.load(tmp_path)


def test_language_without_spaces_uses_token_boundaries():
    data = [("院子里有苹果的味道", [(4, 6, "TASTE")])]
    assert (
        find_spans(train_pipeline(*initialize_pipeline(data, lang="zh")), data[0][0]) == data[0][1]
    )


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_muon_step_has_unit_singular_values(shape):
    torch.manual_seed(0)
    gradient = torch.randn(shape) * torch.logspace(-1, 0, shape[1])
    step = orthogonalize_matrix(gradient)
    assert torch.linalg.svdvals(step).tolist() == pytest.approx([1] * 6, abs=0.35)
    assert (step * gradient).sum() > 0


def test_a_pipeline_saved_by_the_first_release_opens():
    nlp = spacy.load(Path(__file__).parents[1] / "data" / "format-1")
    assert [(text, find_spans(nlp, text)) for text, _ in DATA] == DATA


def test_another_language():
    data = [("Im Hof schmeckte es nach Äpfeln.", [(25, 31, "TASTE")])]
    assert (
        find_spans(train_pipeline(*initialize_pipeline(data, lang="de")), data[0][0]) == data[0][1]
    )


def test_unannotated_copies_add_no_loss():
    text, expected = DATA[0]
    assert (
        find_spans(train_pipeline(*initialize_pipeline(DATA + [(text, None)] * 5)), text)
        == expected
    )
    assert find_spans(train_pipeline(*initialize_pipeline(DATA + [(text, [])] * 5)), text) == []


def test_empty_examples_pass():
    nlp, examples = initialize_pipeline([*DATA, ("", [])])
    assert nlp.update(examples[-1:]) == {"sense_ner": 0.0}


def test_dropout_reaches_the_network_in_training_only():
    nlp, examples = initialize_pipeline()
    component = nlp.get_pipe("sense_ner")
    plain = component.update(examples)
    assert component.update(examples, drop=0.5) != plain == component.update(examples)


def test_tagging_always_uses_the_current_weights():
    def predict_tags(pipeline):
        batch = get_segmenter().segment_texts([DATA[0][0]]).batch
        return pipeline.get_pipe("sense_ner").tagger.predict_tags(batch)

    def is_current():
        return np.allclose(
            predict_tags(nlp),
            predict_tags(initialize_pipeline(DATA * 2)[0].from_bytes(nlp.to_bytes())),
        )

    nlp, examples = initialize_pipeline(DATA * 2)
    first, optimizer = nlp.to_bytes(), Adam(0.02, use_averages=True)
    for _ in range(3):
        assert is_current()
        nlp.update(examples, sgd=optimizer, annotates=["sense_ner"])
    with nlp.use_params(optimizer.averages):
        assert is_current()
    assert is_current()
    nlp.from_bytes(first)
    assert is_current()


def test_use_params_restores_weights():
    optimizer = Adam(0.02, use_averages=True)
    nlp = train_pipeline(*initialize_pipeline(), optimizer)
    latest = nlp.to_bytes()
    with nlp.use_params(optimizer.averages):
        assert nlp.to_bytes() != latest
    assert nlp.to_bytes() == latest


def test_the_shipped_pipeline_can_be_fine_tuned():
    nlp = spacy.load("en_sense_ner")
    text, expected = "The spreadsheet was long.", [(4, 15, "SOUND")]
    example = Example.from_dict(nlp.make_doc(text), {"entities": expected})
    assert find_spans(train_pipeline(nlp, [example], nlp.resume_training()), text) == expected


def test_a_label_that_a_trained_component_lacks_is_refused():
    nlp, examples = initialize_pipeline(DATA[:1])
    with pytest.raises(ValueError, match="Train a new one"):
        nlp.get_pipe("sense_ner").add_label("TOUCH")
    with pytest.raises(ValueError, match="no label 'TOUCH'"):
        nlp.update(initialize_pipeline()[1])
    nlp.get_pipe("sense_ner").initialize(lambda: examples, labels=["TASTE"])
    assert find_spans(train_pipeline(nlp, initialize_pipeline()[1]), DATA[1][0]) == []


def test_data_without_labels_is_refused():
    with pytest.raises(ValueError, match="E143"):
        initialize_pipeline(DATA[2:])


@pytest.mark.parametrize(("name", "binary"), [("v.bin.gz", True), ("v.vec", False), ("v", True)])
def test_word2vec_files(name, binary, tmp_path):
    keyed = KeyedVectors(2)
    keyed.add_vectors(["Plum", "New_York", "Moss", "plum"], np.arange(8.0).reshape(4, 2))
    keyed.save_word2vec_format(str(tmp_path / name), binary=binary)
    vectors = read_vectors(str(tmp_path / name))
    assert (vectors.words, vectors.table.tolist()) == (["plum", "moss"], [[6, 7], [4, 5]])


def test_invalid_vectors_error_names_source(tmp_path):
    (tmp_path / "notes.txt").write_text("These are not vectors.\n")
    spacy.blank("en").to_disk(tmp_path / "blank")
    for name in "notes.txt", "absent.bin", "blank":
        with pytest.raises(InputError, match=name):
            read_vectors(str(tmp_path / name))


def test_pipeline_vectors_are_stored_in_component(tmp_path):
    source = spacy.blank("en")
    source.vocab.set_vector("quince", np.array([1, -1], "f"))
    source.to_disk(tmp_path / "source")
    nlp, examples = initialize_pipeline()
    vectors = read_vectors(str(tmp_path / "source"))
    nlp.get_pipe("sense_ner").initialize(lambda: examples, vectors=vectors)
    nlp.to_disk(tmp_path / "trained")
    inside = read_vectors(str(tmp_path / "trained"))
    assert nlp.vocab.vectors.size == 0
    assert (inside.words, np.sign(inside.table).tolist()) == (["quince"], [[1, -1]])


def test_vectors_trained_on_text_merge_and_round_trip(tmp_path):
    trained = train_vectors(["Plums DON’T hum."] * 5, width=4)
    assert sorted(trained.words) == [".", "do", "hum", "n't", "plums"]
    merged = merge_vectors(
        [trained, WordVectors(["moss", "hum"], np.eye(2, dtype="f"))], max_words=9, width=3
    )
    write_vectors(merged, tmp_path / "merged.bin")
    read = read_vectors(str(tmp_path / "merged.bin"))
    assert set(read.words) == {"moss", *trained.words}
    assert np.allclose(read.table, merged.table) and read.table.shape == (6, 3)


@pytest.mark.parametrize("command", [vector_commands.train, vector_commands.merge])
def test_vectors_never_replace_their_input(command, tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("Plums hum. " * 9)
    with pytest.raises(InputError, match="among the inputs"):
        command([path], path)
    assert path.read_text() == "Plums hum. " * 9


def test_without_gensim_the_message_names_its_installer(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(MissingExtraError, match="install_gensim"):
        train_vectors(["a b"])
