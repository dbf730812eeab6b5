"""Teaching a pipeline a new label or a new domain, and choosing the next sentences to label."""
