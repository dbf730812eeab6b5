"""The public tagging functions. docs/api.md is their manual."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from .files.document import Document
from .files.documents import DocumentReader
from .files.errors import InputError, warn_about_input
from .files.frames import get_frame_library
from .files.mentions import get_documents_path, get_output_format
from .jobs.docbin import write_docbin
from .jobs.finder import MentionFinder
from .jobs.frames import tag_frame
from .jobs.inputs import InputPath
from .jobs.job import Job
from .jobs.pipelines import ModelSource
from .jobs.results import MentionCallback, mark_first_chunks, send_records, write_tables
from .jobs.staging import open_staging_directory
from .jobs.statistics import JobStatistics
from .jobs.tagging import TagTask
from .schema import DEFAULT_MODEL, Mention


class TagSummary(NamedTuple):
    outputs: list[Path]
    document_count: int
    word_count: int
    mention_counts: dict[str, int]
    """The number of mentions with each label."""
    skipped_count: int
    """The number of files and records that could not be read."""
    resumed_count: int
    """The number of batches whose results came from an interrupted run."""


def tag_texts(
    texts: Iterable[str | None],
    *,
    model: ModelSource = DEFAULT_MODEL,
    threshold: float | None = None,
) -> Iterator[list[Mention]]:
    """Yield the mentions of each text. Lazy and thread-safe, with bounded memory.

    texts: strings of any length. A missing value (None, NaN or NA) has no mentions.
    model: a pipeline's name or directory, which is loaded once, or a loaded pipeline.
    threshold: the minimum score of a mention, from 0 to 1. By default, the model's.
    """
    if isinstance(texts, str | bytes) or hasattr(texts, "columns"):
        hint = "use tag_dataframe" if hasattr(texts, "columns") else "pass [text]"
        raise TypeError(f"texts must be an iterable of strings, got {type(texts).__name__}: {hint}")
    if isinstance(texts, Mapping):
        raise TypeError("texts must be an iterable of strings, got a mapping: pass its values()")
    documents = (
        Document("", str(index), text if isinstance(text, str) else _check_missing(text, index))
        for index, text in enumerate(texts)
    )
    return MentionFinder(model, threshold).iter_mentions(documents)


def tag_dataframe[Frame](
    frame: Frame,
    text_column: str | Sequence[str] = "text",
    *,
    id_column: str | None = None,
    keep: str | Sequence[str] = (),
    model: ModelSource = DEFAULT_MODEL,
    threshold: float | None = None,
) -> Frame:
    """Return a frame of the same library, pandas or Polars, with a row for each mention.

    text_column: one column, or several whose cells are joined as paragraphs.
    id_column: the column for `doc_id`. By default "id", and else the row's index.
    keep: columns to copy into each mention's row, with their types.
    """
    get_frame_library(frame)
    text_columns = _list_text_columns(text_column)
    finder = MentionFinder(model, threshold)
    return tag_frame(frame, finder, text_columns, id_column, _list_values(keep))


def tag_files(
    inputs: InputPath | Iterable[InputPath],
    output: str | os.PathLike[str] | IO[str] | MentionCallback,
    *,
    text_column: str | Sequence[str] = "text",
    id_column: str | None = None,
    keep: str | Sequence[str] = (),
    file_format: str | None = None,
    model: ModelSource = DEFAULT_MODEL,
    threshold: float | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
    on_message: Callable[[str], None] | None = None,
    show_progress: bool = False,
) -> TagSummary:
    """Tag files, directories and object-store URLs. An interrupted call resumes when repeated.

    output: a .csv, .jsonl, .parquet or .spacy path; a text stream, which receives JSONL; or a
        function, which is called with each chunk of a document and its mentions.
    workers: the number of processes, or None to choose it from the cores and the input size.
    scheduler: the address of a Dask scheduler, whose workers are used instead.
    on_message: called with each notice about the input. By default, each is an `InputWarning`.
    """
    paths: list[Path] = []
    stream: Any = output if hasattr(output, "write") else None
    if isinstance(output, str | os.PathLike):
        if "://" in os.fspath(output):
            raise InputError(f"output must be a local path, got {output}")
        path = Path(output).expanduser()
        output_format = get_output_format(path)
        paths = [path] if output_format == "spacy" else [path, get_documents_path(path)]
    elif stream or callable(output):
        output_format = "ascii_jsonl" if stream else "records"
    else:
        raise TypeError(f"output must be a path, a stream or a function, got {output!r}")
    keep = _list_values(keep)
    job = Job(
        _list_values(inputs),
        DocumentReader(_list_text_columns(text_column), id_column, keep, file_format),
        workers=workers,
        scheduler=scheduler,
        on_message=on_message or warn_about_input,
        show_progress=show_progress,
        output_stream=stream,
    )
    task = TagTask(MentionFinder(model, threshold), output_format, keep)
    statistics = JobStatistics(keep)
    if paths:
        with open_staging_directory(paths, inputs=job.local_paths, overwrite=overwrite) as staging:
            results = mark_first_chunks(job.iter_results(task, staging.checkpoints), statistics)
            staged_paths = list(map(staging.get_staged_path, paths))
            if output_format == "spacy":
                write_docbin(results, task.metadata_names, *staged_paths)
            else:
                write_tables(results, task, *staged_paths)
    else:
        results = mark_first_chunks(job.iter_results(task, None), statistics)
        if callable(output):
            send_records(results, output)
        else:
            for result, _ in results:
                stream.write(result.payload)
    for notice in statistics.iter_notices():
        job.send_message(notice)
    mention_counts = dict(sorted(statistics.label_counts.items()))
    counts = statistics.document_count, statistics.word_count, mention_counts
    return TagSummary(paths, *counts, job.skipped_count, job.resumed_count)


def _list_values(value: Any) -> list[Any]:
    if value is None:
        return []
    return [value] if isinstance(value, str | int | os.PathLike) else list(value)


def _list_text_columns(text_column: str | Sequence[str]) -> list[str]:
    if not (names := list(dict.fromkeys(_list_values(text_column)))):
        raise InputError("text_column must name at least one column")
    return names


def _check_missing(value: Any, index: int) -> str:
    """Return the text of a missing value, and raise for any other value."""
    is_nan = isinstance(value, float) and value != value
    if value is None or is_nan or value is getattr(sys.modules.get("pandas"), "NA", None):
        return ""
    raise TypeError(f"texts[{index}] must be a string or None, got {type(value).__name__}")
