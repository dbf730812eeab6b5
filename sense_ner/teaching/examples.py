"""Reading and validating the labelled texts that a pipeline is taught from."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..files.documents import Document
from ..files.errors import InputError
from ..files.labelled import LabelledText
from ..files.phrases import YES
from ..files.votes import read_votes
from ..labelling.majority import tally_votes
from ..labelling.patterns import read_patterns
from ..labelling.weak_labels import Recipe, label_corpus

MIN_MENTIONS = 10
"""The minimum number of mentions of the labels of one component."""
MIN_LABEL_MENTIONS = 3
"""The minimum number of mentions of each new label."""

type TextGroups = list[list[LabelledText]]
"""The labelled texts of each file."""


def label_with_votes(
    documents: Iterable[Document],
    patterns_path: Path,
    vote_paths: Sequence[Path],
    labelled: Sequence[LabelledText],
) -> list[LabelledText]:
    """Label the corpus sentences that contain a voted phrase."""
    patterns = read_patterns(patterns_path)
    tallies = tally_votes(vote for path in vote_paths for vote in read_votes(path))
    phrases = [phrase for tally in tallies for phrase in tally.phrases]
    accepted_labels = {phrase.sense for phrase in phrases if phrase.verdict == YES}
    if absent := {pattern.label for pattern in patterns} - accepted_labels:
        raise InputError(f"{min(absent)} has patterns, but the votes accept no phrase for it")
    recipe = Recipe(per_phrase=20, bare=False, negatives=0.3)
    texts = label_corpus(documents, patterns, phrases, recipe, labelled=labelled)
    if absent := accepted_labels.difference(count_mentions([*labelled, *texts])):
        raise InputError(
            f"{min(absent)} has no example: no accepted phrase follows a pattern in the corpus"
        )
    return texts


def count_mentions(texts: Iterable[LabelledText]) -> Counter[str]:
    """Count the mentions of each label. A repeated text counts once."""
    mentions = {(text.text, *span[:3]) for text in texts for span in text.spans or ()}
    return Counter(label for *_, label in sorted(mentions))


def normalize_labels(groups: TextGroups, known_labels: Collection[str]) -> TextGroups:
    """Give labels that differ only in case one spelling: the known one, or the most frequent."""
    counts = count_mentions(text for texts in groups for text in texts)
    spellings = {label.casefold(): label for label, _ in counts.most_common()[::-1]}
    spellings |= {label.casefold(): label for label in known_labels}

    def normalize_text(text: LabelledText) -> LabelledText:
        spans = [s._replace(label=spellings[s.label.casefold()]) for s in text.spans or ()]
        return replace(text, spans=spans)

    return [list(map(normalize_text, texts)) for texts in groups]


def select_texts(groups: TextGroups, labels: Collection[str]) -> list[LabelledText]:
    """Return the texts that are annotated for `labels`. Of repeated texts, the last one counts.

    A file that has only other labels is no evidence that these are absent from its texts.
    """
    selected: dict[str, LabelledText] = {}
    for texts in groups:
        counts = count_mentions(texts)
        if not counts or not counts.keys().isdisjoint(labels):
            selected |= {text.text: text for text in texts}
    return list(selected.values())


def check_mention_counts(counts: Counter[str], labels: Sequence[str], *, is_new: bool) -> None:
    """Raise InputError if `labels`, which one component tags, have too few mentions."""
    present = [label for label in labels if counts[label]]
    if (total := sum(counts[label] for label in present)) < MIN_MENTIONS:
        raise InputError(
            f"too few labels: {total} {'mention' if total == 1 else 'mentions'} of "
            f"{', '.join(present)}, and teaching needs at least {MIN_MENTIONS}. "
            "Label more sentences, or remove the label if it is a mistake"
        )
    if is_new and counts[rarest := min(labels, key=counts.__getitem__)] < MIN_LABEL_MENTIONS:
        raise InputError(
            f"too few labels: {counts[rarest]} of {rarest}, and each new label needs at least "
            f"{MIN_LABEL_MENTIONS} mentions. Label more, or correct the label if it is misspelled"
        )
