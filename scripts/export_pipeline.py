"""Copy a trained pipeline into the shape that ships: with its meta, and without local paths."""

import shutil
from configparser import ConfigParser
from pathlib import Path

import spacy
import srsly
import typer

from sense_ner.files.atomic import write_atomically

ROOT = Path(__file__).resolve().parent.parent


def export_pipeline(
    trained: Path, metrics: Path, output: Path, sources: Path | None = None
) -> None:
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    requirements = setup["options"]["install_requires"].split()

    nlp = spacy.load(trained)
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.meta.update(srsly.read_json(ROOT / "configs" / "meta.json"))
    nlp.meta["version"] = setup["metadata"]["version"]
    [nlp.meta["spacy_version"]] = [
        r[len("spacy") :] for r in requirements if r.startswith("spacy>")
    ]
    scores = srsly.read_json(metrics)[nlp.pipe_names[-1]]
    nlp.meta["performance"] = {key: scores[key] for key in scores if key.startswith("ents_")}
    nlp.meta["sources"] = srsly.read_json(sources) if sources else []
    # The strings of the training text are of no use in tagging, and are not ours to pass on.
    retained = {label for labels in nlp.pipe_labels.values() for label in labels}
    with write_atomically(output) as scratch:
        nlp.to_disk(scratch)
        srsly.write_json(scratch / "vocab" / "strings.json", sorted(retained))
        if (output / "meta.json").exists():
            shutil.rmtree(output)


if __name__ == "__main__":
    typer.run(export_pipeline)
