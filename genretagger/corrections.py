"""What the user has said of pages and sites, and how it overrules a tagging.

A correction replaces the model's genres. An answer is a yes or no for one of the user's own.
Neither says anything about the other.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from genrebase.addresses import Scope, enclosing_sites, is_same_part, near_key, site_of
from genretagger.genres import GenreList
from genretagger.tagging import Tagging

Kind = Literal["page", "site"]


@dataclass(frozen=True)
class Correction:
    """The user's genres in place of the model's. `date` is empty if it came without one."""

    kind: ClassVar[Kind]
    address: str
    genres: tuple[str, ...]
    date: str = field(default="", compare=False)

    def to_json(self) -> dict[str, Any]:
        date = {"corrected": self.date} if self.date else {}
        return {self.kind: self.address, "correction": list(self.genres)} | date


class PageCorrection(Correction):
    """The correction of one address, whether or not its page is saved."""

    kind = "page"


class SiteCorrection(Correction):
    """The correction of every page of a site, or of those under a path on it."""

    kind = "site"


@dataclass(frozen=True)
class Answer:
    """Whether a page or a site is of one of the user's own genres."""

    kind: Kind
    address: str
    genre: str
    belongs: bool
    date: str = field(default="", compare=False)

    def to_json(self) -> dict[str, Any]:
        date = {"answered": self.date} if self.date else {}
        return {self.kind: self.address, "genre": self.genre, "belongs": self.belongs} | date


Judgement = Correction | Answer


def correction_of(kind: Kind, address: str, genres: Iterable[str], date: str = "") -> Correction:
    return (SiteCorrection if kind == "site" else PageCorrection)(address, tuple(genres), date)


def split(correction: Correction, own: Iterable[str]) -> list[Judgement]:
    """Turn each own genre that a correction names into a yes, and keep the rest, if any."""
    kind, address, date = correction.kind, correction.address, correction.date
    named = [name for name in own if name in correction.genres]
    rest = tuple(name for name in correction.genres if name not in named)
    kept = [replace(correction, genres=rest)] if rest or not named else []
    return [*kept, *(Answer(kind, address, name, True, date) for name in named)]


def place_of(kind: Kind, address: str) -> str:
    """Return what a judgement is looked up by: a page's near key, or a site without its path."""
    return near_key(address) if kind == "page" else address.partition("/")[0]


def in_force(strongest_first: Iterable[Judgement]) -> list[Judgement]:
    """Return the one correction, and the one answer for each genre, that have the last word."""
    winners: dict[str | None, Judgement] = {}
    for each in strongest_first:
        winners.setdefault(each.genre if isinstance(each, Answer) else None, each)
    return list(winners.values())


class Judgements:
    """Corrections and answers, as they apply under one list of genres.

    A correction that names none of the model's genres, but only others, has no effect.
    """

    def __init__(self, judgements: Iterable[Judgement], genres: GenreList) -> None:
        self._own = [genre.name for genre in genres.own]
        self._at: dict[Kind, dict[str, list[Judgement]]] = {
            "page": defaultdict(list),
            "site": defaultdict(list),
        }
        for each in judgements:
            if isinstance(each, Correction) and each.genres:
                names = dict.fromkeys(map(genres.find, each.genres))
                if not (known := tuple(name for name in names if name and name not in self._own)):
                    continue
                each = replace(each, genres=known)
            self._at[each.kind][place_of(each.kind, each.address)].append(each)

    def of_page(self, key: str, saved_as: str | None = None) -> list[Judgement]:
        """Return what was said of an address itself, and then of those that are near it.

        `saved_as` is the key of the saved page that it is, or is closest to. A saved page has only
        its own judgements.
        """
        found = self._at["page"].get(near_key(key), [])
        own = [each for each in found if each.address == key]
        if saved_as == key:
            return own
        of_saved = self.of_page(saved_as, saved_as) if saved_as else []
        return own + of_saved + [each for each in found if is_same_part(key, each.address)]

    def of_site(self, key: str, site: str | None) -> list[Judgement]:
        """Return what was said of the sites that cover an address, the narrowest first."""
        if not site:
            return []
        found = [
            (len(path), each)
            for wider in enclosing_sites(site)
            for each in self._at["site"].get(wider, [])
            if Scope(wider, path := each.address.removeprefix(wider)).covers(site, key)
        ]
        return [each for _, each in sorted(found, key=lambda pair: -pair[0])]

    def apply(
        self, tagging: Tagging, key: str, saved_as: str | None = None, site: str | None = None
    ) -> Tagging:
        """Overrule the tagging of an address by its own judgements, and then by its sites'."""
        of_page = self.of_page(key, saved_as) if self._at["page"] else []
        of_site = self.of_site(key, site or site_of(key)) if self._at["site"] else []
        if not (judgements := in_force(of_page + of_site)):
            return tagging
        own = {name: tagging.scores[name] for name in self._own if name in tagging.scores}
        for each in judgements:
            if isinstance(each, Correction):
                tagging = tagging.corrected(each.genres)
            else:
                own[each.genre] = float(each.belongs)
        return tagging.with_scores(own)
