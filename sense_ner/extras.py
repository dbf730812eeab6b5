"""Imports of optional dependencies."""

import importlib
from typing import Any


class MissingExtraError(ImportError):
    pass


def import_extra(module: str, *, extra: str) -> Any:
    """Import a module, or raise an error that names the extra that installs it."""
    return _import_module(module, f'pip install ".[{extra}]"')


def require_gensim() -> Any:
    """Import `gensim.models`. No extra installs it, because pip alone can't build it."""
    return _import_module("gensim.models", "python scripts/install_gensim.py")


def _import_module(module: str, command: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}. In the sense-ner source directory, run: {command}"
        ) from None
