"""Moved to index.store.copies."""

# ruff: noqa: F401
from index.store.copies import Openings
