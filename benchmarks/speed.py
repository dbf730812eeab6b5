"""Measure en_sense_ner beside its peers in one run, and plot accuracy against speed."""

import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

import peers
import spacy
import torch
import typer
from matplotlib.figure import Figure
from spacy.language import Language
from timing import measure_cpu_seconds

from sense_ner import tag_files
from sense_ner.files.documents import read_documents
from sense_ner.files.labelled import read_labelled
from sense_ner.text.segmenter import get_segmenter

MODEL = "en_sense_ner"
API, PIPE, FILES = "tag_texts", "nlp.pipe", "tag_files"
NER, CRF, TOKENIZER = "spaCy ner", "CRFsuite", "tokenizer alone"
SMALL_SLICE_COUNT, LARGE_SLICE_COUNT = 10, 60

type SystemFactory = Callable[[], peers.System]


def create_system(factory: SystemFactory) -> peers.System:
    """Return a system with empty caches, after one sentence has triggered its lazy loading."""
    get_segmenter.cache_clear()
    system = factory()
    deque(system(["We heard a door slam in the pan-\ntry."]), 0)
    return system


def measure_throughput(
    factories: dict[str, SystemFactory], slices: Sequence[list[str]], group_size: int = 10
) -> dict[str, int]:
    """Return tokens a second of CPU time, counting spaCy's tokens.

    Each system has its own process-wide caches, so they run one after the other, each on all of
    the text once, in calls of `group_size` slices.
    """
    token_count = sum(map(len, spacy.blank("en").pipe(text for texts in slices for text in texts)))
    groups = [
        [text for texts in slices[start : start + group_size] for text in texts]
        for start in range(0, len(slices), group_size)
    ]
    rates = {}
    for name, factory in factories.items():
        system = create_system(factory)
        gc.collect()
        duration = sum(
            measure_cpu_seconds(deque, iter_lazily(system, texts), 0) for texts in groups
        )
        rates[name] = round(token_count / duration)
    return rates


def iter_lazily(system: peers.System, texts: list[str]) -> Iterable[peers.Spans]:
    yield from system(texts)


def wrap_tag_files(nlp: Language) -> peers.System:
    """Include writing a JSONL input, reading it, and writing the CSV output."""

    def tag_through_files(texts: Iterable[str]) -> Iterable[peers.Spans]:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "texts.jsonl"
            lines = (json.dumps({"text": text}) + "\n" for text in texts if text.strip())
            path.write_text("".join(lines), encoding="utf-8")
            tag_files(path, path.with_name("mentions.csv"), model=nlp)
        yield []

    return tag_through_files  # type: ignore[return-value]


def measure_busy_rate(texts: list[str]) -> float:
    """Return the wall-clock rate of `nlp.pipe` with default threads over that with one thread,
    while a busy loop runs on every other core."""
    command = [sys.executable, "-c", "while True: pass"]
    processes = [subprocess.Popen(command) for _ in range((os.process_cpu_count() or 1) - 1)]
    durations = []
    try:
        for is_limited in False, True:
            if is_limited:
                torch.set_num_threads(1)
            system = create_system(lambda: peers.wrap_pipeline(spacy.load(MODEL)))
            start = time.perf_counter()
            deque(system(texts), 0)
            durations.append(time.perf_counter() - start)
    finally:
        for process in processes:
            process.kill()
    return round(durations[1] / durations[0], 2)


def measure_latency(nlp: Language, texts: Iterable[str]) -> float:
    """Return the median milliseconds of `nlp(text)`."""
    return round(1000 * statistics.median(measure_cpu_seconds(nlp, text) for text in texts), 2)


def collect_spans(system: peers.System, texts: Iterable[str]) -> set[tuple]:
    return {(index, *span) for index, spans in enumerate(system(texts)) for span in spans}


def compute_exact_f1(system: peers.System, path: Path) -> float:
    rows = list(read_labelled(path))
    gold = {(index, *span[:3]) for index, row in enumerate(rows) for span in row.spans or ()}
    predicted = collect_spans(system, (row.text for row in rows))
    return round(200 * len(gold & predicted) / (len(gold) + len(predicted)), 1)


def read_slices(books: Path, reviews: Path, skip: int, count: int) -> list[list[str]]:
    """Return slices of the first paragraphs of a book and 700 reviews."""
    novels = (doc.text for doc in read_documents([books]) if 300_000 < len(doc.text) < 1e6)
    comments = islice((doc.text for doc in read_documents([reviews])), 700 * skip, None)
    return [
        [*text[:200_000].split("\n\n"), *islice(comments, 700)]
        for text in islice(novels, skip, skip + count)
    ]


