"""Adding a stream: one thread reads it, workers tag it, and the caller's thread commits it."""

import queue
import sqlite3
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from genrebase.addresses import AddressError
from genrebase.errors import RecordError, UnknownGenreError
from genrebase.workers import Workers
from genretagger.records import Record
from genretagger.tagger import Tagger
from index.engine.indexer import Indexer
from index.entries import Correction, Entry, Fact, Lens, OtherCopy
from index.errors import DamagedPageError, ForgottenError, NoSuchPageError
from index.ingest import placing, writing
from index.ingest.preparing import Keyed, Prepared, keyed, prepare
from index.results import Added
from index.store import own_genres
from index.store.database import Database, savepoint

_BATCH_ENTRIES = 100
_BATCH_SECONDS = 0.25

Item = TypeVar("Item")
Answer = Added | RecordError


@dataclass(frozen=True)
class _Job(Generic[Item]):
    """An item on its way: what it holds to be written, if anything, and the work on that."""

    item: Item
    entry: Keyed | Fact | RecordError | None
    prepared: Future[Prepared] | None = None


def add_stream(
    database: Database,
    tagger: Tagger,
    items: Iterable[Item],
    entry_of: Callable[[Item], Entry | None],
    jobs: int,
) -> Generator[tuple[Item, Answer | None], None, None]:
    """Yield each item, in order, once its entry is on disk. One that holds none has no answer."""

    def start(item: Item) -> _Job[Item]:
        if not isinstance(entry := entry_of(item), Record | OtherCopy):
            return _Job(item, entry)
        try:
            incoming = keyed(entry)
        except RecordError as error:
            return _Job(item, error)
        with database.reading() as db:
            if placing.is_forgotten(db, incoming):
                return _Job(item, ForgottenError())
            is_due = placing.needs_preparing(db, incoming)
        return _Job(item, incoming, workers.submit(prepare, incoming) if is_due else None)

    indexer = Indexer(database)
    indexing: Future[None] | None = None
    with (
        indexer.importing(),
        Workers(tagger, jobs) as workers,
        closing(_Feed(items, start, workers.ahead)) as feed,
    ):
        for batch in feed.batches():
            yield from _commit(database, tagger, batch)
            backlog = indexer.backlog()
            if indexing and (indexing.done() or backlog >= 2 * indexer.segment_pages):
                indexing.result()
                indexing = None
            elif not indexing and backlog >= indexer.segment_pages:
                indexing = workers.submit(_write_full_segments, database.folder)
        if indexing:
            indexing.result()
    indexer.update()


def _commit(
    database: Database, tagger: Tagger, batch: list[_Job[Item]]
) -> list[tuple[Item, Answer | None]]:
    with database.writing() as db:
        return [(job.item, _write(db, tagger, job)) for job in batch]


def _write(db: sqlite3.Connection, tagger: Tagger, job: _Job[Item]) -> Answer | None:
    if job.entry is None or isinstance(job.entry, RecordError):
        return job.entry
    try:
        with savepoint(db):
            prepared = job.prepared.result() if job.prepared else None
            added = writing.write(db, tagger, job.entry, prepared)
        if named := _genres_named(job.entry):
            own_genres.beside(db, tagger.genres).resolve(named)
    except UnknownGenreError as error:
        # It may be a slip, or an export made with another model: neither may be lost in silence.
        what = "this lens" if isinstance(job.entry, Lens) else "its correction"
        return RecordError(f"Saved, but this model cannot apply all of {what}. {error}")
    except RecordError as error:
        # Its traceback would keep the whole batch alive for as long as the caller keeps it.
        return error.with_traceback(None)
    except (AddressError, DamagedPageError, NoSuchPageError) as error:
        return RecordError(str(error))
    return added


def _genres_named(entry: object) -> tuple[str, ...]:
    if isinstance(entry, Keyed):
        return entry.record.correction or ()
    if isinstance(entry, Lens):
        return entry.show + entry.hide
    return entry.genres if isinstance(entry, Correction) else ()


def _write_full_segments(_: Tagger, folder: Path) -> None:
    with closing(Database(folder)) as database:
        indexer = Indexer(database)
        indexer.update(at_least=indexer.segment_pages)


class _Feed(Generic[Item]):
    """A thread that reads the items and starts their jobs, so a slow source holds up no commit."""

    def __init__(
        self, items: Iterable[Item], start: Callable[[Item], _Job[Item]], ahead: int
    ) -> None:
        self._start = start
        self._jobs: queue.Queue[_Job[Item] | None] = queue.Queue(ahead)
        self._failure: BaseException | None = None
        self._closed = False
        self._working = threading.Lock()
        threading.Thread(target=self._read, args=[items], daemon=True).start()

    def close(self) -> None:
        """Stop reading. The thread may be stuck in the source, so it is not waited for."""
        with self._working:
            self._closed = True
        while not self._jobs.empty():
            self._jobs.get()

    def batches(self) -> Iterator[list[_Job[Item]]]:
        """Yield the jobs, prepared and in order, as soon as there are enough or time is up."""
        batch: list[_Job[Item]] = []
        deadline = 0.0
        while True:
            if batch and (len(batch) >= _BATCH_ENTRIES or time.monotonic() >= deadline):
                yield batch
                batch = []
            try:
                job = self._jobs.get(timeout=_until(deadline) if batch else None)
            except queue.Empty:
                continue
            if job is None:
                break
            if job.prepared:
                if batch and not wait([job.prepared], _until(deadline)).done:
                    yield batch
                    batch = []
                job.prepared.exception()
            if not batch:
                deadline = time.monotonic() + _BATCH_SECONDS
            batch.append(job)
        if batch:
            yield batch
        if self._failure:
            raise self._failure

    def _read(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                with self._working:
                    if self._closed:
                        return
                    job = self._start(item)
                self._jobs.put(job)
        except BaseException as error:
            self._failure = error
        self._jobs.put(None)


def _until(deadline: float) -> float:
    return max(0.0, deadline - time.monotonic())
