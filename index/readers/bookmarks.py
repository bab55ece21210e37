"""Bookmarks as HTML: Netscape's format, which every browser exports, and reading lists like it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from bs4 import BeautifulSoup, ParserRejectedMarkup

from genrebase.errors import TooLargeError
from index.readers.items import Item, Problem, Skipped
from index.readers.limits import MAX_LIST_LINES
from index.readers.links import Link, check_folders, escape_bare_ampersands, link_items, unescape

_EXPORT = re.compile(
    r"\A\s*(?:<!--[^>]*>\s*)?<!doctype\s+netscape-bookmark-file"
    r"|<title>\s*(?:pocket|instapaper:) export\s*</title>"
    r"|<dt>\s*<(?:a|h3)\s[^<>]*\badd_date=",
    re.IGNORECASE,
)
# The format is not well-formed HTML, and some exporters leave `<script>` in a title or note
# unescaped. So the file is cut into entries here, and an entry's text is taken as it stands.
_ENTRY = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(?P<list>/?dl)\b
      | (?P<tag><(?P<name>a|h1|h3)(?=[\s>])(?:"[^"]*+"|[^"<>]{1,200}+){0,200}+>?)
        (?: (?P<title>(?:(?!<a\s|<h[13]\b|<dt>\s*<).){0,10000}?) </(?P=name)\s*>
          | (?P<open_title>[^<]*+) )
        (?: \s*+(?:</dt>\s*+)?<dd> (?P<note>.*?)
            (?= </dd> | <dt>\s*+<(?:a|h3)\b | </dl> | <dl>\s*+<(?:p|dt)> | <hr>\s*+< | \Z) )?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LINE_BREAK = re.compile(r"<br\s*/?>\n?", re.IGNORECASE)
_BUILT_IN_FOLDER = re.compile("PERSONAL_TOOLBAR_FOLDER|UNFILED_BOOKMARKS_FOLDER", re.IGNORECASE)


def is_bookmark_export(opening: str) -> bool:
    return _EXPORT.search(opening) is not None


def bookmark_items(name: str, markup: str) -> Iterator[Item]:
    # Instapaper has no nested lists: a heading names the folder of the links below it.
    has_sections = re.search(r"<title>\s*instapaper", markup[:4_096], re.IGNORECASE)
    folders: list[str] = []
    heading = ""
    line, position = 1, 0
    for count, entry in enumerate(_ENTRY.finditer(markup)):
        if count == MAX_LIST_LINES:
            raise TooLargeError(f"It has more than {MAX_LIST_LINES:,} entries.")
        line += markup.count("\n", position, entry.start())
        position = entry.start()
        origin = f"{name}:{line}"
        match (entry["list"] or entry["name"] or "").lower():
            case "a":
                yield from _bookmark_items(origin, entry, folders)
            case "h1" if has_sections:
                folders = [_title(entry)]
            case "h3":
                heading = "" if _BUILT_IN_FOLDER.search(entry["tag"]) else _title(entry)
                if heading and (entry["note"] or "").strip():
                    yield Skipped(origin, "a folder's description")
            case "dl":
                folders.append(heading)
                heading = ""
                check_folders(folders)
            case "/dl":
                del folders[-1:]


def _bookmark_items(origin: str, entry: re.Match[str], folders: list[str]) -> Iterator[Item]:
    anchor = None
    if entry["tag"].endswith(">"):
        with suppress(ParserRejectedMarkup):
            anchor = BeautifulSoup(escape_bare_ampersands(entry["tag"]), "html.parser").a
    if anchor is None:
        yield Problem(origin, "The bookmark is damaged or cut short.")
        return
    attributes = {name: str(value) for name, value in anchor.attrs.items()}
    tags = attributes.get("tags", "")
    # Delicious and its heirs, which mark what is private, may part their tags with spaces.
    separator = " " if "private" in attributes and "," not in tags else ","
    link = Link(
        url=attributes.get("href", ""),
        title=_title(entry),
        note=unescape(_LINE_BREAK.sub("\n", entry["note"] or ""))
        or attributes.get("description", ""),
        tags=tags.split(separator),
        folders=folders,
        saved=attributes.get("add_date") or attributes.get("time_added", ""),
    )
    yield from link_items(origin, link)


def _title(entry: re.Match[str]) -> str:
    return unescape(entry["title"] or entry["open_title"] or "")
