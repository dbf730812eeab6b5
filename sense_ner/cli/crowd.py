"""`sense-ner crowd`"""

import json
import tempfile
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..files.atomic import check_outputs, write_atomically
from ..files.errors import InputError
from ..files.phrases import read_phrases, write_phrases
from ..files.votes import read_votes
from ..labelling.harvest import merge_phrases
from ..labelling.majority import hold_out, sample_phrases, tally_votes
from ..labelling.tasks import QUESTION, write_tasks
from .options import Overwrite, PhrasesOutput, check_output

app = typer.Typer(help="Have people vote on harvested phrases.", no_args_is_help=True)


@app.command("export")
def export_tasks(
    phrases: Annotated[list[Path], typer.Argument(help="Files that `harvest` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The directory to create.")],
    size: Annotated[int, typer.Option(min=1, help="Phrases to draw of each sense.")] = 500,
    question: Annotated[str, typer.Option(help="{sense} stands for the sense.")] = QUESTION,
    seed: int = 0,
    overwrite: Overwrite = False,
) -> None:
    """Write a yes/no/notsure task for MTurk, Label Studio, Prodigy or a spreadsheet."""
    sample = sample_phrases(merge_phrases(read_phrases(phrases)), size, seed=seed)
    # Only the task's own files are replaced: the directory may hold the voters' results too.
    with tempfile.TemporaryDirectory() as directory:
        write_tasks(sample, staging := Path(directory, "task"), question=question)
        contents = {output / path.name: path.read_bytes() for path in staging.iterdir()}
    check_outputs(sorted(contents), inputs=phrases, overwrite=overwrite)
    for path, content in contents.items():
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(content)
    typer.echo(f"Wrote a task of {len(sample):,} phrases to {output}")


@app.command("import")
def import_votes(
    votes: Annotated[
        list[Path],
        typer.Argument(
            help="MTurk, Label Studio or Prodigy results, or phrase,sense,worker,answer."
        ),
    ],
    output: PhrasesOutput,
    test: Annotated[Path | None, typer.Option(help="Move held-out phrases to this file.")] = None,
    test_size: Annotated[int, typer.Option(min=1, help="Phrases of each sense for --test.")] = 100,
    report: Annotated[Path | None, typer.Option(help="Write the figures as JSON too.")] = None,
    seed: int = 0,
    overwrite: Overwrite = False,
) -> None:
    """Give each phrase the majority's verdict, and measure agreement."""
    check_output(output, ".jsonl", inputs=votes, overwrite=overwrite)
    for path, suffix in (test, ".jsonl"), (report, ".json"):
        if path:
            check_output(path, suffix, inputs=votes, overwrite=overwrite)
    if test and test.resolve() == output.resolve():
        raise InputError("--test and --output must be two files")
    tallies = tally_votes(chain.from_iterable(map(read_votes, votes)))
    if not any(tally.annotator_count for tally in tallies):
        raise InputError("every vote is blank or rejected")
    phrases = [phrase for tally in tallies for phrase in tally.phrases]
    if test:
        phrases, test_phrases = hold_out(phrases, test_size, seed=seed)
        write_phrases(test_phrases, test)
    write_phrases(phrases, output)

    summaries = {tally.sense: tally.compute_summary() for tally in tallies}
    if report:
        with write_atomically(report) as temporary_path:
            temporary_path.write_text(json.dumps(summaries, indent=2), encoding="utf-8")
    typer.echo(" " * 22 + "".join(f" {sense:>9}" for sense in summaries))
    for name in summaries[tallies[0].sense]:
        cells = (_format_statistic(summary[name]) for summary in summaries.values())
        typer.echo(f"{name.replace('_', ' '):22}" + "".join(f" {cell:>9}" for cell in cells))
    typer.echo(f"Wrote {len(phrases):,} phrases to {output}")


def _format_statistic(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
