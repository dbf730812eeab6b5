"""`teach_concept`. docs/teach.md is its manual."""

import os
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import spacy
from spacy.language import Language

from ..files.annotations import read_annotations
from ..files.errors import InputError, warn_about_input
from ..models.threads import use_one_thread
from ..schema import DEFAULT_MODEL
from .components import ComponentReport, ComponentTeacher
from .examples import (
    TextGroups,
    check_mention_counts,
    count_mentions,
    label_with_votes,
    normalize_labels,
    select_texts,
)
from .history import TeachingHistory, hash_texts, read_history, write_history
from .inputs import Corpus, PathLike, Paths, get_components, list_paths
from .output import check_output_directory, write_directory


def teach_concept(
    labelled: Paths,
    output: PathLike,
    *,
    corpus: Paths = None,
    patterns: PathLike | None = None,
    votes: Paths = None,
    model: PathLike = DEFAULT_MODEL,
    text_column: str | Sequence[str] = "text",
    seed: int = 0,
    overwrite: bool = False,
    on_message: Callable[[str], None] | None = None,
    show_progress: bool = False,
) -> list[ComponentReport]:
    """Write a pipeline that adds new labels to `model`, or adapts the labels that it has.

    labelled: JSONL, Prodigy, Label Studio or CoNLL files. May be None if there are `votes`.
    output: the directory to write, for `spacy.load` and the `model` of the tagging functions.
    corpus: files and directories of raw text, of the kind that the pipeline will tag.
    patterns, votes: trigger patterns, and votes on the phrases that follow them in `corpus`.
    text_column: the column with the text, in a `corpus` table.
    overwrite: whether to replace a pipeline at `output`.
    on_message: called with each notice about the input. By default, each is an `InputWarning`.

    Returns a report for each component that was added or adapted.
    """
    labelled_paths, corpus_paths, vote_paths = map(list_paths, (labelled, corpus, votes))
    pattern_paths, [output_directory] = list_paths(patterns), list_paths(output)
    if not (labelled_paths or pattern_paths or vote_paths):
        raise InputError(
            "there is nothing to learn from: pass labelled files, or patterns and votes"
        )
    if (pattern_paths or vote_paths) and not (pattern_paths and vote_paths and corpus_paths):
        raise InputError("patterns, votes and corpus are needed together")
    inputs = [*labelled_paths, *corpus_paths, *vote_paths, *pattern_paths]
    check_output_directory(output_directory, inputs=inputs, overwrite=overwrite)
    on_message = on_message or warn_about_input
    raw_text = Corpus(corpus_paths, text_column, on_message, show_progress)

    groups = _read_groups(labelled_paths, on_message)
    annotated = list(chain.from_iterable(groups))
    if pattern_paths:
        documents = raw_text.iter_documents()
        groups.insert(0, label_with_votes(documents, pattern_paths[0], vote_paths, annotated))
    nlp = _load_pipeline(model)
    components = get_components(nlp, model)
    known_labels = [label for component in components for label in component.labels]
    groups = normalize_labels(groups, known_labels)
    counts = count_mentions(chain.from_iterable(groups))
    if not counts:
        raise InputError("the labelled texts contain no span, so there is no label to learn")
    new_labels = sorted(counts.keys() - set(known_labels))
    adapted = [(c, labels) for c in components if (labels := [x for x in c.labels if counts[x]])]
    for labels in [labels for _, labels in adapted] + [new_labels] * bool(new_labels):
        counts_in_use = count_mentions(select_texts(groups, labels))
        check_mention_counts(counts_in_use, labels, is_new=labels is new_labels)

    read_corpus = raw_text.iter_texts if corpus_paths else None
    teacher, reports = ComponentTeacher(nlp, read_corpus, seed, show_progress), []
    with use_one_thread():
        if new_labels:
            texts = select_texts(groups, new_labels)
            reports.append(teacher.add_component(components[0], texts, new_labels))
        for component, labels in adapted:
            reports.append(teacher.adapt_component(component, select_texts(groups, labels), labels))
    # The name and scores of `model` do not describe the result.
    nlp.meta.pop("performance", None)
    nlp.meta.update({"name": "taught", "version": "0.0.0"})
    hashes = read_history(nlp.path).sentence_hashes
    hashes += hash_texts([text.text for text in annotated], components[0].cfg["lang"])
    with write_directory(output_directory) as temporary_path:
        nlp.to_disk(temporary_path)
        write_history(TeachingHistory(sorted(counts), hashes), temporary_path)
    return reports


def _read_groups(paths: Sequence[Path], on_message: Callable[[str], None]) -> TextGroups:
    groups = []
    for path in paths:
        texts = list(read_annotations(path))
        for warning in chain.from_iterable(text.warnings for text in texts):
            on_message(f"Skipped {warning}")
        groups.append([text for text in texts if text.spans is not None])
        if skipped_count := len(texts) - len(groups[-1]):
            on_message(f"Skipped {skipped_count:,} texts of {path} that are not annotated")
    return groups


def _load_pipeline(model: PathLike) -> Language:
    """Load a private copy. The tagging functions share theirs."""
    try:
        return spacy.load(os.path.expanduser(model))  # noqa: PTH111
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the pipeline {model}: {error}") from None
