import numpy as np
import pytest

from sense_ner.files.errors import InputError
from sense_ner.files.phrases import Phrase
from sense_ner.labelling.mixture import mix
from sense_ner.models.vectors import WordVectors

TABLE = {"tar": [1, 0, 0], "pitch": [4, 3, 0], "hay": [0, 1, 0], "fame": [0, 0, 1], "-": [0, 0, 9]}
VECTORS = WordVectors(list(TABLE), np.array(list(TABLE.values()), dtype=np.float32))
TAR = Phrase("tar", "A", verdict="yes")


def get_added_texts(voted, texts, **options):
    harvested = [Phrase(text, "A", 1) for text in texts]
    return [phrase.text for phrase in mix(voted, harvested, VECTORS, **options)[0].added]


@pytest.mark.parametrize(
    "alpha, expected",
    [(0.81, []), (0.8, ["pitch"]), (0.7, ["pitch", "tar-hay"]), (0, ["hay", "pitch", "tar-hay"])],
)
def test_alpha_is_minimum_cosine(alpha, expected):
    assert get_added_texts([TAR], ["pitch", "tar-hay", "hay"], alpha=alpha) == expected


def test_only_accepted_phrases_of_the_same_sense_seed():
    voted = [TAR, Phrase("hay", "B", verdict="yes"), Phrase("fame", "A", verdict="no")]
    assert get_added_texts(voted, ["hay", "old fame", "old tar"], alpha={"A": 0.9}) == ["old tar"]


def test_vote_overrides_cosine_similarity():
    voted = [TAR, Phrase("pitch", "A", verdict="no")]
    [mixture] = mix(voted, [Phrase("pitch", "A", 7)], VECTORS, alpha=0)
    assert mixture.phrases == [TAR, Phrase("pitch", "A", 7, verdict="no")]


def test_held_out_phrases_are_excluded():
    voted = [TAR, Phrase("hay", "A", verdict="yes")]
    harvested = [Phrase(text, "A", 1) for text in ("wet hay", "pitch", "hay")]
    test = [Phrase("hay", "A"), Phrase("pitch", "B")]
    assert mix(voted, harvested, VECTORS, alpha=0.5, test=test)[0].phrases == [TAR]


def test_phrases_without_vector_are_reported():
    voted = [TAR, Phrase("zzz", "A", verdict="yes")]
    [mixture] = mix(voted, [Phrase("qq-q", "A", 1)], VECTORS, alpha=-1)
    assert (mixture.added, mixture.no_vector) == ([], ["zzz", "qq-q"])


def test_unknown_sense_raises():
    with pytest.raises(InputError, match="B has no votes"):
        mix([TAR], [Phrase("hay", "B")], VECTORS)
    with pytest.raises(InputError, match="alpha is given for B"):
        mix([TAR], [], VECTORS, alpha={"B": 0.5})
