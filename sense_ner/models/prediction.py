"""From strings to predictions with character offsets. Docs and plain texts both take this path."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..schema import AttributeValue, Prediction
from ..text.batch import Floats, Ints
from ..text.segmenter import Segmentation
from .tagger import DecodingConfig, Tagger
from .targets import HAS_SPAN, AttributeSchema
from .threads import use_one_thread

MAX_BATCH_WORDS = 90_000
"""The approximate maximum number of words in one forward pass."""


def predict_mentions(
    tagger: Tagger, segmentation: Segmentation, labels: Sequence[str], config: DecodingConfig
) -> list[list[Prediction]]:
    """Return the mentions of each text, in order and without overlaps."""
    predictions: list[list[Prediction]] = [[] for _ in segmentation.text_offsets[1:]]
    offset = 0
    for batch in segmentation.batch.split_batch(MAX_BATCH_WORDS):
        with use_one_thread():
            spans, _, encoding = tagger.predict_spans(batch, config)
            mentions = np.array([span[:3] for span in spans], np.int64).reshape(-1, 3)
            targets = tagger.predict_attributes(batch, encoding, mentions) if spans else None
        if targets:
            firsts, lasts = mentions[:, 0] + offset, mentions[:, 1] + offset - 1
            attributes = decode_attributes(segmentation, tagger.schema, firsts, *targets)
            locations = _locate_mentions(segmentation, firsts, lasts)
            for span, values, location in zip(spans, attributes, locations, strict=True):
                text_index, start, end, *sentence = location
                if start < end:
                    label = labels[span.label_index]
                    predictions[text_index].append(
                        Prediction(start, end, label, span.score, values, *sentence)
                    )
        offset += len(batch.word_ids)
    return predictions


def predict_span_attributes(
    tagger: Tagger, segmentation: Segmentation, spans: Sequence[tuple[int, int, int, int]]
) -> list[dict[str, AttributeValue]]:
    """Return the attributes of each (text index, start, end, label index or -1).

    A span that contains no word has none.
    """
    attributes: list[dict[str, AttributeValue]] = [{} for _ in spans]
    ranges = [segmentation.find_word_range(*span[:3]) for span in spans]
    rows = [row for row, words in enumerate(ranges) if words]
    for first_row in range(0, len(rows), 1000):
        group = rows[first_row : first_row + 1000]
        mentions = np.array([(ranges[i].start, ranges[i].stop, spans[i][3]) for i in group])
        firsts, sentences = mentions[:, 0].copy(), segmentation.batch.find_sentences(mentions[:, 0])
        batch = segmentation.batch.select_sentences(sentences)
        shifts = batch.sentence_starts - segmentation.batch.sentence_starts[sentences]
        mentions[:, :2] += shifts[:, None]
        with use_one_thread():
            encoding = tagger.predict_spans(batch, DecodingConfig(threshold=1))[2]
            targets = tagger.predict_attributes(batch, encoding, mentions)
        decoded = decode_attributes(segmentation, tagger.schema, firsts, *targets)
        for row, values in zip(group, decoded, strict=True):
            attributes[row] = values
    return attributes


def decode_attributes(
    segmentation: Segmentation,
    schema: AttributeSchema,
    first_words: Ints,
    class_probs: Floats,
    span_targets: Ints,
) -> list[dict[str, AttributeValue]]:
    """Return the attributes of the mentions that start at `first_words`."""
    columns: list[list[AttributeValue]] = []
    for status, starts, ends in span_targets.transpose(1, 2, 0):
        has_span = status == HAS_SPAN
        start_offsets = segmentation.starts[(first_words + starts) * has_span].tolist()
        end_offsets = segmentation.ends[(first_words + ends - 1) * has_span].tolist()
        triples = zip(has_span.tolist(), start_offsets, end_offsets, strict=True)
        columns.append([(a, b) if is_set and a < b else None for is_set, a, b in triples])
    for name, values in schema.classes.items():
        indices = class_probs[:, schema.columns[name]].argmax(axis=1)
        columns.append([values[index] for index in indices.tolist()])
    if not columns:
        return [{} for _ in first_words]
    names = schema.names
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _locate_mentions(segmentation: Segmentation, firsts: Ints, lasts: Ints) -> Iterator[tuple]:
    """Yield the text index, start, end, sentence start and sentence end of each mention."""
    batch = segmentation.batch
    sentences = batch.find_sentences(firsts)
    sentence_firsts = batch.sentence_starts[sentences]
    columns = (
        segmentation.find_texts(firsts),
        segmentation.starts[firsts],
        segmentation.ends[lasts],
        segmentation.starts[sentence_firsts],
        segmentation.ends[sentence_firsts + batch.sentence_lengths[sentences] - 1],
    )
    return zip(*(column.tolist() for column in columns), strict=True)
