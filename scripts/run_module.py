"""Run a module as `python -m` does, without the double quotes around its arguments.

Usage: run_module.py MODULE ARGUMENT...

project.yml quotes paths because they may contain spaces. On Windows, Weasel splits commands with
`shlex.split(posix=False)`, which leaves those quotes in the arguments.
"""

import runpy
import sys
from pathlib import Path


def strip_quotes(argument: str) -> str:
    is_quoted = len(argument) > 1 and argument[0] == argument[-1] == '"'
    return argument[1:-1] if is_quoted else argument


if __name__ == "__main__":
    module = sys.argv[1]
    sys.argv = [module, *map(strip_quotes, sys.argv[2:])]
    sys.path[0] = str(Path.cwd())
    runpy.run_module(module, run_name="__main__", alter_sys=True)
