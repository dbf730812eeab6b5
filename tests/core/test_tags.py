"""The BIO scheme, the loss and the scorer."""

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from sense_ner.models.loss import compute_filter_loss
from sense_ner.models.targets import AttributeSchema
from sense_ner.pipeline.gold import encode_gold_docs, set_soft_targets
from sense_ner.pipeline.scorer import score_mentions
from sense_ner.text.bio import decode_spans

VOCAB = spacy.blank("en").vocab
LABELS = ["A", "B"]


def make_doc(tags, words=None):
    return Doc(VOCAB, words=words or ["w"] * len(tags), ents=tags)


def encode_docs(*docs, labels=LABELS):
    return encode_gold_docs(docs, "en", labels, AttributeSchema()).tags


def decode_probabilities(probs, lengths, threshold):
    return decode_spans(np.log(probs.astype("f") + 1e-12), np.array(lengths), threshold)


runs = st.lists(
    st.tuples(st.sampled_from(["", *LABELS]), st.integers(1, 4)), min_size=1, max_size=20
)


@given(runs)
def test_tags_decode_to_the_spans_they_came_from(runs):
    doc = make_doc([f"{'BI'[i > 0]}-{x}" if x else "O" for x, size in runs for i in range(size)])
    spans = decode_probabilities(encode_docs(doc), [len(doc)], 0.5)
    assert [m[:3] for m in spans] == [(e.start, e.end, LABELS.index(e.label_)) for e in doc.ents]


@given(st.lists(st.integers(1, 8), min_size=1, max_size=5), st.integers(0, 999), st.floats(0, 1))
def test_any_probabilities_decode_to_valid_spans(lengths, seed, threshold):
    probs = np.random.default_rng(seed).dirichlet([0.3] * 5, sum(lengths))
    spans = decode_probabilities(probs, lengths, threshold)
    sentence = np.repeat(range(len(lengths)), lengths)
    covered = [i for m in spans for i in range(m.start, m.end)]
    assert covered == sorted(set(covered))
    assert all(sentence[m.start] == sentence[m.end - 1] for m in spans)
    assert all(threshold <= m.score <= 1 for m in spans)
    assert set(spans) <= set(decode_probabilities(probs, lengths, threshold / 2))


def test_score_adds_a_third_of_the_overlap_probability():
    # Word 0 alone is a mention with probability 0.3, and words 0 and 1 are with probability 0.6.
    probs = np.array([[0.1, 0.9, 0, 0, 0], [0.4, 0, 0.6, 0, 0], [1, 0, 0, 0, 0]])
    assert decode_probabilities(probs, [3], 0.5) == [(0, 2, 0, pytest.approx(0.6 + 0.3 / 3))]
    # No span continues across a sentence boundary.
    assert [m[:2] for m in decode_probabilities(probs, [1, 2], 0.5)] == [(0, 1), (1, 2)]


def test_gold_tags_follow_words_and_sentences():
    doc = make_doc(["B-A", "I-A", "I-A", "B-X", None], ["a/b", ".", "c", "d", "e"])
    assert encode_docs(doc).argmax(axis=1).tolist()[:-1] == [1, 2, 2, 2, 1, 0]
    assert not encode_docs(doc)[-1].any()


def test_soft_targets_replace_entities_and_a_token_begins_once():
    hard, soft = make_doc(["B-B"]), make_doc(["O", "O"], ["a/b", "c"])
    set_soft_targets(soft, LABELS, np.array([[0.25, 0.75, 0, 0, 0], [1, 0, 0, 0, 0]]))
    assert encode_docs(hard, soft)[:, :4].tolist() == [
        [0, 0, 0, 1],
        [0.25, 0.75, 0, 0],
        [0.25, 0, 0.75, 0],
        [0.25, 0, 0.75, 0],
        [1, 0, 0, 0],
    ]
    with pytest.raises(ValueError, match="soft targets"):
        encode_docs(hard, soft, labels=LABELS[::-1])


def test_filter_has_no_gradient_on_a_partly_unlabelled_sentence():
    tags = torch.tensor(encode_docs(make_doc([None, "O"]), make_doc(["O", "O"]))).float()
    logits = torch.zeros(2, requires_grad=True)
    compute_filter_loss(logits, tags, torch.tensor([2, 2])).backward()
    assert logits.grad[0] == 0 < logits.grad[1]


def test_overlap_matches_each_span_once_and_by_label():
    gold = make_doc(["B-A", "I-A", "I-A", "B-B", "B-B"])
    scores = score_mentions([Example(make_doc(["B-A", "O", "B-A", "B-A", "B-B"]), gold)])
    assert (scores["ents_p"], scores["ents_overlap_p"]) == pytest.approx((1 / 4, 2 / 4))
    assert scores["ents_overlap_r"] == pytest.approx(2 / 3)
    assert scores["ents_overlap_per_type"]["B"]["r"] == pytest.approx(1 / 2)


def test_a_prediction_on_missing_tokens_is_not_an_error():
    scores = score_mentions([Example(make_doc(["B-A", "O", "B-A"]), make_doc(["B-A", "O", None]))])
    assert scores["ents_p"] == scores["ents_overlap_p"] == pytest.approx(1)
