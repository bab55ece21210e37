"""CSV as a table, however it is separated and encoded."""

import io
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from genrebase.errors import RecordError, TooLargeError
from genresift.datasets.fields import Fields, folded
from genresift.datasets.rows import Row, Table
from genresift.datasets.shapes import Shape
from index.addresses.typed import as_url
from index.readers import sheets
from index.readers.items import Skipped
from index.readers.limits import MAX_LINE_CHARS
from index.readers.services import ANY_SHEET, field_name, find_service
from index.readers.streams import explaining_failures, text_encoding, unpacked
from index.readers.tables import TableRow, exact_rows

_SAMPLE_BYTES = 200_000
_MAX_ROWS_ABOVE = 20
_DELIMITERS = ",\t;|"


@dataclass(frozen=True)
class Header:
    delimiter: str
    line: int
    cells: list[str]

    @property
    def is_spaced(self) -> bool:
        """Whether a space follows each separator, as in a table that was typed."""
        return len(self.cells) > 1 and all(cell.startswith(" ") for cell in self.cells[1:])

    @property
    def names(self) -> list[str]:
        """The headings, of which one that is repeated gets its column's number."""
        names: dict[str, None] = {}
        for number, name in enumerate(map(str.strip, self.cells), 1):
            while name in names:
                name = f"{name or 'column'}_{number}"
            names[name] = None
        return list(names)


class CsvTable(Table):
    fields: Fields

    def __init__(self, name: str, path: Path, header: Header, fields: Fields) -> None:
        self.name = name
        self.suffix = ".tsv" if header.delimiter == "\t" else ".csv"
        self.fields = fields
        self._path = path
        self._header = header

    @classmethod
    def find(cls, name: str, path: Path, fields: Fields, *, is_sheet: bool) -> Self | None:
        """Return None if the file has no header. `is_sheet` says that its name promises one."""
        with path.open("rb") as file:
            start = unpacked(file)[1].read(_SAMPLE_BYTES)
        sample = start.decode(text_encoding(start), "replace").removeprefix("\ufeff")
        sample = sample.replace("\r\n", "\n").replace("\r", "\n")
        starts = {delimiter: _first_rows(sample, delimiter) for delimiter in _DELIMITERS}
        header = _naming_header(starts, fields)
        if not is_sheet and not (header and _is_table(header, starts[header.delimiter])):
            return None
        layout = sheets.find_layout(sample)
        if not (header := header or _other_header(starts, layout)):
            return None
        return cls(name, path, header, _with_other_headings(fields, header, layout))

    @property
    def columns(self) -> dict[str, Shape]:
        return dict.fromkeys(self._header.names, "string")

    def rows(self) -> Iterator[Row | Skipped]:
        header, names = self._header, self._header.names
        with explaining_failures(), closing(_lines(self._path)) as lines:
            for row, is_open in exact_rows(lines, header.delimiter, is_spaced=header.is_spaced):
                origin = f"{self.name}:{row.line}"
                if row.line < header.line:
                    yield Skipped(origin, "above the table's header")
                elif len(row.cells) == 1 < len(names) and row.cells[0].startswith(("# ", "```")):
                    yield Skipped(origin, "a comment")
                # Files joined with `cat` repeat their header.
                elif row.line > header.line and row.cells != header.cells:
                    yield self._row(origin, names, row.cells, is_open)

    def _row(self, origin: str, names: list[str], cells: list[str], is_open: bool) -> Row:
        error = "A quotation mark is not closed." if is_open else None
        if any(cells[(width := len(names)) :]):
            if width > 1:
                error = error or f"The row has {len(cells)} cells, and the header {width}."
            cells = [*cells[: width - 1], self._header.delimiter.join(cells[width - 1 :])]
        by_name = dict(zip(names, cells, strict=False))
        return Row(origin, by_name, error=error) if error else self.fields.row(origin, by_name)


def _first_rows(sample: str, delimiter: str) -> list[TableRow]:
    return [row for row, _ in islice(exact_rows(io.StringIO(sample), delimiter), _MAX_ROWS_ABOVE)]


def _naming_header(starts: dict[str, list[TableRow]], fields: Fields) -> Header | None:
    """Find the row that names most of the columns to read. Titles may stand above it."""
    found = []
    for delimiter, rows in starts.items():
        widest_above = 0
        for line, cells in rows:
            named, width = len(fields.columns_read(cells)), sum(map(bool, cells))
            # One cell that says "text", in a row like those above it, is a value.
            if named > 1 or (named and width > widest_above):
                found.append(((named, width, -line), Header(delimiter, line, cells)))
                break
            widest_above = max(widest_above, width)
    return max(found, key=lambda it: it[0])[1] if found else None


def _is_table(header: Header, rows: list[TableRow]) -> bool:
    below = [cells for line, cells in rows if line > header.line]
    return len(header.cells) > 1 and 2 * sum(len(it) == len(header.cells) for it in below) > len(
        below
    )


def _other_header(starts: dict[str, list[TableRow]], layout: sheets.Layout | None) -> Header | None:
    """Take the header over a column of addresses, or else a first full row that holds none."""
    if layout and layout.header_line:
        rows = (row for row in starts[layout.delimiter] if row.line == layout.header_line)
        return next((Header(layout.delimiter, *row) for row in rows), None)
    firsts = [
        Header(delimiter, *next((row for row in rows if sum(map(bool, row.cells)) > 1), rows[0]))
        for delimiter, rows in starts.items()
        if rows
    ]
    header = max(firsts, key=lambda it: len(it.cells), default=None)
    return header if header and not any("://" in it or as_url(it) for it in header.cells) else None


def _with_other_headings(fields: Fields, header: Header, layout: sheets.Layout | None) -> Fields:
    """In a sheet of links, read "Link" or "Excerpt" as `genresift add` does."""
    names = header.names
    present = set(map(folded, names))
    if fields.text or fields.html or present & {"text", "html"}:
        return fields
    service = find_service(tuple(map(field_name, names))) or ANY_SHEET
    others = {
        field: name
        for field in ("html", "snippet")
        for name in reversed(names)
        if field_name(name) in getattr(service, field)
    }
    if layout and layout.delimiter == header.delimiter and layout.header_line in (0, header.line):
        by_place = dict(enumerate(names))
        others["url"] = by_place.get(layout.url_column, "")
        if layout.header_line and layout.title_column is not None:
            others["title"] = by_place.get(layout.title_column, "")
    read = fields.columns_read(names)
    lacking = {it for it in fields.paths if it not in fields.named and it not in present}
    return replace(
        fields, **{it: name for it, name in others.items() if it in lacking and name not in read}
    )


def _lines(path: Path) -> Generator[str, None, None]:
    encoding = _encoding(path)
    with (
        path.open("rb") as file,
        io.TextIOWrapper(unpacked(file)[1], encoding, "replace", newline="") as text,
    ):
        while line := text.readline(MAX_LINE_CHARS + 1):
            if len(line) > MAX_LINE_CHARS:
                raise TooLargeError(f"A line is over {MAX_LINE_CHARS:,} characters.")
            yield line.removeprefix("\ufeff")


def _encoding(path: Path) -> str:
    """ASCII tells nothing, and may go on for most of a file."""
    before = b""
    with suppress(RecordError), explaining_failures(), path.open("rb") as file:
        stream = unpacked(file)[1]
        while (chunk := stream.read(_SAMPLE_BYTES)) and chunk.isascii():
            before = chunk
        return text_encoding(before + chunk + stream.read(_SAMPLE_BYTES))
    return "utf-8"
