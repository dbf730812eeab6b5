"""Atomic writes, and the output guard that every command calls before it starts."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError, OutputExistsError


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as directory:
        temporary_path = Path(directory) / path.name
        yield temporary_path
        commit_file(temporary_path, path)


def commit_file(temporary_path: Path, path: Path) -> None:
    """Flush `temporary_path` to disk and rename it to `path`."""
    if temporary_path.is_file():
        with temporary_path.open("r+b") as stream:
            os.fsync(stream.fileno())
    temporary_path.replace(path)


def check_outputs(outputs: Iterable[Path], *, inputs: Iterable[Path], overwrite: bool) -> None:
    """Raise unless every output file may be written.

    An existing file raises `OutputExistsError` unless `overwrite` is true. An input, an existing
    file in an input directory, a directory and a path given twice always raise `InputError`.
    """
    outputs, inputs = list(outputs), list(inputs)
    resolved_outputs = [output.resolve() for output in outputs]
    for output, resolved in zip(outputs, resolved_outputs, strict=True):
        if resolved_outputs.count(resolved) > 1:
            raise InputError(f"{output} is given for two outputs")
        if parent := next(filter(os.path.isfile, output.parents), None):
            raise InputError(f"{output} cannot be written: {parent} is not a directory")
        if not output.exists():
            continue
        if not output.is_file():
            raise InputError(f"{output} is not a file")
        for path in filter(os.path.exists, inputs):
            if output.samefile(path) or (path.is_dir() and resolved.is_relative_to(path.resolve())):
                raise InputError(f"{output} is among the inputs. Choose another output path")
    if not overwrite and (existing := next(filter(Path.exists, outputs), None)):
        raise OutputExistsError(f"{existing} exists. Choose another name, or pass overwrite=True")
