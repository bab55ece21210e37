"""Genres from a URL alone, after Abramson and Aha (2012)."""
