"""Distillation: a teacher learns the labels, then labels raw text for the student.

Each stage writes a complete file or none to the output directory, so a second run resumes.
"""

import hashlib
import json
import shutil
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span
from tqdm import tqdm

from ..files.atomic import write_atomically
from ..files.docbin import read_docbin
from ..files.documents import read_documents
from ..files.errors import InputError
from ..models.prediction import decode_attributes
from ..models.tagger import Tagger
from ..models.targets import LabelledBatch
from ..pipeline.component import SenseTagger
from ..pipeline.docs import segment_docs
from ..pipeline.gold import encode_gold_docs, set_soft_targets
from ..pipeline.spans import TokenSpan, write_gold_attributes
from ..text.bio import filter_overlapping_spans
from .sampling import hash_sentences, sample_sentences
from .teacher import label_sentences, train_teacher

SHARD_SENTENCES = 1000


def distill_corpus(
    train: Path,
    corpus: Sequence[Path],
    output_directory: Path,
    *,
    student: str,
    teacher: str,
    size: int,
    epochs: int,
    exclude: Sequence[Path] = (),
) -> int:
    """Fill `output_directory / "train"` with `train` and `size` sentences with soft targets.

    Returns the number of sentences, which is less than `size` if the corpus is small.
    """
    nlp = spacy.load(student)
    components = [pipe for _, pipe in nlp.components if isinstance(pipe, SenseTagger)]
    if len(components) != 1:
        raise InputError(f"{student} must have one sense_ner component, not {len(components)}")
    labels, tagger, lang = components[0].labels, components[0].tagger, components[0].cfg["lang"]
    gold_docs = list(read_docbin(train, nlp.vocab))
    if absent := set(labels).difference(entity.label_ for doc in gold_docs for entity in doc.ents):
        raise InputError(f"{train} has no {min(absent)}, which {student} tags")
    settings = {"student": student, "teacher": teacher, "size": size, "epochs": epochs}
    _check_resume_settings(output_directory, settings | _fingerprint_inputs(train, corpus, exclude))

    if not (sentences_path := output_directory / "sentences.json").exists():
        excluded_docs = gold_docs + [
            doc for path in exclude for doc in read_docbin(path, nlp.vocab)
        ]
        hashes = hash_sentences(segment_docs(excluded_docs, lang)[1].batch)
        texts = (document.text for document in read_documents(corpus))
        sentences = sample_sentences(tagger, texts, lang=lang, size=size, excluded_hashes=hashes)
        if not sentences:
            raise InputError("the corpus has no sentence that is not labelled already")
        with write_atomically(sentences_path) as temporary_path:
            srsly.write_json(temporary_path, sentences)
    sentences = list(srsly.read_json(sentences_path))
    if (output_directory / "train").exists():
        return len(sentences)

    gold = encode_gold_docs(gold_docs, lang, labels, tagger.schema)
    model = train_teacher(teacher, gold, tagger.schema, output_directory / "teacher", epochs=epochs)
    staging_directory = output_directory / "unfinished"
    shards = list(batched(sentences, SHARD_SENTENCES, strict=False))
    for index, shard in enumerate(tqdm(shards, desc="Labelling", disable=None)):
        if not (path := staging_directory / f"soft-{index:05}.spacy").exists():
            docs = label_docs(model, labels, list(map(nlp.make_doc, shard)), lang)
            with write_atomically(path) as temporary_path:
                DocBin(["ENT_IOB", "ENT_TYPE"], True, docs).to_disk(temporary_path)
    shutil.copy(train, staging_directory / "labelled.spacy")
    staging_directory.rename(output_directory / "train")
    return len(sentences)


def label_docs(teacher: Tagger, labels: Sequence[str], docs: list[Doc], lang: str) -> list[Doc]:
    """Give each Doc the teacher's tag probabilities, and its best spans with their attributes."""
    doc_texts, segmentation = segment_docs(docs, lang)
    unlabelled = LabelledBatch.from_sentences(segmentation.batch, len(labels), teacher.schema)
    data = label_sentences(teacher, unlabelled)
    firsts = data.mentions[:, 0]
    attributes = decode_attributes(
        segmentation,
        teacher.schema,
        firsts,
        data.class_targets.astype(np.float32),
        data.span_targets,
    )
    mentions: list[list[TokenSpan]] = [[] for _ in docs]
    rows = zip(segmentation.find_texts(firsts), data.mentions.tolist(), attributes, strict=True)
    for index, (first, end, label_index), values in rows:
        characters = segmentation.starts.item(first), segmentation.ends.item(end - 1)
        start_token, end_token = doc_texts.find_token_range(index, *characters)
        mentions[index].append(TokenSpan(start_token, end_token, labels[label_index], 1.0, values))
    for index, doc in enumerate(docs):
        # A token has the probabilities of its first word.
        words = np.arange(*segmentation.text_offsets[index : index + 2])[::-1]
        token_ends = doc_texts.token_ends[slice(*doc_texts.doc_offsets[index : index + 2])]
        probabilities = np.zeros((len(doc), data.tags.shape[1]), np.float32)
        probabilities[token_ends.searchsorted(segmentation.starts[words], "right")] = data.tags[
            words
        ]
        set_soft_targets(doc, labels, probabilities)
        spans = [span._replace(score=None) for span in filter_overlapping_spans(mentions[index])]
        doc.set_ents([Span(doc, *span[:3]) for span in spans])
        if teacher.schema.names:
            write_gold_attributes(doc, spans)
    return docs


def _fingerprint_inputs(
    train: Path, corpus: Sequence[Path], exclude: Sequence[Path]
) -> dict[str, object]:
    files = sorted(file for path in corpus for file in [path, *path.rglob("*")] if file.is_file())
    return {
        "labels": [hashlib.sha256(path.read_bytes()).hexdigest() for path in [train, *exclude]],
        "corpus": [[file.name, file.stat().st_size] for file in files],
    }


def _check_resume_settings(output_directory: Path, settings: dict[str, object]) -> None:
    """Raise InputError unless the directory is new or its contents came from the same inputs."""
    path = output_directory / "settings.json"
    if path.exists():
        previous = json.loads(path.read_bytes())
        for name, value in settings.items():
            if value != previous.get(name):
                raise InputError(
                    f"cannot resume in {output_directory}: {name} was {previous.get(name)!r} and "
                    f"is now {value!r}. Use another output directory"
                )
    elif output_directory.exists() and any(output_directory.iterdir()):
        raise InputError(f"{output_directory} contains other files. Use another output directory")
    else:
        with write_atomically(path) as temporary_path:
            srsly.write_json(temporary_path, settings)
