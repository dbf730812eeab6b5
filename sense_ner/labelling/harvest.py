"""Collecting the phrases that follow trigger patterns in a corpus (section 3.1)."""

from collections.abc import Iterable, Sequence

from ..files.documents import Document
from ..files.phrases import Phrase, normalize_phrase
from .patterns import Pattern
from .sampling import BottomKSample
from .triggers import TriggerMatcher


def harvest(
    documents: Iterable[Document], patterns: Sequence[Pattern], *, examples: int = 3
) -> list[Phrase]:
    """Return phrases with counts and `examples` sentences. Memory grows only with phrases."""
    sentences = TriggerMatcher(patterns).find_sentences(document.text for document in documents)
    occurrences = (
        Phrase(normalize_phrase(text[span.start : span.end]), span.label, 1, (text,))
        for text, spans, _ in sentences
        for span in spans
    )
    return merge_phrases(occurrences, examples=examples)


def merge_phrases(phrases: Iterable[Phrase], *, examples: int = 3) -> list[Phrase]:
    """Sum the counts of equal phrases, and sort by sense and descending count.

    The harvests of a corpus's shards, chained in any order, merge into the harvest of the whole.
    """
    merged: dict[tuple[str, str], Phrase] = {}
    for phrase in phrases:
        previous = merged.get(phrase.key) or Phrase(phrase.text, phrase.sense, 0)
        sentences = tuple(BottomKSample(examples, previous.examples + phrase.examples))
        merged[phrase.key] = Phrase(*phrase.key, previous.count + phrase.count, sentences)
    return sorted(merged.values(), key=lambda phrase: (phrase.sense, -phrase.count, phrase.text))
