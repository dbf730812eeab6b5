import html
import pickle
import re

import pytest
from book_files import get_citations, make_epub, read_all, read_one
from hypothesis import given
from hypothesis import strategies as st

from sense_ner.files.books import plain_text
from sense_ner.files.documents import Document
from sense_ner.text.segmenter import split_sentences

BODY = "The yard smelled of tar.\n\nA bell rang."
HEADER = "The Project Gutenberg eBook of Bells\n\nTitle: Bells\n   and Tar\n\nAuthor: Anon\n\n"
LICENCE = "\n\nTerms for copies of this file.\n\nMore terms.\n"
MARKERS = [
    (
        "*** START OF THE PROJECT GUTENBERG EBOOK BELLS ***",
        "*** END OF THE PROJECT GUTENBERG EBOOK BELLS ***" + LICENCE,
    ),
    (
        "***START OF THIS PROJECT GUTENBERG EBOOK BELLS, OR\nTAR***\n\nProduced by a\nvolunteer",
        "End of Project Gutenberg’s Bells, by\nAnon\n\n"
        "***END OF THIS PROJECT GUTENBERG EBOOK BELLS, OR\nTAR***" + LICENCE,
    ),
    (
        f"***START**THE SMALL PRINT!**FOR ETEXTS**START***{LICENCE}*END*THE SMALL PRINT! *END*",
        "End of the Project Gutenberg Etext of Bells",
    ),
    (
        "*** START OF THE PROJECT GUTENBERG EBOOK 12 ***",
        f"***START**THE SMALL PRINT!**START***{LICENCE}*END*THE SMALL PRINT! *END*",
    ),
]


def make_book(start, end):
    return f"{HEADER}{start}\n\n{BODY}\n\n{end}"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start, end", MARKERS)
def test_gutenberg_boilerplate_is_masked_at_original_offsets(tmp_path, start, end, line_break):
    original = make_book(start, end).replace("\n", line_break)
    book = read_one(tmp_path, "a.txt", original, metadata_columns=["title", "author"])
    assert book.text.split() == BODY.split()
    assert book.metadata == ("Bells and Tar", "Anon")
    offset = original.index("A bell")
    assert book.text.index("A bell") == offset
    assert book.get_citation(offset) == f"line {original.count(line_break, 0, offset) + 1}"


@pytest.mark.parametrize("start, end", MARKERS)
def test_gutenberg_boilerplate_is_removed_from_html_and_epub(tmp_path, start, end):
    parts = [
        f"<h2>The Project Gutenberg eBook</h2><pre>{HEADER}{html.escape(start)}</pre>",
        "<p>The yard smelled of tar.</p><h2>Two</h2><p>A bell rang.</p>",
        "".join(f"<div>{paragraph}</div>" for paragraph in end.split("\n\n")),
    ]
    for name, data in ("a.html", "".join(parts)), ("a.epub", make_epub(*parts)):
        book = read_one(tmp_path, name, data, metadata_columns=["author"])
        assert book.text == "The yard smelled of tar.\n\nTwo\n\nA bell rang."
        assert get_citations(book, "tar", "Two", "bell") == ["", "Two", "Two"]
        assert book.metadata == ("Anon",)


@pytest.mark.parametrize("chunk_size", [90, 170, 1_000_000])
def test_concatenated_books_retain_every_body(tmp_path, monkeypatch, chunk_size):
    monkeypatch.setattr(plain_text, "CHUNK_SIZE", chunk_size)
    chunks = read_all(tmp_path, "a.txt", make_book(*MARKERS[0]) * 3)
    assert "".join(chunk.text for chunk in chunks).split() == BODY.split() * 3


def test_no_break_spaces_match_in_markers_and_headings(tmp_path):
    original = make_book(*MARKERS[1]).replace("A bell", "CHAPTER I\n\n[Pg 2] A bell")
    book = read_one(tmp_path, "a.txt", original.replace(" ", "\xa0"))
    assert " ".join(book.text.split()) == "The yard smelled of tar. CHAPTER I A bell rang."
    assert get_citations(book, "rang")[0].startswith("CHAPTER I, page 2")


def test_text_about_project_gutenberg_is_unchanged(tmp_path):
    text = "Produced by hand.\n\nAt the end of Project Gutenberg's first year, a bell rang.\n"
    assert read_one(tmp_path, "a.txt", text).text == text


@pytest.mark.parametrize(
    "mark", [" [Pg 13] ", "[Page 13] ", " {13} ", "\n[p. 13]\n", "\n\n[Pg 13]\n\n", "\n\n 13\n\n"]
)
def test_page_number_is_masked_within_its_sentence(tmp_path, mark):
    original = f"We heard distant{mark}thunder[2].\nIt rained."
    book = read_one(tmp_path, "a.txt", original)
    assert re.match(r"We heard distant *\n? *thunder\.\nIt", book.text.replace("\u2060", ""))
    assert len(book.text) == len(original) and len(book.text.split()) == 6
    line = original.count("\n")
    assert get_citations(book, "We", "thunder", "It") == [
        "line 1",
        f"page 13, line {line}",
        f"page 13, line {line + 1}",
    ]


