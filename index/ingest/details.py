"""The user's title, note, tags and date of a page. Importing only ever adds to them.

What the user edits out is remembered by a hash, so that importing the same file again does not
bring it back.
"""

import hashlib
import re
import sqlite3
from collections.abc import Iterator, Mapping

from genretagger.records import Record, clean_tags
from index.entries import Details
from index.store import pages
from index.store.pages import PageRow

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*+\n\s*+")
_NEVER = "9999"
"""Later than any date, so it gives way to any."""


def of_record(record: Record) -> Details:
    return Details(record.user_title, record.note, record.tags or (), record.saved or _NEVER)


def of_bookmark(title: str | None, snippet: str | None) -> Details:
    """Return what would be lost of a bookmark, which may be the user's own words."""
    return Details(title, snippet, (), _NEVER)


def first(record: Record, now: str) -> Details:
    """Return the details of a page that is new to the library."""
    return of_record(record)._replace(saved=record.saved or min(record.captured or now, now))


def absorb(db: sqlite3.Connection, page: PageRow, other: Details) -> PageRow:
    """Add to a page's details. Its title stays, and another one goes in the note."""
    own = page.details
    if not (other.user_title or other.note or other.tags or other.saved < own.saved):
        return page
    known = pages.dismissed(db, page.id).union(_hashes(own))
    title = other.user_title if _hash("text", other.user_title or "") not in known else None
    added = [title] if title and own.user_title else []
    known.add(_hash("text", title or ""))
    paragraphs = _paragraphs(other.note)
    fresh = [text for text in paragraphs if _hash("text", text) not in known]
    added += [other.note] if other.note and fresh == paragraphs else fresh
    merged = Details(
        user_title=own.user_title or title,
        note="\n\n".join(filter(None, [own.note, *added])) or None,
        tags=clean_tags([*own.tags, *(tag for tag in other.tags if _tag_hash(tag) not in known)]),
        saved=own.saved if _hash("saved", other.saved) in known else min(own.saved, other.saved),
    )
    return _write(db, page, merged)


def edit(db: sqlite3.Connection, page: PageRow, changes: Mapping[str, object]) -> None:
    """Set the details that `changes` names, as a record's JSON would. A blank date stays."""
    fields = {name: changes[name] for name in Details._fields if name in changes}
    given = of_record(Record.from_json(fields))
    values = {name: getattr(given, name) for name in fields}
    if given.saved == _NEVER:
        values.pop("saved", None)
    details = page.details._replace(**values)
    if dropped := set(_hashes(page.details)).difference(_hashes(details)):
        pages.dismiss(db, page.id, dropped)
    _write(db, page, details)


def _write(db: sqlite3.Connection, page: PageRow, details: Details) -> PageRow:
    if details == page.details:
        return page
    details.onto(Record())  # What is past a record's limits could not be exported.
    return pages.update(db, page, details)


def _hashes(details: Details) -> Iterator[str]:
    # A title and a paragraph hash alike, as a second title becomes a paragraph.
    for text in filter(None, [details.user_title, *_paragraphs(details.note)]):
        yield _hash("text", text)
    yield from map(_tag_hash, details.tags)
    yield _hash("saved", details.saved)


def _paragraphs(note: str | None) -> list[str]:
    return [text for text in map(str.strip, _PARAGRAPH_BREAK.split(note or "")) if text]


def _tag_hash(tag: str) -> str:
    return _hash("tag", tag.casefold())


def _hash(kind: str, text: str) -> str:
    return hashlib.sha256(" ".join([kind, *text.split()]).encode()).hexdigest()[:16]
