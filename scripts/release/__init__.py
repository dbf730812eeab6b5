"""The stages of the `release` workflow, which builds the shipped weights."""
