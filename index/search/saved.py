"""A saved page as a person reads it: its details, and its article as safe HTML."""

import html
import re
import sqlite3
from contextlib import suppress
from itertools import count
from urllib.parse import urljoin

import nh3

from genrebase.addresses import exact_key
from genrebase.errors import RecordError, UserError
from genrebase.isolation import run_isolated
from genretagger.tagger import Tagger
from index import taggings
from index.engine.analysis import WORD
from index.engine.fulltext import Pattern, matching_words
from index.errors import DamagedPageError
from index.results import SavedCopy, SavedPage
from index.search.query import parse_query
from index.store import copies, pages
from pagegenre.page import minimal_html

_BLOCKS = {"h1", "h2", "h3", "h4", "h5", "h6", "p", "ul", "ol", "li", "pre"}
# The extractor escapes every angle bracket that is not part of a tag.
_TAG = re.compile(r"(<[^>]*>)")
_BLOCK_TAG = re.compile(rf"<(/?)(?:{'|'.join(_BLOCKS)})>")
_FIRST_HEADING = re.compile(r"\s*<h([1-6])>(.*?)</h\1>", re.DOTALL)


def saved_page(
    db: sqlite3.Connection, tagger: Tagger, url: str, copy_id: int | None
) -> SavedPage | None:
    """Return the page at exactly this address, with the text of the shown copy or of another."""
    if (page := pages.find(db, exact_key(url))) is None:
        return None
    title, main_text, text = _texts(db, pages.require(db, page.key, copy_id), copy_id)
    return SavedPage(
        key=page.key,
        site=page.site,
        duplicates=pages.duplicates(db, page),
        former_keys=pages.former_keys(db, page.id),
        title=title,
        main_text=main_text,
        text=(text or main_text) if page.has_copy else "",
        tagging=taggings.current(db, tagger, page),
        details=page.details,
        has_copy=page.has_copy,
        dead=page.dead,
        copies=[
            SavedCopy(copy.id, copy.captured, copy.id == page.copy, copy.is_placeholder)
            for copy in copies.of_page(db, page.id)
            if page.has_copy
        ],
    )


def article(
    db: sqlite3.Connection, tagger: Tagger, url: str, copy_id: int | None, query: str, whole: bool
) -> str:
    """Return a copy's main or whole text as HTML that runs and loads nothing.

    It keeps headings, paragraphs, lists, code and links, and marks the words of `query`.
    """
    page = pages.require(db, url, copy_id)
    texts = _texts(db, page, copy_id)
    markup, base = "", page.url or ""
    # A page that was stored can still be read as plain text, whatever its HTML does now.
    with suppress(RecordError, DamagedPageError):
        record = copies.read_record(db, copy_id or page.copy)
        base = record.final_url or base
        if record.html:
            is_main = bool(texts.whole) and not whole
            markup = run_isolated(minimal_html, record.html, main_content=is_main)
    if markup.strip():
        markup = _in_paragraphs(_without_title(markup, texts.title))
    else:
        markup = _plain(texts.whole if whole and texts.whole else texts.main)
    return _sanitised(_marked(markup, page.language, _patterns(query, tagger)), base)


def _texts(db: sqlite3.Connection, page: pages.PageRow, copy_id: int | None) -> copies.Texts:
    return pages.read_text(db, page.id) if copy_id is None else copies.read_text(db, copy_id)


def _patterns(query: str, tagger: Tagger) -> list[Pattern]:
    try:
        clauses = parse_query(query, tagger.genres).clauses
    except UserError:  # The search page explains it; the article is still worth reading.
        return []
    return [pattern for clause in clauses for pattern in clause.with_parts()]


def _plain(text: str) -> str:
    paragraphs = re.split(r"\n{2,}", html.escape(text))
    return "".join(f'<p class="plain">{paragraph}</p>' for paragraph in paragraphs if paragraph)


def _without_title(markup: str, title: str) -> str:
    """Drop a first heading that only repeats the title, which stands above the article."""
    if heading := _FIRST_HEADING.match(markup):
        words = html.unescape(_TAG.sub("", heading[2])).strip()
        if words.casefold() in title.casefold():
            return markup[heading.end() :]
    return markup


def _in_paragraphs(markup: str) -> str:
    """Start a paragraph at each line that is in no block: a `div`, a quotation or a table's row."""
    pieces, depth = _TAG.split(f"\n{markup}".replace("<br>\n", "<br>")), 0
    for number, piece in enumerate(pieces):
        if tag := _BLOCK_TAG.fullmatch(piece):
            depth += -1 if tag[1] else 1
        elif depth == 0 and number % 2 == 0:
            pieces[number] = re.sub(r"\n+", "<p>", piece).replace("\t\t", " · ")
    return "".join(pieces)


def _marked(markup: str, language: str | None, patterns: list[Pattern]) -> str:
    """Mark the words that match. The first mark has the id `found`."""
    if not patterns:
        return markup
    pieces = _TAG.split(markup)
    texts = list(map(html.unescape, pieces[::2]))
    found, numbers = matching_words("\n".join(texts), language, patterns), count()

    def mark(text: str) -> str:
        runs, done = [], 0
        for word in WORD.finditer(text):
            if next(numbers) in found:
                runs += [html.escape(text[done : word.start()]), f"<mark>{word[0]}</mark>"]
                done = word.end()
        return "".join([*runs, html.escape(text[done:])])

    pieces[::2] = map(mark, texts)
    return "".join(pieces).replace("</mark><mark>", "").replace("<mark>", '<mark id="found">', 1)


def _sanitised(markup: str, base: str) -> str:
    """Keep only harmless tags, and links to the web, made absolute."""

    def attribute(_: str, name: str, value: str) -> str | None:
        if name != "href":
            return value
        with suppress(ValueError):
            if (url := urljoin(base, value.strip())).lower().startswith(("http://", "https://")):
                return url
        return None

    return nh3.clean(
        markup,
        tags=_BLOCKS | {"a", "br", "mark"},
        attributes={"a": {"href"}, "mark": {"id"}, "p": {"class"}},
        attribute_filter=attribute,
    )
