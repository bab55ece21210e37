"""Adding a stream: one thread reads it, workers tag its batches, and the caller commits them."""

import queue
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from genrebase.addresses import AddressError
from genrebase.errors import RecordError, UnknownGenreError
from genrebase.workers import Workers
from genretagger.corrections import Correction
from genretagger.records import Record
from genretagger.tagger import Tagger
from index.engine.indexer import Indexer
from index.entries import Added, Entry, Fact, Lens, OtherCopy
from index.errors import DamagedPageError, NoSuchPageError
from index.ingest.captures import Capture, Prepared, prepare_all
from index.ingest.writer import Writer, needs_preparing, write_fact
from index.store import own_genres, pages
from index.store.database import Database, savepoint

_BATCH_ENTRIES = 50
_BATCH_CHARACTERS = 4_000_000
_BATCH_SECONDS = 0.25
_BATCHES_PER_JOB = 2

Item = TypeVar("Item")
Result = Added | RecordError
_Work = Capture | Fact | RecordError | None


class _Pending(NamedTuple, Generic[Item]):
    """Items with what each holds to be written, and the tagging of those at the places `due`."""

    items: list[tuple[Item, _Work]]
    due: list[int]
    prepared: Future[list[Prepared | RecordError]] | None

    def is_ready(self) -> bool:
        return self.prepared is None or self.prepared.done()


def add_stream(
    database: Database,
    tagger: Tagger,
    items: Iterable[Item],
    entry_of: Callable[[Item], Entry | None],
    jobs: int,
) -> Generator[tuple[Item, Result | None], None, None]:
    """Yield each item, in order, once its entry is on disk. One that holds none has no result."""
    indexer = Indexer(database)
    indexing: Future[None] | None = None
    batches: deque[_Pending[Item]] = deque()
    with (
        indexer.importing(),
        Workers(tagger, jobs) as workers,
        closing(_Feed((item, _work(entry_of(item))) for item in items)) as feed,
    ):
        while batches or not feed.is_finished:
            has_room = len(batches) < _BATCHES_PER_JOB * jobs
            if taken := feed.take(wait=not batches) if has_room else []:
                batches.append(_start(database, workers, taken))
            if not batches or (taken and not batches[0].is_ready()):
                continue
            yield from _commit(database, tagger, batches.popleft())
            backlog = indexer.backlog()
            if indexing and (indexing.done() or backlog >= 2 * indexer.segment_pages):
                indexing.result()
                indexing = None
            elif not indexing and backlog >= indexer.segment_pages:
                indexing = workers.submit(_write_full_segments, database.folder)
        if feed.failure:
            raise feed.failure
        if indexing:
            indexing.result()
    indexer.update()


def _work(entry: Entry | None) -> _Work:
    try:
        return Capture.of(entry) if isinstance(entry, Record | OtherCopy) else entry
    except RecordError as error:
        return error


def _start(
    database: Database, workers: Workers[Tagger], items: list[tuple[Item, _Work]]
) -> _Pending[Item]:
    with database.reading() as db:
        due = {
            place: work
            for place, (_, work) in enumerate(items)
            if isinstance(work, Capture)
            and needs_preparing(db, work)
            and not pages.is_forgotten(db, work.key)
        }
    if 2 * len(due) > _BATCH_ENTRIES:
        workers.expect_much()  # Then this process need not load the model's networks at all.
    prepared = workers.submit(prepare_all, [*due.values()]) if due else None
    return _Pending(items, list(due), prepared)


def _commit(
    database: Database, tagger: Tagger, batch: _Pending[Item]
) -> list[tuple[Item, Result | None]]:
    prepared = dict(zip(batch.due, batch.prepared.result(), strict=True)) if batch.prepared else {}
    with database.writing() as db:
        return [
            (item, _write(db, tagger, work, prepared.get(place)))
            for place, (item, work) in enumerate(batch.items)
        ]


def _write(
    db: sqlite3.Connection, tagger: Tagger, work: _Work, prepared: Prepared | RecordError | None
) -> Result | None:
    if isinstance(prepared, RecordError):
        return prepared
    if work is None or isinstance(work, RecordError):
        return work
    try:
        with savepoint(db):
            if isinstance(work, Capture):
                added = Writer(db, tagger, work, prepared).write()
            else:
                added = write_fact(db, tagger.genres, work)
        if named := _genres_named(work):
            own_genres.beside(db, tagger.genres).resolve(named)
    except UnknownGenreError as error:
        # It may be a slip, or an export made with another model: neither may be lost in silence.
        what = "this lens" if isinstance(work, Lens) else "its correction"
        return RecordError(f"Saved, but this model cannot apply all of {what}. {error}")
    except RecordError as error:
        # Its traceback would keep the whole batch alive for as long as the caller keeps it.
        return error.with_traceback(None)
    except (AddressError, DamagedPageError, NoSuchPageError) as error:
        return RecordError(str(error))
    return added


def _genres_named(work: _Work) -> tuple[str, ...]:
    if isinstance(work, Capture):
        return work.record.correction or ()
    if isinstance(work, Lens):
        return work.show + work.hide
    return work.genres if isinstance(work, Correction) else ()


def _write_full_segments(_: Tagger, folder: Path) -> None:
    with closing(Database(folder)) as database:
        indexer = Indexer(database)
        indexer.update(at_least=indexer.segment_pages)


class _Feed(Generic[Item]):
    """A thread that reads the items a little ahead, so that a slow source holds up no commit."""

    def __init__(self, items: Iterable[tuple[Item, _Work]]) -> None:
        self.is_finished = False
        self.failure: BaseException | None = None
        self._queue: queue.Queue[tuple[Item, _Work] | None] = queue.Queue(_BATCH_ENTRIES)
        threading.Thread(target=self._read, args=[items], daemon=True).start()

    def close(self) -> None:
        """Stop reading. The thread may be stuck in the source, so it is not waited for."""
        self.is_finished = True
        while not self._queue.empty():
            self._queue.get()

    def take(self, *, wait: bool) -> list[tuple[Item, _Work]]:
        """Return a batch, or what comes in a moment. With `wait`, that starts at the first item."""
        batch: list[tuple[Item, _Work]] = []
        characters, deadline = 0, None if wait else time.monotonic() + _BATCH_SECONDS
        with suppress(queue.Empty):
            while (
                not self.is_finished
                and len(batch) < _BATCH_ENTRIES
                and characters < _BATCH_CHARACTERS
            ):
                pair = self._queue.get(timeout=deadline and max(deadline - time.monotonic(), 0))
                deadline = deadline or time.monotonic() + _BATCH_SECONDS
                if pair is None:
                    self.is_finished = True
                    break
                batch.append(pair)
                if isinstance(work := pair[1], Capture):
                    characters += len(work.record.html or work.record.text or "")
        return batch

    def _read(self, items: Iterable[tuple[Item, _Work]]) -> None:
        try:
            for pair in items:
                if self.is_finished:
                    return
                self._queue.put(pair)
        except BaseException as error:
            self.failure = error
        self._queue.put(None)
