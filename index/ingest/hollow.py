"""Telling a page from what stands in for it: an empty shell, a sign-in wall or a robot check."""

import re
from urllib.parse import urlsplit

from genrebase.addresses import host_of
from genretagger.records import Record
from pagegenre.page import Page

# With more main text than this, a page has something of its own, whatever else it says.
_WALL_CHARS = 1200
_SHELL_CHARS = 80

_WALL = re.compile(
    r"(?:(?:sign|log)[ -]?in|subscribe|register|create an? (?:free )?account)"
    r"(?: or [\w -]{1,30}?| now| here| today)? to "
    r"(?:continue|(?:keep|continue) reading|read|view|see|access|unlock)"
    r"|(?:please|must|need to) (?:be )?(?:sign|log)(?:ged|ed)?[ -]?in"
    r"|(?:sign|log)[ -]?in (?:is )?required|already a (?:subscriber|member)"
    r"|(?:for|to) (?:paid |paying )?(?:subscribers|members) only|session (?:has )?expired"
    r"|(?:enable|turn on|requires?|without) javascript|javascript (?:is )?(?:required|disabled)"
    r"|verif(?:y|ying) (?:that )?you(?: are|['’]re) (?:a )?human|checking your browser"
    r"|are you a robot|before you continue to",
    re.IGNORECASE,
)
_WALL_TITLE = re.compile(
    r"(?:sign[ -]?in|log[ -]?in|just a moment|access denied|attention required)\b", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"\b(?:loading|please wait|redirecting|one moment)\b", re.IGNORECASE)
_SIGN_IN_PATH = re.compile(r"/(?:log[-_]?in|sign[-_]?in|sso|oauth2?|consent)\b", re.IGNORECASE)


def is_hollow(record: Record, page: Page) -> bool:
    """A mistake costs little: a hollow copy is kept, and only loses its turn to be shown."""
    if page.markup is None:
        return not page.text
    if len(page.main_text) > _WALL_CHARS:
        return False
    return (
        not any(map(str.isalnum, page.text))
        or (len(page.text) <= _SHELL_CHARS and _PLACEHOLDER.search(page.text) is not None)
        or page.markup.field_types["password"] > 0
        or _WALL.search(" ".join(page.main_text.split())) is not None
        or _WALL_TITLE.match(page.title) is not None
        or _leads_to_sign_in(record.final_url)
    )


def _leads_to_sign_in(url: str | None) -> bool:
    return bool(url and host_of(url) and _SIGN_IN_PATH.search(urlsplit(url).path))
