"""Pages in the store: their rows, their tags by each model, and the addresses of removed ones.

A page is its key. Whatever writes or erases finds it by exactly that; `near` and `closest` are
only for reading.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from genrebase.addresses import Scope, exact_key, is_same_part, near_key, site_of
from genretagger.records import Record
from genretagger.tagging import Tagging
from index.entries import Details
from index.errors import DamagedPageError, NoSuchPageError, StoreError
from index.store import copies
from index.store.copies import Texts

IN_SITE = "(site = :site OR substr(site, -length(:site) - 1) = '.' || :site)"

_SELECT = (
    "SELECT id, key, near, url, site, copy, language, redirect, fingerprint, has_copy, dead,"
    " record_id, user_title, note, tags, saved FROM pages"
)
_REVISION = "(SELECT revision FROM state)"


class PageRow(NamedTuple):
    """A stored page. `copy` is the one that is shown, and `record_id` the `id` that it came with.

    A page that has no copy is a bookmark. A `dead` one's address led nowhere when last tried.
    """

    id: int
    key: str
    near: str
    url: str | None
    site: str | None
    copy: int
    language: str | None
    redirect: str | None
    fingerprint: int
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
    redirect: str | None
    fingerprint: int


def add(db: sqlite3.Connection, key: str, url: str | None, shown: Shown, details: Details) -> int:
    """Write a new page, and return its id."""
    address = {"key": key, "near": near_key(key), "url": url, "site": site_of(key)}
    page_id = _next_id(db)
    row = {"id": page_id} | address | _columns(shown) | _columns(details)
    db.execute(
        f"INSERT INTO pages (revision, {', '.join(row)}) VALUES ({_REVISION}{', ?' * len(row)})",
        list(row.values()),
    )
    return page_id


def update(db: sqlite3.Connection, page: PageRow, change: Shown | Details | None = None) -> PageRow:
    """Change what is searched of a page, which gives it a new id and has it indexed again."""
    db.execute(
        "INSERT OR IGNORE INTO superseded SELECT key, segment FROM pages"
        " WHERE id = ? AND segment IS NOT NULL",
        [page.id],
    )
    page_id = _next_id(db)
    _set(db, page.id, {"id": page_id, "segment": None} | (_columns(change) if change else {}))
    return read(db, [page_id])[0]


def mark_changed(db: sqlite3.Connection, condition: str, **values: object) -> None:
    """Have searches read again the genres of the pages that meet an SQL condition."""
    db.execute(f"UPDATE pages SET revision = {_REVISION} WHERE {condition}", values)


def set_dead(db: sqlite3.Connection, page_id: int, dead: bool) -> None:
    _set(db, page_id, {"dead": dead})


def dismissed(db: sqlite3.Connection, page_id: int) -> set[str]:
    """Return the hashes of the details that the user has edited out."""
    [hashes] = db.execute("SELECT dismissed FROM pages WHERE id = ?", [page_id]).fetchone()
    return set(json.loads(hashes))


def dismiss(db: sqlite3.Connection, page_id: int, hashes: Iterable[str]) -> None:
    _set(db, page_id, {"dismissed": json.dumps(sorted(dismissed(db, page_id).union(hashes)))})


def find(db: sqlite3.Connection, key: str) -> PageRow | None:
    row = db.execute(f"{_SELECT} WHERE key = ?", [key]).fetchone()
    return row and _page_row(row)


def require(db: sqlite3.Connection, url: str, copy_id: int | None = None) -> PageRow:
    """Return the page at exactly this address, or raise if there is none or it lacks this copy."""
    if (page := find(db, exact_key(url))) is None:
        raise not_found(db, url)
    if copy_id is not None and copy_id not in [copy.id for copy in copies.of_page(db, page.id)]:
        raise NoSuchPageError("This page has no such copy.")
    return page


def not_found(db: sqlite3.Connection, url: str) -> NoSuchPageError:
    others = [page.key for page in near(db, exact_key(url))]
    return NoSuchPageError("No page is saved under that address.", others)


def near(db: sqlite3.Connection, key: str) -> list[PageRow]:
    """Return the other pages that a key may mean, the likeliest first."""
    rows = db.execute(
        f"{_SELECT} WHERE key != :key AND (near = :near OR redirect = :near"
        " OR id IN (SELECT page FROM aliases WHERE near = :near))",
        {"key": key, "near": (place := near_key(key))},
    )
    address = key.partition("#")[0]

    def distance(page: PageRow) -> tuple[bool, bool, bool, str]:
        is_elsewhere = page.key.partition("#")[0] != address
        return not is_same_part(key, page.key), page.near != place, is_elsewhere, page.key

    return sorted(map(_page_row, rows), key=distance)


def closest(db: sqlite3.Connection, key: str) -> PageRow | None:
    """Return the page with this key, or else the near one that it most likely means."""
    if page := find(db, key):
        return page
    others = [page for page in near(db, key) if is_same_part(key, page.key)]
    # An address that several pages redirect to is a notice or a front page, and none of them.
    return others[0] if len(others) == 1 or (others and others[0].near == near_key(key)) else None


def duplicates(db: sqlite3.Connection, page: PageRow) -> list[str]:
    """Return the keys of the other pages that are shown as one hit with this one."""
    query = "SELECT key FROM pages WHERE fingerprint = ? AND id != ? ORDER BY key"
    return [key for (key,) in db.execute(query, [page.fingerprint, page.id])]


def former_keys(db: sqlite3.Connection, page_id: int) -> list[str]:
    """Return the other addresses that an earlier release merged into a page."""
    query = "SELECT key FROM aliases WHERE page = ? ORDER BY key"
    return [key for (key,) in db.execute(query, [page_id])]


def add_former_keys(db: sqlite3.Connection, page_id: int, keys: Iterable[str]) -> bool:
    """Say whether any of them is new."""
    rows = [(page_id, key, near_key(key)) for key in keys]
    return db.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", rows).rowcount > 0


def read(db: sqlite3.Connection, ids: Sequence[int]) -> list[PageRow]:
    """Return the pages in the order of `ids`, leaving out those that are gone."""
    rows = db.execute(f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(ids)])
    found = {row[0]: _page_row(row) for row in rows}
    return [found[page_id] for page_id in ids if page_id in found]


def keys(db: sqlite3.Connection, prefix: str = "") -> list[str]:
    """Return keys in the order in which their shown copies came, which an export keeps."""
    query = "SELECT key FROM pages WHERE substr(key, 1, length(:prefix)) = :prefix ORDER BY copy"
    return [key for (key,) in db.execute(query, {"prefix": prefix})]


def keys_in_scope(db: sqlite3.Connection, scope: Scope) -> list[str]:
    rows = db.execute(f"SELECT site, key FROM pages WHERE {IN_SITE}", {"site": scope.site})
    return [key for site, key in rows if scope.covers(site, key)]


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


def put_tagging(db: sqlite3.Connection, page_id: int, model: str, tagging: Tagging) -> None:
    fields = {name: value for name, value in tagging.to_json().items() if name not in ("id", "url")}
    row = [page_id, model, json.dumps(fields, separators=(",", ":"))]
    db.execute("REPLACE INTO taggings VALUES (?, ?, ?)", row)
    _set(db, page_id, {})


def clear_taggings(db: sqlite3.Connection, page_id: int) -> None:
    db.execute("DELETE FROM taggings WHERE page = ?", [page_id])


def untagged(db: sqlite3.Connection, model: str) -> list[str]:
    """Return the keys of the pages that this model has not tagged."""
    rows = db.execute(
        "SELECT key FROM pages"
        " WHERE NOT EXISTS (SELECT 1 FROM taggings WHERE page = id AND model = ?) ORDER BY id",
        [model],
    )
    return [key for (key,) in rows]


def read_taggings(
    db: sqlite3.Connection, model: str, pages: Sequence[PageRow]
) -> list[tuple[str, Tagging]]:
    """Return each page's tags by this model or else by the latest other, with that model's id."""
    rows = db.execute(
        "SELECT page, model, tagging FROM taggings WHERE page IN (SELECT value FROM json_each(?))"
        " ORDER BY model = ?, rowid",
        [json.dumps([page.id for page in pages]), model],
    )
    best = {page_id: (by, fields) for page_id, by, fields in rows}
    found = []
    for page in pages:
        try:
            by, fields = best[page.id]
            found.append((by, Tagging(id=page.record_id, url=page.url, **json.loads(fields))))
        except (KeyError, TypeError, ValueError) as error:
            raise StoreError("The stored tags are damaged; run `genresift reindex`.") from error
    return found


def remove(db: sqlite3.Connection, page: PageRow) -> None:
    """Delete all that is a page's, discard the segments with its words, and remember that."""
    add_forgotten(db, [_hashes(key)[0] for key in (page.key, *former_keys(db, page.id))])
    db.execute(
        "DELETE FROM segments WHERE name IN (SELECT segment FROM pages WHERE key = :key"
        " UNION SELECT segment FROM superseded WHERE key = :key)",
        {"key": page.key},
    )
    db.execute("DELETE FROM judgements WHERE kind = 'page' AND address = ?", [page.key])
    db.execute("DELETE FROM pages WHERE id = ?", [page.id])
    db.execute("UPDATE state SET removed_at = revision")


