"""Keeps own genres in step with the store. What they learn lives only in memory.

So a removed page leaves nothing behind in them, and a new model has nothing to migrate.
"""

import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from genretagger.genres import Genre
from genretagger.own.genre import MIN_EXAMPLES, SAMPLE_PAGES, OwnGenre, learn
from genretagger.own.profiles import load_background
from genretagger.tagger import Tagger
from index.errors import StoreError
from index.own import profiling
from index.store import own_genres, pages, profiles
from index.store.database import Database

# Of the yeses, and of the noes, a genre learns from the latest.
_MAX_ANSWERS = 300
# More unread pages than this are read in the background.
_READ_AT_ONCE = 25


class Lesson(NamedTuple):
    """A genre, and the copies that it learns from."""

    genre: Genre
    yes: tuple[int, ...] = ()
    no: tuple[int, ...] = ()
    others: tuple[int, ...] = ()

    @property
    def copies(self) -> tuple[int, ...]:
        return self.yes + self.no + self.others


class Teacher:
    """`on_backlog` is told when more pages are unread than a request should wait for."""

    def __init__(self, database: Database, tagger: Tagger, on_backlog: Callable[[], None]) -> None:
        self._database = database
        self._plain = self._tagger = tagger
        self._on_backlog = on_backlog
        self._revision = -1
        self._learnt: dict[Lesson, OwnGenre] = {}
        self._lock = threading.Lock()

    def tagger(self) -> Tagger:
        """Return the model with the own genres as they are now: the same object, if they are."""
        with self._lock:
            with self._database.reading() as db:
                if (revision := pages.revision(db)) == self._revision:
                    return self._tagger
                lessons = _lessons(db)
            learnt = {each: self._learnt.get(each) or self._learn(each) for each in lessons}
            if list(learnt) != list(self._learnt):
                self._tagger = self._plain.with_own([*learnt.values()]) if learnt else self._plain
            self._learnt, self._revision = learnt, revision
            unread = self.unread() if any(lesson.genre.learns for lesson in lessons) else []
            if len(unread) > _READ_AT_ONCE:
                self._on_backlog()
            elif unread:
                self.profiles(unread)
            return self._tagger

    def unread(self, *, needed: bool = False) -> list[int]:
        """Return the copies that lack profiles: those `needed` for learning, and then the rest."""
        with self._database.reading() as db:
            if not any(genre.learns for genre in own_genres.every(db)):
                return []
            if not (lacking := profiles.lacking(db, profiling.version())):
                return []
            first = {*_sample(db), *(copy for lesson in _lessons(db) for copy in lesson.copies)}
        rest = [] if needed else [copy for copy in lacking if copy not in first]
        return [copy for copy in lacking if copy in first] + rest

    def _learn(self, lesson: Lesson) -> OwnGenre:
        if not lesson.yes:
            return OwnGenre(lesson.genre)
        found = self.profiles(lesson.copies)
        yes, no, others = (
            [found[copy] for copy in copies if found.get(copy)]
            for copies in (lesson.yes, lesson.no, lesson.others)
        )
        return OwnGenre(lesson.genre, learn(load_background(), yes, no, others))

    def profiles(self, copy_ids: Sequence[int]) -> dict[int, bytes]:
        """Return these copies' profiles, making those that are not stored."""
        with self._database.reading() as db:
            found = profiles.read(db, profiling.version(), copy_ids)
        lacking = [copy for copy in copy_ids if copy not in found]
        for batch in profiling.make(self._database, self._plain, lacking):
            found |= batch
            with suppress(StoreError):  # A full disk stops no search.
                profiling.store(self._database, batch)
        return found


def _lessons(db: sqlite3.Connection) -> list[Lesson]:
    genres = own_genres.every(db)
    sample = _sample(db) if any(genre.learns for genre in genres) else []
    return [_lesson(db, genre, sample) if genre.learns else Lesson(genre) for genre in genres]


def _lesson(db: sqlite3.Connection, genre: Genre, sample: list[int]) -> Lesson:
    answers = own_genres.judged(db, genre.name)
    judged = {page.copy: answers[page.id] for page in pages.read(db, list(answers))}
    yes, no = (
        tuple(sorted([copy for copy, belongs in judged.items() if belongs is said][:_MAX_ANSWERS]))
        for said in (True, False)
    )
    if len(yes) < MIN_EXAMPLES:
        return Lesson(genre)
    return Lesson(genre, yes, no, tuple(copy for copy in sample if copy not in judged))


def _sample(db: sqlite3.Connection) -> list[int]:
    """The pages are counted to three binary digits, so that few new ones change the sample."""
    count = pages.count(db)
    dropped = max(count.bit_length() - 3, 0)
    return profiles.sample(db, count >> dropped << dropped, SAMPLE_PAGES)
