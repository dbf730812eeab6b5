import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_ner.cluster_ner.induction.encoding import encode_ids
from sense_ner.cluster_ner.induction.lexicons import (
    load_spacy_paths,
    read_lexicon,
    read_lexicons,
    write_brown,
    write_clark,
    write_pairs,
)
from sense_ner.cluster_ner.lexicon import Lexicon
from sense_ner.files.errors import InputError

BROWN = {"Bilbo": "010", "10": "011", "café": "1"}
FLAT = {"bilbo": "10", "10": "1", "café": "2"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text, expected",
    [
        ("010\tBilbo\t7\n011\t10\t6\n1\tcafé\t9\n", BROWN),
        ("010 Bilbo 7\r\n\r\n011  10 6 \r\n1 café 9", BROWN),
        ("10\t011\nBilbo\t010\ncafé\t1\n", BROWN),
        ("10 1\nbilbo 10\ncafé 2\n", FLAT),
        ("BILBO 10 0.5\n 7 0.2156\n10 1 1\nCAFÉ 2 1e-05\n", FLAT),
    ],
)
def test_formats(tmp_path, text, expected, encoding):
    (tmp_path / "lexicon").write_bytes(text.encode(encoding))
    lexicon = read_lexicon(tmp_path / "lexicon")
    assert lexicon.clusters == expected
    assert lexicon.prefixes == ([4, 8, 12, 20] if expected is BROWN else [])


@pytest.mark.parametrize(
    "text, message",
    [
        ("\n", "is empty"),
        ("010\t\t7\n011\t\t6\n", "line 1"),
        ("01\ta\t3\n1\tb\t2\n1\tc\n", "line 3"),
        ("word class\na 2\n", "line 1"),
    ],
)
def test_invalid_file_error_has_line_number(tmp_path, text, message):
    (tmp_path / "lexicon").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lexicon(tmp_path / "lexicon")


@given(st.lists(st.text('a01é#,"', min_size=1), unique=True), st.sampled_from(["", ".gz"]))
def test_write_read_round_trip(words, suffix):
    words = [*words, "x", "y", "z"]
    numbers, counts = list(range(len(words))), [6] * len(words)
    paths, flat = [f"{n:05b}" for n in numbers], dict(zip(words, map(str, numbers), strict=True))
    with tempfile.TemporaryDirectory() as directory:
        write_brown(Path(directory, f"a{suffix}"), words, paths, counts)
        write_clark(Path(directory, f"b{suffix}"), words, numbers, counts)
        write_pairs(Path(directory, f"c{suffix}"), flat | {"two words": "1"})
        actual = [lexicon.clusters for lexicon in read_lexicons(directory)]
    assert actual == [dict(zip(words, paths, strict=True)), flat, flat]


def test_missing_sources_are_refused(tmp_path):
    for source in str(tmp_path), str(tmp_path / "absent"), "spacy:nl":
        with pytest.raises(InputError):
            read_lexicons(source)


def test_spacy_cluster_paths_start_at_lowest_bit():
    paths = load_spacy_paths("en")
    assert paths["the"].startswith("1101")  # 11 is 0b1011
    assert paths["London"] == paths["Paris"] != paths["Monday"]
    leaves = sorted(set(paths.values()))
    assert not any(map(str.startswith, leaves[1:], leaves, strict=False))


@pytest.mark.parametrize(
    "lang, numbers, days, locations, verb",
    [
        ("es", {"el": 13, "Madrid": 1830}, ["lunes", "jueves"], ["Madrid", "España"], "afirmó"),
        ("de", {"und": 26, "München": 848}, ["Montag", "Freitag"], ["München", "Italien"], "sagte"),
    ],
)
def test_the_spanish_and_german_tables_read_as_trees(lang, numbers, days, locations, verb):
    [lexicon] = read_lexicons(f"spacy:{lang}")
    paths, lookup_cluster = lexicon.clusters, lexicon.lookup_cluster
    assert lexicon.prefixes == [4, 8, 12, 20]
    assert {word: int(paths[word][::-1], 2) for word in numbers} == numbers
    assert lookup_cluster(days[0]) == lookup_cluster(days[1]) != lookup_cluster(verb)
    # Read from the wrong end, a town and a country would share no branch.
    town, country = map(lookup_cluster, locations)
    assert town != country and town[:7] == country[:7] != lookup_cluster(verb)[:7]
    # The classes are the leaves of one tree. Only the path of all zeros is lost, as "no cluster".
    leaves = sorted(set(paths.values()))
    assert not any(map(str.startswith, leaves[1:], leaves, strict=False))
    assert all("1" in leaf for leaf in leaves)
    assert sum(2.0 ** -len(leaf) for leaf in leaves) == 1 - 2.0 ** -leaves[0].index("1") / 2


def test_lookup_falls_back_to_other_cases():
    lexicon = Lexicon({"US": "1", "Us": "2", "JAPAN": "3", "Japan": "4", "the": "5", "Iran": "6"})
    assert list(map(lexicon.lookup_cluster, ["US", "JAPAN", "The", "IRAN", "japan"])) == [
        *"1456",
        None,
    ]


def test_accents_match_however_they_are_composed(tmp_path):
    (tmp_path / "lexicon").write_text("Re\u0301my\t7\n", encoding="utf-8")
    lexicon = read_lexicon(tmp_path / "lexicon")
    assert lexicon.lookup_cluster("R\u00e9my") == lexicon.lookup_cluster("Re\u0301my") == "7"


def test_prefixes_stop_at_the_end_of_the_path():
    assert Lexicon({}, [4, 8, 12, 20]).get_prefixes("0101100") == ["0101", "0101100"]


def test_encoded_ids_preserve_cluster_similarity():
    tree = Lexicon({"a": "000", "b": "000", "C": "001", "d": "111"}, [1, 2, 3])
    vectors = encode_ids([tree, Lexicon({"e": "7"})], width=200, max_words=9)
    a, b, c, d, e = vectors.table
    assert vectors.words == [*"abcde"]
    assert a @ b > a @ c > 2 * abs(a @ d)
    assert np.count_nonzero(e[:200]) == 0 < np.count_nonzero(e[200:])
