"""Expanding the voted phrases with similar harvested phrases (section 3.3)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..files.errors import InputError
from ..files.phrases import YES, Phrase
from ..models.vectors import WordVectors
from ..text.segmenter import get_segmenter
from .harvest import merge_phrases

ALPHA = 0.4
"""For the vectors of en_sense_ner. docs/paper.md has the sweep."""

_BATCH_SIZE = 4096
_COSINE_TOLERANCE = 1e-6


@dataclass
class Mixture:
    """The voted phrases of one sense, and the harvested phrases that were added."""

    sense: str
    voted: list[Phrase]
    added: list[Phrase] = field(default_factory=list)
    dissimilar_count: int = 0
    no_vector: list[str] = field(default_factory=list)
    """Accepted and harvested phrases with no known word, which are neither seeds nor added."""

    @property
    def phrases(self) -> list[Phrase]:
        return self.voted + self.added


class PhraseVectors:
    """The mean of a phrase's known word vectors, with unit norm. Zero if no word is known."""

    def __init__(self, vectors: WordVectors) -> None:
        # Punctuation marks have vectors, but "'" in "horses' hoofs" carries no meaning.
        self._word_to_index = {w: i for i, w in enumerate(vectors.words) if w[:1].isalnum()}
        self._table = vectors.table

    def __call__(self, phrases: Sequence[Phrase]) -> NDArray[np.float32]:
        word_to_index = self._word_to_index
        segmentation = get_segmenter().segment_texts([phrase.text for phrase in phrases])
        word_types, word_ids = segmentation.batch.word_types, segmentation.batch.word_ids.tolist()
        indices = np.array([word_to_index.get(word_types[i], -1) for i in word_ids], np.int64)
        known = np.flatnonzero(indices >= 0)
        sums = np.zeros((len(phrases), self._table.shape[1]), dtype=np.float32)
        np.add.at(sums, segmentation.find_texts(known), self._table[indices[known]])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)


def mix(
    voted: Iterable[Phrase],
    harvested: Iterable[Phrase],
    vectors: WordVectors,
    *,
    alpha: float | Mapping[str, float] = ALPHA,
    test: Iterable[Phrase] = (),
) -> list[Mixture]:
    """Add each harvested phrase whose cosine to an accepted phrase of its sense is at least alpha.

    A phrase with a vote keeps its verdict. A test phrase, of any sense, is excluded.
    """
    test_texts = {phrase.text for phrase in test}
    harvested_by_key = {
        phrase.key: phrase for phrase in merge_phrases(harvested) if phrase.text not in test_texts
    }
    voted_phrases = [
        replace(harvested_by_key.pop(phrase.key, phrase), verdict=phrase.verdict or YES)
        for phrase in {
            phrase.key: phrase for phrase in voted if phrase.text not in test_texts
        }.values()
    ]
    senses = sorted({phrase.sense for phrase in voted_phrases})
    if unvoted := {phrase.sense for phrase in harvested_by_key.values()}.difference(senses):
        raise InputError(f"{min(unvoted)} has no votes. The votes are on: {', '.join(senses)}")
    alphas = alpha if isinstance(alpha, Mapping) else dict.fromkeys(senses, alpha)
    if unknown := set(alphas).difference(senses):
        raise InputError(f"alpha is given for {min(unknown)}, but the senses are {senses}")

    embed = PhraseVectors(vectors)
    mixtures = [Mixture(sense, [p for p in voted_phrases if p.sense == sense]) for sense in senses]
    for mixture in mixtures:
        candidates = [
            phrase for phrase in harvested_by_key.values() if phrase.sense == mixture.sense
        ]
        _add_similar_phrases(mixture, candidates, embed, alphas.get(mixture.sense, ALPHA))
    return mixtures


def _add_similar_phrases(
    mixture: Mixture, candidates: list[Phrase], embed: PhraseVectors, alpha: float
) -> None:
    accepted = [phrase for phrase in mixture.voted if phrase.verdict == YES]
    seeds = embed(accepted)
    known = np.count_nonzero(seeds, axis=1) > 0
    mixture.no_vector += [phrase.text for phrase in compress(accepted, ~known)]
    seeds = seeds[known]
    for first in range(0, len(candidates), _BATCH_SIZE):
        batch = candidates[first : first + _BATCH_SIZE]
        table = embed(batch)
        similar_mask = (table @ seeds.T).max(axis=1, initial=-np.inf) >= alpha - _COSINE_TOLERANCE
        known = np.count_nonzero(table, axis=1) > 0
        for phrase, has_vector, is_similar in zip(batch, known, similar_mask, strict=True):
            if not has_vector:
                mixture.no_vector.append(phrase.text)
            elif is_similar:
                mixture.added.append(Phrase(*phrase.key, phrase.count, phrase.examples, YES))
            else:
                mixture.dissimilar_count += 1
