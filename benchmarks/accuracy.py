"""Score a pipeline on labelled sentences, by slice, and on sets that people labelled."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from sense_ner.files.jsonl import read_jsonl
from sense_ner.files.labelled import read_labelled
from sense_ner.training.convert import make_doc

Row = dict[str, Any]


def tag_file(nlp: Language, path: Path) -> list[tuple[Row, Doc]]:
    rows = [row for _, row in read_jsonl(path)]
    return list(zip(rows, nlp.pipe(row["text"] for row in rows), strict=True))


def match_spans(row: Row, doc: Doc) -> list[tuple[float, bool, bool]]:
    """Each predicted span's score, and whether it is exact and whether it overlaps.

    This goes by characters, so unlike `spacy evaluate` it counts gold spans that cut a token.
    """
    gold = sorted((span["start"], span["end"], span["label"]) for span in row["spans"])
    unmatched, results = list(gold), []
    for span in doc.ents:
        start, end, label = predicted = span.start_char, span.end_char, span.label_
        match = next((g for g in unmatched if g[2] == label and g[0] < end and start < g[1]), None)
        if match:
            unmatched.remove(match)
        results.append((span._.sense_score, predicted in gold, match is not None))
    return results


def print_slices(pairs: list[tuple[Row, Doc]]) -> None:
    slices = defaultdict(list)
    for row, doc in pairs:
        keyword = row.get("stratum", "-word").endswith("-word")
        for name in "all", row.get("genre", "no genre"), *([] if keyword else ["no keyword"]):
            slices[name].append((row, doc))
    for name, members in sorted(slices.items()):
        predicted = np.array([match for pair in members for match in match_spans(*pair)]).reshape(
            -1, 3
        )
        spans = len(predicted) + sum(len(row["spans"]) for row, _ in members)
        _, exact, overlap = 2 * predicted.sum(axis=0) / max(spans, 1)
        print(f"{name}: exact F1 {exact:.1%}, overlap F1 {overlap:.1%}")
    negatives = [doc for row, doc in pairs if row.get("stratum") == "random" and not row["spans"]]
    if negatives:
        print(f"false alarms: {np.mean([bool(doc.ents) for doc in negatives]):.1%}")


def print_calibration(pairs: list[tuple[Row, Doc]]) -> None:
    """Expected calibration error over ten equal bins."""
    score, *outcomes = np.array([match for pair in pairs for match in match_spans(*pair)]).T
    bins = (score * 10).astype(int).clip(max=9)
    exact, overlap = (np.abs(np.bincount(bins, score - r)).sum() / len(score) for r in outcomes)
    print(f"calibration error: {exact:.3f} against exact matches, {overlap:.3f} against overlaps")


def print_attribute_scores(nlp: Language, paths: list[Path]) -> None:
    """Print what `spacy evaluate` gives for the attributes, on all `paths` together."""
    docs = [make_doc(nlp, text)[0] for path in paths for text in read_labelled(path)]
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in docs])
    for name, values in (scores["attributes_per_type"] or {}).items():
        print(f"{name}: F1 {values['f']:.1%}, accuracy {values['accuracy']:.1%}")


def score_sentences(pairs: list[tuple[Row, Doc]], gold_label: str, label: str) -> str:
    """F1 for "this sentence has a mention"."""
    gold = np.array([any(span["label"] == gold_label for span in row["spans"]) for row, _ in pairs])
    predicted = np.array([any(span.label_ == label for span in doc.ents) for _, doc in pairs])
    both = (gold & predicted).sum()
    return (
        f"F1 {2 * both / (gold.sum() + predicted.sum()):.1%}, "
        f"precision {both / predicted.sum():.1%}, recall {both / gold.sum():.1%}"
    )


def main(
    labelled: Annotated[list[Path], typer.Argument(help="JSONL with text, spans and genre.")],
    model: str = "en_sense_ner",
    odeuropa: Annotated[Path | None, typer.Option(help="Odeuropa's English benchmark.")] = None,
    gothic: Annotated[Path | None, typer.Option(help="Sound in Gothic fiction.")] = None,
) -> None:
    nlp = spacy.load(model)
    for path in labelled:
        print(path)
        pairs = tag_file(nlp, path)
        print_slices(pairs)
        print_calibration(pairs)
    print_attribute_scores(nlp, labelled)
    if odeuropa:
        print(
            "Odeuropa sentences:", score_sentences(tag_file(nlp, odeuropa), "Smell_Word", "SMELL")
        )
    if gothic:
        test = [(row, doc) for row, doc in tag_file(nlp, gothic) if row["split"] == "test"]
        print("Gothic test sentences:", score_sentences(test, "sound", "SOUND"))


if __name__ == "__main__":
    typer.run(main)
