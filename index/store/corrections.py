"""The user's own genres for pages and sites. A page's beat its site's, which beat the model's."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Literal

from genrebase.addresses import near_key
from index.entries import Correction, PageCorrection, SiteCorrection
from index.store.pages import IN_SITE

Kind = Literal["page", "site"]
Names = tuple[str, ...]


def get(db: sqlite3.Connection, kind: Kind, target: str) -> Names | None:
    query = "SELECT genres FROM corrections WHERE kind = ? AND target = ?"
    row = db.execute(query, [kind, target]).fetchone()
    return row and tuple(json.loads(row[0]))


def put(db: sqlite3.Connection, correction: Correction) -> Names | None:
    """Store a normalised correction, and return the genres of the one that it replaces."""
    kind: Kind = "site" if isinstance(correction, SiteCorrection) else "page"
    target = correction.site if isinstance(correction, SiteCorrection) else correction.url
    earlier = get(db, kind, target)
    if earlier != correction.genres:
        family = near_key(target) if kind == "page" else None
        row = [kind, target, family, json.dumps(correction.genres)]
        db.execute("REPLACE INTO corrections VALUES (?, ?, ?, ?)", row)
        _mark_changed(db, kind, target)
    return earlier


def extend(db: sqlite3.Connection, correction: PageCorrection) -> None:
    """Add genres to those that a page's correction already has."""
    genres = (*(get(db, "page", correction.url) or ()), *correction.genres)
    put(db, PageCorrection(correction.url, tuple(dict.fromkeys(genres))))


def move(db: sqlite3.Connection, key: str, new_key: str) -> None:
    if (genres := get(db, "page", key)) is not None:
        delete(db, "page", key)
        extend(db, PageCorrection(new_key, genres))


def loose_in(db: sqlite3.Connection, family: str) -> list[str]:
    """Return the corrected addresses of a family that are no stored page's key."""
    rows = db.execute(
        "SELECT target FROM corrections WHERE family = ?"
        " AND NOT EXISTS (SELECT 1 FROM pages WHERE key = target) ORDER BY target",
        [family],
    )
    return [target for (target,) in rows]


def delete(db: sqlite3.Connection, kind: Kind, target: str) -> bool:
    _mark_changed(db, kind, target)
    query = "DELETE FROM corrections WHERE kind = ? AND target = ?"
    return db.execute(query, [kind, target]).rowcount > 0


def every(db: sqlite3.Connection) -> list[Correction]:
    rows = db.execute("SELECT kind, target, genres FROM corrections ORDER BY kind, target")
    return [
        (SiteCorrection if kind == "site" else PageCorrection)(target, tuple(json.loads(genres)))
        for kind, target, genres in rows
    ]


def among(db: sqlite3.Connection, targets: Iterable[str]) -> list[tuple[Kind, str, Names]]:
    """Return the corrections of any of these pages' keys and sites."""
    rows = db.execute(
        "SELECT kind, target, genres FROM corrections"
        " WHERE target IN (SELECT value FROM json_each(?))",
        [json.dumps(list(targets))],
    )
    return [(kind, target, tuple(json.loads(genres))) for kind, target, genres in rows]


def _mark_changed(db: sqlite3.Connection, kind: Kind, target: str) -> None:
    pages = "key = :key" if kind == "page" else IN_SITE
    db.execute(
        f"UPDATE pages SET revision = (SELECT revision FROM state) WHERE {pages}",
        {"key": target, "site": target},
    )
