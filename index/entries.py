"""What goes into a library and comes out of its export: records and corrections."""

from dataclasses import dataclass
from typing import Any

from genretagger.errors import RecordError
from genretagger.records import Record, json_fields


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


Correction = PageCorrection | SiteCorrection
Entry = Record | Correction


def entry_from_json(value: object) -> Entry:
    """Read one decoded line of a records file or an export."""
    record = Record.from_json(value)
    fields = json_fields(value)
    genres = record.correction
    if genres is None or record != Record(correction=genres):
        return record
    if isinstance(page := fields.get("page"), str):
        return PageCorrection(page, genres)
    if isinstance(site := fields.get("site"), str):
        return SiteCorrection(site, genres)
    raise RecordError("A correction needs a url, a page or a site.")
