"""Run both walkthroughs through the page, and print their results as Markdown.

python benchmarks/walkthroughs.py BOOKS REVIEWS OUTPUT_DIRECTORY [--docs docs]

BOOKS is JSONL with ids of the form "Author___Title". REVIEWS is an Inside Airbnb reviews.csv.gz.
With --docs, the results in walkthroughs.md and the screenshot report.png are replaced.
"""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import typer
from playwright.sync_api import Page, sync_playwright

from sense_ner.files.tables import Row, read_table

AUTHORS = (
    *("Nathaniel Hawthorne", "Bret Harte", "Edgar Rice Burroughs", "Henry James", "Jack London"),
    *("John Galsworthy", "Joseph Conrad", "Louisa May Alcott", "Rudyard Kipling", "Zane Grey"),
    *("Charles Dickens", "D H Lawrence"),
)
COMMANDS = (
    "tag novels --keep folder -o novels.csv",
    "report novels.csv --title Novels",
    "tag reviews.csv.gz --text-column comments --keep listing_id --keep date -o noises.csv",
    "report noises.csv",
)
MIN_BOOK_CHARACTERS = 200_000


def write_books(books: Path, directory: Path, books_per_author: int) -> None:
    book_counts = Counter[str]()
    with books.open(encoding="utf-8") as lines:
        for book in map(json.loads, lines):
            author, _, title = book["id"].partition("___")
            is_selected = author in AUTHORS and len(book["text"]) > MIN_BOOK_CHARACTERS
            if is_selected and book_counts[author] < books_per_author:
                book_counts[author] += 1
                (directory / author).mkdir(parents=True, exist_ok=True)
                (directory / author / f"{title}.txt").write_text(book["text"], encoding="utf-8")


def download_rows(page: Page, name: str) -> list[Row]:
    with page.expect_download() as download:
        page.get_by_label(f"Download {name} as CSV").click()
    return list(read_table(download.value.path(), file_format="csv"))


def check_filters(page: Page, *values: str) -> None:
    for value in values:
        page.locator("#facets").get_by_title(value, exact=True).click()


def describe_differences(page: Page, name: str) -> str:
    """Return the first two rows of a comparison table. Significant ones are bold."""
    descriptions = []
    for row in page.locator(f"#comparison-{name} tbody tr").all()[:2]:
        selectors = ".name", ".value b", ".valence .small"
        value, ratio, valence = (row.locator(selector).inner_text() for selector in selectors)
        emphasis = "**" if row.locator(".p-value b").count() else ""
        descriptions.append(f"{emphasis}{value}{emphasis} {ratio} ({valence})")
    return ", ".join(descriptions)


def format_results(page: Page, header: str, rows: list[list[str]]) -> str:
    """Return the page's totals and a table, in Markdown."""
    counts = page.locator("#summary b").all_inner_texts()
    total = page.locator("#total").inner_text()
    lines = [header.split("|"), ["---"] * len(rows[0]), *rows]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return (
        f"{counts[0]} mentions in {counts[2]} documents of {counts[3]} words. {total}.\n\n{table}"
    )


def describe_authors(page: Page) -> str:
    check_filters(page, "SMELL")
    rows = []
    for row in download_rows(page, "groups"):
        page.locator("#comparison").get_by_label("Compare").select_option(row["group"])
        value, low, high = (float(row[name]) for name in ("value", "low", "high"))
        shares = (int(row[name]) / int(row["mentions"]) for name in ("pleasant", "unpleasant"))
        cells = [row["group"], f"{value:.1f} ({low:.1f}–{high:.1f})"]
        cells.append(" / ".join(f"{share:.0%}" for share in shares))
        rows.append(
            cells + [describe_differences(page, f"sense_{n}") for n in ("category", "source")]
        )
    header = "Author|Smells per 10,000 words|Pleasant / unpleasant|Categories|Sources"
    return format_results(page, header, rows)


def describe_listings(page: Page) -> str:
    check_filters(page, "SOUND", "unpleasant")
    top_sources = page.locator("#groups tbody .top").all_inner_texts()
    rows = []
    for row, sources in zip(download_rows(page, "groups")[:5], top_sources, strict=False):
        value, low, high = (100 * float(row[name]) for name in ("value", "low", "high"))
        cells = [row["group"], f"{row['documents_with_mention']} of {row['documents']}"]
        rows.append([*cells, f"{value:.0f}% ({low:.0f}–{high:.0f}%)", sources.replace("\xa0", " ")])
    return format_results(page, "Listing|Reviews with a complaint|Share|Top sources", rows)


def replace_results(path: Path, results: list[str]) -> None:
    """Replace the text between each pair of results comments, in order."""
    remaining = iter(results)
    pattern = re.compile(r"(<!-- results -->).*?(<!-- /results -->)", re.DOTALL)
    path.write_text(
        pattern.sub(lambda m: f"{m[1]}\n{next(remaining)}\n\n{m[2]}", path.read_text("utf-8")),
        "utf-8",
    )


def main(
    books: Path,
    reviews: Path,
    output_directory: Path,
    books_per_author: int = 8,
    docs: Path | None = None,
    tag: bool = typer.Option(True, help="Tag the texts, or reuse the mentions of the last run."),
) -> None:
    if tag:
        write_books(books, output_directory / "novels", books_per_author)
        shutil.copyfile(reviews, output_directory / "reviews.csv.gz")
    for command in COMMANDS if tag else COMMANDS[1::2]:
        print("$ sense-ner", command, flush=True)
        arguments = [sys.executable, "-m", "sense_ner", *command.split(), "--overwrite"]
        subprocess.run(arguments, cwd=output_directory, check=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1320})
        page.goto((output_directory / "noises.html").resolve().as_uri())
        listings = describe_listings(page)
        page.goto(novels_url := (output_directory / "novels.html").resolve().as_uri())
        authors = describe_authors(page)
        print(authors, listings, sep="\n\n")
        if docs:
            replace_results(docs / "walkthroughs.md", [authors, listings])
            page.goto(f"{novels_url}#f.label=SMELL")
            page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
            page.mouse.move(0, 0)
            page.screenshot(path=docs / "report.png")


if __name__ == "__main__":
    typer.run(main)
