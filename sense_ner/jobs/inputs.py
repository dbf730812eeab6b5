"""Input files that any worker can open: local paths and object-store URLs."""

import io
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..extras import import_extra
from ..files.errors import InputError
from ..files.sources import IGNORED_PREFIXES, STDIN, Source, find_files

type InputPath = str | os.PathLike[str]

OBJECT_STORE_PROTOCOLS = ("s3", "gs", "gcs", "az", "abfs", "abfss")
_URL = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)
_BLOCK_BYTES = 1 << 20


class InputFile(NamedTuple):
    """A file, or the range of `size` bytes from `start` in it."""

    name: str
    """The path or URL as the user wrote it."""
    location: str
    """The absolute path or URL."""
    size: int = 0
    version: str = ""
    """Identifies the contents of a regular file on any machine. Empty for a pipe."""
    is_explicit: bool = True
    """False if the file was found by listing a directory."""
    start: int | None = None
    first_line: int = 1

    @property
    def is_remote(self) -> bool:
        return bool(_URL.match(self.location))

    def is_accessible(self) -> bool:
        """Return whether this process can read the version that the coordinator listed."""
        try:
            if self.is_remote:
                filesystem, key = _get_filesystem(self.location)
                return _format_version(filesystem.info(key)) == self.version
            is_readable = os.access(self.location, os.R_OK)
            return is_readable and _describe_path(Path(self.location)).version == self.version
        except Exception:
            # Each object store's client raises its own errors for missing credentials.
            return False

    @contextmanager
    def open_stored(self) -> Iterator[IO[bytes]]:
        """Open the stored bytes of the file or range, without decompression."""
        if self.is_remote:
            filesystem, key = _get_filesystem(self.location)
            stream = filesystem.open(key, "rb", block_size=_BLOCK_BYTES)
        else:
            stream = Path(self.location).open("rb")  # noqa: SIM115
        with stream:
            if self.start is None and not self.is_remote:
                yield stream
            else:
                # This also gives an fsspec file the full interface of a binary file.
                stream.seek(self.start or 0)
                yield io.BufferedReader(_RangeStream(stream, self.size))

    def to_source(self) -> Source:
        opener = Source.from_path(STDIN).opener if self.name == str(STDIN) else self.open_stored
        name = os.fsencode(self.name).decode(errors="replace")
        return Source(name, self.size, opener, self.first_line)


class _RangeStream(io.RawIOBase):
    """The next `size` bytes of a stream."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream, self._size, self._end = stream, size, stream.tell() + size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        start = self._end - self._size
        origin = (start, self._stream.tell(), self._end)[whence]
        return self._stream.seek(origin + offset) - start

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(max(min(len(buffer), self._end - self._stream.tell()), 0))
        buffer[: len(data)] = data
        return len(data)


def list_input_files(inputs: Iterable[InputPath]) -> list[InputFile]:
    """Return each file once, in the order of `inputs` and then of names."""
    files: dict[str, InputFile] = {}
    for name in map(os.fsdecode, inputs):
        if _URL.match(name):
            listed = _list_objects(name)
        else:
            path = Path(name).expanduser()
            listed = [_describe_path(file, file == path) for file in find_files([path])]
        for file in listed:
            key = file.location if file.is_remote else os.path.realpath(file.location)
            first = files.setdefault(key, file)
            if file.is_explicit and not first.is_explicit:
                files[key] = first._replace(is_explicit=True)
    return list(files.values())


def _describe_path(path: Path, is_explicit: bool = True) -> InputFile:
    if path == STDIN:
        return InputFile(str(path), str(path))
    size, version = 0, ""
    try:
        if stat.S_ISREG((status := path.stat()).st_mode):
            size = status.st_size
            version = f"{size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    except OSError:
        pass  # The reader reports the error when it opens the file.
    return InputFile(str(path), str(path.absolute()), size, version, is_explicit)


def _get_filesystem(url: str) -> tuple[Any, str]:
    if url.startswith("s3:"):
        import_extra("s3fs", extra="cloud")
    return import_extra("fsspec", extra="cloud").url_to_fs(url, use_listings_cache=False)


def _format_version(info: dict[str, Any]) -> str:
    return f"{info['size']}:{info.get('ETag') or info.get('etag')}"


def _list_objects(url: str) -> list[InputFile]:
    protocol = url.partition("://")[0]
    if protocol not in OBJECT_STORE_PROTOCOLS:
        protocols = ", ".join(OBJECT_STORE_PROTOCOLS)
        raise InputError(f"{url}: a URL's protocol must be one of {protocols}. Download the file")
    with Source(url, 0, io.BytesIO).wrap_read_errors():
        filesystem, prefix = _get_filesystem(url)
        objects = filesystem.find(prefix, detail=True)
    if not objects:
        raise InputError(f"{url} does not exist")
    files = []
    for key, info in sorted(objects.items(), key=lambda item: item[0].split("/")):
        suffix = key.removeprefix(prefix.rstrip("/"))
        is_hidden = any(part.startswith(IGNORED_PREFIXES) for part in suffix.split("/"))
        if not key.endswith("/") and not is_hidden:
            name = url.rstrip("/") + suffix
            files.append(InputFile(name, name, info["size"], _format_version(info), not suffix))
    return files
