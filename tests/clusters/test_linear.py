"""The parts of cluster_ner, each against a reference implementation."""

from collections import Counter
from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pycrfsuite
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from sense_ner.cluster_ner.context import BLOCK_SIZE, compute_agreement
from sense_ner.cluster_ner.crfsuite import CRFsuiteTrainer
from sense_ner.cluster_ner.decoder import LinearChainDecoder
from sense_ner.cluster_ner.features import FEATURES, FeatureSet
from sense_ner.cluster_ner.lexicon import Lexicon
from sense_ner.cluster_ner.margin import MarginPerceptronTrainer
from sense_ner.cluster_ner.model import LinearModel
from sense_ner.cluster_ner.orthography import get_word_class, get_word_shape
from sense_ner.cluster_ner.scheme import Scheme
from sense_ner.cluster_ner.tokens import read_tokens
from sense_ner.cluster_ner.trainer import TrainerConfig

NLP = spacy.blank("en")
schemes = st.sampled_from(["BIO", "BILOU"])


def make_doc(sentences):
    starts = [i == 0 for sentence in sentences for i in range(len(sentence))]
    return Doc(NLP.vocab, [word for words in sentences for word in words], sent_starts=starts)


def list_token_features(features, tokens):
    token_features = [[] for _ in range(len(tokens))]
    for group in features.iter_groups(tokens):
        for offset in group.offsets:
            for i, neighbour in enumerate(tokens.find_neighbours(offset)):
                if neighbour >= 0 and group.entries[neighbour] >= 0:
                    token_features[i] += [
                        f"{offset}:{name}" for name in group.features[group.entries[neighbour]]
                    ]
    return token_features


def test_classes_and_shapes():
    words = [
        "año",
        "96",
        "1996",
        "B2",
        "1-0",
        "1/2",
        "3,5",
        "3.5",
        "123",
        "A",
        "EU",
        "J.",
        "Él",
        "!",
    ]
    assert len(set(map(get_word_class, words))) == len(words)
    assert list(map(get_word_shape, ["London", "ÉTA-22", "a."])) == ["Xx*", "X*-d*", "x."]


def test_features_of_a_token():
    lexicons = [Lexicon({"in": "110", "Oslo": "00101"}, [2, 4]), Lexicon({"oslo": "7"})]
    doc = make_doc([["Snow", "in", "Oslo"], ["Oslo", "froze"]])
    token_features = list_token_features(FeatureSet(FEATURES, 5, lexicons), read_tokens([doc]))
    assert set(token_features[2]) >= {
        *("-2:word=snow", "0:shape=Xx*", "0:prefix=Oslo", "0:suffix=lo", "0:chars=sl"),
        *("-1:words=in Oslo", "-2:classes=capitalised lower capitalised", "0:after=froze"),
        *("0:c0=00", "0:c0=0010 capitalised", "-1:c0/2=11 00", "0:c1=7 capital", "-1:c1="),
    }
    assert not [name for name in token_features[2] if name.startswith(("1:", "2:"))]
    assert ["0:start" in names for names in token_features] == [True, False, False, True, False]


def test_capitalised_run_features():
    tokens = read_tokens([make_doc([["in", "New", "York", "City"], ["Oslo", "froze"]])])
    token_features = [
        [name.split("=")[1] for name in names if "run," in name]
        for names in list_token_features(FeatureSet(["runs"], 1), tokens)
    ]
    assert token_features == [
        [],
        *[["in", "new", "city", ""]] * 3,
        ["", "oslo", "oslo", "froze"],
        [],
    ]


def test_agreement_uses_same_name_in_same_block():
    words = ["Lugo", "a", "LUGO", "lugo", "Lugo", *["a"] * BLOCK_SIZE, "Lugo"]
    tokens = read_tokens([make_doc([words]), make_doc([["Lugo"]])])
    predicted = compute_agreement(tokens, np.arange(1.0, len(tokens) + 1)[:, None]).ravel()
    assert predicted[:5] == pytest.approx([8 / 3, 0, 6 / 3, 0, 4 / 3])
    assert not predicted[5:].any()


