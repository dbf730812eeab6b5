"""Recognizing the files that sense-ner wrote, so that tagging a directory leaves them out."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from smart_open.compression import compression_wrapper

from ..extras import import_extra
from .inputs import InputFile

_HEAD_BYTES = 4096
_CSV_HEADER = re.compile(
    r"\W*source\W+doc_id\W+(start\W+end\W+text\W+label\W+score\W+concept|words\W+characters)\b"
    r"|.*\blabel\W+concept\W+wording\W+mentions\b.*\bper_10000_words\b"
    r"|.*\blabel\W+mentions\W+negated\W+documents_with_mention\b"
    r"|\W*label\W+sense_source\W+sense_category\W+sense_location\W+sense_valence\W+mentions\b"
)
_JSONL_RECORD = re.compile(
    r'\{"source": ".*?", "doc_id": ".*?", ("start": \d+, "end": \d+, "text": "|"words": \d+, "ch)'
    r'|\{"phrase": ".*?", "sense": ".*?", "count": \d'
)
# A report of release 0.1.1 has no generator element.
_REPORT_PAGE = re.compile(
    r'(?s:.*?)<meta name="generator" content="sense-ner'
    r'|<!doctype html>\s<html lang="en">\s<head>\s<meta charset="utf-8">\s<meta http-equiv="[^"]*" '
    r"""content="default-src 'none'; style-src 'sha256-[^']*'; script-src 'sha256-[^']*'">"""
)
_SIGNATURES = {".csv": _CSV_HEADER, ".jsonl": _JSONL_RECORD}
_SIGNATURES |= {".html": _REPORT_PAGE, ".htm": _REPORT_PAGE}


def find_generated_files(files: Sequence[InputFile], stream: IO | None = None) -> set[InputFile]:
    """Return the outputs of sense-ner among the files that were found in directories.

    stream: the stream that this run writes to, which a shell may have redirected to a file.
    """
    candidates = [file for file in files if file.version and not file.is_explicit]
    generated = set(filter(_has_signature, candidates))
    # A JSONL table without mentions has no signature, but its documents table does.
    names = {"".join(file.name.rsplit(".documents", 1)) for file in generated}
    generated.update(file for file in candidates if file.name in names and file.size < 100)
    if stream is not None:
        with suppress(OSError):
            status = os.fstat(stream.fileno())
            generated.update(
                file
                for file in candidates
                if not file.is_remote and os.path.samestat(status, os.stat(file.location))  # noqa: PTH116
            )
    return generated


def _has_signature(file: InputFile) -> bool:
    source = file.to_source()
    suffix = source.uncompressed_path.suffix.lower()
    if suffix == ".spacy":
        return True
    # A request for each object would dominate a large job, and outputs are written locally.
    if file.is_remote or suffix not in (*_SIGNATURES, ".parquet"):
        return False
    # The reader reports a file that cannot be read.
    with suppress(Exception), file.open_stored() as stored:
        if suffix == ".parquet":
            names = import_extra("pyarrow.parquet", extra="formats").read_schema(stored).names
            return bool(_CSV_HEADER.match(",".join(names)))
        head = compression_wrapper(stored, "rb", source.compression or "disable").read(_HEAD_BYTES)
        return bool(_SIGNATURES[suffix].match(head.decode(errors="replace")))
    return False
