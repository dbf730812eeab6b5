"""Measure the CPU time of each table and label reader at two sizes. Prints a Markdown table."""

import csv
import json
import random
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from sense_ner.files.annotations import read_annotations
from sense_ner.files.documents import read_documents
from sense_ner.files.votes import read_votes

ROW_COUNTS = (3_000, 30_000)
WORDS_PER_ROW = 30
WORDS = ("the", "room", "was", "loud,", "café", "street", "noise", "didn’t", "smell", "fine.")
ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)

type Reader = Callable[[Path], Iterable[Any]]


def read_texts(path: Path) -> Iterable[Any]:
    return read_documents([path], on_error=lambda error: None)


def write_ods(path: Path, rows: list[list[str]]) -> None:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {ODS_NAMESPACES}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def write_inputs(directory: Path, row_count: int) -> Iterator[tuple[Path, Reader]]:
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=WORDS_PER_ROW)) for _ in range(row_count)]
    rows = [["id", "text"], *([str(index), text] for index, text in enumerate(texts))]
    records = [{"id": row[0], "text": row[1]} for row in rows[1:]]
    span = {"start": 0, "end": 3, "label": "X", "labels": ["X"]}
    annotations = [{"result": [{"value": span}]}]
    for name, encoding in ("utf-8.csv", "utf-8"), ("cp1252.csv", "cp1252"):
        with (directory / name).open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream).writerows(rows)
        yield directory / name, read_texts
    contents: list[tuple[str, Reader, str]] = [
        ("unclosed-quotes.csv", read_texts, "id,text\n" + "".join(f'0","{t}\n' for t in texts)),
        ("rows.jsonl", read_texts, "\n".join(map(json.dumps, records))),
        ("rows.json", read_texts, json.dumps(records)),
        (
            "spans.jsonl",
            read_annotations,
            "\n".join(json.dumps(r | {"spans": [span]}) for r in records),
        ),
        (
            "label-studio.json",
            read_annotations,
            json.dumps([{"data": r, "annotations": annotations} for r in records]),
        ),
        (
            "words.conll",
            read_annotations,
            "".join(t.replace(" ", " O\n") + " B-X\n\n" for t in texts),
        ),
        (
            "votes.csv",
            read_votes,
            "phrase,sense,worker,answer\n" + "".join(f"p{i},A,1,y\n" for i in range(row_count)),
        ),
    ]
    for name, reader, content in contents:
        (directory / name).write_text(content, encoding="utf-8")
        yield directory / name, reader
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(directory / "rows.xlsx")
    write_ods(directory / "rows.ods", rows)
    pq.write_table(pa.Table.from_pylist(records), directory / "rows.parquet")
    yield from ((directory / f"rows.{suffix}", read_texts) for suffix in ("xlsx", "ods", "parquet"))


def main() -> None:
    seconds: dict[str, list[float]] = {}
    for row_count in ROW_COUNTS:
        with tempfile.TemporaryDirectory() as directory:
            for path, reader in write_inputs(Path(directory), row_count):
                start = time.process_time()
                actual_count = sum(1 for _ in reader(path))
                seconds.setdefault(path.name, []).append(time.process_time() - start)
                assert actual_count == row_count or path.name == "unclosed-quotes.csv"
    print("| File | " + " | ".join(f"{count:,} rows" for count in ROW_COUNTS) + " |\n|---|---|---|")
    for name, values in seconds.items():
        print(f"| {name} | " + " | ".join(f"{value:.2f} s" for value in values) + " |")


if __name__ == "__main__":
    main()
