"""Shallow, sparse checkouts of one commit."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from sense_ner.files.errors import InputError


def check_out_files(url: str, commit: str, paths: Iterable[str], directory: Path) -> None:
    """Check out `paths` at `commit` in `directory`, reusing the objects that it already has.

    If the server supports partial clones, no other file is downloaded.
    """
    directory.mkdir(parents=True, exist_ok=True)
    _run_git(directory, "init")
    settings = {"remote.origin.url": url, "core.autocrlf": "false", "core.sparseCheckout": "true"}
    for name, value in settings.items():
        _run_git(directory, "config", name, value)
    patterns = "".join("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) + "\n" for path in paths)
    pattern_file = directory / ".git" / "info" / "sparse-checkout"
    pattern_file.parent.mkdir(exist_ok=True)
    pattern_file.write_bytes(patterns.encode())
    _run_git(directory, "fetch", "--depth=1", "--filter=blob:none", "--no-tags", "origin", commit)
    _run_git(directory, "checkout", "--force", "--detach", commit)


def _run_git(directory: Path, *arguments: str) -> None:
    # GitHub asks for credentials when a repository has been deleted.
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    # The explicit paths override GIT_DIR and GIT_WORK_TREE, which are set inside a git hook.
    command = ["git", "--git-dir=.git", "--work-tree=.", *arguments]
    result = subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        raise InputError(f"git {arguments[0]} failed in {directory}: {result.stderr.strip()}")
