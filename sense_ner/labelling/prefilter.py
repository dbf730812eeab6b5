"""A fast search for the offsets at which patterns may match, so that most text is not segmented."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..text.repair import decode_escapes, mask_tags
from ..text.words import normalize_text
from .sentences import Passage

MAX_CONTEXT_CHARACTERS = 600
"""The most characters of a sentence that are read on each side of a candidate."""
_SNIPPET_RADIUS = 40
_LINE_END_HYPHEN = re.compile(r"-[^\S\n]*\n\s*")
_REPAIR_MARKERS = "&<¬ÂÃÅ\u00ad\u200b\u200c\u200d\u2060\ufeffﬀﬁﬂſ"
"""Characters that may hide a trigger word from a literal search."""
_SPLIT_WORD = re.compile(r"[-¬]\s*\n\s*|\u00ad\s*")


class Prefilter:
    """Each run lists, for consecutive tokens of a pattern, the words that the token may be."""

    def __init__(self, runs: Iterable[list[list[str]]]) -> None:
        suffixes = defaultdict(set)
        for first, *others in runs:
            suffix = "".join(rf"[\s_]*(?:{'|'.join(map(_escape_word, words))})" for words in others)
            for word in first:
                suffixes[_escape_word(word)].add(suffix)
        expressions = [f"{word}(?:{'|'.join(values)})" for word, values in suffixes.items()]
        # `re` is about twenty times faster with a literal prefix than with an alternation.
        self._searches = list(map(re.compile, expressions))
        self._combined_search = re.compile("|".join(expressions) or "(?!)")

    def find_candidates(self, text: str) -> list[int]:
        """Return sorted offsets, with at least one inside each match of a run."""
        lower = _fold_case(text)
        offsets = [match.start() for search in self._searches for match in search.finditer(lower)]
        for offset in _find_repair_markers(text):
            snippet = text[max(offset - _SNIPPET_RADIUS, 0) : offset + _SNIPPET_RADIUS]
            snippet = _SPLIT_WORD.sub("", decode_escapes(mask_tags(snippet))[0])
            if self._combined_search.search(normalize_text(snippet)):
                offsets.append(offset)
        return sorted(offsets)

    def iter_passages(self, text: str) -> Iterator[Passage]:
        """Yield the disjoint parts of `text` that surround its candidates."""
        start, end, offsets = 0, 0, list[int]()
        for offset in self.find_candidates(text):
            context_start, context_end = _find_context(text, offset)
            if offsets and context_start > end:
                yield Passage(text[start:end], offsets)
                offsets = []
            if not offsets:
                start = context_start
            end = max(end, context_end)
            offsets.append(offset - start)
        if offsets:
            yield Passage(text[start:end], offsets)


def _find_context(text: str, offset: int) -> tuple[int, int]:
    """Return the paragraph around `offset`, limited to `MAX_CONTEXT_CHARACTERS` each way."""
    low, high = max(offset - MAX_CONTEXT_CHARACTERS, 0), offset + MAX_CONTEXT_CHARACTERS
    start, end = text.rfind("\n\n", low, offset), text.find("\n\n", offset, high)
    if start < 0:
        start = low and max(text.find(" ", low, offset - _SNIPPET_RADIUS), low)
    if end < 0:
        # The segmenter joins wrapped lines more readily in a paragraph that ends in a period.
        period = text.rfind(".", (offset + high) // 2, high) if high < len(text) else -1
        end = high if period < 0 else period + 1
    return start, end


def _find_repair_markers(text: str) -> list[int]:
    offsets = [match.start() for match in _LINE_END_HYPHEN.finditer(text)]
    for marker in _REPAIR_MARKERS[:2] if text.isascii() else _REPAIR_MARKERS:
        if marker in text:
            offsets += [match.start() for match in re.finditer(marker, text)]
    return offsets


def _fold_case(text: str) -> str:
    """Lower case that preserves offsets and does not depend on a letter's context."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _escape_word(word: str) -> str:
    return re.escape(_fold_case(word))
