"""Reads the rows of a JSON or CSV export, by what `services` says of their fields."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from genrebase.errors import RecordError
from index.readers.history import History
from index.readers.inputs import InputFile
from index.readers.items import Item, Problem, Skipped
from index.readers.links import Link, link_items, unescape
from index.readers.services import Names, Service
from index.readers.streams import decode_text

Row = Mapping[str, Any]

_CONTENT_NAMES = {"content", "contents", "body", "article", "markdown", "html", "text", "note"}
_MIN_PROSE_WORDS = 12
_MIN_PROSE_CHARS = 300
_MAX_FIELD_DEPTH = 4
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*+)"?|'((?:[^'\\]|\\.)*+)'?""")


class RowReader:
    """Reads the rows of one file."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._history = History(file)

    def items(self, origin: str, row: Row, service: Service) -> Iterator[Item]:
        for (name, value), reason in service.skip.items():
            if row.get(name) == value:
                yield Skipped(origin, reason)
                return
        link = _link(row, service)
        if service.is_history:
            is_redirect = bool(_first(row, service.redirect))
            yield from self._history.items(origin, link, is_redirect=is_redirect)
            return
        try:
            link = self._with_files(link, service, _first(row, ("slug",)))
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


def unread_content(origin: str, row: Row, read: Collection[str]) -> Iterator[Skipped]:
    """Name each field that holds prose and is not read, unless it repeats one that is."""
    for name, value in row.items():
        if name in read or not holds_prose(value, name):
            continue
        if not any(value == row.get(other) for other in read):
            yield Skipped(origin, f"the text in the field {name[:40]!r}, which is not read")


def holds_prose(value: object, name: str, depth: int = 0) -> bool:
    if isinstance(value, str):
        if name in _CONTENT_NAMES or len(value) >= _MIN_PROSE_CHARS:
            return bool(value.strip()) and not value.startswith(("http://", "https://", "data:"))
        return value.count(" ") >= _MIN_PROSE_WORDS
    if depth == _MAX_FIELD_DEPTH:
        return False
    if isinstance(value, dict):
        return any(holds_prose(inner, key, depth + 1) for key, inner in value.items())
    return isinstance(value, list) and any(holds_prose(it, name, depth + 1) for it in value)


def _link(row: Row, service: Service) -> Link:
    title, page = (_first(row, names) for names in (service.title, service.html))
    for prefix in service.title_prefixes:
        title = title.removeprefix(prefix)
    return Link(
        url=_first(row, service.url),
        title="" if title.startswith(service.placeholders) else title,
        note="\n\n".join(_all(row, service.note)),
        tags=[tag for name in service.tags for tag in _tags(row, name, service.tag_separators)],
        folders=[name for path in _all(row, service.folder) for name in path.split(" / ")],
        saved=_first(row, service.saved),
        snippet=unescape(_first(row, service.snippet)),
        html="" if page.lstrip().removeprefix("<p>").startswith(service.placeholders) else page,
        text=_first(row, service.text),
        day_first=service.day_first,
    )


def _tags(row: Row, name: str, separators: str) -> list[str]:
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


def _first(row: Row, names: Names) -> str:
    return next(iter(_all(row, names)), "")


def _all(row: Row, names: Names) -> list[str]:
    """Return the texts and numbers that stand under any of the dotted names."""
    found: list[Any] = []
    for name in names:
        values: list[Any] = [row]
        for key in name.split("."):
            inner = (value.get(key) for value in values if isinstance(value, dict))
            values = [it for value in inner for it in (value if type(value) is list else [value])]
        found += values
    return [text for it in found if type(it) in (str, int, float) and (text := str(it)).strip()]
