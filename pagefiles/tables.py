"""The one reader of tables: CSV, JSON, Parquet and web archives, in files, folders or a pipe.

A table is only a table. Every column is kept, and none means anything but those in `Fields`.
"""

import io
import os
import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from genrebase.errors import RecordError, UserError
from genrebase.extras import require
from pagefiles import jsonfile, streams, warc
from pagefiles.csvfile import DELIMITERS, CsvFile
from pagefiles.fields import Fields, Row, folded, keys_towards, lookup
from pagefiles.jsonfile import LINES_SUFFIXES, Shape
from pagefiles.streams import Problem, Skipped, content_suffix, explaining_failures, unpacked

PARQUET_MAGIC = b"PAR1\x15"

_TABLE_SUFFIXES = {".parquet", *LINES_SUFFIXES, *DELIMITERS, *warc.WARC_SUFFIXES}
_LINE_OF_A_RECORD = re.compile(r'\{.*"(?:url|html|text)"\s*:')
_COLUMNS_SHOWN = 20

Opener = Callable[[], io.BufferedIOBase]
Partition = Mapping[str, str | None]
"""The columns that a file has from the names of its folders, such as `lang=en`."""


class Table(ABC):
    schema: Any = None
    """The types of its columns, if it is Parquet."""

    def __init__(self, name: str, fields: Fields, partition: Partition) -> None:
        self.name, self.fields, self._partition = name, fields, partition

    @cached_property
    def columns(self) -> dict[str, Shape]:
        """Every column that any row has, in order."""
        columns = self._own_columns()
        return columns | {name: "string" for name in self._partition if name not in columns}

    def rows(self) -> Iterator[Row | Skipped]:
        """Read from the start. Raises `RecordError` if the file as a whole gives out."""
        with explaining_failures():
            for row in self._own_rows():
                if self._partition and isinstance(row, Row) and isinstance(row.cells, dict):
                    row.cells = {**row.cells, **self._partition, **row.cells}
                yield row

    def has(self, *paths: str) -> bool:
        """Tell whether it has any of these columns, or of these fields inside one."""
        places = [it for path in paths for it in keys_towards(tuple(self.columns), path)]
        return any(not rest for _, rest in places) or (bool(places) and self._any_row_has(paths))

    def check(self) -> None:
        """Refuse it now if each of its rows would fail, or lack what was asked for."""
        for field, path in self.fields.named.items():
            if not self.has(path) and self.columns:
                lack = f"It has no {path!r} for --{field}-field"
                raise RecordError(f"{lack}; its columns are {listed(self.columns)}.")
        if not self.has(*self.fields.paths.values()) and self.columns:
            raise RecordError(
                "It has no column url, html, text, title or snippet, "
                f"only {listed(self.columns)}; "
                "name one with --text-field, --html-field or --url-field."
            )

    def _any_row_has(self, paths: tuple[str, ...]) -> bool:
        """This is also true of a table without rows."""
        is_empty = True
        for cells in (row.cells for row in self.rows() if isinstance(row, Row) and row.cells):
            for key, rest in (it for path in paths for it in keys_towards(tuple(cells), path)):
                if not rest or lookup(cells[key], rest) is not None:
                    return True
            is_empty = False
        return is_empty

    @abstractmethod
    def _own_columns(self) -> dict[str, Shape]: ...

    @abstractmethod
    def _own_rows(self) -> Iterator[Row | Skipped]: ...


class CsvTable(Table):
    def __init__(self, name: str, fields: Fields, partition: Partition, open_file: Opener) -> None:
        super().__init__(name, fields, partition)
        headings = {"url", "text", "html", *map(folded, fields.named.values())}
        self.file = file = CsvFile(name, open_file, headings)
        # In a sheet of links, the addresses and titles may stand under other headings.
        if not (fields.named or self.has("text", "html")) and file.url_column:
            url = None if self.has("url") else file.url_column
            title = None if self.has("title") else file.title_column
            self.fields = replace(fields, url=url, title=title)

    def _own_columns(self) -> dict[str, Shape]:
        return dict.fromkeys(self.file.names, "string")

    def _own_rows(self) -> Iterator[Row | Skipped]:
        for row in self.file.rows():
            if isinstance(row, Skipped):
                yield row
                continue
            origin, size = f"{self.name}:{row.line}", sum(map(len, row.cells.values()))
            if row.fault:
                yield Row(origin, row.cells, error=row.fault, size=size)
            else:
                yield self.fields.row(origin, row.cells, size)


