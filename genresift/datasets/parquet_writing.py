"""Writes labelled rows as Parquet, with the types that their columns had."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import IO, Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from genrebase.errors import UserError
from genresift.datasets.batches import Batch
from genresift.datasets.columns import Columns
from genresift.datasets.parquet import Block, ParquetTable
from genresift.datasets.rows import Row
from genresift.datasets.shapes import ListOf, Shape, add_columns
from genresift.datasets.writing import json_text

_GROUP_BYTES = 16_000_000
_MAX_GROUP_PARTS = 500
# Spark and others believe their own copy of the schema, which would hide the new columns.
_OTHER_SCHEMAS = (b"org.apache.spark.sql.parquet.row.", b"parquet.avro.", b"avro.", b"iceberg.")
_SCALAR_TYPES = {
    "null": pa.null(),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "long": pa.int64(),
    "float": pa.float64(),
}


class ParquetWriter:
    def __init__(self, file: IO[bytes], columns: Columns) -> None:
        self._columns = columns
        self._shapes: dict[str, Shape] = {}
        schemas = [table.schema for table in columns.tables if isinstance(table, ParquetTable)]
        for table in columns.tables:
            if not isinstance(table, ParquetTable):
                add_columns(self._shapes, table.columns)
        self._shaped = pa.schema([(_storable(key), _type(it)) for key, it in self._shapes.items()])
        self._kept = _joined([*schemas, self._shaped], columns)
        scores = pa.struct([(genre, pa.float64()) for genre in columns.genres])
        types = (pa.list_(pa.string()), scores, pa.string(), pa.string())
        self._added = pa.schema(zip(columns.added, types, strict=True))
        self._schema = pa.schema([*self._kept, *self._added], self._kept.metadata)
        self._writer = pq.ParquetWriter(file, self._schema, compression="zstd")
        self._parts: list[pa.RecordBatch] = []
        self._bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with self._writer:
            if kind is None:
                self._write_group()

    def write(self, batch: Batch) -> None:
        for block, run in groupby(batch, lambda pair: pair[0].block):
            pairs = list(run)
            cells = self._cells(block, [row for row, _ in pairs])
            labels = [self._columns.labels(*pair) for pair in pairs]
            arrays = [_column(cells, field, len(pairs)) for field in self._kept]
            for field in self._added:
                arrays.append(_array([it[field.name] for it in labels], field.type))
            self._parts.append(pa.RecordBatch.from_arrays(arrays, schema=self._schema))
            self._bytes += self._parts[-1].get_total_buffer_size()
        if self._bytes > _GROUP_BYTES or len(self._parts) > _MAX_GROUP_PARTS:
            self._write_group()

    def _cells(self, block: Block | None, rows: list[Row]) -> dict[str, pa.Array]:
        if block:
            # Joining copies the rows, which lets go of the block, and works for every type.
            runs = groupby(enumerate(row.place for row in rows), lambda it: it[1] - it[0])
            places = [[place for _, place in run] for _, run in runs]
            batch = pa.concat_batches([block.batch.slice(it[0], len(it)) for it in places])
            return dict(zip(batch.schema.names, batch.columns, strict=True))
        return {
            field.name: _array([_fitted(row.cells.get(name), shape) for row in rows], field.type)
            for field, (name, shape) in zip(self._shaped, self._shapes.items(), strict=True)
        }

    def _write_group(self) -> None:
        if self._parts:
            self._writer.write_table(pa.Table.from_batches(self._parts))
        self._parts, self._bytes = [], 0


def _joined(schemas: Sequence[pa.Schema], columns: Columns) -> pa.Schema:
    try:
        schema = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise UserError(
            f"The inputs' columns do not fit in one Parquet file ({error}); "
            "give a folder as --out, for a file each."
        ) from error
    notes = (schema.metadata or {}).items()
    # A column that one input requires, another may lack.
    fields = [schema.field(_storable(name)) for name in columns.kept]
    return pa.schema(
        [it.with_nullable(True) for it in fields] if len(columns.tables) > 1 else fields,
        {key: note for key, note in notes if not key.startswith(_OTHER_SCHEMAS)},
    )


def _column(cells: dict[str, pa.Array], field: pa.Field, length: int) -> pa.Array:
    if (array := cells.get(field.name)) is None:
        return pa.nulls(length, field.type)
    try:
        return array if array.type == field.type else array.cast(field.type)
    except pa.ArrowException as error:
        raise UserError(
            f"The inputs' columns {field.name!r} do not fit in one ({error}); "
            "give a folder as --out, for a file each."
        ) from error


def _type(shape: Shape) -> pa.DataType:
    if isinstance(shape, ListOf):
        return pa.list_(_type(shape.member))
    if isinstance(shape, str):
        return _SCALAR_TYPES.get(shape, pa.string())
    # Parquet has no objects without fields.
    return (
        pa.struct([(_storable(k), _type(it)) for k, it in shape.items()]) if shape else pa.string()
    )


def _fitted(value: Any, shape: Shape) -> Any:
    """Spell as JSON the values that have no one type."""
    if value is None:
        return None
    if shape in ("json", {}):
        return json_text(value)
    if isinstance(shape, ListOf):
        return [_fitted(inner, shape.member) for inner in value]
    if isinstance(shape, Mapping):
        return {_storable(key): _fitted(inner, shape[key]) for key, inner in value.items()}
    return value


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array(_storable(values), kind)


def _storable(value: Any) -> Any:
    """JSON and file names can hold half a surrogate pair, which UTF-8 cannot."""
    if isinstance(value, dict):
        return {key: _storable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
