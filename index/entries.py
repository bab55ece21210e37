"""What goes into a library and comes out of its export, and what adding it came to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from genrebase.addresses import exact_key
from genrebase.dates import parse_date
from genrebase.errors import RecordError
from genretagger.corrections import Answer, Judgement, Kind, correction_of
from genretagger.records import Record, genre_names, json_fields
from genretagger.tagging import Tagging

_HASH = re.compile("[0-9a-f]{16,64}")

Outcome = Literal["added", "updated", "unchanged"]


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
class OtherCopy:
    """A copy of the page with this key that is kept but not shown."""

    key: str
    record: Record

    def to_json(self) -> dict[str, Any]:
        return {"copy_of": self.key} | self.record.to_json()


@dataclass(frozen=True)
class PageFacts:
    """What the library knows of the page with this key, beyond its record.

    `aliases` are addresses that format 2 merged into it, `dismissed` the hashes of details that the
    user has edited out, and `dead` says that its address led nowhere when last tried. `yes` and
    `no` are how format 2 wrote the answers on own genres.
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


@dataclass(frozen=True)
class BlockRule:
    """One of the user's own rules for blocking results, or with `@` an exception."""

    rule: str

    def to_json(self) -> dict[str, Any]:
        return {"block": self.rule}


@dataclass(frozen=True)
class Blocklist:
    """Rules that are kept as a whole. `left_out` are the lines that were not understood."""

    name: str
    origin: str
    updated: str
    rules: tuple[str, ...]
    left_out: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        source = {"blocklist": self.name, "origin": self.origin, "updated": self.updated}
        return source | {"rules": list(self.rules), "left_out": list(self.left_out)}


Fact = Judgement | PageFacts | Forgotten | Lens | GenreEntry | BlockRule | Blocklist
"""An entry that holds no content, and so needs no parsing or tagging."""
Entry = Record | OtherCopy | Fact


@dataclass(frozen=True)
class Added:
    """An entry that is safely on disk. Only a page has a `key` and a `tagging`.

    `kept_aside` is true of a new copy that is not the one shown. `is_outdated` is true of a
    correction or answer that was left out, as the library has a newer one.
    """

    outcome: Outcome
    tagging: Tagging | None = None
    kept_aside: bool = False
    key: str | None = None
    is_outdated: bool = False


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
    if record != Record(correction=genres, corrected=record.corrected):
        return record
    if genres is not None:
        return correction_of(*_page_or_site(fields), genres, record.corrected or "")
    if isinstance(belongs := fields.get("belongs"), bool):
        genre, date = _text(fields, "genre"), _date(fields, "answered")
        return Answer(*_page_or_site(fields), genre, belongs, date)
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
    if rule := _text(fields, "block"):
        return BlockRule(rule)
    if name := _text(fields, "blocklist"):
        rules, left_out = _texts(fields, "rules"), _texts(fields, "left_out")
        return Blocklist(name, _text(fields, "origin"), _date(fields, "updated"), rules, left_out)
    return record


def _page_or_site(fields: dict[str, Any]) -> tuple[Kind, str]:
    if isinstance(page := fields.get("page"), str):
        return "page", page
    if isinstance(site := fields.get("site"), str):
        return "site", site
    raise RecordError("A correction or an answer needs a url, a page or a site.")


def _date(fields: dict[str, Any], name: str) -> str:
    return parse_date(text) if (text := _text(fields, name)) else ""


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
