"""The features of tokens. Python code runs once for each distinct word or n-gram.

Feature names are saved with their weights, so a name must never change its meaning.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..text.batch import Ints
from .context import extract_context_features
from .lexicon import Lexicon, get_lookup_keys
from .orthography import extract_char_ngrams, get_word_class, get_word_shape
from .tokens import Column, Tokens

DEFAULT_FEATURES = (
    "word",
    "shape",
    "affixes",
    "char_ngrams",
    "sentence_start",
    "bigrams",
    "runs",
    "cluster_case",
    "memory",
    "context",
    "agreement",
)
FEATURES = (*DEFAULT_FEATURES, "trigrams", "pos")
AFFIX_LENGTHS = (1, 2, 3, 4)
MAX_WINDOW = 21


class FeatureGroup(NamedTuple):
    """Token i has `features[entries[i]]`, or none at -1.

    A token's input is the features at `offsets` from it. Dropout removes all of a token's features
    with the same `source` together.
    """

    # The long lists hold tuples, which the garbage collector soon stops visiting.
    features: Sequence[Sequence[str]]
    entries: Ints
    offsets: Sequence[int]
    source: str = ""


@dataclass(frozen=True)
class FeatureSet:
    """The enabled feature templates, the window size in tokens, and the lexicons."""

    names: Sequence[str]
    window: int
    lexicons: Sequence[Lexicon] = ()

    def __post_init__(self) -> None:
        if unknown := [name for name in self.names if name not in FEATURES]:
            raise ValueError(f"{unknown[0]!r} is not a feature. Choose from {', '.join(FEATURES)}")
        if self.window % 2 == 0 or not 1 <= self.window <= MAX_WINDOW:
            raise ValueError(f"window must be odd, from 1 to {MAX_WINDOW}, not {self.window}")

    @property
    def window_radius(self) -> int:
        """The largest offset of a feature. Trigrams need 2, whatever the window."""
        return max(self.window // 2, 2)

    def iter_groups(self, tokens: Tokens) -> Iterator[FeatureGroup]:
        """All features but the memory, which depends on tags."""
        words = tokens.words
        window = range(-(self.window // 2), self.window // 2 + 1)
        word_classes = [get_word_class(word) for word in words.values]
        classes = words.map_values(word_classes)
        shapes = [get_word_shape(word) if "shape" in self.names else "" for word in words.values]
        yield FeatureGroup([["bias"]], np.zeros_like(words.index), [0])
        if "shape" in self.names:
            class_shapes = words.map_values(
                list(map("{}\n{}".format, word_classes, shapes, strict=True))
            )
            pairs = (value.split("\n", 1) for value in class_shapes.values)
            yield FeatureGroup(
                [[f"class={k}", f"shape={s}"] for k, s in pairs], class_shapes.index, window
            )
        if "word" in self.names:
            yield FeatureGroup(
                list(map(_make_word_features, words.values, word_classes, shapes, strict=True)),
                words.index,
                window,
                "word",
            )
        yield FeatureGroup(
            list(map(self._make_subword_features, words.values)), words.index, [0], "word"
        )
        if "sentence_start" in self.names:
            yield FeatureGroup([["start"]], np.where(tokens.find_neighbours(-1) < 0, 0, -1), [0])
        if "pos" in self.names:
            yield FeatureGroup(
                [[f"pos={tag}"] for tag in tokens.pos.values], tokens.pos.index, window
            )
        for name, size in ("bigrams", 2), ("trigrams", 3):
            if name in self.names:
                yield _make_ngram_group("words", words, tokens, size, [1 - size, 0])._replace(
                    source="word"
                )
                yield _make_ngram_group("classes", classes, tokens, size, [1 - size, 0])
        if "runs" in self.names:
            yield _make_run_group(tokens)
        if "context" in self.names:
            yield FeatureGroup(*extract_context_features(tokens, classes), [0], "context")
        is_capitalised = tokens.is_capitalised & ("cluster_case" in self.names)
        forms = list(map(get_lookup_keys, words.values)) if self.lexicons else []
        for lexicon_index, lexicon in enumerate(self.lexicons):
            clusters = words.map_values(
                [cluster or "" for cluster in map(lexicon.lookup_first, forms)]
            )
            if lexicon.prefixes:
                yield from _iter_path_groups(
                    f"c{lexicon_index}", lexicon, clusters, tokens, classes, window
                )
            else:
                suffixes = "", " capital"
                flat = [
                    f"c{lexicon_index}={value}{suffix}"
                    for value in clusters.values
                    for suffix in suffixes
                ]
                yield FeatureGroup(list(zip(flat)), 2 * clusters.index + is_capitalised, window)

    def make_memory_group(self, tags: Sequence[str], last_tags: Ints) -> FeatureGroup:
        """The tag that each token's word last had, as an index, or -1."""
        return FeatureGroup([[f"last={tag}"] for tag in tags], last_tags, [0], "memory")

    def _make_subword_features(self, word: str) -> tuple[str, ...]:
        features = []
        if "affixes" in self.names:
            for length in AFFIX_LENGTHS[: len(word)]:
                features += [f"prefix={word[:length]}", f"suffix={word[-length:]}"]
        if "char_ngrams" in self.names:
            features += [f"chars={run}" for run in extract_char_ngrams(word)]
        return tuple(features)


