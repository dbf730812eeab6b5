"""The arguments that `teach_concept` and `suggest_sentences` share."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from tqdm import tqdm

from ..files.documents import Document, read_documents
from ..files.errors import InputError
from ..pipeline.component import SenseTagger

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Iterable[PathLike] | None


def list_paths(paths: Paths) -> list[Path]:
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    return [Path(path).expanduser() for path in paths or ()]


def get_components(nlp: Language, model: PathLike) -> list[SenseTagger]:
    components = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SenseTagger)]
    if not components:
        raise InputError(f"the pipeline {model} has no sense_ner component")
    return components


@dataclass
class Corpus:
    """Raw text that can be read several times. An unreadable record is reported once."""

    paths: Sequence[Path]
    text_column: str | Sequence[str]
    on_message: Callable[[str], None]
    show_progress: bool
    _messages: set[str] = field(default_factory=set)

    def iter_documents(self) -> Iterator[Document]:
        documents = read_documents(
            self.paths, text_column=self.text_column, on_error=self._report_error
        )
        is_hidden, has_text = None if self.show_progress else True, False
        for document in tqdm(documents, "Corpus", unit=" texts", disable=is_hidden, leave=False):
            has_text = has_text or bool(document.text.strip())
            yield document
        if not has_text:
            raise InputError(f"the corpus has no readable text: {', '.join(map(str, self.paths))}")

    def iter_texts(self) -> Iterator[str]:
        return (document.text for document in self.iter_documents())

    def _report_error(self, error: InputError) -> None:
        if (message := f"Skipped {error}") not in self._messages:
            self._messages.add(message)
            self.on_message(message)
