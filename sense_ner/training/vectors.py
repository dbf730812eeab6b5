"""Reading, training, merging and writing word vectors."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from itertools import batched, chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.util import registry

from ..extras import require_gensim
from ..files.atomic import write_atomically
from ..files.errors import InputError
from ..files.sources import Source
from ..models.architecture import get_shim
from ..models.vectors import WordVectors
from ..pipeline.component import SenseTagger
from ..text.segmenter import get_segmenter

_KEYS_PER_WORD = 5
"""Keys read for each word of `max_words`, since cased variants and phrases are discarded."""


@registry.misc("sense_ner.Vectors.v1")
def read_vectors(
    source: str | None, max_words: int = 100_000, as_written: bool = False
) -> WordVectors | None:
    """Read the first words of a word2vec or GloVe file, or of a spaCy pipeline (name or path)."""
    if source is None:
        return None
    if Path(source).is_file():
        read_file = _read_word2vec if _has_word2vec_header(Path(source)) else _read_glove
        vectors = read_file(source, max_words * _KEYS_PER_WORD, as_written)
    else:
        vectors = _read_pipeline(source, as_written)
    if not vectors.words:
        raise InputError(f"{source} has no word vectors")
    return WordVectors(vectors.words[:max_words], vectors.table[:max_words])


def _has_word2vec_header(path: Path) -> bool:
    """Whether the first line is the word count and the width."""
    with Source.from_path(path).open_bytes() as stream:
        return bool(re.fullmatch(rb"(?:\xef\xbb\xbf)?\s*\d+\s+\d+\s*", stream.readline(100)))


def _read_glove(path: str, limit: int, as_written: bool) -> WordVectors:
    """Read lines of a word and its values. gensim rejects the words with spaces in GloVe 840B."""
    source, words, rows, width = Source.from_path(Path(path)), [], [], 0
    with source.open_text(errors="replace") as stream:
        for number, line in enumerate(islice(source.iter_lines(stream), limit), start=1):
            if not (line := line.replace("\t", " ").rstrip(" \r\n")):
                continue
            width = width or line.count(" ")
            word, *values = line.rsplit(" ", width)
            try:
                row = np.array(values, dtype=np.float32)
            except ValueError:
                row = np.empty(0, dtype=np.float32)
            has_extra_value = re.search(r" -?\d+\.\d+\Z", word)
            if not 0 < len(row) == width or has_extra_value or not np.isfinite(row).all():
                message = f"expected a word and {width or 'its'} numbers, as in a GloVe file"
                raise InputError.from_line(path, number, message)
            words.append(word)
            rows.append(row)
    keys = ((word, index) for index, word in enumerate(words) if " " not in word)
    return WordVectors.from_keys(keys, np.array(rows, dtype=np.float32), as_written)


def _read_word2vec(path: str, limit: int, as_written: bool) -> WordVectors:
    load = require_gensim().KeyedVectors.load_word2vec_format
    # Text goes first: it rejects a binary file, while the binary reader would misread text.
    for binary in False, True:
        try:
            keyed = load(path, binary=binary, limit=limit, unicode_errors="replace")
        except ValueError, EOFError:
            continue
        return WordVectors.from_keys(keyed.key_to_index.items(), keyed.vectors, as_written)
    raise InputError(f"{path} is not a whole word2vec file, in text or binary form")


def _read_pipeline(name: str, as_written: bool) -> WordVectors:
    if not (spacy.util.is_package(name) or Path(name).is_dir()):
        raise InputError(f"{name} is neither a file of vectors nor a spaCy pipeline")
    nlp = spacy.load(name)
    for _, component in nlp.components:
        if isinstance(component, SenseTagger) and not nlp.vocab.vectors.size:
            return get_shim(component.model).get_word_vectors()
    return WordVectors.from_vocab(nlp.vocab, as_written)


def write_vectors(vectors: WordVectors, path: Path) -> None:
    """Write word2vec's format: binary if the name has `.bin` in it, else text."""
    keyed = require_gensim().KeyedVectors(vectors.table.shape[1])
    keyed.add_vectors(vectors.words, vectors.table)
    for rank, word in enumerate(vectors.words):
        keyed.set_vecattr(word, "count", len(vectors.words) - rank)
    with write_atomically(path) as temporary_path:
        keyed.save_word2vec_format(str(temporary_path), binary=".bin" in path.suffixes)


def train_vectors(
    texts: Iterable[str],
    *,
    lang: str = "en",
    width: int = 100,
    window: int = 3,
    min_count: int = 5,
    epochs: int = 3,
    workers: int = 1,
) -> WordVectors:
    """Train skip-gram vectors on the words that the tagger would read. One worker is repeatable."""
    sentences = (
        words
        for group in batched(texts, 20, strict=False)
        for words in get_segmenter(lang).segment_texts(group).batch.iter_sentences()
    )
    options = {"vector_size": width, "window": window, "sample": 1e-4, "workers": workers}
    vectors = train_skip_gram(sentences, min_count=min_count, epochs=epochs, **options)
    return WordVectors.from_keys(((word, i) for i, word in enumerate(vectors.words)), vectors.table)


def train_skip_gram(
    sentences: Iterable[list[str]], *, min_count: int, epochs: int, **options: Any
) -> WordVectors:
    """Return vectors by descending frequency. `options` are those of gensim's `Word2Vec`."""
    model = require_gensim().Word2Vec(sg=1, min_count=min_count, **options)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "words.txt"
        with path.open("w", encoding="utf-8", errors="replace") as lines:
            lines.writelines(" ".join(words) + "\n" for words in sentences)
        model.build_vocab(corpus_file=str(path))
        if not len(model.wv):
            raise InputError(f"no word occurs {min_count} times in the corpus")
        model.train(corpus_file=str(path), total_words=model.corpus_total_words, epochs=epochs)
    return WordVectors(model.wv.index_to_key, model.wv.vectors)


def merge_vectors(sources: Sequence[WordVectors], *, max_words: int, width: int) -> WordVectors:
    """Concatenate the vectors of the most frequent words, and keep `width` principal components."""
    ranked = chain.from_iterable(zip_longest(*(source.words for source in sources)))
    words = [word for word in dict.fromkeys(ranked) if word is not None][:max_words]
    blocks = []
    for source in sources:
        table = source.table - source.table.mean(axis=0)
        table /= np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9)
        rows = {word: row for row, word in enumerate(source.words)}
        padded = np.pad(table, ((0, 1), (0, 0)))
        blocks.append(padded[[rows.get(word, -1) for word in words]])
    merged = np.hstack(blocks)
    _, axes = np.linalg.eigh(merged.T @ merged)
    return WordVectors(words, merged @ axes[:, ::-1][:, :width])
