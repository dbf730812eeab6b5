"""The shipped configs and project files are valid for spaCy and Weasel."""

import runpy
import shlex
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli import app
from spacy.tokens import DocBin
from typer.testing import CliRunner

ROOT = Path(__file__).parent.parent
CONFIGS = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("configs/**/*.cfg"))
PROJECTS = ["project.yml", "benchmarks/clusters/project.yml"]


@pytest.fixture(scope="module")
def docbin_path(tmp_path_factory):
    nlp, docbin = spacy.blank("en"), DocBin()
    for row in list(srsly.read_jsonl(ROOT / "assets" / "sentences" / "dev.jsonl"))[::4]:
        doc = nlp(row["text"])
        spans = (doc.char_span(span["start"], span["end"], span["label"]) for span in row["spans"])
        doc.ents = list(filter(None, spans))
        docbin.add(doc)
    path = tmp_path_factory.mktemp("corpus") / "sentences.spacy"
    docbin.to_disk(path)
    return path


@pytest.mark.filterwarnings("ignore:.*W113")
@pytest.mark.parametrize("command", ["config", "data"])
@pytest.mark.parametrize("config", CONFIGS)
def test_spacy_debug_passes(config, command, docbin_path, stock_pipeline_path):
    paths = {"train": docbin_path, "dev": docbin_path}
    paths |= {"tagger": stock_pipeline_path, "vectors": "en_sense_ner"}
    arguments = ["debug", command, str(ROOT / config)]
    for name in paths.keys() & spacy.util.load_config(ROOT / config)["paths"].keys():
        arguments += [f"--paths.{name}", str(paths[name])]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("project", PROJECTS)
def test_commands_receive_the_same_arguments_on_windows(project):
    """Weasel splits with `posix=False` on Windows. Every path variable contains a space here."""
    strip_quotes = runpy.run_path(str(ROOT / "scripts" / "run_module.py"))["strip_quotes"]
    config = srsly.read_yaml(ROOT / project)
    for line in (line for command in config["commands"] for line in command["script"]):
        for name, value in config["vars"].items():
            value = f"my files/{value}" if isinstance(value, str) else str(value)
            line = line.replace(f"${{vars.{name}}}", value)
        arguments = shlex.split(line, posix=False)
        if arguments[1].endswith("run_module.py"):
            arguments = list(map(strip_quotes, arguments))
        assert arguments == shlex.split(line)
        assert "my" not in arguments, f"a variable is not quoted in: {line}"
