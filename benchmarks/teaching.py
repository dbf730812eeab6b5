"""The figures of docs/teaching.md. Times are CPU seconds."""

import random
import resource
import tempfile
import time
from itertools import chain
from pathlib import Path

import typer

from sense_ner.cli.mix import run_command as mix_command
from sense_ner.files.documents import read_documents
from sense_ner.files.jsonl import read_jsonl
from sense_ner.files.labelled import read_labelled
from sense_ner.files.phrases import Phrase, read_phrases, write_phrases
from sense_ner.files.votes import read_votes
from sense_ner.labelling.harvest import harvest
from sense_ner.labelling.majority import compute_fleiss_kappa, tally_votes
from sense_ner.labelling.patterns import read_patterns
from sense_ner.labelling.triggers import TriggerMatcher

ASSETS = Path(__file__).resolve().parent.parent / "assets"
app = typer.Typer(add_completion=False)


@app.command("harvest")
def time_harvest(corpus: Path, patterns: str = "paper", passes: int = 1) -> None:
    """Words a second, reading included. More passes show whether memory grows."""
    triggers = read_patterns(ASSETS / "patterns" / f"{patterns}.jsonl")
    start = time.process_time()
    phrases = harvest(
        chain.from_iterable(read_documents([corpus]) for _ in range(passes)), triggers
    )
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    words = passes * sum(len(document.text.split()) for document in read_documents([corpus]))
    print(f"{len(phrases):,} phrases from {words:,} words in {seconds:.1f} s")
    print(f"{words / seconds:,.0f} words/s, peak memory {peak / 1024:.0f} MB")


@app.command("mix")
def time_mix(size: int = 150_000) -> None:
    """The whole command, on phrases made of the harvested ones' words."""
    words = " ".join(p.text for p in read_phrases([ASSETS / "phrases" / "paper.jsonl"])).split()
    rng, texts = random.Random(0), set[str]()
    while len(texts) < size:
        texts.add(" ".join(rng.choices(words, k=rng.randint(1, 4))))
    aggregates = tally_votes(read_votes(ASSETS / "votes" / "model_votes.csv"))
    with tempfile.TemporaryDirectory() as directory:
        harvested, voted, mixed = (Path(directory) / f"{name}.jsonl" for name in "abc")
        write_phrases((Phrase(text, rng.choice(aggregates).sense, 1) for text in texts), harvested)
        write_phrases(chain.from_iterable(aggregate.phrases for aggregate in aggregates), voted)
        start = time.process_time()
        mix_command([harvested], voted, mixed)
        print(f"{time.process_time() - start:.1f} s")


@app.command("ends")
def score_boundaries(labelled: Path) -> None:
    """How often a harvested phrase that overlaps a labelled span has exactly its boundaries."""
    matcher, exact = TriggerMatcher(read_patterns(ASSETS / "patterns" / "paper.jsonl")), []
    for row in read_labelled(labelled):
        sentence = matcher.match_sentence(row.text)
        for span in sentence.spans if sentence else ():
            if gold := [g for g in row.spans or () if g.start < span.end and span.start < g.end]:
                exact.append([g[:3] for g in gold] == [span[:3]])
    print(f"{sum(exact)} of {len(exact)}")


@app.command("kappa")
def compare_kappa(norms: Path, raters: int = 6) -> None:
    """Compare with statsmodels, on rows of `{"votes": [{"Hearing": 0-5, "Olfaction": 0-5}]}`."""
    from statsmodels.stats import inter_rater

    rows = [row["votes"][:raters] for _, row in read_jsonl(norms) if len(row["votes"]) >= raters]
    for scale in "Hearing", "Olfaction":
        table, _ = inter_rater.aggregate_raters([[vote[scale] for vote in row] for row in rows])
        print(
            scale, len(rows), compute_fleiss_kappa(table.tolist()), inter_rater.fleiss_kappa(table)
        )


if __name__ == "__main__":
    app()