class JsonTable(Table):
    def __init__(self, name: str, fields: Fields, partition: Partition, open_file: Opener) -> None:
        super().__init__(name, fields, partition)
        self._open = open_file

    def has(self, *paths: str) -> bool:
        return self._any_row_has(paths)

    def _own_columns(self) -> dict[str, Shape]:
        """Read the whole file, as a column may first appear in the last row."""
        columns: dict[str, Shape] = {}
        for line in streams.guarded(self.name, self._values()):
            if not isinstance(line, Problem):
                shapes = {key: jsonfile.shape_of(value) for key, value in line.value.items()}
                jsonfile.add_columns(columns, shapes)
        return columns

    def _own_rows(self) -> Iterator[Row]:
        for line in self._values():
            if isinstance(line, Problem):
                yield Row(line.origin, {}, error=line.reason)
            else:
                yield self.fields.row(*line)

    def _values(self) -> Iterator[jsonfile.JsonValue | Problem]:
        with self._open() as file:
            yield from jsonfile.json_values(self.name, *unpacked(file))


class ParquetTable(Table):
    def __init__(self, name: str, fields: Fields, partition: Partition, path: Path) -> None:
        require("parquet")
        from pagefiles.parquet import ParquetFile

        super().__init__(name, fields, {})
        self._file = ParquetFile(path, partition)
        self.schema = self._file.schema

    def _own_columns(self) -> dict[str, Shape]:
        return dict.fromkeys(self.schema.names, "null")

    def _own_rows(self) -> Iterator[Row]:
        for number, (cells, size) in enumerate(self._file.rows(), 1):
            yield self.fields.row(f"{self.name} (row {number})", cells, size)


class WarcTable(Table):
    """Its columns are our own, so no other can be named in their place."""

    def __init__(self, name: str, partition: Partition, open_file: Opener) -> None:
        super().__init__(name, Fields(), partition)
        self._open = open_file

    def _own_columns(self) -> dict[str, Shape]:
        return dict.fromkeys([*warc.PAGE_COLUMNS, *warc.ID_COLUMNS], "string")

    def _own_rows(self) -> Iterator[Row | Skipped]:
        with self._open() as file:
            yield from warc.warc_rows(self.name, unpacked(file)[1])


