"""Writing a directory as a whole."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..files.atomic import check_outputs, write_atomically
from ..files.errors import InputError, OutputExistsError


def check_output_directory(
    directory: Path, *, inputs: Sequence[Path], overwrite: bool | None = None
) -> None:
    """Raise unless `directory` is new or empty, or `overwrite` may replace it.

    Only a spaCy pipeline is ever replaced. None means that the caller has no such option.
    """
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if directory.resolve() == Path.cwd():
        raise InputError(f"{directory} is the working directory. Choose a new directory")
    if not directory.is_dir() or not any(directory.iterdir()):
        return check_outputs([directory / "meta.json"], inputs=inputs, overwrite=False)
    is_pipeline = all((directory / name).exists() for name in ("config.cfg", "meta.json", "vocab"))
    if overwrite is None or not is_pipeline:
        raise InputError(f"{directory} is not empty. Choose a new directory")
    if inside := [path for path in inputs if path.resolve().is_relative_to(directory.resolve())]:
        raise InputError(f"{directory} contains the input {inside[0]}. Choose another directory")
    if not overwrite:
        raise OutputExistsError(f"{directory} exists. Choose another name, or pass overwrite=True")


@contextmanager
def write_directory(directory: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `directory` if the block succeeds."""
    directory = directory.resolve()
    with write_atomically(directory) as temporary_path:
        yield temporary_path
        if directory.exists():
            directory.rename(temporary_path.with_name(f"{directory.name}.previous"))
