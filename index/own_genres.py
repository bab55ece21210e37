"""The user's own genres in a library: defining them, answering for them, and what they learn.

What they learn lives only in memory. So a removed page leaves nothing behind in them, and a new
model has nothing to migrate.
"""

import itertools
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genrebase.workers import Workers
from genretagger.corrections import Answer, Kind
from genretagger.evidence import Evidence
from genretagger.genres import BLOCKED, Genre, GenreList, own_genre
from genretagger.own.genre import (
    MIN_EXAMPLES,
    SAMPLE_PAGES,
    OwnGenre,
    choose_questions,
    learn,
    probability,
    proper_name,
)
from genretagger.own.profiles import load_background, profile_of
from genretagger.own.snapshot import Snapshot
from genretagger.records import Record
from genretagger.tagger import Tagger, shipped_model
from genretagger.tagging import Tagging
from index import lenses, taggings
from index.errors import OwnGenreError, StoreError
from index.store import corrections, own_genres, pages
from index.store.copies import Texts
from index.store.database import Database
from pagegenre.page import Page

# Of the yeses, and of the noes, a genre learns from the latest.
_MAX_ANSWERS = 300
# More unread pages than this are read in the background.
_READ_AT_ONCE = 25
# Questions are chosen among this many of the latest pages, so that an answer stays quick.
_CANDIDATES = 10_000
_SCORED_AT_ONCE = 1_000

Steps = Callable[[], Iterable[object]]


class PagesToAsk(NamedTuple):
    """The pages to ask about: their keys, each with its probability."""

    likeliest: dict[str, float]
    doubtful: dict[str, float]


class _Examples(NamedTuple):
    """A genre, and the copies that it learns from."""

    genre: Genre
    yes: tuple[int, ...] = ()
    no: tuple[int, ...] = ()
    others: tuple[int, ...] = ()

    @property
    def copies(self) -> tuple[int, ...]:
        return self.yes + self.no + self.others


