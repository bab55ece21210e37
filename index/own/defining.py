"""Adding and removing own genres, and storing the user's answers."""

import sqlite3
from dataclasses import replace

from genretagger.genres import Genre, GenreList, own_genre
from genretagger.own.genre import proper_name
from index.entries import GenreEntry, PageCorrection, PageFacts, SiteCorrection
from index.errors import NoSuchGenreError, OwnGenreError
from index.results import Outcome
from index.store import corrections, lenses, own_genres, profiles
from index.store.pages import PageRow

MAX_GENRES = 30


def add(db: sqlite3.Connection, of_model: GenreList, typed: str, *, learns: bool) -> Genre:
    genre = own_genre(new_name(own_genres.beside(db, of_model), typed), learns=learns)
    put(db, genre)
    return genre


def new_name(known: GenreList, typed: str) -> str:
    if other := known.called(name := proper_name(typed)):
        raise OwnGenreError(f"There is a genre “{other.label}” already; choose another name.")
    return name


def put(db: sqlite3.Connection, genre: Genre) -> None:
    own_genres.put(db, genre)
    if len(own_genres.every(db)) > MAX_GENRES:
        raise OwnGenreError(f"A library holds at most {MAX_GENRES} genres of your own.")
    _drop_unused_profiles(db)


def put_entry(db: sqlite3.Connection, entry: GenreEntry) -> Outcome:
    """Store an imported genre, even one that a model has by now. One that exists stays as it is."""
    if _own(db).called(name := proper_name(entry.name)):
        return "unchanged"
    put(db, own_genre(name, learns=entry.learns))
    return "added"


def find(db: sqlite3.Connection, typed: str) -> Genre:
    own = _own(db)
    if (genre := own.called(typed)) is None:
        yours = f"yours are {', '.join(own.names)}" if own.names else "you have none yet"
        raise NoSuchGenreError(f"There is no genre {typed[:60]!r} of your own; {yours}.")
    return genre


def remove(db: sqlite3.Connection, name: str) -> None:
    """Drop a genre, and any correction or lens that was about nothing else."""
    own_genres.delete(db, name)
    _drop_unused_profiles(db)
    for correction in corrections.every(db):
        if correction.genres == (name,):
            if isinstance(correction, SiteCorrection):
                corrections.delete(db, "site", correction.site)
            else:
                corrections.delete(db, "page", correction.url)
        elif name in correction.genres:
            corrections.put(db, replace(correction, genres=_without(correction.genres, name)))
    for lens in lenses.every(db):
        if (name,) in (lens.show, lens.show + lens.hide):
            lenses.delete(db, lens.name)
        elif name in lens.show + lens.hide:
            show, hide = _without(lens.show, name), _without(lens.hide, name)
            lenses.put(db, replace(lens, show=show, hide=hide))


def answer(db: sqlite3.Connection, page: PageRow, name: str, belongs: bool) -> None:
    """A page's own correction would overrule the answer, so it is brought into line."""
    own_genres.put_answer(db, page.id, name, belongs)
    genres = corrections.get(db, "page", page.key)
    if genres is not None and (name in genres) != belongs:
        genres = (*genres, name) if belongs else _without(genres, name)
        corrections.put(db, PageCorrection(page.key, genres))


def put_answers(db: sqlite3.Connection, page: PageRow, facts: PageFacts) -> bool:
    """Store an export's answers on a page, and say whether any is new."""
    given = {find(db, name).name: name in facts.yes for name in (*facts.yes, *facts.no)}
    stored = own_genres.answers_on(db, [page.key]).get(page.key, {})
    new = given.items() - stored.items()
    for name, belongs in new:
        own_genres.put_answer(db, page.id, name, belongs)
    return bool(new)


def _own(db: sqlite3.Connection) -> GenreList:
    return GenreList((), own_genres.every(db))


def _drop_unused_profiles(db: sqlite3.Connection) -> None:
    if not any(genre.learns for genre in own_genres.every(db)):
        profiles.clear(db)


def _without(names: tuple[str, ...], dropped: str) -> tuple[str, ...]:
    return tuple(name for name in names if name != dropped)
