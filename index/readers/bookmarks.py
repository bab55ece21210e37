"""Bookmarks: the HTML that browsers and reading lists export, and the browsers' own JSON."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from index.readers.items import Item, link_item

_LINK = re.compile(r'<a\s(?:"[^"]*+"|[^">]{1,200}+){0,200}+>?[^<]*+', re.IGNORECASE)
_EXPORT = re.compile(
    r"\A\s*<!doctype\s+netscape-bookmark-file|<title>\s*(?:pocket|instapaper:) export\s*</title>",
    re.IGNORECASE,
)


def is_bookmark_export(opening: str) -> bool:
    return _EXPORT.search(opening) is not None


def bookmark_items(name: str, markup: str) -> Iterator[Item]:
    # Link by link, for the line numbers, and so that no nesting of folders can slow the parser.
    line, position = 1, 0
    for match in _LINK.finditer(markup):
        line += markup.count("\n", position, match.start())
        position = match.start()
        if link := LexborHTMLParser(match[0]).css_first("a[href]"):
            yield link_item(f"{name}:{line}", link.attrs.get("href") or "", link.text())


def is_bookmark_tree(value: object) -> bool:
    """Recognise Chromium's `Bookmarks` file and Firefox's JSON backup."""
    return isinstance(value, dict) and (
        (isinstance(value.get("roots"), dict) and "bookmark_bar" in value["roots"])
        or value.get("root") == "placesRoot"
    )


def bookmark_tree_items(name: str, tree: object) -> Iterator[Item]:
    nodes = [tree]
    while nodes:
        if not isinstance(node := nodes.pop(), dict):
            continue
        if isinstance(url := node.get("url", node.get("uri")), str):
            yield link_item(name, url, str(node.get("name") or node.get("title") or ""))
        roots = node.get("roots")
        children = list(roots.values()) if isinstance(roots, dict) else node.get("children")
        if isinstance(children, list):
            nodes.extend(reversed(children))
