"""The mentions and documents of a report, stored by column."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..files.columns import find_column, require_columns

type Table = dict[str, list]
"""Columns of equal length, by name."""
type Integers = NDArray[np.int64]

RATE_WORDS = 10_000
LONG_DOCUMENT_WORDS = 2000
SENSE_LABELS = ("SOUND", "SMELL")
DERIVED_ATTRIBUTES = ("wording", "sense_group")


@dataclass
class ReportData:
    """Mentions are sorted by document and offset. A missing value is the empty string."""

    documents: Table
    """`source`, `doc_id` and the kept columns, as strings."""
    word_counts: Integers
    character_counts: Integers
    mentions: Table
    """`text`, `label`, `concept`, `sentence`, `citation` and the attributes, as strings."""
    document_indices: Integers
    starts: Integers
    scores: list[float | None]
    negated: NDArray[np.bool_]
    has_documents: bool
    """False if only the documents that have a mention are known, and none of their sizes."""
    sentence_offsets: list[int] | None = None
    """Each mention's offset in its sentence, if the input gives it."""
    periods: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each date column, the name of its derived column for each unit."""
    notices: list[str] = field(default_factory=list)

    @property
    def attribute_names(self) -> list[str]:
        return [n for n in self.mentions if n.startswith("sense_") or n in ("label", "wording")]

    @property
    def labels(self) -> list[str]:
        return sorted(set(self.mentions["label"]), key=lambda name: (name != "SOUND", name))

    @property
    def default_measure(self) -> str:
        if not self.has_documents:
            return "documents"
        is_long = len(self.word_counts) and np.median(self.word_counts) >= LONG_DOCUMENT_WORDS
        return "rate" if is_long else "share"

    def add_column(self, name: str, values: Iterable[str]) -> str:
        """Add a document column, and return its name, which is numbered if `name` is in use."""
        unique_name, number = name, 1
        while unique_name in (*self.documents, *self.mentions, *DERIVED_ATTRIBUTES):
            unique_name = f"{name} ({(number := number + 1)})"
        self.documents[unique_name] = list(values)
        return unique_name

    def resolve_column(self, name: str, parameter: str, *, with_attributes: bool = True) -> str:
        """Return the column that `name` means. "year" may mean "date (year)", and so on."""
        names = [*self.documents, *(self.attribute_names if with_attributes else ())]
        # With one file, "source" means the user's kept column of that name.
        if f"kept_{name}" in self.documents and len(set(self.documents.get(name, ()))) == 1:
            return f"kept_{name}"
        aliases = [f"sense_{name}", f"kept_{name}"]
        aliases += [units[name.lower()] for units in self.periods.values() if name.lower() in units]
        matches = filter(None, (find_column(alias, names) for alias in [name, *aliases]))
        return next(matches, None) or require_columns([name], names, parameter)[0]

    def get_mention_values(self, name: str) -> list[str]:
        """Return an attribute or a document column for each mention. An absent one is empty."""
        if name in self.documents:
            values = self.documents[name]
            return [values[index] for index in self.document_indices.tolist()]
        return self.mentions.get(name) or [""] * len(self.starts)


def encode_values[T: Hashable](values: Iterable[T]) -> tuple[list[T], Integers]:
    """Return the distinct values in order of appearance, and the index of each value among them."""
    indices: dict[T, int] = {}
    codes = [indices.setdefault(value, len(indices)) for value in values]
    return list(indices), np.array(codes, np.int64)


def choose_wordings(
    labels: Sequence[str], concepts: Sequence[str], texts: Sequence[str]
) -> list[str]:
    """Return for each mention the commonest text of its label and concept, in lower case."""
    counts = Counter[tuple[str, str, str]]()
    for (label, concept, text), count in Counter(zip(labels, concepts, texts, strict=True)).items():
        counts[label, concept, " ".join(text.lower().split())] += count
    wordings: dict[tuple[str, str], str] = {}
    for (label, concept, text), _ in counts.most_common():
        wordings.setdefault((label, concept), text)
    return [wordings[key] for key in zip(labels, concepts, strict=True)]
