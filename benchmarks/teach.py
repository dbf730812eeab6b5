"""Measure `teach` and `suggest`. Results are cached in the work directory, so a rerun resumes.

python -m benchmarks.teach BENCH FORUMS.jsonl SEMEVAL2015 --seeds 3
"""

import random
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.language import Language
from spacy.training import Example

from sense_ner import suggest_sentences, teach_concept
from sense_ner.files.labelled import LabelledText, read_labelled
from sense_ner.pipeline.scorer import score_mentions
from sense_ner.training.convert import make_doc

from .clusters.prepare import read_semeval

ASSETS = Path(__file__).parent.parent / "assets" / "taste"
SCENARIOS = "taste-300 taste-60 taste-votes adapt semeval-300 semeval-suggested semeval-random"

type Scores = dict[str, float]


def write_texts(texts: Sequence[LabelledText], path: Path) -> Path:
    def format_spans(text: LabelledText) -> list[dict[str, Any]]:
        return [{"start": s.start, "end": s.end, "label": s.label} for s in text.spans or ()]

    srsly.write_jsonl(path, ({"text": text.text, "spans": format_spans(text)} for text in texts))
    return path


def read_genre(path: Path, genre: str) -> list[LabelledText]:
    pairs = zip(srsly.read_jsonl(path), read_labelled(path), strict=True)
    return [text for row, text in pairs if row["genre"] == genre]


def compute_f1(nlp: Language, texts: Sequence[LabelledText], prefix: str = "") -> Scores:
    """Score `doc.ents` on the labels that occur in `texts`."""
    labels = {span.label for text in texts for span in text.spans or ()}
    examples = []
    for text, doc in zip(texts, nlp.pipe(text.text for text in texts), strict=True):
        doc.set_ents([entity for entity in doc.ents if entity.label_ in labels])
        examples.append(Example(doc, make_doc(nlp, text)[0]))
    scores = score_mentions(examples)
    return {f"{prefix}exact": scores["ents_f"], f"{prefix}overlap": scores["ents_overlap_f"]}


@dataclass
class Run:
    bench: Path
    forums: Path
    semeval: Path
    split: str
    directory: Path
    seed: int
    cpu_seconds: float = 0.0

    def teach_pipeline(self, texts: Sequence[LabelledText], **options: Any) -> Language:
        labelled = write_texts(texts, self.directory / "labelled.jsonl") if texts else None
        output, start = self.directory / "pipeline", time.process_time()
        teach_concept(labelled, output, seed=self.seed, overwrite=True, **options)
        self.cpu_seconds = time.process_time() - start
        return spacy.load(output)

    def measure_taste(self, variant: str) -> Scores:
        if variant == "votes":
            patterns, votes = ASSETS / "patterns.jsonl", ASSETS / "model_votes.csv"
            nlp = self.teach_pipeline([], corpus=self.forums, patterns=patterns, votes=votes)
        else:
            texts = list(read_labelled(self.bench / "taste" / "train.jsonl"))[: int(variant)]
            nlp = self.teach_pipeline(texts, corpus=self.forums)
        random_texts = [
            row["text"]
            for row in srsly.read_jsonl(self.bench / "train.jsonl")
            if row["stratum"] == "random"
        ]
        is_tagged = ["TASTE" in {e.label_ for e in doc.ents} for doc in nlp.pipe(random_texts)]
        texts = list(read_labelled(self.bench / "taste" / f"{self.split}.jsonl"))
        return compute_f1(nlp, texts) | {"random tagged": mean(is_tagged)} | self.compute_drift(nlp)

    def measure_adapt(self, variant: str) -> Scores:
        """Adapt to 100 complaints, and score on defect reports."""
        train = read_genre(self.bench / "train.jsonl", "complaints")[:100]
        test = read_genre(self.bench / "domains" / f"{self.split}.jsonl", "defects")
        nlp = self.teach_pipeline(train)
        before = compute_f1(spacy.load("en_sense_ner"), test, "before: ")
        return before | compute_f1(nlp, test) | self.compute_drift(nlp)

    def measure_semeval(self, variant: str) -> Scores:
        """Without labels, the other training sentences are the corpus or the pool to label."""
        [train_path], [test_path] = (self.semeval.glob(f"*_{s}*.xml") for s in ("Train", "Test"))
        texts = list(read_semeval(train_path))
        random.Random(self.seed).shuffle(texts)
        size = int(variant) if variant.isdigit() else 60
        texts, pool = texts[:size], texts[size:]
        corpus = write_texts(pool, self.directory / "pool.jsonl")
        if variant == "suggested":
            self.teach_pipeline(texts)
            suggested = suggest_sentences(corpus, model=self.directory / "pipeline", size=60)
            texts += [next(t for t in pool if s.text in t.text) for s in suggested]
        elif variant == "random":
            texts += pool[:60]
        nlp = self.teach_pipeline(texts, corpus=corpus if variant.isdigit() else None)
        return compute_f1(nlp, list(read_semeval(test_path)))

    def compute_drift(self, nlp: Language) -> Scores:
        """Return the change in the F1 of SOUND and SMELL on the general benchmark."""
        texts = list(read_labelled(self.bench / f"{self.split}.jsonl"))
        before, after = (compute_f1(x, texts) for x in (spacy.load("en_sense_ner"), nlp))
        return {f"general {name} change": after[name] - before[name] for name in before}


def main(
    bench: Annotated[Path, typer.Argument(help="Labelled JSONL, with taste/ and domains/.")],
    forums: Annotated[Path, typer.Argument(help="Raw text about food.")],
    semeval: Annotated[Path, typer.Argument(help="The XML of SemEval 2015, restaurants.")],
    scenarios: str = SCENARIOS,
    seeds: int = 3,
    split: str = "test",
    work: Path = Path("training/teach"),
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    results = defaultdict(list)
    for seed in range(seeds):
        for scenario in scenarios.split():
            if not (path := work / f"{scenario}-{split}-{seed}.json").exists():
                run = Run(bench, forums, semeval, split, work, seed)
                kind, _, variant = scenario.partition("-")
                percentages = {
                    name: 100 * value
                    for name, value in getattr(run, f"measure_{kind}")(variant).items()
                }
                srsly.write_json(path, percentages | {"CPU seconds": run.cpu_seconds})
            results[scenario].append(srsly.read_json(path))
            runs = results[scenario]
            means = ", ".join(f"{name} {mean(r[name] for r in runs):.1f}" for name in runs[0])
            print(f"{scenario}, mean of {len(runs)}: {means}", flush=True)


if __name__ == "__main__":
    typer.run(main)
