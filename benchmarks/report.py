"""Time the report on 200,000 mentions, made by repeating a table that `tag` wrote.

python benchmarks/report.py novels.csv
"""

import math
import shutil
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright

from sense_ner.files.mentions import get_documents_path
from sense_ner.files.tables import read_table, write_table
from sense_ner.report.build import build_report

MENTION_COUNT = 200_000
VIEW_CHANGES = {
    "first search": {"search": "night"},
    "next search": {"search": '"the bell"'},
    "removing all filters": {"search": None},
    "filtering by sense": {"f.label": "SOUND"},
    "paging": {"page.sentences": "2"},
    "grouping by document": {"by": "doc_id"},
}


def repeat_tables(mentions: Path, output: Path) -> None:
    """Give each copy its own ids and sentences, so that no string is shared between copies."""
    rows = [row.cells for row in read_table(mentions)]
    documents = [row.cells for row in read_table(get_documents_path(mentions))]
    document_count = math.ceil(MENTION_COUNT / len(rows)) * len(documents)
    tables = (output, rows, MENTION_COUNT), (get_documents_path(output), documents, document_count)
    for path, table, row_count in tables:
        copies = (
            [f"{v} {i // len(table)}" if k in ("doc_id", "sentence") else v for k, v in row.items()]
            for i, row in enumerate(islice(cycle(table), row_count))
        )
        write_table(path, list(table[0]), copies)


def main(mentions: Path) -> None:
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        repeat_tables(mentions, repeated := Path(directory) / "repeated.csv")
        start = time.process_time()
        html = build_report(repeated).page
        print(f"report: {time.process_time() - start:.1f} s, {html.stat().st_size / 1e6:.0f} MB")

        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def get_thread_seconds() -> float:
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return float(next(m["value"] for m in metrics if m["name"] == "ThreadTime"))

        page.goto(html.as_uri(), timeout=0)
        print(f"opening: {get_thread_seconds():.2f} s of the page's thread")
        for name, changes in VIEW_CHANGES.items():
            start = get_thread_seconds()
            page.evaluate("(changes) => updateView(changes)", changes)
            print(f"{name}: {get_thread_seconds() - start:.2f} s")


if __name__ == "__main__":
    typer.run(main)
