"""Pre-labelled sentences in the import formats of annotation tools."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from ..files.labelled import LabelledText

_LABEL_STUDIO_VIEW = """\
<View>
  <Labels name="label" toName="text">
{labels}  </Labels>
  <Text name="text" value="$text"/>
</View>
"""


def write_annotation_tasks(
    texts: Sequence[LabelledText], labels: Sequence[str], directory: Path
) -> None:
    """Create `directory` with the texts as JSONL, for Prodigy and for Label Studio."""
    rows: list[dict[str, Any]] = [
        {
            "text": text.text,
            "spans": [
                {"start": start, "end": end, "label": label, "text": text.text[start:end]}
                for start, end, label, _ in text.spans or ()
            ],
        }
        for text in texts
    ]
    label_elements = "".join(f"    <Label value={quoteattr(label)}/>\n" for label in labels)
    contents = {
        "sentences.jsonl": _format_jsonl(rows),
        "prodigy.jsonl": _format_jsonl(row | {"_view_id": "ner_manual"} for row in rows),
        "label_studio.json": json.dumps(list(map(_make_label_studio_task, rows)), indent=1),
        "label_studio.xml": _LABEL_STUDIO_VIEW.format(labels=label_elements),
    }
    directory.mkdir()
    for name, content in contents.items():
        (directory / name).write_text(content, encoding="utf-8", errors="backslashreplace")


def _format_jsonl(rows: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _make_label_studio_task(row: dict[str, Any]) -> dict[str, Any]:
    results = [
        {
            "id": str(index),
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {key: span[key] for key in ("start", "end", "text")}
            | {"labels": [span["label"]]},
        }
        for index, span in enumerate(row["spans"])
    ]
    prediction = {"model_version": "sense-ner", "result": results}
    return {"data": {"text": row["text"]}, "predictions": [prediction]}
