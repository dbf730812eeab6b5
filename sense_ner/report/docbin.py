"""Reading a tagged DocBin. This is the only module of the report that imports spaCy."""

from collections import defaultdict
from itertools import batched
from pathlib import Path

from ..files.columns import format_cell
from ..files.docbin import read_docbin
from ..files.document import Document
from ..jobs.extraction import build_mentions, extract_predictions
from ..pipeline.spans import DEFAULT_SPANS_KEY, get_attributes
from .data import ReportData, Table
from .join import REQUIRED_COLUMNS, SIZE_COLUMNS, join_tables

_BATCH_SIZE = 64


def read_docbin_data(path: Path) -> ReportData:
    spans_keys, column_names, attribute_types = _scan_docs(path)
    documents: Table = {name: [] for name in ("source", *SIZE_COLUMNS, *column_names)}
    mentions: Table = defaultdict(list, {name: [] for name in REQUIRED_COLUMNS})
    sentence_offsets = []
    for docs in batched(read_docbin(path), _BATCH_SIZE, strict=False):
        texts = [doc.text for doc in docs]
        predictions = extract_predictions(docs, spans_keys)
        chunks = [Document("", "", text) for text in texts]
        records = build_mentions(chunks, predictions, docs[0].lang_ or "en", attribute_types)
        for index, (doc, text) in enumerate(zip(docs, texts, strict=True)):
            # The Doc's index is the join key, so Docs with equal `user_data` stay apart.
            key = str(len(documents["doc_id"]) + 1)
            cells = {"source": path.name, "doc_id": key} | doc.user_data
            cells |= {"words": len(text.split()), "characters": len(text)}
            for name, values in documents.items():
                values.append(format_cell(cells.get(name)))
            for prediction, mention in zip(predictions[index], records[index], strict=True):
                cells = {**mention._asdict(), **mention.custom_attributes, "doc_id": key}
                del cells["custom_attributes"]
                for name, value in cells.items():
                    mentions[name].append(format_cell(value))
                prefix = text[prediction.sentence_start : prediction.start]
                sentence_offsets.append(len(" ".join(f"{prefix}.".split())) - 1)
    ids = documents["doc_id"]
    documents["doc_id"] = [str(index + 1) for index in range(len(ids))]
    mentions.pop("source", None)
    data = join_tables(dict(mentions), documents, (str(path), str(path)))
    data.documents["doc_id"], data.sentence_offsets = ids, sentence_offsets
    return data


def _scan_docs(path: Path) -> tuple[list[str], list[str], dict[str, str]]:
    """Return the keys of the span groups with mentions, the kept columns and the attributes.

    The keys hold for the whole file: a Doc without mentions may still have a host's entities.
    """
    spans_keys, column_names, attribute_types = set[str](), dict[str, None](), dict[str, str]()
    for doc in read_docbin(path):
        column_names |= dict.fromkeys(
            key for key in doc.user_data if _is_column(key, doc.user_data[key])
        )
        for key, group in doc.spans.items():
            if key == DEFAULT_SPANS_KEY or "sense_scores" in group.attrs:
                spans_keys.add(key)
                for span in group:
                    attribute_types |= dict.fromkeys(get_attributes(span), "string")
    attribute_types.pop("negated", None)
    return sorted(spans_keys), list(column_names), attribute_types


def _is_column(key: object, value: object) -> bool:
    return isinstance(key, str) and isinstance(value, str | int | float)
