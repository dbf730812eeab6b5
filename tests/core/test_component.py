"""The shipped pipeline, as users call it."""

import json
import pickle
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from spacy import displacy
from spacy.pipeline.functions import merge_entities
from spacy.tokens import Doc, DocBin, Span

from sense_ner.models import prediction

SAMPLE = "We heard honking cars, and the hall reeked of fresh paint."
EXPECTED = [("honking cars", "SOUND"), ("fresh paint", "SMELL")]
DEV = Path(__file__).parents[2] / "assets" / "sentences" / "dev.jsonl"
TEXTS = [json.loads(line)["text"] for line in DEV.read_text(encoding="utf-8").splitlines()]


def describe_spans(spans):
    return [(span.text, span.label_) for span in spans]


def normalize_mentions(docs):
    """Mentions in a form that ignores case, spacing and punctuation."""
    return [("".join(filter(str.isalnum, e.text.lower())), e.label_) for d in docs for e in d.ents]


def test_the_readme_sample(pretrained_nlp):
    doc = pretrained_nlp(SAMPLE)
    assert describe_spans(doc.ents) == describe_spans(doc.spans["senses"]) == EXPECTED
    assert all(0.5 < span._.sense_score <= 1 for span in doc.ents)
    assert doc[:1]._.sense_score is None
    assert doc[0].ent_iob_ == "O"


@pytest.mark.parametrize(
    "transform_text",
    [
        str.upper,
        str.lower,
        lambda text: textwrap.fill(text, 72, break_long_words=False),
        lambda text: text.replace(" ", "  "),
        lambda text: textwrap.fill(text, 64, break_on_hyphens=False).replace("\n", "\r\n"),
        lambda text: text.replace("'", "’").replace('"', "”"),
    ],
    ids=["upper", "lower", "wrapped", "double spaces", "CRLF", "curly"],
)
def test_typography_does_not_change_mentions(pretrained_nlp, transform_text):
    texts = [text for text in TEXTS if text.endswith(".") and "\n" not in text]
    expected = normalize_mentions(pretrained_nlp.pipe(texts))
    assert normalize_mentions(pretrained_nlp.pipe(map(transform_text, texts))) == expected


def test_mentions_do_not_depend_on_batching(pretrained_nlp, monkeypatch):
    texts = [text for text in TEXTS if text.endswith(".")]
    alone = normalize_mentions(map(pretrained_nlp, texts))
    assert len(alone) > 100
    assert normalize_mentions(pretrained_nlp.pipe(texts)) == alone
    monkeypatch.setattr(prediction, "MAX_BATCH_WORDS", 500)
    assert normalize_mentions([pretrained_nlp(" ".join(texts))]) == alone


def test_empty_texts_pass(pretrained_nlp):
    docs = [
        pretrained_nlp(""),
        pretrained_nlp(" \n"),
        *pretrained_nlp.pipe(["", SAMPLE, "", "_"]),
        *pretrained_nlp.pipe([""]),
    ]
    assert [len(doc.spans["senses"]) for doc in docs] == [0, 0, 0, 2, 0, 0, 0]
    assert list(pretrained_nlp.pipe([])) == []


def test_a_doc_past_max_length_without_punctuation_is_tagged_in_bounded_passes(pretrained_nlp):
    words = ["they", "walked", "on", "and"] * 60_000 + ["the", "smell", "of", "fresh", "paint"]
    network = pretrained_nlp.get_pipe("sense_ner").tagger.network.encoder
    sizes = []
    with network.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[2]))):
        doc = pretrained_nlp(Doc(pretrained_nlp.vocab, words=words))
    assert len(doc.text) > pretrained_nlp.max_length
    assert describe_spans(doc.ents) == [("fresh paint", "SMELL")]
    assert sum(sizes) == len(words)
    assert max(sizes) < 1.1 * prediction.MAX_BATCH_WORDS


def test_other_entities_are_neither_erased_nor_split(pretrained_nlp):
    doc = pretrained_nlp.make_doc(SAMPLE)
    doc.ents = [Span(doc, 0, 1, "PERSON"), Span(doc, 3, 5, "PRODUCT")]
    doc = pretrained_nlp(doc)
    assert describe_spans(doc.ents) == [("We", "PERSON"), ("cars,", "PRODUCT"), EXPECTED[1]]
    assert describe_spans(doc.spans["senses"]) == EXPECTED


def test_tagging_is_idempotent_and_preserves_other_spans(pretrained_nlp):
    doc = pretrained_nlp(SAMPLE)
    doc.spans["senses"].append(Span(doc, 0, 1, "TASTE"))
    doc = pretrained_nlp(doc)
    assert describe_spans(doc.ents) == EXPECTED
    assert describe_spans(doc.spans["senses"]) == [("We", "TASTE"), *EXPECTED]


def test_scores_survive_docbin_pickle_and_retokenizing(pretrained_nlp):
    doc = pretrained_nlp(SAMPLE)
    scores = [span._.sense_score for span in doc.ents]
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    for copy in stored, pickle.loads(pickle.dumps(stored)), doc:
        assert [span._.sense_score for span in copy.ents] == scores
    assert [span._.sense_score for span in stored.spans["senses"]] == scores
    assert len(json.loads(json.dumps(stored.to_json()))["spans"]["senses"]) == 2


def test_higher_threshold_gives_fewer_mentions(pretrained_nlp):
    def find_spans(threshold):
        nlp = spacy.load("en_sense_ner", config={"components.sense_ner.threshold": threshold})
        return {
            (i, e.start, e.end, e._.sense_score)
            for i, d in enumerate(nlp.pipe(TEXTS))
            for e in d.ents
        }

    low, default, high = map(find_spans, [0.1, pretrained_nlp.get_pipe("sense_ner").threshold, 0.9])
    assert low > default > high
    assert min(span[-1] for span in high) >= 0.9
    with pytest.raises(ValueError, match="between 0 and 1"):
        find_spans(50.0)


