"""Moved to index.privacy."""

# ruff: noqa: F401
from index.privacy import acts_on_account, is_plain_document, reason_to_skip
