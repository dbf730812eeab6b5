"""conlleval's phrase and token scores, on the gold tokens and sentences."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...files.conll import read_conll
from ...files.docbin import read_docbin
from ...files.errors import InputError
from ...pipeline.scorer import score_mentions
from ...training.convert import make_doc

OUTSIDE = "O"


def parse_label_map(pairs: Sequence[str]) -> dict[str, str]:
    """Read pairs like `MISC=O`, which may share a string with commas between them."""
    label_map = {}
    for pair in ",".join(pairs).split(",") if pairs else ():
        old, _, new = map(str.strip, pair.partition("="))
        if not old or not new or "=" in new:
            raise InputError(f"{pair!r} is not of the form OLD=NEW")
        label_map[old] = new
    return label_map


def score_system(
    system: str, files: Sequence[Path], label_map: Mapping[str, str]
) -> dict[str, dict[str, dict[str, Any]]]:
    """Score a pipeline, or a CoNLL file of predictions, against each gold file.

    Without gold files, the gold tags are in the column before the predictions.
    """
    is_file = Path(system).is_file()
    nlp = spacy.blank("xx") if is_file else spacy.load(system)
    gold_sets = {str(file): read_gold(file, nlp) for file in files}
    if not gold_sets:
        if not is_file:
            raise InputError("name a gold file to score the pipeline on")
        gold_sets[system] = read_gold(Path(system), nlp, tag_column=-2)
    scores, labels = {}, set[str]()
    for name, gold in gold_sets.items():
        predicted = read_gold(Path(system), nlp) if is_file else predict_docs(nlp, gold)
        if list(map(_get_words, gold)) != list(map(_get_words, predicted)):
            raise InputError(f"{system} does not give the words and documents of {name}")
        labels.update(entity.label_ for doc in (*gold, *predicted) for entity in doc.ents)
        scores[name] = score_docs(gold, predicted, label_map)
    known_labels = labels.union(*nlp.pipe_labels.values())
    if unknown := sorted(label_map.keys() - known_labels):
        raise InputError(
            f"the map has {unknown[0]!r}, but the labels are {', '.join(sorted(known_labels))}"
        )
    return scores


def read_gold(path: Path, nlp: Language, tag_column: int = -1) -> list[Doc]:
    """The Docs of a DocBin or a CoNLL file."""
    if path.suffix.lower() == ".spacy":
        docs = list(read_docbin(path, nlp.vocab))
    else:
        docs = [make_doc(nlp, text)[0] for text in read_conll(path, tag_column=tag_column)]
    if not any(len(doc) and doc.has_annotation("ENT_IOB") for doc in docs):
        raise InputError(f"{path} contains no labelled text")
    return docs


def predict_docs(nlp: Language, gold: Iterable[Doc]) -> list[Doc]:
    """Run a pipeline on the gold Docs' tokens and sentences."""
    attrs: Any = ["ORTH", "SPACY", "SENT_START"]

    def copy_tokens(doc: Doc) -> Doc:
        array: Any = doc.to_array(attrs)
        return Doc(nlp.vocab, _get_words(doc)).from_array(attrs, array)

    return list(nlp.pipe(map(copy_tokens, gold)))


def score_docs(
    gold: Sequence[Doc], predicted: Sequence[Doc], label_map: Mapping[str, str] | None = None
) -> dict[str, dict[str, Any]]:
    """Return `p`, `r`, `f` and `per_type` for "phrase" and for "token".

    A phrase needs its extent and label right. A token needs its label and its B or I right, as in
    `conlleval -r`. `label_map` renames labels on both sides, and drops those that it maps to O.
    A prediction on unannotated tokens is not an error.
    """
    label_map = label_map or {}
    examples = [
        Example(_map_labels(doc, label_map), _map_labels(reference, label_map))
        for reference, doc in zip(gold, predicted, strict=True)
    ]
    scores = score_mentions(examples)
    phrase_scores = {key: scores[f"ents_{key}"] or 0.0 for key in "prf"}
    phrase_scores["per_type"] = dict(sorted((scores["ents_per_type"] or {}).items()))
    return {"phrase": phrase_scores, "token": _score_tokens(examples)}


def _map_labels(doc: Doc, label_map: Mapping[str, str]) -> Doc:
    if not label_map:
        return doc
    doc = doc.copy()
    spans = [Span(doc, e.start, e.end, label_map.get(e.label_, e.label_)) for e in doc.ents]
    outside = [span for span in spans if span.label_ == OUTSIDE]
    entities = [span for span in spans if span.label_ != OUTSIDE]
    doc.set_ents(entities, outside=outside, default="unmodified")
    return doc


def _score_tokens(examples: list[Example]) -> dict[str, Any]:
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        gold = example.reference.ents
        predicted = [
            span
            for span in example.predicted.ents
            if all(token.ent_iob for token in example.reference[span.start : span.end])
        ]
        for label in {span.label_ for span in (*gold, *predicted)}:
            per_label[label].score_set(_get_tags(predicted, label), _get_tags(gold, label))
    per_type = {label: counts.to_dict() for label, counts in sorted(per_label.items())}
    return sum(per_label.values(), PRFScore()).to_dict() | {"per_type": per_type}


def _get_tags(spans: Iterable[Span], label: str) -> set[tuple[int, str]]:
    return {(token.i, token.ent_iob_) for span in spans if span.label_ == label for token in span}


def _get_words(doc: Doc) -> list[str]:
    return [token.text for token in doc]
