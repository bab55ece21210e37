"""Setting and undoing the user's own genres."""

import sqlite3
from dataclasses import replace

from genrebase.addresses import AddressError, parse_site
from genretagger.genres import GenreList
from genretagger.records import MAX_FIELD_CHARS
from index import verdicts
from index.entries import Correction, PageCorrection, SiteCorrection
from index.results import Outcome
from index.store import corrections, own_genres


def put(db: sqlite3.Connection, correction: Correction) -> tuple[Correction, Outcome]:
    """Store a correction, and return it with its address as it is stored."""
    if isinstance(correction, SiteCorrection):
        correction = replace(correction, site=parse_site(correction.site))
    else:
        key = verdicts.correction_key(db, correction.url)
        # Percent-encoding can make a key twelve times as long as its URL.
        if not key or len(key) > 12 * MAX_FIELD_CHARS["url"]:
            raise AddressError(f"{correction.url[:80]!r} is not the address of a page.")
        correction = PageCorrection(key, correction.genres)
    earlier = corrections.put(db, correction)
    if earlier is None:
        return correction, "added"
    return correction, "unchanged" if earlier == correction.genres else "updated"


def put_as_typed(db: sqlite3.Connection, genres: GenreList, correction: Correction) -> Outcome:
    """Store an imported correction whole, with any genres that the library lacks."""
    known = own_genres.beside(db, genres)
    return put(db, replace(correction, genres=known.tidy(correction.genres)))[1]
