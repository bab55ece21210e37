"""Parquet, read and written. Its rows stay in Arrow's memory, so that they leave as they came."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from genrebase.errors import RecordError, UserError
from pagefiles.fields import Row
from pagefiles.jsonfile import Shape, json_text

_BLOCK_BYTES = 2_000_000
_MAX_BLOCK_ROWS = 1_024
_MAX_EXPANDED_BYTES = 32_000_000
_BUFFER_BYTES = 1 << 20
_GROUP_BYTES = 16_000_000
_MAX_GROUP_PARTS = 500
# Spark and others believe their own copy of the schema, which would hide the new columns.
_OTHER_SCHEMAS = (b"org.apache.spark.sql.parquet.row.", b"parquet.avro.", b"avro.", b"iceberg.")
_TYPES = {"null": "null", "bool": "bool", "int": "int64", "long": "int64", "float": "float64"}


class _Block(dict[str, list[Any]]):
    """Some rows in a row. A column is turned into Python's values when it is first asked for."""

    def __init__(self, batch: pa.RecordBatch) -> None:
        self.batch = batch
        self.names = dict.fromkeys(batch.schema.names)

    def __missing__(self, name: str) -> list[Any]:
        column = self.batch.column(name)
        if (kind := _with_leaves(column.type, _time_as_text)) != column.type:
            column = column.cast(kind)
        try:
            try:
                self[name] = column.to_pylist(maps_as_pydicts="strict")
            except KeyError:  # A map that repeats a key stays a list of pairs.
                self[name] = column.to_pylist()
        except UnicodeDecodeError as error:
            raise RecordError(f"The column {name!r} is not UTF-8.") from error
        return self[name]


class Cells(Mapping[str, Any]):
    """One row of a block."""

    __slots__ = ("block", "place")

    def __init__(self, block: _Block, place: int) -> None:
        self.block, self.place = block, place

    def __getitem__(self, name: str) -> Any:
        return self.block[name][self.place]

    def __iter__(self) -> Iterator[str]:
        return iter(self.block.names)

    def __len__(self) -> int:
        return len(self.block.names)


