import json
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_ner.files.documents import Document
from sense_ner.files.errors import InputError
from sense_ner.files.phrases import Phrase, normalize_phrase, read_phrases, write_phrases
from sense_ner.labelling.harvest import harvest, merge_phrases
from sense_ner.labelling.patterns import read_patterns
from sense_ner.labelling.phrase_ends import find_phrases_after, merge_compounds
from sense_ner.labelling.triggers import TriggerMatcher
from sense_ner.text.words import find_words

ASSETS = Path(__file__).parent.parent / "assets"
PAPER = read_patterns(ASSETS / "patterns" / "paper.jsonl")
WIDE = read_patterns(ASSETS / "patterns" / "wide.jsonl")


def harvest_texts(*texts, patterns=PAPER, **options):
    return harvest(
        [Document("", str(i), text) for i, text in enumerate(texts)], patterns, **options
    )


def find_phrases(text, offset):
    return find_phrases_after(merge_compounds(list(find_words(text))), offset)


@pytest.mark.parametrize(
    "rest, expected",
    [
        ("breaking glass.", ["breaking glass"]),
        ("dogs barking outside", ["dogs barking"]),
        ("diesel and wet wool.", ["diesel", "wet wool"]),
        ("tar, rope and old fish in the shed", ["tar", "rope", "old fish"]),
        ("his voice made her turn", ["voice"]),
        ("two engines that idled", ["engines"]),
        ("a low, sweet voice.", ["low, sweet voice"]),
        ("the ringing of the bells from afar", ["ringing of the bells"]),
        ("a bolt being drawn", ["bolt being drawn"]),
        ("the horses’ hoofs on stone", ["horses’ hoofs"]),
        ("new-mown hay, and he sneezed", ["new-mown hay"]),
        ("the waves and wake up to a view", ["waves"]),
        ("rain, the best of all", ["rain"]),
        ("Mr. Lee's 4x4 isn't loud", ["Mr. Lee's 4x4"]),
        ("it.", []),
        ("", []),
    ],
)
def test_phrase_ends_follow_the_guide(rest, expected):
    text = f"the sound of {rest}"
    assert [text[a:b] for a, b in find_phrases(text, len("the sound of"))] == expected


@given(
    st.lists(
        st.sampled_from(
            [
                "the",
                "of",
                "and",
                ",",
                "him",
                "being",
                "low",
                "dogs",
                "made",
                "barking",
                "'",
                "--",
                "2",
            ]
        )
    )
)
def test_phrases_are_in_order_and_never_overlap(words):
    text = " ".join(words)
    ends = list(chain.from_iterable(find_phrases(text, 0)))
    assert ends == sorted(set(ends))
    assert all(0 <= end <= len(text) for end in ends)


def test_counts_ignore_case_and_line_wrapping():
    text = "İİ Hush. THE SOUND\r\n OF  RAIN! Mr. Lee liked the sound of rain.\n\nA smell of\n\ntar"
    [phrase] = harvest_texts(text)
    assert (phrase.text, phrase.sense, phrase.count) == ("rain", "SOUND", 2)
    assert set(phrase.examples) == {"THE SOUND OF RAIN!", "Mr. Lee liked the sound of rain."}


def test_trigger_must_be_whole_words():
    assert harvest_texts("An ultrasound of the liver. The smell often lingers.") == []


def test_nested_trigger_gives_inner_phrase():
    phrases = harvest_texts("We heard the sound of oars. It reeked of gin.", patterns=WIDE)
    assert [phrase.key for phrase in phrases] == [("gin", "SMELL"), ("oars", "SOUND")]


@pytest.mark.parametrize("padding", ["", "so ", "and so ", "and so on and on "])
def test_long_sentence_split_loses_no_phrase(padding):
    [phrase] = harvest_texts(f"{padding}it is with the smell of old tar in the yard " * 500)
    assert (phrase.text, phrase.count) == ("old tar", 500)


@given(
    st.lists(
        st.sampled_from(
            ["Sound", "as", "of", "heard", "the", "smelt", "faintly", "like", "Odour", "x", ","]
        )
    )
)
def test_prefilter_loses_no_match(words):
    text = " ".join(words)
    matcher = TriggerMatcher(WIDE)
    expected = matcher.match_sentence(text)
    assert list(matcher.find_sentences([text])) == ([expected] if expected else [])


