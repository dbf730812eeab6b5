"""Writing the results of batches as a DocBin."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..files.errors import InputError
from ..pipeline.spans import TokenSpan, get_attributes, get_score, write_mentions
from .results import MarkedResults

MAX_DOCBIN_WORDS = 10_000_000
"""A DocBin is one block in memory, of about 130 bytes a word, and its format holds 4 GB."""


def write_docbin(results: MarkedResults, metadata_names: Sequence[str], path: Path) -> None:
    """Write a Doc for each document, with its source, id and kept columns in `user_data`."""
    doc_bin = DocBin(store_user_data=True)
    for (source, doc_id, _, _, *metadata), chunks in _group_chunks(results):
        doc = chunks[0] if len(chunks) == 1 else _concatenate_docs(chunks)
        doc.user_data = {"source": source, "doc_id": doc_id}
        doc.user_data |= dict(zip(metadata_names, metadata, strict=True))
        doc_bin.add(doc)
    doc_bin.to_disk(path)


def _group_chunks(results: MarkedResults) -> Iterator[tuple[list[Any], list[Doc]]]:
    vocab, word_count = Vocab(), 0
    first_row, chunks = list[Any](), list[Doc]()
    for result, is_first_chunk in results:
        word_count += sum(row[2] for row in result.document_rows)
        if word_count > MAX_DOCBIN_WORDS:
            raise InputError(
                f"a DocBin takes at most {MAX_DOCBIN_WORDS:,} words. Tag fewer files at a time, "
                "or write .parquet, .jsonl or .csv"
            )
        docs = DocBin().from_bytes(result.payload).get_docs(vocab)
        for row, is_first, doc in zip(result.document_rows, is_first_chunk, docs, strict=True):
            if is_first:
                if chunks:
                    yield first_row, chunks
                first_row, chunks = row, []
            chunks.append(doc)
    if chunks:
        yield first_row, chunks


def _concatenate_docs(chunks: list[Doc]) -> Doc:
    """`Doc.from_docs` drops the `attrs` of span groups, which hold scores and attributes."""
    doc = Doc.from_docs(chunks, ensure_whitespace=False)
    groups: dict[tuple[str, str], list[TokenSpan]] = {}
    token_offset = character_offset = 0
    for chunk in chunks:
        for key, group in chunk.spans.items():
            for span in group if group.attrs else ():
                attributes = {
                    name: (value[0] + character_offset, value[1] + character_offset)
                    if isinstance(value, tuple)
                    else value
                    for name, value in get_attributes(span).items()
                }
                start, end = span.start + token_offset, span.end + token_offset
                if (score := get_score(span)) is not None:
                    mention = TokenSpan(start, end, span.label_, score, attributes)
                    groups.setdefault((key, span.label_), []).append(mention)
        token_offset += len(chunk)
        character_offset += len(chunk.text)
    entities = doc.ents
    # One label at a time, because the mentions of different components may overlap.
    for (key, label), mentions in groups.items():
        write_mentions(doc, mentions, spans_key=key, labels=[label])
    if groups:
        doc.set_ents(list(entities))
    return doc
