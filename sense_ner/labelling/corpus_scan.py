"""One pass over a corpus that samples the sentences in which phrases occur."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import Any

from ..files.documents import Document
from ..files.phrases import normalize_phrase
from ..text.words import find_words
from .patterns import Pattern
from .sampling import BottomKSample
from .sentences import Passage, iter_sentences
from .triggers import TriggerMatcher, TriggerSentence

MAX_SENTENCE_CHARACTERS = 300
"""A longer sentence without a trigger is skipped: most of its labels would be uncertain."""
RANDOM_SENTENCE_COUNT = 30_000
MAX_SAMPLED_OCCURRENCES = 2_000
"""A phrase's sentences are sampled from its first occurrences, which bounds the time for each."""


class PhraseIndex:
    """A trie of the normalized words of phrases. Matching is leftmost-longest."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._trie: dict[str, Any] = {}
        for phrase in sorted(phrases):
            node = self._trie
            for word in find_words(phrase):
                node = node.setdefault(word.text, {})
            node.setdefault("", phrase)

    def find_spans(self, text: str) -> list[tuple[int, int, str]]:
        """Return the start offset, end offset and phrase of each match."""
        words = list(find_words(text))
        matches = self.match_words([word.text for word in words])
        return [(words[first].start, words[last].end, phrase) for first, last, phrase in matches]

    def match_words(self, words: list[str]) -> list[tuple[int, int, str]]:
        """Return the first word index, last word index and phrase of each match."""
        trie, matches, last = self._trie, [], -1
        words = [*words, " "]
        for first in compress(count(), map(trie.__contains__, words)):
            if first > last:
                node, index, phrase = trie[words[first]], first, None
                while node is not None:
                    if "" in node:
                        phrase, last = node[""], index
                    index += 1
                    node = node.get(words[index])
                if phrase:
                    matches.append((first, last, phrase))
        return matches


@dataclass
class PhraseOccurrences:
    """Sampled sentences and counts, by phrase or by (phrase, sense).

    `plain_sentences` and `random_sentences` contain no trigger.
    """

    trigger_sentences: dict[tuple[str, str], list[TriggerSentence]]
    plain_sentences: dict[str, list[str]]
    random_sentences: list[str]
    trigger_counts: Counter[tuple[str, str]]
    total_counts: Counter[str]

    def compute_specificity(self, phrase: str, sense: str) -> float:
        """The fraction of occurrences that follow a trigger: high for "footsteps", not "door"."""
        return self.trigger_counts[phrase, sense] / max(self.total_counts[phrase], 1)

    def exclude_phrases(self, phrases: Iterable[str]) -> PhraseOccurrences:
        """Return a copy without the sentences in which one of `phrases` follows a trigger."""
        excluded = set(phrases)

        def is_allowed(sentence: TriggerSentence) -> bool:
            keys = (
                normalize_phrase(sentence.text[span.start : span.end]) for span in sentence.spans
            )
            return excluded.isdisjoint(keys)

        items = self.trigger_sentences.items()
        return replace(self, trigger_sentences={k: [*filter(is_allowed, v)] for k, v in items})


def collect_occurrences(
    documents: Iterable[Document],
    patterns: Sequence[Pattern],
    phrases: Iterable[str],
    *,
    per_phrase: int,
    triggers_only: bool = False,
) -> PhraseOccurrences:
    """Sample up to `per_phrase` sentences of each kind for a phrase, so memory is bounded."""
    phrase_set = set(phrases)
    matcher, index = TriggerMatcher(patterns), PhraseIndex(phrase_set)
    trigger_samples = defaultdict[tuple[str, str], BottomKSample](lambda: BottomKSample(per_phrase))
    plain_samples = defaultdict[str, BottomKSample](lambda: BottomKSample(per_phrase))
    random_sample = BottomKSample(RANDOM_SENTENCE_COUNT)
    trigger_counts, total_counts = Counter[tuple[str, str]](), Counter[str]()

    def record_match(match: TriggerSentence) -> None:
        for span in match.spans:
            if (phrase := normalize_phrase(match.text[span.start : span.end])) in phrase_set:
                trigger_counts[phrase, span.label] += 1
                trigger_samples[phrase, span.label].add_text(match.text)

    texts = (document.text for document in documents)
    if triggers_only:
        for trigger_sentence in matcher.find_sentences(texts):
            record_match(trigger_sentence)
    else:
        passages = (Passage(text, matcher.prefilter.find_candidates(text)) for text in texts)
        for text, words, is_candidate in iter_sentences(passages):
            matches = index.match_words(words)
            for _, _, phrase in matches:
                total_counts[phrase] += 1
            if is_candidate and (match := matcher.match_sentence(text)):
                record_match(match)
            elif len(text) <= MAX_SENTENCE_CHARACTERS:
                random_sample.add_text(text)
                for _, _, phrase in matches:
                    if total_counts[phrase] <= MAX_SAMPLED_OCCURRENCES:
                        plain_samples[phrase].add_text(text)

    return PhraseOccurrences(
        {
            key: [*filter(None, map(matcher.match_sentence, sample))]
            for key, sample in sorted(trigger_samples.items())
        },
        {phrase: list(sample) for phrase, sample in sorted(plain_samples.items())},
        list(random_sample),
        trigger_counts,
        total_counts,
    )
