"""`sense-ner suggest`"""

from pathlib import Path
from typing import Annotated

import typer

from ..files.errors import escape_control_characters
from ..schema import DEFAULT_MODEL
from ..teaching.suggestion import DEFAULT_SIZE, MAX_SIZE, suggest_sentences


def run_command(
    corpus: Annotated[list[Path], typer.Argument(help="Files and directories of raw text.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new directory.")] = Path(
        "suggestions"
    ),
    model: Annotated[str, typer.Option(help="The pipeline to improve.")] = DEFAULT_MODEL,
    size: Annotated[
        int, typer.Option(min=1, max=MAX_SIZE, help="The number of sentences.")
    ] = DEFAULT_SIZE,
    exclude: Annotated[
        list[Path] | None, typer.Option(help="A labelled file whose sentences are not suggested.")
    ] = None,
    text_column: Annotated[str, typer.Option(help="The corpus's text, in a table.")] = "text",
) -> None:
    """Choose the sentences that are most useful to label next, and pre-label them."""
    suggestions = suggest_sentences(
        corpus,
        output,
        model=model,
        size=size,
        exclude=exclude,
        text_column=text_column,
        on_message=lambda message: typer.echo(escape_control_characters(message), err=True),
        show_progress=True,
    )
    span_count = sum(len(text.spans or ()) for text in suggestions)
    typer.echo(
        f"Wrote {len(suggestions):,} sentences with {span_count:,} predicted spans to {output}. "
        "Correct them, then pass them to `sense-ner teach` with your earlier labels."
    )