def test_given_sentence_boundaries_override_rules():
    raw = NLP('  The U.S. team won.  "Good." Yes\n\nNo\nway')
    own = make_doc([["One", ".", "Two"], ["Three"]])
    assert read_tokens([raw, NLP(""), own, NLP(" ")]).lengths.tolist() == [5, 4, 1, 2, 3, 1]


@given(
    schemes, st.lists(st.tuples(st.sampled_from(["O", "A", "B"]), st.integers(1, 3)), min_size=1)
)
def test_tag_encoding_round_trip(name, runs):
    tags = [
        "O" if label == "O" else f"{'I' if i else 'B'}-{label}"
        for label, size in runs
        for i in range(size)
    ]
    doc, scheme = Doc(NLP.vocab, ["w"] * len(tags), ents=tags), Scheme(name, "AB")
    encoded = scheme.encode_docs([doc], read_tokens([doc]))
    assert scheme.decode_spans(encoded) == [(e.start, e.end - 1, e.label_) for e in doc.ents]
    assert not scheme.constraints.transition_scores[encoded[:-1], encoded[1:]].any()


@given(schemes, st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 999))
def test_decoder_matches_brute_force(name, lengths, seed):
    scheme, rng, lengths = Scheme(name, "A"), np.random.default_rng(seed), np.array(lengths)
    size, (start_mask, transition_mask, end_mask) = (
        len(scheme.tags),
        map(np.isfinite, scheme.constraints),
    )
    scores, transitions = (
        rng.normal(0, 2, (n, size)).astype("float32") for n in (lengths.sum(), size)
    )
    decoder, starts = (
        LinearChainDecoder(transitions, scheme.constraints),
        lengths.cumsum() - lengths,
    )
    tags = np.zeros(len(scores), dtype=int)
    decoder.decode_tags(scores, starts, lengths, tags)
    marginals = decoder.compute_marginals(scores, starts, lengths)
    for start, length in zip(starts, lengths, strict=True):
        rows = np.arange(start, start + length)
        weights = {
            path: np.exp(
                scores[rows, path].sum() + sum(transitions[step] for step in pairwise(path))
            )
            for path in product(range(size), repeat=length)
            if start_mask[path[0]]
            and end_mask[path[-1]]
            and all(transition_mask[s] for s in pairwise(path))
        }
        assert tuple(tags[rows]) == max(weights, key=weights.get)
        expected = np.zeros((length, size))
        for path, weight in weights.items():
            expected[range(length), path] += weight / sum(weights.values())
        assert marginals[rows] == pytest.approx(expected, abs=1e-4)


sentence_lists = st.lists(st.lists(st.sampled_from("abcd"), min_size=2, max_size=4), min_size=1)


@given(st.lists(sentence_lists, min_size=1, max_size=3), st.integers(0, 999))
def test_memory_matches_sequential_decoding(docs, seed):
    scheme, rng = Scheme("BIO", "A"), np.random.default_rng(seed)
    names = [f"word={word}" for word in "abcd"] + [f"last={tag}" for tag in scheme.tags]
    weights, transitions = (rng.normal(size=(n, 3)).astype("float32") for n in (len(names), 3))
    feature, tag = np.indices(weights.shape).reshape(2, -1)
    arrays = {"feature": feature, "offset": 0 * tag, "tag": tag, "weight": weights.ravel()}
    arrays |= {"transitions": transitions, "prior": np.zeros(3, "float32")}
    model = LinearModel(FeatureSet(["word", "memory"], 1), scheme, names, arrays)

    expected = []
    for sentences in docs:
        last = {}
        for words in sentences:
            scores = np.array([weights["abcd".index(w)] + last.get(w, 0) for w in words])
            tags = np.zeros(len(words), dtype=int)
            LinearChainDecoder(transitions, scheme.constraints).decode_tags(
                scores, np.array([0]), np.array([len(words)]), tags
            )
            last |= zip(words, weights[4 + tags], strict=True)
            expected += tags.tolist()
    assert model.predict_tags(read_tokens(list(map(make_doc, docs))))[0].tolist() == expected


