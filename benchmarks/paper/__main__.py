"""Figures 2 and 3, Table 3, and what each part of `convert` gives. `spacy project run paper`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated, Any

import typer
from tqdm import tqdm

from sense_ner.files.annotations import read_annotations
from sense_ner.files.documents import read_documents
from sense_ner.files.labelled import LabelledText
from sense_ner.files.phrases import read_phrases
from sense_ner.labelling.corpus_scan import collect_occurrences
from sense_ner.labelling.mixture import PhraseVectors
from sense_ner.labelling.patterns import read_patterns
from sense_ner.labelling.weak_labels import Recipe

from .data import TRIGGERS_ONLY, PaperData
from .figures import plot_phrases, plot_sweep
from .runs import Runner, Scores

CONFIGS = Path(__file__).resolve().parents[2] / "configs" / "paper"
MODELS = {
    "CRF": "crf",
    "LSTM": "lstm",
    "+OR": "lstm_or",
    "+CHAR": "lstm_char",
    "+OR+CHAR": "lstm_or_char",
}
ALPHAS = (0.2, 0.4, 0.6, 0.8, 1.0)
RECIPES = {
    "Sentences with a trigger": TRIGGERS_ONLY,
    "+ projection": replace(TRIGGERS_ONLY, project=True),
    "+ negatives": Recipe(missing=False, bare=False),
    "+ missing tags": Recipe(bare=False),
    "+ bare phrases": Recipe(),
}


def run_experiments(
    corpus: Path,
    patterns: Annotated[Path, typer.Option()],
    harvested: Annotated[Path, typer.Option()],
    voted: Annotated[Path, typer.Option()],
    labelled: Annotated[Path, typer.Option(help="Labelled sentences to score the models on too.")],
    output: Annotated[Path, typer.Option("--output", "-o")],
    vectors: str = "en_sense_ner",
    seeds: Annotated[int, typer.Option(min=1, help="For Table 3.")] = 3,
    side_seeds: Annotated[int, typer.Option(min=1, help="For the sweep and the recipes.")] = 1,
) -> None:
    sentences, run = list(read_annotations(labelled)), Runner(output / "runs", vectors)
    triggers = read_patterns(patterns)
    phrases, voted_phrases = list(read_phrases([harvested])), list(read_phrases([voted]))
    documents = tqdm(read_documents([corpus]), desc="Reading", unit=" texts", disable=None)
    texts = (phrase.text for phrase in phrases)
    occurrences = collect_occurrences(documents, triggers, texts, per_phrase=Recipe.per_phrase)
    data = PaperData(triggers, phrases, voted_phrases, run.vectors, occurrences)
    dev, test = data.make_splits()
    senses = sorted({phrase.sense for phrase in voted_phrases}, reverse=True)
    plot_phrases(phrases, PhraseVectors(run.vectors), output / "figure2.png")

    def run_seeds(
        model: str,
        train: list[LabelledText],
        tests: Mapping[str, list[LabelledText]],
        seed_count: int,
    ) -> list[Scores]:
        config = CONFIGS / f"{MODELS[model]}.cfg"
        return [run(config, train, tests, seed=seed) for seed in range(seed_count)]

    dev_sets = {"phrases": list(data.iter_instances(dev))}
    sweep_runs = {
        alpha: run_seeds("+OR+CHAR", data.make_training_texts(dev, alpha), dev_sets, side_seeds)
        for alpha in tqdm(ALPHAS, desc="Figure 3", disable=None)
    }
    sweep = {
        sense: {
            a: {k: mean(_get_scores(sweep_runs[a], "phrases", k, sense)) for k in "prf"}
            for a in ALPHAS
        }
        for sense in senses
    }
    plot_sweep(sweep, output / "figure3.png")
    best = {sense: max(ALPHAS, key=lambda alpha: sweep[sense][alpha]["f"]) for sense in senses}

    instances = list(data.iter_instances(test))
    accepted = [instance for instance in instances if instance.spans]
    test_sets = {"phrases": instances, "accepted": accepted, "labelled": sentences}
    train = data.make_training_texts(test, best)
    # L-BFGS draws no random numbers, so every seed gives the same CRF.
    models = {
        model: run_seeds(model, train, test_sets, 1 if model == "CRF" else seeds)
        for model in tqdm(MODELS, desc="Table 3", disable=None)
    }
    recipe_texts = {
        name: data.make_training_texts(test, best, recipe) for name, recipe in RECIPES.items()
    }
    recipes = {
        name: run_seeds("+OR+CHAR", recipe_texts[name], test_sets, side_seeds)
        for name in tqdm(RECIPES, desc="Recipes", disable=None)
    }

    summary = {
        "alpha": best,
        "training texts": {name: len(recipe_texts[name]) for name in RECIPES},
        "training mentions": {sense: _count_mentions(train, sense) for sense in senses},
        "test mentions": {sense: _count_mentions(accepted, sense) for sense in senses},
    }
    sense_columns = [("phrases", key, sense) for sense in senses for key in "fpr"]
    labelled_columns = [("labelled", key, None) for key in ("f", "p", "r", "overlap_f")]
    tables = [
        json.dumps(summary, indent=2),
        _format_table("Alpha", sweep_runs, [("phrases", "f", sense) for sense in senses]),
        _format_table("Model", models, sense_columns),
        _format_table(
            "Model", models, [*(("accepted", "f", sense) for sense in senses), *labelled_columns]
        ),
        _format_table("Recipe", recipes, labelled_columns),
    ]
    (output / "results.md").write_text("\n\n".join(tables) + "\n", encoding="utf-8")
    typer.echo("\n\n".join(tables))


def _count_mentions(texts: Iterable[LabelledText], sense: str) -> int:
    return sum(span.label == sense for text in texts for span in text.spans or ())


def _get_scores(runs: list[Scores], test: str, key: str, sense: str | None) -> list[float]:
    if sense:
        return [100 * run[test]["ents_per_type"][sense][key] for run in runs]
    return [100 * run[test][f"ents_{key}"] for run in runs]


def _format_table(
    title: str, rows: Mapping[Any, list[Scores]], columns: Sequence[tuple[str, str, str | None]]
) -> str:
    """Markdown, with the mean and standard deviation over seeds."""
    lines = [[title, *(" ".join(filter(None, column)) for column in columns)]]
    lines.append(["---"] * len(lines[0]))
    for name, runs in rows.items():
        values = (_get_scores(runs, *column) for column in columns)
        cells = (f"{mean(v):.1f}" + (f" ± {stdev(v):.1f}" if len(v) > 1 else "") for v in values)
        lines.append([str(name), *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    typer.run(run_experiments)
