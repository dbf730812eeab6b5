"""`sense-ner clusters`"""

from pathlib import Path
from typing import Annotated

import spacy
import srsly
import typer
from tqdm import tqdm

from ..cluster_ner.induction.corpus import Corpus, read_corpus
from ..cluster_ner.induction.encoding import encode_ids
from ..cluster_ner.induction.evaluation import parse_label_map, score_system
from ..cluster_ner.induction.kmeans import cluster_vectors, drop_case_duplicates
from ..cluster_ner.induction.lexicons import read_lexicons, write_brown, write_clark, write_pairs
from ..files.atomic import write_atomically
from ..files.documents import read_documents
from ..files.errors import InputError
from ..training.vectors import read_vectors, train_skip_gram, write_vectors
from .options import Overwrite, check_output

app = typer.Typer(help="Induce word clusters for cluster_ner, and score it.", no_args_is_help=True)

MAX_CLASSES = 10_000
_IXA_SKIP_GRAM = {"window": 5, "hs": 1, "negative": 0, "sample": 1e-3}
_TEXT = "Files and directories of raw text."

Texts = Annotated[list[Path], typer.Argument(help=_TEXT)]
Output = Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The file to write.")]
Lang = Annotated[str, typer.Option(help="The tokenizer's language. xx suits any with spaces.")]
Classes = Annotated[int, typer.Option(min=2, max=MAX_CLASSES)]
MinCount = Annotated[int, typer.Option(min=1, help="Rarer words get no cluster.")]
MaxWords = Annotated[int | None, typer.Option(min=1, help="Stop reading after this many words.")]
Iterations = Annotated[int, typer.Option(min=1)]
Seed = Annotated[int, typer.Option(min=0)]


@app.command()
def brown(
    texts: Texts,
    output: Output,
    lang: Lang = "en",
    classes: Classes = 1000,
    min_count: MinCount = 6,
    max_words: MaxWords = None,
    max_capitals: Annotated[
        float, typer.Option(min=0, max=1, help="Drop sentences with more capitals and digits.")
    ] = 0.1,
    overwrite: Overwrite = False,
) -> None:
    """Brown clusters: a bit path for each word, with its case kept."""
    from ..cluster_ner.induction.brown import induce_brown_clusters

    check_output(output, output.suffix, inputs=texts, overwrite=overwrite)
    corpus = _read_corpus(texts, lang, min_count, max_words, max_capitals)
    paths = induce_brown_clusters(corpus, classes)
    write_brown(output, corpus.words, paths, corpus.counts.tolist())
    _print_summary(paths, output)


