"""HTML or plain text, parsed once into what the classifiers and the index need.

The limits on a page's size and shape bound the work of everything after the HTML parser. The parser
itself is bounded by whoever runs it: `Record.parse` does so in a process of its own.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

# The parsers are imported where they are used: a process that only tags never needs them.
if TYPE_CHECKING:
    from resiliparse.parse.html import HTMLTree
    from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_PAGE_CHARS = 10_000_000
MAX_ELEMENTS = 200_000
MAX_DEPTH = 1_000
MAX_SUMMED_DEPTH = 10_000_000

_MAX_TITLE_CHARS = 500
_MAX_LABEL_CHARS = 200
_MAX_ITEMS = 400
_MIN_MAIN_TEXT_CHARS = 100
_MIN_NOSCRIPT_CHARS = 150

# A page must get the same genres with or without these. `rt` and `rp` are ruby's readings.
_NOT_CONTENT = ["script", "style", "svg", "template", "link", "rt", "rp"]
_STYLING_ATTRIBUTES = ("style", "data-ad", "data-advertisement", "data-text-ad")

# Without its start tag, a declarative shadow root's content belongs to its host.
_SHADOW_ROOT = re.compile(r"<template\s(?=[^<>]*?shadowroot)[^<>]*+>")
_NO_BREAK_SPACE = re.compile("&(?:nbsp|#160|#x[aA]0);")
# Composing takes time in the square of a run of marks, so it is done by stretches.
_STRETCH = re.compile(r".{1,200}[\W\u1160-\u11ff]{0,30}", re.DOTALL)

# Only the outermost of each kind, or nested ones would have their text read many times over.
_HEADINGS = ":is(h1, h2, h3, h4, summary, dt):not(:is(h1, h2, h3, h4, summary, dt) *)"
_LINKS = "a[href]:not(a *)"
_FIELDS = "input:not([type=hidden i]), select, textarea, button:not(button *)"

# These read the parser's own output, where "<" and quotes in values are always escaped.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_NAMING_ATTRIBUTE = re.compile(r' (?:class|id|role|itemprop)="([^"]*)"')
_ITEM_TYPE = re.compile(r' itemtype="[^"]{0,100}/(\w+)"')
_LIST_WITHOUT_LINKS = re.compile(r"<ul[ >](?:[^<]++|<(?!a |/?ul[ >]))*+</ul>")
_JSON_LD_TYPE = re.compile(r'"@type"\s*+:\s*+(?:\[\s*+)?"(\w+)"')


class PageLimitError(ValueError):
    """The page is larger or more deeply nested than real pages are."""


@dataclass(frozen=True)
class Markup:
    """What a page's elements say, apart from its running text."""

    tags: Counter[str]
    level_widths: list[int]
    headings: list[str]
    link_targets: list[str]
    link_texts: list[str]
    names: set[str]
    metadata: dict[str, str]
    schema_types: set[str]
    field_types: Counter[str]
    field_labels: list[str]

    @property
    def description(self) -> str:
        return self.metadata.get("description") or self.metadata.get("og:description", "")


@dataclass(frozen=True)
class Page:
    """`text` is all the visible text; `main_text` leaves out menus and footers where it can."""

    url: str | None
    title: str
    main_text: str
    text: str
    markup: Markup | None = None


def parse_text(text: str, *, url: str | None = None, title: str | None = None) -> Page:
    """Make a page of plain text."""
    _check_size(text)
    text = "\n".join(plain(text).splitlines()).strip()
    return Page(url, _one_line(plain(title or ""), _MAX_TITLE_CHARS), text, text)


def parse_html(html: str, *, url: str | None = None, title: str | None = None) -> Page:
    """Parse a page as a browser does. `title` stands in where the page has none of its own."""
    tree, json_ld = _content_tree(html)
    tags, level_widths = _measure(tree)
    content = _content(tree)
    links = tree.css(_LINKS)[:_MAX_ITEMS]
    fields = tree.css(_FIELDS)[:_MAX_ITEMS]
    markup = Markup(
        tags=tags,
        level_widths=level_widths,
        headings=[_label(node) for node in tree.css(_HEADINGS)[:_MAX_ITEMS]],
        link_targets=[link.attrs.get("href") or "" for link in links],
        link_texts=[_label(link) for link in links],
        names=set(_NAMING_ATTRIBUTE.findall(content)),
        metadata=_metadata(tree),
        schema_types={*_JSON_LD_TYPE.findall(json_ld), *_ITEM_TYPE.findall(content)},
        field_types=Counter((node.attrs.get("type") or node.tag or "").lower() for node in fields),
        field_labels=[_field_label(node) for node in fields],
    )
    main_text, text = _texts(content)
    return Page(url, _title(tree, plain(title or "")), main_text, text, markup)


def minimal_html(html: str, *, main_content: bool) -> str:
    """Return the text that `parse_html` extracts, with its headings, lists and links."""
    from resiliparse.extract.html2text import extract_plain_text

    tree, _ = _content_tree(html)
    _measure(tree)
    return extract_plain_text(
        _tree_to_extract(_content(tree)),
        preserve_formatting="minimal_html",
        main_content=main_content,
        links=True,
        alt_texts=False,
    )


def plain(text: str) -> str:
    """Spell alike what looks alike: accents composed, and no-break spaces as spaces."""
    text = text.replace("\xa0", " ").replace("\u202f", " ")
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join(unicodedata.normalize("NFC", stretch) for stretch in _STRETCH.findall(text))


