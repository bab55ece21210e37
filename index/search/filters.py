"""The operators that narrow a search by something other than a page's words."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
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


def passing(filters: Iterable[Part], catalogue: Catalogue) -> Iterator[Mask]:
    """Mark the pages that pass each filter, or raise if one cannot be read.

    A page has one site and one language, so several of those mean any; several tags mean all.
    """
    groups: defaultdict[tuple[str | None, bool, int], list[str]] = defaultdict(list)
    for part in filters:
        place = 0 if part.operator in ("site", "lang") else part.start
        groups[part.operator, part.negated, place] += _values(part)
    for (operator, negated, _), values in groups.items():
        yield _select(operator, values, catalogue) != negated


def _select(operator: str | None, values: list[str], catalogue: Catalogue) -> Mask:
    if operator == "site":
        return catalogue.in_scopes(map(site_scope, values))
    if operator == "lang":
        return np.isin(catalogue.rows["language"], [_language(it).encode() for it in values])
    if operator == "tag":
        return catalogue.with_tags(values)
    if operator == "is":
        if unknown := [value for value in values if value.lower() != "dead"]:
            raise QueryError(f"is: takes only dead, for a dead link, not {unknown[0][:40]!r}.")
        return catalogue.rows["dead"]
    return _saved_since(operator, ",".join(values), catalogue) != (operator == "before")


def respell_filters(text: str, filters: Sequence[Part], catalogue: Catalogue) -> str:
    """Return a query's text with the likeliest tag or site in place of each that no page has."""
    for part in reversed(filters):
        if part.negated or part.operator not in ("tag", "site"):
            continue
        if not _select(part.operator, _values(part), catalogue).any():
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


def _saved_since(operator: str | None, typed: str, catalogue: Catalogue) -> Mask:
    """`typed` is an age, or a year, month or day, which starts in the local time zone."""
    if (age := parse_age(typed)) is not None:
        return catalogue.rows["saved"] >= time.time() - age.total_seconds()
    if found := _DATE.fullmatch(typed):
        with suppress(ValueError):
            return catalogue.rows["day"] >= date(*map(int, found.groups("1"))).toordinal()
    raise QueryError(
        f"{operator}: takes a year, a month or a day, such as 2024, 2024-05 or 2024-05-31, "
        f"or an age, such as 30d, not {typed[:40]!r}."
    )
