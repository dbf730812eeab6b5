"""Files, directories, zip archives and standard input, as streams of bytes or text."""

import io
import os
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO, Any

from smart_open.compression import compression_wrapper, get_supported_extensions

from ..extras import MissingExtraError
from .encoding import describe_invalid_byte, detect_encoding
from .errors import InputError, OnError, raise_error

STDIN = Path("-")
MAX_RECORD_SIZE = 50_000_000
"""The most characters in a line or cell, and bytes in a page or book that is parsed whole."""
MAX_EXPANSION = 200
"""The highest compression ratio of data that is larger than `READ_AHEAD_BYTES`."""
READ_AHEAD_BYTES = 32 << 20
"""The size of the prefix that determines the encoding."""
IGNORED_PREFIXES = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Source:
    """A file that can be opened once. `size` is its stored size, or 0 for a pipe."""

    name: str
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    first_line: int = 1
    """The number of the first line, which is above 1 for a later range of a JSONL file."""

    @classmethod
    def from_path(cls, path: Path | Source) -> Source:
        if isinstance(path, Source):
            return path
        if path == STDIN:
            return cls("-", 0, lambda: nullcontext(sys.stdin.buffer))
        name = os.fsencode(path).decode(errors="replace")
        return cls(name, path.stat().st_size if path.is_file() else 0, lambda: path.open("rb"))

    @property
    def compression(self) -> str:
        suffix = PurePath(self.name).suffix.lower()
        return suffix if suffix in get_supported_extensions() else ""

    @property
    def uncompressed_path(self) -> PurePath:
        """The name without the suffix of its compression."""
        return PurePath(self.name[: len(self.name) - len(self.compression)])

    @contextmanager
    def wrap_read_errors(self) -> Iterator[None]:
        """Convert any error of a decompressor or parser to an `InputError` with the file name."""
        try:
            yield
        except InputError, MissingExtraError, MemoryError:
            raise
        except BaseException as error:
            # A panic in a Rust extension is not an `Exception`, and its class is not importable.
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise InputError(f"{self.name}: cannot be read ({reason})") from error

    @contextmanager
    def open_bytes(self) -> Iterator[io.BufferedReader[_CountingStream]]:
        with self.wrap_read_errors(), self.opener() as stored:
            decompressed = compression_wrapper(stored, "rb", self.compression or "disable")
            yield io.BufferedReader(_CountingStream(decompressed, stored, self), READ_AHEAD_BYTES)

    @contextmanager
    def open_text(self, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
        """Open without newline translation, so that offsets count the file's own characters."""
        with self.open_bytes() as stream:
            encoding = detect_encoding(stream.peek())
            if encoding is None:
                raise InputError(f"{self.name}: is binary, not text")
            text_stream = io.TextIOWrapper(stream, encoding, errors, newline="")
            try:
                yield text_stream
            except UnicodeDecodeError as error:
                line = stream.raw.get_line_number(error.object[error.start :] + stream.peek())
                message = describe_invalid_byte(error.object[error.start], encoding)
                raise InputError(f"{self.name}, line {line}: {message}") from None

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        if self.compression or not self.size:
            with self.open_bytes() as stream:
                yield io.BytesIO(stream.read())
        else:
            with self.wrap_read_errors(), self.opener() as stored:
                # Each backward seek in a zip member decompresses it again from the start.
                is_member = isinstance(stored, zipfile.ZipExtFile)
                yield io.BytesIO(stored.read()) if is_member else stored

    def iter_lines(self, stream: IO[str], on_error: OnError = raise_error) -> Iterator[str]:
        """Yield lines. One over `MAX_RECORD_SIZE` is reported, and replaced by a blank line."""
        lines = iter(partial(stream.readline, MAX_RECORD_SIZE + 2), "")
        for number, line in enumerate(lines, start=self.first_line):
            if len(line) > MAX_RECORD_SIZE:
                error = self.make_size_error(f"line {number}")
                error.line = number
                on_error(error)
                while not line.endswith(("\n", "\r")):
                    line = next(lines, "\n")
                line = "\n"
            yield line

    def check_size(self, size: int, subject: str) -> None:
        if size > MAX_RECORD_SIZE:
            raise self.make_size_error(subject)

    def make_size_error(self, subject: str) -> InputError:
        limit = f"{MAX_RECORD_SIZE / 1e6:g} MB"
        return InputError(f"{self.name}: {subject} is over the limit of {limit}")

    def check_expansion(self, uncompressed_size: int, stored_size: int) -> None:
        if uncompressed_size >= max(READ_AHEAD_BYTES, stored_size * MAX_EXPANSION):
            raise InputError(f"{self.name}: unpacks to over {MAX_EXPANSION} times its size")

    def open_zip(self, stream: IO[bytes]) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(stream)
        uncompressed_size = sum(member.file_size for member in archive.infolist())
        self.check_expansion(uncompressed_size, stream.seek(0, os.SEEK_END))
        return archive


class _CountingStream(io.RawIOBase):
    """Counts line ends for messages, and checks the compression ratio of each block."""

    def __init__(self, stream: Any, stored: IO[bytes], source: Source) -> None:
        self.stream, self.stored, self.source = stream, stored, source
        self.byte_count = self.stored_offset = 0
        self.line_end_counts = {b"\n": 0, b"\r": 0}

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        buffer[: len(data)] = data
        for line_end in self.line_end_counts:
            self.line_end_counts[line_end] += data.count(line_end)
        self.byte_count += len(data)
        is_checked = self.source.compression and self.stored.seekable()
        if is_checked and self.byte_count >= READ_AHEAD_BYTES:
            self.source.check_expansion(self.byte_count, self.stored.tell() - self.stored_offset)
            self.byte_count, self.stored_offset = 0, self.stored.tell()
        return len(data)

    def get_line_number(self, suffix: bytes) -> int:
        """Return the line on which `suffix`, the last bytes that were read, starts."""
        return 1 + max(count - suffix.count(end) for end, count in self.line_end_counts.items())


def find_files(paths: Iterable[Path]) -> list[Path]:
    """List files and the contents of directories, once each and without hidden files.

    A directory that cannot be listed is returned itself, for `iter_sources` to report.
    """
    files: dict[Path, Path] = {}
    for path in paths:
        if path != STDIN and not path.exists():
            raise InputError(f"{path} does not exist")
        for file in _walk_directory(path, set()) if path != STDIN and path.is_dir() else [path]:
            files.setdefault(Path(os.path.realpath(file)), file)
    return list(files.values())


def _walk_directory(directory: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(directory.resolve())
    try:
        paths = sorted(directory.iterdir())
    except OSError:
        yield directory
        return
    for path in paths:
        if path.name.startswith(IGNORED_PREFIXES):
            continue
        if path.is_dir():
            yield from _walk_directory(path, visited) if path.resolve() not in visited else ()
        elif path.is_file() or not path.exists():
            yield path


def iter_sources(path: Path | Source, on_error: OnError = raise_error) -> Iterator[Source]:
    """Yield the file or, for a zip archive, each member that is not hidden."""
    source = Source.from_path(path)
    if isinstance(path, Path) and path != STDIN and path.is_dir():
        on_error(InputError(f"{source.name}: the directory cannot be listed"))
    elif not source.name.lower().endswith(".zip"):
        yield source
    else:
        try:
            yield from _iter_members(source)
        except InputError as error:
            on_error(error)


def _iter_members(source: Source) -> Iterator[Source]:
    with source.open_seekable() as stream, source.open_zip(stream) as archive:
        members = []
        for member in archive.infolist():
            # This drops "./", and splits at the backslashes that some Windows tools write.
            parts = [part for part in PureWindowsPath(member.filename).parts if part != "\\"]
            is_hidden = any(part != ".." and part.startswith(IGNORED_PREFIXES) for part in parts)
            if not is_hidden and not member.filename.endswith(("/", "\\")):
                members.append(("/".join(parts), member))
        if not members:
            raise InputError(f"{source.name}: has no files, or only hidden ones")
        for name, member in sorted(members, key=lambda item: item[0]):
            yield Source(f"{source.name}/{name}", member.file_size, partial(archive.open, member))
