"""`sense-ner report`"""

from pathlib import Path
from typing import Annotated

import typer

from ..files.errors import escape_control_characters
from ..report.build import build_report
from .options import Overwrite


def run_command(
    mentions: Annotated[Path, typer.Argument(help="A file that `sense-ner tag` wrote.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The .html file. By default, beside it.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            help="The column to group by, by default the first kept one. Give two to cross them."
        ),
    ] = None,
    before: Annotated[
        str | None,
        typer.Option(help="Group by what precedes this text: _ makes Austen of Austen_Emma."),
    ] = None,
    metadata: Annotated[
        Path | None, typer.Option(help="A table of more columns, with ids or file names as doc_id.")
    ] = None,
    categories: Annotated[
        Path | None, typer.Option(help="A table that gives each source a category of your own.")
    ] = None,
    date_format: Annotated[
        str | None, typer.Option(help="The format of ambiguous dates, such as %d/%m/%Y.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn tagged mentions into an HTML page and CSV files of counts and relations."""

    def print_notice(notice: str) -> None:
        notice = notice.replace("Give the date format,", "Give --date-format,")
        typer.echo(escape_control_characters(notice), err=True)

    outputs = build_report(
        mentions,
        output,
        by=by or (),
        before=before,
        title=title,
        overwrite=overwrite,
        on_message=print_notice,
        metadata=metadata,
        categories=categories,
        date_format=date_format,
    )
    typer.echo(escape_control_characters(f"Wrote {', '.join(map(str, outputs))}"))
