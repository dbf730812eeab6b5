"""`sense-ner teach`"""

from pathlib import Path
from typing import Annotated

import typer

from ..files.errors import OutputExistsError, escape_control_characters
from ..schema import DEFAULT_MODEL
from ..teaching.components import ComponentReport
from ..teaching.concept import teach_concept

ERROR_COUNT = 5

Paths = list[Path] | None


def run_command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The directory to write.")],
    labelled: Annotated[
        Paths, typer.Argument(help="JSONL, Prodigy (.jsonl), Label Studio (.json) or CoNLL files.")
    ] = None,
    corpus: Annotated[
        Paths, typer.Option(help="A file or directory of raw text to learn from. May be repeated.")
    ] = None,
    patterns: Annotated[Path | None, typer.Option(help="Trigger patterns, for --votes.")] = None,
    votes: Annotated[Paths, typer.Option(help="Votes on the phrases after the patterns.")] = None,
    model: Annotated[str, typer.Option(help="The pipeline to start from.")] = DEFAULT_MODEL,
    text_column: Annotated[str, typer.Option(help="The corpus's text, in a table.")] = "text",
    seed: Annotated[int, typer.Option(min=0, help="The random seed.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the pipeline in the output directory.")
    ] = False,
) -> None:
    """Teach a new label, or adapt SOUND and SMELL to your texts."""
    try:
        reports = teach_concept(
            labelled,
            output,
            corpus=corpus,
            patterns=patterns,
            votes=votes,
            model=model,
            text_column=text_column,
            seed=seed,
            overwrite=overwrite,
            on_message=lambda message: typer.echo(escape_control_characters(message), err=True),
            show_progress=True,
        )
    except OutputExistsError as error:
        raise OutputExistsError(str(error).replace("overwrite=True", "--overwrite")) from None
    for report in reports:
        for line in _format_report(report):
            typer.echo(escape_control_characters(line))
    if votes:
        typer.echo("These scores measure agreement with the votes, not accuracy on running text.")
    typer.echo(f"Wrote the pipeline to {output}. Use it with: sense-ner tag --model {output}")


def _format_report(report: ComponentReport) -> list[str]:
    lines = [
        f"Trained {report.name} on {report.sentence_count:,} labelled and "
        f"{report.corpus_sentence_count:,} corpus sentences. Threshold: {report.threshold:.2f}",
        "Exact matches on held-out sentences, before the final training on all data:",
    ]
    for label, (precision, recall, f1, mention_count) in report.scores.items():
        lines.append(
            f"  {label}: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%} "
            f"({mention_count:,} mentions)"
        )
    if report.errors:
        lines.append(f"Some of the {len(report.errors):,} held-out sentences with an error:")
    for sentence, expected, predicted in report.errors[:ERROR_COUNT]:
        lines.append(f"  {' '.join(sentence.split())}")
        for name, spans in ("missed", expected), ("wrong", predicted):
            lines += [f"    {name}: {text} [{label}]" for text, label in spans]
    return [*lines, ""]
