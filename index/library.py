"""The user's library of pages: the one way in to the store, the index and search."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from genrebase.addresses import parse_site
from genrebase.errors import RecordError
from genretagger.genres import GenreList
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index import verdicts
from index.engine.fulltext import FullText
from index.engine.indexer import Indexer
from index.entries import Correction, Entry, PageCorrection, SiteCorrection
from index.errors import DamagedPageError
from index.ingest import correcting, editing, writing
from index.ingest.stream import add_stream
from index.ingest.upkeep import Progress, Upkeep
from index.lenses import Lenses
from index.own.genres import OwnGenres
from index.results import Added, Outcome, Overview, Results, SavedPage, Stats
from index.search import annotating, reading
from index.search.query import Match, Options, Sort, parse_query
from index.search.searcher import Searcher
from index.storage import Storage
from index.store import corrections, lookup, pages

if TYPE_CHECKING:
    from index.ingest.intake import Intake
    from index.readers.items import Problem, RecordItem


class Library(Storage):
    """The pages in one data folder, tagged by one model.

    Any number of threads may share a library, and any number of processes a folder. A write is on
    disk when its call returns, and every later search sees it. Any method may raise `StoreError`.
    """

    def __init__(self, folder: Path | str, tagger: Tagger) -> None:
        super().__init__(Path(folder))
        self.tagger = tagger
        self._indexer = Indexer(self._database)
        self._upkeep = Upkeep(self._database, self._indexer, tagger)
        self.own_genres = OwnGenres(self._database, tagger, self._upkeep.go_through)
        self.lenses = Lenses(self._database, self.genres)
        fulltext = FullText(self._indexer.folder)
        self._searcher = Searcher(self._database, fulltext, tagger, self._upkeep.settle)

    def close(self) -> None:
        self._upkeep.close()
        self._searcher.close()
        super().close()

    def genres(self) -> GenreList:
        """Return the model's genres, and then the user's own."""
        return self.own_genres.genre_list()

    def add(self, record: Record) -> tuple[Outcome, Tagging]:
        """Save one page now, or raise `RecordError` or `UnknownGenreError` and store nothing."""
        added = writing.add(self._database, self.tagger, record)
        self._upkeep.index_if_due(self._indexer.backlog())
        assert added.tagging
        if added.key and self.genres().own:
            return added.outcome, self.own_genres.tag_saved(added.key) or added.tagging
        return added.outcome, added.tagging

    def add_many(
        self, entries: Iterable[Entry], *, jobs: int = 1
    ) -> Generator[Added | RecordError, None, None]:
        """Store a stream, yielding one answer per entry, in order, once it is on disk.

        `entries` is consumed on another thread, a bounded way ahead of the answers, and may be
        slow. Whatever it raises is raised here, after the entries before that are stored. A page
        that was removed is left out, with a `ForgottenError`.
        """
        answers = add_stream(self._database, self.tagger, entries, lambda entry: entry, jobs)
        with closing(answers):
            yield from (answer for _, answer in answers if answer is not None)

    def intake(
        self,
        *,
        jobs: int,
        is_wanted_back: Callable[["RecordItem"], bool],
        on_problem: Callable[["Problem"], None],
        on_progress: Callable[[int, int | None], None],
    ) -> "Intake":
        """Start a run that stores what readers yield, and fetches their links."""
        from index.ingest.intake import Intake  # The HTTP client is slow to import.

        return Intake(self._database, self.tagger, jobs, is_wanted_back, on_problem, on_progress)

    def has_copy(self, url: str) -> bool:
        """Say whether the page is stored with its content, not only as a bookmark."""
        with self._database.reading() as db:
            return any(page.has_copy for page in lookup.nearest(db, url, loosely=False))

    def saved_html(self, url: str) -> str | None:
        """Return the page's HTML as it was stored. It is a stranger's markup: never serve it."""
        with self._database.reading() as db:
            page = lookup.locate(db, url)
            return pages.read_record(db, page).html if page else None

    def search(
        self,
        query: str = "",
        *,
        genres: Iterable[str] = (),
        exclude: Iterable[str] = (),
        lens: str | None = None,
        limit: int = 10,
        offset: int = 0,
        relax: bool = False,
        match: Match = "auto",
        sort: Sort = "relevance",
        closest: bool = False,
    ) -> Results:
        """Search. Genres are as typed, and may be comma lists. An empty query matches every page.

        A `lens` adds its genres to both. `closest` fills `Results.closest`. Raises `QueryError`,
        `AddressError` for a bad `site:`, `UnknownGenreError` and `LensError`.
        """
        if lens:
            chosen = self.lenses.named(lens)
            genres, exclude = (*genres, *chosen.show), (*exclude, *chosen.hide)
        tagger = self.own_genres.tagger()
        parsed = parse_query(query, tagger.genres, genres, exclude)
        options = Options(limit, offset, relax, match, sort, closest)
        return self._searcher.search(tagger, parsed, options)

    def warm_up(self) -> None:
        """Read now what the first search would wait for. Only own genres start a chore."""
        self._searcher.warm_up(self.own_genres.tagger())

    def overview(self) -> Overview:
        return self._searcher.overview(self.own_genres.tagger())

    def annotate(self, records: Sequence[Record]) -> list[Tagging | RecordError]:
        """Tag results or pages, in order, with what the library knows of them. Stores nothing.

        A result whose page is stored gets that page's tags, and corrections apply. A record that
        cannot be tagged gets its error instead.
        """
        return annotating.annotate(self._database, self.own_genres.tagger(), records)

    def read(self, url: str, copy: int | None = None) -> SavedPage | None:
        """Return the page with this URL or `Hit.key`, with the text of the shown or this copy."""
        tagger = self.own_genres.tagger()
        with self._database.reading() as db:
            return reading.saved_page(db, tagger, url, copy)

    def title_of(self, key: str) -> str | None:
        """Return a stored page's title, which may be empty, or None if no page has this key."""
        with self._database.reading() as db:
            return reading.title_of(db, key)

    def edit(self, url: str, changes: Mapping[str, object]) -> None:
        """Set any of a page's `user_title`, `note`, `tags` and `saved`, given as in JSON."""
        editing.edit(self._database, url, changes)

    def restore(self, url: str, copy: int) -> None:
        """Show another of a page's copies, until a newer one is added."""
        editing.restore(self._database, self.tagger, url, copy)

    def correct(self, correction: Correction) -> Correction:
        """Set the genres, as typed, of any URL or site. Return the correction as it is stored."""
        genres = self.genres().resolve(correction.genres)
        with self._database.writing() as db:
            return correcting.put(db, replace(correction, genres=genres))[0]

    def page_correction(self, url: str) -> PageCorrection | None:
        """Return the correction made for this page, under any of its addresses."""
        with self._database.reading() as db:
            genres = corrections.get(db, "page", key := verdicts.correction_key(db, url))
        return None if genres is None else PageCorrection(key, genres)

    def site_correction(self, site: str) -> SiteCorrection | None:
        """Return the correction that covers a site or a URL's site: its own, or a wider site's."""
        with self._database.reading() as db:
            return verdicts.site_correction(db, parse_site(site))

    def corrections(self) -> list[Correction]:
        """Return every correction: the pages', then the sites', each in alphabetical order."""
        with self._database.reading() as db:
            return corrections.every(db)

    def undo_page_correction(self, url: str) -> bool:
        """Drop a page's correction, and say whether it had one."""
        with self._database.writing() as db:
            return corrections.delete(db, "page", verdicts.correction_key(db, url))

    def undo_site_correction(self, site: str) -> bool:
        """Drop the correction of exactly this site, and say whether it had one."""
        with self._database.writing() as db:
            return corrections.delete(db, "site", parse_site(site))

    def stats(self) -> Stats:
        genres = self._searcher.genre_counts(self.own_genres.tagger())
        with self._database.reading() as db:
            total, bookmarks, sites = pages.totals(db)
            kinds = [type(correction) for correction in corrections.every(db)]
        return Stats(
            pages=total,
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
        self._upkeep.catch_up(self._searcher.check_index(), jobs, progress)

    def reindex(
        self, *, jobs: int = 1, progress: Progress = lambda done, total: None
    ) -> list[DamagedPageError]:
        """Check the store, then extract, tag and index every page anew. Name the damaged ones."""
        return self._upkeep.reindex(jobs, progress)

    def _erase_traces(self) -> None:
        self._searcher.check_index()  # Windows deletes no file that is open.
        super()._erase_traces()
