"""Time each command and workflow step on some input and on ten times as much.

Times are CPU seconds in this process, so they leave out the start of Python.
"""

import gc
import io
import os
import random
import shlex
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import cycle, islice
from pathlib import Path

import srsly
import torch
import typer
from spacy.cli import app as spacy_app
from threadpoolctl import threadpool_limits

from sense_ner.cli import app
from sense_ner.files.documents import read_documents
from sense_ner.files.tables import read_table, write_table

ROOT = Path(__file__).resolve().parent.parent
PATTERNS = shlex.quote(str(ROOT / "assets" / "patterns" / "wide.jsonl"))
CONFIG = shlex.quote(str(ROOT / "configs" / "default.cfg"))
COMMANDS = {
    "tag": "tag text.jsonl -o mentions.csv --workers 1",
    "report": "report mentions.csv",
    "harvest": f"harvest text.jsonl --patterns {PATTERNS} -o harvested.jsonl --workers 1",
    "crowd export": "crowd export harvested.jsonl -o task",
    "crowd import": "crowd import votes.csv -o voted.jsonl",
    "mix": "mix harvested.jsonl --voted voted.jsonl -o mixed.jsonl",
    "convert, labels": "convert labelled.jsonl -o labelled.spacy",
    "convert, phrases": f"convert --phrases harvested.jsonl --patterns {PATTERNS} "
    "--corpus text.jsonl -o weak.spacy",
    "vectors train": "vectors train text.jsonl -o vectors.bin",
    "vectors merge": "vectors merge vectors.bin -o merged.bin",
    "clusters brown": "clusters brown text.jsonl --classes 100 -o brown.txt",
    "clusters clark": "clusters clark text.jsonl --classes 100 -o clark.txt",
    "clusters word2vec": "clusters word2vec text.jsonl --classes 100 --epochs 1 -o kmeans.txt",
    "clusters export": "clusters export brown.txt -o exported.txt",
    "clusters encode": "clusters encode brown.txt clark.txt -o ids.bin",
    "clusters evaluate": "clusters evaluate en_sense_ner labelled.spacy",
    "spacy train, one epoch": f"spacy train {CONFIG} -o trained --paths.train labelled.spacy "
    "--paths.dev labelled.spacy --training.max_epochs 1",
    "spacy evaluate": "spacy evaluate en_sense_ner labelled.spacy",
}


def write_inputs(books: Path, size: float) -> None:
    """At size 1: about 200,000 words, 1,000 labelled sentences and 3,000 votes."""
    texts = (book.text[:110_000] for book in read_documents([books]) if len(book.text) > 110_000)
    srsly.write_jsonl("text.jsonl", ({"text": text} for text in islice(texts, round(10 * size))))
    sentences = list(srsly.read_jsonl(ROOT / "assets" / "sentences" / "train.jsonl"))
    random.Random(0).shuffle(sentences)
    srsly.write_jsonl("labelled.jsonl", islice(cycle(sentences), round(1000 * size)))
    columns = ["phrase", "sense", "worker", "answer"]
    votes = list(read_table(ROOT / "assets" / "votes" / "model_votes.csv", columns))
    rows = (
        [f"{vote['phrase']} {i // len(votes)}", *(vote[name] for name in columns[1:])]
        for i, vote in enumerate(islice(cycle(votes), round(3000 * max(size, 1))))
    )
    write_table(Path("votes.csv"), columns, rows)


def time_commands(books: Path, size: float) -> list[float]:
    durations = []
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        write_inputs(books, size)
        for command in COMMANDS.values():
            first, *rest = shlex.split(command)
            program, arguments = (spacy_app, rest) if first == "spacy" else (app, [first, *rest])
            gc.collect()
            start = time.process_time()
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                program(arguments, standalone_mode=False)
            durations.append(time.process_time() - start)
        os.chdir(ROOT)
    return durations


def main(books: Path, size: float = 1) -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)
    books = books.resolve()
    time_commands(books, 0.2)  # Imports and compiles what the commands load on first use.
    print("| Command | Usual | Ten times | Ratio |\n|---|---|---|---|")
    for name, small, large in zip(
        COMMANDS, time_commands(books, size), time_commands(books, 10 * size), strict=True
    ):
        print(f"| `{name}` | {small:.2f} | {large:.2f} | {large / small:.1f} |")


if __name__ == "__main__":
    typer.run(main)
