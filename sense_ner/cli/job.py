"""The options and the exit status that `tag` and `harvest` share."""

from typing import Annotated

import typer

from ..files.documents import INPUT_FORMATS
from ..files.errors import escape_control_characters

EXIT_SKIPPED = 3
"""The exit status when the output lacks only the files or records that could not be read."""

TextColumns = Annotated[
    list[str] | None,
    typer.Option(
        "--text-column",
        help='The column or JSON key with the text, by default "text". Repeat it to join several.',
    ),
]
Format = Annotated[
    str | None,
    typer.Option("--format", help=f"Read all inputs as one of {', '.join(INPUT_FORMATS)}."),
]
WorkerCount = Annotated[
    int | None,
    typer.Option(min=1, help="The number of processes. By default, more for a larger input."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]


def print_message(message: str) -> None:
    typer.echo(message, err=True)


def finish_job(
    summary: str, *, skipped_count: int, resumed_count: int, use_stderr: bool = False
) -> None:
    """Print the summary, and exit with `EXIT_SKIPPED` if any input was skipped."""
    if resumed_count:
        print_message(f"Resumed: {resumed_count:,} batches were done in an earlier run")
    typer.echo(escape_control_characters(summary), err=use_stderr)
    if skipped_count:
        print_message(f"Skipped {skipped_count:,} bad files or records, named above")
        raise typer.Exit(EXIT_SKIPPED)
