"""The exports of bookmark and reading services, each described by the names of its fields.

To read another service's JSON or CSV, add it to `SERVICES`. Names are in lower case, with `_` for
a space. A dot leads into an object, or into each object of a list.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from genrebase.errors import RecordError
from index.readers.history import FORM_ANSWER, REDIRECT, History
from index.readers.items import InputFile, Item, Link, link_items
from pagefiles.documents import plain_text, unescape
from pagefiles.fields import prose_fields
from pagefiles.streams import Problem, Skipped, decode_text

_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*+)"?|'((?:[^'\\]|\\.)*+)'?""")

Cells = Mapping[str, Any]
Names = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Service:
    """Of several names the first with a value is read; for notes, tags and folders, all are."""

    marks: Names
    """The fields that together tell this service's rows from any other's."""
    url: Names = ("url",)
    title: Names = ("title",)
    note: Names = ()
    tags: Names = ("tags",)
    folder: Names = ()
    saved: Names = ()
    snippet: Names = ()
    html: Names = ()
    text: Names = ()
    is_note_html: bool = False
    tag_separators: str = ","
    day_first: bool | None = None
    is_history: bool = False
    redirect: Names = ()
    skip: Mapping[tuple[str, object], str] = field(default_factory=dict)
    """A field and value that mark a row to leave out, and the reason."""
    placeholders: Names = ()
    """How what the service wrote in place of a title or a page begins."""
    title_prefixes: Names = ()
    html_file: str = ""
    note_file: str = ""
    """Files beside the list, named after a row's `slug`."""


_WALLABAG_PLACEHOLDERS = (
    "wallabag can't retrieve contents",
    "[unable to retrieve full-text content]",
    "No title found",
)

SERVICES = {
    "Pinboard": Service(
        marks=("href", "description"),
        url=("href",),
        title=("description",),
        note=("extended",),
        saved=("time",),
        tag_separators=" ",
    ),
    "Delicious": Service(
        marks=("url", "created", "owner", "others"), note=("description",), saved=("created",)
    ),
    "wallabag": Service(
        marks=("url", "content", "is_archived"),
        note=("annotations.quote", "annotations.text"),
        tags=("tags", "tags.label"),
        saved=("created_at",),
        html=("content",),
        placeholders=_WALLABAG_PLACEHOLDERS,
    ),
    "wallabag 1": Service(
        marks=("url", "content", "is_read"), html=("content",), placeholders=_WALLABAG_PLACEHOLDERS
    ),
    "wallabag's CSV": Service(
        marks=("url", "content", "mime_type", "creation_date"),
        saved=("creation_date",),
        html=("content",),
        day_first=True,
        placeholders=_WALLABAG_PLACEHOLDERS,
    ),
    "Omnivore": Service(
        marks=("url", "slug", "savedat"),
        tags=("labels", "labels.name"),
        saved=("savedat",),
        snippet=("description",),
        html_file="content/{slug}.html",
        note_file="highlights/{slug}.md",
    ),
    "Readwise Reader": Service(
        marks=("url", "document_tags", "saved_date"),
        tags=("document_tags",),
        saved=("saved_date",),
        skip={("location", "feed"): "in Readwise's feed, and not saved by you"},
    ),
    "Karakeep": Service(
        marks=("content", "createdat", "note"),
        url=("content.url",),
        note=("note",),
        folder=("lists",),
        saved=("createdat",),
        text=("content.text",),
    ),
    "Linkwarden": Service(
        marks=("url", "name", "createdat", "lists"),
        title=("name",),
        note=("description",),
        tags=("tags.name",),
        folder=("lists",),
        saved=("createdat",),
        text=("textcontent",),
    ),
    "Zotero": Service(
        marks=("url", "item_type", "date_added", "manual_tags"),
        note=("notes",),
        tags=("manual_tags", "automatic_tags"),
        saved=("date_added",),
        snippet=("abstract_note",),
        is_note_html=True,
        tag_separators=";",
    ),
    "Pocket": Service(marks=("url", "time_added"), saved=("time_added",), tag_separators="|,"),
    "Readability": Service(
        marks=("article__url",),
        url=("article__url",),
        title=("article__title",),
        saved=("date_added",),
        snippet=("article__excerpt",),
        placeholders=("No title found",),
    ),
    "elCurator": Service(marks=("url", "is_saved"), note=("description",), saved=("created_at",)),
    "Takeout's and Safari's history": Service(
        marks=("url", "time_usec"),
        saved=("time_usec",),
        is_history=True,
        redirect=("destination_url",),
        skip={
            ("latest_visit_was_http_get", False): FORM_ANSWER,
            ("page_transition", "FORM_SUBMIT"): FORM_ANSWER,
            ("page_transition", "AUTO_SUBFRAME"): "a frame inside another page",
        },
    ),
    "Takeout's activity": Service(
        marks=("header", "products", "time"),
        url=("titleurl",),
        saved=("time",),
        is_history=True,
        title_prefixes=("Visited ", "Watched ", "Viewed "),
    ),
}

