"""The user's library of pages: the one way in to the store, the index and search."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Self

from genretagger.errors import RecordError
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index import adding, corrections, exporting, retagging, store, taggings
from index.database import Database
from index.entries import Correction, Entry, PageCorrection, SiteCorrection
from index.indexer import Indexer
from index.query import parse_query
from index.results import Added, Outcome, Results, SavedPage, Stats
from index.search import Searcher
from index.urls import page_key, parse_site, site_of, url_key

Progress = Callable[[int, int], None]
"""Is told how many pages are done, and of how many."""

# Single saves gather in memory until this many are worth a segment of the index.
_SAVES_PER_SEGMENT = 50
# More pages than this without the model's tags are tagged in the background.
_RETAG_AT_ONCE = 100


class Library:
    """The pages in one data folder, tagged by one model.

    Any number of threads may share a library, and any number of processes a folder. A write is on
    disk when its call returns, and every later search sees it. Any method may raise `StoreError`.
    """

    def __init__(self, folder: Path, tagger: Tagger) -> None:
        self.folder = folder
        self.tagger = tagger
        self._database = Database(folder)
        self._indexer = Indexer(self._database)
        self._searcher = Searcher(self._database, self._indexer, tagger)
        self._background = ThreadPoolExecutor(2, thread_name_prefix="upkeep")
        self._chores: dict[Callable[[], None], Future[None]] = {}
        self._closing = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing = True
        self._background.shutdown(cancel_futures=True)
        self._searcher.close()
        self._database.close()

    def count(self) -> int:
        """Return the number of pages, cheaply."""
        with self._database.reading() as db:
            return store.count(db)

    def add(self, record: Record) -> tuple[Outcome, Tagging]:
        """Store one page, or raise `RecordError` or `UnknownGenreError` and store nothing."""
        self.tagger.genres.resolve(record.correction or ())
        added = adding.add_one(self._database, self.tagger, record)
        self._index_soon()
        return added

    def add_many(
        self, entries: Iterable[Entry | RecordError], *, jobs: int = 1
    ) -> Generator[Added | RecordError, None, None]:
        """Store a stream, yielding one answer per entry, in order, once it is on disk.

        `entries` is consumed on another thread, a bounded way ahead of the answers, and may be
        slow. A `RecordError` in it comes back in its place; whatever it raises is raised here,
        after the entries before that are stored.
        """
        return adding.add_stream(self._database, self.tagger, entries, jobs)

    def has_copy(self, url: str) -> bool:
        """Say whether the page is stored with its content, not only as a bookmark."""
        with self._database.reading() as db:
            held = store.find(db, url_key(url))
        return held is not None and held.has_copy

    def search(
        self,
        query: str = "",
        *,
        genres: Iterable[str] = (),
        exclude: Iterable[str] = (),
        limit: int = 10,
        offset: int = 0,
        relax: bool = False,
    ) -> Results:
        """Search. Genres are as typed, and may be comma lists. An empty query matches every page.

        Raises `QueryError` past the limits in `index.query`, and `UnknownGenreError`.
        """
        parsed = parse_query(query, self.tagger.genres, genres, exclude)
        self._follow_model()
        results = self._searcher.search(parsed, limit=limit, offset=offset, relax=relax)
        self._index_soon()
        return results

    def annotate(self, records: Sequence[Record]) -> list[Tagging]:
        """Tag results or pages, in order, with what the library knows of them. Stores nothing.

        A result whose page is stored gets that page's tags, and corrections apply. A record with
        nothing to go on gets no genres.
        """
        with self._database.reading() as db:
            known = [taggings.of_copy(db, self.tagger, record) for record in records]
            places = [
                (page_key(record), site_of(record.url)) if record.url else ("", None)
                for record in records
            ]
            fixes = corrections.in_force(db, self.tagger.genres, places)
        answers = []
        for record, tagging, fix in zip(records, known, fixes, strict=True):
            tagging = tagging or taggings.of_result(self.tagger, record)
            tagging = replace(tagging, id=record.id, url=record.url)
            answers.append(tagging if fix is None else tagging.corrected(fix))
        return answers

    def read(self, url: str) -> SavedPage | None:
        """Return the saved text of the page with this URL or `Hit.key`."""
        self._follow_model()
        with self._database.reading() as db:
            if (held := store.find(db, url_key(url))) is None:
                return None
            [page] = taggings.pages(db, self.tagger, [held.id])
            title, main_text, text = store.read_text(db, held.id)
        text = (text or main_text) if held.has_copy else ""
        return SavedPage(page.key, page.site, title, main_text, text, page.tagging, held.saved_at)

    def remove(self, *, urls: Iterable[str] = (), sites: Iterable[str] = ()) -> int:
        """Erase pages and their own corrections from the disk. Return how many there were."""
        keys = [url_key(url) for url in urls]
        names = [parse_site(site) for site in sites]
        with self._database.writing() as db:
            keys += [key for site in names for key in store.keys_in_site(db, site)]
            removed = sum(store.remove(db, key) for key in keys)
        if removed:
            self._indexer.sweep()
            self._database.empty_log()
            self._index_soon()
        return removed

    def correct(self, correction: Correction) -> Correction:
        """Set the genres, as typed, of any URL or site. Return the correction as it is stored."""
        genres = self.tagger.genres.resolve(correction.genres)
        correction = corrections.normalised(replace(correction, genres=genres))
        with self._database.writing() as db:
            corrections.put(db, correction)
        return correction

    def page_correction(self, url: str) -> PageCorrection | None:
        """Return the correction made for this very page."""
        with self._database.reading() as db:
            genres = corrections.get(db, "page", key := url_key(url))
        return None if genres is None else PageCorrection(key, genres)

    def site_correction(self, site: str) -> SiteCorrection | None:
        """Return the correction that covers a site or a URL's site: its own, or a wider site's."""
        with self._database.reading() as db:
            return corrections.covering(db, parse_site(site))

    def corrections(self) -> list[Correction]:
        """Return every correction: the pages', then the sites', each in alphabetical order."""
        with self._database.reading() as db:
            return corrections.every(db)

    def undo_page_correction(self, url: str) -> bool:
        """Drop a page's correction, and say whether it had one."""
        with self._database.writing() as db:
            return corrections.delete(db, "page", url_key(url))

    def undo_site_correction(self, site: str) -> bool:
        """Drop the correction of exactly this site, and say whether it had one."""
        with self._database.writing() as db:
            return corrections.delete(db, "site", parse_site(site))

    def export(self) -> Iterator[Entry]:
        """Yield everything that the user put in, as entries that `add_many` takes back."""
        return exporting.entries(self._database)

    def stats(self) -> Stats:
        self._follow_model()
        genres = self._searcher.genre_counts()
        with self._database.reading() as db:
            pages, bookmarks, sites = store.totals(db)
            kinds = [type(correction) for correction in corrections.every(db)]
        return Stats(
            pages=pages,
            bookmarks=bookmarks,
            sites=sites,
            page_corrections=kinds.count(PageCorrection),
            site_corrections=kinds.count(SiteCorrection),
            genres=genres,
            store_bytes=self._database.size(),
            index_bytes=self._indexer.size(),
        )

    def catch_up(self, *, jobs: int = 1, progress: Progress = lambda done, total: None) -> None:
        """Tag now the pages that this model has not seen, and index those that the index lacks.

        Searching does this unasked, but answers with an earlier model's tags while it is at it.
        """
        for done, total in retagging.retag(self._database, self.tagger, jobs):
            progress(done, total)
        if self._indexer.backlog() >= _SAVES_PER_SEGMENT:
            self._indexer.update(progress=progress)

    def reindex(self, *, jobs: int = 1, progress: Progress = lambda done, total: None) -> int:
        """Check the store, then extract, tag and index every page anew. Return their number."""
        self._database.check()
        for done, total in retagging.reparse(self._database, self.tagger, jobs):
            progress(done, total)
        self._indexer.update()
        return self.count()

    def _follow_model(self) -> None:
        untagged = self._searcher.untagged()
        if untagged > _RETAG_AT_ONCE:
            self._in_background(self._retag)
        elif untagged:
            self._retag()

    def _retag(self) -> None:
        for _ in retagging.retag(self._database, self.tagger, jobs=1):
            if self._closing:
                return

    def _index_soon(self) -> None:
        if self._indexer.backlog() >= _SAVES_PER_SEGMENT:
            self._in_background(self._indexer.update_unless_busy)

    def _in_background(self, chore: Callable[[], None]) -> None:
        if chore not in self._chores or self._chores[chore].done():
            self._chores[chore] = self._background.submit(chore)
