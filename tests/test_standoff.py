"""Stand-off labels, and the labelled sentences in assets/."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sense_ner.files.documents import Document, read_documents
from sense_ner.files.errors import InputError
from sense_ner.files.labelled import read_labelled
from sense_ner.files.sentence_search import hash_sentence
from sense_ner.files.standoff import read_standoff

SENTENCES = Path(__file__).parent.parent / "assets" / "sentences"


def make_row(sentence, start=0, **fields):
    row = {"doc": "a", "start": start, "end": start + len(sentence), "spans": []}
    return row | {"hash": hash_sentence(" ".join(sentence.split()))} | fields


def write_labels(directory, *rows):
    path = directory / "labels.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return [path]


def test_hash_is_the_sha256_prefix():
    assert hash_sentence("abc") == "ba7816bf8f01"


@settings(derandomize=True, deadline=None)
@given(
    prefix=st.text(),
    words=st.lists(st.text("aé😀", min_size=1), min_size=1),
    chunk_size=st.integers(2, 60),
)
def test_offsets_find_a_sentence_in_any_chunking(tmp_path_factory, prefix, words, chunk_size):
    wrapped, span = "\r\n ".join(words), {"start": 0, "end": len(words[0]), "label": "X"}
    row = make_row(wrapped, len(prefix), spans=[span])
    paths = write_labels(tmp_path_factory.mktemp("standoff"), row)
    chunks = Document("two", "a", f"{prefix}{wrapped} more").split_into_chunks(chunk_size)
    [labelled] = read_standoff(paths, [Document("one", "a", ""), *chunks])
    assert labelled.text == " ".join(words)
    assert [span[:3] for span in labelled.spans] == [(0, len(words[0]), "X")]


def test_offsets_past_eight_million_characters(tmp_path):
    prefix = "filler words\n" * 640_000
    (tmp_path / "a.txt").write_text(f"{prefix}a loud bang and more", newline="")
    paths = write_labels(tmp_path, make_row("a loud bang", len(prefix)))
    [labelled] = read_standoff(paths, read_documents([tmp_path / "a.txt"]))
    assert labelled.text == "a loud bang"


@pytest.mark.parametrize(
    "sentence",
    [
        "The hall\nreeked of paint.",
        'The hall reeked of paint. "Stop!" he cried.',
        '"Stop!"',
        "he cried.",
        "Then Mr.",
        "Gray rang the bell.",
        "No terminator",
        "It hummed.",
    ],
)
def test_search_finds_a_sentence_with_another_id_and_offset(tmp_path, sentence):
    text = (
        'Title\n\nThe hall  reeked of\r\npaint. "Stop!" he cried. Then Mr. Gray rang the bell.\n\n'
        "No terminator\n\nIt hummed.It buzzed."
    )
    documents = iter([Document("one", "a", "Other text."), Document("one", "b", text)])
    [labelled] = read_standoff(write_labels(tmp_path, make_row(sentence, 500)), documents)
    assert labelled.text == " ".join(sentence.split())


def test_search_finds_a_sentence_that_crosses_chunks(tmp_path):
    chunks = Document("one", "b", "It was late. The hall reeked of paint.").split_into_chunks(10)
    paths = write_labels(tmp_path, make_row("The hall reeked of paint."))
    assert [text.text for text in read_standoff(paths, chunks)] == ["The hall reeked of paint."]


def test_each_label_is_yielded_once_in_file_order(tmp_path):
    paths = write_labels(tmp_path, make_row("Boom!", 90), make_row("Bang!"), make_row("Boom!", 6))
    texts = read_standoff(paths, [Document("one", "a", "Bang! Boom! Bang!")] * 2)
    assert [text.text for text in texts] == ["Boom!", "Bang!", "Boom!"]


def test_attributes_are_preserved(tmp_path):
    attributes = {"source": [2, 7], "location": None, "negated": False}
    span = {"start": 8, "end": 13, "label": "SOUND", "attributes": attributes}
    paths = write_labels(tmp_path, make_row("A brake noise.", spans=[span]))
    [labelled] = read_standoff(paths, [Document("one", "b", "Hello. A brake noise.")])
    assert labelled.spans[0].attributes == attributes | {"source": (2, 7)}


@pytest.mark.parametrize("options", [{}, {"max_missing_fraction": 0.49}])
def test_missing_sentences_raise(tmp_path, options):
    paths = write_labels(tmp_path, make_row("Boom!"), make_row("Bang!"))
    with pytest.raises(InputError, match=r"lacks 1 of 2 .*labels.jsonl, line 2"):
        next(read_standoff(paths, [Document("one", "a", "Boom!")], **options))


def test_accepted_missing_sentences_are_logged(tmp_path, caplog):
    paths = write_labels(tmp_path, make_row("Boom!"), make_row("Bang!"))
    texts = read_standoff(paths, [Document("one", "a", "Boom!")], max_missing_fraction=0.5)
    assert [text.text for text in texts] == ["Boom!"]
    assert "lacks 1 of 2 labelled sentences (50.00%)" in caplog.text


def test_a_percentage_is_rejected():
    with pytest.raises(ValueError, match="max_missing_fraction must be from 0 to 1, not 10"):
        list(read_standoff([], [], max_missing_fraction=10))


def test_a_malformed_label_reports_its_line(tmp_path):
    with pytest.raises(InputError, match="line 1: a stand-off label needs"):
        list(read_standoff(write_labels(tmp_path, make_row("Bang!", end="5")), []))


def test_train_dev_and_test_sentences_are_disjoint():
    splits = [
        {"".join(filter(str.isalnum, row.text.casefold())) for row in read_labelled(path)}
        for path in SENTENCES.glob("*.jsonl")
    ]
    assert len(set().union(*splits)) == sum(map(len, splits)) > 4000
