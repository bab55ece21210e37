"""Tagging another engine's results with what the library knows of their pages."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from genrebase.errors import RecordError
from genretagger.passage import ELLIPSIS
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index import verdicts
from index.addresses.sites import site_of
from index.store import pages
from index.store.database import Database


def annotate(
    database: Database, tagger: Tagger, records: Sequence[Record]
) -> list[Tagging | RecordError]:
    urls = [record.url or "" for record in records]
    with database.reading() as db:
        # An address that an engine has cut short names a site, but no page.
        keys = ["" if url.endswith(ELLIPSIS) else verdicts.correction_key(db, url) for url in urls]
        places = list(zip(keys, map(site_of, urls), strict=True))
        rulings = verdicts.rulings(db, tagger.genres, places)
        # A record that brings its own content is newer than any stored copy.
        known = [
            None if record.has_content else _of_copy(db, tagger, key)
            for record, key in zip(records, keys, strict=True)
        ]
    unknown = [record for record, tagging in zip(records, known, strict=True) if tagging is None]
    fresh = iter(tagger.tag_all(unknown))
    answers: list[Tagging | RecordError] = []
    for record, tagging, ruling in zip(records, known, rulings, strict=True):
        answer = replace(tagging, id=record.id, url=record.url) if tagging else next(fresh)
        answers.append(ruling.over(answer) if isinstance(answer, Tagging) else answer)
    return answers


def _of_copy(db: sqlite3.Connection, tagger: Tagger, key: str) -> Tagging | None:
    page = pages.find(db, key)
    return verdicts.current(db, tagger, page) if page and page.has_copy else None
