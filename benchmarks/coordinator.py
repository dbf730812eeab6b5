"""Measure the coordinator's CPU time as a share of its workers', on WARC and EPUB (Unix).

python benchmarks/coordinator.py BOOKS

BOOKS holds long texts, in any format that `tag` reads. The inputs are generated from them.
The workers' start-up is measured on a minimal input and subtracted. The coordinator's time is
all that it spends once the pipeline is loaded.
"""

import contextlib
import gzip
import html
import io
import os
import tempfile
import zipfile
from collections.abc import Iterable
from itertools import batched, islice
from pathlib import Path

import numpy as np
import typer

PATTERNS = Path(__file__).resolve().parent.parent / "assets" / "patterns" / "paper.jsonl"
CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="content.opf"/></rootfiles></container>"""


def render_pages(text: str, paragraph_count: int) -> list[str]:
    paragraphs = (f"<p>{html.escape(paragraph)}</p>" for paragraph in text.split("\n\n"))
    return [
        f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{"".join(group)}</body></html>'
        for group in batched(paragraphs, paragraph_count, strict=False)
    ]


def write_warc(texts: Iterable[str], path: Path) -> None:
    pages = (page for text in texts for page in render_pages(text, 20))
    with path.open("wb") as stream:
        for index, page in enumerate(pages):
            body = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{page}"
            header = (
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/{index}\r\n"
                "Content-Type: application/http; msgtype=response\r\n"
                f"Content-Length: {len(body.encode())}\r\n\r\n"
            )
            stream.write(gzip.compress(f"{header}{body}\r\n\r\n".encode(), 6))


def write_epub(text: str, path: Path) -> None:
    chapters = dict(enumerate(render_pages(text, 100)))
    manifest = "".join(
        f'<item id="c{i}" href="{i}.xhtml" media-type="application/xhtml+xml"/>' for i in chapters
    )
    spine = "".join(f'<itemref idref="c{i}"/>' for i in chapters)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", CONTAINER)
        archive.writestr(
            "content.opf",
            '<package xmlns="http://www.idpf.org/2007/opf"><metadata/>'
            f"<manifest>{manifest}</manifest><spine>{spine}</spine></package>",
        )
        for index, chapter in chapters.items():
            archive.writestr(f"{index}.xhtml", chapter)


def measure_command(arguments: list[str]) -> np.ndarray:
    """Return the CPU seconds of this process and of its workers."""
    from sense_ner.cli import app

    before = np.array(os.times()[:4])
    with contextlib.redirect_stdout(io.StringIO()):
        assert not app([*arguments, "--workers", "2", "--overwrite"], standalone_mode=False)
    return (np.array(os.times()[:4]) - before).reshape(2, 2).sum(axis=1)


def main(books: Path, book_count: int = 200, command_names: str = "tag,harvest") -> None:
    from sense_ner import tag_texts
    from sense_ner.files.documents import read_documents

    next(tag_texts([""]))
    texts = [document.text for document in islice(read_documents([books]), book_count)]
    word_count = sum(len(text.split()) for text in texts)
    print(f"{word_count:,} words")
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        write_warc(texts, Path("crawl.warc.gz"))
        Path("epubs").mkdir()
        for index, text in enumerate(texts):
            write_epub(text, Path(f"epubs/{index}.epub"))
        # Two partitions with nearly no text, so that both workers start.
        minimal_paths = ["0.html", "1.html"]
        for path in minimal_paths:
            Path(path).write_text(f"<p>We heard the sound of {path}.</p><!--{' ' * 2_500_000}-->")
        commands = {
            "tag": ["tag", "-o", "mentions.csv"],
            "harvest": ["harvest", "--patterns", str(PATTERNS), "-o", "phrases.jsonl"],
        }
        for command, arguments in commands.items():
            if command not in command_names.split(","):
                continue
            _, startup = measure_command([*arguments, *minimal_paths])
            print(f"{command}: the workers start in {startup:.1f} s", flush=True)
            for path in "crawl.warc.gz", "epubs":
                coordinator, workers = measure_command([*arguments, path]) - [0, startup]
                print(
                    f"{command}, {path}: coordinator {coordinator:.2f} s, workers {workers:.1f} s "
                    f"({coordinator / workers:.1%}), {word_count / workers:,.0f} words/s a worker"
                )


if __name__ == "__main__":
    typer.run(main)