def draw_plot(speed: dict[str, int], accuracy: dict[str, float], path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, f1 in accuracy.items():
        label, color = (MODEL, "#c2410c") if name == API else (name, "#64748b")
        axes.scatter(speed[name], f1, s=70, color=color)
        axes.annotate(label, (speed[name], f1), (0, 9), textcoords="offset points", ha="center")
    axes.axvline(speed[TOKENIZER], color="#94a3b8", linestyle="--", zorder=0)
    axes.text(speed[TOKENIZER] * 1.06, 51, "spaCy's tokenizer alone", rotation=90, color="#64748b")
    axes.set(xscale="log", xlim=(100, 1.5e6), ylim=(50, 92))
    axes.set(xlabel="tokens a second, one core", ylabel="exact F1")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main(
    books: Annotated[Path, typer.Option(help="Whole books, in any format that `tag` reads.")],
    reviews: Annotated[Path, typer.Option(help="Short texts.")],
    labelled: Annotated[Path, typer.Option(help="A directory of train, dev and test.jsonl.")],
    skip: Annotated[int, typer.Option(help="Start this many books in, for other text.")] = 0,
    transformer: Annotated[
        str, typer.Option(help="An encoder to time.")
    ] = "FacebookAI/roberta-base",
    transformer_f1: Annotated[float | None, typer.Option(help="Its exact F1, to plot it.")] = None,
    peer_directory: Annotated[Path, typer.Option(help="Caches the peers.")] = Path(
        "training/peers"
    ),
    plot: Path = Path("docs/speed.png"),
) -> None:
    slices = read_slices(books, reviews, skip, SMALL_SLICE_COUNT + LARGE_SLICE_COUNT)
    small, large = slices[:SMALL_SLICE_COUNT], slices[SMALL_SLICE_COUNT:]
    small_texts = [text for texts in small for text in texts]
    dense = [row.text for row in read_labelled(labelled / "dev.jsonl")]
    ner = peers.load_spacy_ner(labelled, peer_directory / "ner")
    factories: dict[str, SystemFactory] = {
        API: lambda: peers.wrap_api(spacy.load(MODEL)),
        FILES: lambda: wrap_tag_files(spacy.load(MODEL)),
        CRF: lambda: peers.load_crfsuite(labelled, peer_directory / "crfsuite"),
        PIPE: lambda: peers.wrap_pipeline(spacy.load(MODEL)),
        TOKENIZER: lambda: peers.wrap_pipeline(spacy.blank("en")),
    }
    with_ner = factories | {
        NER: lambda: peers.wrap_pipeline(peers.load_spacy_ner(labelled, peer_directory / "ner"))
    }
    speed = measure_throughput(with_ner, small)
    unfiltered = spacy.load(MODEL, config={"components.sense_ner.skip_below": 0.0})
    all_spans = collect_spans(peers.wrap_api(unfiltered), small_texts)
    lost_spans = all_spans - collect_spans(factories[API](), small_texts)
    test = labelled / "test.jsonl"
    accuracy = {name: compute_exact_f1(with_ner[name](), test) for name in (API, CRF, NER)}
    short_texts = [text for text in dense if 30 < len(text) < 100]
    results = {
        "tokens/s, books and reviews": speed,
        "tokens/s, six times as many": measure_throughput(factories, large),
        "tokens/s, dense text": measure_throughput(with_ner, [dense]),
        "ms, one short sentence": {
            PIPE: measure_latency(spacy.load(MODEL), short_texts),
            NER: measure_latency(ner, short_texts),
        },
        "% of spans lost to the filter": round(100 * len(lost_spans) / len(all_spans), 2),
        "exact F1 without the filter": compute_exact_f1(peers.wrap_api(unfiltered), test),
        "exact F1": accuracy,
        "rate on a busy machine, default over one thread": measure_busy_rate(small_texts),
    }
    if transformer_f1:
        name = Path(transformer).name
        factory: SystemFactory = lambda: peers.load_transformer(transformer)  # noqa: E731
        speed |= measure_throughput({name: factory}, [small_texts[::150]])
        accuracy[name] = transformer_f1
    print(json.dumps(results, indent=2))
    draw_plot(speed, accuracy, plot)


if __name__ == "__main__":
    typer.run(main)
