"""scripts/build_corpus, against repositories that the tests create."""

import gzip
import json
import re
import shutil
import subprocess
import zipfile

import pytest
from typer.testing import CliRunner

from scripts.build_corpus.__main__ import MANIFEST_DIRECTORY, app
from scripts.build_corpus.extractors import EXTRACTORS
from scripts.build_corpus.filters import FILTERS, apply_filters
from scripts.build_corpus.manifest import read_manifest

BOOK = "books/A [1st] bell*.txt"


def run_git(directory, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=directory, text=True).strip()


def commit_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    run_git(directory, "init")
    run_git(directory, "add", ".")
    run_git(directory, "commit", "-m", "Add files")
    return run_git(directory, "rev-parse", "HEAD")


def write_selection(root, name, repository, files):
    (root / "manifest" / f"{name}.json").write_text(json.dumps({repository: files}))


@pytest.fixture
def root(tmp_path):
    books, tables = tmp_path / "remote/owner/books", tmp_path / "remote/owner/tables"
    book_commit = commit_files(
        books, {BOOK: b"\xef\xbb\xbfA bell\r\nrang.\r\n\r\nIt stopped.", "unused.txt": b"Unused."}
    )
    commit_files(books, {BOOK: b"A later edition."})
    run_git(books, "config", "uploadpack.allowFilter", "true")
    table = b"comments\nNoisy.<br/>Thanks!\nOmitted.\nThanks!<br/>Tar &amp; smoke.\n"
    table_commit = commit_files(tables, {"reviews.csv.gz": gzip.compress(table)})
    (tmp_path / "manifest").mkdir()
    (tmp_path / "manifest/sources.toml").write_text(f"""
        [novels]
        output = "books"
        license = "CC0"
        format = "wrapped-text"
        commits."owner/books" = "{book_commit}"

        [lodging]
        output = "reviews"
        license = "CC0"
        format = "csv-html"
        id_template = "{{stem}}-{{key}}"
        deduplicate = true
        options.columns = ["comments"]
        commits."owner/tables" = "{table_commit}"
    """)
    write_selection(tmp_path, "novels", "owner/books", {BOOK: None})
    write_selection(tmp_path, "lodging", "owner/tables", {"reviews.csv.gz": [0, 2]})
    return tmp_path


def run_build(root, *options):
    arguments = [root / "output", "--cache-directory", root / "cache", "--base-url"]
    arguments += [root / "remote", "--manifest-directory", root / "manifest", *options]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def read_output(root):
    return {
        path.name: [
            (row["id"], row["text"]) for row in map(json.loads, path.read_bytes().splitlines())
        ]
        for path in (root / "output").iterdir()
    }


EXPECTED = {
    "books.jsonl": [("A [1st] bell*", "A bell rang.\n\nIt stopped.")],
    "reviews.jsonl": [("reviews-0", "Noisy.\n\nThanks!"), ("reviews-2", "Tar & smoke.")],
}


def test_selected_documents_are_extracted_at_the_pinned_commit(root):
    assert run_build(root).exit_code == 0
    assert read_output(root) == EXPECTED


def test_unselected_files_are_not_downloaded(root):
    run_build(root)
    objects = run_git(
        root / "cache/novels/owner/books", "cat-file", "--batch-all-objects", "--batch-check"
    )
    assert (objects.count(" blob "), objects.count(" commit ")) == (1, 1)


def test_a_failed_build_writes_nothing_and_resumes(root):
    (root / "remote/owner/books").rename(root / "moved")
    result = run_build(root)
    assert result.exit_code == 1 and "Failed sources: novels." in result.output
    assert not (root / "output").exists()
    (root / "moved").rename(root / "remote/owner/books")
    shutil.rmtree(root / "remote/owner/tables")
    assert run_build(root).exit_code == 0
    assert read_output(root) == EXPECTED


def test_an_unavailable_source_can_be_excluded(root):
    shutil.rmtree(root / "remote/owner/books")
    assert run_build(root, "--exclude", "novels").exit_code == 0
    assert read_output(root) == {"reviews.jsonl": EXPECTED["reviews.jsonl"]}


