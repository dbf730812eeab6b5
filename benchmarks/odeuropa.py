"""Teach three of Odeuropa's labels on each of its five folds. A rerun resumes.

python -m benchmarks.odeuropa FOLDS.jsonl
"""

from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.scorer import PRFScore

from sense_ner import teach_concept
from sense_ner.files.jsonl import read_jsonl
from sense_ner.pipeline.component import SenseTagger
from sense_ner.schema import Prediction
from sense_ner.teaching.examples import MIN_MENTIONS

LABELS = "Smell_Word", "Smell_Source", "Quality"
THRESHOLDS = 0.2, 0.3, 0.4, 0.5, 0.6
FOLD_COUNT = 5

type Row = dict[str, Any]


def flatten_spans(row: Row) -> list[Row]:
    """Words with two labels get a joint one. Of other overlapping spans, the shorter stays."""
    labels = defaultdict(set)
    for span in row["spans"]:
        if span["label"] in LABELS:
            labels[span["start"], span["end"]].add(span["label"])
    spans: list[Row] = []
    for start, end in sorted(labels, key=lambda offsets: offsets[1] - offsets[0]):
        if all(end <= other["start"] or other["end"] <= start for other in spans):
            label = "+".join(sorted(labels[start, end]))
            spans.append({"start": start, "end": end, "label": label})
    return spans


def write_training_file(rows: list[Row], path: Path) -> None:
    """A joint label that is too rare to learn becomes its first part."""
    texts: list[Row] = [{"text": row["text"], "spans": flatten_spans(row)} for row in rows]
    spans = [span for text in texts for span in text["spans"]]
    counts = Counter(span["label"] for span in spans)
    for span in spans:
        if counts[span["label"]] < MIN_MENTIONS:
            span["label"] = span["label"].split("+")[0]
    srsly.write_jsonl(path, texts)


def score_fold(rows: list[Row], fold: int, directory: Path) -> list[float]:
    """Test on this fold, choose the thresholds on the next, and train on the rest."""
    folds = fold, (fold + 1) % FOLD_COUNT
    test, dev = ([row for row in rows if row["fold"] == index] for index in folds)
    if not (pipeline_path := directory / "pipeline").exists():
        directory.mkdir(parents=True, exist_ok=True)
        write_training_file([r for r in rows if r["fold"] not in folds], directory / "train.jsonl")
        teach_concept(directory / "train.jsonl", pipeline_path)
    # These labels overlap SMELL, which takes precedence in `doc.ents`.
    _, component = spacy.load(pipeline_path).pipeline[-1]
    assert isinstance(component, SenseTagger)
    dev_predictions, test_predictions = (
        component.find_mentions([row["text"] for row in part], THRESHOLDS[0])
        for part in (dev, test)
    )
    scores = []
    for label in LABELS:
        threshold = max(THRESHOLDS, key=partial(compute_exact_f1, dev, dev_predictions, label))
        scores.append(compute_exact_f1(test, test_predictions, label, threshold))
    return scores


def compute_exact_f1(
    rows: list[Row], predictions: list[list[Prediction]], label: str, threshold: float
) -> float:
    score = PRFScore()
    for row, mentions in zip(rows, predictions, strict=True):
        score.score_set(
            {
                m[:2]
                for m in mentions
                if label in m.label.split("+") and (m.score or 0) >= threshold
            },
            {(span["start"], span["end"]) for span in row["spans"] if span["label"] == label},
        )
    return score.fscore


def main(
    folds: Annotated[Path, typer.Argument(help="JSONL with id, text, spans and fold.")],
    work: Path = Path("training/odeuropa"),
    fold_count: int = FOLD_COUNT,
) -> None:
    rows = [row for _, row in read_jsonl(folds)]
    results = [score_fold(rows, fold, work / str(fold)) for fold in range(fold_count)]
    for label, scores in zip(LABELS, zip(*results, strict=True), strict=True):
        print(f"{label}: exact F1 {mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})")


if __name__ == "__main__":
    typer.run(main)
