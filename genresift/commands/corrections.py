"""Moved to genresift.commands.genres."""

# ruff: noqa: F401
from genresift.commands.genres import corrections
