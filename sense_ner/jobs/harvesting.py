"""The task of `sense-ner harvest`: documents in, phrases out."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import Any

from ..files.document import Document
from ..files.phrases import Phrase
from ..labelling.harvest import harvest, merge_phrases
from ..labelling.patterns import Pattern

BATCH_SIZE = 4_000_000
CHUNK_SIZE = 2_000_000


class HarvestTask:
    def __init__(self, patterns: Sequence[Pattern], *, examples: int = 3) -> None:
        self.patterns, self.examples = patterns, examples
        self.batch_size, self.chunk_size = BATCH_SIZE, CHUNK_SIZE

    def compute_fingerprint(self) -> bytes:
        return repr((version("en_sense_ner"), self.patterns, self.examples)).encode()

    def __call__(self, batch: list[Document]) -> list[Any]:
        phrases = harvest(batch, self.patterns, examples=self.examples)
        return [(phrase.text, phrase.sense, phrase.count, phrase.examples) for phrase in phrases]

    def merge_results(self, results: Iterable[list[Any]]) -> list[Phrase]:
        phrases = (
            Phrase(text, sense, count, tuple(examples))
            for result in results
            for text, sense, count, examples in result
        )
        return merge_phrases(phrases, examples=self.examples)
