import pytest
import spacy
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from sense_ner.pipeline import extensions  # noqa: F401
from sense_ner.text.concepts import get_concept_key, get_noun_lemma

nlp = spacy.blank("en")


def parse_marked_span(marked):
    start = marked.index("[")
    return nlp(marked.replace("[", "").replace("]", "")).char_span(start, marked.index("]") - 1)


@pytest.mark.parametrize(
    "wordings",
    [
        ["dogs barking", "barking dog", "Dog barked", "bark of a dog", "dog’s\nbarks"],
        ["odour", "odor", "ODOURS", "odors"],
        ["phone was ringing", "phones rang"],
        ["neighbours", "neighbor"],
        ["murmurings", "murmur"],
        ["rose", "roses"],
        ["wet leaves", "wet leaf"],
    ],
)
def test_wordings_share_a_concept(wordings):
    assert len({nlp(wording)[:]._.sense_concept for wording in wordings}) == 1


def test_distinct_phrases_have_distinct_concepts():
    things = ["dog barking", "dog", "seal barking", "rose", "rising", "the", "…"]
    keys = [nlp(thing)[:]._.sense_concept for thing in things]
    assert all(keys) and len(set(keys)) == len(things)


def test_a_language_without_tables_still_has_concepts():
    assert spacy.blank("xx")("Hunde bellen")[:]._.sense_concept == "bellen hunde"


@pytest.mark.parametrize(
    "marked",
    [
        "There was no [traffic noise].",
        "It didn't smell of [smoke].",
        "We COULDN’T hear the [road].",
        "we couldnt hear the\n[road]",
        "No smell of damp, mould or [smoke].",
        "The street is not at all [noisy].",
        "Tucked away from the crowds and [noise].",
        "[Noise] from the lifts was never an issue.",
        "The soap is [fragrance]-free.",
        "The [towels didn't smell musty].",
        "I was afraid of [noise], but we never heard a thing.",
        "I was afraid it would smell of [fish], and it didn't.",
        "The room wasn't cramped, dark or [smelly].",
        "Old Town charm without Old Town [noise].",
        'The glazing cuts out "[city noise]".',
    ],
)
def test_negated(marked):
    assert parse_marked_span(marked)._.sense_negated is True


@pytest.mark.parametrize(
    "marked",
    [
        "We couldn't sleep for the [traffic noise].",
        "No lift and lots of [noise].",
        "I didn't like the [smell].",
        "The shutters don't keep out the [noise].",
        "We heard nothing but [birdsong].",
        "There was no noise except the [frogs].",
        "Fine if you are not bothered by [noise].",
        "You can't turn over without the [bed creaking].",
        "The towels didn't [smell fresh].",
        "Would I return? No. [Noise] all night.",
        "Lift: no\n\n[noise] all night",
        "[Noise]",
        "No [noise] on the terrace after 10pm.",
        "Strictly no [loud music].",
        "No parties or [shouting] allowed.",
        "There is no [noise] insulation.",
        "Without earplugs the [noise] is unbearable.",
        "I could do without the [bells].",
        "If [noise] is not an issue for you, book it.",
    ],
)
def test_not_negated(marked):
    assert parse_marked_span(marked)._.sense_negated is False


def test_concept_and_negation_are_available_after_docbin(pretrained_nlp):
    saved = DocBin(docs=[pretrained_nlp("There was no traffic noise.")]).to_bytes()
    [doc] = DocBin().from_bytes(saved).get_docs(Vocab())
    assert [(e._.sense_concept, e._.sense_negated) for e in doc.ents] == [("noise traffic", True)]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("sawing", "saw"),
        ("salt and tar", "salt tar"),
        ("to-\nbacco", "tobacco"),
        ("tar &amp; oil", "oil tar"),
    ],
)
def test_concept_key(text, key):
    assert get_concept_key(text) == key


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("Neighbours", "neighbor"),
        ("air-con", "air conditioner"),
        ("washing machines", "washing machine"),
        ("leaves", "leaf"),
        ("gas", "gas"),
        ("children", "child"),
        ("plumbing", "plumbing"),
        ("roses", "rose"),
        ("bus", "bus"),
        ("glass", "glass"),
    ],
)
def test_noun_lemma(text, lemma):
    assert get_noun_lemma(text) == lemma
