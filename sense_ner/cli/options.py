"""Options and checks that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ..files.atomic import check_outputs
from ..files.errors import InputError

PatternsFile = Annotated[
    Path, typer.Option(help='A JSONL file of {"label", "pattern"} in spaCy Matcher form.')
]
PhrasesOutput = Annotated[Path, typer.Option("--output", "-o", help="The .jsonl file to write.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace existing output files.")]


def check_output(
    output: Path, suffix: str, *, inputs: Iterable[Path | None], overwrite: bool = False
) -> None:
    """Check the suffix of `output`, and call the output guard."""
    if output.suffix != suffix:
        raise InputError(f"{output} must end in {suffix}")
    check_outputs([output], inputs=filter(None, inputs), overwrite=overwrite)
