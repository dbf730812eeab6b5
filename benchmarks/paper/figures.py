"""Figures 2 and 3."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sense_ner.extras import import_extra
from sense_ner.files.atomic import write_atomically
from sense_ner.files.phrases import Phrase
from sense_ner.labelling.mixture import PhraseVectors


def plot_phrases(phrases: Sequence[Phrase], embed: PhraseVectors, path: Path) -> None:
    """The first two principal components of the phrases' vectors."""
    table = embed(phrases)
    has_vector = table.any(axis=1)
    senses = np.array([phrase.sense for phrase in phrases])[has_vector]
    centred = table[has_vector] - table[has_vector].mean(axis=0)
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    figure = _make_figure(6, 4.5)
    axes = figure.subplots()
    for sense in sorted(set(senses), reverse=True):
        sense_points = points[senses == sense]
        axes.scatter(
            *sense_points.T, s=6, alpha=0.5, linewidths=0, label=f"{sense} ({len(sense_points):,})"
        )
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.legend(markerscale=3)
    _save_figure(figure, path)


def plot_sweep(sweep: Mapping[str, Mapping[float, Mapping[str, float]]], path: Path) -> None:
    """Precision, recall and F1 against alpha, for each sense."""
    figure = _make_figure(4 * len(sweep), 3.4)
    [row] = figure.subplots(1, len(sweep), sharey=True, squeeze=False)
    for axes, (sense, points) in zip(row, sweep.items(), strict=True):
        for key, name in ("p", "Precision"), ("r", "Recall"), ("f", "F1"):
            axes.plot(list(points), [point[key] for point in points.values()], "o-", label=name)
        axes.set(title=sense, xlabel="alpha")
    row[0].legend()
    _save_figure(figure, path)


def _make_figure(width: float, height: float) -> Any:
    module = import_extra("matplotlib.figure", extra="train")
    return module.Figure(figsize=(width, height), layout="constrained")


def _save_figure(figure: Any, path: Path) -> None:
    with write_atomically(path) as temporary_path:
        figure.savefig(temporary_path, dpi=100)
