import io
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import fix_random_seed

from sense_ner import InputError, InputWarning, Mention, tag_dataframe, tag_files, tag_texts
from sense_ner.jobs import pipelines
from sense_ner.jobs.finder import MentionFinder
from sense_ner.pipeline.spans import TokenSpan, get_attributes, write_gold_attributes
from sense_ner.schema import MENTION_COLUMNS
from sense_ner.text.segmenter import Segmenter

SENTENCES = [
    "We heard dogs barking in the street.",
    "No traffic noise at all!",
    "The smell of fresh paint filled the hall;",
    "it was 🙂 quiet, and didn't stink of smoke",
    "A loud bang came from the kitchen.",
    "Check-in was easy.",
]
SEPARATORS = st.sampled_from([" ", "  ", "\n", "\r\n", "\n\n", "\t"])
TEXTS = st.lists(st.tuples(st.sampled_from(SENTENCES), SEPARATORS).map("".join)).map("".join)
ROWS = {
    "Title": ["No smoke", None, "Fine"],
    "body": ["Dogs barking all night", "", "Traffic noise"],
    "score": [5, 3, 1],
}


@pytest.fixture(scope="module")
def host_nlp():
    """The sentencizer makes tagging build Docs."""
    nlp = spacy.load("en_sense_ner")
    nlp.add_pipe("sentencizer")
    return nlp


def assert_equal_mentions(actual, expected):
    actual, expected = list(actual), list(expected)
    assert list(map(len, actual)) == list(map(len, expected))
    for first, second in zip(itertools.chain(*actual), itertools.chain(*expected), strict=True):
        assert first.score == pytest.approx(second.score, abs=0.0011)
        assert first._replace(score=0) == second._replace(score=0)


def test_tag_texts_yields_a_list_for_each_text():
    texts = ["", None, float("nan"), pd.NA, "Fine. \ud800\n\nNo traffic  noise at all."]
    *empty, [mention] = tag_texts(texts)
    assert empty == [[]] * 4 and isinstance(mention, Mention)
    assert mention[:6] == ("", "4", 12, 26, "traffic  noise", "SOUND")
    assert (mention.concept, mention.negated) == ("noise traffic", True)
    assert mention.sentence == "No traffic noise at all."


def test_tag_texts_is_lazy_and_builds_no_doc(pretrained_nlp, monkeypatch, small_batches):
    monkeypatch.delattr(Language, "make_doc")
    string_count = len(pretrained_nlp.vocab.strings)
    texts = (f"We heard dogs barking at zq{i}." for i in itertools.count())
    results = itertools.islice(tag_texts(texts, model=pretrained_nlp), 100)
    assert [mentions[0].doc_id for mentions in results] == list(map(str, range(100)))
    assert len(pretrained_nlp.vocab.strings) == string_count


@given(st.lists(TEXTS, max_size=4), st.sampled_from([None, 0.1, 0.9]))
def test_strings_and_docs_give_equal_mentions(pretrained_nlp, host_nlp, texts, threshold):
    assert_equal_mentions(
        tag_texts(texts, model=host_nlp, threshold=threshold),
        tag_texts(texts, model=pretrained_nlp, threshold=threshold),
    )


def test_threshold_does_not_change_the_pipeline(host_nlp):
    config = dict(host_nlp.get_pipe("sense_ner").cfg)
    assert list(tag_texts(SENTENCES[:1], model=host_nlp, threshold=1)) == [[]]
    assert next(tag_texts(SENTENCES[:1], model=host_nlp))
    assert host_nlp.get_pipe("sense_ner").cfg == config


@given(st.lists(st.sampled_from(["smoke", "no", "é🙂", ".", "\n\n", "\r\n", " ", "!" * 9])))
def test_offsets_index_the_text_across_chunks(ruler, pieces):
    text = " ".join(pieces)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sense_ner.jobs.finder.CHUNK_SIZE", 40)
        patch.setattr("sense_ner.jobs.finder.BATCH_SIZE", 300)
        mentions, others = tag_texts([text, "noise"], model=ruler)
    assert [text[m.start : m.end] for m in mentions] == ["smoke"] * pieces.count("smoke")
    assert all("smoke" in mention.sentence for mention in mentions) and len(others) == 1


