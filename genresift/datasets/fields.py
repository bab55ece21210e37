"""Which cells of a row make its record."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from numbers import Integral, Real
from typing import Any

from genrebase.errors import RecordError
from genresift.datasets.rows import Row
from genretagger.records import MAX_FIELD_CHARS, Record
from index.readers.rows import holds_prose
from index.readers.streams import decode, decode_text

_MAX_UNREAD = 10
_MAX_DEPTH = 4


@dataclass(frozen=True, kw_only=True)
class Fields:
    """The columns that stand for a record's fields. None is the column of the field's own name."""

    url: str | None = None
    html: str | None = None
    text: str | None = None
    title: str | None = None
    snippet: str | None = None

    @cached_property
    def named(self) -> dict[str, str]:
        return {it.name: path for it in fields(self) if (path := getattr(self, it.name))}

    @cached_property
    def paths(self) -> dict[str, str]:
        """The column of each field that is read."""
        taken = set(map(folded, self.named.values()))
        if self.text:
            taken.add("html")  # It would be read in place of the text that was asked for.
        return {it.name: it.name for it in fields(self) if it.name not in taken} | self.named

    def columns_read(self, columns: Iterable[str]) -> list[str]:
        paths = [folded(path) for path in self.paths.values()]
        return [name for name in columns if any(_is_within(it, folded(name)) for it in paths)]

    def row(self, origin: str, cells: Mapping[str, Any]) -> Row:
        identifier = _identifier(lookup(cells, "id"))
        # As a string, this is as likely to be some other data set's column.
        correction = lookup(cells, "correction")
        values = {"id": identifier, "correction": correction if type(correction) is list else None}
        try:
            for name, path in self.paths.items():
                values[name] = _text(lookup(cells, path), name, path)
            return Row(origin, cells, Record.from_json(values))
        except RecordError as error:
            return Row(origin, cells, Record(id=identifier), str(error))

    def unread(self, row: Row, known: set[str]) -> list[str]:
        """Name the row's columns of long text that is not read, and add them to those `known`."""
        read = (row.record.text, row.record.html, row.record.title, row.record.snippet)
        found = [
            path
            for path, value in _leaves(row.cells, "", self._not_unread)
            if path not in known and value not in read and _is_long_text(value, path)
        ][: _MAX_UNREAD - len(known)]
        known.update(found)
        return found

    @cached_property
    def _not_unread(self) -> set[str]:
        """What is read, and what it is nested in."""
        steps = (folded(path).split(".") for path in ("id", "html", *self.paths.values()))
        return {".".join(it[:end]) for it in steps for end in range(1, len(it) + 1)}


def lookup(cells: object, path: str) -> object:
    """Return the value under a name in any letter case. A dot leads into an object."""
    if isinstance(cells, str) and cells.lstrip().startswith("{"):
        # CSV has no other way to nest, and many data sets keep their metadata so.
        with suppress(ValueError, RecursionError):
            cells = json.loads(cells)
    if not isinstance(cells, Mapping):
        return None
    if path in cells:
        return cells[path]
    for key, rest in _keys_towards(tuple(cells), path):
        if (value := lookup(cells[key], rest) if rest else cells[key]) is not None:
            return value
    return None


def folded(name: object) -> str:
    return str(name).strip().lower()


@lru_cache(maxsize=256)
def _keys_towards(keys: tuple[object, ...], path: str) -> list[tuple[Any, str]]:
    """Return the keys that a path starts with, each with the rest of the path."""
    path = folded(path)
    return [(key, path[len(folded(key)) + 1 :]) for key in keys if _is_within(path, folded(key))]


def _is_within(path: str, column: str) -> bool:
    return path == column or path.startswith(f"{column}.")


def _text(value: object, name: str, path: str) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return decode(value) if name == "html" else decode_text(value)
    if _is_missing(value):
        return None
    if isinstance(value, Real) and name in ("title", "snippet"):  # Such as 1984.
        return str(value)
    raise RecordError(f"The field {path!r} must be a string.")


def _identifier(value: object) -> str | int | None:
    """An id is only passed on, so no row fails by it."""
    if value is None or _is_missing(value):
        return None
    if isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return str(value)[: MAX_FIELD_CHARS["id"]]


def _is_missing(value: object) -> bool:
    """Know pandas' marks for an empty cell, without importing it."""
    if isinstance(value, Real):
        return value != value
    return value is getattr(sys.modules.get("pandas"), "NA", None)


def _leaves(cells: Mapping[str, Any], prefix: str, passed: set[str]) -> Iterator[tuple[str, Any]]:
    for key, value in cells.items():
        path = f"{prefix}{key}"
        if isinstance(value, dict) and path.count(".") < _MAX_DEPTH:
            yield from _leaves(value, f"{path}.", passed)
        elif isinstance(value, str | list) and folded(path) not in passed:
            yield path, value


def _is_long_text(value: object, path: str) -> bool:
    return holds_prose(value, folded(path.rpartition(".")[2]))
