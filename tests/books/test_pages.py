import pytest
from book_files import get_citations, make_pdf, read_one

from sense_ner.files.errors import InputError

PAGES = [
    ["CHAPTER I", "", "The yard smelled", "of tar, and we heard dis-"],
    ["tant thunder.", "It rained.", "", "It was late and we", "all heard the"],
    ["bells.", "", "CHAPTER II", "", "Smoke rose", "at dawn."],
]
PRINTED_PAGES = [["THE YARD", "", *lines, "", f"- {n} -"] for n, lines in enumerate(PAGES, start=1)]
EXPECTED_TEXT = (
    "CHAPTER I\n\nThe yard smelled\nof tar, and we heard dis-\ntant thunder.\nIt rained.\n\n"
    "It was late and we\nall heard the\nbells.\n\nCHAPTER II\n\nSmoke rose\nat dawn."
)


def format_pages(page, block, line, word):
    """Return `PRINTED_PAGES` as markup, from a template for each level."""

    def format_block(text):
        lines = ("".join(map(word.format, words.split())) for words in text.splitlines())
        return block.format("".join(map(line.format, lines)))

    blocks = ("\n".join(lines).split("\n\n") for lines in PRINTED_PAGES)
    return "".join(page.format("".join(map(format_block, texts))) for texts in blocks)


ALTO = format_pages(
    "<Page>{}</Page>",
    "<TextBlock>{}</TextBlock>",
    "<TextLine>{}</TextLine>",
    '<String CONTENT="{}"/>',
)
HOCR = format_pages(
    '<div class="ocr_page" title="ppageno 0">{}</div>',
    '<p class="ocr_par">{}</p>',
    '<span class="ocr_line">{}</span>',
    '<span class="ocrx_word">{}</span>',
)
FILES = {
    "a.pdf": make_pdf(*PRINTED_PAGES),
    "a.xml": f"<alto>{ALTO}</alto>",
    "a.hocr": HOCR,
    "a.html": HOCR,
}


@pytest.mark.parametrize("name", FILES)
def test_pages_are_joined_without_running_heads_and_numbers(tmp_path, name):
    book = read_one(tmp_path, name, FILES[name])
    assert book.text == EXPECTED_TEXT
    expected = ["CHAPTER I, page 1", "CHAPTER I, page 3", "CHAPTER II, page 3"]
    assert get_citations(book, "tar", "bells", "Smoke") == expected


def test_repeated_sentences_and_numbered_headings_are_retained(tmp_path):
    pages = [[f"Chapter {number}", "A bell rang."] for number in range(1, 5)]
    text = read_one(tmp_path, "a.pdf", make_pdf(*pages)).text
    assert text.count("Chapter") == text.count("A bell rang.") == 4


def test_pdf_bookmarks_are_sections(tmp_path):
    data = make_pdf(
        ["tar.", "The Tower", "bells."], ["smoke."], bookmarks=[("The Tower", 0), ("Fire", 1)]
    )
    expected = ["page 1", "The Tower, page 1", "Fire, page 2"]
    assert get_citations(read_one(tmp_path, "a.pdf", data), "tar", "bells", "smoke") == expected


def test_pdf_pages_without_text_layer_are_reported(tmp_path):
    errors = []
    book = read_one(tmp_path, "a.pdf", make_pdf(["A bell."], None, []), on_error=errors.append)
    assert book.text == "A bell."
    assert len(errors) == 1 and "no text layer on 1 of 3 pages (2)" in str(errors[0])
    with pytest.raises(InputError, match=r"has no text layer.*OCR"):
        read_one(tmp_path, "a.pdf", make_pdf(None))


def test_alto_hyphenation_margins_and_printed_page_number(tmp_path):
    markup = """<alto><Page PHYSICAL_IMG_NR="9" PRINTED_IMG_NR="iv"><TopMargin><TextBlock><TextLine>
        <String CONTENT="Head"/></TextLine></TextBlock></TopMargin><TextBlock><TextLine>
        <String CONTENT="to" SUBS_TYPE="HypPart1" SUBS_CONTENT="tobacco"/><HYP CONTENT="-"/>
        </TextLine><TextLine><String CONTENT="bacco" SUBS_TYPE="HypPart2" SUBS_CONTENT="tobacco"/>
        <String CONTENT="smo"/><HYP CONTENT="¬"/></TextLine><TextLine><String CONTENT="ke"/>
        </TextLine></TextBlock></Page></alto>"""
    book = read_one(tmp_path, "a.xml", markup)
    assert (book.text, book.get_citation(0)) == ("tobacco\nsmo-\nke", "page iv")
