"""Bookmarks: the HTML that browsers and services export, and the JSON that browsers keep."""

import re
from collections.abc import Iterator
from typing import Any

from genrebase.errors import RecordError
from index.readers.items import Item, Link, check_folders, check_line_number, link_items
from index.readers.services import Cells, first_text
from pagefiles.documents import escape_bare_ampersands, unescape
from pagefiles.streams import MAX_LIST_BYTES, Problem, Skipped, check_size

MOZLZ4_MAGIC = b"mozLz40\0"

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
# Raindrop puts each highlight in a further description, as a quotation.
_NEXT_NOTE = re.compile("<dd>", re.IGNORECASE)
_QUOTATION = re.compile(r"\A<blockquote\b[^<>]*>|</blockquote>\Z", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br\s*/?>\n?", re.IGNORECASE)
_DESCRIPTION = "bookmarkProperties/description"
_BUILT_IN_FOLDER = re.compile("PERSONAL_TOOLBAR_FOLDER|UNFILED_BOOKMARKS_FOLDER", re.IGNORECASE)


def is_bookmark_export(opening: str) -> bool:
    return _EXPORT.search(opening) is not None


def bookmark_items(name: str, markup: str) -> Iterator[Item]:
    # Instapaper has no nested lists: a heading names the folder of the links below it.
    has_sections = re.search(r"<title>\s*instapaper", markup[:4_096], re.IGNORECASE)
    folders: list[str] = []
    heading = ""
    line, position = 1, 0
    for count, entry in enumerate(_ENTRY.finditer(markup), 1):
        check_line_number(count)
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
    from selectolax.lexbor import LexborHTMLParser

    if (anchor := LexborHTMLParser(escape_bare_ampersands(entry["tag"])).css_first("a")) is None:
        yield Problem(origin, "The bookmark is damaged or cut short.")
        return
    attributes = {name: value or "" for name, value in anchor.attributes.items()}
    tags = attributes.get("tags", "")
    # Delicious and its heirs, which mark what is private, may part their tags with spaces.
    separator = " " if "private" in attributes and "," not in tags else ","
    link = Link(
        url=attributes.get("href", ""),
        title=_title(entry),
        note=_note(entry["note"] or "") or attributes.get("description", ""),
        tags=tags.split(separator),
        folders=folders,
        saved=attributes.get("add_date") or attributes.get("time_added", ""),
    )
    yield from link_items(origin, link)


def _note(markup: str) -> str:
    parts = (_QUOTATION.sub("", part.strip()) for part in _NEXT_NOTE.split(markup))
    return unescape(_LINE_BREAK.sub("\n", "\n\n".join(filter(None, parts))))


def _title(entry: re.Match[str]) -> str:
    return unescape(entry["title"] or entry["open_title"] or "")


def is_bookmark_tree(value: object) -> bool:
    return isinstance(value, dict) and (
        (isinstance(value.get("roots"), dict) and "bookmark_bar" in value["roots"])
        or value.get("root") == "placesRoot"
    )


def bookmark_tree_items(name: str, tree: Cells) -> Iterator[Item]:
    roots = tree.get("roots")
    if isinstance(roots, dict):
        # The names of Chromium's roots are its own, not the user's.
        tops = [child for root in roots.values() for child in objects(root, "children")]
    else:
        tops = objects(tree, "children")
    for node in tops:
        yield from _node_items(name, node, [])


def unpack_mozlz4(data: bytes) -> bytes:
    """Firefox's automatic backups are one LZ4 block, after a magic word and the size."""
    import lz4.block

    block = data.removeprefix(MOZLZ4_MAGIC)
    check_size(int.from_bytes(block[:4], "little"), MAX_LIST_BYTES)
    try:
        return lz4.block.decompress(block)
    except (lz4.block.LZ4BlockError, ValueError) as error:
        raise RecordError("The compressed data is damaged or cut short.") from error


def _node_items(name: str, node: dict[str, Any], folders: list[str]) -> Iterator[Item]:
    title = first_text(node, ("name", "title"))
    if url := first_text(node, ("url", "uri")):
        notes = (it for it in objects(node, "annos") if it.get("name") == _DESCRIPTION)
        link = Link(
            url=url,
            title=title,
            note="\n".join(first_text(it, ("value",)) for it in notes),
            tags=first_text(node, ("tags",)).split(","),
            folders=folders,
            saved=first_text(node, ("date_added", "dateAdded")),
        )
        yield from link_items(name, link)
    # Older backups list each tagged link once more, in a folder for each tag.
    elif node.get("root") != "tagsFolder":
        inner = folders if "root" in node else [*folders, title]
        check_folders(inner)
        for child in objects(node, "children"):
            yield from _node_items(name, child, inner)


def objects(node: object, key: str) -> list[dict[str, Any]]:
    """Return the objects in the list under a key, whatever the JSON really holds there."""
    values = node.get(key) if isinstance(node, dict) else None
    return [it for it in values if isinstance(it, dict)] if isinstance(values, list) else []
