"""`sense-ner harvest`"""

from collections import Counter
from typing import Annotated

import typer

from ..files.documents import DocumentReader
from ..files.phrases import write_phrases
from ..jobs.harvesting import HarvestTask
from ..jobs.job import Job
from ..jobs.staging import open_staging_directory
from ..labelling.patterns import read_patterns
from .job import Format, Scheduler, TextColumns, WorkerCount, finish_job, print_message
from .options import Overwrite, PatternsFile, PhrasesOutput, check_output


def run_command(
    corpus: Annotated[
        list[str], typer.Argument(help="Files, directories and object-store URLs of raw text.")
    ],
    patterns: PatternsFile,
    output: PhrasesOutput,
    examples: Annotated[int, typer.Option(min=0, help="Sentences to keep for each phrase.")] = 3,
    text_columns: TextColumns = None,
    file_format: Format = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Collect the phrases that follow patterns such as "sound of"."""
    check_output(output, ".jsonl", inputs=[patterns], overwrite=overwrite)
    task = HarvestTask(read_patterns(patterns), examples=examples)
    job = Job(
        corpus,
        DocumentReader(text_columns or "text", file_format=file_format),
        workers=workers,
        scheduler=scheduler,
        on_message=print_message,
        show_progress=True,
    )
    with open_staging_directory([output], inputs=job.local_paths, overwrite=overwrite) as staging:
        phrases = task.merge_results(job.iter_results(task, staging.checkpoints))
        write_phrases(phrases, staging.get_staged_path(output))
    counts = Counter(phrase.sense for phrase in phrases)
    labels = sorted({pattern.label for pattern in task.patterns})
    description = ", ".join(f"{counts[label]:,} {label}" for label in labels)
    finish_job(
        f"Wrote {len(phrases):,} phrases to {output}: {description}",
        skipped_count=job.skipped_count,
        resumed_count=job.resumed_count,
    )
