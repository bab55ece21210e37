"""Altered copies of training instances, for inputs that are common in use and rare in a corpus."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from genretagger.evidence import Evidence, cut_url, excerpt
from genretagger.records import Record
from genretagger.training.examples import Instance
from pagegenre.page import Page

# These genres are also things that other pages sell, discuss or report on.
_TOPICS = {
    "poetry": ("poem", "poems", "poetry", "lyrics"),
    "prose-fiction": ("story", "stories", "fiction"),
    "recipe": ("recipe", "recipes"),
    "entertainment": ("joke", "jokes"),
}
_SHARE_OF_RESULTS_VARIED = 0.5


def variations(instances: Sequence[Instance], rng: random.Random) -> list[Instance]:
    sources = [each for each in instances if "summary" in each.evidence.clues and not each.possible]
    real = [each for each in sources if each.kind == "real"]
    made = [*_mentions(sources, rng), *(_shown_otherwise(each, rng) for each in real)]
    return [replace(each, kind="variation") for each in made if each]


def _shown_otherwise(instance: Instance, rng: random.Random) -> Instance | None:
    """Show a page or result as engines also do: another snippet, none, or only part of the URL."""
    shown, page = instance.evidence.views["result"], instance.evidence.views.get("page")
    url, title, snippet = shown.url, shown.title, shown.text
    if page:
        snippet = excerpt(page.main_text, rng.randrange(min(len(page.main_text), 3_000) + 1))
    elif rng.random() > _SHARE_OF_RESULTS_VARIED:
        return None
    change = rng.random()
    if url and change < (0.25 if page else 0.7):
        url = cut_url(url, rng.choice((0, 0, 1, 2)))
    elif title and change > (0.9 if page else 0.8):
        snippet = ""
    elif not page:
        url = None
    if not (title or snippet):
        return None
    record = Record(url=url, title=title, snippet=snippet)
    return replace(instance, evidence=Evidence.of(record, None))


def _mentions(instances: Sequence[Instance], rng: random.Random) -> Iterator[Instance]:
    """Make pages about poems that are not poems, by putting the word into other pages.

    In a corpus, a page with "poem" in its title nearly always is one. In a search for "poem",
    every page has the word.
    """
    english = [each for each in instances if "english" in each.evidence.clues]
    for genre, nouns in _TOPICS.items():
        count = sum(genre in each.genres for each in english)
        others = [each for each in english if genre not in each.genres and each.kind == "real"]
        for other in rng.sample(others, min(count, len(others))):
            noun, views = rng.choice(nouns), other.evidence.views
            shown = replace(views.get("page") or views["result"], url=other.evidence.url)
            page = _mentioning(shown, noun, nouns, rng)
            record = Record(url=page.url, title=page.title, snippet=page.text[:1_000])
            yield replace(other, evidence=Evidence.of(record, page if "page" in views else None))


def _mentioning(page: Page, noun: str, nouns: Sequence[str], rng: random.Random) -> Page:
    def inserted(text: str, word: str, within: int) -> str:
        gaps = [gap.start() for gap in re.finditer(" ", text[:within])] or [0]
        gap = rng.choice(gaps)
        return f"{text[:gap]} {word} {text[gap:].lstrip()}"

    text = page.main_text
    for within in (160, 500, 1_500, 1_500)[: rng.randint(1, 4)]:
        text = inserted(text, rng.choice(nouns), within)
    url, markup = page.url, page.markup
    if url and url.rstrip("/").count("/") > 2 and "?" not in url and rng.random() < 0.7:
        url = f"{url.rpartition('/')[0]}/{noun}-{url.rpartition('/')[2]}"[:1_000]
    if markup:
        headings = [inserted(heading, noun, 60) for heading in markup.headings[:1]]
        description = markup.description and inserted(markup.description, noun, 160)
        metadata = markup.metadata | ({"description": description} if description else {})
        markup = replace(markup, headings=headings + markup.headings[1:], metadata=metadata)
    title = inserted(page.title[:1_000], noun.title(), 60)
    return Page(url, title, text, page.text if markup else text, markup)
