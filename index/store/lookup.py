"""Finding a page by any of its addresses, and remembering those that were removed."""

import hashlib
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from genrebase.addresses import exact_key, near_key, url_key
from index.errors import NoSuchPageError
from index.store import copies, pages
from index.store.pages import PageRow


class Alias(NamedTuple):
    """Another address of a page: one that held the same, or where its shown copy redirected to."""

    key: str
    family: str
    is_redirect: bool


def nearest(db: sqlite3.Connection, url: str, *, loosely: bool = True) -> list[PageRow]:
    """Return the pages that an address may mean: those that it comes closest to.

    An anchor may differ and, if `loosely`, so may the scheme, `www.` and a last slash.
    """
    key = exact_key(url)
    if page := pages.find(db, key):
        return [page]
    if not (known := addresses_in(db, near_key(key))):
        return []
    unanchored = url_key(key)
    ids = (
        [page_id for other, page_id in known if other == key]
        or [page_id for other, page_id in known if other == unanchored]
        or [page_id for other, page_id in known if url_key(other) == unanchored]
        or [page_id for _, page_id in known if loosely]
    )
    return pages.read(db, list(dict.fromkeys(ids)))


def locate(db: sqlite3.Connection, url: str) -> PageRow | None:
    """Return the page that an address most likely means."""
    return next(iter(nearest(db, url)), None)


def require(db: sqlite3.Connection, url: str, copy_id: int | None = None) -> PageRow:
    """Return the page at an address, or raise if there is none or it lacks this copy."""
    if (page := locate(db, url)) is None:
        raise NoSuchPageError("No page is saved under that address.")
    if copy_id is not None and copy_id not in [copy.id for copy in copies.of_page(db, page.id)]:
        raise NoSuchPageError("This page has no such copy.")
    return page


def addresses_in(db: sqlite3.Connection, family: str) -> list[tuple[str, int]]:
    """Return the keys and then the aliases that are in a family, each with its page's id."""
    return db.execute(
        "SELECT key, id FROM pages WHERE family = :family"
        " UNION ALL SELECT key, page FROM aliases WHERE family = :family",
        {"family": family},
    ).fetchall()


def aliases(db: sqlite3.Connection, page_id: int) -> list[Alias]:
    query = "SELECT key, family, is_redirect FROM aliases WHERE page = ? ORDER BY key"
    return list(map(Alias._make, db.execute(query, [page_id])))


def add_alias(
    db: sqlite3.Connection, page: PageRow, key: str, *, is_redirect: bool = False
) -> bool:
    """Give a page another address, and say whether that is new."""
    row = [page.id, key, near_key(key), is_redirect]
    query = "INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, ?)"
    return key != page.key and db.execute(query, row).rowcount > 0


def set_redirect(db: sqlite3.Connection, page: PageRow, key: str | None) -> None:
    db.execute("DELETE FROM aliases WHERE page = ? AND is_redirect", [page.id])
    if key:
        add_alias(db, page, key, is_redirect=True)


def family_hash(family: str) -> str:
    return hashlib.sha256(family.encode()).hexdigest()


def forget(db: sqlite3.Connection, hashes: Iterable[str]) -> bool:
    """Remember these hashes as those of removed pages, and say whether any is new."""
    query = "INSERT OR IGNORE INTO forgotten VALUES (?)"
    return db.executemany(query, zip(hashes)).rowcount > 0


def unforget(db: sqlite3.Connection, family: str) -> None:
    db.execute("DELETE FROM forgotten WHERE hash = ?", [family_hash(family)])


def is_forgotten(db: sqlite3.Connection, family: str) -> bool:
    query = "SELECT 1 FROM forgotten WHERE hash = ?"
    return db.execute(query, [family_hash(family)]).fetchone() is not None


def forgotten_hashes(db: sqlite3.Connection) -> list[str]:
    return [value for (value,) in db.execute("SELECT hash FROM forgotten ORDER BY hash")]
