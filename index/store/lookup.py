"""Moved to index.store.pages."""

# ruff: noqa: F401
from genrebase.addresses import exact_key
from index.store.pages import find, require


def locate(db, url):  # type: ignore[no-untyped-def]
    return find(db, exact_key(url))
