"""From votes to verdicts, and the paper's Table 1 (section 3.2)."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..files.errors import InputError
from ..files.phrases import ANSWERS, NO, NOT_SURE, YES, Phrase
from ..files.votes import Vote


@dataclass
class VoteAggregate:
    """The votes on one sense."""

    sense: str
    votes_by_phrase: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each phrase's answers, by worker."""
    uncounted_votes: Counter[str] = field(default_factory=Counter)
    """How many votes were rejected, blank or repeated."""

    @property
    def annotator_count(self) -> int:
        """The most frequent number of votes on a phrase, taken as the number requested."""
        sizes = Counter(len(answers) for answers in self.votes_by_phrase.values() if answers)
        return max(sizes, key=lambda size: (sizes[size], size), default=0)

    @property
    def phrases(self) -> list[Phrase]:
        """A verdict takes more than half of the votes, missing ones included."""
        annotator_count, phrases = self.annotator_count, []
        for text, answers in sorted(self.votes_by_phrase.items()):
            counts, size = Counter(answers.values()), max(annotator_count, len(answers))
            verdict = next((answer for answer in (YES, NO) if 2 * counts[answer] > size), NOT_SURE)
            phrases.append(Phrase(text, self.sense, verdict=verdict))
        return phrases

    def compute_summary(self) -> dict[str, float | None]:
        verdicts, annotator_count = (
            Counter(phrase.verdict for phrase in self.phrases),
            self.annotator_count,
        )
        counts = [Counter(answers.values()) for answers in self.votes_by_phrase.values()]
        return {
            "phrases": len(counts),
            "votes": sum(count.total() for count in counts),
            "percent_majority_yes": 100 * verdicts[YES] / len(counts),
            "majority_yes": verdicts[YES],
            "majority_no": verdicts[NO],
            "undecided": verdicts[NOT_SURE],
            "not_sure_votes": sum(count[NOT_SURE] for count in counts),
            "fleiss_kappa": compute_fleiss_kappa([[count[a] for a in ANSWERS] for count in counts]),
            "short_of_votes": sum(count.total() < annotator_count for count in counts),
        } | {
            f"{reason}_votes": self.uncounted_votes[reason]
            for reason in ("rejected", "blank", "repeated")
        }


def tally_votes(votes: Iterable[Vote]) -> list[VoteAggregate]:
    """Count one vote for each worker and phrase: the last."""
    aggregates: dict[str, VoteAggregate] = {}
    for phrase, sense, worker, answer in votes:
        aggregate = aggregates.get(sense) or aggregates.setdefault(sense, VoteAggregate(sense))
        answers = aggregate.votes_by_phrase.setdefault(phrase, {})
        if answer not in ANSWERS:
            aggregate.uncounted_votes[answer] += 1
            continue
        aggregate.uncounted_votes["repeated"] += worker in answers
        answers[worker] = answer
    return [aggregates[sense] for sense in sorted(aggregates)]


def compute_fleiss_kappa(table: Iterable[Sequence[int]]) -> float | None:
    """Take a row of counts by category for each item. None where kappa is undefined.

    Items may have different numbers of votes: each with two or more weighs the same.
    """
    rows = [(row, n) for row in table if (n := sum(row)) > 1]
    if not rows:
        return None
    observed = sum(sum(c * (c - 1) for c in row) / (n * (n - 1)) for row, n in rows) / len(rows)
    fractions = zip(*([count / n for count in row] for row, n in rows), strict=True)
    expected = sum((sum(category) / len(rows)) ** 2 for category in fractions)
    return (observed - expected) / (1 - expected) if expected < 1 else None


def sample_phrases(phrases: Iterable[Phrase], size: int, *, seed: int = 0) -> list[Phrase]:
    """Sample up to `size` phrases of each sense, uniformly at random."""
    senses = defaultdict(list)
    for phrase in sorted(phrases, key=lambda phrase: (phrase.sense, phrase.text)):
        senses[phrase.sense].append(phrase)
    return [
        phrase
        for group in senses.values()
        for phrase in random.Random(seed).sample(group, min(size, len(group)))
    ]


def hold_out(
    phrases: Sequence[Phrase], size: int, *, seed: int = 0
) -> tuple[list[Phrase], list[Phrase]]:
    """Return the phrases to train on, and `size` of each sense to test on."""
    for sense, count in Counter(phrase.sense for phrase in phrases).items():
        if count <= size:
            raise InputError(f"holding out {size} of {count} {sense} phrases leaves none to learn")
    test = sample_phrases(phrases, size, seed=seed)
    test_texts = {phrase.text for phrase in test}
    return [phrase for phrase in phrases if phrase.text not in test_texts], test
