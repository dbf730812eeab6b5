"""`sense-ner mix`"""

from pathlib import Path
from typing import Annotated

import typer

from ..files.errors import InputError
from ..files.phrases import YES, read_phrases, write_phrases
from ..labelling import mixture
from ..training.vectors import read_vectors
from .options import Overwrite, PhrasesOutput, check_output


def run_command(
    harvested: Annotated[list[Path], typer.Argument(help="Files that `harvest` wrote.")],
    voted: Annotated[Path, typer.Option(help="The file that `crowd import` wrote.")],
    output: PhrasesOutput,
    test: Annotated[list[Path] | None, typer.Option(help="Phrases to exclude.")] = None,
    alpha: Annotated[
        list[str] | None,
        typer.Option(
            help="The lowest cosine: a number, or SENSE=number for one sense. May be repeated.",
            show_default=str(mixture.ALPHA),
        ),
    ] = None,
    vectors: Annotated[
        str, typer.Option(help="A word2vec or GloVe file, or a pipeline.")
    ] = "en_sense_ner",
    overwrite: Overwrite = False,
) -> None:
    """Add harvested phrases that are like the accepted ones."""
    inputs = [*harvested, voted, *(test or []), Path(vectors)]
    check_output(output, ".jsonl", inputs=inputs, overwrite=overwrite)
    alphas = dict(map(_parse_alpha, alpha or []))
    voted_phrases = list(read_phrases([voted]))
    if not any(phrase.verdict == YES for phrase in voted_phrases):
        raise InputError(f"{voted} has no accepted phrase. `sense-ner crowd import` writes them")
    default = alphas.pop("", mixture.ALPHA)
    table = read_vectors(vectors, 1_000_000)
    assert table is not None
    mixtures = mixture.mix(
        voted_phrases,
        read_phrases(harvested),
        table,
        alpha={phrase.sense: default for phrase in voted_phrases} | alphas,
        test=read_phrases(test or []),
    )
    write_phrases((phrase for mixed in mixtures for phrase in mixed.phrases), output)
    for mixed in mixtures:
        accepted = sum(phrase.verdict == YES for phrase in mixed.voted)
        examples = f" ({', '.join(mixed.no_vector[:5])})" if mixed.no_vector else ""
        typer.echo(
            f"{mixed.sense}: {accepted:,} accepted, {len(mixed.added):,} added, "
            f"{mixed.dissimilar_count:,} too far, {len(mixed.no_vector):,} with no vector{examples}"
        )
    typer.echo(f"Wrote {sum(len(mixed.phrases) for mixed in mixtures):,} phrases to {output}")


def _parse_alpha(option: str) -> tuple[str, float]:
    sense, _, number = option.rpartition("=")
    try:
        if -1 <= float(number) <= 1:
            return sense.strip().upper(), float(number)
    except ValueError:
        pass
    raise InputError(f"--alpha {option}: expected a cosine from -1 to 1, alone or after SENSE=")
