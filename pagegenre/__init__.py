"""Genres from a page's text and markup, after Vidulin, Luštrek and Gams (2007)."""
