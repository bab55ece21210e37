"""Removing pages: first from the store, in one transaction, and then every trace from the disk."""

import logging
import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from genrebase.addresses import exact_key, near_key, site_of, site_scope
from genrebase.errors import RecordError
from genretagger.records import Record
from index.engine import files
from index.entries import page_key
from index.errors import StoreError
from index.store import corrections, erasing, lookup, pages
from index.store.database import Database
from index.store.pages import PageRow

_log = logging.getLogger("genresift.removal")


def remove(database: Database, urls: Iterable[str], sites: Iterable[str]) -> int:
    """Delete pages with their copies and corrections, remember that, and return their number."""
    scopes = [site_scope(name) for names in sites for name in names.split(",") if name.strip()]
    with database.writing() as db:
        doomed = [named_page(db, url) for url in urls]
        for scope in scopes:
            keys = pages.keys_in_site(db, scope.site)
            doomed += [pages.find(db, key) for key in keys if scope.covers(site_of(key), key)]
        distinct = set(filter(None, doomed))
        for page in distinct:
            families = {page.family, *(alias.family for alias in lookup.aliases(db, page.id))}
            lookup.forget(db, map(lookup.family_hash, families))
            corrections.delete(db, "page", page.key)
            pages.remove(db, page.key)
    return len(distinct)


def named_page(db: sqlite3.Connection, url: str) -> PageRow | None:
    """Return the page that an address means beyond doubt.

    Repeating a removal must not take the next page of the same family.
    """
    key = exact_key(url)
    if lookup.is_forgotten(db, near_key(key)):
        return pages.find(db, key)
    nearest = lookup.nearest(db, url)
    return nearest[0] if len(nearest) == 1 else None


def keeps_out(database: Database, link: Record) -> bool:
    """Say whether a link is to a page that was removed, and so must not even be fetched."""
    key = page_key(link)
    with database.reading() as db:
        return lookup.is_forgotten(db, near_key(key)) and lookup.locate(db, key) is None


def unforget(database: Database, record: Record) -> None:
    """Let a page that was removed be imported again."""
    with suppress(RecordError):  # One without a key is reported when it is stored.
        if keeps_out(database, record):
            with database.writing() as db:
                lookup.unforget(db, near_key(page_key(record)))


def erase_traces(database: Database) -> None:
    """Finish any removal, even a killed one. What cannot be done now is left for the next start."""
    with database.reading() as db:
        removed_at = erasing.due(db)
    if removed_at is None:
        return
    try:
        swept = files.sweep(database)
        if database.scrub() and swept:
            with database.writing() as db:
                erasing.done(db, removed_at)
    except StoreError as error:
        _log.warning("Traces of a removed page remain until the next start. %s", error)
