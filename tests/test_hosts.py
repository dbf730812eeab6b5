"""The component inside other pipelines and other processes."""

import multiprocessing
import pickle
import subprocess
import sys

import numpy as np
import pytest
import spacy
import srsly
import torch

TEXT = "In London we heard honking cars, and the hall reeked of fresh paint."
MENTIONS = {("honking cars", "SOUND"), ("fresh paint", "SMELL")}


@pytest.mark.filterwarnings("ignore:.*W113")
@pytest.mark.parametrize("position", ["before", "after"])
@pytest.mark.parametrize("has_vectors", [False, True])
def test_sourced_into_a_host_saved_and_reloaded(
    has_vectors, position, stock_pipeline_path, tmp_path
):
    nlp = spacy.load(stock_pipeline_path)
    if has_vectors:
        nlp.vocab.set_vector("London", np.ones(7, "f"))
    nlp.add_pipe("sense_ner", source=spacy.load("en_sense_ner"), **{position: "ner"})
    nlp.to_disk(tmp_path)
    for pipeline in nlp, spacy.load(tmp_path):
        assert {(e.text, e.label_) for e in pipeline(TEXT).ents} == {("London", "GPE"), *MENTIONS}


def test_sourced_under_another_name():
    source, nlp = spacy.load("en_sense_ner"), spacy.blank("en")
    nlp.add_pipe("sense_ner", name="senses", source=source)
    assert len(nlp(TEXT).spans["senses"]) == len(source(TEXT).spans["senses"]) == 2


WORKERS = """
import multiprocessing, sys, spacy, torch

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    torch.set_num_threads(2)
    nlp = spacy.load("en_sense_ner")
    texts = [sys.argv[2], ""] * 200
    one, two = (
        [(e.text, round(e._.sense_score, 3)) for d in nlp.pipe(texts, **options) for e in d.ents]
        for options in ({"batch_size": 100}, {"batch_size": 100, "n_process": 2})
    )
    print(len(one), one == two)
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_two_processes_after_the_parent_used_two_threads(method, tmp_path):
    script = tmp_path / "workers.py"
    script.write_text(WORKERS)
    output = subprocess.check_output([sys.executable, script, method, TEXT], text=True, timeout=240)
    assert output.split() == ["400", "True"]


def test_a_fresh_process_finds_the_factory_and_imports_no_training_code(tmp_path):
    code = (
        "import spacy, sys; spacy.blank('de').add_pipe('sense_ner');"
        "spacy.load('en_sense_ner')('A bang.'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).split()
    packages = {name.split(".")[1] for name in modules if name.startswith("sense_ner.")}
    assert "pipeline" in packages
    assert packages.isdisjoint({"cli", "labelling", "teaching", "training"})
    assert not {"gensim", "numba", "pycrfsuite", "dask"} & set(modules)


def test_loading_never_unpickles(monkeypatch):
    for module, name in (
        (pickle, "load"),
        (pickle, "loads"),
        (torch, "load"),
        (srsly, "pickle_loads"),
    ):
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("unpickled"))
    assert len(spacy.load("en_sense_ner")(TEXT).ents) == 2


def test_bytes_restore_a_component_that_was_never_initialized(pretrained_nlp):
    nlp = spacy.util.load_model_from_config(pretrained_nlp.config).from_bytes(
        pretrained_nlp.to_bytes()
    )
    assert {(e.text, e.label_) for e in nlp(TEXT).ents} == MENTIONS


def test_a_newer_format_is_refused(pretrained_nlp, tmp_path):
    pretrained_nlp.to_disk(tmp_path)
    path = tmp_path / "sense_ner" / "cfg"
    srsly.write_json(path, srsly.read_json(path) | {"format": 99})
    with pytest.raises(ValueError, match="format version 99"):
        spacy.load(tmp_path)
