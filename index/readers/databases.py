"""The databases of Chromium (`History`), Firefox (`places.sqlite`) and Safari (`History.db`)."""

import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from index.readers.history import History
from index.readers.inputs import InputFile
from index.readers.items import Item, RecordItem
from index.readers.links import Link, check_folders, link_items

SQLITE_MAGIC = b"SQLite format 3\0"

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
    SELECT url, title, max(visit_time) + 978307200 AS latest, redirect_destination IS NOT NULL
    FROM history_items item JOIN history_visits ON history_item = item.id
    GROUP BY item.id ORDER BY latest DESC"""

Visit = tuple[Any, Any, Any, Any]
"""A page's address, title and time, and whether it only redirects."""


class _Contents(NamedTuple):
    visits: list[Visit]
    bookmarks: list[Link]


def database_items(file: InputFile, path: Path) -> Iterator[Item]:
    """Yield Firefox's bookmarks, then the visited pages, latest first."""
    contents = _read_copy(path)
    for bookmark in contents.bookmarks:
        for item in link_items(file.name, bookmark):
            if not (
                isinstance(item, RecordItem) and (item.record.saved or "") < (file.since or "")
            ):
                yield item
    history = History(file)
    for url, title, time, is_redirect in contents.visits:
        visit = Link(url=_text(url), title=_text(title), saved=_text(time))
        yield from history.items(file.name, visit, is_redirect=bool(is_redirect))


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
            return _Contents(visits, _firefox_bookmarks(database))
        if "history_items" in names:
            return _Contents(database.execute(_SAFARI_VISITS).fetchall(), [])
        if "urls" in names:
            return _Contents(_visits(database, "urls", "last_visit_time", _CHROMIUM_REDIRECTS), [])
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
            is_redirect = page.get("id") in redirects or page.get("hidden")
            visits.append((page.get("url"), page.get("title"), time, is_redirect))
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
