"""The store's record of the index: which segments are trusted, and which pages each holds.

Their folder and its locks are here too, so that erasing a page needs neither Whoosh nor NumPy.
"""

import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from index.store import pages
from index.store.database import Database

# A long page counts as several.
_WEIGHT = "(1 + characters / 40000)"
_EXISTS = "SELECT 1 FROM pages WHERE id = ?"


class Member(NamedTuple):
    """A page in a segment or in the backlog."""

    id: int
    key: str
    weight: int


def checksums(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT name, checksum FROM segments"))


def backlog(db: sqlite3.Connection) -> int:
    """Return the weight of the pages that are in no segment."""
    query = f"SELECT total({_WEIGHT}) FROM pages WHERE segment IS NULL"
    return int(db.execute(query).fetchone()[0])


def members(db: sqlite3.Connection, name: str | None, limit: int) -> list[Member]:
    """Return the oldest pages of a segment or, for None, of the backlog."""
    query = f"SELECT id, key, {_WEIGHT} FROM pages WHERE segment IS ? ORDER BY id LIMIT ?"
    return list(map(Member._make, db.execute(query, [name, limit])))


def weights(db: sqlite3.Connection) -> list[tuple[str, int]]:
    """Return each segment with the weight of the pages that it still holds, lightest first."""
    return db.execute(
        f"SELECT name, coalesce(sum({_WEIGHT}), 0) AS weight"
        " FROM segments LEFT JOIN pages ON segment = name GROUP BY name ORDER BY weight"
    ).fetchall()


def add(db: sqlite3.Connection, name: str, checksum: int, members: list[Member]) -> bool:
    """Put a new segment on record, unless it holds the words of a page that was just removed."""
    replaced = [page.key for page in members if not db.execute(_EXISTS, [page.id]).fetchone()]
    if any(pages.find(db, key) is None for key in replaced):
        return False
    db.execute("INSERT INTO segments VALUES (?, ?)", [name, checksum])
    db.executemany("INSERT INTO superseded VALUES (?, ?)", [(key, name) for key in replaced])
    db.executemany("UPDATE pages SET segment = ? WHERE id = ?", [(name, m.id) for m in members])
    return True


def discard(db: sqlite3.Connection, names: Iterable[str]) -> None:
    """Take segments off the record, which puts their pages back in the backlog."""
    db.executemany("DELETE FROM segments WHERE name = ?", [(name,) for name in names])


def folder(database: Database) -> Path:
    return database.folder / "index"


def lock(database: Database, name: str) -> FileLock:
    return FileLock(database.folder / f"{name}.lock", mode=0o600, thread_local=False)


def sweep(database: Database) -> bool:
    """Delete the discarded segments, and say if all are gone. A busy writer does so later."""
    with database.plain_errors(), suppress(Timeout), lock(database, "index").acquire(1):
        return sweep_while_locked(database)
    return False


def sweep_while_locked(database: Database) -> bool:
    with database.reading() as db:
        trusted = checksums(db)
    found = folder(database).glob("segment-" + "[0-9a-f]" * 16)
    litter = [path for path in found if path.name not in trusted]
    for path in litter:
        # Windows keeps a file that another process has open; a later sweep gets it.
        shutil.rmtree(path, ignore_errors=True)
    return not any(path.exists() for path in litter)
