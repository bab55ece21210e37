"""Moved to genrebase.addresses."""

# ruff: noqa: F401
from genrebase.addresses import (
    Scope,
    enclosing_sites,
    is_ip_address,
    is_registered,
    parse_site,
    site_of,
    site_scope,
)
