"""Making one page of two that turn out to be the same. Nothing of either is lost."""

import sqlite3
from contextlib import suppress

from genrebase.errors import TooLargeError
from index.errors import DamagedPageError
from index.ingest import details
from index.store import copies, corrections, lookup, own_genres, pages
from index.store.copies import Copy
from index.store.database import savepoint
from index.store.pages import PageRow


def unite(db: sqlite3.Connection, page: PageRow) -> PageRow:
    """Merge a page with its twins, give it its addresses' corrections, and return it."""
    for other in _relatives(db, page):
        # Two that are damaged, or whose notes are too long for one page, stay two.
        with suppress(TooLargeError, DamagedPageError), savepoint(db):
            if pair := _heir_and_twin(db, page, other):
                return unite(db, _merge(db, *pair))
    for family in _families(db, page):
        for key in corrections.loose_in(db, family):
            corrections.move(db, key, page.key)
    return page


def rank(copy: Copy) -> tuple[bool, str]:
    """The copy to show is the newest, but any real one comes before a hollow one."""
    return not copy.hollow, copy.captured


def _families(db: sqlite3.Connection, page: PageRow) -> list[str]:
    return list(dict.fromkeys([page.family, *(a.family for a in lookup.aliases(db, page.id))]))


def _relatives(db: sqlite3.Connection, page: PageRow) -> list[PageRow]:
    """Return the pages that this one's addresses lead to, and those that lead to its own."""
    found = []
    for family in _families(db, page):
        ids = {page_id for _, page_id in lookup.addresses_in(db, family)} - {page.id}
        others = pages.read(db, sorted(ids)) if ids else []
        found += [other for other in others if family in (page.family, other.family)]
    return found


def _heir_and_twin(
    db: sqlite3.Connection, one: PageRow, other: PageRow
) -> tuple[PageRow, PageRow] | None:
    """Return the two in the order of which should remain, if they are one page."""
    redirects = {
        page: next((a.key for a in lookup.aliases(db, page.id) if a.is_redirect), None)
        for page in (one, other)
    }
    if not (one.has_copy and other.has_copy) or _same_content(db, one, other):
        heir = min(one, other, key=lambda p: (not p.has_copy, redirects[p] is not None, p.id))
    elif one.family == other.family and (
        redirects[one] == other.key or redirects[other] == one.key
    ):  # They are one page at two moments.
        heir = max(one, other, key=lambda page: (rank(copies.shown(db, page.id)), page.id))
    else:
        return None
    return (one, other) if heir is one else (other, one)


def _same_content(db: sqlite3.Connection, one: PageRow, other: PageRow) -> bool:
    """The markup may differ where there is text to go by."""
    if copies.shown(db, one.id).digest == copies.shown(db, other.id).digest:
        return True
    texts = copies.read_text(db, one.copy)
    return bool(texts.main) and texts == copies.read_text(db, other.copy)


def _merge(db: sqlite3.Connection, heir: PageRow, twin: PageRow) -> PageRow:
    if twin.family != heir.family or (twin.has_copy and not copies.shown(db, twin.id).hollow):
        lookup.add_alias(db, heir, twin.key)
    for alias in lookup.aliases(db, twin.id):
        if not alias.is_redirect:
            lookup.add_alias(db, heir, alias.key)
    heir = details.absorb(db, heir, twin.details)
    if twin.has_copy:
        known = {copy.digest: copy.id for copy in copies.of_page(db, heir.id)}
        for copy in copies.of_page(db, twin.id):
            if copy.digest in known:
                copies.redate(db, known[copy.digest], copy.captured)
            else:
                copies.move(db, copy.id, heir.id)
    else:
        heir = keep_words_of_bookmark(db, heir, twin.copy)
    pages.dismiss(db, heir.id, pages.dismissed(db, twin.id))
    corrections.move(db, twin.key, heir.key)
    own_genres.move_answers(db, twin.id, heir.id)
    pages.retire(db, twin, heir)
    return heir


def keep_words_of_bookmark(db: sqlite3.Connection, page: PageRow, copy_id: int) -> PageRow:
    """Move the title and snippet of a bookmark that is about to go into the page's details."""
    with suppress(DamagedPageError):
        bookmark = copies.read_record(db, copy_id)
        is_own = " ".join((bookmark.title or "").split()) == pages.read_text(db, page.id).title
        title = None if is_own else bookmark.title
        return details.absorb(db, page, details.of_bookmark(title, bookmark.snippet))
    return page
