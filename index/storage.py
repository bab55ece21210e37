"""The part of a library that needs no model and no search: counting, exporting and removing."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from genrebase.addresses import exact_key, site_scope
from genretagger.corrections import Correction
from genretagger.records import Record
from index import blocklists, lenses
from index.entries import Details, Entry, Forgotten, GenreEntry, OtherCopy, PageFacts
from index.errors import DamagedPageError, NoSuchPageError, StoreError
from index.store import copies, corrections, own_genres, pages, segments
from index.store.copies import Openings
from index.store.database import Database
from index.store.pages import PageRow

_log = logging.getLogger("genresift.storage")


class Bookmark(NamedTuple):
    """A page without its copies. `title` is the page's own, and may be empty."""

    key: str
    url: str | None
    title: str
    details: Details


class Storage:
    """The pages in one data folder, which opens at once. `Library` does all the rest.

    A page is named by exactly its address: a near one is another page.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = Database(folder)
        self.blocklists = blocklists.Blocklists(self._database)
        self._erase_traces()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def __contains__(self, url: str) -> bool:
        with self._database.reading() as db:
            return pages.find(db, exact_key(url)) is not None

    def not_found(self, url: str) -> NoSuchPageError:
        """Return the error for an address that is not saved, which offers any near ones."""
        with self._database.reading() as db:
            return pages.not_found(db, url)

    def count(self) -> int:
        """Return the number of pages, cheaply."""
        with self._database.reading() as db:
            return pages.count(db)

    def keys(self, prefix: str = "") -> list[str]:
        with self._database.reading() as db:
            return pages.keys(db, prefix)

    def keys_in_sites(self, sites: Iterable[str]) -> list[str]:
        """Return the keys of the pages that `site:` finds. Each site may be a comma list."""
        scopes = [site_scope(name) for names in sites for name in names.split(",") if name.strip()]
        with self._database.reading() as db:
            keys = [key for scope in scopes for key in pages.keys_in_scope(db, scope)]
        return list(dict.fromkeys(keys))

    def title_of(self, key: str) -> str | None:
        """Return a stored page's title, which may be empty, or None if no page has this key."""
        with self._database.reading() as db:
            page = pages.find(db, key)
            return page and (page.details.user_title or _title(db, page))

    def bookmarks(self) -> Iterator[Bookmark]:
        for key in self.keys():
            with self._database.reading() as db:
                page = pages.find(db, key)
                bookmark = page and Bookmark(key, page.url, _title(db, page), page.details)
            if bookmark:
                yield bookmark

    def export(self) -> Iterator[Entry]:
        """Yield everything that the user put in, in an order in which adding it rebuilds it.

        A copy that cannot be read does not stop the others: it is reported at the end.
        """
        with self._database.reading() as db:
            keys = pages.keys(db)
            first: list[Entry] = [GenreEntry(it.name, it.learns) for it in own_genres.every(db)]
            first += [*lenses.every(db), *blocklists.entries(db)]
            first += [
                correction
                for correction in corrections.every(db)
                if correction.kind == "site" or pages.find(db, correction.address) is None
            ]
            last: list[Entry] = [*reversed(corrections.answers(db))]
            last += map(Forgotten, pages.forgotten_hashes(db))
        yield from first
        failures: list[StoreError] = []
        for read in (_record, _other_copies_and_facts):
            for key in keys:
                # A short transaction for each, as a long one would hold up a removal.
                try:
                    with self._database.reading() as db:
                        found = list(read(db, page)) if (page := pages.find(db, key)) else []
                except StoreError as error:
                    found = [error]
                failures += [each for each in found if isinstance(each, StoreError)]
                yield from (each for each in found if not isinstance(each, StoreError))
        yield from last
        if failures:
            raise DamagedPageError(
                f"{len(failures):,} of the copies of {len(keys):,} pages could not be read, and "
                f"the export has all the others. {failures[0]}"
            )

    def remove(self, *, urls: Iterable[str] = (), sites: Iterable[str] = ()) -> int:
        """Erase pages with their copies, corrections and answers. Return how many there were."""
        keys = {*map(exact_key, urls), *self.keys_in_sites(sites)}
        with self._database.writing() as db:
            found = [page for key in keys if (page := pages.find(db, key))]
            for page in found:
                pages.remove(db, page)
        if found:
            self._release_index()
            self._erase_traces()
        return len(found)

    def _release_index(self) -> None:
        """Close the files of discarded segments, if any are open: Windows would not delete them."""

    def _erase_traces(self) -> None:
        """Finish any removal, even a killed one. What cannot be done now is left for next time."""
        if (revision := self._database.pending_removal()) is None:
            return
        try:
            swept = segments.sweep(self._database)
            if self._database.scrub() and swept:
                self._database.finish_removal(revision)
        except StoreError as error:
            _log.warning("Traces of a removed page remain until the next start. %s", error)


def _title(db: sqlite3.Connection, page: PageRow) -> str:
    return Openings(db, page.copy).read(0)


def _record(db: sqlite3.Connection, page: PageRow) -> Iterator[Entry | StoreError]:
    shown = copies.shown(db, page.id)
    try:
        record = replace(pages.read_record(db, page), captured=shown.captured or None)
    except DamagedPageError as error:
        yield error
        record = Record(id=page.record_id, url=page.url)  # The user's own part is still whole.
    if isinstance(correction := corrections.get(db, "page", page.key), Correction):
        record = replace(record, correction=correction.genres, corrected=correction.date or None)
    yield page.details.onto(record)


def _other_copies_and_facts(db: sqlite3.Connection, page: PageRow) -> Iterator[Entry | StoreError]:
    for copy in copies.of_page(db, page.id):
        if copy.id != page.copy:
            try:
                record = copies.read_record(db, copy.id)
                yield OtherCopy(page.key, replace(record, url=None, captured=copy.captured))
            except DamagedPageError as error:
                yield error
    aliases, dismissed = pages.former_keys(db, page.id), sorted(pages.dismissed(db, page.id))
    if aliases or dismissed or page.dead:
        yield PageFacts(page.key, tuple(aliases), tuple(dismissed), page.dead)
