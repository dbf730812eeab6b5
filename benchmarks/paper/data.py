"""The paper's splits, and the sentences to train and test on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sense_ner.files.labelled import LabelledText
from sense_ner.files.phrases import YES, Phrase, normalize_phrase
from sense_ner.labelling.corpus_scan import PhraseOccurrences
from sense_ner.labelling.majority import hold_out
from sense_ner.labelling.mixture import mix
from sense_ner.labelling.patterns import Pattern
from sense_ner.labelling.weak_labels import Recipe, WeakLabeller
from sense_ner.models.vectors import WordVectors

TEST_SIZE = 100
TRIGGERS_ONLY = Recipe(project=False, negatives=0, missing=False, bare=False)


@dataclass(frozen=True)
class Split:
    """Voted phrases that seed the mixture, those to score, and all that training must not see."""

    seeds: list[Phrase]
    scored: list[Phrase]
    excluded: list[Phrase]


@dataclass
class PaperData:
    patterns: list[Pattern]
    harvested: list[Phrase]
    voted: list[Phrase]
    vectors: WordVectors
    occurrences: PhraseOccurrences

    def make_splits(self, size: int = TEST_SIZE) -> tuple[Split, Split]:
        """Dev, for every choice, and test. Dev's phrases rejoin the seeds for the test."""
        present = [
            phrase for phrase in self.voted if phrase.key in self.occurrences.trigger_sentences
        ]
        rest, test = hold_out(present, size)
        seeds, dev = hold_out(rest, size)
        return Split(seeds, dev, dev + test), Split(rest, test, test)

    def make_training_texts(
        self,
        split: Split,
        alpha: float | Mapping[str, float],
        recipe: Recipe = TRIGGERS_ONLY,
    ) -> list[LabelledText]:
        mixtures = mix(split.seeds, self.harvested, self.vectors, alpha=alpha, test=split.excluded)
        phrases = [phrase for mixture in mixtures for phrase in mixture.phrases]
        occurrences = self.occurrences.exclude_phrases(phrase.text for phrase in split.excluded)
        return list(WeakLabeller(phrases, self.patterns, occurrences, recipe))

    def iter_instances(self, split: Split) -> Iterator[LabelledText]:
        """A sentence for each phrase: a mention if most voted yes, else O, as in the paper.

        The votes say nothing of the rest of the sentence, so that is left missing.
        """
        for phrase in split.scored:
            text, spans, _ = self.occurrences.trigger_sentences[phrase.key][0]
            phrase_span = next(
                span
                for span in spans
                if (normalize_phrase(text[span.start : span.end]), span.label) == phrase.key
            )
            unannotated_ranges = [(0, phrase_span.start), (phrase_span.end, len(text))]
            yield LabelledText(
                text,
                [phrase_span] if phrase.verdict == YES else [],
                phrase.text,
                unannotated_ranges,
            )
