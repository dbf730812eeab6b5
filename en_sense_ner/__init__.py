"""The trained English pipeline, which `spacy.load("en_sense_ner")` finds here."""

from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.util import load_model_from_path

PIPELINE = Path(__file__).parent / "pipeline"


def load(**overrides: Any) -> Language:
    return load_model_from_path(PIPELINE, **overrides)


def displacy_colors() -> dict[str, str]:
    return dict(srsly.read_json(PIPELINE / "meta.json")["colors"])
