import io
import json
import sys
from pathlib import Path

import pyarrow.parquet
import pytest
from spacy.tokens import DocBin

from sense_ner.jobs import docbin

REVIEWS = """id,Listing,score,comments
r1,=A1,5,"Lovely. No traffic noise, but
dogs barking!"
r2,B,4,
r3,B,1,Café fumes 🙂 and smoke
"""
OPTIONS = ("reviews.csv", "--text-column", "Comments", "--keep", "listing,score")
COLUMNS = """source doc_id start end text label score concept negated sentence citation
    sense_source sense_location sense_category sense_valence sense_intensity"""


@pytest.fixture(autouse=True)
def reviews(tmp_path):
    (tmp_path / "reviews.csv").write_bytes(REVIEWS.encode())


def parse_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def test_writes_mentions_and_documents_tables(tag, rows):
    result = tag(*OPTIONS, "-o", "out/m.csv")
    assert result.code == 0 and "2 SMELL, 2 SOUND in 12 words of 3 documents" in result.out
    first, *others = rows("out/m.csv")
    assert list(first) == [*COLUMNS.split(), "listing", "kept_score"]
    assert list(first.values()) == [
        *("reviews.csv", "r1", "11", "24", "traffic noise", "SOUND", "", "noise traffic", "True"),
        *("No traffic noise, but dogs barking!", *[""] * 6, "'=A1", "5"),
    ]
    assert [(row["text"], row["negated"]) for row in others] == [
        (text, "False") for text in ("dogs barking", "Café fumes", "smoke")
    ]
    counts = [(row["doc_id"], row["words"], row["listing"]) for row in rows("out/m.documents.csv")]
    assert counts == [("r1", "7", "'=A1"), ("r2", "0", "B"), ("r3", "5", "B")]
    assert sorted(path.name for path in Path("out").iterdir()) == ["m.csv", "m.documents.csv"]


def test_pipe_jsonl_and_parquet_have_equal_rows(tag):
    piped = parse_jsonl(tag(*OPTIONS).out)
    assert len(piped) == 4 and piped[0]["negated"] is True and piped[0]["listing"] == "=A1"
    tag(*OPTIONS, "-o", "m.jsonl")
    tag(*OPTIONS, "-o", "m.parquet")
    assert parse_jsonl(Path("m.jsonl").read_text(encoding="utf-8")) == piped
    assert pyarrow.parquet.read_table("m.parquet").to_pylist() == piped
    assert pyarrow.parquet.read_table("m.documents.parquet")["words"].to_pylist() == [7, 0, 5]


