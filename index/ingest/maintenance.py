"""Keeping tags and index up to date unasked, without holding up the request that noticed."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator

from genrebase.errors import RecordError
from genrebase.workers import Workers
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index.engine.indexer import Indexer
from index.errors import DamagedPageError, StoreError
from index.ingest.captures import Capture, Prepared, prepare_all
from index.ingest.writer import Writer
from index.store import own_genres, pages, segments
from index.store.database import Database
from index.store.pages import PageRow

# Single saves are searched in memory until this many are worth a segment.
_SAVES_PER_SEGMENT = 50
# A backlog of more segments than this is too much to search in memory.
_SEGMENTS_IN_MEMORY = 2.5
# More pages than this without the model's tags are tagged in the background.
_RETAG_AT_ONCE = 100
_BATCH_PAGES = 32

Progress = Callable[[int, int], None]
"""Is told how many pages are done, and of how many."""

_Stored = tuple[PageRow, Capture | Exception]
_Batch = list[tuple[PageRow, tuple[Capture, Prepared] | Exception]]

_log = logging.getLogger("genresift.maintenance")


class Maintenance:
    """A library's own tasks. One that fails, as on a full disk, is logged and stops no search."""

    def __init__(self, database: Database, indexer: Indexer, tagger: Tagger) -> None:
        self._database = database
        self._indexer = indexer
        self._tagger = tagger
        self._threads: dict[str, threading.Thread] = {}
        self._failing: set[str] = set()
        self._starting = threading.Lock()
        self._tagging = threading.Lock()
        self._closing = False

    def close(self) -> None:
        """Let the step in hand finish. The rest is taken up next time."""
        with self._starting:
            self._closing = True
        for thread in self._threads.values():
            thread.join()

    def settle(self, untagged: int, backlog: int, damaged: tuple[str, ...]) -> bool:
        """Do what a search must wait for, and say if there was any. Start the rest.

        The search has counted the pages to tag and to index, and names the segments to replace.
        """
        in_memory = int(_SEGMENTS_IN_MEMORY * self._indexer.segment_pages)
        must_tag = 0 < untagged <= _RETAG_AT_ONCE
        must_index = bool(damaged) or backlog >= in_memory
        if must_tag:
            self._attempt("Tagging", self._tag)
        elif untagged:
            self.start("Tagging", self._tag)
        if must_index:
            self._attempt("Indexing", lambda: self._repair(damaged, in_memory))
        else:
            self.index_if_due(backlog)
        return must_tag or must_index

    def catch_up(self, damaged: tuple[str, ...], jobs: int, progress: Progress) -> None:
        """Do all that is due now. If the store cannot be written, searches make do without."""
        try:
            for _ in self._retag(jobs, progress):
                pass
            self._indexer.discard(damaged)
            total = self._indexer.backlog()
            while not self._indexer.is_importing() and (left := self._indexer.backlog()):
                progress(max(total - left, 0), total)
                self._indexer.write_next()
            segments.sweep(self._database)  # A killed writer may have left some.
        except StoreError as error:
            self._report("Catching up", error)

    def reindex(self, jobs: int, progress: Progress) -> list[DamagedPageError]:
        self._database.check()
        with self._database.writing() as db:
            own_genres.clear_profiles(db)
        damaged = []
        for batch in self._retag(jobs, progress, anew=True):
            damaged += [work for _, work in batch if isinstance(work, DamagedPageError)]
            self._indexer.update(at_least=self._indexer.segment_pages)
        self._indexer.update()
        return damaged

    def index_if_due(self, backlog: int) -> None:
        if backlog >= _SAVES_PER_SEGMENT:
            self.start("Indexing", self._index)

    def start(self, name: str, steps: Callable[[], Iterable[object]]) -> None:
        """Go through a task's steps in the background, unless one of its name is running."""
        with self._starting:
            running = name in self._threads and self._threads[name].is_alive()
            if not (self._closing or running):
                thread = threading.Thread(target=self._attempt, args=[name, steps], daemon=True)
                self._threads[name] = thread
                thread.start()

    def _attempt(self, name: str, steps: Callable[[], Iterable[object]]) -> None:
        try:
            for _ in steps():
                if self._closing:
                    break
        except Exception as error:
            self._report(name, error)
        else:
            self._failing.discard(name)

    def _report(self, name: str, error: Exception) -> None:
        if name not in self._failing:  # Once, not at every search.
            _log.warning("%s failed, and will be tried again. %s", name, _describe(error))
        self._failing.add(name)

    def _repair(self, damaged: tuple[str, ...], in_memory: int) -> Iterator[None]:
        self._indexer.discard(damaged)
        self._indexer.update(at_least=in_memory)
        self.start("Indexing", self._index)
        yield

    def _index(self) -> Iterator[None]:
        if not self._indexer.is_importing():
            at_least = 1
            while self._indexer.write_next(at_least=at_least):
                at_least = _SAVES_PER_SEGMENT
                yield

    def _tag(self) -> Iterator[object]:
        with self._tagging:
            yield from self._retag(1, lambda done, total: None)

    def _retag(self, jobs: int, progress: Progress, anew: bool = False) -> Iterator[_Batch]:
        """Derive text and tags from the stored records: of all pages, or those new to the model."""
        with self._database.reading() as db:
            keys = pages.keys(db) if anew else pages.untagged(db, self._tagger.model_id)
        starts, done = range(0, len(keys), _BATCH_PAGES), 0
        batches = (self._read(keys[start : start + _BATCH_PAGES]) for start in starts)
        with Workers(self._tagger, jobs) as workers:
            workers.ahead = 2 * jobs
            if len(keys) > _RETAG_AT_ONCE:
                workers.expect_much()
            for results in workers.map(_prepare_stored, batches):
                self._store(results, anew)
                progress(done := done + len(results), len(keys))
                yield results

    def _read(self, keys: list[str]) -> list[_Stored]:
        found: list[_Stored] = []
        with self._database.reading() as db:
            for page in filter(None, (pages.find(db, key) for key in keys)):
                try:
                    found.append((page, Capture.of(pages.read_record(db, page))))
                except (DamagedPageError, RecordError) as error:
                    found.append((page, error))
        return found

    def _store(self, results: _Batch, anew: bool) -> None:
        with self._database.writing() as db:
            for earlier, work in results:
                page = pages.find(db, earlier.key)
                if page is None or page.copy != earlier.copy:
                    continue  # It was removed or updated meanwhile.
                if not isinstance(work, Exception):
                    Writer(db, self._tagger, *work).refresh(page, anew=anew)
                elif not anew:
                    # It gets no genres, rather than being tried again at every search.
                    empty = Tagging.empty(None, None, self._tagger.genres.names, "page")
                    pages.put_tagging(db, page.id, self._tagger.model_id, empty)


def _prepare_stored(tagger: Tagger, stored: list[_Stored]) -> _Batch:
    captures = {page: work for page, work in stored if isinstance(work, Capture)}
    results: _Batch = [(page, it) for page, it in stored if isinstance(it, Exception)]
    for page, prepared in zip(captures, prepare_all(tagger, [*captures.values()]), strict=True):
        work = prepared if isinstance(prepared, RecordError) else (captures[page], prepared)
        results.append((page, work))
    return results


def _describe(error: Exception) -> str:
    """Say what went wrong without any message that may quote an address."""
    if isinstance(error, StoreError) and not isinstance(error, DamagedPageError):
        return str(error)
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"
