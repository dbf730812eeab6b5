"""The groups of the built-in categories, and a user's own categories of sources."""

from pathlib import Path

from ..files.errors import InputError
from ..files.tables import read_table
from ..text.concepts import get_noun_lemma
from .data import ReportData

_CATEGORIES = {
    ("SOUND", "human"): "voice body people music",
    ("SOUND", "nature"): "bird animal weather water",
    ("SOUND", "mechanical"): "traffic machine construction signal weapon object",
    ("SMELL", "nature"): "plant earth animal",
    ("SMELL", "human"): "body food fragrance tobacco",
    ("SMELL", "industry"): "smoke fuel chemical object",
    ("SMELL", "decay"): "waste damp",
}
CATEGORY_GROUPS = {
    (label, category): group
    for (label, group), categories in _CATEGORIES.items()
    for category in categories.split()
}

type CategoryMap = dict[tuple[str, str], tuple[str, str]]
"""(label or "", source) to (category, group or "")."""


def get_category_group(label: str, category: str) -> str:
    return CATEGORY_GROUPS.get(
        (label, category), category if category in ("", "unknown") else "other"
    )


def add_categories(data: ReportData, path: Path | None) -> None:
    """Add `sense_group`, after applying the user's categories in the table at `path`."""
    labels, categories = data.mentions["label"], data.get_mention_values("sense_category")
    groups = [""] * len(labels)
    if path is not None:
        if labels and "sense_source" not in data.mentions:
            raise InputError("categories needs mentions with a sense_source. Tag the texts again")
        keys = list(zip(labels, data.get_mention_values("sense_source"), strict=True))
        mapping = _read_category_map(path, {source for _, source in keys})
        matches = {key: _find_category(mapping, *key) for key in set(keys)}
        if labels and not any(matches.values()):
            data.notices.append(f"No source in {path.name} occurs among the mentions.")
        for index, key in enumerate(keys):
            if match := matches[key]:
                categories[index], groups[index] = match
    if any(categories):
        data.mentions["sense_category"] = categories
        data.mentions["sense_group"] = [
            group or get_category_group(label, category)
            for label, category, group in zip(labels, categories, groups, strict=True)
        ]


def _read_category_map(path: Path, known_sources: set[str]) -> CategoryMap:
    mapping: CategoryMap = {}
    for row in read_table(path, ["source", "category"]):
        source, category = " ".join(row["source"].lower().split()), row["category"]
        if not source or not category:
            raise InputError.from_line(path, row.line, "source and category must not be empty")
        if source not in known_sources:
            source = get_noun_lemma(source)
        value = category, row["group"]
        if mapping.setdefault((row["label"].casefold(), source), value) != value:
            raise InputError.from_line(path, row.line, f"{source!r} is listed before, differently")
    return mapping


def _find_category(mapping: CategoryMap, label: str, source: str) -> tuple[str, str] | None:
    """Match the longest listed ending of `source`: "bar" also covers "cocktail bar"."""
    words = source.split()
    endings = (" ".join(words[start:]) for start in range(len(words)))
    keys = ((scope, ending) for ending in endings for scope in (label.casefold(), ""))
    return next((mapping[key] for key in keys if key in mapping), None)
