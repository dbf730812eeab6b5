"""From annotated Docs to predictions, and from predictions to `Mention` records."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence

from spacy.tokens import Doc, Span

from ..files.document import Document
from ..pipeline.docs import segment_docs
from ..pipeline.negation import detect_negation
from ..pipeline.spans import get_attributes, get_score
from ..schema import ATTRIBUTE_PREFIX, STANDARD_ATTRIBUTES, Mention, Prediction
from ..text.concepts import get_concept_key, get_noun_lemma

_NO_ATTRIBUTES = (None,) * len(STANDARD_ATTRIBUTES)


def extract_predictions(docs: Sequence[Doc], spans_keys: Sequence[str]) -> list[list[Prediction]]:
    """Return each Doc's spans under `spans_keys` or, with no keys, all its entities and spans."""
    predictions: list[list[Prediction]] = [[] for _ in docs]
    spans = {i: selected for i, doc in enumerate(docs) if (selected := _get_spans(doc, spans_keys))}
    if not spans:
        return predictions
    _, segmentation = segment_docs([docs[index] for index in spans], docs[0].lang_ or "en")
    sentence_bounds: list[tuple[list[int], list[int]]] = [([], []) for _ in spans]
    for index, start, end in segmentation.iter_sentence_ranges():
        sentence_bounds[index][0].append(start)
        sentence_bounds[index][1].append(end)
    for index, (starts, ends) in zip(spans, sentence_bounds, strict=True):
        for span in spans[index]:
            start, end = span.start_char, span.end_char
            first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
            sentence = (starts[first], ends[last]) if first <= last else (start, end)
            values = get_score(span), get_attributes(span)
            predictions[index].append(Prediction(start, end, span.label_, *values, *sentence))
    return predictions


def _get_spans(doc: Doc, spans_keys: Sequence[str]) -> list[Span]:
    spans = [span for key in spans_keys or doc.spans for span in doc.spans.get(key, ())]
    if not spans_keys:
        spans += doc.ents
    distinct = {(span.start, span.end, span.label_): span for span in spans if len(span)}
    return [distinct[key] for key in sorted(distinct)]


def build_mentions(
    documents: Sequence[Document],
    predictions: Sequence[Sequence[Prediction]],
    lang: str,
    attribute_types: Mapping[str, str] = {},
) -> list[list[Mention]]:
    """Return the mentions of each document, with offsets into the whole document.

    attribute_types: the Arrow type of each attribute. A name that it lacks is a string.
    """
    unknown_spans = [
        (index, prediction.start, prediction.end, prediction.label)
        for index, document_predictions in enumerate(predictions)
        for prediction in document_predictions
        if prediction.attributes.get("negated") is None
    ]
    texts = [document.text for document in documents] if unknown_spans else []
    negations = iter(detect_negation(texts, unknown_spans) if unknown_spans else ())
    custom_names = [name for name in attribute_types if name not in STANDARD_ATTRIBUTES]

    def format_attribute(prediction: Prediction, name: str, text: str) -> str | bool | int | None:
        value = prediction.attributes.get(name)
        if isinstance(value, tuple):
            return get_noun_lemma(text[value[0] : value[1]], lang)
        is_string = value is not None and attribute_types.get(name, "string") == "string"
        return str(value) if is_string else value

    def build_mention(document: Document, prediction: Prediction) -> Mention:
        start, end, label, score, attributes, sentence_start, sentence_end = prediction
        text, offset, negated = document.text, document.offset, attributes.get("negated")
        return Mention._make(
            (
                document.source,
                document.doc_id,
                offset + start,
                offset + end,
                text[start:end],
                label,
                None if score is None else round(score, 3),
                get_concept_key(text[start:end], lang),
                bool(next(negations) if negated is None else negated),
                " ".join(text[sentence_start:sentence_end].split()),
                document.get_citation(offset + start),
                *(
                    [format_attribute(prediction, name, text) for name in STANDARD_ATTRIBUTES]
                    if attributes
                    else _NO_ATTRIBUTES
                ),
                {ATTRIBUTE_PREFIX + n: format_attribute(prediction, n, text) for n in custom_names},
            )
        )

    return [
        [build_mention(document, prediction) for prediction in document_predictions]
        for document, document_predictions in zip(documents, predictions, strict=True)
    ]
