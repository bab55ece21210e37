"""Moved to `saved`."""

from index.search.saved import saved_page

__all__ = ["saved_page"]