@pytest.mark.parametrize(
    "text, expected_phrase, expected_example",
    [
        ("A smell of stale to-\nbacco.", "stale tobacco", "A smell of stale tobacco."),
        ("The fra-\r\ngrance of limes.", "limes", "The fragrance of limes."),
        ("The fra\u00adgrance of limes.", "limes", None),
        ("A smell of lavender-\nscented soap.", "lavender-scented soap", None),
        ("A smell&nbsp;of caf&eacute; food.", "café food", "A smell of café food."),
        ("A smell of Tomâ€™s pipe.", "tom's pipe", "A smell of Tom's pipe."),
        ("Nice.<br/>A <i>smell</i> of <b>tar</b>.", "tar", "A smell of tar."),
        ("A _smell_ of _old_ rope.", "old rope", "A smell of old rope."),
        ("Too noisy.smell of tar;--and so on", "tar", None),
        ("Bad smell of drains\nGreat location\nKind staff", "drains", "Bad smell of drains"),
        (
            "Capt. Hook hated the smell of\nwet dog.",
            "wet dog",
            "Capt. Hook hated the smell of wet dog.",
        ),
        ("The Smell Of Rain\n\nIt was late.", "rain", "The Smell Of Rain"),
    ],
)
def test_harvest_repairs_text(text, expected_phrase, expected_example):
    [phrase] = harvest_texts(text, patterns=WIDE)
    assert (phrase.text, phrase.count) == (expected_phrase, 1)
    assert expected_example in (None, *phrase.examples)


@given(st.lists(st.sampled_from([*"-\n _.<½§\u00ad\u200b", "smell of ", "tar", "&amp;", "<br>"])))
def test_harvested_phrases_occur_in_their_examples(parts):
    for phrase in harvest_texts("".join(parts)):
        assert all(phrase.text in normalize_phrase(example) for example in phrase.examples)


def test_shards_merge_in_any_order():
    texts = [f"Day {i} had a smell of {['tar', 'hay'][i % 2]}." for i in range(20)]
    parts = chain(harvest_texts(*texts[13:]), harvest_texts(*texts[:13]))
    assert merge_phrases(parts) == harvest_texts(*texts)
    assert all(len(phrase.examples) == 3 for phrase in harvest_texts(*texts))


@pytest.mark.parametrize(
    "pattern, message",
    [
        ([{"LOWR": "x"}], "not a Matcher pattern"),
        ([{"LEMMA": "taste"}], "LEMMA"),
        ([{"LOWER": "Taste"}], "capital"),
        ([{"LOWER": "taste of"}], "not one token"),
        ([{"IS_ALPHA": True}], "one required word"),
        (None, "expected"),
    ],
)
def test_invalid_pattern_error_has_line_number(tmp_path, pattern, message):
    rows = [{"label": "A", "pattern": "taste of"}, {"label": "A", "pattern": pattern}]
    path = tmp_path / "p.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(InputError, match=f"p.jsonl, line 2: .*{message}"):
        read_patterns(path)


def test_phrases_round_trip(tmp_path):
    phrases = [Phrase("café", "A", 2, ("a\u2028b \ud800",), "yes"), Phrase("tar", "B")]
    write_phrases(phrases, tmp_path / "p.jsonl")
    assert list(read_phrases([tmp_path / "p.jsonl"])) == phrases


@pytest.mark.parametrize(
    "token, word",
    [
        ({"LOWER": "o'clock"}, "o'clock"),
        ({"ORTH": "Mr."}, "Mr."),
        ({"LOWER": {"IN": ["noon", "o'clock", "a.m"]}}, "noon"),
        ({"LOWER": {"IN": ["noon", "o'clock", "4pm"]}}, "4pm"),
        ({"LOWER": "mr.", "OP": "?"}, "Mr."),
        ({"LOWER": "mr.", "OP": "?"}, ""),
    ],
)
def test_pattern_token_may_contain_punctuation(tmp_path, token, word):
    row = {"label": "A", "pattern": [{"LOWER": "heard"}, token, {"LOWER": "ring"}]}
    (path := tmp_path / "p.jsonl").write_text(json.dumps(row))
    texts = f"We heard {word} ring old bells.", "We heard them ring loud gongs."
    [phrase] = harvest_texts(*texts, patterns=read_patterns(path))
    assert phrase.text == "old bells"
