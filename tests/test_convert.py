import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from typer.testing import CliRunner

from sense_ner.cli import app
from sense_ner.files.annotations import read_annotations
from sense_ner.files.docbin import read_docbin
from sense_ner.files.documents import Document
from sense_ner.files.errors import InputError
from sense_ner.files.labelled import LabelledText
from sense_ner.files.phrases import Phrase
from sense_ner.labelling.patterns import Pattern
from sense_ner.labelling.weak_labels import Recipe, label_corpus
from sense_ner.pipeline.spans import get_attributes
from sense_ner.training.convert import make_doc, write_docbin

NLP = spacy.blank("en")


def format_tags(labelled):
    """Return each token, with /B or /I in a mention and /? if its tag is missing."""
    marks = {"O": "", "": "/?", "B": "/B", "I": "/I"}
    return " ".join(token.text + marks[token.ent_iob_] for token in make_doc(NLP, labelled)[0])


def read_file(path, content):
    path.write_text(content, encoding="utf-8")
    return list(read_annotations(path))


def make_span(start, end, **fields):
    return {"start": start, "end": end, "label": "X", **fields}


@given(
    st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["", "X", "Y-Z"])), min_size=1),
    st.sampled_from(["IOB1", "BIO", "BILOU", "IOBES"]),
    st.sampled_from([" ", "\t", " NN "]),
)
def test_every_conll_scheme_gives_the_same_spans(tmp_path_factory, runs, scheme, separator):
    tags, expected, previous = [], [], ""
    for size, label in runs:
        last, single = {"BILOU": "LU", "IOBES": "ES"}.get(scheme, "IB")
        prefixes = single if size == 1 else "B" + "I" * (size - 2) + last
        if scheme == "IOB1" and label != previous:
            prefixes = "I" * size
        expected += [(len(tags), len(tags) + size, label)] * bool(label)
        tags += [f"{prefix}-{label}" if label else "O" for prefix in prefixes]
        previous = label
    lines = "\r\n".join(f"it's{separator}{tag}" for tag in tags)
    [text] = read_file(tmp_path_factory.getbasetemp() / "a.conll", lines)
    assert [(e.start, e.end, e.label_) for e in make_doc(NLP, text)[0].ents] == expected


def test_conll_documents_comments_and_numbers(tmp_path):
    marked = "-DOCSTART- O\na I-X\n\nb I-X\n# O\n\n-DOCSTART- -X- O\n\nc O\n"
    first, second = read_file(tmp_path / "a.txt", marked)
    assert (format_tags(first), second.text) == ("a/B b/B #", "c")
    assert [sentence.text for sentence in make_doc(NLP, first)[0].sents] == ["a", "b #"]
    numbered = read_file(tmp_path / "b.txt", "# id = 1\n1\tNew York\tB-X\n2\t.\tO\n\n1\tb\tO")
    assert [format_tags(text) for text in numbered] == ["New York/B .", "b"]


@pytest.mark.parametrize(
    "content",
    [
        "# text = Old Ann O\nOld\tB-X\nAnn\tI-X\nsang\tO\n",
        "# Ann O\nOld\tB-X\nAnn\tI-X\nsang\tO\n",
        "# about Ann O\nOld B-X\nAnn I-X\nsang O\n",
        "0 Old B-X\n1 Ann I-X\n2 sang O\n",
        "7 Old B-X\n8 Ann I-X\n9 sang O\n",
        "1-2\tOldAnn\t_\n1\tOld\tB-X\n2\tAnn\tI-X\n2.1\twho\t_\n3\tsang\tO\n",
        "1\tOld\tNER=B-X\n2\tAnn\tSpaceAfter=No|NER=I-X\n3\tsang\tNER=O|Lang=en\n",
    ],
)
def test_conll_comments_and_token_ids_are_not_words(tmp_path, content):
    assert list(map(format_tags, read_file(tmp_path / "a.conll", content))) == ["Old/B Ann/I sang"]


def test_conll_words_may_be_numbers_or_hashtags(tmp_path):
    texts = read_file(tmp_path / "a.conll", "1 CD O\n\n#loud NN B-X\n\n# NN O\nb NN O\n")
    assert [text.text for text in texts] == ["1", "#loud", "# b"]


def test_label_studio_taxonomy_gives_label_unless_region_has_one(tmp_path):
    values = [
        {"start": 0, "end": 1, "taxonomy": [["Sense", "X"]]},
        {"start": 2, "end": 3, "taxonomy": [["Other"]]},
        {"start": 2, "end": 3, "labels": ["Y"]},
    ]
    task = {"data": {"text": "a b"}, "annotations": [{"result": [{"value": v} for v in values]}]}
    [text] = read_file(tmp_path / "a.json", json.dumps([task]))
    assert [span[:3] for span in text.spans] == [(0, 1, "X"), (2, 3, "Y")]