@app.command()
def clark(
    texts: Texts,
    output: Output,
    lang: Lang = "en",
    classes: Annotated[
        int | None,
        typer.Option(min=2, max=MAX_CLASSES, help="By default, the cube root of the word count."),
    ] = None,
    min_count: MinCount = 6,
    max_words: MaxWords = None,
    iterations: Iterations = 10,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Clark clusters, from neighbours and spelling, in lower case."""
    from ..cluster_ner.induction.clark import estimate_class_count, induce_clark_clusters

    check_output(output, output.suffix, inputs=texts, overwrite=overwrite)
    corpus = _read_corpus(texts, lang, min_count, max_words)
    size = classes or estimate_class_count(corpus)
    assignments = induce_clark_clusters(corpus, size, iterations=iterations, seed=seed).tolist()
    write_clark(output, corpus.words, assignments, corpus.counts.tolist())
    _print_summary(assignments, output)


@app.command()
def word2vec(
    output: Output,
    texts: Annotated[list[Path] | None, typer.Argument(help=_TEXT)] = None,
    vectors: Annotated[
        str | None, typer.Option(help="A word2vec file or spaCy pipeline, instead of text.")
    ] = None,
    lang: Lang = "en",
    classes: Classes = 400,
    min_count: MinCount = 5,
    max_words: MaxWords = None,
    width: Annotated[int, typer.Option(min=1, max=1000)] = 50,
    epochs: Iterations = 5,
    workers: Annotated[int, typer.Option(min=1, help="More are faster but not repeatable.")] = 1,
    iterations: Iterations = 10,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """k-means clusters of skip-gram vectors, or of any that you have."""
    if bool(texts) == bool(vectors):
        raise InputError("give either raw text or --vectors")
    check_output(output, output.suffix, inputs=texts or [Path(vectors or "")], overwrite=overwrite)
    if vectors_read := read_vectors(vectors, max_words or 1_000_000, as_written=True):
        words, table = drop_case_duplicates(vectors_read.words, vectors_read.table)
    else:
        corpus = _read_corpus(texts or [], lang, min_count, max_words)
        options = {"vector_size": width, "workers": workers, "seed": seed} | _IXA_SKIP_GRAM
        trained = train_skip_gram(corpus, min_count=1, epochs=epochs, **options)
        words, table = trained.words, trained.table
    assignments = cluster_vectors(table, classes, iterations=iterations, seed=seed).tolist()
    write_pairs(output, dict(zip(words, map(str, assignments), strict=True)))
    _print_summary(assignments, output)


@app.command()
def export(
    lexicon: Annotated[str, typer.Argument(help="A lexicon file, or spacy:en, es or de.")],
    output: Output,
    overwrite: Overwrite = False,
) -> None:
    """Write a lexicon as ixa-pipe-nerc reads it: `word TAB bits` or `word class`."""
    check_output(output, output.suffix, inputs=[Path(lexicon)], overwrite=overwrite)
    first, *others = read_lexicons(lexicon)
    if others:
        raise InputError(f"{lexicon} contains several lexicons. Name one file")
    write_pairs(output, first.clusters, "\t" if first.prefixes else " ")
    _print_summary(list(first.clusters.values()), output)


@app.command()
def encode(
    lexicons: Annotated[list[str], typer.Argument(help="Lexicons. The first orders the words.")],
    output: Output,
    width: Annotated[int, typer.Option(min=1, max=1000, help="Columns for each lexicon.")] = 32,
    max_words: Annotated[int, typer.Option(min=1)] = 100_000,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Write cluster ids as a word2vec file, for `sense-ner vectors merge`."""
    check_output(output, output.suffix, inputs=map(Path, lexicons), overwrite=overwrite)
    vectors = encode_ids(read_lexicons(lexicons), width=width, max_words=max_words, seed=seed)
    write_vectors(vectors, output)
    typer.echo(f"Wrote {len(vectors.words):,} vectors to {output}")


@app.command()
def evaluate(
    system: Annotated[str, typer.Argument(help="A pipeline, or a file of `word gold prediction`.")],
    gold: Annotated[
        list[Path] | None, typer.Argument(help="CoNLL or .spacy files, each scored apart.")
    ] = None,
    mapping: Annotated[
        list[str] | None, typer.Option("--map", help="OLD=NEW renames a label; OLD=O drops it.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .json file for all the scores.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Phrase and token scores, as conlleval gives them."""
    if output:
        check_output(output, ".json", inputs=[Path(system), *(gold or [])], overwrite=overwrite)
    scores = score_system(system, gold or [], parse_label_map(mapping or []))
    for name, levels in scores.items():
        typer.echo(f"{name}\n{'':16} {'P':>6} {'R':>6} {'F1':>6}")
        for level, total in levels.items():
            labels = {f"  {label}": row for label, row in total["per_type"].items()}
            for title, row in ({level: total} | labels).items():
                typer.echo(f"{title:16} " + " ".join(f"{100 * row[key]:6.2f}" for key in "prf"))
    if output:
        with write_atomically(output) as temporary_path:
            srsly.write_json(temporary_path, scores)


def _read_corpus(
    paths: list[Path],
    lang: str,
    min_count: int,
    max_words: int | None,
    max_capitals: float | None = None,
) -> Corpus:
    """Words are lower-cased unless `max_capitals` is given, as it is for Brown clusters."""
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise InputError(f"no tokenizer for {lang!r}; --lang xx needs none. {error}") from None
    documents = tqdm(read_documents(paths), desc="Reading", unit=" texts", disable=None)
    corpus = read_corpus(
        (document.text for document in documents),
        nlp,
        lowercase=max_capitals is None,
        min_count=min_count,
        max_capitals=1 if max_capitals is None else max_capitals,
        max_words=max_words,
    )
    typer.echo(f"Kept {len(corpus.tokens):,} words of text")
    return corpus


def _print_summary(clusters: list, output: Path) -> None:
    typer.echo(f"Wrote {len(clusters):,} words in {len(set(clusters)):,} classes to {output}")
