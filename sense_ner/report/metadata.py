"""Document columns: those of a metadata table, and names that are distinct and not absolute."""

import re
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from ..files.columns import require_columns
from ..files.errors import InputError
from ..files.tables import read_table
from .data import ReportData


def split_path(path: str) -> list[str]:
    """Split a path of any operating system into its components."""
    return [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]


def add_metadata(data: ReportData, path: Path) -> None:
    """Add the columns of a table whose `doc_id` holds ids, file names or relative paths."""
    rows: dict[str, dict[str, str]] = {}
    for row in read_table(path, ["doc_id"]):
        [key] = require_columns(["doc_id"], list(row.cells), path)
        cells = {name: row[name] for name in row.cells if name and name != key}
        if rows.setdefault(row[key].replace("\\", "/").removeprefix("./"), cells) != cells:
            raise InputError.from_line(
                path, row.line, f"{row[key]!r} is listed before, differently"
            )

    def find_row(source: str, doc_id: str) -> dict[str, str] | None:
        parts = split_path(source)
        suffixes = ["/".join(parts[start:]) for start in range(len(parts))]
        # A path is more specific than an id, which is more specific than a table's file name.
        keys = [*suffixes[:-1], doc_id.replace("\\", "/"), *suffixes[-1:], source]
        return next((rows[key] for key in keys if key in rows), None)

    matches = list(map(find_row, data.documents["source"], data.documents["doc_id"], strict=True))
    if matches and matches.count(None) == len(matches):
        raise InputError(
            f"{path.name} lists none of the ids, such as {data.documents['doc_id'][0]}"
        )
    for name in next(iter(rows.values()), {}):
        data.add_column(name, ((cells or {}).get(name, "") for cells in matches))
    if missing_count := matches.count(None):
        data.notices.append(
            f"{path.name} lacks {missing_count:,} documents, which get empty values."
        )


def strip_absolute_paths(data: ReportData) -> None:
    """Replace each absolute `source` by its shortest distinct suffix, in every column."""
    sources = data.documents["source"]
    paths = {source: split_path(source) for source in dict.fromkeys(sources)}
    pending = {source for source in paths if _is_absolute(source)}
    names: dict[str, str] = {}
    for depth in range(1, max(map(len, paths.values()), default=0) + 1):
        by_suffix = defaultdict(list)
        for source, parts in paths.items():
            by_suffix["/".join(parts[-depth:])].append(source)
        for suffix, (source, *others) in by_suffix.items():
            for candidate in {source, *others} & pending:
                if not others or depth >= len(paths[candidate]):
                    names[candidate] = suffix
                    pending.remove(candidate)
    if names:
        for name, values in data.documents.items():
            data.documents[name] = [
                names[source] + value[len(source) :]
                if source in names and value.startswith(source)
                else value
                for source, value in zip(sources, values, strict=True)
            ]


def _is_absolute(path: str) -> bool:
    return "://" not in path and (path.startswith("~") or bool(PureWindowsPath(path).anchor))


def deduplicate_names(data: ReportData) -> None:
    """Append the source to each id or file name that occurs in several sources."""
    sources = data.documents["source"]
    for name in data.documents.keys() & {"doc_id", "file"}:
        pairs = list(zip(data.documents[name], sources, strict=True))
        sources_by_value = defaultdict(set)
        for value, source in pairs:
            if name == "doc_id" or (value and value in source):
                sources_by_value[value].add(source)
        data.documents[name] = [
            f"{value} ({source})" if len(sources_by_value[value]) > 1 else value
            for value, source in pairs
        ]
