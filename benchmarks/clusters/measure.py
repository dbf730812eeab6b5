"""Train cluster_ner on each set with each kind of lexicon, and print the F1 tables.

Usage: measure.py SETS_DIRECTORY WORK_DIRECTORY [RUN...]

A run is named like `en-all`. Each is cached in WORK_DIRECTORY/metrics: delete its
file to repeat it.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import srsly
from spacy.training.initialize import init_nlp
from spacy.util import dot_to_dict, load_config

from sense_ner.cluster_ner.induction.evaluation import predict_docs, read_gold, score_docs

CONFIG = Path(__file__).parents[2] / "configs" / "clusters.cfg"
_CLARK, _PIECES = "{work}/lexicons/{name}-clark.txt", "{work}/lexicons/pieces-400.txt"
_ENGLISH = {
    "clark": ["{work}/lexicons/en-clark.txt"],
    "word2vec": [f"{{work}}/lexicons/en-vectors-{k}.txt" for k in (100, 400, 1500)],
}
_ROBERTA = [f"{{work}}/lexicons/roberta-{k}.txt" for k in (100, 400, 1000)]
_SPANISH = [f"{{work}}/lexicons/es-vectors-{k}.txt" for k in (64, 200, 600, 2000)]
LEXICONS = {
    "en": {
        "brown": [f"{{sets}}/brown-en/paths_{k}_min3" for k in (1000, 3200)],
        "clark": _ENGLISH["clark"],
        "word2vec": _ENGLISH["word2vec"] + _ROBERTA,
    },
    "es": {"brown": ["spacy:es"], "clark": [_CLARK], "word2vec": [_PIECES, *_SPANISH]},
    "nl": {
        "brown": ["{sets}/brown-nl/paths_root_1000_min5"],
        "clark": [_CLARK],
        "word2vec": [_PIECES],
    },
    "eu": {
        "brown": ["{work}/lexicons/eu-brown.txt"],
        "clark": [_CLARK],
        "word2vec": ["{work}/lexicons/eu-skip-gram.txt", _PIECES],
    },
    "ote": {"brown": ["{work}/lexicons/en-brown.txt"], **_ENGLISH},
}
COLUMNS = ("local", "brown", "clark", "word2vec", "all", "ours", "crfsuite")
EXCLUDED_LEXICONS = ("es-clark.txt", "nl-clark.txt", "eu-brown.txt", "eu-skip-gram.txt")
"""These lower the dev scores, so "ours" and "crfsuite" stack all lexicons but them."""
CRFSUITE = {
    "components.cluster_ner.algorithm": "perceptron",
    "components.cluster_ner.iterations": 10,
    "components.cluster_ner.ensemble": 1,
}
WIKINEWS_SETTINGS = {
    "initialize.components.cluster_ner.labels": ["LOC", "ORG", "PER"],
    "components.cluster_ner.recall_bias": -1.0,
}
"""The "prose" tagger's settings. They were chosen on other text: Wikinews has no dev part."""
_WIKINEWS = {"wikinews-inner": {"MISC": "O"}, "wikinews-outer": {"MISC": "O"}}
OUT_OF_DOMAIN: dict = {"en": _WIKINEWS | {"wikigold": {}}, "prose": _WIKINEWS}


def run_experiment(run: str, sets_directory: Path, work_directory: Path) -> None:
    name, column = run.split("-")
    sources = [
        source.format(sets=sets_directory, work=work_directory, name=name)
        for kind, stack in LEXICONS["en" if name == "prose" else name].items()
        for source in stack
        if column in (kind, "all", "ours", "crfsuite")
    ]
    if column in ("ours", "crfsuite"):
        sources = [source for source in sources if not source.endswith(EXCLUDED_LEXICONS)]
    train = str(work_directory / f"{name}-train.spacy")
    config = load_config(CONFIG, {"paths.train": train, "paths.dev": train})
    settings: dict = {"paths.clusters": sources, "nlp.lang": name if len(name) == 2 else "en"}
    settings |= CRFSUITE if column == "crfsuite" else WIKINEWS_SETTINGS if name == "prose" else {}
    started = time.process_time()
    nlp = init_nlp(config.merge(dot_to_dict(settings)))
    results: dict = {"seconds": time.process_time() - started}
    parts: dict[str, dict[str, str]] = {f"{name}-dev": {}, f"{name}-test": {}}
    for part, label_map in (parts | OUT_OF_DOMAIN.get(name, {})).items():
        if (path := work_directory / f"{part}.spacy").exists():
            gold = read_gold(path, nlp)
            results[part] = score_docs(gold, predict_docs(nlp, gold), label_map)
    if column == "ours":
        nlp.to_disk(work_directory / run)
    srsly.write_json(work_directory / "metrics" / f"{run}.json", results)


def print_tables(metrics: Path) -> None:
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for path in sorted(metrics.glob("*.json")):
        (name, column), results = path.stem.split("-"), srsly.read_json(path)
        cells.setdefault((name, "training", "seconds"), {})[column] = (
            f"{results.pop('seconds'):.0f}"
        )
        for part, levels in results.items():
            for level in levels if "wikinews" in part else ["phrase"]:
                cells.setdefault((name, part, level), {})[column] = (
                    f"{100 * levels[level]['f']:.2f}"
                )
    print("| F1 |", " | ".join(COLUMNS), "|\n" + "|---" * (len(COLUMNS) + 1) + "|")
    for title, row in cells.items():
        print("|", *title, "|", " | ".join(row.get(column, "") for column in COLUMNS), "|")


def main(sets_directory: str, work_directory: str, *runs: str) -> None:
    metrics = Path(work_directory, "metrics")
    metrics.mkdir(exist_ok=True)
    all_runs = [*(f"{name}-{column}" for column in COLUMNS for name in LEXICONS), "prose-ours"]
    for run in runs or all_runs:
        if (metrics / f"{run}.json").exists():
            continue
        if run.endswith("crfsuite"):
            # CRFsuite shuffles with C's generator, which starts afresh only in a new process.
            with ProcessPoolExecutor(1) as process:
                process.submit(
                    run_experiment, run, Path(sets_directory), Path(work_directory)
                ).result()
        else:
            run_experiment(run, Path(sets_directory), Path(work_directory))
    print_tables(metrics)


if __name__ == "__main__":
    main(*sys.argv[1:])
