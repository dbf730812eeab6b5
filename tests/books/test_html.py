import pytest
from book_files import get_citations, make_docx, make_epub, read_one

from sense_ner.files.errors import InputError


@pytest.mark.parametrize(
    "markup",
    [
        "<title>T</title><meta charset=utf-8><main>A bell rang.</main>",
        "<html><body></body></html><html><body>A bell rang.",
        "<html><body></body></html>A bell rang.",
        "<font>" * 3000 + "A bell rang.",
        "<head><title/><script src='a'/></head>A <![CDATA[bell]]> rang.",
        "A bell<span class='x pagenum'><a id='Page_3'>[3]</a></span> rang.",
        "A bell<span role='doc-pagebreak'>xii</span> [Pg 4]rang.",
        "A bell<a epub:type='noteref' href='n.xhtml'>1</a> rang<sup>12</sup>.",
        "A bell<a class='fn' href='#fn1'> 1 </a> rang.<sup><a href='#x'>a</a></sup>",
        "A bell[3] rang.<a href='#x'>*</a><span class='linenum'>5</span>",
        "<nav>Home</nav><div epub:type='colophon'>Printed</div>A bell rang.",
        "<nav><p>Menu</p></nav><nav><p>A bell rang.",
        "<div class='pagebreak'>A bell rang.</div>",
        "<a href='#note'>A bell</a> <span class='reference'>rang.</span>",
    ],
    ids=lambda markup: markup[:40],
)
def test_html_gives_only_running_text(tmp_path, markup):
    assert read_one(tmp_path, "a.html", markup).text == "A bell rang."


def test_superscripts_that_are_not_note_marks_are_retained(tmp_path):
    markup = "M<sup>r</sup> Gray had 10<sup>3</sup> m<sup>2</sup>"
    assert read_one(tmp_path, "a.html", markup).text == "Mr Gray had 103 m2"


def test_headings_are_paragraphs_and_verse_lines_are_lines(tmp_path):
    markup = """<h2>Song</h2>Sung<br><br>low<div class="stanza"><div class="line">a b</div>
        <div class="line">c</div></div><p class="poem"><span class="i0">d<br></span>
        <span class="i2">e</span></p><p>A bell <span class="sidenote">Bells.</span> rang.</p>"""
    expected = "Song\n\nSung\n\nlow\n\na b\nc\n\nd\ne\n\nA bell rang.\n\nBells."
    assert read_one(tmp_path, "a.html", markup).text == expected


def test_html_citations(tmp_path):
    markup = """<title>Bells</title><h1>BELLS</h1><h2>By Anon</h2><h2>Part I</h2><h3>Chapter 2.</h3>
        <h3>The Yard<a href="#fn1">1</a></h3><p>tar <a id="page_7"></a>smoke</p><h2>Part II</h2>
        <table><tr><td epub:type="z3998:persona">Cook</td><td><p>onions</p></td></tr>
        <tr><td></td><td>drums</td></tr></table>"""
    assert get_citations(
        read_one(tmp_path, "a.html", markup), "tar", "smoke", "onions", "drums"
    ) == [
        "Part I, Chapter 2: The Yard",
        "Part I, Chapter 2: The Yard, page 7",
        "Part II, page 7, speaker Cook",
        "Part II, page 7",
    ]


@pytest.mark.parametrize(
    "label, encoding, text",
    [
        ("shift_jis", "shift_jis", "didn’t 東京"),
        ("koi8-r", "koi8-r", "шум"),
        ("iso-8859-1", "cp1252", "didn’t"),
        ("utf-8", "utf-16", "didn’t"),
    ],
)
def test_declared_charset_is_used(tmp_path, label, encoding, text):
    page = f'<meta charset="{label}"><p>{text}'
    tei = f'<?xml version="1.0" encoding="{label}"?><TEI><text>{text}</text></TEI>'
    for name, markup in ("a.html", page), ("a.xml", tei):
        assert read_one(tmp_path, name, markup.encode(encoding)).text == text


@pytest.mark.parametrize(
    "name, markup",
    [("a.html", "<b>" * 21_000), ("a.md", "> " * 200 + "x"), ("a.xml", "<TEI>" + "<p>" * 3000)],
    ids=["html", "markdown", "xml"],
)
def test_nesting_past_the_limit_is_refused(tmp_path, name, markup):
    with pytest.raises(InputError, match=r"deep|depth"):
        read_one(tmp_path, name, markup)


