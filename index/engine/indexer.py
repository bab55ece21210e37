"""Keeping the segments on disk in step with the store.

The store says which segment holds each page. A segment counts only once the store has it on
record, with its checksum, so a crash at any point leaves litter but never a wrong index.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import Timeout

from index.engine import segment
from index.engine.documents import Document, read_document
from index.engine.postings import Inverted
from index.store import segments
from index.store.database import Database

SEGMENT_PAGES = 1000
"""A segment's capacity. It bounds the memory to write one, and the work that a removal causes."""


class Indexer:
    """The writer of the index. Any number of them, in any processes, take turns."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.folder = segments.folder(database)
        self.segment_pages = SEGMENT_PAGES

    def backlog(self) -> int:
        """Return the number of pages that are in no segment."""
        with self._database.reading() as db:
            return segments.backlog(db)

    def update(self, *, at_least: int = 1) -> None:
        """Write segments until the backlog is under `at_least`."""
        while self.write_next(at_least=at_least):
            pass

    def write_next(self, *, at_least: int = 1) -> bool:
        """Write one segment if the backlog is `at_least`, and say whether it was."""
        with self._database.plain_errors(), segments.lock(self._database, "index"):
            try:
                if self.backlog() < at_least:
                    return False
                with self._database.reading() as db:
                    members, merged = self._plan(db)
                self._write(members, merged)
                return True
            finally:
                segments.sweep_while_locked(self._database)

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Tell other processes to leave the backlog alone: full segments will be made of it."""
        with ExitStack() as stack:
            with self._database.plain_errors(), suppress(Timeout):
                stack.enter_context(segments.lock(self._database, "import").acquire(timeout=0.2))
            yield

    def is_importing(self) -> bool:
        with self._database.plain_errors():
            with suppress(Timeout), segments.lock(self._database, "import").acquire(blocking=False):
                return False
            return True

    def discard(self, names: tuple[str, ...]) -> None:
        """Put the pages of these segments back in the backlog."""
        if names:
            with self._database.writing() as db:
                segments.discard(db, names)

    def size(self) -> int:
        total = 0
        for path in self.folder.glob("*/*"):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def _plan(self, db: sqlite3.Connection) -> tuple[list[segments.Member], list[str]]:
        """Choose the next segment's pages, and the smaller segments that it takes in.

        Taking in only those up to twice its size keeps segments few, and rewrites a page seldom.
        """
        capacity = self.segment_pages
        members, weight = [], 0
        for page in segments.members(db, None, capacity):
            if weight < capacity:
                members.append(page)
                weight += page.weight
        merged = []
        for name, its_weight in segments.weights(db):
            if its_weight == 0 or its_weight <= min(2 * weight, capacity - weight):
                members += segments.members(db, name, capacity)
                weight += its_weight
                merged.append(name)
        return members, merged

    def _write(self, members: list[segments.Member], merged: list[str]) -> None:
        if not members:
            return
        name = f"segment-{secrets.token_hex(8)}"
        self.folder.mkdir(0o700, exist_ok=True)
        segment.write(self.folder / name, Inverted(self._documents(sorted(m.id for m in members))))
        checksum = segment.checksum(self.folder / name)
        with self._database.writing() as db:
            if segments.add(db, name, checksum, members):
                segments.discard(db, merged)

    def _documents(self, ids: list[int]) -> Iterator[Document]:
        for page_id in ids:
            with self._database.reading() as db:
                document = read_document(db, page_id)
            yield document