class DataFile:
    """A file or a pipe that may hold a table. What a pipe brings is kept in `stack`.

    `once` promises that the rows are read one time and the columns never, so that JSON Lines need
    not be copied from a pipe first.
    """

    def __init__(self, name: str, stack: ExitStack, *, once: bool = False) -> None:
        self.name, self.path = name, Path(name)
        self.suffix = content_suffix(self.path)
        self.is_pipe = name == "-" or not self.path.is_file()
        self._is_streamed = False
        with explaining_failures(), ExitStack() as opened:
            keeper = stack if self.is_pipe else opened
            file = (
                streams.standard_input()
                if name == "-"
                else keeper.enter_context(self.path.open("rb"))
            )
            self._head, self._stream = unpacked(file)
            self._opening = streams.decode_text(self._head)
            if not self.is_pipe:
                return
            is_lines = _LINE_OF_A_RECORD.match(self._opening) is not None
            self._is_streamed = (once and is_lines) or self._head.startswith(warc.WARC_MAGIC)
            if not self._is_streamed:
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="genresift-"))
                self.path = Path(folder, "piped")
                with self.path.open("wb") as copy:
                    shutil.copyfileobj(self._stream, copy)

    def open(self) -> io.BufferedIOBase:
        return self._stream if self._is_streamed else self.path.open("rb")

    def table(self, fields: Fields, partition: Partition | None = None) -> Table | None:
        """Return its table, or None if it holds none. Raises `RecordError` if that is of no use."""
        table = self.unchecked_table(fields, partition or {})
        if table is None or self._is_streamed:
            return table
        if not fields.named and self._is_something_else(table):
            return None
        table.check()
        return table

    def unchecked_table(self, fields: Fields, partition: Partition) -> Table | None:
        if self._head.startswith(PARQUET_MAGIC) or self.suffix == ".parquet":
            return ParquetTable(self.name, fields, partition, self.path)
        if self._head.startswith(warc.WARC_MAGIC):
            return WarcTable(self.name, partition, self.open)
        if jsonfile.is_json(self._opening, self.suffix):
            return JsonTable(self.name, fields, partition, self.open)
        if self.suffix in (*DELIMITERS, ".txt", ""):
            return CsvTable(self.name, fields, partition, self.open)
        return None

    def _is_something_else(self, table: Table) -> bool:
        """Text and JSON whose names promise no table may be a document or a browser's bookmarks."""
        if self.suffix in _TABLE_SUFFIXES:
            return False
        if isinstance(table, CsvTable):
            is_named = table.file.has_header and table.has("text", "html", "url")
            return not (is_named or table.file.is_table_of_links())
        if not (isinstance(table, JsonTable) and self._opening.lstrip().startswith("{")):
            return False
        rows = [row.cells for row in islice(table.rows(), 2) if isinstance(row, Row)]
        is_tree = len(rows) == 1 and any(isinstance(it, list | dict) for it in rows[0].values())
        return is_tree and not table.has("text", "html", "url")


def read_tables(source: str, fields: Fields) -> Iterator[Row | Problem | Skipped]:
    """Yield the rows of a file, of `-`, or of a folder's tables. A bad row comes as a problem.

    Raises `UserError` for what is no table, or lacks the columns to read.
    """
    folder = Path(source)
    paths = table_files(folder) if folder.is_dir() else []
    for name, partition in [(str(it), partition_of(it, folder)) for it in paths] or [(source, {})]:
        with ExitStack() as stack:
            try:
                table = DataFile(name, stack).table(fields, partition)
            except RecordError as error:
                raise UserError(f"{name}: {error}") from error
            if table is None:
                raise UserError(f"{name} is not CSV, JSON Lines, Parquet or a web archive.")
            for row in streams.guarded(name, table.rows()):
                yield Problem(row.origin, row.error) if isinstance(row, Row) and row.error else row


def listed(columns: Iterable[str]) -> str:
    return ", ".join(repr(name[:40]) for name in islice(columns, _COLUMNS_SHOWN))


def table_files(folder: Path) -> list[Path]:
    return list(filter(is_table_file, folder_files(folder)))


def is_table_file(path: Path) -> bool:
    suffix = content_suffix(path)
    # C4 and Dolma call their lines .json.gz. A plain .json beside them describes them.
    return suffix in _TABLE_SUFFIXES or suffix == ".json" != path.suffix.lower()


def folder_files(folder: Path, left_out: Path | None = None) -> Iterator[Path]:
    """Yield the files at any depth, in order. A linked folder is followed, but none twice."""
    seen = {folder.resolve(), left_out and left_out.resolve()}

    def is_new(path: Path) -> bool:
        # Spark and Arrow mark their own files with an underscore.
        if path.name.startswith((".", "_")) or (real := Path(os.path.realpath(path))) in seen:
            return False
        seen.update([real] if path.is_dir() else [])
        return True

    for parent, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        folders[:] = [name for name in sorted(folders) if is_new(Path(parent, name))]
        yield from filter(is_new, (Path(parent, name) for name in sorted(names)))


def _refuse(error: OSError) -> None:
    raise UserError(f"{error.filename} cannot be read: {error.strerror}.") from error


def partition_of(path: Path, folder: Path) -> Partition:
    """Hive, Spark and Arrow take a column out of the files, and name a folder for each value."""
    folders = path.relative_to(folder).parts[:-1]
    pairs = (map(unquote, name.split("=", 1)) for name in folders if "=" in name)
    return {name: None if it == "__HIVE_DEFAULT_PARTITION__" else it for name, it in pairs}
