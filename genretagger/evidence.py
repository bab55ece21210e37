"""What a record gives the classifiers to go on."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Self

from genrebase.errors import RecordError
from genretagger.language import detect_language
from genretagger.passage import ELLIPSIS, SNIPPET_CHARS, Passage, excerpt
from genretagger.records import Record
from pagegenre.language import has_english_word, is_english
from pagegenre.page import Page
from urlgenre.ngrams import normalise

# A summary is a title and a snippet. A URL is "cut" if an engine shows only its start. The
# wording is "legible" if its language can be told or it has a word of the dictionary. Only
# a model can add "known", which says that it has met the URL's host.
Clue = Literal["text", "markup", "summary", "url", "cut", "english", "legible", "known"]
View = Literal["page", "result"]

_MAX_SNIPPET_CHARS = 400
_WORDING_CHARS = 3_000
_MAX_HEADINGS, _MAX_HEADING_CHARS = 20, 60
_SENTENCE_LINE = re.compile(r"^.{60}", re.MULTILINE)
_NOT_ON_THE_WEB = re.compile(r"(?!https?:)[a-z][a-z0-9+-]*:(?!\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Evidence:
    """Two views of a record: the whole page if there is one, and what a search engine shows."""

    views: dict[View, Page]
    clues: frozenset[Clue]
    language: str | None

    @classmethod
    def of(cls, record: Record, page: Page | None) -> Self:
        if not (page or record.url or record.title or record.snippet):
            raise RecordError("The record has no url, html, text, title or snippet.")
        # The folders on someone's disk say nothing about a page's genre.
        url = None if _NOT_ON_THE_WEB.match(record.url or "") else record.url
        views: dict[View, Page] = {}
        if page:
            views["page"] = Page(url, page.title, page.main_text, page.text, page.markup)
            title, snippet = page.title, snippet_of(page)
        else:
            title, snippet = record.title or "", (record.snippet or "")[:_MAX_SNIPPET_CHARS]
        views["result"] = Page(url, title, snippet, snippet)
        has_summary = page or title or snippet
        wording = f"{title}\n{(page or views['result']).main_text[:_WORDING_CHARS]}"
        language = detect_language(wording)
        present: dict[Clue, object] = {
            "text": page,
            "markup": page and page.markup,
            "summary": has_summary,
            "url": url,
            "cut": url and url.endswith(ELLIPSIS),
            "english": has_summary and is_english(wording),
            "legible": language or has_english_word(wording),
        }
        return cls(views, frozenset(clue for clue, found in present.items() if found), language)

    @property
    def url(self) -> str | None:
        return self.views["result"].url

    @property
    def host(self) -> str:
        return normalise(self.url or "").partition("/")[0]

    def passage(self, clues: Collection[Clue]) -> Passage:
        """Return what the encoder would read if the record had only these clues."""
        page = self.views["page" if "text" in clues else "result"]
        headings = page.markup.headings[:_MAX_HEADINGS] if page.markup and "markup" in clues else []
        return Passage.of(
            url=(page.url or "") if "url" in clues else "",
            title=page.title,
            headings="\n".join(heading[:_MAX_HEADING_CHARS] for heading in headings if heading),
            text=page.main_text,
        )


def snippet_of(page: Page) -> str:
    """Pick a snippet as search engines do: the page's description, or its first full line."""
    if page.markup and len(page.markup.description) >= 50:
        return page.markup.description[:SNIPPET_CHARS]
    first_line = _SENTENCE_LINE.search(page.main_text, endpos=2_000)
    return excerpt(page.main_text, first_line.start() if first_line else 0)
