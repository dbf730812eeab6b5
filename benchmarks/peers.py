"""The systems that users choose between. Each maps texts to character spans.

Trained peers are cached in a directory, and built from the training file the first time.
"""

import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import pycrfsuite
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import biluo_tags_to_offsets, iob_to_biluo
from transformers import AutoModel, AutoTokenizer

from sense_ner import tag_texts
from sense_ner.files.atomic import write_atomically
from sense_ner.files.labelled import read_labelled
from sense_ner.training.convert import make_doc, write_docbin

Spans = list[tuple[int, int, str]]
System = Callable[[Iterable[str]], Iterator[Spans]]


def wrap_pipeline(nlp: Language) -> System:
    return lambda texts: map(_get_entities, nlp.pipe(texts))


def wrap_api(nlp: Language) -> System:
    return lambda texts: (
        [(m.start, m.end, m.label) for m in mentions] for mentions in tag_texts(texts, model=nlp)
    )


def load_spacy_ner(labelled: Path, directory: Path) -> Language:
    """spaCy's `ner`, from its stock config for CPUs."""
    if not directory.exists():
        with write_atomically(directory) as temporary_path:
            for part in "train", "dev":
                texts = read_labelled(labelled / f"{part}.jsonl")
                write_docbin(spacy.blank("en"), texts, temporary_path / f"{part}.spacy")
            for command in (
                "init config ner.cfg -l en -p ner -o efficiency",
                "train ner.cfg -o . --paths.train train.spacy --paths.dev dev.spacy "
                "--training.max_epochs 10",
            ):
                arguments = [sys.executable, "-m", "spacy", *command.split()]
                subprocess.run(arguments, cwd=temporary_path, check=True, stdout=sys.stderr)
    return spacy.load(directory / "model-best")


def load_crfsuite(labelled: Path, path: Path) -> System:
    """A CRF on the words of a window of five, and on the affixes of the middle one."""
    if not path.exists():
        trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.1, "c2": 0.1, "max_iterations": 100}, False)
        for doc in _read_gold_docs(labelled):
            trainer.append(_get_crf_features(doc), _encode_iob(doc))
        with write_atomically(path) as temporary_path:
            trainer.train(str(temporary_path))
    nlp, tagger = spacy.blank("en"), pycrfsuite.Tagger()
    tagger.open(str(path))
    return lambda texts: (
        _decode_iob(doc, tagger.tag(_get_crf_features(doc))) for doc in nlp.pipe(texts)
    )


@lru_cache(200_000)
def _get_word_features(word: str) -> tuple[bytes, ...]:
    affixes = [f"p={word[:3]}", f"s={word[-3:]}", f"t={word[-2:]}"]
    return tuple(
        text.encode() for text in [f"{position}={word}" for position in range(5)] + affixes
    )


def _get_crf_features(doc: Doc) -> list[list[bytes]]:
    rows = list(map(_get_word_features, ["", "", *(token.lower_ for token in doc), "", ""]))
    windows = zip(*(rows[position:] for position in range(5)), strict=False)
    return [[a[0], b[1], c[2], d[3], e[4], *c[5:]] for a, b, c, d, e in windows]


def load_transformer(name: str) -> System:
    """Return a system for timing only: it runs the encoder `name`, and returns no spans."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def encode_texts(texts: Iterable[str]) -> Iterator[Spans]:
        for text in texts:
            with torch.inference_mode():
                encoder(**tokenizer(text, truncation=True, return_tensors="pt"))
            yield []

    return encode_texts


def _get_entities(doc: Doc) -> Spans:
    return [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents]


def _read_gold_docs(labelled: Path) -> list[Doc]:
    nlp = spacy.blank("en")
    return [make_doc(nlp, text)[0] for text in read_labelled(labelled / "train.jsonl")]


def _encode_iob(doc: Doc) -> list[str]:
    return [f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else "O" for token in doc]


def _decode_iob(doc: Doc, tags: list[str]) -> Spans:
    if tags.count("O") == len(tags):
        return []
    return [(a, b, str(label)) for a, b, label in biluo_tags_to_offsets(doc, iob_to_biluo(tags))]
