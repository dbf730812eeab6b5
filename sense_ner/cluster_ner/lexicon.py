"""A table from words to their clusters."""

import unicodedata
from collections.abc import Sequence

from ..text.words import normalize_text

PREFIXES = (4, 8, 12, 20)
_MAX_ACRONYM_LENGTH = 4


def get_lookup_keys(word: str) -> tuple[str, ...]:
    """Return the keys to try for `word`, in order.

    A long word in capitals is seldom an acronym, so its capitalised form goes first.
    """
    word = unicodedata.normalize("NFC", word)
    keys = [word, word.lower(), normalize_text(word)]
    if word.isupper():
        keys.insert(0 if len(word) > _MAX_ACRONYM_LENGTH else 1, word.title())
    return tuple(dict.fromkeys(keys))


class Lexicon:
    """With `prefixes`, clusters are bit paths from the root of a tree, read at those depths."""

    # Not a dataclass, which spaCy would turn into a dict on its way through [initialize].
    def __init__(self, clusters: dict[str, str], prefixes: Sequence[int] = ()) -> None:
        if any(length < 1 for length in prefixes):
            raise ValueError(f"prefix lengths must be positive, not {list(prefixes)}")
        self.clusters = clusters
        self.prefixes = sorted(set(prefixes))

    def lookup_cluster(self, word: str) -> str | None:
        """The cluster of a word as written, or else in another case."""
        return self.lookup_first(get_lookup_keys(word))

    def lookup_first(self, keys: Sequence[str]) -> str | None:
        for key in keys:
            if cluster := self.clusters.get(key):
                return cluster
        return None

    def get_prefixes(self, path: str) -> list[str]:
        """A path's prefixes, without duplicates."""
        return list(dict.fromkeys(path[:length] for length in self.prefixes))
