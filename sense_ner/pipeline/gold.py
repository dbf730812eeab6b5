"""The training targets of annotated Docs."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import ENT_IOB
from spacy.tokens import Doc

from ..models.targets import AttributeSchema, LabelledBatch, encode_targets
from ..schema import CharSpan
from ..text.batch import Floats
from .docs import segment_docs
from .spans import UNSET, get_attributes

_SOFT_TARGETS = "sense_ner.soft_targets"


def set_soft_targets(doc: Doc, labels: Sequence[str], probabilities: Floats) -> None:
    """Have training use `probabilities` (tokens, tags) instead of the Doc's entities."""
    doc.user_data[_SOFT_TARGETS] = {
        "labels": list(labels),
        "tags": probabilities.astype(np.float16),
    }


def read_gold_spans(doc: Doc) -> list[CharSpan]:
    return [CharSpan(e.start_char, e.end_char, e.label_, get_attributes(e)) for e in doc.ents]


def encode_gold_docs(
    docs: Sequence[Doc], lang: str, labels: Sequence[str], schema: AttributeSchema
) -> LabelledBatch:
    """Encode the entities, attributes and soft targets of one or more Docs."""
    doc_texts, segmentation = segment_docs(docs, lang)
    token_ranges = np.stack([doc_texts.token_starts, doc_texts.token_ends], axis=1)
    ranges_by_doc = np.split(token_ranges, doc_texts.doc_offsets[1:-1])
    unlabelled_ranges = [
        ranges[doc.to_array(ENT_IOB) == UNSET].tolist()
        for doc, ranges in zip(docs, ranges_by_doc, strict=True)
    ]
    spans = list(map(read_gold_spans, docs))
    data = encode_targets(segmentation, spans, unlabelled_ranges, labels, schema)
    for index, doc in enumerate(docs):
        if soft := doc.user_data.get(_SOFT_TARGETS):
            if list(soft["labels"]) != list(labels):
                raise ValueError(f"The soft targets are for {soft['labels']}, not {labels}")
            words = slice(*segmentation.text_offsets[index : index + 2])
            tokens = ranges_by_doc[index][:, 1].searchsorted(segmentation.starts[words], "right")
            data.tags[words] = soft["tags"][tokens]
            # Only the first word of a token can begin a span.
            continuations = np.flatnonzero(np.diff(tokens) == 0) + words.start + 1
            data.tags[continuations, 2::2] += data.tags[continuations, 1::2]
            data.tags[continuations, 1::2] = 0
    return data
