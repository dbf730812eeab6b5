"""The offset of each mention in its sentence.

A table has only the offset in the document, and its sentences have collapsed whitespace.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import compress

from .data import ReportData

_MAX_ALTERNATIVES = 20


def iter_sentence_runs(data: ReportData) -> Iterator[range]:
    """Yield the index range of the mentions of each sentence."""
    keys = list(zip(data.document_indices.tolist(), data.mentions["sentence"], strict=True))
    starts, first = data.starts.tolist(), 0
    for index in range(1, len(keys) + 1):
        if (
            index == len(keys)
            or keys[index] != keys[first]
            or _is_repetition(data, starts, first, index)
        ):
            yield range(first, index)
            first = index


def _is_repetition(data: ReportData, starts: list[int], first: int, index: int) -> bool:
    """Return whether mention `index` is in a later copy of the sentence of mention `first`."""
    return starts[index] - starts[first] >= len(data.mentions["sentence"][first]) and (
        data.mentions["text"][index] == data.mentions["text"][first]
    )


def find_offsets(data: ReportData, run: range) -> list[list[int]]:
    """Return the possible offsets of each mention of one sentence: usually exactly one."""
    if data.sentence_offsets is not None:
        return [[data.sentence_offsets[index]] for index in run]
    sentence = data.mentions["sentence"][run[0]]
    texts = [" ".join(data.mentions["text"][index].split()) for index in run]
    occurrences = {text: _find_occurrences(sentence, text) for text in set(texts)}
    candidates = [occurrences[text] for text in texts]
    if not all(candidates) or max(map(len, candidates)) == 1:
        return [offsets[:1] for offsets in candidates]
    starts = data.starts[run.start : run.stop].tolist()
    character_count = data.character_counts[data.document_indices[run[0]]] or float("inf")
    # The sentence lies inside its document, and its mentions keep their distances.
    origins = [starts[0] - offset for offset in candidates[0][:_MAX_ALTERNATIVES]]
    origins = [
        origin for origin in origins if 0 <= origin <= character_count - len(sentence)
    ] or origins
    alignments = []
    for origin in origins:
        offsets = [
            _find_nearest(o, start - origin) for o, start in zip(candidates, starts, strict=True)
        ]
        error = sum(
            abs(start - origin - offset) for start, offset in zip(starts, offsets, strict=True)
        )
        alignments.append((error, offsets))
    best = [offsets for error, offsets in alignments if error == min(alignments)[0]]
    return [sorted(set(offsets)) for offsets in zip(*best, strict=True)]


def _find_occurrences(sentence: str, text: str) -> list[int]:
    """Return the offsets of `text` as whole words or, failing that, anywhere."""
    offsets, offset = [], -1
    while text and (offset := sentence.find(text, offset + 1)) >= 0:
        offsets.append(offset)
    if len(offsets) < 2:
        return offsets
    is_bounded = (
        not (sentence[o - 1 : o].isalnum() or sentence[o + len(text) : o + len(text) + 1].isalnum())
        for o in offsets
    )
    return list(compress(offsets, is_bounded)) or offsets


def _find_nearest(offsets: list[int], target: int) -> int:
    index = bisect_left(offsets, target)
    return min(offsets[max(index - 1, 0) : index + 1], key=lambda offset: abs(offset - target))
