"""Spelling noise for training sentences."""

import re
from collections.abc import Callable

import numpy as np

from ..text.batch import SentenceBatch

_OCR_CONFUSIONS = "e:c e:o c:e h:b b:h n:u u:n l:i i:l t:l a:n m:rn o:n s:a r:t f:t"


def add_spelling_noise(
    batch: SentenceBatch, rate: float, rng: np.random.Generator
) -> SentenceBatch:
    """Damage a fraction `rate` of the sentences in each of three ways. Word counts do not change.

    The ways are a long s read as f, early modern spelling, and OCR confusions of letters.
    """

    def confuse_letter(word: str) -> str:
        pairs = [pair.split(":") for pair in _OCR_CONFUSIONS.split() if pair[0] in word]
        old, new = pairs[rng.integers(len(pairs))] if pairs else ("", "")
        return word.replace(old, new, 1)

    def archaize_word(word: str) -> str:
        word = re.sub(r"(?<=.)v", "u", re.sub(r"(?<=[aeo])i", "y", word))
        return re.sub(r"(?<=..[dklmnpt])$", "e", re.sub(r"(?<=[^aeiou])y$", "ie", word))

    damages: list[tuple[Callable[[str], str], float]] = [
        (lambda word: re.sub(r"s(?=.)", "f", word), 0.9),
        (archaize_word, 0.5),
        (confuse_letter, 0.15),
    ]
    word_types, word_ids = list(batch.word_types), batch.word_ids.copy()
    kinds = np.repeat(rng.random(len(batch.sentence_lengths)) // rate, batch.sentence_lengths)
    for kind, (damage_word, word_rate) in enumerate(damages):
        indices = np.flatnonzero((kinds == kind) & (rng.random(len(kinds)) < word_rate))
        type_ids, inverse = np.unique(word_ids[indices], return_inverse=True)
        word_ids[indices] = len(word_types) + inverse
        originals = [word_types[type_id] for type_id in type_ids.tolist()]
        word_types += [damage_word(word) if word.isalpha() else word for word in originals]
    noisy = SentenceBatch.from_word_ids(word_types, word_ids, batch.sentence_lengths)
    # Merges the types that are now spelled alike.
    return SentenceBatch.from_batches([noisy])
