"""`sense-ner distill`"""

from pathlib import Path
from typing import Annotated

import typer

from ..extras import import_extra


def run_command(
    train: Annotated[Path, typer.Argument(exists=True, help="A DocBin of labelled text.")],
    corpus: Annotated[list[Path], typer.Argument(exists=True, help="Files and folders of text.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder. Run again to resume.")],
    student: Annotated[str, typer.Option(help="A pipeline trained on TRAIN; it picks sentences.")],
    exclude: Annotated[
        list[Path] | None, typer.Option(exists=True, help="A dev or test DocBin to keep out.")
    ] = None,
    teacher: Annotated[str, typer.Option(help="A Hugging Face encoder or a folder.")] = (
        "FacebookAI/roberta-base"
    ),
    sentences: Annotated[int, typer.Option(min=1, help="How many to label.")] = 100_000,
    epochs: Annotated[int, typer.Option(min=1, help="Of the teacher's fine-tuning.")] = 3,
) -> None:
    """Fine-tune a transformer on your labels, and have it label raw text for the tagger."""
    import_extra("transformers", extra="distill")
    from ..training import distill as distillation

    count = distillation.distill_corpus(
        train,
        corpus,
        output,
        student=student,
        teacher=teacher,
        size=sentences,
        epochs=epochs,
        exclude=exclude or [],
    )
    typer.echo(f"Labelled {count:,} sentences. Train with --paths.train {output / 'train'}")
