"""What both components do with a model that they load."""

from collections.abc import Iterable

from spacy.vocab import Vocab


def check_format_version(saved_version: int, supported_version: int) -> None:
    if saved_version > supported_version:
        raise ValueError(
            f"Unsupported model format version {saved_version}; this release supports versions "
            f"up to {supported_version}. Upgrade en_sense_ner."
        )


def intern_labels(vocab: Vocab, labels: Iterable[str]) -> None:
    """Add `labels` to `vocab` so that they outlive a memory zone."""
    for label in labels:
        vocab.strings.add(label, allow_transient=False)  # type: ignore[call-arg]