class ParquetFile:
    """A file's rows. `constants` are more columns, with one value for all of them."""

    def __init__(self, name: str, path: Path, constants: Mapping[str, str | None]) -> None:
        self._name, self._path = name, path
        # Spark's timestamps are INT96, which Arrow alone reads in seconds. They are moments in UTC.
        with self._open(int96_unit="s") as file:
            stored: pa.Schema = file.schema_arrow
        if len(set(stored.names)) < len(stored):
            raise RecordError("Two of its columns have the same name.")
        fields = [it.with_type(_with_leaves(it.type, _int96_as_moment)) for it in stored]
        self._constants = {name: it for name, it in constants.items() if name not in stored.names}
        fields += [pa.field(name, pa.string()) for name in self._constants]
        self._index, notes = _pandas_index(stored)
        fields += [pa.field(self._index["name"], pa.int64())] if self._index else []
        self.schema = pa.schema(fields, notes)

    def rows(self) -> Iterator[Row]:
        done = 0
        for batch in self._batches():
            count = batch.num_rows
            more = [pa.repeat(pa.scalar(it, pa.string()), count) for it in self._constants.values()]
            if self._index:
                start, step = self._index["start"], self._index["step"]
                more.append([start + step * number for number in range(done, done + count)])
            block = _Block(pa.record_batch([*batch.columns, *more], schema=self.schema))
            size = batch.get_total_buffer_size() // count
            for place in range(count):
                done += 1
                yield Row(f"{self._name} (row {done})", Cells(block, place), size=size)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        with self._open(int96_unit="us") as file:
            for number in range(file.num_row_groups):
                rows = _rows_at_once(file.metadata.row_group(number))
                parts, size = [], 0
                for part in file.iter_batches(rows, [number], use_threads=False):
                    parts.append(part)
                    size += part.get_total_buffer_size()
                    if size > _BLOCK_BYTES // 2 or rows * len(parts) >= _MAX_BLOCK_ROWS:
                        yield _joined(parts)
                        parts, size = [], 0
                if parts:
                    yield _joined(parts)

    @contextmanager
    def _open(self, int96_unit: str) -> Iterator[pq.ParquetFile]:
        # Without a buffer, a whole row group is read at once, and that may be the whole file.
        options = {"buffer_size": _BUFFER_BYTES, "pre_buffer": False}
        try:
            with (
                self._path.open("rb") as stream,
                pq.ParquetFile(stream, coerce_int96_timestamp_unit=int96_unit, **options) as file,
            ):
                yield file
        except (pa.ArrowException, OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
            raise RecordError(f"It cannot be read as Parquet: {reason}.") from error


def _joined(parts: list[pa.RecordBatch]) -> pa.RecordBatch:
    return parts[0] if len(parts) == 1 else pa.concat_batches(parts)


def _rows_at_once(group: pq.RowGroupMetaData) -> int:
    """A value is stored once, in its column's dictionary, however many rows repeat it.

    So any row may be as large as the dictionaries are.
    """
    dictionaries = 1
    for column in map(group.column, range(group.num_columns)):
        if column.has_dictionary_page and column.physical_type == "BYTE_ARRAY":
            ratio = column.total_uncompressed_size / max(column.total_compressed_size, 1)
            dictionaries += int(ratio * (column.data_page_offset - column.dictionary_page_offset))
    by_average = _BLOCK_BYTES * group.num_rows // max(group.total_byte_size, 1)
    return max(min(by_average, _MAX_EXPANDED_BYTES // max(dictionaries, 1), _MAX_BLOCK_ROWS), 1)


def _pandas_index(schema: pa.Schema) -> tuple[dict[str, Any] | None, dict[bytes, bytes]]:
    """pandas stores an index such as 100, 101… only as a note, which left-out rows would falsify.

    Return such an index, to be made a column, and the file's notes as they then are.
    """
    notes = dict(schema.metadata or {})
    try:
        described = json.loads(notes[b"pandas"])
        [index] = described["index_columns"]
        start, step, name = int(index["start"]), int(index["step"]), index["name"]
        column = "__index_level_0__" if name in (None, *schema.names) else str(name)
        entry = {"name": name, "field_name": column, "pandas_type": "int64", "numpy_type": "int64"}
        described["columns"].append(entry | {"metadata": None})
    except (LookupError, TypeError, ValueError, AttributeError):
        return None, notes
    if (start, step, name) == (0, 1, None):  # It only numbers the rows.
        return None, notes
    notes[b"pandas"] = json.dumps(described | {"index_columns": [column]}).encode()
    return {"name": column, "start": start, "step": step}, notes


def _with_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    def inner(field: pa.Field) -> pa.Field:
        return field.with_type(_with_leaves(field.type, change))

    if pa.types.is_struct(kind):
        return pa.struct(map(inner, kind))
    if pa.types.is_map(kind):
        return pa.map_(inner(kind.key_field), inner(kind.item_field), kind.keys_sorted)
    if pa.types.is_list(kind):
        return pa.list_(inner(kind.value_field))
    return pa.large_list(inner(kind.value_field)) if pa.types.is_large_list(kind) else change(kind)


def _time_as_text(kind: pa.DataType) -> pa.DataType:
    """Python's own types have no nanoseconds, and no years past 9999."""
    if pa.types.is_duration(kind):
        return pa.int64()
    return pa.string() if pa.types.is_temporal(kind) else kind


def _int96_as_moment(kind: pa.DataType) -> pa.DataType:
    return pa.timestamp("us", "UTC") if kind == pa.timestamp("s") else kind


class ParquetWriter:
    """Writes the `kept` columns of rows, and then some `added` ones.

    A column has the type that holds both its shape and its types in the inputs' `schemas`, of
    which those that are not Parquet have None.
    """

    def __init__(
        self,
        file: IO[bytes],
        schemas: Sequence[pa.Schema | None],
        kept: Mapping[str, Shape],
        added: Mapping[str, Shape],
    ) -> None:
        self._shapes = dict(kept)
        self._shaped, self._added = _schema(kept), _schema(added)
        stored = [_only(schema, kept) for schema in schemas if schema is not None]
        # The shapes also let a column be null: one that an input requires, another may lack.
        shaped = [] if stored and len(schemas) == 1 else [self._shaped]
        with _explaining_misfits():
            whole = pa.unify_schemas([*stored, *shaped], promote_options="permissive")
        self._kept = [whole.field(name) for name in self._shaped.names]
        notes = (whole.metadata or {}).items()
        self._schema = pa.schema(
            [*self._kept, *self._added],
            {key: note for key, note in notes if not key.startswith(_OTHER_SCHEMAS)},
        )
        self._writer = pq.ParquetWriter(file, self._schema, compression="zstd")
        self._parts: list[pa.RecordBatch] = []
        self._bytes = 0

    def write(self, rows: Sequence[tuple[Mapping[str, Any], Sequence[Any]]]) -> None:
        """Take each row's cells, with the values of the added columns."""
        for _, run in groupby(rows, lambda row: id(getattr(row[0], "block", None))):
            cells, added = zip(*run, strict=True)
            found = _stored(cells) if isinstance(cells[0], Cells) else self._arrays(cells)
            with _explaining_misfits():
                arrays = [_column(found.get(it.name), it.type, len(cells)) for it in self._kept]
            arrays += map(_array, zip(*added, strict=True), self._added.types)
            self._parts.append(pa.RecordBatch.from_arrays(arrays, schema=self._schema))
            self._bytes += self._parts[-1].get_total_buffer_size()
        if self._bytes > _GROUP_BYTES or len(self._parts) > _MAX_GROUP_PARTS:
            self._write_group()

    def close(self) -> None:
        with self._writer:
            self._write_group()

    def _arrays(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, pa.Array]:
        return {
            field.name: _array([_fitted(row.get(name), shape) for row in rows], field.type)
            for field, (name, shape) in zip(self._shaped, self._shapes.items(), strict=True)
        }

    def _write_group(self) -> None:
        if self._parts:
            self._writer.write_table(pa.Table.from_batches(self._parts))
        self._parts, self._bytes = [], 0


@contextmanager
def _explaining_misfits() -> Iterator[None]:
    try:
        yield
    except pa.ArrowException as error:
        raise UserError(
            f"The inputs' columns do not fit in one Parquet file ({error}); "
            "give a folder as --out, for a file each."
        ) from error


def _only(schema: pa.Schema, names: Mapping[str, Shape]) -> pa.Schema:
    return pa.schema([field for field in schema if field.name in names], schema.metadata)


def _stored(rows: Sequence[Cells]) -> dict[str, pa.Array]:
    """Joining slices copies the rows, which lets go of their block, and works for every type."""
    runs = groupby(enumerate(row.place for row in rows), lambda it: it[1] - it[0])
    places = [[place for _, place in run] for _, run in runs]
    batch = pa.concat_batches([rows[0].block.batch.slice(it[0], len(it)) for it in places])
    return dict(zip(batch.schema.names, batch.columns, strict=True))


def _column(array: pa.Array | None, kind: pa.DataType, length: int) -> pa.Array:
    if array is None or pa.types.is_null(array.type):
        return pa.nulls(length, kind)
    return array if array.type == kind else array.cast(kind)


def _schema(columns: Mapping[str, Shape]) -> pa.Schema:
    return pa.schema([(_storable(name), _type(shape)) for name, shape in columns.items()])


def _type(shape: Shape) -> pa.DataType:
    if isinstance(shape, list):
        return pa.list_(_type(shape[0]))
    if isinstance(shape, str):
        return pa.type_for_alias(_TYPES.get(shape, "string"))
    # Parquet has no objects without fields.
    return pa.struct(_schema(shape)) if shape else pa.string()


def _fitted(value: Any, shape: Shape) -> Any:
    """Spell as JSON the values that have no one type."""
    if value is None:
        return None
    if shape in ("json", {}):
        return json_text(value)
    if isinstance(shape, list):
        return [_fitted(inner, shape[0]) for inner in value]
    if isinstance(shape, dict):
        return {_storable(key): _fitted(inner, shape[key]) for key, inner in value.items()}
    return value


def _array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array(_storable(list(values)), kind)


def _storable(value: Any) -> Any:
    """JSON and file names can hold half a surrogate pair, which UTF-8 cannot."""
    if isinstance(value, dict):
        return {key: _storable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
