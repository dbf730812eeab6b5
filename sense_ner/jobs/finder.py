"""Documents in, `Mention` records out: the path that every tagging function takes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import DocBin

from ..files.document import Document
from ..files.errors import InputError
from ..pipeline.component import SenseTagger, validate_range
from ..pipeline.docs import needs_tokenizer
from ..schema import ATTRIBUTE_PREFIX, MENTION_COLUMNS, Mention, Prediction
from ..text.segmenter import get_segmenter
from .batches import make_batches
from .extraction import build_mentions, extract_predictions
from .pipelines import ModelSource, annotate_texts, limit_vocabulary, load_pipeline

BATCH_SIZE = 400_000
CHUNK_SIZE = 100_000
"""In characters. A longer document is tagged in chunks."""

_ARROW_TYPES = {frozenset([bool]): "bool", frozenset([int]): "int64"}


class MentionFinder:
    """Thread-safe. It builds no Doc if all components are `sense_ner` components."""

    def __init__(self, model: ModelSource, threshold: float | None = None) -> None:
        self.threshold = None if threshold is None else validate_range("threshold", threshold)
        self.nlp = load_pipeline(model)
        self.taggers = [pipe for _, pipe in self.nlp.pipeline if isinstance(pipe, SenseTagger)]
        if threshold is not None and not self.taggers:
            raise InputError("threshold applies to sense_ner components, and model has none")
        self.needs_docs = len(self.taggers) < len(self.nlp.pipeline) or any(
            needs_tokenizer(tagger.cfg["lang"]) for tagger in self.taggers
        )
        self.chunk_size = min(CHUNK_SIZE, self.nlp.max_length)
        self.attribute_types = _get_attribute_types(self.taggers)
        self.columns = MENTION_COLUMNS | {
            ATTRIBUTE_PREFIX + name: arrow_type for name, arrow_type in self.attribute_types.items()
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        limit_vocabulary(self.nlp)

    def iter_mentions(self, documents: Iterable[Document]) -> Iterator[list[Mention]]:
        """Yield the mentions of each document, of any length, whose `offset` is 0."""
        pending: list[Mention] | None = None
        for batch in make_batches(documents, BATCH_SIZE, self.chunk_size):
            for chunk, mentions in zip(batch, self.find_mentions(batch), strict=True):
                if chunk.offset and pending is not None:
                    pending += mentions
                    continue
                if pending is not None:
                    yield pending
                pending = mentions
        if pending is not None:
            yield pending

    def find_mentions(
        self, batch: Sequence[Document], doc_bin: DocBin | None = None
    ) -> list[list[Mention]]:
        """Return the mentions of each chunk in one batch, and add its Doc to `doc_bin`."""
        texts = [document.text for document in batch]
        if self.needs_docs or doc_bin is not None:
            spans_keys = sorted({tagger.spans_key for tagger in self.taggers})
            with annotate_texts(self.nlp, texts, self.threshold) as docs:
                predictions = extract_predictions(docs, spans_keys)
                if doc_bin is not None:
                    for doc in docs:
                        doc_bin.add(doc)
        else:
            predictions = self._predict_from_strings(texts)
        return build_mentions(batch, predictions, self.nlp.lang or "en", self.attribute_types)

    def _predict_from_strings(self, texts: Sequence[str]) -> list[list[Prediction]]:
        langs = {tagger.cfg["lang"] for tagger in self.taggers}
        segmentations = {lang: get_segmenter(lang).segment_texts(texts) for lang in langs}
        results = [
            tagger.find_mentions(segmentations[tagger.cfg["lang"]], self.threshold)
            for tagger in self.taggers
        ]
        if len(results) == 1:
            return results[0]
        # As in a Doc, a component replaces earlier mentions with its labels under its spans key.
        last_taggers = {(t.spans_key, label): t for t in self.taggers for label in t.labels}
        merged: list[dict[tuple, Prediction]] = [{} for _ in texts]
        for tagger, result in zip(self.taggers, results, strict=True):
            for distinct, predictions in zip(merged, result, strict=True):
                for prediction in predictions:
                    if last_taggers[tagger.spans_key, prediction.label] is tagger:
                        distinct[prediction[:3]] = prediction
        return [[distinct[key] for key in sorted(distinct)] for distinct in merged]


def _get_attribute_types(taggers: Sequence[SenseTagger]) -> dict[str, str]:
    """Return the Arrow type of each attribute but `negated`, which has a column of its own."""
    value_types: dict[str, set[type]] = {}
    for schema in (tagger.tagger.schema for tagger in taggers):
        for name in schema.names:
            value_types.setdefault(name, set()).update(map(type, schema.classes.get(name, [""])))
    value_types.pop("negated", None)
    return {
        name: _ARROW_TYPES.get(frozenset(types), "string") for name, types in value_types.items()
    }
