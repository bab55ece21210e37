"""Bookmarks: the HTML that browsers and reading lists export, and the browsers' own JSON."""

import re
from collections.abc import Iterator

from genretagger.errors import RecordError
from index.readers.items import Item, link_item

_EXPORT = re.compile(
    r"\A\s*<!doctype\s+netscape-bookmark-file|<title>\s*(?:pocket|instapaper:) export\s*</title>",
    re.IGNORECASE,
)


def is_bookmark_export(opening: str) -> bool:
    return _EXPORT.search(opening) is not None


def bookmark_items(name: str, markup: str) -> Iterator[Item]:
    from bs4 import BeautifulSoup, ParserRejectedMarkup
    from bs4.filter import SoupStrainer

    try:
        # Only the links: the format never closes its <DT>s, so a whole tree is as deep as long.
        soup = BeautifulSoup(markup, "html.parser", parse_only=SoupStrainer("a"))
    except ParserRejectedMarkup as error:
        raise RecordError("The bookmarks file is damaged.") from error
    for link in soup.find_all("a", href=True):
        title = link.find(string=True, recursive=False)
        yield link_item(f"{name}:{link.sourceline}", str(link["href"]), title and str(title))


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
