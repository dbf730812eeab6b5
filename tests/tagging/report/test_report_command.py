import json
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin, Span

import sense_ner
from sense_ner.pipeline.spans import TokenSpan
from sense_ner.pipeline.spans import write_mentions as write_doc_mentions

RELEASE = Path(__file__).parents[2] / "data" / "release-0.1.1"
TEXTS = [
    ("Ames_1", "=A", "Dogs barking. " + "word " * 2997 + "smoke"),
    ("Ames_2", "=A", "A barking dog. No noise here. Then noise again. " + "word " * 1991),
    ("Bell_1", "B", "Then odour and odor " + "word " * 996),
    ("Cole_1", "C", "word " * 500),
]


@pytest.fixture
def texts(tmp_path):
    lines = [json.dumps({"id": doc_id, "host": host, "text": text}) for doc_id, host, text in TEXTS]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))


def select_cells(rows, *names):
    return [tuple(row[name] for name in names or row) for row in rows]


def read_page_data(path):
    return json.loads(Path(path).read_text("utf-8").split('id="data">')[1].split("</script>")[0])


@pytest.mark.parametrize("suffix", ["csv", "jsonl.gz", "parquet", "spacy"])
def test_counts_and_totals_from_every_output_format(texts, tag, command, rows, suffix):
    tag("in.jsonl", "--keep", "host", "-o", f"m.{suffix}")
    assert command("report", f"m.{suffix}").code == 0
    counts = rows("m.counts.csv")
    assert (
        " ".join(counts[0]) == "host label concept wording mentions negated words per_10000_words"
    )
    assert select_cells(counts) == [
        ("'=A", "SMELL", "smoke", "smoke", "1", "0", "5000", "2.0"),
        ("'=A", "SOUND", "bark dog", "dogs barking", "2", "0", "5000", "4.0"),
        ("'=A", "SOUND", "noise", "noise", "1", "1", "5000", "2.0"),
        ("B", "SMELL", "odor", "odour", "2", "0", "1000", "20.0"),
    ]
    totals = select_cells(rows("m.totals.csv"), "host", "label", "mentions", "negated", "words")
    assert totals[:3] == [
        ("'=A", "SOUND", "3", "1", "5000"),
        ("'=A", "SMELL", "1", "0", "5000"),
        ("'=A", "(all)", "4", "1", "5000"),
    ]
    assert ("C", "SMELL", "0", "0", "500") in totals
    assert totals[-1] == ("(all)", "(all)", "6", "1", "6500")


def test_grouping_by_id_prefix_or_by_metadata(texts, tag, command, rows):
    tag("in.jsonl", "-o", "m.csv")
    command("report", "m.csv", "--before", "_")
    assert set(select_cells(rows("m.counts.csv"), "group", "words")) == {
        ("Ames", "5000"),
        ("Bell", "1000"),
    }
    Path("years.csv").write_text("Doc ID;Year\nAmes_1;1890\nBell_1;1890\nAmes_2;1900\n")
    result = command("report", "m.csv", "--metadata", "years.csv", "--by", "year", "-o", "y.html")
    assert "lacks 1 documents" in result.err
    assert set(select_cells(rows("y.counts.csv"), "Year", "words")) == {
        ("1890", "4000"),
        ("1900", "2000"),
    }


def test_invalid_input_writes_nothing(write_mentions, command):
    write_mentions([{"host": "A", "mentions": [{}]}])
    assert "'source', 'doc_id', 'host'" in command("report", "m.csv", "--by", "year").err
    assert "two to cross" in command("report", "m.csv", *["--by", "host"] * 3).err
    assert "twice" in command("report", "m.csv", *["--by", "host"] * 2).err
    assert "date_format" in command("report", "m.csv", "--date-format", "%Y").err
    Path("m.documents.csv").write_text("source,doc_id,words,characters\nx,y,1,1\n")
    assert "its document is not in" in command("report", "m.csv").err
    Path("m.documents.csv").unlink()
    assert "m.documents.csv is missing" in command("report", "m.csv").err
    write_mentions([{"mentions": [{}, {"negated": "maybe"}]}])
    assert "record 2: negated must be true or false" in command("report", "m.csv").err
    Path("m.csv").write_text("")
    assert "m.csv is empty" in command("report", "m.csv").err
    assert sorted(path.name for path in Path().iterdir()) == ["m.csv", "m.documents.csv"]


def test_outputs_need_overwrite_and_a_tagged_page_is_never_replaced(tag, command, monkeypatch):
    Path("site").mkdir()
    (page := Path("site/page.html").resolve()).write_text("<p>Some noise.</p>")
    tag("site/page.html", "-o", "site/page.csv")
    for directory in ".", "site":
        monkeypatch.chdir(directory)
        assert "was tagged" in command("report", page.with_suffix(".csv"), "--overwrite").err
    assert page.read_text() == "<p>Some noise.</p>"
    assert command("report", "page.csv", "-o", "out/page.html").code == 0
    assert "--overwrite" in command("report", "page.csv", "-o", "out/page.html").err
    assert command("report", "page.csv", "-o", "out/page.html", "--overwrite").code == 0


def test_tagging_a_directory_skips_the_report_files(tag, command, rows):
    Path("a.txt").write_text("Some noise.")
    tag(".", "-o", "m.csv")
    command("report", "m.csv")
    assert tag(".", "-o", "n.csv").code == 0
    assert select_cells(rows("n.documents.csv"), "doc_id") == [("a",)]


