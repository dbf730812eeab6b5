"""Tokens a second of CPU time, raw text to entities, beside spaCy's stock `ner`.

Usage: tagging_speed.py PIPELINE DOCBIN
"""

import sys
import time
from pathlib import Path

import spacy

from sense_ner.cluster_ner.induction.evaluation import read_gold


def main(pipeline: str, path: str) -> None:
    systems = {
        "cluster_ner": spacy.load(pipeline),
        "ner of en_core_web_sm": spacy.load("en_core_web_sm", enable="ner"),
    }
    docs = read_gold(Path(path), spacy.blank("en"))
    shapes = {
        "articles": [doc.text for doc in docs],
        "sentences": [sentence.text for doc in docs for sentence in doc.sents],
        "one text": ["\n\n".join(doc.text for doc in docs)],
    }
    for shape, texts in shapes.items():
        for name, nlp in systems.items():
            nlp("This sets up what is needed on first use.")
            start = time.process_time()
            tokens = sum(len(doc) for doc in nlp.pipe(texts))
            print(f"{shape}, {name}: {tokens / (time.process_time() - start):,.0f} tokens/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
