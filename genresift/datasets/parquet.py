"""Parquet as a table. Its rows stay in Arrow's memory, so that they are written as they came."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from genrebase.errors import RecordError
from genresift.datasets.fields import Fields, folded
from genresift.datasets.rows import Row, Table
from genresift.datasets.shapes import Shape

_BLOCK_BYTES = 2_000_000
_MAX_BLOCK_ROWS = 256
_BUFFER_BYTES = 1 << 20


class Block:
    """Some rows in a row."""

    def __init__(self, batch: pa.RecordBatch) -> None:
        self.batch = batch
        self.row_bytes: int = batch.get_total_buffer_size() // max(batch.num_rows, 1)

    @cached_property
    def plain_rows(self) -> list[dict[str, Any]]:
        return list(map(_plain, _python_rows(self.batch)))


class ParquetTable(Table):
    suffix = ".parquet"
    fields: Fields

    def __init__(self, name: str, path: Path, fields: Fields) -> None:
        self.name = name
        self.fields = fields
        self._path = path
        with self._open() as file:
            self.schema: pa.Schema = file.schema_arrow
        if len(set(self.schema.names)) < len(self.schema):
            raise RecordError("Two of its columns have the same name.")

    @property
    def columns(self) -> dict[str, Shape]:
        """Their types are in `schema`."""
        return dict.fromkeys(self.schema.names, "null")

    def rows(self) -> Iterator[Row]:
        read = self.fields.columns_read(self.schema.names)
        wanted = [
            field.name
            for field in self.schema
            if field.name in read or folded(field.name) == "id" or _holds_text(field.type)
        ]
        number = 0
        for block in self._blocks():
            for place, cells in enumerate(_python_rows(block.batch.select(wanted))):
                number += 1
                row = self.fields.row(f"{self.name} (row {number})", cells)
                row.block, row.place = block, place
                yield row

    def _blocks(self) -> Iterator[Block]:
        with self._open() as file:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                rows = _BLOCK_BYTES * group.num_rows // max(group.total_byte_size, 1)
                size = min(max(rows, 1), _MAX_BLOCK_ROWS)
                yield from map(Block, file.iter_batches(size, [number], use_threads=False))

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        try:
            # Without these, a whole row group is read at once, and that may be the whole file.
            with (
                self._path.open("rb") as stream,
                pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file,
            ):
                yield file
        except (pa.ArrowException, OSError) as error:
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
            raise RecordError(f"It cannot be read as Parquet: {reason}.") from error


def _holds_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _holds_text(kind.value_type)
    inner = (kind.field(place).type for place in range(kind.num_fields))
    return kind in (pa.string(), pa.large_string(), pa.string_view()) or any(
        map(_holds_text, inner)
    )


def _python_rows(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    columns = dict(zip(batch.schema.names, map(_python_values, batch.columns), strict=True))
    return [{name: it[place] for name, it in columns.items()} for place in range(batch.num_rows)]


def _python_values(column: pa.Array) -> list[Any]:
    if (kind := _with_times_as_text(column.type)) != column.type:
        column = column.cast(kind)
    try:
        return column.to_pylist(maps_as_pydicts="strict")
    except KeyError:  # A map that repeats a key stays a list of pairs.
        return column.to_pylist()
    except UnicodeDecodeError as error:
        raise RecordError("A column of text is not UTF-8.") from error


def _with_times_as_text(kind: pa.DataType) -> pa.DataType:
    """Python's own types have no nanoseconds, and no years past 9999."""

    def inner(field: pa.Field) -> pa.Field:
        return field.with_type(_with_times_as_text(field.type))

    if pa.types.is_duration(kind):
        return pa.int64()
    if pa.types.is_temporal(kind):
        return pa.string()
    if pa.types.is_struct(kind):
        return pa.struct(map(inner, kind))
    if pa.types.is_map(kind):
        return pa.map_(inner(kind.key_field), inner(kind.item_field))
    if pa.types.is_list(kind):
        return pa.list_(inner(kind.value_field))
    return pa.large_list(inner(kind.value_field)) if pa.types.is_large_list(kind) else kind


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        return {_plain(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
