"""The PyTorch modules, against plain versions of what they compute."""

from dataclasses import replace
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from sense_ner.layers.attribute_head import AttributeHead, MentionContexts
from sense_ner.layers.cache import WordEncodingCache
from sense_ner.layers.dropout import apply_dropout
from sense_ner.layers.encoder import NetworkConfig, WindowLSTMEncoder
from sense_ner.layers.recurrence import OutputRecurrence, TeacherForcedRecurrence
from sense_ner.layers.sentence import SentenceEncoder
from sense_ner.layers.window import WindowEncoder

CONFIG = NetworkConfig(
    word_width=8,
    tuned_width=4,
    char_width=4,
    window_size=3,
    window_width=4,
    sentence_depth=2,
    sentence_width=4,
    output_recurrence=True,
    gate_width=4,
)
lengths = st.lists(st.integers(1, 60), min_size=1, max_size=8).map(torch.tensor)


def build_encoder(config=CONFIG):
    torch.manual_seed(0)
    table = torch.randint(-99, 99, (10, 6), dtype=torch.int8)
    return WindowLSTMEncoder(config, table, tuned_count=5), (
        torch.arange(10),
        torch.randint(256, (10, 14)),
    )


@given(lengths)
def test_encoding_does_not_depend_on_batching(lengths):
    encoder, types = build_encoder()
    word_ids = torch.randint(10, (int(lengths.sum()),))
    parts = [encoder(*types, s, torch.tensor([len(s)])) for s in word_ids.split(lengths.tolist())]
    batched = encoder(*types, word_ids, lengths)
    for name in "states", "word_vectors", "filter_logits":
        torch.testing.assert_close(
            getattr(batched, name), torch.cat([getattr(p, name) for p in parts])
        )


@given(lengths)
def test_attribute_logits_do_not_depend_on_batching(lengths):
    torch.manual_seed(0)
    head = AttributeHead(6, torch.ones(2, 3, dtype=torch.bool), span_count=2, width=4, depth=1)
    features = torch.randn(int(lengths.sum()), 6).tensor_split([4], dim=1)
    contexts = torch.stack(
        [lengths.cumsum(0) - lengths, lengths, lengths // 2, lengths // 2 + 1, lengths % 2]
    )
    batched = head(*features, MentionContexts(*contexts))
    for index, length in enumerate(lengths):
        single = head(*features, MentionContexts(*contexts[:, index : index + 1]))
        torch.testing.assert_close(batched.classes[index], single.classes[0])
        torch.testing.assert_close(batched.span_ends[index, :, : length + 1], single.span_ends[0])


@given(st.lists(st.lists(st.integers(0, 9), min_size=1), max_size=4))
def test_word_cache_matches_the_encoder(batches):
    encoder, (_, table) = build_encoder()
    cache = WordEncodingCache(encoder.words)
    for ids in map(torch.tensor, batches):
        # Id 0 is every unknown word, whatever its bytes.
        word_bytes = torch.where(ids[:, None] > 0, table[ids], torch.randint(256, (len(ids), 14)))
        with torch.inference_mode():
            torch.testing.assert_close(cache(ids, word_bytes), encoder.words(ids, word_bytes, 0.0))


def test_filter_skips_sentences_and_does_not_change_the_others():
    encoder, types = build_encoder()
    word_ids, lengths = torch.arange(10), torch.tensor([3, 1, 4, 2])
    full = encoder(*types, word_ids, lengths)
    threshold = full.filter_logits.sigmoid().mean().item()
    is_selected = (full.filter_logits.sigmoid() >= threshold).repeat_interleave(lengths)
    assert 0 < is_selected.sum() < 10
    filtered = encoder(*types, word_ids, lengths, skip_below=threshold)
    torch.testing.assert_close(filtered.states, full.states[is_selected])


@given(st.lists(st.integers(1, 20), min_size=1, max_size=150))
def test_the_sentence_encoder_is_a_bidirectional_lstm_over_each_sentence(lengths):
    module, reference = SentenceEncoder(3, 4, depth=2), nn.LSTM(3, 4, 2, bidirectional=True)
    for name, weight in reference.named_parameters():
        kind, suffix = name.rsplit("_l", 1)
        data = getattr(module.layers[int(suffix[0])], f"{kind}_l0{suffix[1:]}").data
        weight.data = data[:, :-1] if kind == "weight_ih" else data
    words = torch.randn(sum(lengths), 3) * 5
    expected = torch.cat([reference(sentence)[0] for sentence in words.split(lengths)])
    actual = module(words, torch.arange(len(words)), torch.tensor(lengths), 0.0)
    torch.testing.assert_close(actual, expected)


def test_the_window_encoder_is_an_lstm_over_each_window():
    module, reference = WindowEncoder(3, 4, size=3), nn.LSTM(3, 4)

    def reorder_gates(weight):
        input_gate, forget_gate, output_gate, candidate = weight.data.chunk(4)
        return torch.cat([input_gate, forget_gate, candidate / 2, output_gate])

    reference.weight_ih_l0.data = reorder_gates(module.input.weight)
    reference.weight_hh_l0.data = reorder_gates(module.recurrent.weight)
    reference.bias_ih_l0.data = reorder_gates(module.input.bias)
    reference.bias_hh_l0.data.zero_()
    words = torch.randn(4, 3)
    padded = nn.functional.pad(words, (0, 0, 1, 1))
    expected = torch.stack([reference(padded[i : i + 3])[0][-1] for i in range(4)])
    torch.testing.assert_close(
        module(module.project_types(words), torch.arange(4), torch.tensor([4])), expected
    )


def test_gradients_flow_through_the_previous_output_within_a_sentence():
    recurrence, scores = OutputRecurrence(3), torch.randn(5, 3, requires_grad=True)
    result = recurrence(scores, torch.tensor([3, 2]))
    expected = scores[1] + scores[0].softmax(0) @ recurrence.weight
    torch.testing.assert_close(result[1], expected.log_softmax(0))
    result[2, 2].backward()
    assert scores.grad.any(dim=1).tolist() == [True, True, True, False, False]


def test_forced_recurrence_tags_with_the_marginals_of_what_it_learns():
    torch.manual_seed(0)
    recurrence, scores, lengths = (
        TeacherForcedRecurrence(3),
        torch.randn(5, 3),
        torch.tensor([2, 3]),
    )
    expected = torch.zeros(5, 3)
    for path in product(range(3), repeat=5):
        gold_tags = torch.eye(3)[list(path)]
        expected += gold_tags * (gold_tags * recurrence(scores, lengths, gold_tags)).sum().exp()
    torch.testing.assert_close(recurrence(scores, lengths).exp(), expected)


@pytest.mark.parametrize(
    "changes", [{}, {"char_width": 0}, {"sentence_depth": 0}, {"gate_width": 0}]
)
def test_every_weight_of_every_variant_gets_a_gradient(changes):
    encoder, types = build_encoder(replace(CONFIG, **changes))
    encoding = encoder(*types, torch.arange(10), torch.tensor([10]), dropout=0.1)
    (encoding.states.sum() + encoding.filter_logits.sigmoid().sum()).backward()
    assert [name for name, weight in encoder.named_parameters() if not weight.grad.any()] == []


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    dropped = apply_dropout(torch.ones(8, 10_000), 0.25)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
