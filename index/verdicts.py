"""Moved to index.taggings."""

# ruff: noqa: F401
from index.taggings import TaggedPage, current, read