@pytest.mark.parametrize(
    "text, result, message",
    [
        ("/data/upload/1/a.txt", {"labels": ["X"]}, "address"),
        ("https://example.org/review/1", {"labels": ["X"]}, "address"),
        ("a b", {"hypertextlabels": ["X"]}, "no Labels or Taxonomy"),
    ],
)
def test_label_studio_task_without_text_or_label_is_refused(tmp_path, text, result, message):
    annotation = {"result": [{"value": {"start": 0, "end": 1} | result}]}
    with pytest.raises(InputError, match=f"task 1.*{message}"):
        read_file(
            tmp_path / "a.json", json.dumps({"data": {"text": text}, "annotations": [annotation]})
        )


def test_json_min_task_with_two_annotations_is_one_text(tmp_path):
    task = {"id": 1, "review": "a b", "created_at": "2024-01-01"}
    items = [
        task | {"annotator": i, "label": [{"start": i, "end": i + 1, "labels": ["X"]}]}
        for i in (1, 2)
    ]
    assert list(map(format_tags, read_file(tmp_path / "a.json", json.dumps(items)))) == ["a b/B"]


@pytest.mark.parametrize(
    "fields, expected",
    [
        ({"attributes": {"maker": [2, 3], "pitch": "low"}}, {"maker": (2, 3), "pitch": "low"}),
        ({"sources": [[2, 3], [0, 1]], "location": None}, {"source": (2, 3), "location": None}),
        ({"sources": [], "negated": False}, {"source": None, "negated": False}),
        ({"source": "en_core_web_sm", "token_start": 0, "score": 0.5}, {}),
    ],
)
def test_attributes_reach_docbin(tmp_path, fields, expected):
    record = {"text": "a b", "spans": [make_span(0, 1, **fields)]}
    write_docbin(NLP, read_file(tmp_path / "a.jsonl", json.dumps(record)), tmp_path / "a.spacy")
    [doc] = read_docbin(tmp_path / "a.spacy")
    assert get_attributes(doc.ents[0]) == expected


def test_utf16_offsets_apply_to_attributes(tmp_path):
    record = {"text": "🎺 a b", "spans": [make_span(3, 4, text="a", sources=[[5, 6]])]}
    [text] = read_file(tmp_path / "a.jsonl", json.dumps(record))
    assert text.spans == [(2, 3, "X", {"source": (4, 5)})]


@pytest.mark.parametrize(
    "attributes, message",
    [
        ([1], '"attributes" must be an object'),
        ({"source": [2, 9]}, "'source' must be .start, end."),
        ({"source": [1, 2]}, "only whitespace"),
        ({"pitch": 0.5}, "'pitch' must be a class name"),
        ({"a b": "x"}, "name 'a b'"),
        ({"negated": "no"}, "'negated' is a string.*a boolean in .*line 1"),
    ],
)
def test_invalid_attribute_error_names_line(tmp_path, attributes, message):
    spans = make_span(0, 1, negated=True), make_span(0, 1, attributes=attributes)
    content = "\n".join(json.dumps({"text": "a b", "spans": [span]}) for span in spans)
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        write_docbin(NLP, read_file(tmp_path / "a.jsonl", content), tmp_path / "a.spacy")


def test_truncated_docbin_is_refused(tmp_path):
    (path := tmp_path / "a.spacy").write_bytes(DocBin(docs=[NLP("a")]).to_bytes()[:-9])
    with pytest.raises(InputError, match="not a DocBin"):
        list(read_docbin(path))


def test_prodigy_answers(tmp_path):
    rows = [
        {"text": "a b", "spans": [make_span(0.0, 1.0, text="a")], "answer": "accept"},
        {"text": "c d", "answer": "accept"},
        {"text": "e f", "spans": [make_span(0, 1)], "answer": "reject"},
        {"text": "g h", "spans": [make_span(0, 1)], "answer": "accept", "_view_id": "ner"},
        {"text": "i j"},
    ]
    texts = read_file(tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows)))
    assert [format_tags(text) for text in texts] == ["a/B b", "c d", "g/B h/?", "i/? j/?"]


