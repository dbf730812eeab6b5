"""Cluster lexicons in the formats of the tools that first made them.

Brown: `bits TAB word TAB count` or `word TAB bits`. Clark: `word class probability`.
word2vec: `word class`.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import smart_open
import spacy_lookups_data
from spacy.util import load_language_data, registry

from ...files.atomic import write_atomically
from ...files.errors import InputError
from ...files.sources import Source, find_files
from ..lexicon import PREFIXES, Lexicon

SPACY_PREFIX = "spacy:"
"""Followed by a language, names a Brown table of spacy-lookups-data."""

_WORD = r"(?P<word>[^\t]+)"
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_BROWN = [rf"(?P<cluster>[01]+)\t{_WORD}\t\d+", rf"{_WORD}\t(?P<cluster>[01]+)"]
_FLAT = [rf"{_WORD}\t(?P<cluster>\d+)(?:\t{_NUMBER})?"]
_LAYOUTS = [re.compile(layout) for layout in _BROWN + _FLAT]
_TAB, _SPACES = re.compile(r" *\t *"), re.compile(r" +")
# Clark's tool lists the empty word that it reads at each blank line.
_EMPTY_WORD = re.compile(r" \d+ 0?\.\d+\s*")


@registry.misc("sense_ner.Lexicons.v1")
def read_lexicons(
    sources: str | list[str] | None, prefixes: Sequence[int] = PREFIXES
) -> list[Lexicon]:
    """Read files, every file in a directory, and names like `spacy:en`."""
    lexicons = []
    for source in [sources] if isinstance(sources, str) else sources or []:
        if source.startswith(SPACY_PREFIX):
            lexicons.append(Lexicon(load_spacy_paths(source.removeprefix(SPACY_PREFIX)), prefixes))
        elif files := find_files([Path(source)]):
            lexicons += [read_lexicon(file, prefixes) for file in files]
        else:
            raise InputError(f"{source} contains no lexicon")
    return lexicons


def read_lexicon(path: Path, prefixes: Sequence[int] = PREFIXES) -> Lexicon:
    """The format is the first that fits every line. Words all in capitals are lower-cased."""
    source = Source.from_path(path)
    with source.open_text() as stream:
        rows = [
            (number, _normalize_separators(line))
            for number, line in enumerate(source.iter_lines(stream), start=1)
            if line.strip() and not _EMPTY_WORD.fullmatch(line)
        ]
    if not rows:
        raise InputError(f"{path} is empty")
    mismatches = []
    for layout in _LAYOUTS:
        clusters: dict[str, str] = {}
        for number, row in rows:
            if not (match := layout.fullmatch(row)):
                mismatches.append((number, row))
                break
            clusters.setdefault(match["word"], match["cluster"])
        else:
            if layout.pattern in _BROWN:
                return Lexicon(clusters, prefixes)
            if not any(map(str.islower, clusters)):
                clusters = {word.lower(): cluster for word, cluster in reversed(clusters.items())}
            return Lexicon(clusters)
    number, row = max(mismatches)
    raise InputError.from_line(
        path,
        number,
        f"{row[:60]!r} has an invalid format. All lines must be `bits word count`, `word bits` or "
        "`word class [probability]`, with tabs or spaces between and no header",
    )


def _normalize_separators(line: str) -> str:
    """Spaces separate the columns only where there is no tab."""
    line = unicodedata.normalize("NFC", line.strip(" \t\r\n"))
    return (_TAB if "\t" in line else _SPACES).sub("\t", line)


def load_spacy_paths(lang: str) -> dict[str, str]:
    """Convert a table's integers to bit paths. The root is the lowest bit, and 0 is no cluster."""
    tables = getattr(spacy_lookups_data, lang.lower(), None)
    if not isinstance(tables, dict) or "lexeme_cluster" not in tables:
        raise InputError(f"spacy-lookups-data has clusters for de, en and es, but not {lang!r}")
    table = load_language_data(tables["lexeme_cluster"])
    assert isinstance(table, dict)
    paths = {number: f"{number:b}"[::-1] for number in set(table.values()) if number}
    # A number loses the zeros at the end of its path. Append zeros until it is a leaf.
    internal_nodes = {path[:depth] for path in paths.values() for depth in range(len(path))}
    for number in paths:
        while paths[number] in internal_nodes:
            paths[number] += "0"
    return {word: paths[number] for word, number in table.items() if number}


def write_brown(path: Path, words: Sequence[str], paths: Sequence[str], counts: list[int]) -> None:
    rows = sorted(zip(paths, words, counts, strict=True), key=lambda row: (row[0], -row[2]))
    _write_lines(path, (f"{bits}\t{word}\t{count}" for bits, word, count in rows))


def write_clark(path: Path, words: Sequence[str], classes: list[int], counts: list[int]) -> None:
    """The third column is the word's probability in its class."""
    totals = dict.fromkeys(classes, 0)
    for cluster, count in zip(classes, counts, strict=True):
        totals[cluster] += count
    rows = zip(words, classes, counts, strict=True)
    _write_lines(path, (f"{word} {k} {count / totals[k]:.6g}" for word, k, count in rows))


def write_pairs(path: Path, clusters: dict[str, str], separator: str = " ") -> None:
    """A word with whitespace in it is left out: no tagger would look it up."""
    rows = clusters.items()
    _write_lines(path, (f"{word}{separator}{k}" for word, k in rows if word.split() == [word]))


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with (
        write_atomically(path) as temporary_path,
        smart_open.open(
            temporary_path, "w", encoding="utf-8", errors="replace", newline=""
        ) as file,
    ):
        file.writelines(f"{line}\n" for line in lines)
