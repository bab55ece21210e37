"""Moved to `query`."""

from index.search.query import Options, Sort

__all__ = ["Options", "Sort"]
