"""Altered copies of training cases, for inputs that are common in use and rare in a corpus."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from genretagger.evidence import Evidence, excerpt
from genretagger.records import Record
from genretagger.training.examples import Case
from pagegenre.page import Page

# These genres are also things that other pages sell, discuss or report on.
_TOPICS = {
    "poetry": ("poem", "poems", "poetry"),
    "prose-fiction": ("story", "stories", "fiction"),
    "recipe": ("recipe", "recipes"),
}
_MENTIONS_PER_EXAMPLE = 1.0


def variations(cases: Sequence[Case], chance: random.Random) -> list[Case]:
    english = [case for case in cases if "summary" in case.evidence.clues]
    mentions = list(_mentions(english, chance))
    shown = [_shown_otherwise(case, chance) for case in english]
    return [replace(case, kind="variation") for case in (*mentions, *filter(None, shown))]


def _shown_otherwise(case: Case, chance: random.Random) -> Case | None:
    """Show a page or result as engines also do: another snippet, none, or only part of the URL."""
    shown = case.evidence.views["result"]
    url, title, snippet = shown.url, shown.title, shown.text
    if page := case.evidence.views.get("page"):
        snippet = excerpt(page.main_text, chance.randrange(min(len(page.main_text), 3_000) + 1))
    change = chance.random()
    if url and change < (0.2 if page else 0.6):
        scheme_and_host, path = url.split("/")[:3], url.split("/")[3:-1]
        url = "/".join([*scheme_and_host, *path[: chance.randrange(3)], "…"])
    elif title and change > (0.9 if page else 0.6):
        snippet = ""
    if not (title or snippet):
        return None
    return replace(case, evidence=Evidence.of(Record(url=url, title=title, snippet=snippet), None))


def _mentions(cases: Sequence[Case], chance: random.Random) -> Iterator[Case]:
    """Make pages about poems that are not poems, by putting the word into other pages.

    In a corpus, a page with "poem" in its title nearly always is one. In a search for "poem",
    every page has the word.
    """
    for genre, nouns in _TOPICS.items():
        others = [case for case in cases if genre not in case.genres]
        count = round(_MENTIONS_PER_EXAMPLE * (len(cases) - len(others)))
        for case in chance.sample(others, min(count, len(others))):
            noun, views = chance.choice(nouns), case.evidence.views
            page = _mentioning(views.get("page") or views["result"], noun, nouns, chance)
            record = Record(url=page.url, title=page.title, snippet=page.text[:1_000])
            yield replace(case, evidence=Evidence.of(record, page if "page" in views else None))


def _mentioning(page: Page, noun: str, nouns: Sequence[str], chance: random.Random) -> Page:
    def inserted(text: str, word: str, within: int) -> str:
        gaps = [gap.start() for gap in re.finditer(" ", text[:within])] or [0]
        gap = chance.choice(gaps)
        return f"{text[:gap]} {word} {text[gap:].lstrip()}"

    text = page.main_text
    for within in (160, 500, 1_500, 1_500)[: chance.randint(1, 4)]:
        text = inserted(text, chance.choice(nouns), within)
    url, markup = page.url, page.markup
    if url and url.rstrip("/").count("/") > 2 and "?" not in url and chance.random() < 0.7:
        url = f"{url.rpartition('/')[0]}/{noun}-{url.rpartition('/')[2]}"[:1_000]
    if markup:
        headings = [inserted(heading, noun, 60) for heading in markup.headings[:1]]
        description = markup.description and inserted(markup.description, noun, 160)
        metadata = markup.metadata | ({"description": description} if description else {})
        markup = replace(markup, headings=headings + markup.headings[1:], metadata=metadata)
    title = inserted(page.title[:1_000], noun.title(), 60)
    return Page(url, title, text, page.text if markup else text, markup)
