"""Measure loading time, memory and the gain from a second process. Run it on an idle machine."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import spacy
import typer

import sense_ner

app = typer.Typer(add_completion=False)
LOAD = "import spacy, time; a = time.perf_counter(); spacy.load(%r); print(time.perf_counter() - a)"


@app.command("load")
def measure_load_time(peer: str = "en_core_web_sm", repeats: int = 3) -> None:
    """Median seconds of `spacy.load` after `import spacy`, each in a new process."""
    for name in "en_sense_ner", peer:
        command = [sys.executable, "-c", LOAD % name]
        times = [float(subprocess.check_output(command)) for _ in range(repeats)]
        print(f"{name}: {statistics.median(times):.2f} s")


@app.command("pipe")
def tag_paragraphs(books: Path, model: str = "en_sense_ner", use_api: bool = False) -> None:
    """Tag the paragraphs of a directory of text files with `nlp.pipe` or `tag_texts`."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(books.iterdir()))
    paragraphs = (paragraph for text in texts for paragraph in text.split("\n\n"))
    nlp = spacy.load(model)
    nlp.max_length = 10_000_000  # Some books have no blank lines.
    deque(sense_ner.tag_texts(paragraphs, model=nlp) if use_api else nlp.pipe(paragraphs), 0)


@app.command("memory")
def measure_memory(books: Path, model: str = "en_sense_ner") -> None:
    """Peak resident memory (Linux) of `nlp.pipe`, `tag_texts` and `tag`, each in a new process."""
    subprocess.run(["time", "-f", "import spacy: %M kB", sys.executable, "-c", "import spacy"])
    for millions in 5, 50:
        with write_books(books, millions) as directory:
            pipe_command = [sys.executable, __file__, "pipe", str(directory)]
            commands = {
                "nlp.pipe": pipe_command,
                "tag_texts": [*pipe_command, "--use-api"],
                "tag": make_tag_command(directory, workers=1),
            }
            for name, command in commands.items():
                # GNU time, since a child's own figure would start from this process's peak.
                timed = ["time", "-f", f"{name}, {millions}M words: %M kB", *command]
                subprocess.run([*timed, "--model", model], check=True)


@app.command("processes")
def measure_processes(books: Path, millions: int = 10) -> None:
    """Wall seconds of `sense-ner tag` on a directory of books, start-up included."""
    with write_books(books, millions) as directory:
        times = []
        for workers in 1, 2:
            start = time.perf_counter()
            subprocess.run(make_tag_command(directory, workers), check=True)
            times.append(time.perf_counter() - start)
    print(f"one: {times[0]:.1f} s, two: {times[1]:.1f} s, {times[0] / times[1]:.2f} times")


def make_tag_command(directory: Path, workers: int) -> list[str]:
    options = ["-o", str(directory.with_name(f"{workers}.csv")), "--workers", str(workers)]
    return [sys.executable, "-m", "sense_ner", "tag", str(directory), *options]


@contextmanager
def write_books(books: Path, million_words: int) -> Iterator[Path]:
    from sense_ner.files.documents import read_documents

    with tempfile.TemporaryDirectory() as name:
        directory, words = Path(name) / "books", 0
        directory.mkdir()
        for i, book in enumerate(read_documents([books])):
            (directory / f"{i:05}.txt").write_text(book.text, encoding="utf-8")
            if (words := words + len(book.text.split())) >= million_words * 1e6:
                break
        yield directory


if __name__ == "__main__":
    app()
