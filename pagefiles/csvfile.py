"""CSV and TSV: read as people really save them, and written so that every cell stays text."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from itertools import islice
from typing import IO, Any, NamedTuple

from genrebase.addresses import as_url
from genrebase.errors import RecordError, TooLargeError
from pagefiles import streams
from pagefiles.fields import Row
from pagefiles.jsonfile import json_text, json_value
from pagefiles.streams import MAX_LINE_CHARS, UNDECODED, Skipped

DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
EMPTY_LINE = "an empty line"

_SAMPLE_ROWS = 100
_SAMPLE_LINES = 2_000
_SAMPLE_CHARS = 2_000_000
_SAMPLE_COLUMNS = 100
# In order of preference.
_URL_HEADINGS = ("url", "uri", "href", "link", "address", "website", "page", "site")
_TITLE_HEADINGS = ("title", "name", "headline")
_OTHER_ADDRESSES = re.compile("image|img|cover|thumb|icon|photo|avatar|referr?er", re.IGNORECASE)
_HOME_PAGE = re.compile(r"https?://[^/?#]*/?", re.IGNORECASE)
_HYPERLINK = re.compile(r'=HYPERLINK\("([^"]+)"', re.IGNORECASE)
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?")
_BACKSLASHES = (
    "Its quotation marks are escaped with backslashes, as Spark does by default; "
    'write it with option("escape", \'"\'), or as Parquet.'
)

# A cell may hold a whole page. `CsvFile` keeps a limit on the row.
csv.field_size_limit(2 * MAX_LINE_CHARS)


class _RawRow(NamedTuple):
    number: int
    cells: list[str]
    fault: str | None = None


class CsvFile:
    """A table whose encoding, separator and header are worked out from its start.

    The header is the first row of full width. If that holds an address, there is none, and the
    columns are called `url`, `title`, `column_3` and so on. `headings` are names that the caller
    expects: a first row with one of them is the header, even of a single column.
    """

    def __init__(
        self,
        name: str,
        open_file: Callable[[], Any],
        headings: Collection[str] = ("url", "text", "html"),
        max_row_chars: int = MAX_LINE_CHARS,
    ) -> None:
        self._name, self._open, self._max_row_chars = name, open_file, max_row_chars
        self._encoding = self._find_encoding()
        self._is_spaced = True
        self._delimiter, self._sample = self._find_delimiter(headings)
        first = self._first = self._sample[0] if self._sample else _RawRow(0, [])
        # In a table that was typed, a space follows each separator and is no part of the cell.
        self._is_spaced = False
        typed = [it.cells[1:] for it in self._first_lines(self._delimiter) if it[0] == first.number]
        self._is_spaced = any(cells and all(it.startswith(" ") for it in cells) for cells in typed)
        self.names = _distinct(first.cells)
        self.has_header = True
        if not any(name.lower() in headings for name in self.names) and (url := self.url_column):
            # A heading such as `meta.link` is spelt like a domain.
            is_domain = cell_address(url) and not _rank(url, _URL_HEADINGS)
            is_data = any("/" in name and cell_address(name) for name in self.names)
            self.has_header = not (is_domain or is_data)
        if not self.has_header:
            known = {self.url_column: "url", self.title_column: "title"}
            self.names = [known.get(it, f"column_{n}") for n, it in enumerate(self.names, 1)]
            self.url_column, self.title_column = "url", self.title_column and "title"

    def rows(self) -> Iterator[Row | Skipped]:
        """Account for every line but the header. Raises `RecordError` if the file gives out.

        The cells of a row with an error may be cut in the wrong places.
        """
        names, width, first = self.names, len(self.names), self._first
        for number, cells, fault in self._lines(self._delimiter):
            if number == first.number and self.has_header:
                continue
            if reason := self._reason_to_skip(number, cells):
                yield Skipped(f"{self._name}:{number}", reason)
                continue
            if any(cells[width:]):
                if width > 1:
                    fault = fault or f"The row has {len(cells)} cells, and the header {width}."
                cells = [*cells[: width - 1], self._delimiter.join(cells[width - 1 :])]
            named = dict(zip(names, cells or [""], strict=False))
            yield Row(f"{self._name}:{number}", named, error=fault, size=sum(map(len, cells)))

    def _reason_to_skip(self, number: int, cells: list[str]) -> str | None:
        if number < self._first.number or not self.names:
            return "above the table's header" if any(cells) else EMPTY_LINE
        if len(self.names) == 1:  # Whatever a line says, it is the column's value.
            return None
        if len(cells) < 2 and not "".join(cells).strip():
            return EMPTY_LINE
        if len(cells) < 2 and cells[0].startswith("# "):
            return "a comment"
        # Files joined with `cat` repeat their header.
        return "the header again" if self.has_header and cells == self._first.cells else None

    @cached_property
    def url_column(self) -> str | None:
        """Prefer "URL" to all else, articles to their sites' home pages, and both to pictures."""

        def preference(name: str) -> tuple[object, ...]:
            urls = self._links[name]
            return (
                _OTHER_ADDRESSES.search(name) is not None and "/" not in name,
                4 * sum(not _HOME_PAGE.fullmatch(url) for url in urls) < len(self._sample),
                _rank(name, _URL_HEADINGS) or (2,),
                -len(urls),
            )

        named = (name for name in self.names if name.lower() == "url")
        return next(named, None) or min(self._links, key=preference, default=None)

    @cached_property
    def title_column(self) -> str | None:
        """Where the headings are not ones that we know, it is the first column of words."""
        others = [name for name in self.names[:_SAMPLE_COLUMNS] if name != self.url_column]
        ranked = [(rank, name) for name in others if (rank := _rank(name, _TITLE_HEADINGS))]
        if self.has_header and (ranked or _rank(self.url_column or "url", _URL_HEADINGS)):
            return min(ranked)[1] if ranked else None
        for name in others:
            worded = sum(bool(re.search(r"[^\W\d_]{2}", it)) for it in self._column(name))
            if name not in self._links and 2 * worded > len(self._sample):
                return name
        return None

    def is_table_of_links(self) -> bool:
        """Tell it from prose, where the file's name does not: a header, then mostly links."""
        name = self.url_column
        if not (name and self.has_header and len(self.names) > 1 and _rank(name, _URL_HEADINGS)):
            return False
        return 2 * len(self._links.get(name, ())) >= len(self._sample)

    @cached_property
    def _links(self) -> dict[str, list[str]]:
        """The addresses in each column that has any in the first rows."""
        columns = {name: self._column(name) for name in self.names[:_SAMPLE_COLUMNS]}
        found = {name: list(filter(None, map(cell_address, it))) for name, it in columns.items()}
        return {name: urls for name, urls in found.items() if urls}

    def _column(self, name: str) -> list[str]:
        place = self.names.index(name)
        return [cell for line in self._sample for cell in line.cells[place : place + 1]]

    def _find_encoding(self) -> str:
        with suppress(RecordError), streams.explaining_failures(), self._open() as file:
            return streams.text_encoding(streams.unpacked(file)[1])
        return "utf-8"

    def _find_delimiter(self, headings: Collection[str]) -> tuple[str, list[_RawRow]]:
        """Return the separator that parts the most rows alike, and the rows from the header on."""
        plain = "\t" if ".tsv" in self._name.lower() else ","
        column = [_RawRow(it.number, [plain.join(it.cells)]) for it in self._first_lines(plain)]
        best, best_score = (plain, column), (False, 0.0)
        if column and column[0].cells[0].strip().lower() in headings:
            return best
        for delimiter in "\t;,|":
            if not (lines := self._first_lines(delimiter)):
                continue
            is_named = any(it.lower() in headings for it in lines[0].cells)
            table = lines if is_named else lines[_header_place(lines) :]
            width = len(table[0].cells)
            fitting = sum(
                min(len(it.cells), width) > 1 and not any(it.cells[width:]) for it in table
            )
            # Under a title, one row alone shows no table.
            is_table = is_named or (2 * fitting > len(table) and fitting >= min(len(lines), 2))
            if is_table and (score := (is_named, fitting / len(lines))) > best_score:
                best, best_score = (delimiter, table), score
        return best

    def _first_lines(self, delimiter: str) -> list[_RawRow]:
        found, size = [], 0
        # Reading the rows will meet a failure again, and say so.
        with suppress(RecordError), closing(self._lines(delimiter)) as lines:
            for line in islice(lines, _SAMPLE_LINES):
                found += [line] if any(map(str.strip, line.cells)) else []
                size += len(line.cells) + sum(map(len, line.cells))
                if len(found) == _SAMPLE_ROWS or size > _SAMPLE_CHARS:
                    break
        return found

    def _lines(self, delimiter: str) -> Generator[_RawRow, None, None]:
        with streams.explaining_failures(), self._open() as file:
            text = streams.text_stream(streams.unpacked(file)[1], self._encoding)
            with closing(streams.text_lines(text, self._max_row_chars)) as lines:
                yield from _parse(lines, delimiter, self._is_spaced, self._max_row_chars)


