"""One run of `add`: what the sources hold goes into the library, then the pages they link to."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field

from genrebase.addresses import exact_key
from genrebase.errors import RecordError
from genretagger.corrections import Correction
from genretagger.tagger import Tagger
from index.entries import Added, Entry, GenreEntry, Lens, page_key
from index.errors import ForgottenError
from index.fetch.fetcher import Fetched, Fetcher, FetchSettings, Known, SavedPages, Unfetched
from index.ingest.stream import Result, add_stream
from index.readers.items import EntryItem, Item, RecordItem
from index.store import pages
from index.store.database import Database
from pagefiles.streams import Problem, Skipped

REMOVED = "removed before (name it by itself, or use --include-removed)"


@dataclass
class Summary:
    """What became of the inputs. Each is counted in exactly one of the first seven fields."""

    outcomes: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    corrections: int = 0
    lenses: int = 0
    genres: int = 0
    other_lines: int = 0
    """An export's earlier copies, other addresses, answers, block rules and removals."""
    not_fetched_again: int = 0
    bookmarks: int = 0
    """Records with no content, which are stored as they are."""
    kept_aside: int = 0
    """New copies that are not the ones shown."""
    failed_but_kept: int = 0
    outdated: int = 0
    """Corrections and answers that were left out, as the library has newer ones."""
    keys: list[str] = field(default_factory=list)
    """Those of the pages among the `outcomes`."""


@dataclass
class Intake:
    """One run of `add`.

    A page that was removed stays out, unless `is_wanted_back`. `on_problem` hears of each failure,
    and `on_progress` how many are done, and of how many.
    """

    database: Database
    tagger: Tagger
    jobs: int
    is_wanted_back: Callable[[RecordItem], bool]
    on_problem: Callable[[Problem], None]
    on_progress: Callable[[int, int | None], None]
    summary: Summary = field(default_factory=Summary)

    def store(self, items: Iterable[Item]) -> list[RecordItem]:
        """Store all that needs no network, and return the links that remain to be fetched."""
        links = []

        def at_hand() -> Iterator[Item]:
            for item in items:
                self._let_back(item)
                if not (isinstance(item, RecordItem) and item.link):
                    yield item
                elif self._is_forgotten(item):
                    yield Skipped(item.origin, REMOVED)
                else:
                    links.append(item)

        self._store(at_hand(), lambda done: self.on_progress(done, None))
        return links

    def fetch(self, links: list[RecordItem], settings: FetchSettings, saved: SavedPages) -> None:
        with Fetcher(settings, saved) as fetcher:
            fetched = map(self._let_back, fetcher.fetch(links))
            self._store(fetched, lambda _: self.on_progress(fetcher.finished, fetcher.queued))

    def _let_back(self, item: Fetched) -> Fetched:
        if isinstance(item, RecordItem) and self.is_wanted_back(item) and self._is_forgotten(item):
            with self.database.writing() as db:
                pages.unforget(db, page_key(item.record))
        return item

    def _is_forgotten(self, item: RecordItem) -> bool:
        # One without a key is reported when it is stored.
        with suppress(RecordError), self.database.reading() as db:
            return pages.is_forgotten(db, page_key(item.record))
        return False

    def _mark_dead(self, url: str) -> None:
        """Note that a page's address leads nowhere. The next copy of it clears that."""
        with self.database.writing() as db:
            if page := pages.find(db, exact_key(url)):
                pages.set_dead(db, page.id, True)

    def _store(self, items: Iterator[Fetched], report: Callable[[int], None]) -> None:
        stream = add_stream(self.database, self.tagger, items, _entry_of, self.jobs)
        with closing(stream) as answers:
            for done, (item, answer) in enumerate(answers, 1):
                self._count(item, answer)
                report(done)

    def _count(self, item: Fetched, answer: Result | None) -> None:
        self.summary.outdated += isinstance(answer, Added) and answer.is_outdated
        match item, answer:
            case Skipped(reason=reason), _:
                self.summary.skipped[reason] += 1
            case _, ForgottenError():
                self.summary.skipped[REMOVED] += 1
            case Problem() as problem, _:
                self._fail(problem)
            case Unfetched() as link, _:
                self.summary.failed_but_kept += isinstance(answer, Added) and not link.has_copy
                self._fail(link.problem)
                if link.dead:
                    self._mark_dead(link.bookmark.url or "")
            case RecordItem() | EntryItem() | Known() as refused, RecordError():
                self._fail(Problem(refused.origin, str(answer)))
            case EntryItem(entry=Correction()), _:
                self.summary.corrections += 1
            case EntryItem(entry=Lens()), _:
                self.summary.lenses += 1
            case EntryItem(entry=GenreEntry()), _:
                self.summary.genres += 1
            case EntryItem(), _:
                self.summary.other_lines += 1
            case _, Added(outcome=outcome, kept_aside=kept_aside, key=key):
                self.summary.keys += filter(None, [key])
                self.summary.outcomes[outcome] += 1
                self.summary.kept_aside += kept_aside
                self.summary.not_fetched_again += isinstance(item, Known) and not item.is_repeat
                is_bookmark = isinstance(item, RecordItem) and not item.record.has_content
                self.summary.bookmarks += is_bookmark and outcome == "added"

    def _fail(self, problem: Problem) -> None:
        self.summary.failed[problem.reason] += 1
        self.on_problem(problem)


def _entry_of(item: Fetched) -> Entry | None:
    match item:
        case RecordItem():
            return item.record
        case EntryItem():
            return item.entry
        case Unfetched() | Known():
            return item.bookmark
    return None
