"""Build the corpus from its source repositories. See docs/corpus.md."""
