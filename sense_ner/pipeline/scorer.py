"""Exact and overlap scores of `doc.ents`, and the scores of their attributes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import mean
from typing import Any

from spacy.scorer import PRFScore, get_ner_prf
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import registry

from .spans import get_attributes


def score_mentions(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Return spaCy's `ents_*` scores, `ents_overlap_*` and `attributes_*`.

    For `ents_overlap_*`, a shared character is a match, and each span is matched at most once. A
    prediction on unannotated tokens is not an error. Attributes are scored on the matched pairs.
    """
    examples = list(examples)
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    pairs = []
    for example in examples:
        unmatched = list(example.reference.ents)
        for span in example.predicted.ents:
            aligned = example.alignment.x2y[span.start : span.end].tolist()
            match = next((gold for gold in unmatched if _is_overlap(gold, span, aligned)), None)
            if match is not None:
                unmatched.remove(match)
                pairs.append((match, span))
                per_label[span.label_].tp += 1
            elif all(example.reference[i].ent_iob for i in aligned):
                per_label[span.label_].fp += 1
        for gold in unmatched:
            per_label[gold.label_].fn += 1

    total = sum(per_label.values(), PRFScore())
    overlap = total.to_dict() | {"per_type": {k: v.to_dict() for k, v in per_label.items()}}
    return (
        get_ner_prf(examples)
        | {f"ents_overlap_{name}": value if len(total) else None for name, value in overlap.items()}
        | score_attributes(pairs)
    )


def score_attributes(pairs: Iterable[tuple[Span, Span]]) -> dict[str, Any]:
    """Score (gold, predicted) mentions on the attributes that both have.

    A span attribute is correct if it ends where the gold one does. A boolean is scored on its true
    values, and any other class by the macro average over its values.
    """
    counts: dict[str, dict[Any, PRFScore]] = defaultdict(lambda: defaultdict(PRFScore))
    matches: dict[str, list[bool]] = defaultdict(list)
    for gold, predicted in pairs:
        expected, actual = get_attributes(gold), get_attributes(predicted)
        for name in expected.keys() & actual.keys():
            gold_class, gold_end = _split_value(expected[name])
            predicted_class, predicted_end = _split_value(actual[name])
            is_match = (gold_class, gold_end) == (predicted_class, predicted_end)
            matches[name].append(is_match)
            counts[name][gold_class].tp += is_match
            counts[name][gold_class].fn += not is_match
            counts[name][predicted_class].fp += not is_match
    per_type = {}
    for name in sorted(counts):
        scores = [s.to_dict() for k, s in counts[name].items() if k is not None and k is not False]
        if scores:
            per_type[name] = {key: mean(score[key] for score in scores) for key in "prf"}
            per_type[name]["accuracy"] = sum(matches[name]) / len(matches[name])
    mean_f = mean(scores["f"] for scores in per_type.values()) if per_type else None
    return {"attributes_score": mean_f, "attributes_per_type": per_type or None}


def _split_value(value: Any) -> tuple[Any, int | None]:
    return (True, value[1]) if isinstance(value, tuple) else (value, None)


def _is_overlap(gold: Span, predicted: Span, aligned: list[int]) -> bool:
    return gold.label == predicted.label and any(gold.start <= i < gold.end for i in aligned)


@registry.scorers("sense_ner.mention_scorer.v1")
def make_mention_scorer() -> Callable[..., dict[str, Any]]:
    return score_mentions
