"""The DocBin reader."""

from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from .errors import InputError
from .sources import Source


def read_docbin(path: Path, vocab: Vocab | None = None) -> Iterator[Doc]:
    """Yield the Docs of a .spacy file, with their `user_data`. `vocab` defaults to a new one."""
    source = Source.from_path(path)
    with source.open_seekable() as stream:
        try:
            docbin = DocBin().from_bytes(stream.read())
        except ValueError, KeyError, TypeError:
            raise InputError(f"{source.name} is not a DocBin, or is truncated") from None
        yield from docbin.get_docs(Vocab() if vocab is None else vocab)
