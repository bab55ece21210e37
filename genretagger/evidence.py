"""What a record gives the classifiers to go on."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self
from urllib.parse import unquote

from genrebase.errors import RecordError
from genretagger.language import detect_languages
from genretagger.records import Record
from pagegenre.features.words import has_english_word, is_english
from pagegenre.page import Page, plain
from urlgenre.model import normalise

# A summary is a title and a snippet. A URL is "cut" if an engine shows only its start. The
# wording is "legible" if its language can be told or it has a word of the dictionary. Only
# a model can add "known", which says that it has met the URL's host.
Clue = Literal["text", "markup", "summary", "url", "cut", "english", "legible", "known"]
View = Literal["page", "result"]
Views = dict[View, Page]

ELLIPSIS = "…"
SNIPPET_CHARS = 160

_MAX_SNIPPET_CHARS = 400
_WORDING_CHARS = 3_000
_MAX_HEADINGS, _MAX_HEADING_CHARS = 20, 60
_SENTENCE_LINE = re.compile(r"^.{60}", re.MULTILINE)
_NOT_ON_THE_WEB = re.compile(r"(?!https?:)[a-z][a-z0-9+-]*:(?!\d)", re.IGNORECASE)
_MAX_TEXT_CHARS = 900
_MAX_URL_CHARS = 110
_MAX_TITLE_CHARS = 130
_MAX_OUTLINE_CHARS = 180
_URL_PREFIX = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?=[a-f]*\d)[\da-f]{6,}|\d{5}", re.IGNORECASE)
_JOINERS = re.compile(r"[-_+]+")
_LINE_BREAKS = re.compile(r"\s*\n\s*")


@dataclass(frozen=True)
class Passage:
    """The parts of a record that the encoder reads, as one line. Any of them may be empty."""

    url: str
    title: str
    headings: str
    text: str

    @classmethod
    def of(cls, *, url: str, title: str, headings: str, text: str) -> Self:
        """Keep the start of each part, so that none crowds the others out."""
        return cls(
            url, title[:_MAX_TITLE_CHARS], headings[:_MAX_OUTLINE_CHARS], text[:_MAX_TEXT_CHARS]
        )

    def __str__(self) -> str:
        parts = (_readable(self.url), self.title, self.headings, self.text)
        # The tokenizer takes a line break for a space, but verse and lists live by theirs.
        line = " § ".join(_LINE_BREAKS.sub(" † ", part.strip()) for part in parts)
        return " ".join(line.split())


@dataclass(frozen=True)
class Evidence:
    """Two views of a record: the whole page if there is one, and what a search engine shows."""

    views: Views
    clues: frozenset[Clue]
    language: str | None

    @classmethod
    def of(cls, record: Record, page: Page | None) -> Self:
        return cls.of_all([views_of(record, page)])[0]

    @classmethod
    def of_all(cls, batch: Sequence[Views]) -> list[Self]:
        fullest = [views.get("page") or views["result"] for views in batch]
        wordings = [f"{page.title}\n{page.main_text[:_WORDING_CHARS]}" for page in fullest]
        return [
            cls(views, _clues(views, wording, language), language)
            for views, wording, language in zip(
                batch, wordings, detect_languages(wordings), strict=True
            )
        ]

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
            url=(self.url or "") if "url" in clues else "",
            title=page.title,
            headings="\n".join(heading[:_MAX_HEADING_CHARS] for heading in headings if heading),
            text=page.main_text,
        )


def views_of(record: Record, page: Page | None) -> Views:
    """`page` is the one that the record holds, if any."""
    if not (page or record.url or record.title or record.snippet):
        raise RecordError("The record has no url, html, text, title or snippet.")
    # The folders on someone's disk say nothing about a page's genre.
    url = None if _NOT_ON_THE_WEB.match(record.url or "") else record.url
    if not page:
        snippet = plain(record.snippet or "")[:_MAX_SNIPPET_CHARS]
        return {"result": Page(url, plain(record.title or ""), snippet, snippet)}
    snippet = snippet_of(page)
    # The voters on plain text read no URL, so its features would be wasted.
    whole = replace(page, url=url if page.markup else None)
    return {"page": whole, "result": Page(url, page.title, snippet, snippet)}


def _clues(views: Views, wording: str, language: str | None) -> frozenset[Clue]:
    page, shown = views.get("page"), views["result"]
    has_summary = page or shown.title or shown.text
    present: dict[Clue, object] = {
        "text": page,
        "markup": page and page.markup,
        "summary": has_summary,
        "url": shown.url,
        "cut": shown.url and shown.url.endswith(ELLIPSIS),
        "english": has_summary and is_english(wording),
        "legible": language or has_english_word(wording),
    }
    return frozenset(clue for clue, found in present.items() if found)


def snippet_of(page: Page) -> str:
    """Pick a snippet as search engines do: the page's description, or its first full line."""
    if page.markup and len(page.markup.description) >= 50:
        return page.markup.description[:SNIPPET_CHARS]
    first_line = _SENTENCE_LINE.search(page.main_text, endpos=2_000)
    return excerpt(page.main_text, first_line.start() if first_line else 0)


def cut_url(url: str, segments: int = 0) -> str:
    """Shorten a URL as an engine does: its host, some of its folders, and an ellipsis."""
    parts = url.split("/")
    return "/".join([*parts[:3], *parts[3:-1][:segments], ELLIPSIS])


def excerpt(text: str, start: int) -> str:
    """Return a snippet's worth of text, on one line."""
    return " ".join(text[start : start + 4 * SNIPPET_CHARS].split())[:SNIPPET_CHARS]


def _readable(url: str) -> str:
    """Spend no tokens on what every URL has, or on serial numbers."""
    text = unquote(_URL_PREFIX.sub("", url[: 4 * _MAX_URL_CHARS]))
    return _JOINERS.sub(" ", _IDENTIFIER.sub("#", text))[:_MAX_URL_CHARS]
