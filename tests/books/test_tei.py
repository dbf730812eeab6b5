import pytest
from book_files import get_citations, make_tei, read_all, read_one

from sense_ner.files.errors import InputError


@pytest.mark.parametrize(
    "body",
    [
        "A <app><rdg>ball</rdg> <lem>bell</lem></app> rang.",
        "A <app><rdgGrp><rdg>bell</rdg><rdg>bill</rdg></rdgGrp><rdg>ball</rdg></app> rang.",
        "A b<choice>\n<sic>a</sic>\n<corr>e</corr>\n</choice>ll rang.",
        "A <choice><unclear>bell</unclear><unclear>ball</unclear></choice> rang.",
        "A b<subst> <del>a</del> <add>e</add> </subst>ll <surplus>bell</surplus> rang.",
        "A bell<gap><desc>Greek</desc></gap>rang<note>Tin.</note>.",
        'A be<gap extent="1 letter">\n<desc>•</desc>\n</gap>ll rang<ref target="#n">[1]</ref>.',
        "A<cb/>bell<pb/><fw>12</fw>rang<lb/>.",
        'A be-\n<lb break="no"/>ll ra<g ref="char:EOLhyphen"/>\n<pb/>ng.',
        'A be<fw>ll</fw>\n<pb break="no"/><fw>12</fw>\nll rang.',
        "A be<expan>\n<am>~</am>\n<ex>ll</ex>\n</expan> rang.",
        "<s><w>A</w><w>bell</w>\n<w>rang</w>\n<pc>.</pc></s>",
        '<p xml:id="1">A <!-- x -->bell<?pi x?> rang.</p>',
        "<u>A bell<vocal><desc>coughs</desc></vocal>rang.</u>",
        "<hi>" * 1500 + "A bell rang." + "</hi>" * 1500,
    ],
    ids=lambda body: body[:30],
)
def test_tei_gives_the_reading_text(tmp_path, body):
    assert read_one(tmp_path, "a.xml", make_tei(body)).text == "A bell rang."


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY sect "bell">]>',
        '<!DOCTYPE TEI [<!ENTITY % iso SYSTEM "iso.ent"> %iso; <!ENTITY sect "bell">]>',
    ],
)
def test_standard_and_declared_entities_are_resolved(tmp_path, doctype):
    markup = doctype + make_tei("caf&eacute;&mdash;&sect; &amp;mdash;")
    assert read_one(tmp_path, "a.xml", markup).text == "café—bell &mdash;"


def test_external_entity_is_not_loaded(tmp_path):
    (other_path := tmp_path / "other.txt").write_text("other")
    doctype = f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{other_path.as_uri()}">]>'
    with pytest.raises(InputError, match=r"a\.xml"):
        read_one(tmp_path, "a.xml", doctype + make_tei("&e;"))


def test_drama_citations_and_line_breaks(tmp_path):
    header = '<listPerson><person xml:id="c"><persName>Cook</persName></person></listPerson>'
    body = """<div type="act" n="1"><pb n="iv"/><div type="scene"><head>Scene 2.</head>
        <sp><speaker>Porter.</speaker><l n="10">tar</l><l>smoke</l><stage>drums</stage></sp>
        <u who="#c"><lb n="12"/>onions</u></div><p>bells</p></div>"""
    book = read_one(tmp_path, "a.xml", make_tei(body, header))
    assert book.text == "Scene 2.\n\nPorter.\n\ntar\nsmoke\n\ndrums\n\nonions\n\nbells"
    assert get_citations(book, "smoke", "drums", "onions", "bells") == [
        "act 1, Scene 2, page iv, line 11, speaker Porter",
        "act 1, Scene 2, page iv",
        "act 1, Scene 2, page iv, line 12, speaker Cook",
        "act 1, page iv",
    ]


def test_lines_are_counted_in_verse_but_not_in_prose(tmp_path):
    body = """<div type="canto"><lg><l>tar</l></lg><lg><l>smoke</l></lg></div>
        <div type="canto"><p>He sang:</p><l>bells</l><milestone unit="section" n="3"/>drums</div>"""
    book = read_one(tmp_path, "a.xml", make_tei(body))
    expected = ["canto 1, line 2", "canto 2", "canto 2, section 3"]
    assert get_citations(book, "smoke", "bells", "drums") == expected


@pytest.mark.parametrize(
    "author, expected",
    [
        ("<persName><surname>B</surname><forename>A</forename></persName><idno>1</idno>", "A B"),
        ("B, A <idno>1</idno>", "B, A"),
        ("<name>A</name></author><author><name>B</name>", "A; B"),
    ],
)
def test_header_fields(tmp_path, author, expected):
    header = f"""<fileDesc><titleStmt><title type="sub">A Tale</title><title type="main">Tar</title>
        <author>{author}</author></titleStmt><publicationStmt><date>2020</date></publicationStmt>
        <sourceDesc><bibl><date>MDCLXI [1661]</date></bibl></sourceDesc></fileDesc>"""
    columns = ["title", "author", "date"]
    book = read_one(tmp_path, "a.xml", make_tei("x", header), metadata_columns=columns)
    assert book.metadata == ("Tar", expected, "1661")


def test_corpus_gives_one_document_for_each_tei_element(tmp_path):
    first, second = (
        make_tei(name, f"<titleStmt><author>{name}</author></titleStmt>") for name in "AB"
    )
    second = second.replace("<TEI ", '<TEI xml:id="b" ')
    corpus = f"<teiCorpus><teiHeader/>{first}<teiCorpus>{second}</teiCorpus></teiCorpus>"
    books = read_all(tmp_path, "a.xml", corpus, metadata_columns=["author"])
    expected = [("a#1", "A", ("A",)), ("a#b", "B", ("B",))]
    assert [(book.doc_id, book.text, book.metadata) for book in books] == expected


def test_xinclude_is_reported(tmp_path):
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="two.xml"/>'
    errors = []
    document = read_one(tmp_path, "a.xml", make_tei(f"<p>Tar</p>{include}"), on_error=errors.append)
    assert document.text == "Tar" and "'two.xml', are not read" in str(errors[0])
