"""Copy the texts of assets/sentences/train.jsonl into the package, for `sense-ner teach`."""

import lzma
from pathlib import Path

from sense_ner.files.jsonl import read_jsonl

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    rows = read_jsonl(ROOT / "assets" / "sentences" / "train.jsonl")
    lines = sorted({" ".join(row["text"].split()) for _, row in rows})
    output_path = ROOT / "sense_ner" / "teaching" / "background.txt.xz"
    output_path.write_bytes(lzma.compress("\n".join(lines).encode()))
