"""`sense-ner clusters word2vec --vectors` at several sizes, as PREFIX-CLASSES.txt.

Usage: kmeans.py VECTORS PREFIX CLASSES...
"""

import sys
from pathlib import Path

from sense_ner.cli.clusters import word2vec

if __name__ == "__main__":
    vectors, prefix, *sizes = sys.argv[1:]
    for classes in map(int, sizes):
        word2vec(Path(f"{prefix}-{classes}.txt"), vectors=vectors, classes=classes, overwrite=True)
