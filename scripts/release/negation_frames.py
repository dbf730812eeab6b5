"""Sentences generated from frames that contrast denials with constructions that resemble them.

Such constructions ("nothing but", "no X allowed") are too rare in the corpus to be learned there.
"""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sense_ner.files.labelled import LabelledText
from sense_ner.schema import CharSpan

SENTENCES_PER_FRAME = 16
_CONTEXT_PROBABILITY = 0.2


def generate_sentences(path: Path) -> Iterator[LabelledText]:
    """Yield sentences whose mentions have the attribute `negated` and no other."""
    grammar, rng = json.loads(path.read_bytes()), random.Random(0)
    for frame in grammar["frames"] * SENTENCES_PER_FRAME:
        if frame[-1] != "?" and ":" not in frame:
            if rng.random() < _CONTEXT_PROBABILITY:
                frame = f"{rng.choice(grammar['prefixes'])} {frame}"
            if rng.random() < _CONTEXT_PROBABILITY:
                frame = f"{frame} {rng.choice(grammar['suffixes'])}"
            frame += rng.choice([".", ".", ".", "!", ""])
        yield LabelledText(*fill_frame(frame, grammar, rng), str(path))


def fill_frame(
    frame: str, grammar: dict[str, Any], rng: random.Random
) -> tuple[str, list[CharSpan]]:
    text, spans = "", []
    for literal, sign, slot in re.findall(r"([^{]*)(?:\{([+-]?)(\w+)\})?", frame):
        text += literal
        if sign:
            mentions = grammar["mentions"][rng.choice(grammar["unions"].get(slot, [slot]))]
            phrase = rng.choice(mentions["phrases"])
            attributes = {"negated": sign == "+"}
            spans.append(
                CharSpan(len(text), len(text) + len(phrase), mentions["label"], attributes)
            )
            text += phrase
        elif slot:
            text += rng.choice(grammar["words"][slot])
    return text, spans
