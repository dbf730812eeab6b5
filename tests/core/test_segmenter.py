"""From strings and Docs to words and sentences."""

import textwrap

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from sense_ner.pipeline.docs import read_doc_texts
from sense_ner.text import segmenter
from sense_ner.text.segmenter import Segmenter, get_segmenter, split_words
from sense_ner.text.sentences import MAX_SENTENCE_WORDS
from sense_ner.text.spelling import find_modern_spelling

STOCK = spacy.blank("en")
OURS = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "sense_ner.Tokenizer.v1"}}})
FRAGMENTS = """a Dog I don't didn 't cannot Mr. 5 1. km $ . , ! ? ... - -- — ( ) " ' ’s _ é e\u0301
    😀 ½ www.a.org :) e.g. &amp; &#39; <br/> <p> â€™ \u200b \u2060 \u00ad"""
WHITESPACE = [" ", " ", " ", "\n", "\n\n", "\r\n", "\r", "\t", "\f", "\xa0"]
texts = st.lists(st.sampled_from([*FRAGMENTS.split(), *WHITESPACE])).map("".join) | st.text()
PROSE = (
    "When the ferry came in, Martha Bell and her brother walked down to Salt Lane, where the nets "
    "hung drying and the smell of tar met them long before they saw Captain Ames at his door."
)


def get_sentences(*texts):
    return [
        " ".join(words) for words in get_segmenter().segment_texts(texts).batch.iter_sentences()
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. We left.", ["it rained .", "we left ."]),
        ("Capt. Lee paid 3.50 today.", ["capt . lee paid 3 . 50 today ."]),
        ('“Go.” "Stay."', ['" go . "', '" stay . "']),
        ('"Help!" he screamed. A dog ran.', ['" help ! " he screamed .', "a dog ran ."]),
        ('"Who is it?" The door opened.', ['" who is it ? "', "the door opened ."]),
        ('"Stop!"\n\nshe screamed', ['" stop ! "', "she screamed"]),
        ("I CANNOT, I DON’T—_ever_", ["i can not , i do n't -- ever"]),
        ("बारिश की आवाज़", ["बारिश की आवाज़"]),
        ("ที่นี่" * 30, ["ที่นี่" * 30]),
        (" \n\n ", []),
        ("It rained\nall day.", ["it rained all day ."]),
        ("No lift\nDamp smell upstairs", ["no lift", "damp smell upstairs"]),
        ("no lift\ndamp smell upstairs", ["no lift", "damp smell upstairs"]),
        ("No lift\r\nDamp smell upstairs.", ["no lift", "damp smell upstairs ."]),
        ("No lift<br />Loud fan<BR>Thin walls", ["no lift", "loud fan", "thin walls"]),
        (
            "No lift at all\nDamp bathroom\nVery rude host.",
            ["no lift at all", "damp bathroom", "very rude host ."],
        ),
        ("Cons:\n• no lift\n• loud fan", ["cons :", "• no lift", "• loud fan"]),
        ("It smelt of gas.No fan!!Bad bed", ["it smelt of gas .", "no fan ! !", "bad bed"]),
        ("Ask mr.Lee, e.g.Monday, or St.Ives", ["ask mr . lee , e . g . monday , or st . ives"]),
        ("No lift • Damp smell • thin wa•Ls", ["no lift", "• damp smell • thin wa • ls"]),
        ("1. no lift\n2. loud fan", ["1 . no lift", "2 . loud fan"]),
        ("I love the scent\nOf rain.", ["i love the scent of rain ."]),
        (
            "Far off we caught\nWild bells at play,\nSoft winds.",
            ["far off we caught wild bells at play , soft winds ."],
        ),
        ("The Old Forge\r\n\r\nIt rained.", ["§ the old forge", "it rained ."]),
        ("It rained.\n\nRosemary", ["it rained .", "§ rosemary"]),
        ("Rosemary", ["rosemary"]),
        ("Wet paint\n\nHelp!", ["wet paint", "help !"]),
    ],
)
def test_sentence_boundaries(text, expected):
    assert get_sentences(text) == expected


