"""Training and scoring many small models in one process."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import registry

from sense_ner.files.atomic import write_atomically
from sense_ner.files.labelled import LabelledText
from sense_ner.pipeline.scorer import score_mentions
from sense_ner.training.convert import make_doc
from sense_ner.training.vectors import read_vectors

Scores = dict[str, dict[str, Any]]
"""spaCy's `ents_*` scores for each test set."""


class Runner:
    """Caches each run's scores under a hash of its inputs, so a second call resumes."""

    def __init__(self, cache_directory: Path, vectors: str) -> None:
        self._cache_directory = cache_directory
        table = read_vectors(vectors)
        assert table is not None
        self.vectors = table
        self._digest = hashlib.sha256(table.table.tobytes()).hexdigest()

    def __call__(
        self,
        config_path: Path,
        texts: Sequence[LabelledText],
        tests: Mapping[str, Sequence[LabelledText]],
        *,
        seed: int,
    ) -> Scores:
        inputs = repr((config_path.read_bytes(), self._digest, seed, texts, tests))
        path = self._cache_directory / f"{hashlib.sha256(inputs.encode()).hexdigest()[:16]}.json"
        if not path.exists():
            nlp = self._train_pipeline(config_path, texts, seed)
            scores = {name: _score_pipeline(nlp, gold) for name, gold in tests.items()}
            with write_atomically(path) as temporary_path:
                temporary_path.write_text(json.dumps(scores), encoding="utf-8")
        return dict(json.loads(path.read_text(encoding="utf-8")))

    def _train_pipeline(
        self, config_path: Path, texts: Sequence[LabelledText], seed: int
    ) -> Language:
        """`spacy train`, with the data in memory. The last weights count, so dev is one text."""

        @cache
        def make_examples(nlp: Language) -> list[Example]:
            return [Example(nlp.make_doc(text.text), make_doc(nlp, text)[0]) for text in texts]

        def read_examples(size: int) -> Callable[[Language], list[Example]]:
            return lambda nlp: make_examples(nlp)[:size]

        registry.readers.register("paper.examples", func=read_examples)
        registry.misc.register("paper.vectors", func=lambda: self.vectors)
        config = spacy.util.load_config(config_path, {"training.seed": seed})
        config["corpora"] = {
            "train": {"@readers": "paper.examples", "size": len(texts)},
            "dev": {"@readers": "paper.examples", "size": 1},
        }
        if "sense_ner" in config["components"]:
            config["initialize"]["components"]["sense_ner"]["vectors"] = {"@misc": "paper.vectors"}
        return train(init_nlp(config), stdout=io.StringIO())[0]


def _score_pipeline(nlp: Language, gold: Iterable[LabelledText]) -> dict[str, Any]:
    """A prediction is ignored only if all its tokens are unannotated."""
    references = [make_doc(nlp, labelled)[0] for labelled in gold]
    examples = []
    for doc, reference in zip(nlp.pipe(doc.text for doc in references), references, strict=True):
        doc.ents = [span for span in doc.ents if any(reference[t.i].ent_iob for t in span)]
        reference.set_ents(list(reference.ents), default="outside")
        examples.append(Example(doc, reference))
    return score_mentions(examples)
