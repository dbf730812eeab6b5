"""`sense-ner tag`"""

import sys
from typing import Annotated

import typer

import sense_ner

from ..files.errors import InputError
from ..schema import DEFAULT_MODEL
from .job import Format, Scheduler, TextColumns, WorkerCount, finish_job, print_message
from .options import Overwrite
from .terminal import HighlightPrinter


def run_command(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(help="Files, directories and object-store URLs, or - for standard input."),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .csv, .jsonl, .parquet or .spacy file."
        ),
    ] = None,
    text_columns: TextColumns = None,
    id_column: Annotated[
        str | None, typer.Option(help='The column for doc_id. By default "id", if there is one.')
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="Columns to copy into each row, separated by commas.")
    ] = None,
    model: Annotated[str, typer.Option(help="A pipeline's name or directory.")] = DEFAULT_MODEL,
    threshold: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The minimum score of a mention. By default, the model's."),
    ] = None,
    file_format: Format = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the mentions in books, tables or web pages, and write one row for each."""
    if not inputs and sys.stdin.isatty():
        raise InputError("name a file or directory to tag, or pipe text in")
    is_terminal = output is None and sys.stdout.isatty()
    summary = sense_ner.tag_files(
        inputs or ["-"],
        output if output is not None else HighlightPrinter() if is_terminal else sys.stdout,
        text_column=text_columns or "text",
        id_column=id_column,
        keep=[name.strip() for names in keep or [] for name in names.split(",") if name.strip()],
        file_format=file_format,
        model=model,
        threshold=threshold,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        on_message=print_message,
        show_progress=not is_terminal,
    )
    action = f"Wrote {' and '.join(map(str, summary.outputs))}:" if output else "Found"
    counts = ", ".join(f"{count:,} {label}" for label, count in summary.mention_counts.items())
    noun = "document" if summary.document_count == 1 else "documents"
    finish_job(
        f"{action} {counts or 'no mentions'} in {summary.word_count:,} words "
        f"of {summary.document_count:,} {noun}",
        skipped_count=summary.skipped_count,
        resumed_count=summary.resumed_count,
        use_stderr=output is None,
    )
