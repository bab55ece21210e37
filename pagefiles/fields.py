"""A row of a table, and which of its cells make the record that is tagged."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral, Real
from typing import Any

from genrebase.errors import RecordError
from genretagger.records import MAX_FIELD_CHARS, Record
from pagefiles.streams import decode, decode_text

_READ = ("url", "html", "text", "title", "snippet")

# Where Dolma, datatrove and RedPajama keep a text's address.
_NESTED_URLS = ("metadata.url", "meta.url")
_CONTENT_NAMES = {"content", "contents", "body", "article", "markdown", "html", "text", "note"}
_MIN_PROSE_WORDS = 12
_MIN_PROSE_CHARS = 300
_MAX_DEPTH = 4
_MAX_UNREAD = 10

NO_RECORD = Record()


@dataclass(slots=True)
class Row:
    """A row's cells, and the record that is tagged for it unless it has an `error`.

    `size` is about how many bytes its cells hold, where the reader knows.
    """

    origin: str
    cells: Mapping[str, Any]
    record: Record = NO_RECORD
    error: str | None = None
    size: int = 0

    @property
    def characters(self) -> int:
        return len(self.record.html or self.record.text or "")

    @property
    def is_empty(self) -> bool:
        return not (
            self.error or any(it is not None and str(it).strip() for it in self.cells.values())
        )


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
        return {name: path for name in _READ if (path := getattr(self, name))}

    @cached_property
    def paths(self) -> dict[str, str]:
        """The column of each field that is read."""
        taken = set(map(folded, self.named.values()))
        if self.text:
            taken.add("html")  # It would be read in place of the text that was asked for.
        return {name: name for name in _READ if name not in taken} | self.named

    def row(self, origin: str, cells: Mapping[str, Any], size: int = 0) -> Row:
        values: dict[str, Any] = {}
        try:
            for name, key, rest in _places(self, tuple(cells)):
                if values.get(name) is None:
                    value = lookup(cells[key], rest) if rest else cells[key]
                    values[name] = _identifier(value) if name == "id" else _text(value, name, key)
            record = Record(**values)
        except RecordError as error:
            return Row(origin, cells, Record(id=values.get("id")), str(error), size)
        return Row(origin, cells, record, None, size)

    def unread(self, row: Row, known: set[str]) -> list[str]:
        """Name the columns of long text in a row that is tagged without any, but each only once."""
        if row.error or row.record.has_content or len(known) >= _MAX_UNREAD:
            return []
        read = (row.record.url, row.record.title, row.record.snippet, row.record.id)
        cells = {key: row.cells[key] for key in row.cells if key not in known}
        others = {key: it for key, it in cells.items() if not (type(it) is str and it in read)}
        found = sorted(set(prose_fields(others)) - known)[:_MAX_UNREAD]
        known.update(found)
        return found


@lru_cache(maxsize=256)
def _places(fields: Fields, keys: tuple[object, ...]) -> list[tuple[str, Any, str]]:
    """Return where rows with these keys may have each field: a key, and a path within its cell."""
    paths = [("id", "id"), *fields.paths.items()]
    paths += [("url", path) for path in _NESTED_URLS if fields.paths.get("url") == "url"]
    return [(name, *place) for name, path in paths for place in keys_towards(keys, path)]


def lookup(cells: object, path: str) -> object:
    """Return the value under a name in any letter case. A dot leads into an object."""
    found = as_object(cells) or {}
    for key, rest in keys_towards(tuple(found), path):
        if (value := lookup(found[key], rest) if rest else found[key]) is not None:
            return value
    return None


def as_object(cell: object) -> Mapping[Any, Any] | None:
    """A cell may hold an object as JSON: CSV has no other way, and many data sets do it too."""
    if isinstance(cell, str) and cell.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    return cell if isinstance(cell, Mapping) else None


@lru_cache(maxsize=256)
def keys_towards(keys: tuple[object, ...], path: str) -> list[tuple[Any, str]]:
    """Return the keys that a path starts with, the exact one first, each with the path's rest."""
    whole = folded(path)
    found = [key for key in keys if f"{whole}.".startswith(f"{folded(key)}.")]
    return [(key, whole[len(folded(key)) + 1 :]) for key in sorted(found, key=lambda k: k != path)]


def folded(name: object) -> str:
    return str(name).strip().lower()


def prose_fields(cells: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield the dotted name of each field that holds running text."""
    for key, value in cells.items():
        path = f"{prefix}{key}"
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict) and path.count(".") < _MAX_DEPTH:
                yield from prose_fields(inner, f"{path}.")
            elif isinstance(inner, str) and _is_prose(inner, folded(key)):
                yield path


def _is_prose(text: str, name: str) -> bool:
    if name in _CONTENT_NAMES or len(text) >= _MIN_PROSE_CHARS:
        return bool(text.strip()) and not text.startswith(("http://", "https://", "data:"))
    return text.count(" ") >= _MIN_PROSE_WORDS


def _text(value: object, name: str, key: str) -> str | None:
    if isinstance(value, bytes):
        value = decode(value) if name == "html" else decode_text(value)
    if isinstance(value, str):
        if not value or value.isspace():
            return None
        try:
            value.encode()
        except UnicodeEncodeError:  # JSON can spell half a surrogate pair, which is no character.
            value = value.encode(errors="replace").decode()
        return value.strip() if name == "url" else value
    if _is_missing(value):
        return None
    if isinstance(value, Real) and name in ("title", "snippet"):  # Such as 1984.
        return str(value)
    raise RecordError(f"The field {key!r} must be a string.")


def _identifier(value: object) -> str | int | None:
    """An id is only passed on, so no row fails by it."""
    if not isinstance(value, str):
        if _is_missing(value):
            return None
        if isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()):
            return int(value)
    return str(value)[: MAX_FIELD_CHARS["id"]] or None


def _is_missing(value: object) -> bool:
    """Know pandas' marks for an empty cell, without importing it."""
    if isinstance(value, Real):
        return value != value
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)
