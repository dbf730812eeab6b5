"""Every Python example in the documentation runs, and every relative link resolves."""

import re
from contextlib import chdir
from pathlib import Path
from textwrap import dedent

import pytest

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
PYTHON_BLOCK = re.compile(r"^( *)```(?:python|py)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


def run_examples(page, directory):
    """Run a page's blocks in order, and return their globals. Tracebacks have its line numbers."""
    namespace = {"__name__": "__main__"}
    with chdir(directory):
        for block in PYTHON_BLOCK.finditer(PAGES[page]):
            padding = "\n" * PAGES[page].count("\n", 0, block.start(2))
            exec(compile(padding + dedent(block[2]), ROOT / page, "exec"), namespace)
    return namespace


@pytest.mark.parametrize("page", [page for page in PAGES if PYTHON_BLOCK.search(PAGES[page])])
def test_python_examples_run(page, tmp_path):
    namespace = run_examples(page, tmp_path)
    if "honking cars" in getattr(namespace.get("doc"), "text", ""):
        assert "honking cars" in [span.text for span in namespace["doc"].ents]


def list_anchors(markdown):
    headings = re.findall(r"^#+ (.+)$", markdown, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    broken_links = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        if not path.exists() or (anchor and anchor not in list_anchors(path.read_text("utf-8"))):
            broken_links.append(f"{target}#{anchor}")
    assert broken_links == []
