"""The report as one HTML file, which holds its data, its libraries and its scripts."""

import base64
import hashlib
import html
import json
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from .counts import VALENCES
from .data import LONG_DOCUMENT_WORDS, RATE_WORDS, ReportData, encode_values
from .highlights import find_offsets, iter_sentence_runs
from .ordering import get_sort_key, is_ordinal
from .periods import choose_period_column
from .statistics import MIN_COMPARED_MENTIONS

_LIBRARIES = {"d3": "d3.min.js", "plot": "plot.umd.min.js", "jstat": "jstat.min.js"}
_SCRIPTS = """
    data state selection statistics measures elements charts download filters breakdown groups
    differences comparison timeline crosstab relations strips sentences main
"""
_ATTRIBUTE_TITLES = {
    "label": "Sense",
    "sense_valence": "Valence",
    "sense_group": "Category group",
    "sense_category": "Category",
    "sense_source": "Source",
    "wording": "Wording",
    "sense_location": "Location",
    "sense_intensity": "Intensity",
}
_LEADING_VALUES = ("SOUND", "SMELL", *VALENCES, "strong", "faint")


def write_page(data: ReportData, by: Sequence[str], title: str, path: Path) -> None:
    """Write the page, which opens grouped by `by[0]` and crossed with `by[1]`, if given."""
    libraries = "\n".join(
        f"/*\n{_read_asset(f'vendor/{name}.LICENSE')}*/\n{_read_asset(f'vendor/{file_name}')}"
        for name, file_name in _LIBRARIES.items()
    )
    script = "\n".join(_read_asset(f"static/{name}.js") for name in _SCRIPTS.split())
    payload = json.dumps(_serialize_data(data, by), ensure_ascii=False, separators=(",", ":"))
    page = Template(_read_asset("static/page.html")).substitute(
        title=html.escape(title),
        # The page may run its own scripts only, and may fetch nothing. Plot adds style elements.
        policy="default-src 'none'; style-src 'unsafe-inline'; "
        f"script-src '{_hash_script(libraries)}' '{_hash_script(script)}'",
        style=_read_asset("static/page.css"),
        libraries=libraries,
        script=script,
        data=payload.replace("<", "\\u003c"),
    )
    path.write_bytes(page.encode(errors="replace"))


def _read_asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash_script(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _serialize_data(data: ReportData, by: Sequence[str]) -> dict[str, Any]:
    """Return the object that static/data.js reads."""
    units = {name: unit for columns in data.periods.values() for unit, name in columns.items()}
    columns = []
    for name, values in data.documents.items():
        column = _encode_field(values, get_sort_key)
        is_ordered = name in units or is_ordinal(name, column["values"])
        column |= {"name": name, "unit": units.get(name), "isOrdered": is_ordered}
        columns.append(column | {"isDerived": name in units and name not in data.periods})
    titles = {name: title for name, title in _ATTRIBUTE_TITLES.items() if name in data.mentions}
    titles |= {
        name: name.removeprefix("sense_") for name in data.attribute_names if name not in titles
    }
    attributes = [
        _encode_field(data.mentions[name], _get_attribute_sort_key) | {"name": name, "title": title}
        for name, title in titles.items()
    ]
    periods = [
        *(name for name in by if name in units),
        *(choose_period_column(data, name) for name in data.periods),
    ]
    highlights, mention_columns = _serialize_highlights(data)
    character_counts = np.maximum(data.character_counts[data.document_indices], 1)
    return highlights | {
        "rateWords": RATE_WORDS,
        "longDocumentWords": LONG_DOCUMENT_WORDS,
        "minComparedMentions": MIN_COMPARED_MENTIONS,
        "hasDocuments": data.has_documents,
        "hasScores": any(score is not None for score in data.scores),
        "notices": data.notices,
        "measure": data.default_measure,
        "by": by[0],
        "cross": by[1] if len(by) > 1 else None,
        "period": periods[0] if periods else None,
        "words": data.word_counts.tolist(),
        "columns": columns,
        "attributes": attributes,
        "citations": _encode_field(data.mentions["citation"], str),
        "mentions": mention_columns
        | {
            "document": data.document_indices.tolist(),
            "offset": data.starts.tolist(),
            "percent": np.minimum(100 * data.starts // character_counts, 99).tolist(),
            "score": data.scores,
            "negated": data.negated.astype(int).tolist(),
        },
    }


def _get_attribute_sort_key(value: str) -> tuple:
    rank = _LEADING_VALUES.index(value) if value in _LEADING_VALUES else len(_LEADING_VALUES)
    return rank, get_sort_key(value)


def _encode_field(values: list[str], sort_key: Callable[[str], Any]) -> dict[str, Any]:
    distinct, codes = encode_values(values)
    order = sorted(range(len(distinct)), key=lambda code: sort_key(distinct[code]))
    return {
        "values": [distinct[code] for code in order],
        "codes": np.argsort(order)[codes].tolist(),
    }


def _serialize_highlights(data: ReportData) -> tuple[dict[str, Any], dict[str, list[int]]]:
    """Return the sentences, and each mention's sentence and range in it, in UTF-16 code units."""
    sentences: list[str] = []
    columns: dict[str, list[int]] = {"sentence": [], "start": [], "end": []}
    alternatives, unaligned = {}, {}
    for run in iter_sentence_runs(data):
        sentence = data.mentions["sentence"][run[0]]
        for index, offsets in zip(run, find_offsets(data, run), strict=True):
            text = " ".join(data.mentions["text"][index].split())
            starts = [_count_utf16_units(sentence[:offset]) for offset in offsets]
            if len(starts) > 1:
                alternatives[index] = starts
            elif not starts:
                unaligned[index] = text
            columns["sentence"].append(len(sentences))
            columns["start"].append(starts[0] if starts else 0)
            columns["end"].append(starts[0] + _count_utf16_units(text) if starts else 0)
        sentences.append(sentence)
    return {"sentences": sentences, "alternatives": alternatives, "unaligned": unaligned}, columns


def _count_utf16_units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", errors="replace")) // 2
