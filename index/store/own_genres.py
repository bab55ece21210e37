"""The user's own genres in the store, and the profiles of the copies that they judge.

Profiles can all be made again. What a genre learns from them is not stored.
"""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from genretagger.corrections import split
from genretagger.genres import Genre, GenreList, own_genre, with_own_genres
from index.errors import DamagedPageError, NoSuchGenreError, OwnGenreError
from index.store import copies, corrections, pages
from index.store.copies import Texts

MAX_GENRES = 30

_HAS_PROFILE = "EXISTS (SELECT 1 FROM profiles WHERE copy = pages.copy AND version = :version)"


def every(db: sqlite3.Connection) -> tuple[Genre, ...]:
    rows = db.execute("SELECT name, learns FROM own_genres ORDER BY name")
    return tuple(own_genre(name, learns=bool(learns)) for name, learns in rows)


def any_learns(db: sqlite3.Connection) -> bool:
    return any(genre.learns for genre in every(db))


def beside(db: sqlite3.Connection, genres: GenreList) -> GenreList:
    """Return a model's genres with the user's own."""
    return with_own_genres(genres, every(db))


def find(db: sqlite3.Connection, typed: str) -> Genre | None:
    return GenreList((), every(db)).called(typed)


def require(db: sqlite3.Connection, typed: str) -> Genre:
    if (genre := find(db, typed)) is None:
        names = ", ".join(each.name for each in every(db))
        yours = f"yours are {names}" if names else "you have none yet"
        raise NoSuchGenreError(f"There is no genre {typed[:60]!r} of your own; {yours}.")
    return genre


def put(db: sqlite3.Connection, genre: Genre) -> None:
    """Add or change a genre. A correction that was imported with its name becomes a yes."""
    db.execute("REPLACE INTO own_genres VALUES (?, ?)", [genre.name, genre.learns])
    if len(every(db)) > MAX_GENRES:
        raise OwnGenreError(f"A library holds at most {MAX_GENRES} genres of your own.")
    for correction in corrections.every(db):
        if genre.name in correction.genres:
            corrections.delete(db, correction.kind, correction.address)
            for judgement in split(correction, [genre.name]):
                corrections.put(db, judgement)
    if not any_learns(db):
        clear_profiles(db)


def delete(db: sqlite3.Connection, name: str) -> None:
    db.execute("DELETE FROM judgements WHERE genre = ?", [name])
    db.execute("DELETE FROM own_genres WHERE name = ?", [name])
    if not any_learns(db):
        clear_profiles(db)


def shown_copies(db: sqlite3.Connection, keys: Iterable[str]) -> dict[str, int]:
    """Return the shown copy of each of these pages that is saved."""
    query = "SELECT key, copy FROM pages WHERE key IN (SELECT value FROM json_each(?))"
    return dict(db.execute(query, [json.dumps(list(keys))]))


def sample(db: sqlite3.Connection, size: int) -> list[int]:
    """Return some shown copies, chosen by their digests, so that every process has the same.

    They are among the oldest, counted to three binary digits, so that few new pages change them.
    """
    count = pages.count(db)
    dropped = max(count.bit_length() - 3, 0)
    rows = db.execute(
        "SELECT id FROM (SELECT copy FROM pages ORDER BY copy LIMIT ?) JOIN copies ON id = copy"
        " ORDER BY digest, id LIMIT ?",
        [count >> dropped << dropped, size],
    )
    return [copy_id for (copy_id,) in rows]


def text_to_profile(db: sqlite3.Connection, copy_id: int) -> tuple[str | None, Texts] | None:
    """Return a copy's address and texts, unless it is no longer shown."""
    query = "SELECT url FROM copies JOIN pages ON pages.id = page WHERE copies.id = ? AND copy = ?"
    if (row := db.execute(query, [copy_id, copy_id]).fetchone()) is None:
        return None
    with suppress(DamagedPageError):
        return row[0], copies.read_text(db, copy_id)
    return row[0], Texts("", "", "")


def put_profiles(db: sqlite3.Connection, version: str, profiles: dict[int, bytes]) -> None:
    """Store the profiles of those copies that have not been removed meanwhile."""
    if db.execute("SELECT version FROM profiles LIMIT 1").fetchone() not in (None, (version,)):
        clear_profiles(db)
    for copy_id, profile in profiles.items():
        query = "INSERT OR IGNORE INTO profiles SELECT id, ?, ? FROM copies WHERE id = ?"
        db.execute(query, [version, profile, copy_id])
        pages.mark_changed(db, "id = (SELECT page FROM copies WHERE id = :copy)", copy=copy_id)


def clear_profiles(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM profiles")


def profiles(db: sqlite3.Connection, version: str, copy_ids: Iterable[int]) -> dict[int, bytes]:
    """Return the profiles of those of these copies that have one."""
    rows = db.execute(
        "SELECT copy, profile FROM profiles"
        " WHERE copy IN (SELECT value FROM json_each(?)) AND version = ?",
        [json.dumps(list(copy_ids)), version],
    )
    return {copy_id: profile or b"" for copy_id, profile in rows}


def unprofiled(db: sqlite3.Connection, version: str) -> list[int]:
    """Return the shown copies that have no profile, latest first."""
    query = f"SELECT copy FROM pages WHERE NOT {_HAS_PROFILE} ORDER BY id DESC"
    return [copy_id for (copy_id,) in db.execute(query, {"version": version})]


def profiled(db: sqlite3.Connection, version: str, limit: int) -> dict[int, str]:
    """Return the latest shown copies that have a profile, each with its page's key."""
    query = f"SELECT copy, key FROM pages WHERE {_HAS_PROFILE} ORDER BY id DESC LIMIT :limit"
    return dict(db.execute(query, {"version": version, "limit": limit}))
