"""Encode the labelled sentences, and draw the corpus sentences that train the filter."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain
from pathlib import Path

import numpy as np
import spacy
import typer

from sense_ner.files.documents import read_documents
from sense_ner.files.labelled import LabelledText, read_labelled
from sense_ner.files.standoff import read_standoff
from sense_ner.models.targets import AttributeSchema, LabelledBatch, encode_targets
from sense_ner.pipeline.component import SenseTagger
from sense_ner.text.segmenter import HEADING_MARKER, get_segmenter, split_words
from sense_ner.training.sampling import hash_sentences, sample_sentences
from sense_ner.training.storage import save_batch

from .negation_frames import generate_sentences

ASSETS = Path(__file__).resolve().parents[2] / "assets"
SENTENCES_PER_ROOT_CHARACTER = 25
"""A corpus file gives this many sentences for each unit of the square root of its length, so that
books do not outweigh all other kinds of text."""
EMPHASIS, ATTRIBUTE_EMPHASIS = 4, 3
"""How often a sentence occurs in an epoch. One in corpus_labels.jsonl occurs once, or
`ATTRIBUTE_EMPHASIS` times if it has labelled attributes. Any other occurs `EMPHASIS` times."""

app = typer.Typer()


@app.command("labels")
def prepare_labels(corpus: Path, benchmark: Path, output: Path) -> None:
    """Write labelled.npz, weights.npy and schema.json to `output`."""
    texts = list(read_labelled(ASSETS / "sentences" / "train.jsonl"))
    if (benchmark / "train.jsonl").exists():
        texts += read_labelled(benchmark / "train.jsonl")
    texts += generate_sentences(ASSETS / "negation" / "frames.json")
    standoff_paths = [ASSETS / "domain_labels.jsonl", ASSETS / "corpus_labels.jsonl"]
    texts += read_standoff(standoff_paths, read_documents([corpus]), max_missing_fraction=0.1)
    texts = list(map(vary_text, texts))
    spans = [span for text in texts for span in text.spans or ()]
    labels, schema = sorted({span.label for span in spans}), AttributeSchema.from_spans(spans)
    bulk = str(standoff_paths[1])
    emphasized = encode_texts((t for t in texts if not t.origin.startswith(bulk)), labels, schema)
    others = encode_texts((t for t in texts if t.origin.startswith(bulk)), labels, schema)
    data = LabelledBatch.from_batches([emphasized, others])
    weights = np.where(np.diff(data.mention_offsets) > 0, ATTRIBUTE_EMPHASIS, 1)
    weights[: len(emphasized.sentences.sentence_lengths)] = EMPHASIS
    held_out = hash_held_out_sentences(benchmark)
    selected = np.flatnonzero(~np.isin(hash_sentences(data.sentences), held_out))
    save_batch(data.select_sentences(selected), output / "labelled.npz")
    np.save(output / "weights.npy", weights[selected].astype(np.float32))
    metadata = {"labels": labels, "attributes": {"classes": schema.classes, "spans": schema.spans}}
    (output / "schema.json").write_text(json.dumps(metadata, indent=2), encoding="utf-8")
    print(f"{len(selected):,} labelled sentences, {len(data.mentions):,} mentions with attributes")


@app.command("sample")
def sample_corpus(corpus: Path, benchmark: Path, output: Path) -> None:
    """Write a file of unlabelled sentences to `output` for each file of `corpus`."""
    student = get_component(spacy.load("en_sense_ner")).tagger
    held_out = hash_held_out_sentences(benchmark)
    for path in sorted(corpus.glob("*.jsonl*")):
        if not (sample_path := output / f"{path.name.partition('.')[0]}.npz").exists():
            length = sum(len(document.text) for document in read_documents([path]))
            sentences = sample_sentences(
                student,
                (document.text for document in read_documents([path])),
                lang="en",
                size=int(SENTENCES_PER_ROOT_CHARACTER * length**0.5),
                excluded_hashes=held_out,
            )
            texts = (LabelledText(sentence, [], "") for sentence in sentences)
            save_batch(encode_texts(texts, [], AttributeSchema()), sample_path)
            print(f"{path.name}: {len(sentences):,} sentences")


def vary_text(labelled: LabelledText) -> LabelledText:
    """Restore the context of a heading, and remove the final period from one text in ten.

    A stand-off sentence has lost its document, in which the segmenter would mark it as a heading.
    Users' fragments often have no final punctuation, and few labelled sentences lack it.
    """
    text = labelled.text
    is_short_line = len(text) < 60 and "\n" not in text and text[:1].isupper()
    is_candidate = (
        is_short_line and not labelled.spans and (text.isupper() or text[-1] not in ".!?")
    )
    if is_candidate and split_words(f"{text}\n\n.")[0] == HEADING_MARKER:
        return replace(labelled, text=f"{HEADING_MARKER} {text}")
    if text.endswith(".") and zlib.crc32(text.encode()) % 10 == 0:
        return replace(labelled, text=text[:-1] + " ")
    return labelled


def encode_texts(
    texts: Iterable[LabelledText], labels: Sequence[str], schema: AttributeSchema
) -> LabelledBatch:
    def iter_batches() -> Iterator[LabelledBatch]:
        for group in batched(texts, 10_000, strict=False):
            segmentation = get_segmenter().segment_texts([text.text for text in group])
            spans, ranges = [t.spans or () for t in group], [t.unannotated_ranges for t in group]
            yield encode_targets(segmentation, spans, ranges, labels, schema)

    return LabelledBatch.from_batches(list(iter_batches()))


def hash_held_out_sentences(benchmark: Path) -> np.ndarray:
    """Hash every dev and test sentence, since a few of them recur in the corpus."""
    roots = benchmark, ASSETS / "sentences"
    paths = [
        path for root in roots for name in ("dev", "test") for path in root.rglob(f"{name}.jsonl")
    ]
    texts = [text.text for text in chain.from_iterable(map(read_labelled, paths))]
    return hash_sentences(get_segmenter().segment_texts(texts).batch)


def get_component(nlp: spacy.Language) -> SenseTagger:
    component = nlp.get_pipe("sense_ner")
    assert isinstance(component, SenseTagger)
    return component


if __name__ == "__main__":
    app()