def cell_address(cell: str) -> str | None:
    formula = _HYPERLINK.match(cell)
    return as_url(formula[1] if formula else cell)


def _parse(lines: Iterator[str], delimiter: str, is_spaced: bool, limit: int) -> Iterator[_RawRow]:
    """Valid CSV is never doubted. A row that is not valid is one line, parted at each separator."""
    taken: list[str] = []
    put_back: deque[str] = deque()
    number, size, may_reread = 1, 0, 3 * limit
    has_stray_quotes = is_cut = False

    def feed() -> Iterator[str]:
        nonlocal size
        while size <= limit and (line := put_back.popleft() if put_back else next(lines, "")):
            if len(line) > limit:
                raise TooLargeError(f"Line {number + len(taken)} is over {limit:,} characters.")
            taken.append(line)
            size += len(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)

    reader = new_reader()
    while True:
        fault = None
        try:
            if (cells := next(reader, None)) is None:
                break
            if delimiter == "\t" and len(taken) > 1 and _are_rows(taken, len(cells)):
                if has_stray_quotes:
                    raise csv.Error
                fault = "Its quotation marks hold lines that may be rows of their own."
        except csv.Error as error:
            is_cut |= "end of data" in str(error) and not taken[-1].endswith(("\n", "\r"))
            if (may_reread := may_reread + 3 * len(taken[0]) - size) < 0:
                raise TooLargeError("Too many of its quotation marks are not closed.") from None
            put_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells, reader = taken[0].rstrip("\r\n").split(delimiter), new_reader()
            fault, has_stray_quotes = _quotation_fault(taken[0], delimiter), True
        yield _decoded(_RawRow(number, cells, fault))
        number, size = number + len(taken), 0
        taken.clear()
    if is_cut and delimiter != "\t":
        raise RecordError("It ends inside quotation marks, and may be cut short.")


