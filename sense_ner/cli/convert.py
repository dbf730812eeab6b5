"""`sense-ner convert`"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..files.annotations import read_annotations
from ..files.documents import Document, read_documents
from ..files.errors import InputError
from ..files.phrases import read_phrases
from ..files.standoff import read_standoff
from ..labelling.patterns import read_patterns
from ..labelling.weak_labels import Recipe, label_corpus
from ..training.convert import make_blank_pipeline, write_docbin
from .job import TextColumns
from .options import Overwrite, check_output

Paths = list[Path] | None


def run_command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .spacy file to write.")],
    files: Annotated[
        Paths, typer.Argument(help="JSONL, Prodigy (.jsonl), Label Studio (.json) or CoNLL files.")
    ] = None,
    corpus: Annotated[Paths, typer.Option(help="A file or directory of raw text.")] = None,
    standoff: Annotated[Paths, typer.Option(help="Labels that point into the corpus.")] = None,
    phrases: Annotated[Paths, typer.Option(help="Phrases to label the corpus with.")] = None,
    patterns: Annotated[Path | None, typer.Option(help="The patterns that found them.")] = None,
    test: Annotated[Paths, typer.Option(help="Phrases whose sentences are excluded.")] = None,
    per_phrase: Annotated[
        int,
        typer.Option(min=1, help="The most sentences for a phrase, with a trigger and without."),
    ] = Recipe.per_phrase,
    project: Annotated[
        bool, typer.Option(help="Label specific phrases where no trigger leads to them.")
    ] = Recipe.project,
    negatives: Annotated[
        float, typer.Option(min=0, max=100, help="Random sentences for each labelled one.")
    ] = Recipe.negatives,
    missing: Annotated[
        bool, typer.Option(help="Leave ambiguous tokens missing, not O.")
    ] = Recipe.missing,
    bare: Annotated[bool, typer.Option(help="Add each phrase as a text.")] = Recipe.bare,
    text_columns: TextColumns = None,
    lang: Annotated[str, typer.Option(help="The tokenizer's language.")] = "en",
    overwrite: Overwrite = False,
) -> None:
    """Turn labelled text, or phrases and a corpus, into a DocBin for `spacy train`."""
    inputs = chain.from_iterable(paths or [] for paths in (files, standoff, phrases, test))
    check_output(output, ".spacy", inputs=[*inputs, patterns], overwrite=overwrite)
    if not (files or standoff or phrases):
        raise InputError("give labelled files, --phrases or --standoff")
    if (standoff and not corpus) or (corpus and not (standoff or phrases)):
        raise InputError("--corpus goes with --standoff or --phrases")
    if bool(phrases and corpus) != bool(patterns) or (test and not phrases):
        raise InputError("--phrases, --patterns and --corpus go together")
    try:
        nlp = make_blank_pipeline(lang)
    except ImportError as error:
        raise InputError(f"--lang {lang}: {error}") from None

    def read_corpus() -> Iterator[Document]:
        documents = read_documents(corpus or [], text_column=text_columns or "text")
        return iter(tqdm(documents, desc="Reading the corpus", unit=" texts", disable=None))

    texts = list(chain.from_iterable(map(read_annotations, files or [])))
    if standoff:
        texts += read_standoff(standoff, read_corpus())
    if phrases:
        texts += label_corpus(
            read_corpus(),
            read_patterns(patterns) if patterns else [],
            read_phrases(phrases),
            Recipe(
                per_phrase=per_phrase,
                project=project,
                negatives=negatives,
                missing=missing,
                bare=bare,
            ),
            test=read_phrases(test or []),
            labelled=texts,
        )
    progress = tqdm(texts, desc="Converting", unit=" texts", disable=None)
    conversion = write_docbin(nlp, progress, output)
    for message in conversion.misaligned:
        typer.echo(message, err=True)
    if conversion.unlabelled:
        typer.echo(f"{conversion.unlabelled:,} texts have no labels at all: left missing", err=True)
    counts = ", ".join(f"{count:,} {label}" for label, count in sorted(conversion.labels.items()))
    typer.echo(
        f"Wrote {conversion.docs:,} texts to {output}: {counts or 'no spans'}; "
        f"{len(conversion.misaligned):,} misaligned spans left as missing"
    )
    if conversion.attributes:
        counts = ", ".join(f"{count:,} {name}" for name, count in conversion.attributes.items())
        typer.echo(f"Spans with each attribute: {counts}")
