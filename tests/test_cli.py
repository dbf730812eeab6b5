import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import sense_ner


def list_heavy_imports(code):
    suffix = "\nimport sys; print(*{'spacy', 'torch'} & set(sys.modules), file=sys.stderr)"
    process = subprocess.run([sys.executable, "-c", code + suffix], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout, process.stderr.split()


def test_help_imports_neither_spacy_nor_torch():
    code = "from sense_ner.cli import app; app(['--help'], standalone_mode=False)"
    output, modules = list_heavy_imports(code)
    assert "harvest" in output and modules == []


def test_report_imports_neither_spacy_nor_torch(tmp_path):
    mentions = Path(__file__).parent / "data" / "release-0.1.1" / "mentions.csv"
    arguments = ["report", str(mentions), "-o", str(tmp_path / "page.html")]
    code = f"from sense_ner.cli import app; app({arguments!r}, standalone_mode=False)"
    _, words = list_heavy_imports(code)
    assert (tmp_path / "page.html").exists() and not {"spacy", "torch"} & set(words)


def test_public_names_resolve():
    assert all(getattr(sense_ner, name).__name__ == name for name in sense_ner.__all__)
    assert set(sense_ner.__all__) <= set(dir(sense_ner))
    with pytest.raises(AttributeError, match="tag_text'"):
        sense_ner.tag_text  # noqa: B018


def test_command_reference_is_current():
    script = runpy.run_path(str(Path(__file__).parent.parent / "scripts/write_cli_reference.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["render_reference"](), "Run: python scripts/write_cli_reference.py"
