"""Loading pipelines, and running them on Docs with bounded memory."""

import copy
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..files.errors import InputError
from ..models.threads import use_one_thread
from ..pipeline.component import SenseTagger

type ModelSource = str | os.PathLike[str] | Language

MAX_NEW_STRINGS = 120_000
"""How many strings a private pipeline's vocabulary may gain. Later batches use a memory zone,
which frees their strings but adds nothing to the tokenizer's cache."""
MAX_RUN_LENGTH = 200
"""spaCy's tokenizer is quadratic in the length of a run without spaces, so longer runs are cut."""

_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_RUN_LENGTH + 1},}}")
_registry_lock = threading.Lock()
_pipeline_locks = WeakKeyDictionary[Language, threading.RLock]()
_string_limits = WeakKeyDictionary[Language, int]()


def load_pipeline(model: ModelSource) -> Language:
    """Return `model` if it is a pipeline, and else a cached pipeline of that name or directory."""
    if isinstance(model, Language):
        nlp = model
    elif isinstance(model, str | os.PathLike):
        directory = Path(model).expanduser()
        # Training again into the same directory must invalidate the cache.
        paths = [*directory.glob("config.cfg")]
        paths += paths and [*directory.glob("*/*")]
        version = tuple((path.resolve(), path.stat().st_mtime_ns) for path in paths)
        with _registry_lock:
            nlp = _load_cached_pipeline(os.path.expanduser(model), version)  # noqa: PTH111
    else:
        raise TypeError(f"model must be a name, a path or a Language, got {type(model).__name__}")
    if not nlp.pipe_names:
        raise InputError("model has no component that could find mentions")
    return nlp


@lru_cache(maxsize=4)
def _load_cached_pipeline(name: str, version: object) -> Language:
    try:
        nlp = spacy.load(name)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the pipeline {name}: {error}") from None
    limit_vocabulary(nlp)
    return nlp


def limit_vocabulary(nlp: Language) -> None:
    """Allow memory zones on a pipeline. They are safe only if the caller has no reference to it."""
    _string_limits[nlp] = len(nlp.vocab.strings) + MAX_NEW_STRINGS


@contextmanager
def annotate_texts(
    nlp: Language, texts: Sequence[str], threshold: float | None
) -> Iterator[list[Doc]]:
    """Yield annotated Docs, which are valid only in the block. Calls on one pipeline serialize."""
    with _registry_lock:
        lock = _pipeline_locks.setdefault(nlp, threading.RLock())
    with lock, use_one_thread():
        is_full = nlp in _string_limits and len(nlp.vocab.strings) > _string_limits[nlp]
        with nlp.memory_zone() if is_full else nullcontext():
            docs = [_tokenize_text(nlp, text) for text in texts]
            for _, component in nlp.pipeline:
                docs = _apply_component(component, docs, threshold)
            yield docs


def _apply_component(component: Any, docs: list[Doc], threshold: float | None) -> list[Doc]:
    if threshold is not None and isinstance(component, SenseTagger):
        # The copy shares the weights, and leaves the caller's component unchanged.
        component = copy.copy(component)
        component.cfg = dict(component.cfg)
        component.threshold = threshold
    return list(component.pipe(docs) if hasattr(component, "pipe") else map(component, docs))


def _tokenize_text(nlp: Language, text: str) -> Doc:
    cuts = [
        offset
        for run in _LONG_RUN.finditer(text)
        for offset in range(run.start() + MAX_RUN_LENGTH, run.end(), MAX_RUN_LENGTH)
    ]
    if not cuts:
        return nlp.make_doc(text)
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    return Doc.from_docs([nlp.make_doc(piece) for piece in pieces], ensure_whitespace=False)
