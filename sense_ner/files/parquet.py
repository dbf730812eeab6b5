"""Parquet files, in batches of rows."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from ..extras import import_extra
from .columns import find_column, require_columns
from .errors import InputError, OnError
from .sources import Source

BATCH_SIZE = 256


def read_parquet(
    source: Source, required: Sequence[str], optional: Sequence[str] | None, on_error: OnError
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each row with its number. If `optional` is None, rows have all columns."""
    parquet = import_extra("pyarrow.parquet", extra="formats")
    with source.open_seekable() as stream:
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        uncompressed_size = sum(group.total_byte_size for group in groups)
        source.check_expansion(uncompressed_size, stream.seek(0, os.SEEK_END))
        names = file.schema_arrow.names
        columns = require_columns(required, names, source.name)
        text_column = columns[0] if columns else ""
        columns += (
            names if optional is None else filter(None, (find_column(n, names) for n in optional))
        )
        columns = list(dict.fromkeys(columns))
        number = 0
        for batch in file.iter_batches(BATCH_SIZE, columns=columns, use_threads=False):
            arrays = (_convert_array(batch.column(name), name == text_column) for name in columns)
            for values in zip(*arrays, strict=True):
                number += 1
                row = dict(zip(columns, values, strict=True))
                try:
                    if isinstance(row.get(text_column), bytes):
                        row[text_column] = row[text_column].decode()
                except UnicodeDecodeError:
                    message = f"{text_column!r} is binary, not UTF-8"
                    on_error(InputError.from_line(source.name, number, message, unit="row"))
                else:
                    yield number, row


def _convert_array(array: Any, is_text: bool) -> list[Any]:
    """Return Python values. Times lose their nanoseconds, which `datetime` cannot hold."""
    arrow = import_extra("pyarrow", extra="formats")
    if arrow.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    data_type = array.type
    if arrow.types.is_fixed_size_binary(data_type) and not is_text:
        return [value and value.hex() for value in array.to_pylist()]
    if arrow.types.is_float32(data_type):
        # Through the shortest decimal form, so that 4.1 does not become 4.099999904632568.
        array = array.cast(arrow.string()).cast(arrow.float64())
    elif (supported_type := _truncate_time_unit(data_type, arrow)) != data_type:
        array = array.cast(supported_type, safe=False)
    return list(array.to_pylist())


def _truncate_time_unit(data_type: Any, arrow: Any) -> Any:
    types = arrow.types
    if types.is_struct(data_type):
        return arrow.struct([f.with_type(_truncate_time_unit(f.type, arrow)) for f in data_type])
    if types.is_list(data_type) or types.is_large_list(data_type):
        return arrow.large_list(_truncate_time_unit(data_type.value_type, arrow))
    if getattr(data_type, "unit", None) != "ns":
        return data_type
    if types.is_timestamp(data_type):
        return arrow.timestamp("us", data_type.tz)
    return arrow.duration("us") if types.is_duration(data_type) else arrow.time64("us")