@pytest.mark.parametrize(
    "front_matter", ["---\ntitle: 'Rain'\n---\n", '+++\r\ntitle = "Rain"\r\n+++\r\n']
)
def test_markdown_front_matter_becomes_metadata(tmp_path, front_matter):
    markup = f"{front_matter}# One\nA bell[^a] rang.\n\n[^a]: Tin."
    page = read_one(tmp_path, "a.md", markup, metadata_columns=["title"])
    assert (page.text, page.metadata) == ("One\n\nA bell rang.\n\nTin.", ("Rain",))
    assert get_citations(page, "bell") == ["One"]


@pytest.mark.parametrize(
    "markup",
    ["---\n\nA bell rang.\n\n---\n", "- " * 30 + "A bell rang.", "[^unused]: A bell rang."],
)
def test_markdown_text_is_not_lost(tmp_path, markup):
    assert read_one(tmp_path, "a.md", markup).text.endswith("A bell rang.")


def test_unreadable_spine_items_are_reported_and_the_others_are_read(tmp_path):
    items = """<item id="absent" href="absent.xhtml"/><item id="text" href="Map.xhtml"/>
        <item id="image" href="a.png" media-type="image/png"/>
        <item id="map" href="a.png" media-type="image/png" fallback="text"/>"""
    spine = "".join(f'<itemref idref="{name}"/>' for name in ("unlisted", "absent", "image", "map"))
    members = {"o p/map.xhtml": "A map."}
    data = make_epub(bytes(range(256)), "A bell.", items=items, spine=spine, members=members)
    errors = []
    assert read_one(tmp_path, "a.epub", data, on_error=errors.append).text == "A map.\n\nA bell."
    assert [str(error).split("'")[1] for error in errors] == ["unlisted", "absent", "image", "0"]


def test_encrypted_epub_is_refused(tmp_path):
    encryption = '<encryption><CipherReference URI="o%20p/c%209.xhtml"/></encryption>'
    with pytest.raises(InputError, match="DRM"):
        read_one(
            tmp_path, "a.epub", make_epub("x", members={"META-INF/encryption.xml": encryption})
        )


@pytest.mark.parametrize(
    "attribute, contents",
    [
        ('properties="nav"', '<nav><a href="c%209.xhtml">Yard</a></nav>'),
        (
            'media-type="application/x-dtbncx+xml"',
            '<ncx><navPoint><navLabel><text>Yard</text></navLabel><content src="c%209.xhtml"/>'
            "</navPoint></ncx>",
        ),
    ],
)
def test_epub_chapter_without_heading_is_cited_from_contents(tmp_path, attribute, contents):
    items = f'<item id="toc" href="toc.xml" {attribute}/>'
    chapters = "tar", "smoke", "<h2>Tower</h2>bells"
    data = make_epub(*chapters, items=items, members={"o p/toc.xml": contents})
    book = read_one(tmp_path, "a.epub", data, metadata_columns=["date"])
    assert get_citations(book, "tar", "smoke", "bells") == ["Yard", "Yard", "Tower"]
    assert book.metadata == ("1851",)


def test_docx_accepts_tracked_changes_and_omits_note_marks(tmp_path):
    body = """<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Yard</w:t></w:r></w:p>
        <w:p><w:r><w:t>A be</w:t></w:r><w:ins><w:r><w:t>ll</w:t></w:r></w:ins>
        <w:del><w:r><w:delText>e</w:delText></w:r></w:del>
        <w:r><w:footnoteReference w:id="1"/><w:br w:type="page"/><w:t>rang.</w:t></w:r></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>Cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    footnotes = '<w:footnote w:id="1"><w:p><w:r><w:t>Tin.</w:t></w:r></w:p></w:footnote>'
    book = read_one(tmp_path, "a.docx", make_docx(body, footnotes), metadata_columns=["author"])
    assert (book.text, book.metadata) == ("Yard\n\nA bell\nrang.\n\nCell\n\nTin.", ("Anon",))
    assert get_citations(book, "bell", "Tin") == ["Yard", "Notes"]


def test_markdown_author_list(tmp_path):
    content = "---\nauthor:\n  - Anon\n  - 'A Lady'\ndate: 1851\n---\nA bell rang."
    document = read_one(tmp_path, "a.md", content, metadata_columns=["author", "date"])
    assert document.metadata == ("Anon; A Lady", "1851")


def test_docx_fields_and_breaks_are_read_and_embedded_documents_are_reported(tmp_path):
    field = '<w:fldSimple w:instr="REF a"><w:r><w:t>Tar</w:t></w:r></w:fldSimple>'
    runs = "<w:dir><w:r><w:cr/><w:t>wet</w:t><w:ptab/><w:t>rope</w:t></w:r></w:dir>"
    errors = []
    content = make_docx(f"<w:p>{field}{runs}</w:p><w:altChunk/>")
    assert read_one(tmp_path, "a.docx", content, on_error=errors.append).text == "Tar\nwet rope"
    assert "an embedded document is not read" in str(errors[0])
