"""Matching trigger patterns, and finding the phrases that follow them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import spacy
from spacy.matcher import Matcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..schema import CharSpan
from ..text.words import Word, find_words
from .patterns import Pattern
from .phrase_ends import find_phrases_after, merge_compounds
from .prefilter import Prefilter
from .sentences import iter_sentences

_MAX_LEXEMES = 100_000


class TriggerSentence(NamedTuple):
    """A clean sentence, its pattern matches, and the phrases after them, if any."""

    text: str
    spans: list[CharSpan]
    triggers: list[CharSpan]


class TriggerMatcher:
    """Runs spaCy's Matcher on the segmenter's words, in the sentences that pass `prefilter`."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.prefilter = Prefilter(pattern.longest_literal_run for pattern in patterns)
        self._vocab = Vocab()
        self._matcher = Matcher(self._vocab)
        for pattern in patterns:
            self._matcher.add(pattern.label, [pattern.tokens])

    def find_sentences(self, texts: Iterable[str]) -> Iterator[TriggerSentence]:
        """Yield each sentence of `texts` in which a pattern matches."""
        passages = (passage for text in texts for passage in self.prefilter.iter_passages(text))
        for sentence in iter_sentences(passages, candidates_only=True):
            if match := self.match_sentence(sentence.text):
                yield match

    def match_sentence(self, text: str) -> TriggerSentence | None:
        """Return the matches in one clean sentence, or None if no pattern matches."""
        words, labels = list(find_words(text)), self._vocab.strings
        triggers = [
            CharSpan(words[start].start, words[end - 1].end, labels[label_id])
            for label_id, start, end in sorted(set(self._matcher(_make_doc(text, words))))
        ]
        if not triggers:
            return None
        compounds = merge_compounds(words)
        phrases = {
            (start, end, trigger.label)
            for trigger in triggers
            for start, end in find_phrases_after(compounds, trigger.end)
            # The phrase of "heard the sound of rain" is "rain".
            if not any(start < other.end and other.start < end for other in triggers)
        }
        spans: list[CharSpan] = []
        for start, end, label in sorted(phrases):
            if not spans or spans[-1].end <= start:
                spans.append(CharSpan(start, end, label))
        return TriggerSentence(text, spans, sorted(triggers))


def _make_doc(text: str, words: list[Word]) -> Doc:
    if len(_get_vocab()) > _MAX_LEXEMES:
        _get_vocab.cache_clear()
    spellings = [text[word.start : word.end] or word.text for word in words]
    return Doc(_get_vocab(), spellings, [text[word.end : word.end + 1] == " " for word in words])


@cache
def _get_vocab() -> Vocab:
    return spacy.blank("en").vocab
