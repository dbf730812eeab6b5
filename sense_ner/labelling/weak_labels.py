"""Sentences labelled by phrases alone.

A tagger trained only on sentences with a trigger learns only the trigger. Projection, negatives
and missing tags correct that; docs/paper.md measures each.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ..files.documents import Document
from ..files.errors import InputError
from ..files.labelled import CharSpan, LabelledText
from ..files.phrases import NO, YES, Phrase, normalize_phrase
from ..text.words import Word, find_words
from .corpus_scan import PhraseIndex, PhraseOccurrences, collect_occurrences
from .patterns import Pattern
from .phrase_ends import find_phrases_after, is_open_class, merge_compounds
from .sentences import Passage, iter_sentences
from .triggers import TriggerSentence

MIN_PROJECTION_SPECIFICITY = 0.03
"""An accepted phrase is projected if this fraction of its occurrences follow a trigger."""
MIN_MENTION_SPECIFICITY = 0.0015
"""Below this fraction, an occurrence without a trigger is labelled O."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    per_phrase: int = 5
    """The maximum number of sentences of each kind for a phrase."""
    project: bool = True
    """Label specific phrases in sentences with no trigger."""
    negatives: float = 1.0
    """Random sentences for each labelled one."""
    missing: bool = True
    """Leave ambiguous tokens missing, not O."""
    bare: bool = True
    """Add each phrase as a text of its own."""
    spans_only: bool = False
    """Leave every token missing that is not in a trigger or a phrase, or next to one."""


class WeakLabeller:
    """A phrase with no verdict counts as accepted, as in the paper's pattern-only approach."""

    def __init__(
        self,
        phrases: Iterable[Phrase],
        patterns: Sequence[Pattern],
        occurrences: PhraseOccurrences,
        recipe: Recipe,
    ) -> None:
        self._occurrences, self._recipe = occurrences, recipe
        self._verdicts = {phrase.key: phrase.verdict or YES for phrase in phrases}
        senses = defaultdict(list)
        for (text, sense), verdict in self._verdicts.items():
            if (
                verdict != NO
                and occurrences.compute_specificity(text, sense) >= MIN_MENTION_SPECIFICITY
            ):
                senses[text].append(sense)
        self._ambiguous_phrases = set(senses)
        self._projected = {
            text: sense
            for text, (sense, *others) in senses.items()
            if recipe.project and not others and self._verdicts[text, sense] == YES
            if occurrences.compute_specificity(text, sense) >= MIN_PROJECTION_SPECIFICITY
        }
        self._cues = {word for pattern in patterns for word in pattern.words if is_open_class(word)}
        self._index = PhraseIndex(self._ambiguous_phrases)

    def __iter__(self) -> Iterator[LabelledText]:
        if self._recipe.bare:
            yield from _iter_bare_phrases(self._verdicts)
        occurrences, size = self._occurrences, self._recipe.per_phrase
        trigger_sentences = {
            sentence.text: sentence
            for key, verdict in self._verdicts.items()
            if verdict in (YES, NO)
            for sentence in occurrences.trigger_sentences.get(key, [])[:size]
        }
        yield from map(self.label_sentence, trigger_sentences.values())
        plain_sentences = dict.fromkeys(
            text
            for phrase in self._projected
            for text in occurrences.plain_sentences.get(phrase, [])[:size]
        )
        projected = [
            labelled
            for labelled in map(self._label_plain_sentence, plain_sentences)
            if labelled.spans
        ]
        yield from projected
        others = (
            self._label_plain_sentence(text)
            for text in occurrences.random_sentences
            if text not in plain_sentences
        )
        negative_count = round(self._recipe.negatives * (len(trigger_sentences) + len(projected)))
        yield from islice((labelled for labelled in others if not labelled.spans), negative_count)

    def _label_plain_sentence(self, text: str) -> LabelledText:
        return self.label_sentence(TriggerSentence(text, [], []))

    def label_sentence(self, sentence: TriggerSentence) -> LabelledText:
        text, spans, unannotated_ranges = sentence.text, [], []
        for span in sentence.spans:
            verdict = self._verdicts.get(
                (normalize_phrase(text[span.start : span.end]), span.label)
            )
            if verdict == YES:
                spans.append(span)
            elif verdict != NO:
                unannotated_ranges.append((span.start, span.end))

        matched_spans = [*sentence.spans, *sentence.triggers]
        words = merge_compounds(list(find_words(text)))
        if self._recipe.spans_only:
            last_end = max(span.end for span in matched_spans)
            next_end = next((word.end for word in words if word.end > last_end), len(text))
            unannotated_ranges += [(0, min(matched_spans).start), (next_end, len(text))]
        cues = [(word.start, word.end, "") for word in words if word.text in self._cues]
        for start, end, phrase in self._index.find_spans(text) + cues:
            if any(start < other.end and other.start < end for other in matched_spans):
                continue
            first, last = _expand_to_noun_phrase(words, start, end)
            if phrase in self._projected and normalize_phrase(text[first:last]) == phrase:
                spans.append(CharSpan(first, last, self._projected[phrase]))
            else:
                unannotated_ranges.append((first, last))
        origin = f"the corpus sentence {text[:40]!r}"
        return LabelledText(
            text, sorted(spans), origin, unannotated_ranges if self._recipe.missing else ()
        )