def _make_word_features(word: str, word_class: str, shape: str) -> tuple[str, ...]:
    """The word alone, and with its class and shape if there is one."""
    lower = word.lower()
    if not shape:
        return (f"word={lower}",)
    return f"word={lower}", f"word,class={lower} {word_class}", f"word,shape={lower} {shape}"


def _make_run_group(tokens: Tokens) -> FeatureGroup:
    """In a run of capitalised tokens, each gets the run's first, last and adjacent words."""
    before, after, is_capitalised = (
        tokens.find_neighbours(-1),
        tokens.find_neighbours(1),
        tokens.is_capitalised,
    )
    is_run_start = is_capitalised & ~np.append(is_capitalised, False)[before]
    firsts = np.flatnonzero(is_run_start)
    lasts = np.flatnonzero(is_capitalised & ~np.append(is_capitalised, False)[after])
    words = [*map(str.lower, tokens.words.values), ""]
    index = np.append(tokens.words.index, -1)
    positions = {"before": before[firsts], "first": firsts, "last": lasts, "after": after[lasts]}
    columns = [
        [f"run,{name}={words[i]}" for i in index[indices].tolist()]
        for name, indices in positions.items()
    ]
    features = list(zip(*columns, strict=True))
    return FeatureGroup(features, np.where(is_capitalised, is_run_start.cumsum() - 1, -1), [0])


def _iter_path_groups(
    name: str, lexicon: Lexicon, clusters: Column, tokens: Tokens, classes: Column, window: range
) -> Iterator[FeatureGroup]:
    prefixes_by_path = [lexicon.get_prefixes(path) if path else [] for path in clusters.values]
    pairs, index = np.unique(clusters.index * len(classes.values) + classes.index, False, True)
    features = []
    for pair in pairs.tolist():
        path, word_class = divmod(pair, len(classes.values))
        prefix_features = [f"{name}={prefix}" for prefix in prefixes_by_path[path]]
        features.append(
            (
                *prefix_features,
                *[f"{feature} {classes.values[word_class]}" for feature in prefix_features],
            )
        )
    yield FeatureGroup(features, index, window)
    for length in lexicon.prefixes:
        prefixes = clusters.map_values([path[:length] for path in clusters.values])
        yield _make_ngram_group(f"{name}/{length}", prefixes, tokens, 2, [-1])


def _make_ngram_group(
    name: str, column: Column, tokens: Tokens, size: int, offsets: list[int]
) -> FeatureGroup:
    """The n-gram of `size` values that starts at each token, if it fits in the sentence."""
    firsts = np.flatnonzero(tokens.find_neighbours(size - 1) >= 0)
    runs, names = column.index[firsts], [f"{name}={value}" for value in column.values]
    for step in range(1, size):
        pairs, runs = np.unique(
            runs * len(column.values) + column.index[firsts + step], False, True
        )
        heads, tails = (part.tolist() for part in np.divmod(pairs, len(column.values)))
        names = [f"{names[i]} {column.values[j]}" for i, j in zip(heads, tails, strict=True)]
    index = np.full(len(tokens), -1)
    index[firsts] = runs
    return FeatureGroup(list(zip(names)), index, offsets)
