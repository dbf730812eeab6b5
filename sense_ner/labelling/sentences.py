"""The segmenter's sentences as clean strings: single spaces, and no markup or split words."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..text.repair import decode_escapes, mask_tags
from ..text.segmenter import Segmentation, get_segmenter
from ..text.sentences import MAX_SENTENCE_WORDS
from ..text.words import normalize_text

_BATCH_CHARACTERS = 200_000
_MIN_TRAILING_CHARACTERS = 150
"""The context that stays with a candidate where a sentence is split for its length."""
_MAY_NEED_REPAIR = re.compile(r"[^\s!-%'-;=-^a-~‘’“”–—]|-\s*\n")


class Passage(NamedTuple):
    """A text, and the sorted offsets in it at which a pattern may match."""

    text: str
    candidates: Sequence[int] = ()


class Sentence(NamedTuple):
    """`words` are normalized. `is_candidate` is true if a pattern may match in `text`."""

    text: str
    words: list[str]
    is_candidate: bool


def iter_sentences(
    passages: Iterable[Passage], *, candidates_only: bool = False
) -> Iterator[Sentence]:
    """Yield the sentences of `passages`, which are segmented in batches."""
    batch, character_count = [], 0
    for passage in passages:
        batch.append(passage)
        character_count += len(passage.text) + 1
        if character_count >= _BATCH_CHARACTERS:
            yield from _segment_batch(batch, candidates_only)
            batch, character_count = [], 0
    if batch:
        yield from _segment_batch(batch, candidates_only)


def _segment_batch(passages: list[Passage], candidates_only: bool) -> Iterator[Sentence]:
    segmentation = get_segmenter().segment_texts([passage.text for passage in passages])
    batch, starts, ends = segmentation.batch, segmentation.starts, segmentation.ends
    for text_index, first, stop, is_candidate in _iter_word_ranges(segmentation, passages):
        if candidates_only and not is_candidate:
            continue
        # A heading marker has no characters.
        first += starts.item(first) == ends.item(first)
        if first == stop:
            continue
        words = [*map(batch.word_types.__getitem__, batch.word_ids[first:stop].tolist())]
        source = passages[text_index].text
        text = source[starts.item(first) : ends.item(stop - 1)]
        if _MAY_NEED_REPAIR.search(text):
            text = _join_words(
                source, words, starts[first:stop].tolist(), ends[first:stop].tolist()
            )
        yield Sentence(" ".join(text.split()), words, is_candidate)


def _iter_word_ranges(
    segmentation: Segmentation, passages: list[Passage]
) -> Iterator[tuple[int, int, int, bool]]:
    """Yield each sentence's passage index, range of words, and whether it has a candidate."""
    first, stops = 0, segmentation.batch.sentence_lengths.cumsum().tolist()
    ranges = zip(segmentation.iter_sentence_ranges(), stops, strict=True)
    for (text_index, _, end), stop in ranges:
        candidates, start = passages[text_index].candidates, segmentation.starts.item(first)
        if stop - first >= MAX_SENTENCE_WORDS and stop < segmentation.text_offsets[text_index + 1]:
            # Split before a trigger, not between it and its phrase.
            index = bisect_left(candidates, end - _MIN_TRAILING_CHARACTERS)
            if index < len(candidates) and candidates[index] < end:
                word_range = segmentation.find_word_range(text_index, candidates[index], end)
                stop = max(word_range.start, first + 1)
                end = segmentation.ends.item(stop - 1)
        is_candidate = bisect_left(candidates, start) < bisect_left(candidates, end)
        yield text_index, first, stop, is_candidate
        first = stop


def _join_words(source: str, words: list[str], starts: list[int], ends: list[int]) -> str:
    """Rebuild a sentence. A word that the segmenter did not repair keeps its spelling."""
    parts, previous_end = list[str](), starts[0]
    for word, start, end in zip(words, starts, ends, strict=True):
        if (gap := source[previous_end:start]) == " ":
            parts.append(gap)
        elif gap:
            gap = decode_escapes(mask_tags(gap))[0]
            is_split_compound = parts[-1] == "-" and parts[-2:-1] != [" "] and "\n" in gap
            is_separator = any(map(str.isspace, gap)) or (parts[-1][-1] + word[0]).isalnum()
            if is_separator and not is_split_compound:
                parts.append(" ")
        original = source[start:end]
        if original != word and not (normalize_text(original) == word and _is_plain(original)):
            original = word.capitalize() if original[:1].isupper() else word
        parts.append(original)
        previous_end = end
    return "".join(parts)


def _is_plain(word: str) -> bool:
    """Whether `word` has no invisible character or ligature."""
    return word.isprintable() and unicodedata.is_normalized("NFKC", word)