def test_the_temperature_moves_scores_towards_a_half_and_keeps_the_spans():
    plain, softened = (
        spacy.load("en_sense_ner", config={"components.sense_ner.temperature": t})(SAMPLE).ents
        for t in (1.0, 3.0)
    )
    assert describe_spans(plain) == describe_spans(softened) == EXPECTED
    assert all(
        a._.sense_score > b._.sense_score > 0.5 for a, b in zip(plain, softened, strict=True)
    )
    with pytest.raises(ValueError, match="temperature"):
        spacy.load("en_sense_ner", config={"components.sense_ner.temperature": 0.0})


def test_labels_are_valid_after_memory_zone():
    nlp = spacy.load("en_sense_ner")
    strings = len(nlp.vocab.strings)
    for _ in range(2):
        with nlp.memory_zone():
            assert describe_spans(nlp(SAMPLE + " Zorblax" * 3000).ents) == EXPECTED
    assert len(nlp.vocab.strings) == strings
    assert describe_spans(nlp(SAMPLE).ents) == EXPECTED


def test_threads_with_an_empty_cache_get_the_same_mentions(pretrained_nlp):
    component = spacy.load("en_sense_ner").get_pipe("sense_ner")
    parts = [TEXTS[index::8] for index in range(8)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(component.find_mentions, parts))
    expected = map(pretrained_nlp.get_pipe("sense_ner").find_mentions, parts)
    for actual_part, expected_part in zip(results, expected, strict=True):
        for actual, mentions in zip(actual_part, expected_part, strict=True):
            assert [m._replace(score=0) for m in actual] == [m._replace(score=0) for m in mentions]
            assert [m.score for m in actual] == pytest.approx([m.score for m in mentions], abs=1e-4)


def test_displacy_has_a_color_for_each_label(pretrained_nlp):
    page = displacy.render(pretrained_nlp("<b> " + SAMPLE), style="ent")
    assert set(pretrained_nlp.meta["colors"]) == set(pretrained_nlp.get_pipe("sense_ner").labels)
    assert all(color in page for color in pretrained_nlp.meta["colors"].values())
    assert "<b>" not in page


def test_untrained_component_error_names_shipped_pipeline():
    nlp = spacy.blank("en")
    nlp.add_pipe("sense_ner")
    with pytest.raises(ValueError, match="source="):
        nlp(SAMPLE)


def test_shipped_weights_reach_minimum_f1(pretrained_nlp):
    rows = [json.loads(line) for line in DEV.read_text(encoding="utf-8").splitlines()]
    gold = {
        (i, s["start"], s["end"], s["label"]) for i, row in enumerate(rows) for s in row["spans"]
    }
    docs = enumerate(pretrained_nlp.pipe(TEXTS))
    predicted = {(i, e.start_char, e.end_char, e.label_) for i, doc in docs for e in doc.ents}
    assert 2 * len(gold & predicted) / (len(gold) + len(predicted)) > 0.85


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The shed smelt of paraffin;--and it was cold.", ["paraffin"]),
        ("Good location but very noisy.would not return", ["noisy"]),
        ("Small room(street noise)and a hard bed.", ["street noise"]),
        ("Good bed.<br />Street noise all night.", ["Street noise"]),
        ("It smelled of smoke&amp;nothing helped.", ["smoke"]),
        ("The cellar smelled of vine-\ngar.", ["vine-\ngar"]),
        ("We heard a shriek\u2060—then silence.", ["shriek"]),
    ],
)
def test_entities_exclude_glued_punctuation(pretrained_nlp, text, expected):
    assert [entity.text for entity in pretrained_nlp(text).ents] == expected


def test_mentions_survive_merge_entities_and_from_docs(pretrained_nlp):
    def describe_values(spans):
        return [(s.text, s._.sense_score, s._.sense_category, str(s._.sense_source)) for s in spans]

    expected = describe_values(pretrained_nlp(SAMPLE).ents)
    merged = merge_entities(pretrained_nlp(SAMPLE))
    [stored] = DocBin().from_bytes(DocBin(docs=[merged]).to_bytes()).get_docs(merged.vocab)
    for doc in merged, stored:
        assert [row[:3] for row in describe_values(doc.spans["senses"])] == [
            row[:3] for row in expected
        ]
    joined = Doc.from_docs([pretrained_nlp(SAMPLE), pretrained_nlp(SAMPLE)])
    assert describe_values(joined.ents) == describe_values(joined.spans["senses"]) == expected * 2


def test_second_run_with_another_threshold_replaces_the_mentions():
    nlp = spacy.load("en_sense_ner")
    doc = nlp(SAMPLE)
    span = doc.ents[0]
    nlp.get_pipe("sense_ner").threshold = 1
    doc = nlp(doc)
    assert (doc.ents, list(doc.spans["senses"]), span._.sense_score) == ((), [], None)


def test_threshold_is_validated_and_saved_when_set_later(tmp_path):
    nlp = spacy.load("en_sense_ner")
    for value in 50, "0.7", None, float("nan"):
        with pytest.raises(ValueError, match="threshold must be"):
            nlp.get_pipe("sense_ner").threshold = value
    nlp.get_pipe("sense_ner").threshold = 0.7
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("sense_ner").threshold == 0.7
    overridden = spacy.load(tmp_path, config={"components.sense_ner.threshold": 0.9})
    assert overridden.get_pipe("sense_ner").threshold == 0.9
