"""The one reader of tables: CSV, JSON, Parquet and web archives, in files, folders or a pipe.

A table is only a table. Every column is kept, and none means anything but those in `Fields`.
"""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from genrebase.errors import RecordError, UserError
from genrebase.extras import require
from pagefiles import jsonfile, streams, warc
from pagefiles.csvfile import DELIMITERS, CsvFile
from pagefiles.fields import NO_RECORD, Fields, Row, folded, keys_towards, lookup
from pagefiles.jsonfile import LINES_SUFFIXES, Shape
from pagefiles.streams import Problem, Skipped, content_suffix, explaining_failures, unpacked

PARQUET_MAGIC = b"PAR1\x15"

_TABLE_SUFFIXES = {".parquet", *LINES_SUFFIXES, *DELIMITERS, *warc.WARC_SUFFIXES}
_LINE_OF_A_RECORD = re.compile(r'\{.*"(?:url|html|text)"\s*:')
_MAIN_COLUMNS = ("url", "html", "text")
_COLUMNS_SHOWN = 20

Partition = Mapping[str, str | None]
"""The columns that a file has from the names of its folders, such as `lang=en`."""


@dataclass
class Table:
    """`read` gives its rows from the start, and `fields` the record of each that has none.

    `names` are its columns, or None where only the rows tell. `schema` is Parquet's own.
    """

    name: str
    fields: Fields
    read: Callable[[], Iterator[Row | Skipped]]
    names: Sequence[str] | None
    partition: Partition = field(default_factory=dict)
    schema: Any = None

    @cached_property
    def columns(self) -> dict[str, Shape]:
        """Every column that any row has, in order. In JSON, one may first appear in the last."""
        columns: dict[str, Shape]
        columns = dict.fromkeys(self.names or (), "string" if self.schema is None else "null")
        for row in streams.guarded(self.name, self.read()) if self.names is None else ():
            if isinstance(row, Row):
                shapes = {key: jsonfile.shape_of(value) for key, value in row.cells.items()}
                jsonfile.add_columns(columns, shapes)
        return columns | {name: "string" for name in self.partition if name not in columns}

    def rows(self) -> Iterator[Row | Skipped]:
        """Raises `RecordError` if the file as a whole gives out."""
        with explaining_failures():
            for row in self.read():
                if isinstance(row, Row) and row.record is NO_RECORD and not row.error:
                    row = self.fields.row(row.origin, row.cells, row.size)
                if isinstance(row, Row) and self.partition:
                    row.cells = {**row.cells, **self.partition, **row.cells}
                yield row

    def has(self, *paths: str) -> bool:
        """Tell whether it has any of these columns, or of these fields inside one."""
        if self.names is None:
            return self._any_row_has(paths)
        places = [it for path in paths for it in keys_towards(tuple(self.columns), path)]
        return any(not rest for _, rest in places) or (bool(places) and self._any_row_has(paths))

    def check(self) -> None:
        """Refuse it now if each of its rows would fail, or lack what was asked for."""
        for option, path in self.fields.named.items():
            if not self.has(path) and self.columns:
                lack = f"It has no {path!r} for --{option}-field"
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

    def table(self, fields: Fields, partition: Partition) -> Table | None:
        """Return its table, or None if it holds none. Raises `RecordError` if that is of no use."""
        if (table := self.unchecked_table(fields, partition)) and not self._is_streamed:
            table.check()
        return table

    def unchecked_table(self, fields: Fields, partition: Partition) -> Table | None:
        if self._head.startswith(PARQUET_MAGIC) or self.suffix == ".parquet":
            require("parquet")
            from pagefiles.parquet import ParquetFile

            file = ParquetFile(self.name, self.path, partition)
            return Table(self.name, fields, file.rows, file.schema.names, schema=file.schema)
        if self._head.startswith(warc.WARC_MAGIC):
            # Its columns are our own, so no other can be named in their place.
            names = [*warc.PAGE_COLUMNS, *warc.ID_COLUMNS]
            return Table(self.name, Fields(), self._warc_rows, names, partition)
        # Text and JSON whose names promise no table may be a document or a browser's bookmarks.
        is_sure = bool(fields.named) or self._is_streamed or self.suffix in _TABLE_SUFFIXES
        if jsonfile.is_json(self._opening, self.suffix):
            table = Table(self.name, fields, self._json_rows, None, partition)
            return table if is_sure or not self._is_tree(table) else None
        if self.suffix in (*DELIMITERS, ".txt", ""):
            return self._csv_table(fields, partition, is_sure)
        return None

    def _warc_rows(self) -> Iterator[Row | Skipped]:
        with self.open() as file:
            yield from warc.warc_rows(self.name, unpacked(file)[1])

    def _json_rows(self) -> Iterator[Row]:
        with self.open() as file:
            yield from jsonfile.json_rows(self.name, *unpacked(file))

    def _is_tree(self, table: Table) -> bool:
        """Tell whether it is a single object that holds others, and is no record itself."""
        if not self._opening.lstrip().startswith("{"):
            return False
        rows = [row.cells for row in islice(table.rows(), 2) if isinstance(row, Row)]
        is_nested = len(rows) == 1 and any(isinstance(it, list | dict) for it in rows[0].values())
        return is_nested and not table.has(*_MAIN_COLUMNS)

    def _csv_table(self, fields: Fields, partition: Partition, is_sure: bool) -> Table | None:
        file = CsvFile(self.name, self.open, {*_MAIN_COLUMNS, *map(folded, fields.named.values())})
        table = Table(self.name, fields, file.rows, file.names, partition)
        is_named = file.has_header and table.has(*_MAIN_COLUMNS)
        if not (is_sure or is_named or file.is_table_of_links()):
            return None
        # In a sheet of links, the addresses and titles may stand under other headings.
        if not (fields.named or table.has("text", "html")) and file.url_column:
            url = None if table.has("url") else file.url_column
            title = None if table.has("title") else file.title_column
            table.fields = replace(fields, url=url, title=title)
        return table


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
    # C4 and Dolma call their lines .json.gz, and Spark part-….json. Any other .json describes them.
    is_shard = path.suffix.lower() != ".json" or path.name.startswith("part-")
    return suffix in _TABLE_SUFFIXES or (suffix == ".json" and is_shard)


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
