"""Lists of links as tables: the CSV exports of services, and any sheet."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from genrebase.dates import is_day_first
from genrebase.errors import RecordError, TooLargeError
from index.addresses.typed import as_url
from index.readers.inputs import InputFile
from index.readers.items import Item, Problem, Skipped
from index.readers.rows import RowReader
from index.readers.services import ANY_SHEET, Service, field_name, find_service
from index.readers.tables import TableRow, table_rows
from index.readers.text import TextFile

_SAMPLE_ROWS = 200
_SAMPLE_LINES = 10_000
_MAX_COLUMNS = 100
_MAX_ADDRESSES_ABOVE = 2
# In order of preference.
_URL_HEADINGS = ("url", "uri", "href", "link", "address", "website", "page", "site")
_TITLE_HEADINGS = ("title", "name", "headline")
_OTHER_ADDRESSES = re.compile("image|img|cover|thumb|icon|photo|avatar|referr?er", re.IGNORECASE)
_HOME_PAGE = re.compile(r"https?://[^/?#]*/?", re.IGNORECASE)
_HYPERLINK = re.compile(r'=HYPERLINK\("([^"]+)"', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """`header_line` is 0 in a table without a header."""

    delimiter: str
    header_line: int
    url_column: int
    title_column: int | None
    width: int
    headings: list[str] = field(default_factory=list)


def find_layout(sample: str) -> Layout | None:
    """Work out the separator, the header and the columns from where the addresses stand."""
    best, best_score = None, (False, 0, 0)
    for delimiter in "\t,;|":
        rows = _sample_rows(sample, delimiter)
        links = Counter(i for _, cells in rows for i, cell in enumerate(cells) if _address(cell))
        if not links:
            continue
        layout = _named_layout(delimiter, rows, links) or _bare_layout(delimiter, rows, links)
        is_table = layout.header_line > 0
        score = (is_table, links[layout.url_column], layout.width)
        if score > best_score:
            best, best_score = layout, score
    return best


def is_link_table(sample: str, layout: Layout) -> bool:
    """Tell a table from prose, where the file's name does not: a header, then mostly links."""
    rows = _sample_rows(sample, layout.delimiter)
    links = sum(bool(_address(_cell(cells, layout.url_column))) for _, cells in rows)
    return layout.header_line > 0 and layout.width > 1 and 2 * links >= len(rows)


def sheet_items(file: InputFile, text: TextFile, layout: Layout) -> Iterator[Item]:
    # Safari's and Google's exports hold one, and its notes are secrets too.
    if any("password" in heading for heading in layout.headings):
        yield Skipped(file.name, "a table of passwords")
        return
    reader, service = RowReader(file), _service(text, layout)
    started = layout.header_line > 0
    for line, cells in table_rows(text.lines(), layout.delimiter):
        origin = f"{file.name}:{line}"
        if line <= layout.header_line:
            if any(map(_address, cells)):
                yield Skipped(origin, "above the table's header")
            continue
        # In a single column, a separator can only be part of the address.
        if layout.width == 1:
            cells = [layout.delimiter.join(filter(None, cells))]
        cell = _cell(cells, layout.url_column)
        if url := _address(cell):
            started = True
            row = _other_fields(cells, layout)
            row |= {service.url[0]: url, service.title[0]: _cell(cells, layout.title_column)}
            yield from reader.items(origin, row, service)
        elif started and any(map(str.isalnum, cell)):
            yield Problem(origin, f"{cell[:80]!r} is not an http(s) address.")
        elif started:
            yield Skipped(origin, "no address on the line")


def _service(text: TextFile, layout: Layout) -> Service:
    """One date such as 31/01/2024 shows how the rest of its column is written."""
    service = find_service(tuple(layout.headings)) or ANY_SHEET
    name = next((it for it in service.saved if it in layout.headings), None)
    if name is None or service.day_first is not None:
        return service
    column = layout.headings.index(name)
    with suppress(RecordError):  # Reading the rows will meet it again, and say where.
        for _, cells in table_rows(text.lines(), layout.delimiter):
            date = _cell(cells, column)
            if (day_first := is_day_first(date)) is not None or re.match(r"\d{4}", date):
                return replace(service, day_first=day_first)
    return service


