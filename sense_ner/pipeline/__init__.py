"""The spaCy side: the `sense_ner` component, span extensions, the scorer and the tokenizer."""
