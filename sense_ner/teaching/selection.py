"""Active learning: choosing sentences on which a tagger is uncertain, and which differ."""

import numpy as np
from torch.nn import functional

from ..models.tagger import Tagger
from ..text.batch import Ints, SentenceBatch
from .networks import predict_mean_tags
from .relevance import get_pretrained_vectors, get_vocab_ids

MIN_WORDS, MAX_WORDS = 4, 60
"""Other sentences come last: they have too little context, or take too long to label."""
_REPETITION_PENALTY = 0.6


def select_sentences(tagger: Tagger, sentences: SentenceBatch, size: int) -> Ints:
    """Return the indices of up to `size` sentences, the most useful first.

    A sentence's utility is the entropy of its most uncertain word's tag. Each selection lowers the
    utility of the sentences whose most uncertain word has a similar vector.
    """
    tags = predict_mean_tags([tagger], sentences)
    entropies = -(tags * np.log(tags.clip(1e-9))).sum(axis=1)
    lengths = sentences.sentence_lengths
    by_entropy = np.lexsort((-entropies, np.repeat(np.arange(len(lengths)), lengths)))
    uncertain_words = by_entropy[sentences.sentence_starts]
    vocab_ids = get_vocab_ids(tagger, sentences)[uncertain_words]
    vectors = functional.normalize(get_pretrained_vectors(tagger)[vocab_ids].float()).numpy()
    utilities = np.log(entropies[uncertain_words].clip(1e-9))
    utilities[(lengths < MIN_WORDS) | (lengths > MAX_WORDS)] -= 1e4
    selected = []
    for _ in range(min(size, len(lengths))):
        selected.append(index := int(utilities.argmax()))
        similarities = np.where(vocab_ids == vocab_ids[index], 1, vectors @ vectors[index])
        utilities += np.log1p(-_REPETITION_PENALTY * similarities.clip(0, 1) ** 4)
        utilities[index] = -np.inf
    return np.array(selected, np.int64)
