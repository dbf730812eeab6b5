"""Turn the published sets into DocBins, and their training sentences into raw text.

Usage: prepare.py SETS_DIRECTORY OUTPUT_DIRECTORY
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import spacy
from lxml import etree
from spacy.tokens import DocBin
from spacy.training.iob_utils import iob_to_biluo, tags_to_entities
from spacy.util import minibatch

from sense_ner.cluster_ner.induction.evaluation import read_gold
from sense_ner.files.conll import read_conll
from sense_ner.files.jsonl import read_jsonl
from sense_ner.files.labelled import CharSpan, LabelledText
from sense_ner.training.convert import write_docbin

FILES = {
    "en-train": "conll2003/eng.train",
    "en-dev": "conll2003/eng.testa",
    "en-test": "conll2003/eng.testb",
    "es-train": "conll2002/esp.train",
    "es-dev": "conll2002/esp.testa",
    "es-test": "conll2002/esp.testb",
    "nl-train": "conll2002/ned.train",
    "nl-dev": "conll2002/ned.testa",
    "nl-test": "conll2002/ned.testb",
    "eu-train": "basqueglue/nerc_id/train.jsonl",
    "eu-dev": "basqueglue/nerc_id/val.jsonl",
    "eu-test": "basqueglue/nerc_id/test.jsonl",
    "ote-train": "semeval2015/ABSA-15_Restaurants_Train_Final.xml",
    "ote-test": "semeval2015/ABSA15_Restaurants_Test.xml",
    "wikinews-inner": "wikinews/wikinews-inner-gold.conll",
    "wikinews-outer": "wikinews/wikinews-outer-gold.conll",
    "wikigold": "wikigold/wikigold.conll.txt",
}
SETS_WITHOUT_ARTICLES = ("es", "eu", "wikinews")
"""These sets do not mark their articles, so runs of sentences stand in for them."""
SENTENCES_PER_DOC = 20
MIN_PROSE_LOWERCASE_FRACTION = 0.45
"""An article with fewer lower-case tokens is mostly a table of results or prices."""


def read_basqueglue(path: Path) -> Iterator[LabelledText]:
    for number, row in read_jsonl(path):
        if not (words := row["tokens"]):
            continue
        starts = [len(" ".join([*words[:i], ""])) for i in range(len(words) + 1)]
        spans = [
            CharSpan(starts[first], starts[last + 1] - 1, label)
            for label, first, last in tags_to_entities(iob_to_biluo(row["tags"]))
        ]
        yield LabelledText(" ".join(words), spans, f"{path}, line {number}", sentences=[words])


def read_semeval(path: Path) -> Iterator[LabelledText]:
    """Each distinct opinion target is a span. Implicit ones have none."""
    for sentence in etree.parse(path).iter("sentence"):
        spans = {
            (int(opinion.get("from")), int(opinion.get("to")))
            for opinion in sentence.iter("Opinion")
            if opinion.get("target") != "NULL"
        }
        yield LabelledText(
            sentence.findtext("text"),
            [CharSpan(start, end, "TARGET") for start, end in sorted(spans)],
            sentence.get("id"),
        )


def join_texts(texts: list[LabelledText]) -> LabelledText:
    spans, shift = [], 0
    for text in texts:
        spans += [
            CharSpan(start + shift, end + shift, label) for start, end, label, _ in text.spans or ()
        ]
        shift += len(text.text) + 1
    sentences = [sentence for text in texts for sentence in text.sentences]
    whole = " ".join(text.text for text in texts)
    return LabelledText(whole, spans, texts[0].origin, sentences=sentences)


def write_prose(output: Path) -> None:
    """CoNLL's English training and dev articles without the tables, to train for other news."""
    nlp = spacy.blank("en")
    docs = [doc for part in ("train", "dev") for doc in read_gold(output / f"en-{part}.spacy", nlp)]
    prose = [
        doc
        for doc in docs
        if sum(token.is_lower for token in doc) > MIN_PROSE_LOWERCASE_FRACTION * len(doc)
    ]
    DocBin(docs=prose).to_disk(output / "prose-train.spacy")
    print(f"prose-train: {len(prose)} of {len(docs)} articles")


def main(sets: Path, output: Path) -> None:
    for name, file in FILES.items():
        read = {".jsonl": read_basqueglue, ".xml": read_semeval}.get(Path(file).suffix, read_conll)
        texts = list(read(sets / file))  # type: ignore[operator]
        if name.split("-")[0] in SETS_WITHOUT_ARTICLES:
            texts = list(map(join_texts, minibatch(texts, SENTENCES_PER_DOC)))
        summary = write_docbin(spacy.blank("en"), texts, output / f"{name}.spacy")
        print(f"{name}: {summary.labels.total()} spans, {len(summary.misaligned)} misaligned")
        if name.endswith("-train"):
            sentences = (s for text in texts for s in text.sentences or [[text.text]])
            raw = "\n\n".join(map(" ".join, sentences))
            (output / f"{name}.txt").write_text(raw, encoding="utf-8")
    write_prose(output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
