"""Moved to genrebase.addresses."""

# ruff: noqa: F401
from genrebase.addresses import clean_url, exact_key, host_of, is_home_page, url_key
from genrebase.addresses import near_key as family_of
from index.entries import page_key
