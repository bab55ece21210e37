"""Going over stored pages again, with another model or another release."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from genrebase.errors import RecordError
from genrebase.workers import Workers
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index.errors import DamagedPageError
from index.ingest.preparing import Keyed, Prepared, keyed, prepare
from index.ingest.writing import Writer
from index.store import pages, taggings
from index.store.database import Database
from index.store.pages import PageRow

_BATCH_PAGES = 50


class Step(NamedTuple):
    """How many pages are done, of how many, and those of the last batch that were damaged."""

    done: int
    total: int
    damaged: list[DamagedPageError]


class _Stored(NamedTuple):
    page: PageRow
    record: Record | DamagedPageError


def retag(database: Database, tagger: Tagger, jobs: int, *, anew: bool = False) -> Iterator[Step]:
    """Derive text and tags from the stored records: of all pages, or those new to this model."""
    with database.reading() as db:
        keys = pages.keys(db) if anew else taggings.untagged(db, tagger.model_id)
    done = 0
    with Workers(tagger, jobs) as workers:
        results = workers.map(_prepare, _stored(database, keys))
        while batch := list(itertools.islice(results, _BATCH_PAGES)):
            with database.writing() as db:
                for earlier, work in batch:
                    page = pages.find(db, earlier.key)
                    if page is None or page.copy != earlier.copy:
                        continue  # It was removed or updated meanwhile.
                    if not isinstance(work, Exception):
                        Writer(db, tagger, *work).refresh(page, anew=anew)
                    elif not anew:
                        # It gets no genres, rather than being tried again at every search.
                        empty = Tagging.empty(None, None, tagger.genres.names, "page")
                        taggings.put(db, page.id, tagger.model_id, empty)
            done += len(batch)
            damaged = [work for _, work in batch if isinstance(work, DamagedPageError)]
            yield Step(done, len(keys), damaged)


def _stored(database: Database, keys: list[str]) -> Iterator[_Stored]:
    for key in keys:
        with database.reading() as db:
            if (page := pages.find(db, key)) is None:
                continue
            try:
                stored = _Stored(page, pages.read_record(db, page))
            except DamagedPageError as error:
                stored = _Stored(page, error)
        yield stored


def _prepare(tagger: Tagger, stored: _Stored) -> tuple[PageRow, tuple[Keyed, Prepared] | Exception]:
    page, record = stored
    if isinstance(record, DamagedPageError):
        return page, record
    try:
        incoming = keyed(record)
        return page, (incoming, prepare(tagger, incoming))
    except RecordError as error:
        return page, error.with_traceback(None)
