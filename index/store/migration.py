"""Bringing a store of format 1 to format 2, inside one transaction."""

import json
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime

from genrebase.addresses import clean_url, exact_key, url_key
from genrebase.dates import iso_date
from index.entries import Details, PageCorrection, SiteCorrection
from index.errors import DamagedPageError
from index.store import copies, corrections, pages
from index.store.copies import Copy

# Children come before their parents, for dropping.
_TABLES = ("superseded", "taggings", "contents", "corrections", "pages", "segments", "state")


def set_aside_format_1(db: sqlite3.Connection) -> None:
    """Free the names that the new schema needs."""
    for index in ("pages_by_site", "pages_by_revision", "pages_by_segment"):
        db.execute(f"DROP INDEX {index}")
    for table in _TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")


def move_format_1(db: sqlite3.Connection) -> None:
    """Fill the new tables from the old. The index is left to be rebuilt."""
    new_keys = {}
    for old_id, old_key in db.execute("SELECT id, key FROM old_pages ORDER BY id").fetchall():
        new_keys[old_key] = _move_page(db, old_id)
    for kind, target, names in db.execute("SELECT * FROM old_corrections").fetchall():
        genres = tuple(json.loads(names))
        if kind == "site":
            corrections.put(db, SiteCorrection(target, genres))
        else:
            corrections.extend(db, PageCorrection(new_keys.get(target) or url_key(target), genres))
    for table in _TABLES:
        db.execute(f"DROP TABLE old_{table}")


def _move_page(db: sqlite3.Connection, old_id: int) -> str:
    """Move one page, and return its new key: format 1 left out routes, and kept `msockid`."""
    key, has_copy, digest, characters, saved_at, text, record = db.execute(
        "SELECT key, has_copy, digest, characters, saved_at, text, record"
        " FROM old_pages LEFT JOIN old_contents ON page = id WHERE id = ?",
        [old_id],
    ).fetchone()
    # Deleting as it goes lets the new rows take the old ones' place in the file.
    db.execute("DELETE FROM old_contents WHERE page = ?", [old_id])
    saved = iso_date(datetime.fromtimestamp(saved_at, UTC))
    copy = Copy(copies.add_contents(db, text, record), digest, saved if has_copy else "", False)
    url, record_id = (None, key[3:]) if key.startswith("id:") else (key, None)
    with suppress(DamagedPageError):
        fields = copies.unpack(db, "record", copy.id)
        url, record_id = fields.get("url"), fields.get("id")
    url = url and clean_url(url)
    key = exact_key(url or "") or key
    if pages.find(db, key):  # It stays a page of its own until its content has been compared.
        key = url = f"{url_key(key)}#{old_id}"
    shown = pages.Shown(copy.id, has_copy, record_id, None, characters)
    page_id = pages.add(db, key, url, shown, Details(None, None, (), saved))
    copies.add(db, page_id, copy)
    # Under a name that no model has, the old tags stand in while each page is gone over again,
    # which finds its language and its twins.
    db.execute(
        "INSERT INTO taggings SELECT ?, 'format 1 ' || model,"
        " CASE WHEN json_valid(tagging) THEN json_remove(tagging, '$.id', '$.url') ELSE '' END"
        " FROM old_taggings WHERE page = ? ORDER BY rowid",
        [page_id, old_id],
    )
    return key
