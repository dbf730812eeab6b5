import csv
import random
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import sense_ner
from sense_ner.files.tables import write_table
from sense_ner.schema import MENTION_COLUMNS

# text, label, source, location, category, valence
MENTION_TYPES = [
    ("tram noise", "SOUND", "tram", "bedroom", "traffic", "unpleasant"),
    ("birdsong", "SOUND", "bird", "garden", "bird", "pleasant"),
    ("barking", "SOUND", "dog", "", "animal", "unpleasant"),
    ("bang", "SOUND", "", "", "unknown", "neutral"),
    ("wet dog", "SMELL", "dog", "hall", "animal", "unpleasant"),
    ("roses", "SMELL", "rose", "garden", "plant", "pleasant"),
]
DATE_RANGES = (2019, 2023), (1, 12), (1, 28)


def write_tagged_tables(path, documents):
    """Write both tables for documents, each a dict of columns with a list of partial `mentions`."""
    mention_rows, document_rows = [], []
    for number, document in enumerate(documents, start=1):
        cells = {"source": "in.csv", "doc_id": str(number), "words": 50} | document
        cells.setdefault("characters", 6 * cells["words"])
        mentions = cells.pop("mentions", [])
        document_rows.append(cells)
        for index, mention in enumerate(mentions):
            text = mention.get("text", "noise")
            row = dict.fromkeys(MENTION_COLUMNS, "") | {"start": 10 + 30 * index, "text": text}
            row |= {"label": "SOUND", "score": 0.9, "concept": text, "negated": False}
            row |= {"sentence": f"There was {text} here."} | mention
            mention_rows.append(
                row | {k: v for k, v in cells.items() if k not in ("words", "characters")}
            )
    columns = list(mention_rows[0] if mention_rows else MENTION_COLUMNS)
    write_table(Path(path), columns, (row.values() for row in mention_rows))
    write_table(
        Path(path).with_suffix(".documents.csv"),
        list(document_rows[0]),
        map(dict.values, document_rows),
    )
    return Path(path)


@pytest.fixture
def write_mentions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda documents: write_tagged_tables("m.csv", documents)


@pytest.fixture(scope="session")
def reviews(tmp_path_factory):
    """The mentions file of 30 listings' reviews and two books, with its report beside it."""
    generator = random.Random(0)

    def draw_mention(weights, **cells):
        [(text, label, source, location, category, valence)] = generator.choices(
            MENTION_TYPES, weights
        )
        return cells | {
            "text": text,
            "label": label,
            "sense_source": source,
            "sense_location": location,
            "sense_category": category,
            "sense_valence": valence,
            "sense_intensity": generator.choice(["strong", "faint", "unstated"]),
            "negated": generator.random() < 0.1,
            "score": round(generator.uniform(0.5, 1), 3),
        }

    documents = []
    for number in range(900):
        listing = number % 30
        weights = [20 if listing == 7 else 1, 1, 1, 1, 1, 1]
        count = generator.choice([0, 1, 2, 4] if listing == 7 else [0, 0, 0, 0, 1, 3])
        documents.append(
            {
                "listing": f"L{listing}",
                "date": "{}-{:02}-{:02}".format(*(generator.randint(*r) for r in DATE_RANGES)),
                "stars": generator.choice(["1", "2", "9", "10"]),
                "words": generator.randint(30, 200),
                "mentions": [draw_mention(weights) for _ in range(count)],
            }
        )
    for doc_id in "Guide", "Diary":
        mentions = [draw_mention(None, start=start) for start in range(100, 30_000, 700)]
        documents.append(documents[0] | {"doc_id": doc_id, "words": 5000, "mentions": mentions})
    for number, document in enumerate(documents):
        documents[number] = {"doc_id": str(number)} | document
    path = write_tagged_tables(tmp_path_factory.mktemp("reviews") / "m.csv", documents)
    sense_ner.build_report(path)
    return path


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.fail("the report's tests need Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Open a report. The test fails if the page logs, opens a dialog or makes a request."""
    page, events = browser.new_page(viewport={"width": 1300, "height": 900}), []
    page.on("pageerror", lambda error: events.append(error.stack))
    page.on("dialog", lambda dialog: events.append(dialog))
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda request: request.url.endswith("m.html") or events.append(request))

    def open_report(path, fragment="", width=1300):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(f"{path.with_suffix('.html').resolve().as_uri()}#{fragment}")
        return page

    yield open_report
    page.close()
    assert not events


@pytest.fixture
def download():
    """Click a download button. Returns the rows of a CSV file, or the text of an SVG file."""

    def download_file(page, name, file_format="CSV"):
        with page.expect_download() as event:
            page.get_by_label(f"Download {name} as {file_format}", exact=True).click()
        with event.value.path().open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream)) if file_format == "CSV" else stream.read()

    return download_file