class OwnGenres:
    """Genres are named as typed; `NoSuchGenreError` says that a name is none of the user's own.

    `in_background` is given the reading of a large library to go through, under a name.
    """

    def __init__(
        self, database: Database, tagger: Tagger, in_background: Callable[[str, Steps], None]
    ) -> None:
        self._database = database
        self._plain = self._tagger = tagger
        self._in_background = in_background
        self._revision = -1
        self._learnt: dict[_Examples, OwnGenre] = {}
        self._learning = threading.Lock()
        self._catching_up = threading.Lock()

    def tagger(self) -> Tagger:
        """Return the model with these genres as they are now: the same object, if unchanged."""
        with self._learning:
            with self._database.reading() as db:
                if (revision := pages.revision(db)) == self._revision:
                    return self._tagger
                examples = _examples(db)
            learnt = {
                each: self._learnt.get(each) or _learn(self._database, each) for each in examples
            }
            if list(learnt) != list(self._learnt):
                self._tagger = self._plain.with_own([*learnt.values()]) if learnt else self._plain
            self._learnt, self._revision = learnt, revision
            unread = self._unread() if any(each.genre.learns for each in examples) else []
            if len(unread) > _READ_AT_ONCE:
                self._in_background("Reading for your genres", self._read_all)
            elif unread:
                _profiles(self._database, unread)
            return self._tagger

    def genre_list(self) -> GenreList:
        """Return the model's genres and then these, without waiting for any to learn."""
        with self._database.reading() as db:
            return own_genres.beside(db, self._plain.genres)

    def find(self, name: str) -> Genre | None:
        with self._database.reading() as db:
            return own_genres.find(db, name)

    def named(self, name: str) -> Genre:
        with self._database.reading() as db:
            return own_genres.require(db, name)

    def new_name(self, typed: str) -> str:
        """Return the name that a new genre would get, or raise if it could not have it."""
        known = self.genre_list()
        name = proper_name(typed)
        if other := GenreList([*known.names, BLOCKED.name], known.own).called(name):
            raise OwnGenreError(f"There is a genre “{other.label}” already; choose another name.")
        return name

    def add(self, name: str, *, learns: bool = True) -> Genre:
        with self._database.writing() as db:
            own_genres.put(db, genre := own_genre(self.new_name(name), learns=learns))
        return genre

    def set_learning(self, name: str, learns: bool) -> Genre:
        with self._database.writing() as db:
            own_genres.put(db, genre := own_genre(own_genres.require(db, name).name, learns=learns))
        return genre

    def remove(self, name: str) -> None:
        """Drop a genre with its answers, and take it out of lenses. Pages and corrections stay."""
        with self._database.writing() as db:
            genre = own_genres.require(db, name)
            own_genres.delete(db, genre.name)
            lenses.drop_genre(db, genre.name)

    def answer(
        self, name: str, addresses: Iterable[str], belongs: bool, kind: Kind = "page"
    ) -> list[Answer]:
        """Say whether pages or sites are of a genre. Their other genres stay as they are.

        A genre that learns needs its pages to be saved.
        """
        with self._database.writing() as db:
            genre = own_genres.require(db, name)
            answers = [
                Answer(kind, corrections.address_of(kind, each), genre.name, belongs)
                for each in addresses
            ]
            for answer in answers:
                if genre.learns and kind == "page":
                    pages.require(db, answer.address)
                corrections.put(db, answer, is_live=True)
        return answers

    def withdraw(self, name: str, address: str, kind: Kind = "page") -> bool:
        """Drop the answer on exactly this page or site, and say whether there was one."""
        with self._database.writing() as db:
            genre = own_genres.require(db, name)
            return corrections.delete(db, kind, corrections.address_of(kind, address), genre.name)

    def answers(self, name: str | None = None) -> list[Answer]:
        """Return the answers on one genre or on all, the latest first."""
        with self._database.reading() as db:
            return corrections.answers(db, name and own_genres.require(db, name).name)

    def questions(self, name: str) -> PagesToAsk | None:
        """Return the pages to ask about, or None if the genre has learnt nothing to ask by."""
        name, version = self.named(name).name, load_background().version
        own = next((each for each in self.tagger().own if each.genre.name == name), None)
        if not (own and own.classifier):
            return None
        log_odds: dict[str, float] = {}
        with self._database.reading() as db:
            answered = {answer.address for answer in corrections.answers(db, name)}
            key_of = own_genres.profiled(db, version, _CANDIDATES)
            copies = [copy for copy, key in key_of.items() if key not in answered]
            for start in range(0, len(copies), _SCORED_AT_ONCE):
                found = own_genres.profiles(db, version, copies[start : start + _SCORED_AT_ONCE])
                scores = own.log_odds([*found.values()]).tolist()
                log_odds |= zip((key_of[copy] for copy in found), scores, strict=True)
        keys = [key_of[copy] for copy in copies if np.isfinite(log_odds[key_of[copy]])]
        odds = np.array([log_odds[key] for key in keys], np.float32)
        chances = probability(odds).tolist()
        return PagesToAsk(*({keys[n]: chances[n] for n in part} for part in choose_questions(odds)))

    def tag_saved(self, key: str) -> Tagging | None:
        """Return all the genres of a page that was just saved, reading it before any backlog."""
        with self._database.reading() as db:
            copies = own_genres.shown_copies(db, [key])
        tagger = self.tagger()
        if any(each.classifier for each in tagger.own):
            _profiles(self._database, list(copies.values()))
        with self._database.reading() as db:
            page = pages.find(db, key)
            return taggings.current(db, tagger, page) if page else None

    def unread(self) -> int:
        """Count the saved pages that genres which learn have yet to read, and so cannot tag."""
        return len(self._unread())

    def catch_up(
        self,
        *,
        beyond_needed: int | None = None,
        jobs: int = 1,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        """Read now all unread pages, or those needed to learn and so many of the latest others."""
        unread, done = self._unread(beyond_needed), 0
        with self._catching_up:
            for batch in _make_profiles(self._database, unread, jobs):
                _store_profiles(self._database, batch)
                progress(done := done + len(batch), len(unread))

    def _unread(self, beyond_needed: int | None = None) -> list[int]:
        """Return the copies that lack profiles: those needed for learning, and then others."""
        with self._database.reading() as db:
            if not own_genres.any_learns(db):
                return []
            if not (lacking := own_genres.unprofiled(db, load_background().version)):
                return []
            needed = set(own_genres.sample(db, SAMPLE_PAGES))
            needed.update(copy for each in _examples(db) for copy in each.copies)
        others = [copy for copy in lacking if copy not in needed]
        return [copy for copy in lacking if copy in needed] + others[:beyond_needed]

    def _read_all(self) -> Iterator[None]:
        for batch in _make_profiles(self._database, self._unread()):
            if self._catching_up.locked() or not any(g.learns for g in self.genre_list().own):
                return
            _store_profiles(self._database, batch)
            yield


def read_snapshot(folder: Path) -> Snapshot:
    """Return the own genres of the store in a folder, which is neither migrated nor written."""
    with closing(Database(folder, read_only=True)) as database:
        if database.format() < 2:  # Own genres came with format 2.
            return Snapshot()
        with database.reading() as db:
            examples, answers = _examples(db), corrections.answers(db)
        return Snapshot([_learn(database, each) for each in examples], answers)


def _examples(db: sqlite3.Connection) -> list[_Examples]:
    genres = own_genres.every(db)
    sample = own_genres.sample(db, SAMPLE_PAGES) if any(genre.learns for genre in genres) else []
    return [_examples_of(db, g, sample) if g.learns else _Examples(g) for g in genres]


def _examples_of(db: sqlite3.Connection, genre: Genre, sample: list[int]) -> _Examples:
    answers = [each for each in corrections.answers(db, genre.name) if each.kind == "page"]
    copy_of = own_genres.shown_copies(db, (each.address for each in answers))
    judged = {copy_of[each.address]: each.belongs for each in answers if each.address in copy_of}
    yes, no = (
        tuple(sorted([copy for copy, belongs in judged.items() if belongs is said][:_MAX_ANSWERS]))
        for said in (True, False)
    )
    if len(yes) < MIN_EXAMPLES:
        return _Examples(genre)
    return _Examples(genre, yes, no, tuple(copy for copy in sample if copy not in judged))


def _learn(database: Database, examples: _Examples) -> OwnGenre:
    if not examples.yes:
        return OwnGenre(examples.genre)
    found = _profiles(database, examples.copies)
    yes, no, others = (
        [found[copy] for copy in copies if found.get(copy)]
        for copies in (examples.yes, examples.no, examples.others)
    )
    return OwnGenre(examples.genre, learn(load_background(), yes, no, others))


def _profiles(database: Database, copy_ids: Sequence[int]) -> dict[int, bytes]:
    """Return these copies' profiles, making those that are not stored."""
    with database.reading() as db:
        found = own_genres.profiles(db, load_background().version, copy_ids)
    for batch in _make_profiles(database, [copy for copy in copy_ids if copy not in found]):
        found |= batch
        with suppress(StoreError):  # A full disk or a read-only store stops no search.
            _store_profiles(database, batch)
    return found


def _make_profiles(
    database: Database, copy_ids: Sequence[int], jobs: int = 1
) -> Iterator[dict[int, bytes]]:
    """Yield the profiles of these copies, a few at a time, leaving out any no longer shown."""

    def texts() -> Iterator[tuple[int, str | None, Texts]]:
        for copy_id in copy_ids:
            with database.reading() as db:
                found = own_genres.text_to_profile(db, copy_id)
            if found:
                yield copy_id, *found

    with Workers(None, jobs) as workers:
        made = workers.map(_profile, texts())
        while batch := dict(itertools.islice(made, _READ_AT_ONCE)):
            yield batch


def _profile(_: None, stored: tuple[int, str | None, Texts]) -> tuple[int, bytes]:
    copy_id, url, (title, text, _whole) = stored
    if not (title or text):
        return copy_id, b""
    evidence = Evidence.of(Record(url=url), Page(url, title, text, text))
    return copy_id, profile_of(shipped_model(), evidence)


def _store_profiles(database: Database, batch: dict[int, bytes]) -> None:
    with database.writing() as db:
        own_genres.put_profiles(db, load_background().version, batch)
