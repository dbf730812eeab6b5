"""Docs as input of the segmenter, and the mapping from character offsets back to tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.attrs import LENGTH, ORTH, SPACY
from spacy.tokens import Doc

from ..models.prediction import MAX_BATCH_WORDS
from ..text.batch import Ints
from ..text.segmenter import Segmentation, get_segmenter

_UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "km", "my", "bo"})


@dataclass(frozen=True)
class DocTexts:
    """The text of each Doc, and the character offsets of its tokens.

    The tokens of Doc i have the indices from `doc_offsets[i]` up to `doc_offsets[i + 1]`.
    """

    texts: list[str]
    token_starts: Ints
    token_ends: Ints
    doc_offsets: Ints

    def find_token_range(self, doc_index: int, start: int, end: int) -> tuple[int, int]:
        """Return the start and end of the tokens of a Doc that overlap a range of characters."""
        tokens = slice(*self.doc_offsets[doc_index : doc_index + 2])
        first = self.token_ends[tokens].searchsorted(start, side="right")
        return int(first), int(self.token_starts[tokens].searchsorted(end))


def batch_docs(docs: Iterable[Doc], batch_size: int) -> Iterator[list[Doc]]:
    """Group up to `batch_size` Docs, and fewer if they already fill a forward pass."""
    batch, token_count = [], 0
    for doc in docs:
        batch.append(doc)
        token_count += len(doc)
        if len(batch) >= batch_size or token_count >= MAX_BATCH_WORDS * 0.9:
            yield batch
            batch, token_count = [], 0
    if batch:
        yield batch


def read_doc_texts(docs: Sequence[Doc], *, space_tokens: bool = False) -> DocTexts:
    """Rebuild the texts from token arrays, which is several times faster than `doc.text`.

    With `space_tokens`, a space follows every token.
    """
    arrays = [doc.to_array([ORTH, SPACY, LENGTH]) for doc in docs]
    doc_offsets = np.cumsum([0, *map(len, arrays)])
    orths, spaces, lengths = np.concatenate(arrays).T
    spaces, lengths = spaces.astype(np.int64) | space_tokens, lengths.astype(np.int64)
    distinct_orths, type_ids = np.unique(orths, return_inverse=True)
    token_counts = np.diff(doc_offsets)
    doc_indices = np.empty(len(distinct_orths), np.int64)
    doc_indices[type_ids] = np.repeat(np.arange(len(docs)), token_counts)
    stores = [doc.vocab.strings for doc in docs]
    pairs = zip(doc_indices.tolist(), distinct_orths.tolist(), strict=True)
    forms = np.array([stores[doc_index][orth] for doc_index, orth in pairs], dtype=object)
    joined = "".join(np.concatenate([forms, forms + " "])[type_ids + spaces * len(forms)].tolist())
    offsets = np.append(0, (lengths + spaces).cumsum())
    bounds = offsets[doc_offsets]
    texts = [joined[start:end] for start, end in pairwise(bounds.tolist())]
    token_starts = offsets[:-1] - np.repeat(bounds[:-1], token_counts)
    return DocTexts(texts, token_starts, token_starts + lengths, doc_offsets)


def segment_docs(docs: Sequence[Doc], lang: str) -> tuple[DocTexts, Segmentation]:
    """Return the texts of one or more Docs and their segmentation, with offsets into `doc.text`.

    In a language that is written without spaces, the tokenizer's boundaries split words too.
    """
    doc_texts = read_doc_texts(docs)
    if not needs_tokenizer(lang):
        return doc_texts, get_segmenter(lang).segment_texts(doc_texts.texts)
    spaced = read_doc_texts(docs, space_tokens=True)
    segmentation = get_segmenter(lang).segment_texts(spaced.texts)
    shifts = spaced.token_starts - doc_texts.token_starts
    for index in range(len(docs)):
        words = slice(*segmentation.text_offsets[index : index + 2])
        tokens = slice(*spaced.doc_offsets[index : index + 2])
        for offsets in segmentation.starts[words], segmentation.ends[words]:
            offsets -= shifts[tokens][
                spaced.token_starts[tokens].searchsorted(offsets, "right") - 1
            ]
    return doc_texts, segmentation


def needs_tokenizer(lang: str) -> bool:
    """Whether the words of a language can be found only from a Doc's tokens."""
    return lang in _UNSPACED_LANGUAGES