# Instapaper's, Raindrop's, and whatever people keep in a spreadsheet.
ANY_SHEET = Service(
    marks=(),
    note=("note", "notes", "comment", "comments", "description", "selection", "highlights"),
    tags=("tags", "tag", "labels", "keywords"),
    folder=("folder", "category", "collection"),
    saved=(
        *("saved", "added", "created", "timestamp", "date", "saved_at", "added_at", "created_at"),
        *("date_saved", "date_added", "date_created", "saved_on", "added_on", "add_date"),
    ),
    snippet=("excerpt", "summary", "snippet"),
    tag_separators=",;|",
)

# Where an export that is one JSON object keeps its rows.
ROW_LISTS = ("bookmarks", "browser_history", "history")


@lru_cache(maxsize=64)
def find_service(names: Names) -> Service | None:
    """Return the service whose rows have fields of these names."""
    return next((it for it in SERVICES.values() if all(mark in names for mark in it.marks)), None)


@lru_cache(maxsize=1_024)
def field_name(name: str) -> str:
    return "_".join(name.lower().split())


class RowReader:
    """Reads the rows of one file."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._history = History(file)

    def items(
        self, origin: str, row: Cells, service: Service, *, is_domain: bool = False
    ) -> Iterator[Item]:
        for (name, value), reason in service.skip.items():
            if row.get(name) == value:
                yield Skipped(origin, reason)
                return
        link = _link(row, service, is_domain)
        if service.is_history:
            left_out = REDIRECT if first_text(row, service.redirect) else None
            yield from self._history.items(origin, link, left_out)
            return
        try:
            link = self._with_files(link, service, first_text(row, ("slug",)))
        except RecordError as error:
            yield Problem(origin, f"The link is kept without its saved article. {error}")
        yield from link_items(origin, link)
        read = (*service.url, *service.title, *service.note, *service.tags, *service.folder)
        read += (*service.saved, *service.snippet, *service.html, *service.text)
        yield from unread_content(origin, row, {name.partition(".")[0] for name in read})

    def _with_files(self, link: Link, service: Service, slug: str) -> Link:
        # The slug becomes a path, which must not lead out of the export.
        if not (service.html_file and re.fullmatch(r"[\w-]{1,200}", slug)):
            return link
        page, note = (
            decode_text(self._file.read_beside(path.format(slug=slug)) or b"")
            for path in (service.html_file, service.note_file)
        )
        return replace(link, html=page, note=note)


def unread_content(origin: str, row: Cells, read: Collection[str]) -> Iterator[Skipped]:
    """Name each field that holds prose and is not read, unless it repeats one that is."""
    values = [row.get(name) for name in read]
    for name, value in row.items():
        if name not in read and any(prose_fields({name: value})) and value not in values:
            yield Skipped(origin, f"the text in the field {name[:40]!r}, which is not read")


def _link(row: Cells, service: Service, is_domain: bool) -> Link:
    title, page = (first_text(row, names) for names in (service.title, service.html))
    for prefix in service.title_prefixes:
        title = title.removeprefix(prefix)
    note = "\n\n".join(_all(row, service.note))
    return Link(
        url=first_text(row, service.url),
        title="" if title.startswith(service.placeholders) else title,
        note=plain_text(note, "\n") if service.is_note_html else note,
        tags=[tag for name in service.tags for tag in _tags(row, name, service.tag_separators)],
        folders=[name for path in _all(row, service.folder) for name in path.split(" / ")],
        saved=first_text(row, service.saved),
        snippet=unescape(first_text(row, service.snippet)),
        html="" if page.lstrip().removeprefix("<p>").startswith(service.placeholders) else page,
        text=first_text(row, service.text),
        is_domain=is_domain,
        day_first=service.day_first,
    )


def _tags(row: Cells, name: str, separators: str) -> list[str]:
    cell = row.get(name)
    if not isinstance(cell, str):
        return _all(row, (name,))
    # In a cell, Instapaper writes a list as JSON and Readwise as Python does.
    if cell.startswith(('["', "['", "[]")):
        return [_unquoted(double or single) for double, single in _QUOTED.findall(cell)]
    separator = next((it for it in separators if it in cell), separators[0])
    return cell.split(separator)


def _unquoted(quoted: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else escape[2]

    text = re.sub(r"\\(?:u([\da-fA-F]{4})|(.))", character, quoted)
    # JSON spells an emoji as the two halves of a surrogate pair.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def first_text(row: Cells, names: Names) -> str:
    return next(iter(_all(row, names)), "")


def _all(row: Cells, names: Names) -> list[str]:
    """Return the texts and numbers that stand under any of the dotted names."""
    found: list[Any] = []
    for name in names:
        values: list[Any] = [row]
        for key in name.split("."):
            inner = (value.get(key) for value in values if isinstance(value, dict))
            values = [it for value in inner for it in (value if type(value) is list else [value])]
        found += values
    return [text for it in found if type(it) in (str, int, float) and (text := str(it)).strip()]