def test_label_studio_annotations_and_emoji(tmp_path):
    def make_annotation(start, end, text, **flags):
        value = {"start": start, "end": end, "text": text, "labels": ["X"]}
        return {"result": [{"value": value}], **flags}

    a, b = (2, 3, "a"), (4, 5, "b")
    cases = [
        [make_annotation(*a), make_annotation(*b)],
        [make_annotation(*a, ground_truth=True), make_annotation(*b)],
        [make_annotation(*a, was_cancelled=True)],
        [make_annotation(5, 6, "b")],
        [make_annotation(0, 1, "b")],
    ]
    tasks = [{"data": {"review": "🎺 a b"}, "annotations": case} for case in cases]
    texts = read_file(tmp_path / "a.json", json.dumps(tasks))
    all_missing = "🎺/? a/? b/?"
    assert [format_tags(t) for t in texts] == [
        "🎺 a b/B",
        "🎺 a/B b",
        all_missing,
        "🎺 a b/B",
        all_missing,
    ]
    assert "task 5: 'b' is not at 0 to 1" in texts[4].warnings[0]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.conll", "a O\nb\n", "line 2: expected a word"),
        ("a.jsonl", '{"text": "a", "spans": []}\n{"text": "a", "spans": [1]}', "line 2"),
        ("a.jsonl", json.dumps({"text": "a", "spans": [make_span(0, 9)]}), "line 1: 0 to 9"),
        (
            "a.jsonl",
            json.dumps({"text": "abc", "spans": [make_span(0, 2), make_span(1, 3)]}),
            "overlaps",
        ),
        ("a.jsonl", '{"text": "a", "entities": [[0, 1, "X"]]}', "no labelled text"),
        ("a.json", '{"text": "a"}\n{"text": "b"}', "line 2: not JSON"),
        ("a.json", "[3]", "task 1"),
        ("a.conllu", "1\tI\tPRON\t_\n2\tdo\tAUX\t_\n", "line 1: expected a word"),
    ],
)
def test_invalid_file_error_names_file_and_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_file(tmp_path / name, content)


def test_misaligned_span_is_reported_and_missing(tmp_path):
    read_file(tmp_path / "a.jsonl", json.dumps({"text": "a loud bang", "spans": [make_span(3, 6)]}))
    result = CliRunner().invoke(
        app, ["convert", f"{tmp_path}/a.jsonl", "-o", f"{tmp_path}/a.spacy"]
    )
    assert "a.jsonl, line 1: 'oud'" in result.output and "1 misaligned" in result.output
    [doc] = DocBin().from_disk(tmp_path / "a.spacy").get_docs(NLP.vocab)
    assert [token.ent_iob_ for token in doc] == ["O", "", "O"]


PATTERNS = [Pattern("A", [{"LOWER": "sound"}, {"LOWER": "of"}])]
VERDICTS = {"footsteps": "yes", "rain": "yes", "door": "yes", "fame": "no", "oars": "yes"}
PHRASES = [Phrase(text, "A", verdict=verdict) for text, verdict in VERDICTS.items()]
CORPUS = (
    "Then the sound of footsteps and hoofs in the lane. The sound of rain. The sound of a door. "
    "The sound of fame. The sound of rain and oars. Footsteps in the hall. Her slow footsteps. "
    "An odd sound. " + "The rain fell. " * 100 + "Shut the door. " * 1000
)


def get_weak_tags(recipe, **options):
    texts = label_corpus([Document("", "", CORPUS)], PATTERNS, PHRASES, recipe, **options)
    return {format_tags(text) for text in texts}


def test_default_recipe_tags():
    assert get_weak_tags(Recipe()) == {
        *("footsteps/B", "rain/B", "door/B", "fame", "oars/B"),
        "Then the sound of footsteps/B and hoofs/? in the lane .",
        "The sound of rain/B .",
        "The sound of a door/B .",
        "The sound of fame .",
        "The sound of rain/B and oars/B .",
        "Footsteps/B in the hall .",
        "An odd/? sound/? .",
        "The rain/? fell .",
        "Shut the door .",
    }


def test_each_recipe_option_can_be_disabled():
    assert "Footsteps/B in the hall ." not in get_weak_tags(Recipe(project=False))
    assert "Shut the door ." not in get_weak_tags(Recipe(negatives=0))
    assert not any("/?" in text for text in get_weak_tags(Recipe(missing=False)))


def test_test_phrases_are_excluded():
    assert not any("oars" in text for text in get_weak_tags(Recipe(), test=[Phrase("oars", "A")]))


def test_labelled_texts_disable_projection_and_are_not_repeated():
    texts = get_weak_tags(Recipe(), labelled=[LabelledText("Hm. The sound of rain.", [], "")])
    assert "Then/? the/? sound of footsteps/B and hoofs/? in the/? lane/? ./?" in texts
    assert not any("hall" in text or "Shut" in text or "rain/B ." in text for text in texts)