def test_a_changed_selection_invalidates_the_cache(root):
    run_build(root)
    write_selection(root, "novels", "owner/books", {"unused.txt": {"1": [2, 6]}})
    assert run_build(root, "--overwrite").exit_code == 0
    assert read_output(root)["books.jsonl"] == [("unused", "used")]


def test_an_existing_output_is_preserved(root):
    (root / "output").mkdir()
    (root / "output/books.jsonl").write_text("original")
    assert run_build(root).exit_code == 2
    assert (root / "output/books.jsonl").read_text() == "original"


def test_a_missing_record_is_an_error(root):
    write_selection(root, "lodging", "owner/tables", {"reviews.csv.gz": [7]})
    result = run_build(root)
    assert result.exit_code == 1 and "no record with the key '7'" in result.output


def test_invalid_options_are_rejected(root):
    assert run_build(root, "--exclude", "unknown").exit_code == 2
    assert run_build(root, "--cache-directory", root / "output/cache").exit_code == 2
    assert not (root / "output").exists()


@pytest.mark.parametrize(
    ("file_format", "content", "expected"),
    [
        ("verbatim", "A loud re-\nport", {"": "A loud re-\nport"}),
        ("lines", "One  line. \nAnother.\n", {"": "One line.\n\nAnother."}),
        ("storybook", "# Title\n\n##\nA hum.\n\n##\nEnd.\n\n##\n* Text", {"": "A hum.\n\nEnd."}),
        (
            "asrs",
            ",Report 1,Report 2,Report 1\nACN,Narrative,Narrative,Synopsis\n\n7,Hum.,Odor.,No\n",
            {"7": "Hum.\n\nOdor."},
        ),
        (
            "scp",
            json.dumps({"A": {"link": "a", "raw_content": "<p>A <b>hum</b>.</p><p>End.</p>"}}),
            {"a": "A hum.\n\nEnd."},
        ),
        (
            "stack-exchange",
            '<r><row Id="1" Title="Hum?" Body="&lt;p>Why?&lt;/p>"/><row Id="1" Text="Yes."/></r>',
            {"1": "Hum?\n\nWhy?", "c1": "Yes."},
        ),
        (
            "tcp",
            '<TEI xmlns="urn:tei"><teiHeader><p>No</p></teiHeader><text><head>No</head><p>A noy<g/>'
            "se<note>No</note> of\nb<gap> <desc>•</desc> </gap>lls</p></text></TEI>",
            {"": "A noyse of b•lls"},
        ),
    ],
)
def test_extractor_output(tmp_path, file_format, content, expected):
    (tmp_path / "input").write_text(content, encoding="utf-8")
    assert dict(EXTRACTORS[file_format](tmp_path / "input")) == expected


def test_nhtsa_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "input.zip", "w") as archive:
        archive.writestr("a.txt", "\t".join(["1", "42", *[""] * 17, '"A  CLUNK', "N\n"]))
    assert dict(EXTRACTORS["nhtsa"](tmp_path / "input.zip")) == {"42": '"A CLUNK'}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("mask-contacts", "Call 202-555-0100 or a@example.com.", "Call (removed) or (removed)."),
        ("mask-addresses", "Tar at 12 Example St since 2019.", "Tar at (address) since 2019."),
        ("delete-contacts", "Call (202) 555-0100 after 10.", "Call after 10."),
        ("delete-urls", "A hum.\n\nhttps://example.com/a\n\nEnd.", "A hum.\n\nEnd."),
        ("delete-usernames", "@user, it is smoky.", "it is smoky."),
        ("delete-nhtsa-codes", "TL* A CLUNK. *TR", "A CLUNK."),
    ],
)
def test_filter_output(name, text, expected):
    assert apply_filters(text, [name]) == expected


def test_the_manifest_pins_every_repository():
    sources = read_manifest(MANIFEST_DIRECTORY)
    assert len({source.output for source in sources}) == 10
    for source in sources:
        assert source.format in EXTRACTORS and set(source.filters) <= FILTERS.keys()
        assert source.files.keys() == source.commits.keys() and all(source.files.values())
        assert all(re.fullmatch("[0-9a-f]{40}", commit) for commit in source.commits.values())