def _other_fields(cells: list[str], layout: Layout) -> dict[str, str]:
    fields: dict[str, str] = {}
    for column, cell in enumerate(cells[:_MAX_COLUMNS]):
        if cell and column not in (layout.url_column, layout.title_column):
            name = _cell(layout.headings, column)
            fields[name if name and name not in fields else f"column {column + 1}"] = cell
    return fields


def _sample_rows(sample: str, delimiter: str) -> list[TableRow]:
    rows = []
    lines = islice(io.StringIO(sample), _SAMPLE_LINES)
    with suppress(TooLargeError):
        for line, cells in islice(table_rows(lines, delimiter), _SAMPLE_ROWS):
            rows.append(TableRow(line, cells[:_MAX_COLUMNS]))
    return rows


def _named_layout(delimiter: str, rows: list[TableRow], links: Counter[int]) -> Layout | None:
    """Find a header that names a column of addresses; titles and notes may stand above it."""
    has_address = [any(map(_address, cells)) for _, cells in rows]
    deep_links = {column for column in links if _has_deep_links(rows, column)}
    found = []
    for place, (line, cells) in enumerate(rows):
        if sum(has_address[:place]) > min(_MAX_ADDRESSES_ABOVE, sum(has_address[place:])):
            break
        headings = {} if has_address[place] else dict(enumerate(cells))
        url_column = _url_column({i: headings[i] for i in links if i in headings}, deep_links)
        if url_column is not None:
            del headings[url_column]
            titles = [(rank, i) for i in headings if (rank := _rank(headings[i], _TITLE_HEADINGS))]
            title_column = min(titles)[1] if titles else None
            names = list(map(field_name, cells))
            found.append(Layout(delimiter, line, url_column, title_column, len(cells), names))
    return max(found, key=lambda it: (it.title_column is not None, it.width), default=None)


def _url_column(headings: dict[int, str], deep_links: set[int]) -> int | None:
    """Prefer "URL" to all else, articles to their sites' home pages, and both to pictures."""
    ranks = {column: _rank(heading, _URL_HEADINGS) for column, heading in headings.items()}
    if not any(ranks.values()):
        return None

    def preference(column: int) -> tuple[object, ...]:
        return (
            headings[column].lower() != "url",
            _OTHER_ADDRESSES.search(headings[column]) is not None,
            column not in deep_links,
            ranks[column] is None,
            ranks[column] or (),
            column,
        )

    return min(headings, key=preference)


def _rank(heading: str, names: tuple[str, ...]) -> tuple[bool, int] | None:
    """Rank a heading that is one of the names before one that only has it among its words."""
    words = re.findall("[a-z]+", heading[:100].lower())
    for rank, name in enumerate(names):
        if len(words) <= 3 and (name in words or f"{name}s" in words):
            return len(words) > 1, rank
    return None


def _has_deep_links(rows: list[TableRow], column: int) -> bool:
    urls = (_address(_cell(cells, column)) for _, cells in rows)
    return 4 * sum(bool(url and not _HOME_PAGE.fullmatch(url)) for url in urls) >= len(rows)


def _bare_layout(delimiter: str, rows: list[TableRow], links: Counter[int]) -> Layout:
    """With no header that we know, the title is the first column that is mostly words."""
    url_column = max(sorted(links), key=lambda it: (_has_deep_links(rows, it), links[it]))
    data = [cells for _, cells in rows if _address(_cell(cells, url_column))]
    width = min(map(len, data))
    worded = (
        column
        for column in range(width)
        if column not in links
        and 2 * sum(bool(re.search(r"[^\W\d_]{2}", cells[column])) for cells in data) > len(data)
    )
    return Layout(delimiter, 0, url_column, next(worded, None), width)


def _cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _address(cell: str) -> str | None:
    formula = _HYPERLINK.match(cell)
    return as_url(formula[1] if formula else cell)
