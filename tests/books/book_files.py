"""Builders for the files that the tests in this directory read."""

import io
import zipfile

import pyarrow
import pyarrow.parquet
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from sense_ner.files.documents import read_documents


def read_all(directory, name, data, **options):
    (directory / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(read_documents([directory / name], **options))


def read_one(directory, name, data, **options):
    [document] = read_all(directory, name, data, **options)
    return document


def get_citations(document, *words):
    return [document.get_citation(document.text.index(word)) for word in words]


def make_zip(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


def make_tei(body, header=""):
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>
        <text><body>{body}</body></text></TEI>"""


def make_epub(*chapters, items="", spine="", members=None):
    """The file names sort in reverse spine order. `spine` precedes the chapters."""
    names = [f"c {9 - index}.xhtml" for index in range(len(chapters))]
    for index, name in enumerate(names):
        items += f'<item id="{index}" href="{name.replace(" ", "%20")}"/>'
        spine += f'<itemref idref="{index}"/>'
    package = f"""<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="urn:dc"><metadata>
        <dc:title>Bells</dc:title><dc:creator>Anon</dc:creator><dc:date>1851</dc:date></metadata>
        <manifest>{items}</manifest><spine>{spine}</spine></package>"""
    container = '<container><rootfiles><rootfile full-path="o%20p/p.opf"/></rootfiles></container>'
    files = {f"o p/{name}": chapter for name, chapter in zip(names, chapters, strict=True)}
    files |= {"META-INF/container.xml": container, "o p/p.opf": package}
    return make_zip(files | (members or {}))


def make_docx(body, footnotes=""):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return make_zip(
        {
            "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
            "word/footnotes.xml": f"<w:footnotes {namespace}>{footnotes}</w:footnotes>",
            "docProps/core.xml": "<core><title>Bells</title><creator>Anon</creator></core>",
        }
    )


def make_pdf(*pages, bookmarks=()):
    """A page is a list of lines, or None for an image. A bookmark is a title and a page index."""
    first_bookmark = 4 + 2 * len(pages)
    references = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R>>",
        f"<</Type/Pages/Kids[{references}]/Count {len(pages)}/MediaBox[0 0 600 800]/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>>>>>>>",
        f"<</First {first_bookmark} 0 R>>",
    ]
    for lines in pages:
        content = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        if lines is not None:
            content = (
                f"BT /F 12 Tf 14 TL 50 780 Td {''.join(f'({line})Tj T* ' for line in lines)}ET"
            )
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    for title, index in bookmarks:
        objects.append(
            f"<</Title({title})/Dest[{4 + 2 * index} 0 R/Fit]/Next {len(objects) + 2} 0 R>>"
        )
    parts = [f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(objects, start=1)]
    return f"%PDF-1.4\n{''.join(parts)}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def make_parquet(**columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream)
    return stream.getvalue()


def make_warc(*records, headers=(), compress=False):
    """A record is a record type, a content type and a body. `headers` are HTTP headers."""
    stream = io.BytesIO()
    writer = WARCWriter(stream, gzip=compress)
    for record_type, content_type, body in records:
        options = {"payload": io.BytesIO(body), "length": len(body)}
        if record_type == "response":
            http_headers = [("Content-Type", content_type), *headers]
            options["http_headers"] = StatusAndHeaders("200 OK", http_headers, "HTTP/1.1")
        else:
            options["warc_content_type"] = content_type
        writer.write_record(writer.create_warc_record("http://a.test/", record_type, **options))
    return stream.getvalue()
