"""The profiles of shown copies, by which own genres judge them. All can be made again."""

import json
import sqlite3
from collections.abc import Iterable

_HAS_PROFILES = "EXISTS (SELECT 1 FROM profiles WHERE copy = pages.copy AND version = :version)"


def put(db: sqlite3.Connection, version: str, copy_id: int, profile: bytes) -> None:
    """Store a copy's profile, unless it has been removed meanwhile."""
    if db.execute("SELECT version FROM profiles LIMIT 1").fetchone() not in (None, (version,)):
        clear(db)
    db.execute(
        "INSERT OR IGNORE INTO profiles SELECT id, ?, ?, NULL FROM copies WHERE id = ?",
        [version, profile, copy_id],
    )
    db.execute(
        "UPDATE pages SET revision = (SELECT revision FROM state)"
        " WHERE id = (SELECT page FROM copies WHERE id = ?)",
        [copy_id],
    )


def clear(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM profiles")


def read(db: sqlite3.Connection, version: str, copy_ids: Iterable[int]) -> dict[int, bytes]:
    """Return the profiles of those of these copies that have been read."""
    rows = db.execute(
        "SELECT copy, page FROM profiles"
        " WHERE copy IN (SELECT value FROM json_each(?)) AND version = ?",
        [json.dumps(list(copy_ids)), version],
    )
    return {copy_id: profile or b"" for copy_id, profile in rows}


def lacking(db: sqlite3.Connection, version: str) -> list[int]:
    """Return the shown copies that have not been read, latest first."""
    query = f"SELECT copy FROM pages WHERE NOT {_HAS_PROFILES} ORDER BY id DESC"
    return [copy_id for (copy_id,) in db.execute(query, {"version": version})]


def latest(db: sqlite3.Connection, version: str, limit: int) -> list[tuple[int, int]]:
    """Return the latest pages that have been read, each with its shown copy."""
    query = f"SELECT id, copy FROM pages WHERE {_HAS_PROFILES} ORDER BY id DESC LIMIT :limit"
    return db.execute(query, {"version": version, "limit": limit}).fetchall()


def sample(db: sqlite3.Connection, among_oldest: int, size: int) -> list[int]:
    """Return some shown copies, chosen by their digests, so that every process has the same."""
    rows = db.execute(
        "SELECT id FROM (SELECT copy FROM pages ORDER BY copy LIMIT ?) JOIN copies ON id = copy"
        " ORDER BY digest, id LIMIT ?",
        [among_oldest, size],
    )
    return [copy_id for (copy_id,) in rows]


def page_showing(db: sqlite3.Connection, copy_id: int) -> int | None:
    row = db.execute("SELECT page FROM copies WHERE id = ?", [copy_id]).fetchone()
    return row and row[0]
