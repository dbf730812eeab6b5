"""Build and install gensim, which has no wheel for this Python. Needs a C++ compiler.

The C files in its source archive come from a Cython too old to compile here, and one of them has
no `.pyx` beside it. Its wheels hold the same files from a newer Cython, so we build with those.
"""

import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile

RELEASE = "gensim==4.4.0"
ANY_WHEEL = ["--python-version=3.13", "--platform=manylinux_2_28_x86_64", "--only-binary=gensim"]


def run_pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def install_gensim(directory: Path) -> None:
    for options in ANY_WHEEL, ["--no-binary=gensim"]:
        run_pip("download", RELEASE, "--no-deps", "--dest", directory, *options)
    [archive], [wheel] = directory.glob("*.tar.gz"), directory.glob("*.whl")
    shutil.unpack_archive(archive, directory, filter="data")
    source = directory / archive.name.removesuffix(".tar.gz")
    with ZipFile(wheel) as files:
        files.extractall(source, [n for n in files.namelist() if n.endswith((".c", ".cpp"))])
    run_pip("install", source)


if __name__ == "__main__" and not find_spec("gensim"):
    with tempfile.TemporaryDirectory() as name:
        install_gensim(Path(name))
