"""General English that ships with the package: the texts of assets/sentences/train.jsonl."""

import lzma
from importlib.resources import files

from ..text.batch import SentenceBatch
from ..text.segmenter import get_segmenter


def load_background(lang: str) -> SentenceBatch:
    """Return the sentences, which scripts/write_background.py stores one text per line."""
    data = files(__package__).joinpath("background.txt.xz").read_bytes()
    return get_segmenter(lang).segment_texts(lzma.decompress(data).decode().splitlines()).batch
