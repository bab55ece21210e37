"""What the index holds of a page."""

import re
import sqlite3
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from index.errors import DamagedPageError
from index.store import copies, pages

FIELDS = 7
TITLE, MAIN, WHOLE, NOTE, TAGS, ADDRESS, COPIES = range(FIELDS)
"""The whole text includes the main one, and is empty where that is all there is. The first three
are in the order of the store's `Texts`. The last has the lines that only other copies have."""


class Document(NamedTuple):
    id: int
    language: str | None
    texts: tuple[str, ...]
    """One for each field."""


def address_text(key: str) -> str:
    """Return the part of a page's key that is searched."""
    return unquote(re.sub(r"^(https?://(www\.)?|id:)", "", key))


def other_copies(db: sqlite3.Connection, page: pages.PageRow) -> list[tuple[copies.Copy, str]]:
    """Return the copies that are not shown, the last stored first, each with its new lines.

    Most of a page is the same in every copy, and is indexed once.
    """
    others = [copy for copy in copies.of_page(db, page.id) if copy.id != page.copy]
    seen = set("\n".join(pages.read_text(db, page.id)).splitlines()) if others else set()
    texts = []
    for copy in sorted(others, key=lambda copy: -copy.id):
        with suppress(DamagedPageError):
            lines = dict.fromkeys("\n".join(copies.read_text(db, copy.id)).splitlines())
            texts.append((copy, "\n".join(line for line in lines if line not in seen)))
            seen.update(lines)
    return texts


def read_document(db: sqlite3.Connection, page_id: int) -> Document:
    """A page that has gone meanwhile is an empty document."""
    if not (found := pages.read(db, [page_id])):
        return Document(page_id, None, ("",) * FIELDS)
    [page] = found
    title, main, whole = pages.read_text(db, page_id)
    if not page.has_copy:
        whole = ""  # In a store of format 1 it is the address again.
    details = page.details
    if details.user_title not in (None, title):
        title = f"{title}\n{details.user_title}"
    texts = (
        title,
        main,
        whole,
        details.note or "",
        "\n".join(details.tags),
        address_text(page.key),
        "\n".join(text for _, text in other_copies(db, page)),
    )
    return Document(page_id, page.language, texts)
