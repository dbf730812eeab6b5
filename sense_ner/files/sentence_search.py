"""Search for sentences of which only the hash is known."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from ..text.segmenter import get_segmenter

MAX_FRAGMENTS = 8
"""The most consecutive fragments in a candidate. The search time is proportional to it."""

# Where other sentence splitters may end a sentence: after a terminator, with and without the
# punctuation that follows it, and at a blank line.
_TERMINATOR = re.compile(r"([.!?…]+)([\"'”’)\]_*]*)[^\w\s]*|\n[^\S\n]*\n")


def hash_sentence(sentence: str) -> str:
    return hashlib.sha256(sentence.encode(errors="surrogatepass")).hexdigest()[:12]


def search_sentences(
    batches: Iterable[Sequence[str]], max_lengths: Mapping[str, int]
) -> dict[str, str]:
    """Return the whitespace-normalized sentence for each hash that occurs in `batches` of texts.

    `max_lengths` maps each hash to an upper bound on its sentence's length. The texts are split
    into fragments at every possible sentence boundary, and each run of fragments is a candidate.
    """
    sentences: dict[str, str] = {}
    if not max_lengths:
        return sentences
    max_length = max(max_lengths.values())
    for texts in batches:
        for text, boundaries in zip(texts, _find_boundaries(texts), strict=True):
            for candidate in _iter_candidates(text, boundaries, max_length):
                candidate_hash = hash_sentence(candidate)
                if len(candidate) <= max_lengths.get(candidate_hash, 0):
                    sentences[candidate_hash] = candidate
        if len(sentences) == len(max_lengths):
            break
    return sentences


def _find_boundaries(texts: Sequence[str]) -> list[list[int]]:
    boundaries = [{0, len(text)} for text in texts]
    for text_index, start, end in get_segmenter().segment_texts(texts).iter_sentence_ranges():
        boundaries[text_index].update((start, end))
    for text, offsets in zip(texts, boundaries, strict=True):
        for match in _TERMINATOR.finditer(text):
            offsets.update((match.end(), match.end(1), match.end(2)))
        offsets.discard(-1)
    return [sorted(offsets) for offsets in boundaries]


def _iter_candidates(text: str, boundaries: list[int], max_length: int) -> Iterator[str]:
    """Yield each run of up to `MAX_FRAGMENTS` fragments, with normalized whitespace."""
    prefixes: list[str] = []
    has_space = False
    for start, end in pairwise(boundaries):
        raw_fragment = text[start:end]
        if fragment := " ".join(raw_fragment.split()):
            suffix = " " + fragment if has_space or raw_fragment[0].isspace() else fragment
            prefixes = [
                *(p + suffix for p in prefixes[1 - MAX_FRAGMENTS :] if len(p) < max_length),
                fragment,
            ]
            yield from prefixes
        has_space = raw_fragment[-1].isspace()
