"""Readers for files of running text. docs/formats.md specifies what each one extracts."""
