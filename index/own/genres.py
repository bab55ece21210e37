"""The way in to a library's own genres."""

import threading
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from genretagger.genres import Genre, GenreList, own_genre
from genretagger.own.genre import choose_questions, probability
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index import verdicts
from index.own import defining, profiling
from index.own.teaching import Teacher
from index.results import Questions
from index.store import lookup, own_genres, pages, profiles
from index.store.database import Database

Steps = Callable[[], Iterable[object]]

# Questions are chosen among this many of the latest pages, so that an answer stays quick.
_CANDIDATES = 10_000
_PAGES_AT_ONCE = 1_000


class OwnGenres:
    """Genres are named as typed; `NoSuchGenreError` says that a name is none of the user's own.

    `in_background` is given the reading of a large library to go through, under a name.
    """

    def __init__(
        self,
        database: Database,
        tagger: Tagger,
        in_background: Callable[[str, Steps], None] = lambda name, steps: None,
    ) -> None:
        self._database = database
        self._plain = tagger
        self._catching_up = threading.Lock()
        self._teacher = Teacher(
            database, tagger, lambda: in_background("Reading for your genres", self._read_all)
        )

    def tagger(self) -> Tagger:
        """Return a tagger that gives the model's genres and these, as they are now."""
        return self._teacher.tagger()

    def genre_list(self) -> GenreList:
        """Return the model's genres and then these, without waiting for any to learn."""
        with self._database.reading() as db:
            return own_genres.beside(db, self._plain.genres)

    def named(self, name: str) -> Genre:
        with self._database.reading() as db:
            return defining.find(db, name)

    def check_name(self, name: str) -> None:
        """Raise unless the name is an own genre's already, or a new one could have it."""
        known = self.genre_list()
        if known.called(name) not in known.own:
            defining.new_name(known, name)

    def add(self, name: str, *, learns: bool = True) -> Genre:
        with self._database.writing() as db:
            return defining.add(db, self._plain.genres, name, learns=learns)

    def set_learning(self, name: str, learns: bool) -> Genre:
        with self._database.writing() as db:
            defining.put(db, genre := own_genre(defining.find(db, name).name, learns=learns))
        return genre

    def remove(self, name: str) -> None:
        """Drop a genre with its answers, and take it out of corrections and lenses. Pages stay."""
        with self._database.writing() as db:
            defining.remove(db, defining.find(db, name).name)

    def answer(self, name: str, urls: Iterable[str], belongs: bool) -> None:
        """Say whether these saved pages are of a genre. Their other genres stay the model's."""
        with self._database.writing() as db:
            genre = defining.find(db, name)
            for url in urls:
                defining.answer(db, lookup.require(db, url), genre.name, belongs)

    def answers(self, name: str) -> dict[str, bool]:
        """Return the user's word on each page that has one, by key, the latest first."""
        with self._database.reading() as db:
            judged = own_genres.judged(db, defining.find(db, name).name)
            return {page.key: judged[page.id] for page in pages.read(db, list(judged))}

    def questions(self, name: str) -> Questions | None:
        """Return the pages to ask about, or None if the genre has learnt nothing to ask by."""
        name = self.named(name).name
        own = next((each for each in self.tagger().own if each.genre.name == name), None)
        if not (own and own.classifier):
            return None
        with self._database.reading() as db:
            judged, version = own_genres.judged(db, name), profiling.version()
            latest = profiles.latest(db, version, _CANDIDATES)
            page_of = {copy: page_id for page_id, copy in latest if page_id not in judged}
            copies, log_odds = list(page_of), dict[int, float]()
            for start in range(0, len(copies), _PAGES_AT_ONCE):
                found = profiles.read(db, version, copies[start : start + _PAGES_AT_ONCE])
                log_odds |= zip(found, own.log_odds([*found.values()]).tolist(), strict=True)
            copies = [copy for copy in copies if np.isfinite(log_odds[copy])]
            odds = np.array([log_odds[copy] for copy in copies], np.float32)
            chances = probability(odds).tolist()
            likeliest, doubtful = (
                {str(pages.key_of(db, page_of[copies[n]])): chances[n] for n in places}
                for places in choose_questions(odds)
            )
        return Questions(likeliest, doubtful)

    def tag_saved(self, key: str) -> Tagging | None:
        """Return all the genres of a page that was just saved, reading it before any backlog."""
        with self._database.reading() as db:
            copies = [page.copy for page in lookup.nearest(db, key)]
        tagger = self.tagger()
        if any(each.classifier for each in tagger.own):
            self._teacher.profiles(copies)
        with self._database.reading() as db:
            page = lookup.locate(db, key)
            return verdicts.current(db, tagger, page) if page else None

    def unread(self) -> int:
        """Count the saved pages that genres which learn have yet to read, and so cannot tag."""
        return len(self._teacher.unread())

    def catch_up(
        self,
        *,
        beyond_needed: int | None = None,
        jobs: int = 1,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        """Read now all unread pages, or those needed to learn and so many of the latest others."""
        unread = self._teacher.unread()
        if unread and beyond_needed is not None:
            unread = unread[: len(self._teacher.unread(needed=True)) + beyond_needed]
        done = 0
        with self._catching_up:
            for batch in profiling.make(self._database, self._plain, unread, jobs):
                profiling.store(self._database, batch)
                progress(done := done + len(batch), len(unread))

    def _read_all(self) -> Iterator[None]:
        for batch in profiling.make(self._database, self._plain, self._teacher.unread()):
            if self._catching_up.locked() or not any(g.learns for g in self.genre_list().own):
                return
            profiling.store(self._database, batch)
            yield
