"""A history of visits: the databases of Chromium, Firefox and Safari, and Takeout's activity."""

import re
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs

from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from genretagger.records import MAX_FIELD_CHARS
from index.privacy import is_plain_document, reason_to_skip
from index.readers.items import InputFile, Item, Link, RecordItem, check_folders, link_items
from pagefiles.documents import unescape
from pagefiles.streams import Skipped

SQLITE_MAGIC = b"SQLite format 3\0"
FORM_ANSWER = "the answer to a form"
REDIRECT = "a redirect on the way to another page, or a frame inside one"

_GOOGLE_REDIRECT = re.compile(r"https?://www\.google\.[a-z.]{2,6}/url\?(.*)")
_ACTIVITY_CELL = re.compile(
    r'<div class="content-cell [^"<>]*body-1">[^<]*+<a href="([^"<>]*+)">([^<]*+)</a>'
    r"((?:[^<]++|<br>|</?a\b[^<>]*+>){0,50}+)"
)

_COPY_ATTEMPTS = 3
# Chromium does not hide a redirect, but flags the visit that ends a chain of them.
_CHROMIUM_REDIRECTS = "SELECT url FROM visits GROUP BY url HAVING NOT max(transition & 0x20000000)"
# Visit types 5 and 6 are arrivals by a redirect.
_FIREFOX_REDIRECTS = """
    SELECT place_id FROM moz_historyvisits GROUP BY place_id
    HAVING min(id IN (SELECT from_visit FROM moz_historyvisits WHERE visit_type IN (5, 6)))"""
_FIREFOX_BOOKMARKS = """
    SELECT entry.id, parent, entry.guid, url, entry.title, dateAdded
    FROM moz_bookmarks entry LEFT JOIN moz_places place ON place.id = fk
    ORDER BY parent, position"""
_FIREFOX_TAGS = "tags________"
_FIREFOX_ROOTS = {"root________", "menu________", "toolbar_____", "unfiled_____", "mobile______"}
# Safari counts seconds from 2001. Beside max(), SQLite takes the other columns from that row.
_SAFARI_VISITS = """
    SELECT url, title, max(visit_time) + 978307200 AS latest,
        CASE WHEN redirect_destination IS NOT NULL THEN ? WHEN http_non_get THEN ? END
    FROM history_items item JOIN history_visits ON history_item = item.id
    GROUP BY item.id ORDER BY latest DESC"""

Visit = tuple[Any, Any, Any, str | None]
"""A page's address, title and time, and any reason that its browser gives to leave it out."""
_Contents = tuple[list[Visit], list[Link]]
"""A database's visits and bookmarks."""


class History:
    """One file's visits. Each page is taken once, at its first mention."""

    def __init__(self, file: InputFile) -> None:
        self._since = file.since
        self._seen: set[str] = set()

    def items(self, origin: str, visit: Link, left_out: str | None = None) -> Iterator[Item]:
        """Yield a plain document as a link to fetch, and a doubtful page as a bare record."""
        url = _destination(visit.url)
        visit = replace(visit, url=url, is_title_the_users=False)
        first, *remarks = link_items(origin, visit, "history")
        if not isinstance(first, RecordItem):
            # An address that is too long is no fault of the user's.
            yield Skipped(origin, reason_to_skip(url) or "an address that is too long")
        elif self._since and not first.record.saved:
            yield Skipped(origin, "a visit whose date is unknown or cannot be read, under --since")
        elif self._since and (first.record.saved or "") < self._since:
            return
        elif reason := left_out or reason_to_skip(url):
            yield Skipped(origin, reason)
        elif url in self._seen:
            yield Skipped(origin, "another visit to the same page")
        else:
            self._seen.add(url)
            yield first if is_plain_document(url) else replace(first, link=None)
            yield from remarks


def is_activity_page(markup: bytes) -> bool:
    """Recognise the `MyActivity.html` of Google Takeout, whose title is in any language."""
    return b'<div class="outer-cell mdl-cell' in markup and b'<div class="content-cell ' in markup


def activity_items(file: InputFile, markup: str) -> Iterator[Item]:
    history = History(file)
    for cell in _ACTIVITY_CELL.finditer(markup):
        url, title, rest = map(unescape, cell.groups())
        date = rest.removesuffix("<br>").rpartition("<br>")[2]
        yield from history.items(file.name, Link(url=url, title=title, saved=date))