def _content_tree(html: str) -> tuple["LexborHTMLParser", str]:
    """Return the tree of what a reader could see, and the page's JSON-LD."""
    _check_size(html)
    html = _SHADOW_ROOT.sub("", _NO_BREAK_SPACE.sub(" ", plain(html.removeprefix("\ufeff"))))
    tree = _parse(html, scripting=True)
    json_ld = " ".join(node.text() for node in tree.css('script[type="application/ld+json"]'))
    fallback = "".join(node.text() for node in tree.tags("noscript"))
    tree.strip_tags(["noscript"], recursive=True)
    # Some forums hold their threads only in `noscript`, where most pages hold a line or a pixel.
    hidden = _text_length(_parse(fallback, scripting=False)) if fallback else 0
    if hidden > _MIN_NOSCRIPT_CHARS and hidden > _text_length(tree):
        tree = _parse(html, scripting=False)
        tree.unwrap_tags(["noscript"], delete_empty=True)
    tree.strip_tags(_NOT_CONTENT, recursive=True)
    return tree, json_ld


def _parse(html: str, *, scripting: bool) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

    # Mutation events take time in the square of a menu's options.
    return LexborHTMLParser(html, scripting=scripting, options=LexborDocumentOptions.WO_EVENTS)


def _text_length(tree: "LexborHTMLParser") -> int:
    tree.strip_tags(_NOT_CONTENT, recursive=True)
    return len(tree.body.text(strip=True)) if tree.body else 0


def _content(tree: "LexborHTMLParser") -> str:
    tree.strip_tags(["option"])
    for attribute in _STYLING_ATTRIBUTES:
        for node in tree.css(f"[{attribute}]"):
            del node.attrs[attribute]
    return _COMMENT.sub("", tree.html or "")


def _check_size(source: str) -> None:
    if len(source) > MAX_PAGE_CHARS:
        raise PageLimitError(f"The page is longer than {MAX_PAGE_CHARS:,} characters.")


def _check_tree(depth: int, elements: int, summed_depth: int) -> None:
    if depth > MAX_DEPTH:
        raise PageLimitError(f"The page nests elements more than {MAX_DEPTH:,} deep.")
    if elements > MAX_ELEMENTS:
        raise PageLimitError(f"The page has more than {MAX_ELEMENTS:,} elements.")
    if summed_depth > MAX_SUMMED_DEPTH:
        raise PageLimitError(f"The depths of the page's elements add up past {MAX_SUMMED_DEPTH:,}.")


def _measure(tree: "LexborHTMLParser") -> tuple[Counter[str], list[int]]:
    """Count the elements by name and by depth."""
    tags: Counter[str] = Counter()
    widths: list[int] = []
    summed_depth = 0
    level = tree.css(":root")
    while level:
        tags.update([node.tag or "" for node in level])
        widths.append(len(level))
        summed_depth += len(widths) * len(level)
        _check_tree(len(widths), sum(widths), summed_depth)
        level = [child for node in level for child in node.iter() if child.is_element_node]
    return tags, widths


def _tree_to_extract(html: str) -> "HTMLTree":
    from resiliparse.parse.html import HTMLTree

    # The extractor takes any list near the top of the tree for a menu, ingredients included.
    return HTMLTree.parse(_LIST_WITHOUT_LINKS.sub(r"<div><div><div>\g<0></div></div></div>", html))


def _texts(html: str) -> tuple[str, str]:
    from resiliparse.extract.html2text import extract_plain_text

    tree = _tree_to_extract(html)
    text = extract_plain_text(tree, alt_texts=False)
    main_text = extract_plain_text(tree, alt_texts=False, main_content=True)
    # The extractor sometimes takes the article for a newsletter box and keeps only its comments.
    missed = len(main_text) < _MIN_MAIN_TEXT_CHARS or 2 * _prose(main_text) < _prose(text) - 1_000
    return (text if missed else main_text), text


def _prose(text: str) -> int:
    """Count the characters in lines too long to be menu items."""
    return sum(length for length in map(len, text.split("\n")) if length > 100)


def _title(tree: "LexborHTMLParser", given: str) -> str:
    own, heading = (tree.css_first(tag) for tag in ("title", "h1"))
    choices = (own.text() if own else "", given, heading.text() if heading else "")
    return next(filter(None, (_one_line(text, _MAX_TITLE_CHARS) for text in choices)), "")


def _metadata(tree: "LexborHTMLParser") -> dict[str, str]:
    metadata = {}
    for node in tree.css("meta[content]")[:_MAX_ITEMS]:
        attributes = node.attributes
        name = attributes.get("name") or attributes.get("property") or attributes.get("http-equiv")
        if name:
            metadata[name.lower()] = _one_line(attributes["content"] or "", _MAX_TITLE_CHARS)
    return metadata


def _field_label(node: "LexborNode") -> str:
    if node.tag == "button":
        return _label(node)
    # Only a submit button's value is the author's: other values may be what the visitor typed.
    is_submit = (node.attrs.get("type") or "").lower() == "submit"
    attributes = ("value",) if is_submit else ("name", "placeholder")
    return _one_line(" ".join(node.attrs.get(name) or "" for name in attributes), _MAX_LABEL_CHARS)


def _label(node: "LexborNode") -> str:
    return _one_line(node.text(), _MAX_LABEL_CHARS)


def _one_line(text: str, limit: int) -> str:
    return " ".join(text.split(maxsplit=limit))[:limit]
