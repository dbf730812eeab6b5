"""The manifest: the repositories, files and records that make up the corpus."""

import hashlib
import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from sense_ner.files.errors import InputError

from .extractors import EXTRACTORS
from .filters import apply_filters

Selection = None | list[int | str] | dict[str, list[int]]
"""The whole file, the keys of its records, or a character range of its text for each key."""


@dataclass(frozen=True)
class CorpusSource:
    """A table of sources.toml. `files` maps each repository and path to its `Selection`."""

    name: str
    output: str
    license: str
    format: str
    commits: dict[str, str]
    files: dict[str, dict[str, Selection]]
    id_template: str = "{stem}"
    filters: list[str] = field(default_factory=list)
    deduplicate: bool = False
    """Omit a paragraph that an earlier document of the repository contains."""
    options: dict[str, Any] = field(default_factory=dict)

    def compute_digest(self) -> str:
        return hashlib.sha256(json.dumps(vars(self)).encode()).hexdigest()[:12]

    def extract_documents(self, repository: str, directory: Path) -> Iterator[dict[str, str]]:
        """Yield the selected documents from the checkout of `repository` in `directory`."""
        seen_paragraphs: set[str] = set()
        for name, selection in self.files[repository].items():
            path = PurePosixPath(name)
            stem = PurePosixPath(name.removesuffix(".gz")).stem
            for key, text in self._select_records(directory / name, selection).items():
                text = apply_filters(text, self.filters)
                if self.deduplicate:
                    paragraphs = dict.fromkeys(text.split("\n\n"))
                    text = "\n\n".join(p for p in paragraphs if p not in seen_paragraphs)
                    seen_paragraphs.update(paragraphs)
                doc_id = self.id_template.format(stem=stem, parent=path.parent.name, key=key)
                yield {"id": doc_id, "source": repository, "text": text}

    def _select_records(self, path: Path, selection: Selection) -> dict[str, str]:
        records = EXTRACTORS[self.format](path, **self.options)
        if selection is None:
            return dict(records)
        if isinstance(selection, dict):
            [(_, text)] = records
            return {key: text[start:end] for key, (start, end) in selection.items()}
        keys = set(map(str, selection))
        selected = {key: text for key, text in records if key in keys}
        if missing_keys := keys - selected.keys():
            raise InputError(f"{path} has no record with the key {min(missing_keys)!r}")
        return selected


def read_manifest(directory: Path) -> list[CorpusSource]:
    """Read sources.toml, and NAME.json for each of its tables."""
    tables = tomllib.loads((directory / "sources.toml").read_text("utf-8"))
    return [
        CorpusSource(name, files=json.loads((directory / f"{name}.json").read_bytes()), **table)
        for name, table in tables.items()
    ]