def test_long_run_without_spaces_keeps_offsets(ruler):
    [[mention]] = tag_texts(["(" * 5000 + " smoke"], model=ruler)
    assert (mention.start, mention.text) == (5001, "smoke")


@pytest.mark.parametrize("fixture_name", ["pretrained_nlp", "host_nlp"])
def test_tag_texts_is_thread_safe(request, fixture_name):
    nlp = request.getfixturevalue(fixture_name)
    batches = [[f"{s} Room {fixture_name}{i}." for s in SENTENCES] for i in range(24)]

    def tag_batch(index):
        return list(tag_texts(batches[index], model=nlp, threshold=(0.3, 1)[index % 2]))

    with ThreadPoolExecutor(4) as executor:
        results = list(executor.map(tag_batch, range(24)))
    assert any(results[0]) and not any(results[1])
    for index, result in enumerate(results):
        assert_equal_mentions(result, tag_batch(index))


def test_private_vocabulary_stops_growing(ruler, tmp_path, monkeypatch):
    monkeypatch.setattr(pipelines, "MAX_NEW_STRINGS", 10)
    spacy.load(ruler).to_disk(tmp_path)
    sizes = []
    for prefix in "abc":
        text = " ".join(f"{prefix}word{i} smoke" for i in range(50))
        assert len(next(tag_texts([text], model=tmp_path))) == 50
        sizes.append(len(pipelines.load_pipeline(tmp_path).vocab.strings))
    assert sizes[1:] == sizes[:1] * 2


def test_pipeline_is_reloaded_after_its_directory_changes(ruler, tmp_path):
    nlp = spacy.load(ruler)
    nlp.to_disk(tmp_path)
    assert next(tag_texts(["Monday"], model=str(tmp_path))) == []
    nlp.get_pipe("entity_ruler").add_patterns([{"label": "TIME", "pattern": "Monday"}])
    nlp.to_disk(tmp_path)
    assert next(tag_texts(["Monday"], model=str(tmp_path)))[0].label == "TIME"


@pytest.mark.parametrize("library", [pd, pl])
def test_tag_dataframe_returns_the_same_library(library, ruler):
    frame = library.DataFrame(ROWS)
    mentions = tag_dataframe(frame, ["title", "body"], keep="score", model=ruler)
    assert type(mentions) is library.DataFrame
    assert list(mentions.columns) == [*MENTION_COLUMNS, "kept_score"]
    assert list(mentions["text"]) == ["smoke", "Dogs barking", "Traffic noise"]
    assert list(mentions["start"]) == [3, 10, 6]
    assert (list(mentions["doc_id"]), list(mentions["kept_score"])) == ([0, 0, 2], [5, 5, 1])
    for empty_frame in frame[1:2], frame[:0]:
        empty = tag_dataframe(empty_frame, "body", keep="score", model=ruler)
        assert len(empty) == 0 and list(empty.dtypes) == list(mentions.dtypes)
    with pytest.raises(InputError, match=r"text_column: no column 'text'.*'Title'"):
        tag_dataframe(frame, model=ruler)
    with pytest.raises(InputError, match="holds a list"):
        tag_dataframe(library.DataFrame({"text": [["smoke"]]}), model=ruler)


def test_pandas_doc_id_is_the_id_column_or_the_index(ruler):
    frame = pd.DataFrame({0: pd.array(["smoke", pd.NA, "noise"], "string")}, index=[7, 5, 3])
    assert list(tag_dataframe(frame, 0, model=ruler)["doc_id"]) == [7, 3]
    assert list(tag_dataframe(frame.assign(ID=[*"abc"]), 0, model=ruler)["doc_id"]) == ["a", "c"]