@pytest.mark.parametrize("root", ["/home/private/books/", "C:\\private\\books\\"])
@pytest.mark.parametrize("column", ["doc_id", "file", "source"])
def test_equal_file_names_stay_apart_without_absolute_paths(write_mentions, rows, root, column):
    names = ["one/story.txt", "two/story.txt", "two/poem.txt"]
    documents = [
        {
            "source": root + name,
            "doc_id": Path(name).stem,
            "file": Path(name).name,
            "mentions": [{}],
        }
        for name in names
    ]
    Path("years.csv").write_text("doc_id,year\none/story.txt,1801\ntwo/story.txt,1802\npoem,1803\n")
    outputs = sense_ner.build_report(
        write_mentions(documents), by=column, metadata=Path("years.csv").resolve()
    )
    assert len({row[column] for row in rows(outputs.counts)}) == 3
    columns = {
        column["name"]: column["values"] for column in read_page_data(outputs.page)["columns"]
    }
    assert columns["source"] == ["one/story.txt", "poem.txt", "two/story.txt"]
    assert columns["year"] == ["1801", "1802", "1803"]
    for output in outputs:
        assert "private" not in output.read_text("utf-8")
        assert str(Path.cwd()) not in output.read_text("utf-8")


def test_docbin_ignores_host_entities_and_keeps_offsets_and_attributes(tmp_path, rows):
    nlp = spacy.blank("en")
    without_mentions, tagged = (
        nlp("Paris is large."),
        nlp("A  ring of gold, and the ring of bells."),
    )
    without_mentions.ents = [Span(without_mentions, 0, 1, "GPE")]
    attributes = {"source": (33, 38), "category": "signal", "negated": False, "pitch": "high"}
    write_doc_mentions(
        tagged, [TokenSpan(8, 9, "SOUND", 0.9, attributes)], spans_key="custom", labels=["SOUND"]
    )
    DocBin(docs=[without_mentions, tagged]).to_disk(tmp_path / "m.spacy")
    outputs = sense_ner.build_report(tmp_path / "m.spacy")
    assert select_cells(rows(outputs.counts), "doc_id", "label") == [("2", "SOUND")]
    assert select_cells(rows(outputs.relations), "sense_source", "sense_category") == [
        ("bell", "signal")
    ]
    data = read_page_data(outputs.page)
    assert data["sentences"][0][data["mentions"]["start"][0] :] == "ring of bells."
    assert data["attributes"][-1]["values"] == ["high"]


@pytest.mark.parametrize(
    ("starts", "character_count", "expected_starts", "expected_alternatives"),
    [([24], 38, [24], {}), ([102, 124], 999, [2, 24], {}), ([124], 999, [2], {"0": [2, 24]})],
)
def test_table_offsets_select_the_occurrence(
    write_mentions, starts, character_count, expected_starts, expected_alternatives
):
    mentions = [
        {"start": start, "text": "ring", "sentence": "A ring of gold, and the ring of bells."}
        for start in starts
    ]
    data = read_page_data(
        sense_ner.build_report(
            write_mentions([{"characters": character_count, "mentions": mentions}])
        ).page
    )
    assert (data["mentions"]["start"], data["alternatives"]) == (
        expected_starts,
        expected_alternatives,
    )


def test_relations_count_mentions_and_documents_without_negations(write_mentions, rows):
    tram = {"sense_source": "tram", "sense_category": "traffic", "sense_valence": "unpleasant"}
    first = [tram, tram | {"score": 0.99, "sentence": "=Best noise."}, tram | {"negated": True}, {}]
    second = [tram, {"sense_location": "hall"}]
    outputs = sense_ner.build_report(write_mentions([{"mentions": first}, {"mentions": second}]))
    relations = rows(outputs.relations)
    assert " ".join(relations[0]) == (
        "label sense_source sense_category sense_location sense_valence mentions documents example"
    )
    assert select_cells(relations) == [
        ("SOUND", "tram", "traffic", "", "unpleasant", "3", "2", "'=Best noise."),
        ("SOUND", "", "", "hall", "", "1", "1", "There was noise here."),
    ]


def test_two_by_columns_are_crossed(reviews, command, rows):
    assert command("report", reviews, "--by", "year", "--by", "stars", "-o", "x.html").code == 0
    totals = [row for row in rows("x.totals.csv") if row["label"] == "(all)"]
    assert select_cells(totals[:5], "date (year)", "stars") == [
        *(("2019", stars) for stars in ("1", "2", "9", "10")),
        ("2020", "1"),
    ]
    assert sum(int(row["mentions"]) for row in totals[:20]) == int(totals[-1]["mentions"])
    assert read_page_data("x.html")["cross"] == "stars"


@pytest.mark.parametrize("name", ["mentions.csv", "tagged.spacy"])
def test_files_of_the_last_release(tmp_path, rows, name):
    outputs = sense_ner.build_report(str(RELEASE / name), str(tmp_path / "m.html"))
    assert ("loft", "honking cars", "14") in select_cells(
        rows(outputs.counts), "listing", "wording", "words"
    )
    assert rows(outputs.relations) == []


def test_report_on_a_table_imports_neither_spacy_nor_torch(tmp_path):
    arguments = ["report", RELEASE / "mentions.csv", "-o", tmp_path / "m.html"]
    command = [sys.executable, "-X", "importtime", "-m", "sense_ner", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in modules
    assert not modules & {"spacy", "torch"}
