"""Reads documents from files, directories and standard input."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..extras import MissingExtraError
from . import records, warc
from .books.builder import ExtractedText
from .books.formats import BOOK_READERS, BOOK_SUFFIXES, get_conversion_hint
from .columns import find_column, format_cell, require_columns
from .document import Document
from .errors import InputError, OnError, raise_error
from .sources import MAX_RECORD_SIZE, Source, find_files, iter_sources

__all__ = ["INPUT_FORMATS", "Document", "DocumentReader", "read_documents"]

INPUT_FORMATS = (*BOOK_READERS, *records.RECORD_FORMATS, "warc")
_SUFFIXES = {file_format: file_format for file_format in INPUT_FORMATS} | BOOK_SUFFIXES
_SUFFIXES |= {"tab": "tsv", "xlsm": "xlsx", "ndjson": "jsonl", "wet": "warc"}
_FILE_COLUMNS = ("file", "folder", "title", "author", "date")
_MAX_HEADER_LENGTH = 4096


@dataclass(frozen=True)
class DocumentReader:
    """Options for reading files. docs/formats.md specifies each format.

    text_column: one name, or several whose cells are joined as paragraphs.
    id_column: by default "id" where there is one, and else the record's number.
    file_format: one of `INPUT_FORMATS`. By default, each file's suffix determines it.
    """

    text_column: str | Sequence[str] = "text"
    id_column: str | None = None
    metadata_columns: Sequence[str] = ()
    file_format: str | None = None
    on_error: OnError = raise_error

    @property
    def text_columns(self) -> tuple[str, ...]:
        names = self.text_column
        return (names,) if isinstance(names, str) else tuple(names)

    def read_file(self, file: Path | Source) -> Iterator[Document]:
        for source in iter_sources(file, self.on_error):
            try:
                with source.wrap_read_errors():
                    yield from self._read_source(source)
            except InputError as error:
                self.on_error(error)
            except MissingExtraError as error:
                raise MissingExtraError(f"{source.name}: {error}") from None

    def _read_source(self, source: Source) -> Iterator[Document]:
        suffix = source.uncompressed_path.suffix[1:].lower()
        file_format = self.file_format or _SUFFIXES.get(suffix)
        if file_format in BOOK_READERS:
            yield from self._read_book(source, file_format)
        elif file_format == "warc":
            require_columns(self.metadata_columns, ["url", "date"], source.name)
            pages = warc.read_warc(source, self.on_error)
            yield from replace(self, text_column="text", id_column=None)._convert_records(
                source, pages
            )
        elif file_format in records.RECORD_FORMATS:
            required = [*self.text_columns, *self.metadata_columns, *filter(None, [self.id_column])]
            rows = records.read_records(source, file_format, required, ["id"], self.on_error)
            yield from self._convert_records(source, rows)
        else:
            raise InputError(
                f"{source.name}: .{suffix} is none of the formats {', '.join(INPUT_FORMATS)}. "
                + get_conversion_hint(suffix)
            )

    def _read_book(self, source: Source, file_format: str) -> Iterator[Document]:
        may_be_table = file_format == "txt" and not self.file_format and source.size
        for text in BOOK_READERS[file_format](source, self.on_error):
            if may_be_table and not text.offset and self._has_table_header(text.text):
                yield from replace(self, file_format="tsv")._read_source(source)
                return
            columns = require_columns(self.metadata_columns, _FILE_COLUMNS, source.name)
            yield _make_document(source, text, columns)

    def _has_table_header(self, text: str) -> bool:
        """Whether `text` is a spreadsheet's tab-delimited export with the text column."""
        first_line = "".join(text[:_MAX_HEADER_LENGTH].splitlines()[:1])
        names = [name.strip('"') for name in first_line.strip().split("\t")]
        return len(names) > 1 and find_column(self.text_columns[0], names) is not None

    def _convert_records(self, source: Source, rows: records.Records) -> Iterator[Document]:
        names = (*self.text_columns, self.id_column or "id", *self.metadata_columns)
        text_count = len(self.text_columns)

        @lru_cache(maxsize=64)
        def resolve_columns(keys: tuple[str, ...]) -> list[Any]:
            return [find_column(name, keys) for name in names]

        for number, row in rows:
            columns = resolve_columns(tuple(row))
            cells = [row[column] for column in columns[:text_count] if column is not None]
            if not cells or any(isinstance(cell, list | dict) for cell in cells):
                message = f"no text in {names[0]!r}"
                self.on_error(InputError.from_line(source.name, number, message, unit="record"))
                continue
            values = [_replace_surrogates(format_cell(row.get(column))) for column in columns]
            text = "\n\n".join(filter(None, values[:text_count]))
            doc_id, *metadata = values[text_count:]
            if len(text) > MAX_RECORD_SIZE:
                self.on_error(source.make_size_error(f"record {number}"))
                continue
            doc_id = doc_id.strip() or str(number)
            yield Document(source.name, doc_id, text, tuple(map(str.strip, metadata)))


def _make_document(source: Source, text: ExtractedText, columns: Sequence[str]) -> Document:
    path = source.uncompressed_path
    fields = text.fields | {"file": path.name, "folder": Path(path).absolute().parent.name}
    metadata = tuple(fields.get(column, "") for column in columns)
    doc_id = f"{path.stem}#{text.name}" if text.name else path.stem
    return Document(source.name, doc_id, text.text, metadata, text.offset, text.citations)


def _replace_surrogates(text: str) -> str:
    """Replace lone surrogates, which JSON allows and UTF-8 cannot encode, with "?"."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def read_documents(paths: Iterable[Path], **options: Any) -> Iterator[Document]:
    """Yield the documents in files and directories. `options` go to `DocumentReader`."""
    reader = DocumentReader(**options)
    for file in find_files(paths):
        yield from reader.read_file(file)
