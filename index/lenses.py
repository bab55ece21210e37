"""Lenses: named sets of genres to show and to hide. A few are built in."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import count

from genretagger.genres import BLOCKED, GenreList, label
from index.entries import Lens, Outcome
from index.errors import ConflictError, LensError
from index.store.database import Database

BUILT_IN = (
    Lens("Discussions", show=("community",), hide=("social", "video")),
    Lens("Research", show=("scientific",)),
    Lens("No selling", hide=("commercial", "shopping")),
    Lens("No listicles", hide=("listicle",)),
    Lens("No video or social", hide=("video", "social")),
)
MAX_LENSES = 100
MAX_NAME_CHARS = 40


class NameInUseError(LensError, ConflictError):
    """Another lens has the name."""


def passes(genres: Collection[str], show: Collection[str], hide: Collection[str]) -> bool:
    """Say whether the extension keeps an engine's result. One without a genre always stays."""
    hidden = {*hide, BLOCKED.name}.difference(show)
    return hidden.isdisjoint(genres) and not (show and genres and set(show).isdisjoint(genres))


class Lenses:
    """A library's lenses. `genres` gives the genres that there are at the moment."""

    def __init__(self, database: Database, genres: Callable[[], GenreList]) -> None:
        self._database = database
        self._genres = genres

    def own(self) -> list[Lens]:
        """Return the user's lenses as they are stored, with any genres that this model lacks."""
        with self._database.reading() as db:
            return every(db)

    def built_in(self) -> list[Lens]:
        """Return the built-in lenses, less any whose name the user's had first."""
        taken = {_key(lens.name) for lens in self.own()}
        return [lens for lens in BUILT_IN if _key(lens.name) not in taken]

    def usable(self) -> list[Lens]:
        """Return the built-in lenses and then the user's, in terms of the genres that there are."""
        known = self._genres()
        return list(filter(None, (within(known, lens) for lens in self.built_in() + self.own())))

    def named(self, name: str) -> Lens:
        usable = {_key(lens.name): lens for lens in self.usable()}
        if (lens := usable.get(_key(name))) is None:
            names = ", ".join(each.name for each in usable.values()) or "none"
            raise LensError(f"There is no lens {name[:60]!r}; the lenses are {names}.")
        return lens

    def save(self, lens: Lens, *, replacing: str = "") -> Lens:
        """Store a lens whose genres are as typed, in place of the one named `replacing`.

        Raises `NameInUseError` if that would destroy any other.
        """
        known = self._genres()
        lens = _checked(Lens(lens.name, known.resolve(lens.show), known.resolve(lens.hide)))
        with self._database.writing() as db:
            other, earlier = _find(db, lens.name), _find(db, replacing)
            if other is None:
                _refuse_built_in(lens.name)
            elif other not in (lens, earlier):
                raise NameInUseError(f"You already have a lens called “{other.name}”.")
            whole = lens
            if earlier:  # No form shows the genres that this model lacks, so they stay.
                show = lens.show + tuple(name for name in earlier.show if not known.find(name))
                hide = lens.hide + tuple(name for name in earlier.hide if not known.find(name))
                whole = Lens(lens.name, show, hide)
                _delete(db, earlier.name)
            _put(db, whole)
        return lens

    def save_all(self, imported: Iterable[Lens]) -> None:
        """Store all of these as an import does, or else raise and store none."""
        known = self._genres()
        with self._database.writing() as db:
            for lens in imported:
                put_as_typed(db, known, lens)

    def delete(self, name: str) -> bool:
        """Drop one of the user's lenses, and say whether there was one."""
        with self._database.writing() as db:
            if not (deleted := _delete(db, name)):
                _refuse_built_in(name)
        return deleted


def within(known: GenreList, lens: Lens) -> Lens | None:
    """Leave out unknown genres. A lens that loses all that it shows is of no use."""
    show, hide = (known.resolve(filter(known.find, names)) for names in (lens.show, lens.hide))
    return Lens(lens.name, show, hide) if show or (hide and not lens.show) else None


def every(db: sqlite3.Connection) -> list[Lens]:
    rows = db.execute("SELECT name, show, hide FROM lenses ORDER BY key")
    return [Lens(name, *(tuple(json.loads(each)) for each in genres)) for name, *genres in rows]


def put_as_typed(db: sqlite3.Connection, known: GenreList, lens: Lens) -> Outcome:
    """Store an imported lens whole. If a different one has its name, it gets a number."""
    lens = _checked(Lens(lens.name, known.tidy(lens.show), known.tidy(lens.hide)))
    stem, numbers = lens.name[: MAX_NAME_CHARS - 4].strip(), count(2)
    while other := _find(db, lens.name):
        if (set(other.show), set(other.hide)) == (set(lens.show), set(lens.hide)):
            return "unchanged"
        lens = replace(lens, name=f"{stem} {next(numbers)}")
    _put(db, lens)
    return "added"


def drop_genre(db: sqlite3.Connection, genre: str) -> None:
    """Take a genre out of every lens, and drop any lens that was about nothing else."""
    for lens in every(db):
        if (genre,) in (lens.show, lens.show + lens.hide):
            _delete(db, lens.name)
        elif genre in lens.show + lens.hide:
            show, hide = (tuple(n for n in names if n != genre) for names in (lens.show, lens.hide))
            _put(db, Lens(lens.name, show, hide))


def _key(name: str) -> str:
    """Fold case, spaces and hyphens, so that `no-selling` names "No selling"."""
    return " ".join(name.casefold().replace("-", " ").split())


def _find(db: sqlite3.Connection, name: str) -> Lens | None:
    return next((lens for lens in every(db) if _key(lens.name) == _key(name)), None)


def _put(db: sqlite3.Connection, lens: Lens) -> None:
    row = [_key(lens.name), lens.name, json.dumps(lens.show), json.dumps(lens.hide)]
    db.execute("REPLACE INTO lenses VALUES (?, ?, ?, ?)", row)
    if db.execute("SELECT count(*) FROM lenses").fetchone()[0] > MAX_LENSES:
        raise LensError(f"A library holds at most {MAX_LENSES} lenses.")


def _delete(db: sqlite3.Connection, name: str) -> bool:
    return db.execute("DELETE FROM lenses WHERE key = ?", [_key(name)]).rowcount > 0


def _checked(lens: Lens) -> Lens:
    name = " ".join(lens.name.split())
    if not (_key(name) and name.isprintable() and len(name) <= MAX_NAME_CHARS):
        raise LensError(f"A lens needs a name of 1 to {MAX_NAME_CHARS} printable characters.")
    if not (lens.show or lens.hide):
        raise LensError("A lens needs a genre to show or to hide.")
    if both := [genre for genre in lens.show if genre in lens.hide]:
        raise LensError(f"A lens cannot both show and hide {label(both[0])[:60]}.")
    return Lens(name, lens.show, lens.hide)


def _refuse_built_in(name: str) -> None:
    for lens in BUILT_IN:
        if _key(name) == _key(lens.name):
            raise LensError(f"The lens “{lens.name}” is built in, and cannot be changed.")
