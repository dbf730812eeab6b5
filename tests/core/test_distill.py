"""Distillation, with a tiny random encoder as the teacher."""

import pytest
import spacy
import torch
from safetensors.torch import load_file
from spacy.tokens import DocBin
from spacy.training import Corpus, Example
from thinc.api import Adam
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from sense_ner.files.errors import InputError
from sense_ner.models.tagger import Tagger
from sense_ner.training import distill as distillation
from sense_ner.training import loop
from sense_ner.training import teacher as teacher_module

NOUNS = ["cat", "dog", "bus", "owl", "fan", "tap", "boy", "van"]
HEARD = [f"We heard the {noun} ." for noun in NOUNS]
SEEN = [f"We saw the {noun} ." for noun in NOUNS]


def write_docbin(nlp, texts, path):
    docs = list(map(nlp.make_doc, texts))
    for doc in docs:
        doc.ents = [("NOISE", 3, 4)] if "heard" in doc.text else []
    DocBin(docs=docs).to_disk(path)
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def initialize_student(examples):
    nlp = spacy.blank("en")
    nlp.add_pipe("sense_ner", config={"model": {"sentence_depth": 0}})
    nlp.initialize(lambda: examples)
    return nlp


@pytest.fixture
def run_distill(tmp_path):
    spacy.util.fix_random_seed(0)
    words = ["[PAD]", *sorted({word for text in HEARD + SEEN for word in text.lower().split()})]
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(words)}, unk_token="[PAD]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    encoder = tmp_path / "encoder"
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(encoder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    sizes |= {"initializer_range": 0.2, "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    BertModel(BertConfig(vocab_size=len(words), num_hidden_layers=1, **sizes)).save_pretrained(
        encoder
    )

    nlp = spacy.blank("en")
    initialize_student(write_docbin(nlp, HEARD[:4] + SEEN[:4], tmp_path / "train.spacy")).to_disk(
        tmp_path / "student"
    )
    write_docbin(nlp, HEARD[-1:], tmp_path / "dev.spacy")
    (tmp_path / "corpus.txt").write_text("\n\n".join(HEARD * 2 + SEEN))
    return lambda output="out", **changes: distillation.distill_corpus(
        tmp_path / "train.spacy",
        [tmp_path / "corpus.txt"],
        tmp_path / output,
        **{"student": str(tmp_path / "student"), "teacher": str(encoder), "size": 50, "epochs": 4}
        | changes,
        exclude=[tmp_path / "dev.spacy"],
    )


def test_the_student_learns_the_teachers_labels_of_new_sentences(
    run_distill, tmp_path, monkeypatch
):
    monkeypatch.setattr(teacher_module, "ENCODER_LEARN_RATE", 0.004)
    monkeypatch.setattr(teacher_module, "HEAD_LEARN_RATE", 0.02)
    assert run_distill(epochs=150) == 7
    examples = list(Corpus(tmp_path / "out" / "train")(spacy.blank("en")))
    soft = [example for example in examples if example.reference.user_data]
    assert len(examples) == 15
    assert {example.text for example in soft} == {*HEARD[4:-1], *SEEN[4:]}
    nlp, optimizer = initialize_student(examples), Adam(0.005)
    for example in soft:
        example.reference.ents = []
    for _ in range(150):
        nlp.update(soft, sgd=optimizer)
    assert [[e.text for e in nlp(text).ents] for text in (HEARD[5], SEEN[5])] == [["tap"], []]


def test_a_teacher_saved_in_half_precision_is_tuned_in_full(run_distill, tmp_path):
    BertModel.from_pretrained(tmp_path / "encoder").half().save_pretrained(tmp_path / "half")
    PreTrainedTokenizerFast.from_pretrained(tmp_path / "encoder").save_pretrained(tmp_path / "half")
    run_distill(teacher=str(tmp_path / "half"))
    weights = load_file(tmp_path / "out" / "teacher" / "tagger.safetensors")
    assert {tensor.dtype for tensor in weights.values()} == {torch.float32}


@pytest.mark.parametrize("stage", ["compute_loss", "predict_spans"])
def test_an_interrupted_run_resumes_to_the_same_result(run_distill, tmp_path, monkeypatch, stage):
    monkeypatch.setattr(loop, "CHECKPOINT_STEPS", 2)
    monkeypatch.setattr(distillation, "SHARD_SENTENCES", 2)
    run_distill("whole")
    original, calls = getattr(Tagger, stage), []

    def raise_on_third_call(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(Tagger, stage, raise_on_third_call)
    with pytest.raises(KeyboardInterrupt):
        run_distill()
    assert not (tmp_path / "out" / "train").exists()
    run_distill()
    assert len(calls) == 5

    def read_targets(directory):
        examples = Corpus(tmp_path / directory / "train")(spacy.blank("en"))
        return {
            e.text: v["tags"].tolist() for e in examples for v in e.reference.user_data.values()
        }

    assert read_targets("out") == read_targets("whole")


def test_resume_refuses_other_settings_and_files(run_distill):
    run_distill()
    with pytest.raises(InputError, match="size was 50"):
        run_distill(size=3)
    with pytest.raises(InputError, match="contains other files"):
        run_distill("student")
    with pytest.raises(InputError, match="has no SMELL"):
        run_distill("new", student="en_sense_ner")
