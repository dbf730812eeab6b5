"""Build one wheel that holds the library and a trained pipeline, as `en_sense_ner`.

`spacy package` makes a wheel that needs this library beside it. This one stands alone. Its
version ends in `+local.` and a hash of the weights, so pip never mistakes it for the release.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from pathlib import Path

import srsly
import typer
from export_pipeline import ROOT, export_pipeline

SOURCES = ["LICENSE", "README.md", "pyproject.toml", "setup.cfg", "en_sense_ner/__init__.py"]


def add_local_version(tree: Path) -> None:
    pipeline_path, setup = tree / "en_sense_ner" / "pipeline", ConfigParser()
    weights = b"".join(path.read_bytes() for path in sorted(pipeline_path.glob("*/model*")))
    setup.read(tree / "setup.cfg", encoding="utf-8")
    setup["metadata"]["version"] += f"+local.h{hashlib.sha256(weights).hexdigest()[:8]}"
    with (tree / "setup.cfg").open("w", encoding="utf-8") as stream:
        setup.write(stream)
    meta = srsly.read_json(pipeline_path / "meta.json")
    srsly.write_json(pipeline_path / "meta.json", meta | {"version": setup["metadata"]["version"]})


def build_wheel(trained: Path, metrics: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as directory:
        tree = Path(directory)
        export_pipeline(trained, metrics, tree / "en_sense_ner" / "pipeline")
        shutil.copytree(ROOT / "sense_ner", tree / "sense_ner")
        for name in SOURCES:
            shutil.copy(ROOT / name, tree / name)
        add_local_version(tree)
        for previous_wheel in output.glob("en_sense_ner-*.whl"):
            previous_wheel.unlink()
        command = ["-m", "build", "--quiet", "--wheel", "--no-isolation", "--outdir", output, tree]
        subprocess.run([sys.executable, *map(str, command)], check=True)


if __name__ == "__main__":
    typer.run(build_wheel)