def _expand_to_noun_phrase(words: list[Word], start: int, end: int) -> tuple[int, int]:
    """Expand a character range to the words that a mention of it could include."""
    first = next(i for i, word in enumerate(words) if word.end > start)
    end = max(word.end for word in words if word.start < end)
    if phrase := next(find_phrases_after(words, words[first].start), None):
        end = max(end, phrase[1])
    while first and is_open_class(words[first - 1].text):
        first -= 1
    return words[first].start, end


def _iter_bare_phrases(verdicts: Mapping[tuple[str, str], str]) -> Iterator[LabelledText]:
    """A phrase that is undecided, or that two senses accept, is left out."""
    by_text: dict[str, dict[str, str]] = defaultdict(dict)
    for (text, sense), verdict in verdicts.items():
        by_text[text][sense] = verdict
    for text, senses in by_text.items():
        spans = [CharSpan(0, len(text), sense) for sense in senses if senses[sense] == YES]
        if len(spans) < 2 and set(senses.values()) <= {YES, NO}:
            yield LabelledText(text, spans, f"the phrase {text!r}")


def label_corpus(
    documents: Iterable[Document],
    patterns: Sequence[Pattern],
    phrases: Iterable[Phrase],
    recipe: Recipe,
    *,
    test: Iterable[Phrase] = (),
    labelled: Sequence[LabelledText] = (),
) -> list[LabelledText]:
    """Label a corpus's sentences, and each phrase as a text. `test` phrases are excluded.

    `labelled` are annotated texts that the tagger also trains on. They are better negatives than
    weak labels, so if there are any, only the phrases after triggers are labelled.
    """
    test_phrases = {phrase.text for phrase in test}
    train_phrases = [phrase for phrase in phrases if phrase.text not in test_phrases]
    if not any(phrase.verdict in (YES, None) for phrase in train_phrases):
        raise InputError("no phrase is accepted, so there is nothing to learn")
    if patterns and (
        unmatched_senses := {p.sense for p in train_phrases}
        - {pattern.label for pattern in patterns}
    ):
        raise InputError(
            f"the phrases have the sense {min(unmatched_senses)}, but no pattern has that label"
        )
    if labelled:
        recipe = replace(recipe, project=False, negatives=0, spans_only=True)
    occurrences = collect_occurrences(
        documents,
        patterns,
        (phrase.text for phrase in train_phrases),
        per_phrase=recipe.per_phrase,
        triggers_only=not (recipe.project or recipe.negatives),
    )
    labelled_sentences = {
        sentence.text for sentence in iter_sentences(Passage(t.text) for t in labelled)
    }
    texts = WeakLabeller(train_phrases, patterns, occurrences.exclude_phrases(test_phrases), recipe)
    return [text for text in texts if text.text not in labelled_sentences]
