"""Pages in the store: reading, writing and removing their rows."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from genrebase.addresses import near_key, site_of
from genretagger.records import Record
from index.entries import Details
from index.errors import DamagedPageError
from index.store import copies
from index.store.copies import Texts

IN_SITE = "(site = :site OR substr(site, -length(:site) - 1) = '.' || :site)"

_SELECT = (
    "SELECT id, key, family, url, site, copy, language, has_copy, dead, record_id,"
    " user_title, note, tags, saved FROM pages"
)
_REVISION = "(SELECT revision FROM state)"


class PageRow(NamedTuple):
    """A stored page. `copy` is the one that is shown, and `record_id` the `id` that it came with.

    A page that has no copy is a bookmark. A `dead` one's address led nowhere when last tried.
    """

    id: int
    key: str
    family: str
    url: str | None
    site: str | None
    copy: int
    language: str | None
    has_copy: bool
    dead: bool
    record_id: str | int | None
    details: Details


class Shown(NamedTuple):
    """What a page's row says of the copy that is shown."""

    copy: int
    has_copy: bool
    record_id: str | int | None
    language: str | None
    characters: int


def add(db: sqlite3.Connection, key: str, url: str | None, shown: Shown, details: Details) -> int:
    """Write a new page, and return its id."""
    address = {"key": key, "family": near_key(key), "url": url, "site": site_of(key)}
    page_id = _next_id(db)
    row = {"id": page_id} | address | _columns(shown) | _columns(details)
    db.execute(
        f"INSERT INTO pages (revision, {', '.join(row)}) VALUES ({_REVISION}{', ?' * len(row)})",
        list(row.values()),
    )
    return page_id


def update(db: sqlite3.Connection, page: PageRow, change: Shown | Details) -> PageRow:
    """Change what is searched of a page, which gives it a new id and puts it in the backlog."""
    _supersede(db, page, page)
    page_id = _next_id(db)
    _set(db, page.id, {"id": page_id, "segment": None} | _columns(change))
    return read(db, [page_id])[0]


def set_dead(db: sqlite3.Connection, page_id: int, dead: bool) -> None:
    _set(db, page_id, {"dead": dead})


def dismissed(db: sqlite3.Connection, page_id: int) -> set[str]:
    """Return the hashes of the details that the user has edited out."""
    [hashes] = db.execute("SELECT dismissed FROM pages WHERE id = ?", [page_id]).fetchone()
    return set(json.loads(hashes))


def dismiss(db: sqlite3.Connection, page_id: int, hashes: Iterable[str]) -> None:
    _set(db, page_id, {"dismissed": json.dumps(sorted(dismissed(db, page_id).union(hashes)))})


def retire(db: sqlite3.Connection, page: PageRow, heir: PageRow) -> None:
    """Delete a page that has become part of another, whose removal must then reach its words."""
    _supersede(db, page, heir)
    db.execute("UPDATE OR REPLACE superseded SET key = ? WHERE key = ?", [heir.key, page.key])
    db.execute("DELETE FROM pages WHERE id = ?", [page.id])


def remove(db: sqlite3.Connection, key: str) -> None:
    """Delete a page with all its copies, and discard every segment that holds its words."""
    db.execute(
        "DELETE FROM segments WHERE name IN (SELECT segment FROM pages WHERE key = :key"
        " UNION SELECT segment FROM superseded WHERE key = :key)",
        {"key": key},
    )
    db.execute("DELETE FROM pages WHERE key = ?", [key])
    db.execute("UPDATE state SET removed_at = revision")


def find(db: sqlite3.Connection, key: str) -> PageRow | None:
    """Return the page with exactly this key. `lookup.locate` finds one by any address."""
    row = db.execute(f"{_SELECT} WHERE key = ?", [key]).fetchone()
    return row and _page_row(row)


def read(db: sqlite3.Connection, ids: Sequence[int]) -> list[PageRow]:
    """Return the pages in the order of `ids`, leaving out those that are gone."""
    rows = db.execute(f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(ids)])
    found = {row[0]: _page_row(row) for row in rows}
    return [found[page_id] for page_id in ids if page_id in found]


def key_of(db: sqlite3.Connection, page_id: int) -> str | None:
    """Return a page's key, or None if this version of it is gone."""
    row = db.execute("SELECT key FROM pages WHERE id = ?", [page_id]).fetchone()
    return row and row[0]


def keys(db: sqlite3.Connection) -> list[str]:
    return [key for (key,) in db.execute("SELECT key FROM pages ORDER BY id")]


def keys_in_site(db: sqlite3.Connection, site: str) -> list[str]:
    """Return the keys of the pages whose site is `site` or ends in it."""
    return [key for (key,) in db.execute(f"SELECT key FROM pages WHERE {IN_SITE}", {"site": site})]


def ids(db: sqlite3.Connection, *, changed_after: int = -1) -> list[int]:
    """Return the pages' ids, in ascending order."""
    rows = db.execute("SELECT id FROM pages WHERE revision > ?", [changed_after])
    return sorted(page_id for (page_id,) in rows)


def revision(db: sqlite3.Connection) -> int:
    return db.execute("SELECT revision FROM state").fetchone()[0]


def count(db: sqlite3.Connection) -> int:
    return db.execute("SELECT count(*) FROM pages").fetchone()[0]


def totals(db: sqlite3.Connection) -> tuple[int, int, int]:
    """Count the pages, the bookmarks among them, and their sites."""
    query = "SELECT count(*), count(*) FILTER (WHERE NOT has_copy), count(DISTINCT site) FROM pages"
    return db.execute(query).fetchone()


def read_text(db: sqlite3.Connection, page_id: int) -> Texts:
    """Return what is searched of a page's shown copy: nothing, if it is gone or damaged."""
    if row := db.execute("SELECT copy FROM pages WHERE id = ?", [page_id]).fetchone():
        with suppress(DamagedPageError):
            return copies.read_text(db, row[0])
    return Texts("", "", "")


def read_record(db: sqlite3.Connection, page: PageRow, copy_id: int | None = None) -> Record:
    """Return the shown copy, or another, under the page's address."""
    return replace(copies.read_record(db, copy_id or page.copy), url=page.url)


def _page_row(row: tuple[Any, ...]) -> PageRow:
    has_copy, dead, record_id, user_title, note, tags, saved = row[7:]
    details = Details(user_title, note, tuple(json.loads(tags)), saved)
    return PageRow._make([*row[:7], bool(has_copy), bool(dead), json.loads(record_id), details])


def _columns(values: Shown | Details) -> dict[str, Any]:
    return {
        name: json.dumps(value) if name in ("record_id", "tags") else value
        for name, value in values._asdict().items()
    }


def _set(db: sqlite3.Connection, page_id: int, columns: dict[str, Any]) -> None:
    assignments = "".join(f", {name} = ?" for name in columns)
    query = f"UPDATE pages SET revision = {_REVISION}{assignments} WHERE id = ?"
    db.execute(query, [*columns.values(), page_id])


def _next_id(db: sqlite3.Connection) -> int:
    db.execute("UPDATE state SET last_page = last_page + 1")
    return db.execute("SELECT last_page FROM state").fetchone()[0]


def _supersede(db: sqlite3.Connection, page: PageRow, heir: PageRow) -> None:
    db.execute(
        "INSERT OR IGNORE INTO superseded SELECT ?, segment FROM pages"
        " WHERE id = ? AND segment IS NOT NULL",
        [heir.key, page.id],
    )
