"""Words, sentences and tags of plain strings, with character offsets into the original text."""
