"""Which stored page and copy, if any, a record belongs to."""

import sqlite3

from genrebase.addresses import near_key
from index.ingest.preparing import Keyed
from index.store import copies, lookup, pages
from index.store.copies import Copy
from index.store.pages import PageRow


def needs_preparing(db: sqlite3.Connection, incoming: Keyed) -> bool:
    """Say whether a record brings anything new to parse and tag."""
    if (page := owner(db, incoming)) is None:
        return True
    return incoming.record.has_content and known_copy(db, page, incoming) is None


def is_forgotten(db: sqlite3.Connection, incoming: Keyed) -> bool:
    """Say whether a record would bring back a page that was removed."""
    return lookup.is_forgotten(db, incoming.family) and owner(db, incoming) is None


def owner(db: sqlite3.Connection, incoming: Keyed) -> PageRow | None:
    """Return the stored page that a record is another capture or bookmark of."""
    if incoming.is_other_copy or not incoming.record.has_content:
        return lookup.locate(db, incoming.key)
    if page := pages.find(db, incoming.key):
        return page
    families = (incoming.family, incoming.redirect and near_key(incoming.redirect))
    for key, page_id in lookup.addresses_in(db, incoming.family):
        [page] = pages.read(db, [page_id])
        if (key == incoming.key and page.family in families) or known_copy(db, page, incoming):
            return page
    return None


def known_copy(db: sqlite3.Connection, page: PageRow, incoming: Keyed) -> Copy | None:
    return next((c for c in copies.of_page(db, page.id) if c.digest == incoming.digest), None)
