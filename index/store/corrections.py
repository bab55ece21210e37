"""The user's corrections and answers in the store. An older one never replaces a newer."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from genrebase.addresses import AddressError, exact_key, site_scope
from genrebase.dates import iso_date
from genretagger.corrections import Answer, Correction, Judgement, Kind, correction_of, place_of
from genretagger.records import MAX_FIELD_CHARS
from index.entries import Outcome
from index.store import pages

_SELECT = "SELECT kind, address, genre, value, date FROM judgements"
_ONE = "WHERE kind = ? AND address = ? AND genre = ?"


def address_of(kind: Kind, typed: str) -> str:
    """Return a page's address or a site as it is stored, or raise if it is none."""
    address = exact_key(typed) if kind == "page" else str(site_scope(typed))
    # Percent-encoding can make a key twelve times as long as its URL.
    if not address or len(address) > 12 * MAX_FIELD_CHARS["url"]:
        raise AddressError(f"{typed[:80]!r} is not the address of a {kind}.")
    return address


def get(db: sqlite3.Connection, kind: Kind, address: str, genre: str = "") -> Judgement | None:
    """Return the answer on a genre or, without one, the correction."""
    row = db.execute(f"{_SELECT} {_ONE}", [kind, address, genre]).fetchone()
    return row and _judgement(row)


def put(db: sqlite3.Connection, judgement: Judgement, *, is_live: bool = False) -> Outcome | None:
    """Store a judgement, unless a newer one differs from it: then return None.

    One that `is_live` is made this moment. One without a date is older than any that has one.
    """
    kind, address = judgement.kind, judgement.address
    genre = judgement.genre if isinstance(judgement, Answer) else ""
    earlier = get(db, kind, address, genre)
    if is_live:
        judgement = replace(judgement, date=_now_or_after(earlier.date if earlier else ""))
    elif earlier and earlier.date and earlier.date >= judgement.date:
        return "unchanged" if earlier == judgement else None
    value = judgement.belongs if isinstance(judgement, Answer) else judgement.genres
    row = [kind, address, genre, json.dumps(value), judgement.date, place_of(kind, address)]
    db.execute("REPLACE INTO judgements VALUES (?, ?, ?, ?, ?, ?)", row)
    if earlier == judgement:
        return "unchanged"
    _mark_changed(db, kind, address)
    return "updated" if earlier else "added"


def delete(db: sqlite3.Connection, kind: Kind, address: str, genre: str = "") -> bool:
    """Drop the answer on a genre or, without one, the correction. Say whether there was one."""
    _mark_changed(db, kind, address)
    return db.execute(f"DELETE FROM judgements {_ONE}", [kind, address, genre]).rowcount > 0


def every(db: sqlite3.Connection) -> list[Correction]:
    """Return the pages' corrections and then the sites', each in alphabetical order."""
    rows = db.execute(f"{_SELECT} WHERE genre = '' ORDER BY kind, address")
    return list(map(_judgement, rows))


def answers(db: sqlite3.Connection, genre: str | None = None) -> list[Answer]:
    """Return the answers on one genre or on all, the latest first."""
    rows = db.execute(
        f"{_SELECT} WHERE genre != '' AND genre = coalesce(?, genre)"
        " ORDER BY date DESC, rowid DESC",
        [genre],
    )
    return list(map(_judgement, rows))


def around(
    db: sqlite3.Connection, near_keys: Iterable[str], sites: Iterable[str | None]
) -> list[Judgement]:
    """Return all the judgements that may apply to pages with these near keys, on these sites."""
    places = set(near_keys)
    for site in filter(None, set(sites)):
        places.update(site.split(".", depth)[-1] for depth in range(site.count(".") + 1))
    query = f"{_SELECT} WHERE place IN (SELECT value FROM json_each(?)) ORDER BY address"
    return list(map(_judgement, db.execute(query, [json.dumps(list(places))])))


def _judgement(row: tuple[Any, ...]) -> Any:
    kind, address, genre, value, date = row
    if genre:
        return Answer(kind, address, genre, json.loads(value), date)
    return correction_of(kind, address, json.loads(value), date)


def _now_or_after(earlier: str) -> str:
    """Dates count whole seconds and clocks go wrong, but a change must be newer than what was."""
    now = iso_date(datetime.now(UTC))
    if earlier < now or earlier.startswith("9999"):
        return now
    return iso_date(datetime.fromisoformat(earlier) + timedelta(seconds=1))


def _mark_changed(db: sqlite3.Connection, kind: Kind, address: str) -> None:
    condition = "key = :key" if kind == "page" else pages.IN_SITE
    pages.mark_changed(db, condition, key=address, site=place_of(kind, address))
