"""Moved to `query`."""

from index.search.query import Match

__all__ = ["Match"]
