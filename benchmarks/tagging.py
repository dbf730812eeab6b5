"""Measure `tag_texts` and `tag_files` against spaCy's tokenizer, in CPU time on one thread.

python benchmarks/tagging.py CORPUS

CORPUS is a directory with books.jsonl and reviews.jsonl, which may be compressed.
"""

import tempfile
from collections import Counter, deque
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
import typer
from timing import measure_cpu_seconds

from sense_ner import tag_files, tag_texts
from sense_ner.files.documents import read_documents
from sense_ner.files.tables import write_table

ROUND_COUNT = 4
"""The systems alternate on this many slices of the text, so that load affects them equally."""


def read_texts(corpus: Path, name: str, step: int, count: int) -> list[str]:
    documents = read_documents([next(corpus.glob(f"{name}.jsonl*"))])
    return [document.text[:500_000] for document in islice(documents, 0, step * count, step)]


def write_inputs(texts: list[str], directory: Path, *, as_table: bool) -> list[Path]:
    if as_table:
        write_table(directory / "reviews.csv", ["text"], ([text] for text in texts))
        return [directory / "reviews.csv"]
    paths = [directory / f"{index}.txt" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def compare_systems(name: str, texts: list[str], directory: Path, *, as_table: bool) -> None:
    """`tag_texts` and `tag_files` share caches, so each receives its own slices."""
    nlp, output = spacy.blank("en"), directory / "mentions.csv"
    tag = partial(tag_files, overwrite=True, on_message=lambda message: None)
    token_counts, times = Counter[str](), dict[str, float]()
    word_count = output_size = 0
    for index in range(2 * ROUND_COUNT):
        sample, lengths = texts[index :: 2 * ROUND_COUNT], list[int]()
        elapsed = {"tokenizer": measure_cpu_seconds(lengths.extend, map(len, nlp.pipe(sample)))}
        if index % 2:
            paths = write_inputs(sample, directory, as_table=as_table)
            elapsed["tag_files"] = measure_cpu_seconds(tag, paths, output)
            word_count += sum(len(text.split()) for text in sample)
            output_size += output.stat().st_size
        else:
            elapsed["tag_texts"] = measure_cpu_seconds(deque, tag_texts(sample), 0)
        for system, time in elapsed.items():
            token_counts[system] += sum(lengths)
            times[system] = times.get(system, 0) + time
    print(f"{name}: {token_counts['tokenizer']:,} tokens")
    for system, time in times.items():
        print(f"  {system}: {token_counts[system] / time:,.0f} tokens/s")
    print(f"  tag_files: {word_count / times['tag_files']:,.0f} words/s")
    print(f"  CSV: {output_size / word_count:.2f} bytes a word")


def main(corpus: Path, book_count: int = 32, review_count: int = 64_000) -> None:
    deque(tag_texts(["We heard a door slam."]), 0)
    with tempfile.TemporaryDirectory() as name:
        books = read_texts(corpus, "books", 5, book_count)
        compare_systems("books", books, Path(name), as_table=False)
        reviews = read_texts(corpus, "reviews", 1, review_count)
        compare_systems("reviews", reviews, Path(name), as_table=True)


if __name__ == "__main__":
    typer.run(main)