def _destination(url: str) -> str:
    """See through Google's redirect, and drop the searched words that it marks on a page."""
    url = url.strip()[: MAX_FIELD_CHARS["url"] + 1]
    if redirect := _GOOGLE_REDIRECT.match(url):
        parameters = parse_qs(redirect[1])
        targets = (it for it in parameters.get("url", []) + parameters.get("q", []) if "://" in it)
        url = next(targets, url).strip()
    return url.partition(":~:text=")[0].removesuffix("#")


def database_items(file: InputFile, path: Path) -> Iterator[Item]:
    """Yield Firefox's bookmarks, then the visited pages, latest first."""
    visits, bookmarks = _read_copy(path)
    for bookmark in bookmarks:
        for item in link_items(file.name, bookmark):
            if not (
                isinstance(item, RecordItem) and (item.record.saved or "") < (file.since or "")
            ):
                yield item
    history = History(file)
    for url, title, time, left_out in visits:
        visit = Link(url=_text(url), title=_text(title), saved=_text(time))
        yield from history.items(file.name, visit, left_out)


def _read_copy(path: Path) -> _Contents:
    # A running browser locks its file, and a copy taken in the middle of a write can be torn.
    for _ in range(_COPY_ATTEMPTS):
        with TemporaryDirectory() as folder:
            copy = shutil.copyfile(path, Path(folder, "history"))
            for log in ("-wal", "-journal"):
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{path}{log}", f"{copy}{log}")
            if contents := run_isolated(_contents, copy):
                return contents
    raise RecordError("The history file is damaged, or busy: close the browser and try again.")


def _contents(path: Path) -> _Contents | None:
    # On damage, SQLite may also quote bytes that are not UTF-8, or ask for impossible memory.
    with (
        suppress(sqlite3.Error, UnicodeError, MemoryError),
        closing(sqlite3.connect(path)) as database,
    ):
        database.text_factory = lambda text: text.decode(errors="replace")
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        names = {name for (name,) in tables}
        if "moz_places" in names:
            visits = _visits(database, "moz_places", "last_visit_date", _FIREFOX_REDIRECTS)
            return visits, _firefox_bookmarks(database)
        if "history_items" in names:
            return database.execute(_SAFARI_VISITS, (REDIRECT, FORM_ANSWER)).fetchall(), []
        if "urls" in names:
            return _visits(database, "urls", "last_visit_time", _CHROMIUM_REDIRECTS), []
        raise RecordError("This database is not the history of Chromium, Firefox or Safari.")
    return None


def _visits(
    database: sqlite3.Connection, table: str, time_column: str, redirects_query: str
) -> list[Visit]:
    """Chromium and Firefox both keep a row a page, with its last visit in microseconds."""
    redirects = {page for (page,) in _rows_if_any(database, redirects_query)}
    rows = database.execute(f"SELECT * FROM {table}")
    columns = [column[0] for column in rows.description]
    visits = []
    for row in rows:
        page = dict(zip(columns, row, strict=True))
        # A page that is only bookmarked has no time.
        if isinstance(time := page.get(time_column, 0), int | float):
            # Browsers hide frames, and some redirects.
            left_out = REDIRECT if page.get("id") in redirects or page.get("hidden") else None
            visits.append((page.get("url"), page.get("title"), time, left_out))
    return sorted(visits, key=lambda visit: visit[2], reverse=True)


def _rows_if_any(database: sqlite3.Connection, query: str) -> list[Any]:
    """Derived browsers, and tools that trim a history, differ in their tables and columns."""
    try:
        return database.execute(query).fetchall()
    except sqlite3.OperationalError as error:
        if not str(error).startswith("no such"):
            raise
    return []


def _firefox_bookmarks(database: sqlite3.Connection) -> list[Link]:
    """A tag is kept as a folder under the tags' root, with another entry for each of its links."""
    rows = _rows_if_any(database, _FIREFOX_BOOKMARKS)
    folders = {key: (parent, guid, title) for key, parent, guid, url, title, _ in rows if not url}
    tags = defaultdict(list)
    bookmarks = []
    for _, parent, _, url, title, added in rows:
        if not url:
            continue
        path: list[str] = []
        guid = None
        while parent in folders and guid != _FIREFOX_TAGS:
            parent, guid, name = folders[parent]
            path.insert(0, "" if guid in _FIREFOX_ROOTS else _text(name))
            check_folders(path)
        if guid == _FIREFOX_TAGS:
            tags[url].append(path[-1])
        else:
            bookmarks.append((url, title, path, added))
    return [
        Link(url=_text(url), title=_text(title), tags=tags[url], folders=path, saved=_text(added))
        for url, title, path, added in bookmarks
    ]


def _text(value: object) -> str:
    """A column of SQLite can hold a value of any type."""
    return "" if value is None else str(value)
