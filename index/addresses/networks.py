"""Moved to index.privacy."""

# ruff: noqa: F401
from index.privacy import is_public_address, is_public_host
