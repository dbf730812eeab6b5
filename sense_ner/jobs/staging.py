"""The directory in which a job keeps its checkpoints and unfinished outputs."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..files.atomic import check_outputs, commit_file
from ..files.errors import InputError


class StagingDirectory:
    """A hidden directory beside the output."""

    def __init__(self, output: Path) -> None:
        self.path = output.with_name(f".{output.name}.partial")
        self.checkpoints = self.path / "checkpoints"
        self.outputs = self.path / "outputs"
        self.commit_marker = self.path / "committing"

    def get_staged_path(self, output: Path) -> Path:
        return self.outputs / output.name


@contextmanager
def open_staging_directory(
    outputs: Sequence[Path], *, inputs: Sequence[Path], overwrite: bool
) -> Iterator[StagingDirectory]:
    """Commit the staged outputs if the block succeeds, and otherwise keep the checkpoints.

    The first output is committed last: if it exists, the others are complete and belong to it.
    """
    main, *others = outputs
    staging = StagingDirectory(main)
    check_outputs([main], inputs=inputs, overwrite=overwrite)
    check_outputs(others, inputs=inputs, overwrite=overwrite or staging.commit_marker.exists())
    staging.checkpoints.mkdir(parents=True, exist_ok=True)
    lock = FileLock(staging.path / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing {main}") from None
    is_committed = False
    try:
        staging.outputs.mkdir(exist_ok=True)
        yield staging
        check_outputs([main], inputs=(), overwrite=overwrite)
        staging.commit_marker.touch()
        if others:
            main.unlink(missing_ok=True)
        for output in [*others, main]:
            commit_file(staging.get_staged_path(output), output)
        is_committed = True
    finally:
        shutil.rmtree(staging.outputs, ignore_errors=True)
        lock.release()
        if is_committed or not any(staging.checkpoints.iterdir()):
            shutil.rmtree(staging.path, ignore_errors=True)
