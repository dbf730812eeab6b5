"""Each algorithm against its objective, computed by brute force on a tiny corpus."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from sense_ner.cluster_ner.induction import corpus as corpus_module
from sense_ner.cluster_ner.induction.brown import induce_brown_clusters
from sense_ner.cluster_ner.induction.character_hmm import STATE_COUNT, CharacterHMMs
from sense_ner.cluster_ner.induction.clark import (
    ExchangeAlgorithm,
    estimate_class_count,
    induce_clark_clusters,
)
from sense_ner.cluster_ner.induction.corpus import RARE, read_corpus
from sense_ner.cluster_ner.induction.kmeans import cluster_vectors, drop_case_duplicates
from sense_ner.files.errors import InputError

NLP = spacy.blank("en")


def make_corpus(*texts, lowercase=False, min_count=1, **options):
    return read_corpus(texts, NLP, lowercase=lowercase, min_count=min_count, **options)


def make_random_corpus(seed):
    rng = random.Random(seed)
    words = [first + second for first, second in product("bdk", "aiou")]
    weights = [1 / (rank + 2) for rank in range(len(words))]
    lines = [" ".join(rng.choices(words, weights, k=rng.randint(2, 20))) for _ in range(60)]
    return make_corpus(*lines, "ba once ba twice", min_count=2)


def list_bigrams(corpus):
    pairs = zip(pairwise(corpus.tokens.tolist()), corpus.ends, strict=False)
    return Counter(pair for pair, ends in pairs if not ends)


def compute_mutual_information(corpus, pairs, classes):
    class_by_word = {word: members for members in classes for word in members}
    joint = Counter()
    for (a, b), count in pairs.items():
        if a in class_by_word and b in class_by_word:
            joint[class_by_word[a], class_by_word[b]] += count
    size = {members: sum(corpus.counts[word] for word in members) for members in classes}
    return sum(n * math.log(n / (size[a] * size[b])) for (a, b), n in joint.items())


@pytest.mark.parametrize("seed, size", [(0, 2), (1, 4), (2, 5), (3, 7), (4, 50)])
def test_brown_matches_brute_force(seed, size):
    corpus = make_random_corpus(seed)
    pairs = list_bigrams(corpus)

    def merge_best(classes):
        options = [classes - {a, b} | {a | b} for a, b in combinations(classes, 2)]
        return max(options, key=lambda option: compute_mutual_information(corpus, pairs, option))

    classes = set()
    for word in range(len(corpus.words)):
        classes.add(frozenset([word]))
        if len(classes) > size:
            classes = merge_best(classes)
    nodes = set(classes)
    while len(classes) > 1:
        classes = merge_best(classes)
        nodes |= classes

    paths = induce_brown_clusters(corpus, size)
    prefixes = {path[:depth] for path in paths for depth in range(len(path) + 1)}
    assert nodes == {
        frozenset(word for word, path in enumerate(paths) if path.startswith(prefix))
        for prefix in prefixes
    }


def compute_spelling_probability(models, word, k):
    """Sum over every path of states."""
    letters, total = models.letters[models.starts[word] : models.starts[word + 1]], 0.0
    for states in product(range(STATE_COUNT), repeat=len(letters)):
        moves = [
            models.transitions[a, b, k] for a, b in pairwise([STATE_COUNT, *states, STATE_COUNT])
        ]
        emits = [models.emissions[c, state, k] for c, state in zip(letters, states, strict=True)]
        total += math.prod(moves + emits)
    return total


@pytest.mark.parametrize("seed", range(3))
def test_clark_moves_each_word_to_the_best_class(seed):
    corpus, size = make_random_corpus(seed), 4
    pairs, exchange = list_bigrams(corpus), ExchangeAlgorithm(corpus, size, seed)

    def compute_objective(classes, word):
        joint, unigrams = Counter(), Counter(classes[token] for token in corpus.tokens)
        for (a, b), count in pairs.items():
            joint[classes[a], classes[b]] += count
        return (
            sum(n * math.log(n) for n in joint.values())
            - 2 * sum(n * math.log(n) for n in unigrams.values())
            + math.log(compute_spelling_probability(exchange.spelling, word, classes[word]))
        )

    moves = 0
    for _ in range(2):
        exchange.spelling.update_parameters(exchange.classes)
        for word in range(len(corpus.words)):
            before = exchange.classes.tolist()
            options = [[*before[:word], k, *before[word + 1 :]] for k in range(size)]
            best = max(options, key=lambda option: compute_objective(option, word))
            moves += exchange.reassign_word(word)
            is_singleton = before[:-1].count(before[word]) == 1
            assert exchange.classes.tolist() == (before if is_singleton else best)
    assert moves and exchange.classes[RARE] == size - 1


def test_character_hmms_fit_their_classes():
    words = ["walking", "talking", "singing", "1984", "2001", "1066", "x" * 500]
    classes = np.array([0, 0, 0, 1, 1, 1, 2])
    models, likelihoods = CharacterHMMs(words, 3, np.random.default_rng(0)), []
    for _ in range(6):
        models.update_parameters(classes)
        likelihoods.append(
            sum(models.compute_log_probabilities(i)[k] for i, k in enumerate(classes))
        )
    assert likelihoods == sorted(likelihoods)
    assert [
        models.compute_log_probabilities(i).argmax() for i in range(len(words))
    ] == classes.tolist()


def test_clark_is_repeatable_and_takes_its_size_from_the_corpus():
    corpus = make_random_corpus(0)
    assert induce_clark_clusters(corpus, 3).tolist() == induce_clark_clusters(corpus, 3).tolist()
    assert estimate_class_count(make_corpus("a b " * 500)) == 10


@pytest.mark.parametrize("seed", range(3))
def test_kmeans_reaches_the_best_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    points = (np.repeat(np.eye(2, 5), 4, axis=0) + rng.normal(0, 0.1, (8, 5))).astype("float32")
    unit = points / np.linalg.norm(points, axis=1, keepdims=True)

    def sum_cosines(classes):
        return sum(np.linalg.norm(unit[np.array(classes) == k].sum(axis=0)) for k in (0, 1))

    best = max(map(sum_cosines, product((0, 1), repeat=8)))
    assert sum_cosines(cluster_vectors(points, 2, seed=seed)) == pytest.approx(best)


def test_kmeans_reseeds_empty_class():
    points = np.array([[1, 0]] * 30 + [[0, 1], [-1, 0]], dtype="float32")
    assert len(set(cluster_vectors(points, 3).tolist())) == 3


def test_kmeans_counts_equal_vectors_once():
    points = np.random.default_rng(0).normal(size=(30, 4)).astype("float32")
    rows = [*range(30), *[7] * 200, 3]
    assert cluster_vectors(points[rows], 4).tolist() == cluster_vectors(points, 4)[rows].tolist()


def test_only_identical_case_variants_are_dropped():
    words = ["bush", "Bush", "BUSH", "Paris"]
    table = np.array([[1, 0], [0, 1], [1, 0], [1, 0]], dtype="float32")
    assert drop_case_duplicates(words, table)[0] == ["bush", "Bush", "Paris"]


def test_corpus_has_sentences_without_punctuation():
    text = 'Mr. Lee can\'t\r\nsing, "sadly". He left\r\n\r\nNO WAY 22'
    sentences = [["Mr.", "Lee", "ca", "n't", "sing", "sadly"], ["He", "left"]]
    assert list(make_corpus(text, max_capitals=0.3)) == sentences
    assert list(make_corpus(text, lowercase=True))[-1] == ["no", "way", "22"]


def test_a_script_without_case_is_kept():
    assert list(make_corpus("שלום עולם", max_capitals=0.1)) == [["שלום", "עולם"]]


@given(
    st.lists(st.sampled_from(["a", "cat's", "(dog)", "cannot", "3km", "e-mail", "é"]), min_size=9)
)
def test_corpus_has_the_tokenizers_words(chunks):
    text = " ".join(["x", "y", *chunks])
    expected = [token.text for token in NLP(text) if token.text[0] not in "'()-"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus_module, "_BLOCK_SIZE", 4)
        assert [word for sentence in make_corpus(text) for word in sentence] == expected


@pytest.mark.parametrize("text", ["", " \n", "... !", "word"])
def test_too_little_text_is_refused(text):
    with pytest.raises(InputError, match="too little text"):
        make_corpus(text)
