"""The operators that narrow a search by something other than a page's words."""

import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from genrebase.addresses import site_scope
from genrebase.dates import parse_age
from genretagger.genres import GenreList
from index.errors import MistypedGenreError, QueryError
from index.search.catalogue import QUOTES, Catalogue, Mask, tag_key

_DATE = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?")
_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})?")
_WORD = re.compile(r"\S+")


class Part(NamedTuple):
    """A word, phrase or operator of a query, perhaps with a minus.

    `span` is where the whole part stands in the text, and `start` where its `value` does.
    """

    operator: str | None
    value: str
    negated: bool
    quoted: bool
    span: tuple[int, int]
    start: int


class Filter(NamedTuple):
    select: Callable[[Catalogue], Mask]
    negated: bool

    def passed(self, catalogue: Catalogue) -> Mask:
        selected = self.select(catalogue)
        return ~selected if self.negated else selected


def parse_filter(parts: list[Part]) -> list[Filter]:
    """Read the uses of one operator with one sign.

    A page has one site and one language, so several of those mean any; several tags mean all.
    """
    operator, negated = parts[0].operator, parts[0].negated
    values = [value for part in parts for value in _values(part)]
    if operator == "site":
        scopes = list(map(site_scope, values))
        return [Filter(lambda catalogue: catalogue.in_scopes(scopes), negated)]
    if operator == "lang":
        codes = list(map(_language, values))
        return [Filter(lambda catalogue: catalogue.in_languages(codes), negated)]
    if operator == "tag":
        return [_tag_filter(_values(part), negated) for part in parts]
    if operator == "is":
        if unknown := [value for value in values if value.lower() != "dead"]:
            raise QueryError(f"is: takes only dead, for a dead link, not {unknown[0][:40]!r}.")
        return [Filter(Catalogue.dead, negated)]
    return [_date_filter(part) for part in parts]


def respell_filters(text: str, parts: Sequence[Part], catalogue: Catalogue) -> str:
    """Return a query's text with the likeliest tag or site in place of each that no page has."""
    for part in reversed(parts):
        if part.negated or part.operator not in ("tag", "site"):
            continue
        if not parse_filter([part])[0].passed(catalogue).any():
            respell = _meant_tag if part.operator == "tag" else _meant_site
            text = text[: part.span[0]] + respell(part, text[part.span[1] :], catalogue)
    return text


def _meant_tag(part: Part, rest: str, catalogue: Catalogue) -> str:
    """Return the query from a `tag:` on. In `tag:to read` the next word belongs to the tag."""
    tags = {tag_key(tag): tag for tag in catalogue.overview().tags}
    for word in reversed(list(_WORD.finditer(rest))):
        if tag := tags.get(tag_key(part.value + rest[: word.end()])):
            return tag_term(tag) + rest[word.end() :]
    return tag_term(_nearest(tag_key(part.value), tags) or part.value) + rest


def _meant_site(part: Part, rest: str, catalogue: Catalogue) -> str:
    """Return the query from a `site:` on, which may name one label of a host."""
    sites: dict[str, str] = {}
    for host in catalogue.sites():
        while "." in host:
            label, _, wider = host.partition(".")
            sites.setdefault(host, host)
            sites.setdefault(label, host)
            host = wider
    typed, slash, path = part.value.partition("/")
    return f"site:{_nearest(typed.lower(), sites) or typed}{slash}{path}{rest}"


def tag_term(tag: str) -> str:
    """Return the term that finds a tag."""
    tag = re.sub(f"[{QUOTES}]", "'", tag)
    return f'tag:"{tag}"' if re.search(r"[\s,]", tag) else f"tag:{tag}"


def month_terms(month: date) -> str:
    since = f"after:{month.isoformat()[:7]}"
    if month == date.max.replace(day=1):
        return since
    return f"{since} before:{(month + timedelta(days=31)).isoformat()[:7]}"


def resolve_genres(known: GenreList, typed: Iterable[str]) -> tuple[str, ...]:
    """Resolve names as `GenreList` does, but point from a slip to the genre that was meant."""
    names = [name.strip() for text in typed for name in text.split(",")]
    for name in names:
        if name and known.find(name) is None and (meant := _nearest_genre(known, name)):
            raise MistypedGenreError(name, meant)
    return known.resolve(names)


def _nearest_genre(known: GenreList, name: str) -> str | None:
    meanings = {word: g.name for g in known for word in (g.name, *g.nouns, *g.aliases)}
    return _nearest(name.casefold(), meanings)


def _nearest(typed: str, meanings: Mapping[str, str]) -> str | None:
    """Return the meaning of the word that is a slip away, or else of the first that begins so."""
    edits = 1 if len(typed) < 6 else 2
    near = process.extractOne(typed, list(meanings), scorer=OSA.distance, score_cutoff=edits)
    begun = (word for word in meanings if len(typed) >= 3 and word.startswith(typed))
    return meanings.get(near[0] if near else next(begun, ""))


def _values(part: Part) -> list[str]:
    values = [part.value] if part.quoted and part.operator == "tag" else part.value.split(",")
    return [value.strip() for value in values if value.strip()]


def _language(typed: str) -> str:
    if not (found := _LANGUAGE.fullmatch(typed.lower())):
        raise QueryError(
            f"lang: takes a code of two letters, such as en or de, not {typed[:40]!r}."
        )
    return found[1]


def _tag_filter(tags: list[str], negated: bool) -> Filter:
    return Filter(lambda catalogue: catalogue.with_tags(tags), negated)


def _date_filter(part: Part) -> Filter:
    """Both operators name an age, or the start of a year, month or day in the local time zone."""
    negated = part.negated != (part.operator == "before")
    if (age := parse_age(part.value)) is not None:
        moment = time.time() - age.total_seconds()
        return Filter(lambda catalogue: catalogue.saved_after(moment), negated)
    try:
        if not (found := _DATE.fullmatch(part.value.strip())):
            raise ValueError
        year, month, day = map(int, found.groups("1"))
        first_day = date(year, month, day)
    except ValueError:
        raise QueryError(
            f"{part.operator}: takes a year, a month or a day, such as 2024, 2024-05 or "
            f"2024-05-31, or an age, such as 30d, not {part.value[:40]!r}."
        ) from None
    return Filter(lambda catalogue: catalogue.saved_since(first_day), negated)
