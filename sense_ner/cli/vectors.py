"""`sense-ner vectors`"""

from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..files.documents import read_documents
from ..training.vectors import merge_vectors, read_vectors, train_vectors, write_vectors
from .options import Overwrite, check_output

app = typer.Typer(help="Make word vectors for the tagger to start from.", no_args_is_help=True)

Output = Annotated[
    Path, typer.Option("--output", "-o", help="The word2vec file to write: binary if it is .bin.")
]


@app.command()
def train(
    corpus: Annotated[list[Path], typer.Argument(help="Files and directories of raw text.")],
    output: Output,
    lang: str = "en",
    width: Annotated[int, typer.Option(min=1)] = 100,
    window: Annotated[int, typer.Option(min=1)] = 3,
    min_count: Annotated[int, typer.Option(min=1)] = 5,
    epochs: Annotated[int, typer.Option(min=1)] = 3,
    workers: Annotated[int, typer.Option(min=1, help="More are faster but not repeatable.")] = 1,
    overwrite: Overwrite = False,
) -> None:
    """Train skip-gram vectors on a corpus."""
    check_output(output, output.suffix, inputs=corpus, overwrite=overwrite)
    documents = tqdm(read_documents(corpus), desc="Reading", unit=" texts", disable=None)
    vectors = train_vectors(
        (document.text for document in documents),
        lang=lang,
        width=width,
        window=window,
        min_count=min_count,
        epochs=epochs,
        workers=workers,
    )
    write_vectors(vectors, output)
    typer.echo(f"Wrote {len(vectors.words):,} vectors to {output}")


@app.command()
def merge(
    sources: Annotated[list[str], typer.Argument(help="word2vec or GloVe files, or pipelines.")],
    output: Output,
    max_words: Annotated[int, typer.Option(min=1)] = 70_000,
    width: Annotated[int, typer.Option(min=1)] = 256,
    overwrite: Overwrite = False,
) -> None:
    """Combine sets of vectors into one small table."""
    check_output(output, output.suffix, inputs=map(Path, sources), overwrite=overwrite)
    tables = [table for source in sources if (table := read_vectors(source, 3 * max_words))]
    vectors = merge_vectors(tables, max_words=max_words, width=width)
    write_vectors(vectors, output)
    typer.echo(f"Wrote {len(vectors.words):,} vectors to {output}")