def test_scores_match_crfsuite(tmp_path):
    """One-token entities make every sequence valid in BIO, so the two must agree."""
    rng = np.random.default_rng(0)
    sentences = [rng.choice(["Ada", "Bo", "saw", "it", "9"], 5).tolist() for _ in range(40)]
    tokens, tags = read_tokens([make_doc(sentences)]), rng.integers(0, 2, 200)
    features = FeatureSet(["word", "shape", "bigrams"], 5, [Lexicon({"Ada": "01"}, [1, 2])])
    data, trainer_config = (
        CRFsuiteTrainer(features, Scheme("BIO", "A")),
        TrainerConfig("crf", 200, 0.0, 1.0),
    )
    data.add_batch(tokens, tags)
    predicted, probabilities = data.train_model(trainer_config).predict_tags(tokens)

    token_features, trainer = (
        list_token_features(features, tokens),
        pycrfsuite.Trainer(verbose=False),
    )
    for start in tokens.starts:
        trainer.append(token_features[start : start + 5], list(map(str, tags[start : start + 5])))
    trainer.set_params({"max_iterations": 200, "c2": 1.0, "feature.possible_transitions": True})
    trainer.train(str(tmp_path / "model"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "model"))
    for start in tokens.starts:
        reference_tags = tagger.tag(token_features[start : start + 5])
        assert predicted[start : start + 5].tolist() == list(map(int, reference_tags))
        marginals = [tagger.marginal(tag, i) for i, tag in enumerate(reference_tags)]
        assert probabilities[start : start + 5] == pytest.approx(marginals, abs=1e-3)


def test_margin_perceptron_matches_brute_force(monkeypatch):
    rng, scheme = np.random.default_rng(1), Scheme("BIO", "A")
    features = FeatureSet(["word", "bigrams"], 3, [Lexicon({"Ada": "01"}, [1, 2])])
    data, sentences = MarginPerceptronTrainer(features, scheme), []
    for _ in range(2):
        tokens = read_tokens(
            [make_doc([rng.choice(["Ada", "Bo", "saw"], 3).tolist() for _ in "abc"])]
        )
        tags = np.array([1, 2, 0, 0, 1, 1, 0, 0, 1])
        data.add_batch(tokens, tags)
        token_features = list_token_features(features, tokens)
        sentences += [
            (token_features[start : start + 3], tuple(tags[start : start + 3]))
            for start in tokens.starts
        ]
    in_order = SimpleNamespace(random=rng.random, permutation=np.array)
    monkeypatch.setattr(np.random, "default_rng", lambda seed: in_order)
    model = data.train_model(TrainerConfig("margin", 3, 0, 0))

    def count_features(token_features, path):
        return Counter(
            [(f, tag) for names, tag in zip(token_features, path, strict=True) for f in names]
        )

    margin = np.mean([len(names) for token_features, _ in sentences for names in token_features])
    valid = [p for p in product(range(3), repeat=3) if (0, 2) not in pairwise((0, *p))]
    weights, total = Counter(), Counter()
    for token_features, gold in sentences * 3:
        phi = {
            path: count_features(token_features, path) + Counter(pairwise(path)) for path in valid
        }
        scores = {
            path: sum(weights[key] * n for key, n in phi[path].items())
            + margin * np.not_equal(path, gold).sum()
            for path in valid
        }
        predicted = min(valid, key=lambda path: (-round(scores[path], 3), path[::-1]))
        weights.update(phi[gold])
        weights.subtract(phi[predicted])
        total.update(weights)

    names, arrays = model.to_dict()["names"], model.arrays
    rows = zip(*(arrays[key] for key in ("offset", "feature", "tag", "weight")), strict=True)
    trained_weights = {(f"{offset}:{names[i]}", tag): weight for offset, i, tag, weight in rows}
    trained_weights |= dict(np.ndenumerate(arrays["transitions"]))
    keys = list(trained_weights.keys() | total.keys())
    actual, expected = (
        np.array([side.get(key, 0) for key in keys]) for side in (trained_weights, total)
    )
    assert actual / abs(actual).max() == pytest.approx(expected / abs(expected).max(), abs=1e-5)
