"""Moved to index.store.database."""

# ruff: noqa: F401
from index.store.database import STORE_FILE, default_folder, has_store, make_private
