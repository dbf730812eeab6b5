"""`cluster_ner`: a linear tagger on local features and word clusters, after ixa-pipe-nerc."""
