"""Moved to `search`."""

from genresift.evaluation.search import Topic, read_known_items, read_topics

__all__ = ["Topic", "read_known_items", "read_topics"]
