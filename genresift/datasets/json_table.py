"""JSON Lines, or an array of objects, as a table."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from genrebase.errors import RecordError
from genresift.datasets.fields import Fields
from genresift.datasets.rows import Row, Table
from genresift.datasets.shapes import Shape, add_columns, shape_of
from index.readers.items import Problem
from index.readers.jsonl import JsonValue, json_values
from index.readers.streams import explaining_failures, unpacked


class JsonTable(Table):
    suffix = ".jsonl"
    fields: Fields

    def __init__(self, name: str, path: Path, fields: Fields) -> None:
        self.name = name
        self.fields = fields
        self._path = path

    @cached_property
    def columns(self) -> dict[str, Shape]:
        """Read the whole file, as a column may first appear in the last row."""
        columns: dict[str, Shape] = {}
        with suppress(RecordError):  # Reading the rows will meet it again.
            for line in self.values():
                if isinstance(line, JsonValue):
                    add_columns(columns, {key: shape_of(it) for key, it in line.value.items()})
        return columns

    def rows(self) -> Iterator[Row]:
        for line in self.values():
            if isinstance(line, Problem):
                yield Row(line.origin, {}, error=line.reason)
            else:
                yield self.fields.row(line.origin, line.value)

    def values(self) -> Iterator[JsonValue | Problem]:
        with explaining_failures(), self._path.open("rb") as file:
            yield from json_values(self.name, *unpacked(file))
