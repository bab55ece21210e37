"""Moved to `search`."""

from genresift.evaluation.search import read_known_items, read_topics

__all__ = ["read_known_items", "read_topics"]