def test_headings_speakers_and_form_feeds_are_cited(tmp_path):
    text = (
        "BOOK THE FIRST\n\nChapter 1.\n\nsmoke\n\nPart one of it was tar.\n\nCHAPTER II\nRain\n\n"
        "\fbells\n\nBook II\n\nACT I. SCENE 2.\n\nFIRST COOK.\nonions\n\nExit with drums."
    )
    assert get_citations(read_one(tmp_path, "a.txt", text), "tar", "bells", "onions", "drums") == [
        "BOOK THE FIRST, Chapter 1, page 1, line 7",
        "BOOK THE FIRST, CHAPTER II, page 2, line 12",
        "Book II, ACT I, SCENE 2, page 2, line 19, speaker FIRST COOK",
        "Book II, ACT I, SCENE 2, page 2, line 21",
    ]


def test_empty_file_is_one_empty_document(tmp_path):
    assert read_one(tmp_path, "a.txt", "").text == ""


def test_large_file_is_read_in_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(plain_text, "CHUNK_SIZE", 100)
    monkeypatch.setattr(plain_text, "MAX_BOILERPLATE_LENGTH", 10)
    text = "CHAPTER I\r\n\r\n" + "Café bells rang.\r\n\r\n" * 50
    chunks = read_all(tmp_path, "a.txt", text)
    assert len(chunks) > 9 and "".join(chunk.text for chunk in chunks) == text
    assert all(text.startswith(c.text, c.offset) and c.text.endswith("\r\n\r\n") for c in chunks)
    assert chunks[-1].get_citation(text.rindex("bells")) == "CHAPTER I, line 101"


TOKENS = ["tar", " ", "\n", "\r\n", "\r", "\n\n", "[Pg 2]", "[1]", "7", "\f", "CHAPTER I", ". "]


@given(tokens=st.lists(st.sampled_from(TOKENS), max_size=40), size=st.integers(1, 30))
def test_offsets_and_line_numbers_index_the_original(tmp_path_factory, tokens, size):
    original = "The " + "".join(tokens)
    book = read_one(tmp_path_factory.getbasetemp(), "lines.txt", original)
    chunks = pickle.loads(pickle.dumps(list(book.split_into_chunks(size))))
    assert len(book.text) == len(original)
    for match in re.finditer("tar", original):
        offset = match.start()
        line = len(re.findall(r"\r\n|\r|\n", original[:offset])) + 1
        chunk = [chunk for chunk in chunks if chunk.offset <= offset][-1]
        assert book.text.startswith("tar", offset)
        assert chunk.get_citation(offset) == book.get_citation(offset)
        assert book.get_citation(offset).endswith(f"line {line}")


@given(st.text("ab .\n", max_size=200), st.integers(1, 40))
def test_chunks_partition_the_document(text, size):
    start = 0
    for chunk in Document("s", "d", text, offset=5).split_into_chunks(size):
        assert len(chunk.text) <= size and chunk.offset == 5 + start
        assert text.startswith(chunk.text, start) and chunk.get_citation(chunk.offset) == ""
        start += len(chunk.text)
    assert start == len(text)


def test_long_paragraph_is_split_between_sentences():
    text = "It was late and all were asleep in bed. A bell rang. Then Mr. Gray smelled smoke."
    chunks = Document("s", "d", text).split_into_chunks(text.index("smelled"))
    assert [chunk.text for chunk in chunks][1] == "Then Mr. Gray smelled smoke."


@pytest.mark.parametrize(
    "mark", ["\n\n- 7 -\n\n", "\r\n\r\nPage 7 of 9\r\n\r\n", "\n\n7\n\n\f", "\n7\n\f", "\n\f7\n\n"]
)
def test_page_number_line_is_masked(tmp_path, mark):
    content = f"It smelled of{mark}wet tar.{mark}A bell rang."
    document = read_one(tmp_path, "a.txt", content)
    assert len(document.text) == len(content)
    assert document.text.split() == ["It", "smelled", "of", "wet", "tar.", "A", "bell", "rang."]
    assert len(split_sentences(document.text)) == 2
    assert ("page 2" in get_citations(document, "wet")[0]) == ("\f" in mark)


def test_running_heads_at_form_feeds_are_masked(tmp_path):
    bodies = ["It smelled of", "wet tar.", "A bell rang.", "We left."]
    content = "\f".join(f"BELLS AND TAR\n\n{body}\n\n{i}\n\n" for i, body in enumerate(bodies, 1))
    document = read_one(tmp_path, "a.txt", content)
    sentences = [document.text[start:end].split() for start, end in split_sentences(document.text)]
    assert list(map(" ".join, sentences)) == ["It smelled of wet tar.", *bodies[2:]]
    assert get_citations(document, "wet", "rang") == ["page 2, line 9", "page 3, line 15"]
