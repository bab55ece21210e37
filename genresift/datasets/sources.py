"""Opens a SOURCE of `genresift classify` as the kind of table that it is."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

from genrebase.errors import RecordError
from genrebase.extras import require
from genresift.datasets.csv_table import CsvTable
from genresift.datasets.fields import Fields, folded, lookup
from genresift.datasets.json_table import JsonTable
from genresift.datasets.page_table import PageTable
from genresift.datasets.rows import Row, Table
from index.readers import files
from index.readers.inputs import InputFile
from index.readers.items import Item
from index.readers.jsonl import JsonValue
from index.readers.records import is_export
from index.readers.sources import read_source, standard_input
from index.readers.streams import decode_text, explaining_failures, guarded, unpacked

_COLUMNS_SHOWN = 20


def open_table(source: str, fields: Fields, stack: ExitStack, *, keep_columns: bool) -> Table:
    """Open a source, or raise `RecordError`. What comes through a pipe is kept in `stack`.

    Unless `keep_columns` or `fields` ask for more, records and lists of links are read as `add`
    reads them.
    """
    as_table = keep_columns or bool(fields.named)
    path, read = Path(source), partial(read_source, source)
    # Path's own method would raise on a URL that is too long for a file name.
    if source != "-" and (not os.path.exists(source) or path.is_dir()):  # noqa: PTH110
        return PageTable(source, read)
    with explaining_failures():
        if source != "-" and path.is_file():
            file = InputFile(name=source, path=path)
        else:
            pipe = standard_input() if source == "-" else stack.enter_context(path.open("rb"))
            head, stream = unpacked(pipe)
            is_records = files.is_json(decode_text(head), "") and not as_table
            if is_records or head.startswith(files.WARC_MAGIC):
                return PageTable(source, partial(_piped_items, source, stream))
            # A table is read more than once.
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="genresift-")), "in")
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            file = InputFile(name=source)
            read = partial(_piped_items, source, stack.enter_context(path.open("rb")))
        if (table := find_table(file, path, fields, as_table=as_table)) is None:
            return PageTable(source, read)
        _check_columns(table, fields)
        return table


def _piped_items(name: str, stream: io.BufferedIOBase) -> Iterator[Item]:
    return guarded(name, files.stream_items(InputFile(name=name), stream))


def find_table(file: InputFile, path: Path, fields: Fields, *, as_table: bool) -> Table | None:
    """Return None for a file that is to be read as `add` reads it."""
    with path.open("rb") as stream:
        head = unpacked(stream)[0]
    if head.startswith(files.PARQUET_MAGIC) or file.suffix == ".parquet":
        require("parquet")
        from genresift.datasets.parquet import ParquetTable

        return ParquetTable(file.name, path, fields)
    if files.is_json(decode_text(head), file.suffix):
        if not as_table:
            return None
        lines = JsonTable(file.name, path, fields)
        first = [it.value for it in islice(lines.values(), 1) if isinstance(it, JsonValue)]
        return None if first and not fields.named and is_export(file, *first) else lines
    is_sheet = file.suffix in files.SHEET_SUFFIXES
    if head.startswith(files.WARC_MAGIC) or not (is_sheet or file.suffix in ("", ".txt")):
        return None
    sheet = CsvTable.find(file.name, path, fields, is_sheet=is_sheet)
    if is_sheet and fields.named and not sheet:
        raise RecordError("It has no header that names its columns.")
    if sheet and not as_table:
        names = set(map(folded, sheet.columns))
        is_links = not names & {"text", "html"} and ("url" in names or sheet.fields.url)
        return None if is_links else sheet
    return sheet


def _check_columns(table: Table, asked: Fields) -> None:
    """Refuse a table now if each of its rows would fail, or lack what was asked for."""
    if not (table.fields and table.columns):
        return
    shown = ", ".join(repr(name[:40]) for name in islice(table.columns, _COLUMNS_SHOWN))
    names = set(map(folded, table.columns))
    for field, path in asked.named.items():
        if folded(path) not in names and not _has_nested(table, path):
            raise RecordError(f"It has no {path!r} for --{field}-field; its columns are {shown}.")
    if not table.fields.columns_read(table.columns):
        raise RecordError(
            f"It has no column url, html, text, title or snippet, only {shown}; "
            "name one with --text-field, --html-field or --url-field."
        )


def _has_nested(table: Table, path: str) -> bool:
    if not any(folded(path).startswith(f"{folded(name)}.") for name in table.columns):
        return False
    is_empty = True
    for row in table.rows():
        if isinstance(row, Row):
            if lookup(row.cells, path) is not None:
                return True
            is_empty = False
    return is_empty