def _decoded(row: _RawRow) -> _RawRow:
    if not any(UNDECODED in cell for cell in row.cells):
        return row
    cells = [cell.replace(UNDECODED, "\ufffd") for cell in row.cells]
    return _RawRow(row.number, cells, "The row is in another encoding than the rest of the file.")


def _quotation_fault(line: str, delimiter: str) -> str | None:
    if '\\"' in line.partition('"')[2]:
        return _BACKSLASHES
    # Between tabs, quotation marks are as often plain text.
    return None if delimiter == "\t" else "A quotation mark is out of place or not closed."


def _are_rows(lines: list[str], width: int) -> bool:
    return all(it.count("\t") == width - 1 > 0 and not it.startswith("\t") for it in lines)


def _header_place(lines: list[_RawRow]) -> int:
    """A title is narrower than the table or, where it was padded, leaves half of it empty."""
    widths = Counter(len(line.cells) for line in lines if len(line.cells) > 1)
    filled = [[n for n, cell in enumerate(line.cells, 1) if cell.strip()] for line in lines]
    # Some programs end each row with a separator, but not the header.
    width = min(max(widths, key=widths.__getitem__, default=1), max(it[-1] for it in filled))
    half = width / 2
    for place, (line, columns) in enumerate(zip(lines, filled, strict=True)):
        # pandas leaves the first heading empty, and a sheet without a header may lack its titles.
        is_full = (len(columns) >= half and columns[-1] > half) or "://" in line.cells[0]
        if is_full and len(line.cells) >= width:
            return place
    return 0


def _distinct(headings: list[str]) -> list[str]:
    """A heading that is repeated gets its column's number."""
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, headings), 1):
        while name in names:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return list(names)


def _rank(heading: str, names: tuple[str, ...]) -> tuple[int, int] | None:
    """Rank a heading that is one of the names before one that only has it among its words."""
    words = re.findall("[a-z]+", heading[:100].lower())
    for rank, name in enumerate(names):
        if len(words) <= 3 and (name in words or f"{name}s" in words):
            return len(words) > 1, rank
    return None


class CsvWriter:
    """Writes rows in UTF-8, with objects and lists as JSON.

    A spreadsheet would run a text that starts like a formula, so an apostrophe is put before it.
    `escaped` counts those cells.
    """

    def __init__(self, stream: IO[bytes], delimiter: str = ",") -> None:
        self.escaped = 0
        self._stream = stream
        self._delimiter = delimiter

    def write(self, rows: Iterable[Iterable[object]]) -> None:
        for row in rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self._delimiter).writerow(map(self._cell, row))
            # Half a surrogate pair is spelt as JSON spells it.
            self._stream.write(line.getvalue().encode(errors="backslashreplace"))

    def _cell(self, value: object) -> str:
        if isinstance(value, float | None):
            return "" if value is None or value != value else repr(value)
        text = json_text(value) if isinstance(value, dict | list | int) else json_value(value)
        if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
            self.escaped += 1
            return f"'{text}"
        return text