def test_tag_files_returns_a_summary_and_warns(ruler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.jsonl").write_text('{"text": "Some smoke"}\noops\n')
    with pytest.warns(InputWarning, match="a.jsonl, line 2") as records:
        summary = tag_files("a.jsonl", "m.csv", model=ruler)
    assert records[0].filename == __file__
    assert summary == ([Path("m.csv"), Path("m.documents.csv")], 1, 2, {"SMELL": 1}, 1, 0)
    with pytest.raises(InputError, match="overwrite=True"):
        tag_files([Path("a.jsonl")], "m.csv", model=ruler)
    stream, messages = io.StringIO(), []
    tag_files("a.jsonl", stream, model=ruler, on_message=messages.append)
    assert json.loads(stream.getvalue())["text"] == "smoke" and len(messages) == 1


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda: tag_texts("smoke"), TypeError, r"pass \[text\]"),
        (lambda: tag_texts(pd.DataFrame(ROWS)), TypeError, "use tag_dataframe"),
        (lambda: tag_texts({"a": "smoke"}), TypeError, r"pass its values"),
        (lambda: list(tag_texts(["a", 5])), TypeError, r"texts\[1\] must be a string"),
        (lambda: tag_texts([], threshold=50), ValueError, "threshold must be"),
        (lambda: tag_texts([], model=5), TypeError, "model must be"),
        (lambda: tag_dataframe(ROWS), TypeError, "frame must be"),
        (lambda: tag_files("a", "m.csv", workers=0), InputError, "workers must be"),
        (lambda: tag_files("a", "m.csv", file_format="mp3"), InputError, "file_format must be"),
        (lambda: tag_files("a", None), TypeError, "output must be"),
    ],
)
def test_errors_name_parameters(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_several_components_share_one_segmentation(monkeypatch):
    nlp = spacy.load("en_sense_ner")
    nlp.add_pipe("sense_ner", "second", source=spacy.load("en_sense_ner"))
    nlp.get_pipe("second").cfg["labels"] = [f"{n}2" for n in nlp.get_pipe("second").labels]
    assert not MentionFinder(nlp).needs_docs

    calls, segment_texts = [], Segmenter.segment_texts
    with monkeypatch.context() as patch:
        patch.setattr("sense_ner.jobs.extraction.detect_negation", lambda _, s: [False] * len(s))
        patch.setattr(Segmenter, "segment_texts", lambda *a: calls.append(1) or segment_texts(*a))
        [mentions] = tag_texts(SENTENCES[:1], model=nlp)
    assert [mention.label for mention in mentions] == ["SOUND", "SOUND2"] and len(calls) == 1
    expected = list(tag_texts(SENTENCES, model=nlp))
    nlp.add_pipe("sentencizer")
    assert_equal_mentions(tag_texts(SENTENCES, model=nlp), expected)


def test_trained_attributes_become_typed_columns(tmp_path, small_batches):
    fix_random_seed(0)
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("sense_ner", config={"skip_below": 0.0})
    texts = ["Neighbours made a racket.", "Neighbours made a murmur."]
    for text, is_loud in zip(texts, (True, False), strict=True):
        doc = nlp.make_doc(text)
        doc.ents = [doc.char_span(18, 24, "SOUND")]
        values = {"source": (0, 10), "loud": is_loud, "rank": 1 + is_loud, "negated": not is_loud}
        write_gold_attributes(doc, [TokenSpan(3, 4, "SOUND", None, values)])
        examples.append(Example(nlp.make_doc(text), doc))
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.005
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)

    [loud], [quiet] = tag_texts(texts, model=nlp)
    assert (loud.sense_source, loud.sense_valence) == ("neighbor", None)
    assert loud.custom_attributes == {"sense_loud": True, "sense_rank": 2}
    assert (loud.negated, quiet.negated) == (False, True)

    frame = pl.DataFrame({"text": texts, "sense_loud": ["a", "b"]})
    frame.write_csv(tmp_path / "in.csv")
    tag_files(tmp_path / "in.csv", tmp_path / "m.parquet", keep="sense_loud", model=nlp)
    expected = {"sense_loud": [True, False], "sense_rank": [2, 1], "kept_sense_loud": ["a", "b"]}
    tables = (
        pl.read_parquet(tmp_path / "m.parquet"),
        tag_dataframe(frame, keep="sense_loud", model=nlp),
    )
    assert [table[:, -3:].to_dict(as_series=False) for table in tables] == [expected] * 2

    (tmp_path / "long.txt").write_text(f"{texts[0]}\n\n" * 100)
    tag_files(tmp_path / "long.txt", tmp_path / "m.spacy", model=nlp)
    [doc] = DocBin().from_disk(tmp_path / "m.spacy").get_docs(nlp.vocab)
    sources = [get_attributes(span)["source"] for span in doc.spans["senses"]]
    assert sources == [(27 * index, 27 * index + 10) for index in range(100)]
