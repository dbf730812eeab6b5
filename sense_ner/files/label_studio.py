"""Label Studio's JSON and JSON-MIN exports."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .errors import InputError
from .jsonl import read_json
from .labelled import LabelledText, parse_labelled_record, validate_spans

_EXPORT_KEYS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_STORAGE_URL = re.compile(r"(?:/data/|(?:s3|gs|azure-blob)://)\S+|https?://\S+\.txt(?:\?\S*)?")
_WEB_URL = re.compile(r"https?://\S+")


class Annotation(NamedTuple):
    """One annotator's results for a task. `values` are objects such as `{"choices": ["yes"]}`."""

    worker: str
    values: list[dict[str, Any]]
    cancelled: bool = False
    ground_truth: bool = False


class Task(NamedTuple):
    origin: str
    data: dict[str, Any]
    annotations: list[Annotation]


def read_tasks(path: Path) -> Iterator[Task]:
    """Yield each task once, although JSON-MIN repeats a task for each of its annotations."""
    items = read_json(path)
    tasks: dict[object, Task] = {}
    for number, item in enumerate(items if isinstance(items, list) else [items], start=1):
        origin = f"{path}, task {number}"
        try:
            if "data" in item:
                annotations = list(map(_parse_annotation, item.get("annotations", [])))
                tasks[number] = Task(origin, dict(item["data"]), annotations)
            elif item.get("annotator"):
                # Ids repeat if the exports of two projects are concatenated.
                key = item.get("id", origin), item.get("text"), item.get("phrase")
                task = tasks.setdefault(key, Task(origin, dict(item), []))
                task.annotations.append(_parse_minimal_annotation(item))
            else:
                tasks[number] = Task(origin, dict(item), [])
        except AttributeError, KeyError, TypeError, ValueError:
            raise InputError(f"{origin}: not a task as Label Studio exports them") from None
    return iter(tasks.values())


def _parse_annotation(annotation: dict[str, Any]) -> Annotation:
    worker = annotation.get("completed_by", "")
    return Annotation(
        str(worker["id"] if isinstance(worker, dict) else worker),
        [dict(result["value"]) for result in annotation["result"] if "value" in result],
        bool(annotation.get("was_cancelled")),
        bool(annotation.get("ground_truth")),
    )


def _parse_minimal_annotation(item: dict[str, Any]) -> Annotation:
    lists = [value for value in item.values() if isinstance(value, list)]
    # An object with "label" is a span from the imported data, not a result.
    values = [v for values in lists for v in values if isinstance(v, dict) and "label" not in v]
    if "answer" in item:
        values.append({"choices": [item["answer"]]})
    return Annotation(str(item["annotator"]), values)


def read_label_studio(path: Path) -> Iterator[LabelledText]:
    """Yield the spans of each task's ground truth, or else of its last annotation."""
    for origin, data, annotations in read_tasks(path):
        completed = sorted(
            (a for a in annotations if not a.cancelled), key=lambda a: a.ground_truth
        )
        spans = _extract_spans(completed[-1].values, origin) if completed else []
        text = _get_text(data, spans, origin)
        if completed:
            yield validate_spans(text, spans, origin)
        elif labelled := parse_labelled_record(data | {"text": text}, origin):
            yield labelled


def _get_text(data: dict[str, Any], spans: list[dict[str, Any]], origin: str) -> str:
    texts = [v for key, v in data.items() if isinstance(v, str) and key not in _EXPORT_KEYS]
    text = data.get("text", texts[0] if len(texts) == 1 else None)
    if not isinstance(text, str):
        raise InputError(f'{origin}: no string "text" among {", ".join(data) or "no keys"}')
    has_external_spans = any(str(span.get("text")) not in text for span in spans)
    if _STORAGE_URL.fullmatch(text) or (_WEB_URL.fullmatch(text) and has_external_spans):
        raise InputError(
            f"{origin}: the export has the address {text[:80]!r} and not the text. "
            'Replace the address with the content of that file, or import with valueType="text"'
        )
    return text


def _extract_spans(values: list[dict[str, Any]], origin: str) -> list[dict[str, Any]]:
    """Return a span for each label of each region. A taxonomy path gives its last element."""
    spans = []
    regions = [value for value in values if "start" in value]
    for region in regions:
        labels = region.get("labels", [])
        if not isinstance(labels, list):
            raise InputError(f'{origin}: "labels" must be a list')
        spans += [region | {"label": label} for label in labels]
    # A per-region choice, comment or taxonomy repeats the offsets of its labelled region.
    labelled_offsets = {str((span["start"], span.get("end"))) for span in spans}
    for region in regions:
        if str((region["start"], region.get("end"))) in labelled_offsets:
            continue
        paths = region.get("taxonomy")
        if not (paths and isinstance(paths, list) and all(p and type(p) is list for p in paths)):
            raise InputError(
                f"{origin}: the region at {region['start']!r} has no Labels or Taxonomy result. "
                f"Its keys are {', '.join(region)}"
            )
        spans += [region | {"label": path[-1]} for path in paths]
        labelled_offsets.add(str((region["start"], region.get("end"))))
    return spans