def test_standard_input(tag, monkeypatch):
    for data, options in (b"A smoke.", ()), (b"n;text\n1;A smoke.", ("-", "--format", "csv")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert [(row["start"], row["text"]) for row in parse_jsonl(tag(*options).out)] == [
            (2, "smoke")
        ]


def test_terminal_output_has_highlights_and_no_control_characters(tag, monkeypatch):
    Path("a.txt").write_text("Fine. " * 50 + "\n\nNo \x1b[2Jlift, no smoke.")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = tag("a.txt").out
    assert "\x1b[7msmoke" in out and "[negated SMELL]" in out
    assert "\x1b[2J" not in out and "Fine" not in out


def test_long_document_has_equal_mentions_in_table_and_docbin(
    command, pretrained_nlp, rows, small_batches
):
    text = "".join(f"Day {i} 🙂.\r\n\r\nWe heard dogs barking.\r\n\r\n" for i in range(120))
    Path("book.txt").write_bytes(text.encode())

    def describe_entities(doc):
        return [
            (e.start_char, e.end_char, e._.sense_valence, getattr(e._.sense_source, "start", None))
            for e in doc.ents
        ]

    expected_doc = pretrained_nlp(text)
    assert len(expected_doc.ents) == 120
    assert command("tag", "book.txt", "-o", "m.csv").code == 0
    mentions = [(int(row["start"]), int(row["end"]), row["text"]) for row in rows("m.csv")]
    assert mentions == [(e.start_char, e.end_char, e.text) for e in expected_doc.ents]
    assert {row["sentence"] for row in rows("m.csv")} == {"We heard dogs barking."}
    [book] = rows("m.documents.csv")
    assert (int(book["words"]), int(book["characters"])) == (len(text.split()), len(text))

    assert command("tag", "book.txt", "--keep", "file", "-o", "m.spacy").code == 0
    [doc] = DocBin().from_disk("m.spacy").get_docs(pretrained_nlp.vocab)
    assert doc.text == text
    assert doc.user_data == {"source": "book.txt", "doc_id": "book", "file": "book.txt"}
    assert describe_entities(doc) == describe_entities(expected_doc)
    expected_scores = [entity._.sense_score for entity in expected_doc.ents]
    assert [e._.sense_score for e in doc.ents] == pytest.approx(expected_scores, abs=1e-4)


def test_threshold_filters_by_score(command):
    Path("a.txt").write_text("We heard dogs barking. The room had a smell. Some noise, a bang.")
    counts = [len(parse_jsonl(command("tag", "a.txt", "--threshold", t).out)) for t in (0.1, 1)]
    assert counts[0] >= 2 and counts[1] == 0
    assert command("tag", "a.txt", "--threshold", 50).code == 2


def test_several_text_columns_are_separate_paragraphs(tag):
    Path("a.csv").write_text("title,body\nNo smoke,Noise all night\n")
    output = tag("a.csv", "--text-column", "title", "--text-column", "body").out
    mentions = [(row["start"], row["sentence"]) for row in parse_jsonl(output)]
    assert mentions == [(3, "No smoke"), (10, "Noise all night")]


@pytest.mark.parametrize("name", ["m.csv", "m.jsonl.gz", "m.parquet", "m.spacy"])
def test_own_output_in_an_input_directory_is_ignored(tag, rows, name):
    Path("reviews.csv").write_text("text\nsmoke\n")
    assert tag(".", "-o", name).code == 0
    for output in name, "other.csv":
        result = tag(".", "-o", output, "--overwrite")
        assert result.code == 0 and "1 SMELL in 1 words of 1 document" in result.out
        assert "Ignored the output of sense-ner: " in result.err and name in result.err
    assert [row["source"] for row in parse_jsonl(tag("other.csv").out)] == ["other.csv"]


def test_report_in_an_input_directory_is_ignored(tag, command):
    Path("reviews.csv").write_text("text\nsmoke\n")
    assert tag(".", "-o", "m.csv").code == command("report", "m.csv").code == 0
    result = tag(".")
    assert result.code == 0 and "1 SMELL in 1 words of 1 document" in result.err


def test_citation_counts_lines_across_chunks(tag, small_batches):
    Path("a.txt").write_text("CHAPTER I.\n\n" + "It was late.\n\n" * 300 + "We saw\nsmoke.\n")
    [row] = parse_jsonl(tag("a.txt").out)
    assert row["citation"].startswith("CHAPTER I") and row["citation"].endswith("line 604")


def test_redirected_output_in_an_input_directory_is_ignored(tag, monkeypatch):
    Path("reviews.csv").write_text("text\nsmoke\n")
    with Path("out.txt").open("w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        assert "1 SMELL in 1 words of 1 document" in tag(".").err


def test_blank_columns_and_duplicates_are_reported(tag, small_batches, monkeypatch):
    monkeypatch.setattr("sense_ner.jobs.statistics._BUFFER_ROWS", 7)
    lines = [f"r{i},Review {i},," for i in range(100)] + [
        "r3,New,,x",
        "a,Review 9,,",
        "b,,,",
        "c,,,",
    ]
    Path("a.csv").write_text("\n".join(["id,text,host,date", *lines]))
    Path("long.txt").write_text("The same paragraph.\n\n" * 500)
    result = tag("a.csv", "--keep", "host,date", "-o", "m.csv")
    assert result.code == 0
    assert result.err.splitlines() == [
        "2 documents have no text, such as 'b' in a.csv",
        "The kept column 'host' is blank in every document",
        "1 document repeats the id of an earlier one in the same file, such as 'r3' in a.csv. "
        "Each was tagged",
        "1 document repeats the text of an earlier one, such as 'a' in a.csv. Each was tagged",
    ]
    assert tag("long.txt", "-o", "long.csv").err == ""


def test_control_characters_in_file_names_are_escaped(tag):
    Path("in").mkdir()
    Path("in/a\x1b[2J\n.txt").write_bytes(bytes(range(256)))
    errors = tag("in").err + tag("b\x1b.txt").err
    assert "a\\x1b[2J\\n.txt" in errors and "b\\x1b.txt" in errors and "\x1b" not in errors


def test_invalid_files_are_reported_and_others_are_tagged(tag, rows):
    Path("in").mkdir()
    Path("in/a.txt").write_bytes(bytes(range(256)))
    Path("in/b.jsonl").write_text("oops\n" * 30 + '{"text": "noise"}')
    Path("in/c.txt").write_text("smoke")
    result = tag("in", "-o", "m.csv")
    assert result.code == 3
    assert "a.txt: is binary" in result.err and "Skipped 31 " in result.err
    assert result.err.count("b.jsonl, line") == 10
    assert [row["text"] for row in rows("m.csv")] == ["noise", "smoke"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["reviews.csv", "-o", "m.csv"], "The columns are: 'id', 'Listing', 'score', 'comments'"),
        ([*OPTIONS, "--keep", "host", "-o", "m.csv"], "no column 'host'"),
        (["missing.txt", "-o", "m.csv"], "missing.txt does not exist"),
        ([*OPTIONS, "-o", "m.xlsx"], "must end in .csv"),
        ([*OPTIONS, "--format", "mp3"], "--format must be one of"),
        ([*OPTIONS, "-o", "reviews.csv", "--overwrite"], "among the inputs"),
        ([".", "-o", "reviews.csv", "--overwrite"], "among the inputs"),
        ([*OPTIONS, "--threshold", "0.5"], "threshold applies to sense_ner components"),
        (["ftp://127.0.0.1/a.txt"], "protocol must be one of"),
        ([*OPTIONS, "-o", "m.spacy"], "a DocBin takes at most"),
    ],
)
def test_invalid_arguments_write_nothing(tag, monkeypatch, arguments, message):
    monkeypatch.setattr(docbin, "MAX_DOCBIN_WORDS", 5)
    result = tag(*arguments)
    assert result.code == 1 and message in result.err
    assert [path.name for path in Path().glob("[!.]*")] == ["reviews.csv"]
    assert Path("reviews.csv").read_bytes() == REVIEWS.encode()


def test_model_accepts_directory(command, ruler):
    assert len(parse_jsonl(command("tag", *OPTIONS, "--model", ruler).out)) == 4
    assert "cannot load the pipeline absent" in command("tag", *OPTIONS, "--model", "absent").err


@pytest.mark.parametrize("name", ["m.csv", "m.documents.csv"])
def test_existing_output_requires_overwrite(tag, name):
    Path(name).write_text("earlier")
    assert "--overwrite" in tag(*OPTIONS, "-o", "m.csv").err
    assert Path(name).read_text() == "earlier"
    assert tag(*OPTIONS, "-o", "m.csv", "--overwrite").code == 0
    assert b"doc_id" in Path(name).read_bytes()
