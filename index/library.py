"""The user's library of pages: the one way in to the store, the index and search."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genrebase.addresses import exact_key
from genrebase.errors import RecordError
from genretagger.corrections import Correction, Judgement, Kind
from genretagger.genres import GenreList
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index import taggings
from index.engine.fulltext import FullText
from index.engine.indexer import Indexer
from index.entries import Added, Entry, Outcome
from index.errors import ConflictError, DamagedPageError
from index.ingest import details
from index.ingest.captures import Capture, prepare
from index.ingest.maintenance import Maintenance, Progress
from index.ingest.stream import add_stream
from index.ingest.writer import Writer, needs_preparing, write_correction
from index.lenses import Lenses
from index.own_genres import OwnGenres
from index.results import Overview, Results, SavedPage
from index.search import saved
from index.search.query import Match, Options, Sort, parse_query
from index.search.searcher import Searcher
from index.storage import Storage
from index.store import corrections, pages

if TYPE_CHECKING:
    from index.ingest.intake import Intake
    from index.readers.items import RecordItem
    from pagefiles.streams import Problem


@dataclass(frozen=True)
class Stats:
    """`bookmarks` are those of the `pages` that have no saved copy."""

    pages: int
    bookmarks: int
    sites: int
    page_corrections: int
    site_corrections: int
    genres: dict[str, int]
    store_bytes: int
    index_bytes: int

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


class Library(Storage):
    """The pages in one data folder, tagged by one model.

    Any number of threads may share a library, and any number of processes a folder. A write is on
    disk when its call returns, and every later search sees it. Any method may raise `StoreError`.
    """

    def __init__(self, folder: Path | str, tagger: Tagger) -> None:
        super().__init__(Path(folder))
        self.tagger = tagger
        self._indexer = Indexer(self._database)
        self._maintenance = Maintenance(self._database, self._indexer, tagger)
        self.own_genres = OwnGenres(self._database, tagger, self._maintenance.start)
        self.lenses = Lenses(self._database, self.genres)
        fulltext = FullText(self._indexer.folder)
        self._searcher = Searcher(self._database, fulltext, tagger, self._maintenance.settle)

    def close(self) -> None:
        self._maintenance.close()
        self._searcher.close()
        super().close()

    def genres(self) -> GenreList:
        """Return the model's genres, and then the user's own."""
        return self.own_genres.genre_list()

    def add(self, record: Record) -> tuple[Outcome, Tagging]:
        """Save one page now, or raise `RecordError` or `UnknownGenreError` and store nothing."""
        capture = Capture.of(record)
        self.genres().resolve(record.correction or ())
        with self._database.reading() as db:
            is_due = needs_preparing(db, capture)
        prepared = prepare(self.tagger, capture) if is_due else None
        with self._database.writing() as db:
            pages.unforget(db, capture.key)
            added = Writer(db, self.tagger, capture, prepared).write(is_live=True)
        self._maintenance.index_if_due(self._indexer.backlog())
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
            page = pages.find(db, exact_key(url))
        return page is not None and page.has_copy

    def saved_html(self, url: str) -> str | None:
        """Return the page's HTML as it was stored. It is a stranger's markup: never serve it."""
        with self._database.reading() as db:
            page = pages.find(db, exact_key(url))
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
    ) -> Results:
        """Search. Genres are as typed, and may be comma lists. An empty query matches every page.

        A `lens` adds its genres to both. Raises `QueryError`, `AddressError` for a bad `site:`,
        `UnknownGenreError` and `LensError`.
        """
        if lens:
            chosen = self.lenses.named(lens)
            genres, exclude = (*genres, *chosen.show), (*exclude, *chosen.hide)
        tagger = self.own_genres.tagger()
        parsed = parse_query(query, tagger.genres, genres, exclude)
        options = Options(limit, offset, relax, match, sort)
        return self._searcher.search(tagger, parsed, options)

    def warm_up(self) -> None:
        """Read now what the first search would wait for. Only own genres start a task."""
        self._searcher.warm_up(self.own_genres.tagger())

    def overview(self) -> Overview:
        return self._searcher.overview(self.own_genres.tagger())

    def annotate(self, records: Sequence[Record]) -> list[Tagging | RecordError]:
        """Tag results or pages, in order, with what the library knows of them. Stores nothing.

        A result whose page, or a near one, is stored gets that page's tags. Corrections, answers
        and block rules apply. A record that cannot be tagged gets its error instead.
        """
        return taggings.annotate(self._database, self.own_genres.tagger(), records)

    def genres_by_key(self) -> dict[str, list[str]]:
        """Return the genres of every page."""
        tagger = self.own_genres.tagger()
        with self._database.reading() as db:
            batches = taggings.batches(db, tagger, pages.ids(db))
            return {each.page.key: each.tagging.genres for batch in batches for each in batch}

    def read(self, url: str, copy: int | None = None) -> SavedPage | None:
        """Return the page with this URL or `Hit.key`, with the text of the shown or this copy."""
        tagger = self.own_genres.tagger()
        with self._database.reading() as db:
            return saved.saved_page(db, tagger, url, copy)

    def article(
        self, url: str, copy: int | None = None, *, query: str = "", whole: bool = False
    ) -> str:
        """Return a page's main or `whole` text as safe HTML, with the words of `query` marked."""
        tagger = self.own_genres.tagger()
        with self._database.reading() as db:
            return saved.article(db, tagger, url, copy, query, whole)

    def edit(self, url: str, changes: Mapping[str, object]) -> None:
        """Set any of a page's `user_title`, `note`, `tags` and `saved`, given as in JSON."""
        with self._database.writing() as db:
            details.edit(db, pages.require(db, url), changes)

    def restore(self, url: str, copy: int) -> None:
        """Show another of a page's copies, until a newer one is added."""
        with self._database.reading() as db:
            capture = Capture.of(pages.read_record(db, pages.require(db, url, copy), copy))
        prepared = prepare(self.tagger, capture)
        with self._database.writing() as db:
            if (page := pages.require(db, url, copy)).copy != copy:
                Writer(db, self.tagger, capture, prepared).show(page, copy)

    def correct(self, correction: Correction) -> Correction:
        """Set the genres, as typed, of any address or site. Return them as they are understood.

        Own genres among them are added. The rest, unless all are own, replace the model's.
        """
        address = corrections.address_of(correction.kind, correction.address)
        genres = self.genres().resolve(correction.genres)
        correction = replace(correction, address=address, genres=genres)
        with self._database.writing() as db:
            write_correction(db, self.tagger.genres, correction, is_live=True)
        return correction

    def corrections(self) -> list[Correction]:
        """Return every correction: the pages', then the sites', each in alphabetical order."""
        with self._database.reading() as db:
            return corrections.every(db)

    def judgements_on(self, kind: Kind, address: str) -> list[Judgement]:
        """Return the correction and the answers in force for a page, or for a site or its part.

        Each has its own address, which may be a near page's or a wider site's.
        """
        with self._database.reading() as db:
            return taggings.judgements_on(db, self.tagger.genres, kind, address)

    def correction_on(self, kind: Kind, address: str) -> Correction | None:
        found = self.judgements_on(kind, address)
        return next((each for each in found if isinstance(each, Correction)), None)

    def undo_correction(self, kind: Kind, address: str, seen: Iterable[str] | None = None) -> bool:
        """Drop the correction of exactly this page or site, and say whether it had one.

        Raise `ConflictError` if its genres are no longer those that the user has `seen`.
        """
        address, known = corrections.address_of(kind, address), self.genres()
        with self._database.writing() as db:
            stored = corrections.get(db, kind, address)
            if not isinstance(stored, Correction):
                return False
            if seen is not None and set(known.tidy(stored.genres)) != set(known.tidy(seen)):
                raise ConflictError("That correction was changed meanwhile, and so was kept.")
            return corrections.delete(db, kind, address)

    def stats(self) -> Stats:
        with self._database.reading() as db:
            total, bookmarks, sites = pages.totals(db)
            kinds = [correction.kind for correction in corrections.every(db)]
        return Stats(
            pages=total,
            bookmarks=bookmarks,
            sites=sites,
            page_corrections=kinds.count("page"),
            site_corrections=kinds.count("site"),
            genres=self.search(limit=0).facets,
            store_bytes=self._database.size(),
            index_bytes=self._indexer.size(),
        )

    def catch_up(self, *, jobs: int = 1, progress: Progress = lambda done, total: None) -> None:
        """Tag now the pages that this model has not seen, and index those that the index lacks.

        Searching does this unasked, but answers with an earlier model's tags while it is at it.
        """
        self._maintenance.catch_up(self._searcher.check_index(), jobs, progress)

    def reindex(
        self, *, jobs: int = 1, progress: Progress = lambda done, total: None
    ) -> list[DamagedPageError]:
        """Check the store, then extract, tag and index every page anew. Name the damaged ones."""
        return self._maintenance.reindex(jobs, progress)

    def _release_index(self) -> None:
        self._searcher.check_index()