def is_forgotten(db: sqlite3.Connection, key: str) -> bool:
    """Say whether the page with this key was removed, and has not come back."""
    found = db.execute("SELECT 1 FROM forgotten WHERE hash IN (?, ?)", _hashes(key)).fetchone()
    return found is not None and find(db, key) is None


def unforget(db: sqlite3.Connection, key: str) -> None:
    db.execute("DELETE FROM forgotten WHERE hash IN (?, ?)", _hashes(key))


def add_forgotten(db: sqlite3.Connection, hashes: Iterable[str]) -> bool:
    """Say whether any of them is new."""
    return db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", zip(hashes)).rowcount > 0


def forgotten_hashes(db: sqlite3.Connection) -> list[str]:
    return [value for (value,) in db.execute("SELECT hash FROM forgotten ORDER BY hash")]


def _hashes(key: str) -> list[str]:
    """Return a removed page's hash, and the one by which format 2 remembered it."""
    return [hashlib.sha256(text.encode()).hexdigest() for text in (f"page {key}", near_key(key))]


def _page_row(row: tuple[Any, ...]) -> PageRow:
    has_copy, dead, record_id, user_title, note, tags, saved = row[9:]
    details = Details(user_title, note, tuple(json.loads(tags)), saved)
    return PageRow._make([*row[:9], bool(has_copy), bool(dead), json.loads(record_id), details])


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
