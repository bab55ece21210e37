"""Moved to genresift.commands.library."""

# ruff: noqa: F401
from genresift.commands.library import stats
