"""A logistic regression on word vectors, which predicts whether a word is in or near a mention.

It selects the corpus sentences to self-train on, and the sentences that are safe negatives.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..layers.encoder import WindowLSTMEncoder
from ..models.tagger import Tagger
from ..models.targets import LabelledBatch
from ..text.batch import Floats, Ints, SentenceBatch

BACKGROUND_WORD_COUNT = 6000
"""The total weight of the general words that are added as negatives."""


@dataclass(frozen=True)
class RelevanceModel:
    tagger: Tagger
    word_logits: Floats
    """One for each row of the tagger's vocabulary."""

    def score_sentences(self, batch: SentenceBatch) -> Floats:
        """Return the highest logit of each sentence."""
        logits = self.word_logits[get_vocab_ids(self.tagger, batch)]
        return np.maximum.reduceat(logits, batch.sentence_starts)


def fit_relevance(tagger: Tagger, data: LabelledBatch, background: SentenceBatch) -> RelevanceModel:
    """Positives are the words of `data` in or next to a mention."""
    vectors = functional.normalize(get_pretrained_vectors(tagger).float())
    is_inside = data.tags[:, 1:].sum(axis=1) > 0.5
    is_positive = np.convolve(is_inside, np.ones(3), "same") > 0
    vocab_ids = get_vocab_ids(tagger, data.sentences)

    def count_ids(ids: Ints) -> Tensor:
        return torch.from_numpy(np.bincount(ids, minlength=len(vectors))).float()

    positives = count_ids(vocab_ids[is_positive])
    negatives = count_ids(vocab_ids[~is_positive & data.tags.any(axis=1)])
    general = count_ids(get_vocab_ids(tagger, background))
    negatives += general * BACKGROUND_WORD_COUNT / general.sum()
    is_seen = positives + negatives > 0
    inputs, positives, negatives = vectors[is_seen], positives[is_seen], negatives[is_seen]
    weights = torch.zeros(vectors.shape[1] + 1, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def compute_loss() -> Tensor:
        optimizer.zero_grad()
        logits = inputs @ weights[:-1] + weights[-1]
        loss = positives @ functional.softplus(-logits) + negatives @ functional.softplus(logits)
        loss = loss + weights[:-1].square().sum() / 2
        loss.backward()
        return loss

    optimizer.step(compute_loss)
    return RelevanceModel(tagger, (vectors @ weights[:-1] + weights[-1]).detach().numpy())


def get_pretrained_vectors(tagger: Tagger) -> Tensor:
    """Return the int8 table, whose row 0 is the unknown word."""
    encoder = tagger.network.encoder
    assert isinstance(encoder, WindowLSTMEncoder)
    return encoder.words.pretrained.cpu()


def get_vocab_ids(tagger: Tagger, batch: SentenceBatch) -> Ints:
    return tagger.featurizer.convert_batch(batch)[0][batch.word_ids]
