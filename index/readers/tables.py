"""The rows of a CSV file, as people really save it."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from genrebase.errors import RecordError, TooLargeError
from index.readers.limits import MAX_LINE_CHARS, MAX_ROW_CHARS

_MAX_REREADINGS = 3

# A cell may hold a whole page. `_LineFeed` keeps the limit on a row.
csv.field_size_limit(2 * MAX_LINE_CHARS)


class TableRow(NamedTuple):
    line: int
    cells: list[str]


def table_rows(lines: Iterable[str], delimiter: str) -> Iterator[TableRow]:
    """Yield the rows that hold anything. A quotation mark left open ends with its line."""
    feed = _LineFeed(lines, MAX_ROW_CHARS)
    number = 1
    try:
        for cells in _reader(feed, delimiter):
            if _swallows_rows(feed.taken, delimiter):
                feed.put_back_all_but_first()
                cells = next(_reader(feed.taken, delimiter))
            if any(cells := [cell.strip() for cell in cells]) and not _is_comment(cells):
                yield TableRow(number, cells)
            number += len(feed.taken)
            feed.start_row()
    except csv.Error as error:
        raise RecordError(f"The table cannot be read from line {number} on: {error}.") from error


def exact_rows(
    lines: Iterable[str], delimiter: str, *, is_spaced: bool = False
) -> Iterator[tuple[TableRow, bool]]:
    """Yield each row with its cells as they are, and whether it leaves a quotation mark open.

    Unlike `table_rows`, this never doubts valid CSV, since a page in a cell can look like rows.
    """
    feed = _LineFeed(lines, MAX_LINE_CHARS)
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    number = 1
    while True:
        try:
            cells, is_open = next(reader), False
            is_valid = delimiter != "\t" or not _are_unquoted_rows(feed.taken, len(cells))
        except StopIteration:
            return
        except csv.Error:
            is_valid = False
        if not is_valid:
            line = feed.taken[0].rstrip("\r\n")
            # Between tabs, quotation marks are as often plain text.
            is_open = delimiter != "\t" and (len(feed.taken) > 1 or line.count('"') % 2 == 1)
            is_plain = is_open or delimiter == "\t"
            cells = line.split(delimiter) if is_plain else next(_reader([line], delimiter))
            feed.put_back_all_but_first()
        if feed.taken[0].strip(f"{delimiter} \t\r\n") and not (is_valid and _is_blank(cells)):
            yield TableRow(number, cells), is_open
        number += len(feed.taken)
        feed.start_row()


def _are_unquoted_rows(lines: list[str], width: int) -> bool:
    return len(lines) > 1 and width > 1 and all(it.count("\t") >= width - 1 for it in lines)


def _is_blank(cells: list[str]) -> bool:
    """In a table of one column, `""` is how a row without a value is written."""
    return len(cells) > 1 and not any(cells)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and not any(cells[1:])


def _swallows_rows(lines: list[str], delimiter: str) -> bool:
    """Tell a cell of several lines from a stray quotation mark that hides the rows after it."""
    if len(lines) < 2:
        return False
    first, second = (next(_reader([line], delimiter)) for line in lines[:2])
    if len(first) == len(second) > 1 and _address_columns(first) & _address_columns(second):
        return True
    try:
        next(_reader(lines, delimiter, strict=True))
    except csv.Error:
        return any("://" in line for line in lines[1:])
    return False


def _address_columns(cells: list[str]) -> set[int]:
    return {i for i, cell in enumerate(cells) if cell.startswith(("http://", "https://"))}


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


class _LineFeed:
    """Hands lines to a CSV reader, and remembers those of the current row."""

    def __init__(self, lines: Iterable[str], max_row_chars: int) -> None:
        self._lines = iter(lines)
        self._max_row_chars = max_row_chars
        self._put_back: deque[str] = deque()
        self._may_reread_chars = _MAX_REREADINGS * max_row_chars
        self.start_row()

    def start_row(self) -> None:
        self.taken: list[str] = []
        self._row_chars = 0

    def put_back_all_but_first(self) -> None:
        self._put_back.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        self._may_reread_chars += _MAX_REREADINGS * len(self.taken[0]) - self._row_chars
        if self._may_reread_chars < 0:
            raise TooLargeError("The table has too many quotation marks that are not closed.")

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        if self._row_chars > (limit := self._max_row_chars):
            raise csv.Error(f"a row is over {limit:,} characters, or a quote is left open")
        line = self._put_back.popleft() if self._put_back else next(self._lines)
        self.taken.append(line)
        self._row_chars += len(line)
        return line
