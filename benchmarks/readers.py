"""Measure the CPU time of each document reader on a synthetic book, and on one 10 times as long.

python benchmarks/readers.py
"""

import sys
import tempfile
import time
from pathlib import Path

from sense_ner.files.documents import read_documents

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "books"))
from book_files import make_docx, make_epub, make_pdf, make_tei, make_warc

LINE = "The yard smelled of tar and we heard the café’s bell"
PAGE_COUNTS = (200, 2000)
"""A page has 5 paragraphs of 9 lines, so 200 pages have about 100,000 words."""


def make_books(page_count: int) -> dict[str, str | bytes]:
    def repeat_page(page: str, paragraph: str, line: str, word: str = "{} ") -> str:
        lines = line.format("".join(map(word.format, LINE.split()))) * 9
        return "".join(page.format(n, paragraph.format(lines) * 5) for n in range(page_count))

    html = repeat_page("<h2>Chapter {}</h2>{}\f", "<p>{}.</p>", "<i>So</i> {}\n")
    pages = [page.encode() for page in html.split("\f")]
    tei = repeat_page('<div><pb n="{}"/>{}</div>', "<p>{}.</p>", "<lb/>{}")
    docx = repeat_page("{1}", "<w:p>{}</w:p>", "<w:r><w:rPr><w:i/></w:rPr><w:t>{}</w:t></w:r>")
    alto = "<TextBlock>{}</TextBlock>", "<TextLine>{}</TextLine>", '<String CONTENT="{}"/><SP/>'
    hocr = "<p>{}</p>", '<span class="ocr_line">{}</span>', '<span class="ocrx_word">{}</span> '
    return {
        "a.txt": repeat_page("CHAPTER {}\n\n{}", "{}.\n\n", "\n{}"),
        "a.md": repeat_page("# Chapter {}\n\n{}", "{}.\n\n", "\n*So* {}"),
        "a.html": html,
        "a.tei": make_tei(tei),
        "a.epub": make_epub(*pages),
        "a.docx": make_docx(docx),
        "a.pdf": make_pdf(*[([LINE] * 8 + [f"{LINE}.", ""]) * 5] * page_count),
        "a.alto": f"<alto>{repeat_page('<Page>{1}</Page>', *alto)}</alto>",
        "a.hocr": repeat_page('<div class="ocr_page">{1}</div>', *hocr),
        "a.warc": make_warc(*(("response", "text/html", page) for page in pages)),
    }


def measure_cpu_time(path: Path) -> float:
    """Return the shortest of three runs, in seconds."""
    durations = []
    for _ in range(3):
        start = time.process_time()
        list(read_documents([path]))
        durations.append(time.process_time() - start)
    return min(durations)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        for page_count in PAGE_COUNTS:
            for name, data in make_books(page_count).items():
                path = Path(directory, name)
                path.write_bytes(data.encode() if isinstance(data, str) else data)
                print(f"{page_count} pages, {path.suffix[1:]}: {measure_cpu_time(path):.2f} s")


if __name__ == "__main__":
    main()
