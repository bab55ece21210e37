"""Bringing a store of an earlier format up to date, inside one transaction.

The old tables are renamed, the new ones are made and filled from them, and the old are dropped.
The index is left to be rebuilt.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from genrebase.addresses import clean_url, exact_key, url_key
from genrebase.dates import iso_date
from genretagger.corrections import Answer, Correction, Judgement, Kind, correction_of, split
from genretagger.records import Record
from index.entries import Details
from index.errors import DamagedPageError
from index.store import copies, corrections, pages
from index.store.copies import Copy, Provenance, Texts


def set_aside(db: sqlite3.Connection, old_format: int) -> None:
    """Free the names that the new schema needs."""
    for kind, name in db.execute("SELECT type, name FROM sqlite_master WHERE sql > ''").fetchall():
        if kind != "table":
            db.execute(f"DROP {kind} {name}")
    for table in _tables(db, "*"):
        if (table, old_format) != ("contents", 2):
            db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")


def move(db: sqlite3.Connection, old_format: int) -> None:
    """Fill the new tables from those that were set aside, and drop those."""
    now = iso_date(datetime.now(UTC))
    for judgement in (_move_format_1 if old_format == 1 else _move_format_2)(db, now):
        corrections.put(db, judgement)
    for table in _tables(db, "old_*"):
        db.execute(f"DROP TABLE {table}")


def overlay_format_2(db: sqlite3.Connection) -> None:
    """Let a read-only connection learn own genres from a store of format 2, which stays as it is.

    Temporary tables hide those of the same name. Profiles are left to be made again.
    """
    db.execute("CREATE TEMP TABLE profiles (copy, version, profile)")
    db.execute("CREATE TEMP TABLE judgements (kind, address, genre, value, date)")
    for each in _judgements_of_format_2(db, "", ""):
        if isinstance(each, Answer):
            row = [each.kind, each.address, each.genre, json.dumps(each.belongs)]
            db.execute("INSERT INTO judgements VALUES (?, ?, ?, ?, '')", row)


def _move_format_2(db: sqlite3.Connection, now: str) -> list[Judgement]:
    for table in ("own_genres", "lenses", "forgotten"):
        db.execute(f"INSERT INTO {table} SELECT * FROM old_{table}")
    db.execute(
        "UPDATE state SET (revision, removed_at) = (SELECT revision, removed_at FROM old_state)"
    )
    rows = db.execute(
        "SELECT id, key, url, copy, has_copy, record_id, language, dismissed, dead,"
        " user_title, note, tags, saved FROM old_pages ORDER BY id"
    )
    for old_id, key, url, shown_id, has_copy, record_id, language, dismissed, dead, *own in rows:
        query = "SELECT id, digest, captured, hollow FROM old_copies WHERE page = ?"
        found = {row[0]: _measure(db, key, has_copy, *row) for row in db.execute(query, [old_id])}
        _, (_, redirect, fingerprint) = found[shown_id]
        shown = pages.Shown(
            shown_id, has_copy, json.loads(record_id), language, redirect, fingerprint
        )
        title, note, tags, saved = own
        page_id = pages.add(db, key, url, shown, Details(title, note, json.loads(tags), saved))
        for copy, _ in found.values():
            copies.add(db, page_id, copy)
        pages.dismiss(db, page_id, json.loads(dismissed))
        pages.set_dead(db, page_id, dead)
        merged = db.execute(
            "SELECT key FROM old_aliases WHERE page = ? AND NOT is_redirect", [old_id]
        )
        pages.add_former_keys(db, page_id, [alias for (alias,) in merged])
        db.execute(
            "INSERT INTO taggings SELECT ?, model, tagging FROM old_taggings WHERE page = ?"
            " ORDER BY rowid",
            [page_id, old_id],
        )
    return _judgements_of_format_2(db, "old_", now)


def _judgements_of_format_2(db: sqlite3.Connection, prefix: str, date: str) -> list[Judgement]:
    """There a correction named own genres too, and had the last word over an answer."""
    own = [name for (name,) in db.execute(f"SELECT name FROM {prefix}own_genres")]
    corrected = list(_corrections(db, f"{prefix}corrections", date))
    genres_of = {each.address: each.genres for each in corrected if each.kind == "page"}
    found: list[Judgement] = []
    for key, genre, belongs in db.execute(
        f"SELECT key, genre, belongs FROM {prefix}answers AS answers"
        f" JOIN {prefix}pages ON id = page ORDER BY answers.rowid"
    ):
        if genre not in genres_of.get(key, ()):
            found.append(Answer("page", key, genre, bool(belongs) and key not in genres_of, date))
    return found + [judgement for each in corrected for judgement in split(each, own)]


def _move_format_1(db: sqlite3.Connection, now: str) -> list[Judgement]:
    rows = db.execute("SELECT id, key FROM old_pages ORDER BY id").fetchall()
    new_keys = {old_key: _move_page_of_format_1(db, old_id) for old_id, old_key in rows}
    found: dict[tuple[Kind, str], dict[str, None]] = {}
    for each in _corrections(db, "old_corrections", now):
        address = each.address
        if each.kind == "page":
            address = new_keys.get(address) or url_key(address)
        found.setdefault((each.kind, address), {}).update(dict.fromkeys(each.genres))
    return [correction_of(kind, address, genres, now) for (kind, address), genres in found.items()]


def _move_page_of_format_1(db: sqlite3.Connection, old_id: int) -> str:
    """Move one page, and return its new key: format 1 left out fragments, and kept `msockid`."""
    key, has_copy, digest, saved_at, text, record = db.execute(
        "SELECT key, has_copy, digest, saved_at, text, record"
        " FROM old_pages LEFT JOIN old_contents ON page = id WHERE id = ?",
        [old_id],
    ).fetchone()
    # Deleting as it goes lets the new rows take the old ones' place in the file.
    db.execute("DELETE FROM old_contents WHERE page = ?", [old_id])
    copy_id = copies.add_contents(db, text, record)
    stored = Record(id=key[3:]) if key.startswith("id:") else Record(url=key)
    with suppress(DamagedPageError):
        stored = copies.read_record(db, copy_id)
    url = stored.url and clean_url(stored.url)
    key = exact_key(url or "") or key
    if pages.find(db, key):  # The two differed only in `msockid`, and both are kept.
        key = url = f"{url_key(key)}#{old_id}"
    saved = iso_date(datetime.fromtimestamp(saved_at, UTC))
    copy, provenance = _measure(
        db, key, has_copy, copy_id, digest, saved if has_copy else "", False
    )
    shown = pages.Shown(copy_id, has_copy, stored.id, None, None, provenance.fingerprint)
    page_id = pages.add(db, key, url, shown, Details(None, None, (), saved))
    copies.add(db, page_id, copy)
    # Under a name that no model has, the old tags stand in while each page is gone over again,
    # which finds its language.
    db.execute(
        "INSERT INTO taggings SELECT ?, 'format 1 ' || model,"
        " CASE WHEN json_valid(tagging) THEN json_remove(tagging, '$.id', '$.url') ELSE '' END"
        " FROM old_taggings WHERE page = ? ORDER BY rowid",
        [page_id, old_id],
    )
    return key


def _measure(
    db: sqlite3.Connection,
    key: str,
    has_copy: bool,
    copy_id: int,
    digest: bytes,
    captured: str,
    is_placeholder: bool,
) -> tuple[Copy, Provenance]:
    """Work out from a copy's contents what earlier formats did not store."""
    texts, final_url = Texts(key, "", ""), None
    with suppress(DamagedPageError):
        texts = copies.read_text(db, copy_id)
        final_url = copies.read_record(db, copy_id).final_url
    provenance = Provenance.of(key, final_url, texts, is_real=has_copy and not is_placeholder)
    characters = sum(map(len, texts))
    return Copy(
        copy_id, digest, captured, is_placeholder, provenance.is_redirected, characters
    ), provenance


def _corrections(db: sqlite3.Connection, table: str, date: str) -> Iterator[Correction]:
    for kind, address, names in db.execute(f"SELECT kind, target, genres FROM {table}").fetchall():
        yield correction_of(kind, address, json.loads(names), date)


def _tables(db: sqlite3.Connection, pattern: str) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB ?"
    return [name for (name,) in db.execute(query, [pattern]) if not name.startswith("sqlite_")]
