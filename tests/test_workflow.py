"""`spacy project run all` in a copy of the project, and what it makes."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli import app
from spacy.tokens import DocBin
from spacy.training import Corpus
from typer.testing import CliRunner

ROOT = Path(__file__).parent.parent
COPIED = "assets configs scripts sense_ner en_sense_ner/__init__.py"
COPIED += " LICENSE README.md project.yml pyproject.toml setup.cfg"
SAMPLE = "We heard honking cars, and the hall reeked of fresh paint."
# One thread: these jobs are too small to parallelize, and threads contend on a busy machine.
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1"}


def run_python(*arguments, cwd, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, cwd=cwd, text=True, env=ENVIRONMENT | variables)


WINDOWS_SPLITTING = """
import runpy, weasel.util.commands
weasel.util.commands.is_windows = True
runpy.run_module("weasel", run_name="__main__")
"""


def run_all(project):
    """Run the workflow with commands split as on Windows, where arguments keep their quotes."""
    arguments = "run", "all", ".", "--vars.steps", 101
    return run_python("-c", WINDOWS_SPLITTING, *arguments, cwd=project)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("my project")
    (directory / "en_sense_ner").mkdir()
    for name in COPIED.split():
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, directory / name)
    # The copy would hide the installed pipeline, which the workflow starts from.
    (directory / "en_sense_ner" / "pipeline").symlink_to(ROOT / "en_sense_ner" / "pipeline")
    run_all(directory)
    return directory


def test_workflow_trains_and_scores(project, pretrained_nlp):
    scores = srsly.read_json(project / "metrics" / "all.json")["sense_ner"]
    examples = list(Corpus(project / "corpus" / "test.spacy")(pretrained_nlp))
    shipped_f1 = pretrained_nlp.evaluate(examples)["ents_f"]
    assert shipped_f1 - 0.02 < scores["ents_f"] < scores["ents_overlap_f"]
    trained = spacy.load(project / "training/all/model-best")
    assert trained("We heard no traffic noise.").ents[0]._.sense_category == "traffic"
    assert set(scores["ents_per_type"]) == {"SOUND", "SMELL"}


def test_training_can_resume_from_what_it_saved(project):
    assert spacy.load(project / "training/all/model-best").resume_training().learn_rate > 0


def test_a_second_run_skips_everything(project):
    output = run_all(project)
    assert "Skipping 'package'" in output
    assert "Running command" not in output


def test_steps_replace_their_outputs_when_forced(project):
    for step in "crowd", "mix":
        assert "Wrote" in run_python("-m", "weasel", "run", step, ".", "--force", cwd=project)


def test_wheel_contains_code_and_new_weights(project, tmp_path):
    [wheel] = (project / "packages" / "all").glob("*.whl")
    assert "+local." in wheel.name
    site = tmp_path / "site"
    run_python("-m", "pip", "install", "--no-index", "--no-deps", "-t", site, wheel, cwd=tmp_path)
    code = (
        "import spacy, sense_ner; nlp = spacy.load('en_sense_ner');"
        f"print(sense_ner.__file__, nlp.path, len(nlp({SAMPLE!r}).ents), sep='\\n')"
    )
    library, pipeline, count = run_python(
        "-c", code, cwd=tmp_path, PYTHONPATH=str(site)
    ).splitlines()
    assert site in Path(library).parents and site in Path(pipeline).parents
    assert int(count) == len(spacy.load(project / "training/all/model-best")(SAMPLE).ents) > 0
    with zipfile.ZipFile(wheel) as archive:
        weights = archive.read("en_sense_ner/pipeline/sense_ner/model")
        assert str(project) not in archive.read("en_sense_ner/pipeline/config.cfg").decode()
        assert "sense_ner/teaching/background.txt.xz" in archive.namelist()
    assert weights == (project / "training/all/model-best/sense_ner/model").read_bytes()


def test_spacy_commands_need_no_code_option(project, tmp_path, pretrained_nlp):
    def run_spacy(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)))
        assert result.exit_code == 0, result.output
        return result.output

    trained, data = project / "training/all/model-best", project / "corpus/dev.spacy"
    assert "SMELL" in run_spacy("evaluate", trained, data)
    assert "words/s" in run_spacy("benchmark", "speed", trained, data, "--batches", 30, "-b", 5)

    (tmp_path / "in.txt").write_text(SAMPLE)
    run_spacy("apply", "en_sense_ner", tmp_path / "in.txt", tmp_path / "out.spacy")
    [doc] = DocBin().from_disk(tmp_path / "out.spacy").get_docs(pretrained_nlp.vocab)
    assert [span._.sense_score > 0.5 for span in doc.ents] == [True, True]

    run_spacy("package", trained, tmp_path, "--name", "mine", "--build", "none")
    requirements = srsly.read_json(next(tmp_path.glob("en_mine-*/meta.json")))["requirements"]
    assert any(line.startswith("en_sense_ner>=") for line in requirements)


def test_shipped_pipeline_size_and_metadata(pretrained_nlp):
    assert sum(path.stat().st_size for path in pretrained_nlp.path.rglob("*")) < 30e6
    assert (
        all(source["license"] for source in pretrained_nlp.meta["sources"])
        and pretrained_nlp.meta["sources"]
    )
    assert set(pretrained_nlp.config["paths"].values()) == {None}
