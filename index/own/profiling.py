"""Reading stored pages for own genres: making their profiles, and storing those."""

import itertools
from collections.abc import Iterator, Sequence

from genrebase.workers import Workers
from genretagger.evidence import Evidence
from genretagger.own.profiles import load_background, profile_of
from genretagger.records import Record
from genretagger.tagger import Tagger, shipped_model
from index.store import pages, profiles
from index.store.copies import Texts
from index.store.database import Database
from index.store.pages import PageRow
from pagegenre.page import Page

_BATCH_PAGES = 25

Batch = dict[int, bytes]


def version() -> str:
    return load_background().version


def make(
    database: Database, tagger: Tagger, copy_ids: Sequence[int], jobs: int = 1
) -> Iterator[Batch]:
    """Yield the profiles of these copies, a few at a time, leaving out any no longer shown."""
    with Workers(tagger, jobs) as workers:
        made = workers.map(_profiles, _stored(database, copy_ids))
        while batch := dict(itertools.islice(made, _BATCH_PAGES)):
            yield batch


def store(database: Database, batch: Batch) -> None:
    with database.writing() as db:
        for copy_id, profile in batch.items():
            profiles.put(db, version(), copy_id, profile)


def _stored(database: Database, copy_ids: Sequence[int]) -> Iterator[tuple[PageRow, Texts]]:
    for copy_id in copy_ids:
        with database.reading() as db:
            found = pages.read(db, [profiles.page_showing(db, copy_id) or 0])
            shown = [(page, pages.read_text(db, page.id)) for page in found if page.copy == copy_id]
        yield from shown


def _profiles(_: Tagger, stored: tuple[PageRow, Texts]) -> tuple[int, bytes]:
    row, (title, text, _whole) = stored
    if not (title or text):
        return row.copy, b""
    evidence = Evidence.of(Record(url=row.url), Page(row.url, title, text, text))
    return row.copy, profile_of(shipped_model(), evidence)
