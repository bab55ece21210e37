"""What goes into a library and comes out of its export."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from genrebase.addresses import exact_key
from genrebase.errors import RecordError
from genretagger.records import Record, genre_names, json_fields

_HASH = re.compile("[0-9a-f]{16,64}")


class Details(NamedTuple):
    """The user's own organisation of a page. `saved` is an ISO 8601 date."""

    user_title: str | None
    note: str | None
    tags: tuple[str, ...]
    saved: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"tags": list(self.tags)}

    def onto(self, record: Record) -> Record:
        """Return `record` with these details, or raise if one is past a record's limits."""
        title, note, tags, saved = self
        return replace(record, user_title=title, note=note, tags=tags or None, saved=saved)


@dataclass(frozen=True)
class SiteCorrection:
    """The user's genres for every page of a site."""

    site: str
    genres: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"site": self.site, "correction": list(self.genres)}


@dataclass(frozen=True)
class PageCorrection:
    """The user's genres for one address. Unlike a record, adding it stores no page."""

    url: str
    genres: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"page": self.url, "correction": list(self.genres)}


@dataclass(frozen=True)
class OtherCopy:
    """A copy of the page with this key that is kept but not shown."""

    key: str
    record: Record

    def to_json(self) -> dict[str, Any]:
        return {"copy_of": self.key} | self.record.to_json()


@dataclass(frozen=True)
class PageFacts:
    """What the library has learnt of the page with this key, beyond its record.

    `aliases` are its other addresses, `dismissed` the hashes of details that the user has edited
    out, and `dead` says that its address led nowhere when last tried. The user has answered `yes`
    or `no` for some of their own genres.
    """

    key: str
    aliases: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()
    dead: bool = False
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        facts = {name: fact for name, fact in vars(self).items() if fact and name != "key"}
        return {"facts_of": self.key} | facts


@dataclass(frozen=True)
class Forgotten:
    """The hash of a removed page's address."""

    hash: str

    def to_json(self) -> dict[str, Any]:
        return {"forgotten": self.hash}


@dataclass(frozen=True)
class Lens:
    """A named filter. It passes a page with any of `show`, if there are any, and none of `hide`."""

    name: str
    show: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, fields: Mapping[str, Any]) -> Self:
        return cls(name, genre_names(fields, "show") or (), genre_names(fields, "hide") or ())

    def to_json(self) -> dict[str, Any]:
        return {"lens": self.name, "show": list(self.show), "hide": list(self.hide)}


@dataclass(frozen=True)
class GenreEntry:
    """A genre of the user's own. Its examples come with their pages."""

    name: str
    learns: bool

    def to_json(self) -> dict[str, Any]:
        return {"own_genre": self.name, "learns": self.learns}


Correction = PageCorrection | SiteCorrection
Fact = Correction | PageFacts | Forgotten | Lens | GenreEntry
"""An entry that holds no content, and so needs no preparing."""
Entry = Record | OtherCopy | Fact


def page_key(record: Record) -> str:
    """Return what identifies a record's page: its URL or else, as `id:…`, its id."""
    if key := exact_key(record.url or ""):
        return key
    if record.id is not None:
        return exact_key(f"id:{record.id}")
    raise RecordError("A page needs a url or an id to be stored under.")


def entry_from_json(value: object) -> Entry:
    """Read one decoded line of a records file or an export."""
    record = Record.from_json(value)
    fields = json_fields(value)
    if record.url is None and record.has_content and (key := _text(fields, "copy_of")):
        return OtherCopy(key, record)
    genres = record.correction
    if record != Record(correction=genres):
        return record
    if genres is not None:
        return _correction(fields, genres)
    if key := _text(fields, "facts_of"):
        aliases, dismissed = _texts(fields, "aliases"), _texts(fields, "dismissed")
        dead, yes, no = fields.get("dead") is True, _texts(fields, "yes"), _texts(fields, "no")
        return PageFacts(key, aliases, tuple(map(_hash, dismissed)), dead, yes, no)
    if forgotten := _text(fields, "forgotten"):
        return Forgotten(_hash(forgotten))
    if name := _text(fields, "lens"):
        return Lens.of(name, fields)
    if name := _text(fields, "own_genre"):
        return GenreEntry(name, fields.get("learns") is not False)
    return record


def _correction(fields: dict[str, Any], genres: tuple[str, ...]) -> Correction:
    if isinstance(page := fields.get("page"), str):
        return PageCorrection(page, genres)
    if isinstance(site := fields.get("site"), str):
        return SiteCorrection(site, genres)
    raise RecordError("A correction needs a url, a page or a site.")


def _text(fields: dict[str, Any], name: str) -> str:
    return value if isinstance(value := fields.get(name), str) else ""


def _texts(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    values = fields.get(name) or []
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise RecordError(f"The field {name!r} must be a list of strings.")
    return tuple(values)


def _hash(text: str) -> str:
    if not _HASH.fullmatch(text):
        raise RecordError(f"{text[:80]!r} is not a hash that an export would hold.")
    return text
