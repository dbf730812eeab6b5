"""Write the input embeddings of a BERT's or RoBERTa's whole-word pieces as a word2vec file.

They replace skip-gram vectors where no large corpus is available.

Usage: piece_vectors.py MODEL OUTPUT
"""

import sys
from pathlib import Path

import srsly
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from sense_ner.models.vectors import WordVectors
from sense_ner.training.vectors import write_vectors

LAST_LATIN = "\u024f"


def load_word_pieces(model: str, family: str) -> list[str]:
    """RoBERTa marks a piece that starts a word, and spells all but ASCII in bytes."""
    if family == "bert":
        return Path(hf_hub_download(model, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    piece_ids = srsly.read_json(hf_hub_download(model, "vocab.json"))
    pieces = sorted(piece_ids, key=piece_ids.get)
    return [piece[1:] if piece[0] == "Ġ" and piece[1:].isascii() else "" for piece in pieces]


def main(model: str, output: str) -> None:
    family = srsly.read_json(hf_hub_download(model, "config.json"))["model_type"]
    pieces = load_word_pieces(model, family)
    with safe_open(hf_hub_download(model, "model.safetensors"), "numpy") as weights:
        table = weights.get_tensor(f"{family}.embeddings.word_embeddings.weight")
    rows = [i for i, piece in enumerate(pieces) if piece.isalnum() and max(piece) <= LAST_LATIN]
    centred = table[rows] - table[rows].mean(axis=0)
    write_vectors(WordVectors([pieces[row] for row in rows], centred), Path(output))


if __name__ == "__main__":
    main(*sys.argv[1:])