@pytest.mark.parametrize("width", [30, 45, 60, 72, 100])
def test_hard_wrapping_does_not_split_prose(width):
    for text in PROSE, PROSE.removesuffix("."):
        assert get_sentences(textwrap.fill(text, width)) == get_sentences(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the vine-\ngar", "the vinegar"),
        ("the vine-  \r\n  gar", "the vinegar"),
        ("the vine\u00ad\ngar and oi¬\nly", "the vinegar and oily"),
        ("a rose-\nscented soap", "a rose - scented soap"),
        ("wasn 't, wasn' t, wasn&#39;t, wasnâ€™t", "was n't , was n't , was n't , was n't"),
        ("road\u200bnoise, vine\u200bgar, vine\u00adgar", "road noise , vinegar , vinegar"),
        ("cafe\u0301 cafÃ© caf&eacute; ſmell", "café café café smell"),
        ('<a href="x">tar</a>&amp;amp;<i>oil</i>', "tar & oil"),
        ("wasnÃ¢â‚¬â„¢t Ã¢â‚¬Å“loudÃ¢â‚¬Â\x9d", 'was n\'t " loud "'),
        ("a < b > c", "a < b > c"),
    ],
)
def test_malformed_words_are_repaired(text, expected):
    assert " ".join(split_words(text)) == expected


def test_joined_words_have_a_bounded_length():
    assert max(map(len, split_words("zq-\n" * 500))) <= 60


def test_long_sentence_is_split():
    sentences = get_sentences("End. " + "word " * (2 * MAX_SENTENCE_WORDS + 3))
    assert [len(s.split()) for s in sentences] == [2, MAX_SENTENCE_WORDS, MAX_SENTENCE_WORDS, 3]


@given(st.lists(texts, max_size=4))
def test_texts_in_a_batch_are_independent(batch):
    assert get_sentences(*batch) == [s for text in batch for s in get_sentences(text)]


@given(st.lists(texts, min_size=1, max_size=3))
def test_offsets_index_the_original_text(batch):
    result = get_segmenter().segment_texts(batch)
    assert result.batch.sentence_lengths.sum() == len(result.starts)
    for index, word_id in enumerate(result.batch.word_ids):
        text = batch[result.find_texts(index)]
        assert 0 <= result.starts[index] <= result.ends[index] <= len(text)
        original = text[result.starts[index] : result.ends[index]]
        assert original == original.strip()
        if original.isascii() and original.isalnum():
            assert original.lower() == result.batch.word_types[word_id]


@given(texts, st.integers(1, 9))
def test_split_batch_keeps_the_sentences(text, max_words):
    batch = get_segmenter().segment_texts([text]).batch
    parts = batch.split_batch(max_words)
    assert [s for part in parts for s in part.iter_sentences()] == list(batch.iter_sentences())


def test_cache_reset_does_not_change_the_words(monkeypatch):
    monkeypatch.setattr(segmenter, "MAX_CACHED_CHUNKS", 5)
    instance = Segmenter("en")
    for _ in range(2):
        [words] = instance.segment_texts([PROSE]).batch.iter_sentences()
        assert words == split_words(PROSE)


@given(st.lists(texts, min_size=1, max_size=4))
def test_doc_texts_match_the_docs(batch):
    docs = [*map(STOCK, batch), *map(OURS, batch)]
    result = read_doc_texts(docs)
    assert result.texts == batch * 2
    assert result.token_starts.tolist() == [token.idx for doc in docs for token in doc]


@given(
    st.lists(
        st.sampled_from(
            [
                *PROSE.split(),
                "don't",
                "U.S.",
                "$5",
                "(ten)",
                "“3rd”",
                "www.a.org",
                "a@b.com",
                "1,000",
                "é",
            ]
        )
    )
)
def test_tokenizer_agrees_with_spacy_on_spaced_text(words):
    attrs, text = ["ORTH", "SPACY", *STOCK.vocab.lex_attr_getters], " ".join(words)
    assert np.array_equal(OURS(text).to_array(attrs), STOCK(text).to_array(attrs))


def test_tokenizer_agrees_with_spacy_on_a_long_text():
    text = "\n".join([PROSE] * 200)
    assert [token.text for token in OURS(text)] == [token.text for token in STOCK(text)]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("noyse", "noise"),
        ("sauoure", "savour"),
        ("fmell", "smell"),
        ("ftinketh", "stinks"),
        ("xyzzy", None),
    ],
)
def test_modern_spelling(word, expected):
    assert find_modern_spelling(word, {"noise", "savour", "smell", "stinks"}) == expected
