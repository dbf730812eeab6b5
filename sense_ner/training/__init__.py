"""Making what `spacy train` needs: DocBins and word vectors."""
