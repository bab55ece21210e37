"""Records: the form in which pages and search results come in and go out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from genrebase.dates import parse_date
from genrebase.errors import RecordError, TooLargeError
from genrebase.isolation import run_isolated

if TYPE_CHECKING:
    from pagegenre.page import Page

MAX_FIELD_CHARS = {
    "id": 8_192,
    "url": 8_192,
    "final_url": 8_192,
    "title": 10_000,
    "user_title": 10_000,
    "snippet": 10_000,
    "note": 1_000_000,
}
MAX_TAGS_CHARS = 10_000

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, kw_only=True)
class Record:
    """A page, a search result or a bare URL.

    The user's own are `correction` (genres, as typed), `user_title`, `note` and `tags`, and when
    they `corrected` the genres and `saved` the link. `captured` is when this copy of the content
    was made, and `final_url` where `url` redirected to then. Dates are spelt by `dates.iso_date`.
    """

    id: str | int | None = None
    url: str | None = None
    html: str | None = None
    text: str | None = None
    title: str | None = None
    snippet: str | None = None
    correction: tuple[str, ...] | None = None
    corrected: str | None = None
    user_title: str | None = None
    note: str | None = None
    tags: tuple[str, ...] | None = None
    saved: str | None = None
    captured: str | None = None
    final_url: str | None = None

    def __post_init__(self) -> None:
        for name, limit in MAX_FIELD_CHARS.items():
            if len(str(getattr(self, name))) > limit:
                raise TooLargeError(f"The {name} is longer than {limit:,} characters.")
        if self.tags and sum(map(len, self.tags)) > MAX_TAGS_CHARS:
            raise TooLargeError(f"The tags are longer than {MAX_TAGS_CHARS:,} characters in all.")

    @classmethod
    def from_json(cls, value: object) -> Self:
        """Check a decoded JSON value. Unknown fields are ignored; null and blank mean absent."""
        fields = json_fields(value)
        identifier = fields.get("id")
        if isinstance(identifier, float) and identifier.is_integer():  # As pandas writes it.
            identifier = int(identifier)
        return cls(
            id=identifier if type(identifier) is int else _string(fields, "id"),
            url=(_string(fields, "url") or "").strip() or None,
            html=_string(fields, "html"),
            text=_string(fields, "text"),
            title=_string(fields, "title"),
            snippet=_string(fields, "snippet"),
            correction=genre_names(fields, "correction"),
            corrected=_date(fields, "corrected"),
            user_title=_string(fields, "user_title"),
            note=_string(fields, "note"),
            tags=_tags(fields),
            saved=_date(fields, "saved"),
            captured=_date(fields, "captured"),
            final_url=_string(fields, "final_url"),
        )

    @property
    def has_content(self) -> bool:
        return self.html is not None or self.text is not None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def parse(self) -> "Page | None":
        """Return the page that this record holds, or None if it has neither HTML nor text."""
        # Plain text costs no more than its length, so it needs no process of its own.
        return _parse(self) if self.html is None else run_isolated(_parse, self)


def _parse(record: Record) -> "Page | None":
    from pagegenre.page import PageLimitError, parse_html, parse_text

    try:
        if record.html is not None:
            page = parse_html(record.html, url=record.url, title=record.title)
            if page.text or record.text is None:
                return page
            return parse_text(record.text, url=record.url, title=page.title)
        if record.text is not None:
            return parse_text(record.text, url=record.url, title=record.title)
    except PageLimitError as error:
        raise TooLargeError(str(error)) from error
    return None


def json_fields(value: object) -> dict[str, Any]:
    """Return a JSON object's fields under lower-case names."""
    if not isinstance(value, dict):
        raise RecordError("A record must be a JSON object.")
    return {name.strip().lower(): field for name, field in value.items()}


def genre_names(fields: Mapping[str, Any], name: str) -> tuple[str, ...] | None:
    """Read a field that holds a list of genres, or one string of them."""
    names = fields.get(name)
    if names is None or (isinstance(names, str) and not names.strip()):
        return None
    if isinstance(names, str):
        names = re.split("[,;]", names)
    if not isinstance(names, list) or not all(isinstance(genre, str) for genre in names):
        raise RecordError(f"The field {name!r} must be a list of genre names.")
    return tuple(filter(None, map(str.strip, names)))


def clean_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Return tags in order, each on one line, without blank ones or repeats in another case."""
    distinct: dict[str, str] = {}
    for tag in tags:
        if tag := " ".join(_LONE_SURROGATE.sub("\ufffd", tag).split()):
            distinct.setdefault(tag.casefold(), tag)
    return tuple(distinct.values())


def _tags(fields: Mapping[str, Any]) -> tuple[str, ...] | None:
    if (tags := fields.get("tags")) is None:
        return None
    if isinstance(tags, str):
        tags = tags.split(",")
    if not isinstance(tags, list | tuple) or not all(isinstance(tag, str) for tag in tags):
        raise RecordError("The field 'tags' must be a list of strings.")
    return clean_tags(tags) or None


def _date(fields: Mapping[str, Any], name: str) -> str | None:
    value = fields.get(name)
    if value is None or not str(value).strip():
        return None
    if type(value) not in (str, int, float):
        raise RecordError(f"The field {name!r} must be a date, like 2025-03-31.")
    return parse_date(value)


def _string(fields: Mapping[str, Any], name: str) -> str | None:
    value = fields.get(name)
    if value is None:
        return None
    if not isinstance(value, str):
        raise RecordError(f"The field {name!r} must be a string.")
    # JSON can spell half a surrogate pair, which UTF-8 cannot store.
    return _LONE_SURROGATE.sub("\ufffd", value) if value.strip() else None
