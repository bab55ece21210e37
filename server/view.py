"""The state of the search page, which lives wholly in its address, and the templates' filters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, get_args
from urllib.parse import unquote

from flask import current_app, request, url_for
from werkzeug.urls import uri_to_iri

from genrebase.addresses import host_of
from genrebase.dates import local_time
from genrebase.wording import counted
from genretagger.genres import GenreList, label, shown
from genretagger.tagging import Tagging
from index.entries import Lens
from index.search.filters import month_terms, resolve_genres, tag_term
from index.search.query import Match, Sort, check_length, take_genre_terms
from server import inputs
from server.context import library
from server.limits import MAX_OFFSET

HITS_PER_PAGE = 10

_VOTERS = {"adaboost": "AdaBoost, on the page", "lib": "LIB, on the address"}


@dataclass(frozen=True)
class View:
    """Every link and form carries it along, so that each page can lead back to the results."""

    query: str = ""
    genres: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    page: int = 1
    match: Match = "auto"
    sort: Sort = "relevance"

    @classmethod
    def of_request(cls) -> Self:
        return cls(
            inputs.text("q"),
            tuple(request.args.getlist("genre")),
            tuple(request.args.getlist("exclude")),
            inputs.number("page", default=1, least=1, most=MAX_OFFSET // HITS_PER_PAGE),
            inputs.choice("match", get_args(Match)),
            inputs.choice("sort", get_args(Sort)),
        )

    def link(self, endpoint: str = "web.search", **more: Any) -> str:
        return url_for(
            endpoint,
            **more,
            q=self.query or None,
            genre=self.genres,
            exclude=self.exclude,
            match=None if self.match == "auto" else self.match,
            sort=None if self.sort == "relevance" else self.sort,
            page=self.page if self.page > 1 else None,
        )

    def with_typed_genres(self, known: GenreList) -> Self:
        """Move the query's `genre:` terms to the filter, where the list of genres shows them.

        They replace the genres that were chosen before. Hidden ones stay so, unless named.
        """
        check_length(self.query)
        query, typed, typed_away = take_genre_terms(self.query, known)
        wanted, unwanted = resolve_genres(known, typed), resolve_genres(known, typed_away)
        chosen = wanted or _without(resolve_genres(known, self.genres), *unwanted)
        hidden = _without(resolve_genres(known, self.exclude), *wanted, *unwanted) + unwanted
        return replace(self, query=query, genres=chosen, exclude=hidden)

    def choosing(self, name: str) -> Self:
        return replace(self, genres=(name,), exclude=_without(self.exclude, name), page=1)

    def toggling_genre(self, name: str) -> Self:
        exclude = _without(self.exclude, name)
        return replace(self, genres=_toggled(self.genres, name), exclude=exclude, page=1)

    def toggling_exclusion(self, name: str) -> Self:
        genres = _without(self.genres, name)
        return replace(self, genres=genres, exclude=_toggled(self.exclude, name), page=1)

    def through(self, lens: Lens) -> Self:
        return replace(self, genres=lens.show, exclude=lens.hide, page=1)

    def is_through(self, lens: Lens) -> bool:
        return (set(self.genres), set(self.exclude)) == (set(lens.show), set(lens.hide))

    def unfiltered(self) -> Self:
        return replace(self, genres=(), exclude=(), page=1)

    def searching(self, query: str) -> Self:
        return replace(self, query=query, match="auto", page=1)

    def matching(self, match: Match) -> Self:
        return replace(self, match=match, page=1)

    def sorting(self, sort: Sort) -> Self:
        return replace(self, sort=sort, page=1)

    def at_page(self, page: int) -> Self:
        return replace(self, page=page)


def _without(names: tuple[str, ...], *dropped: str) -> tuple[str, ...]:
    return tuple(name for name in names if name not in dropped)


def _toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return _without(names, name) if name in names else (*names, name)


def web_link(url: str | None) -> str | None:
    """Return `url` if it is safe and useful to link to. The demo's addresses lead nowhere."""
    is_web = url is not None and url.lower().startswith(("http://", "https://"))
    return url if is_web and not current_app.config["DEMO"] else None


def after_site(url: str | None) -> str:
    """Return a web address's path and query, readably."""
    return unquote("".join((url or "").partition("://")[2].partition("/")[1:])).rstrip("/")


def evidence(tagging: Tagging, genre: str) -> str:
    """Say how sure a tag is, and how each classifier voted."""
    if any(genre == own.name for own in library().genres().own):
        score = tagging.scores.get(genre, 0)
        return "Your answer" if score == 1 else f"{min(score, 0.99):.0%} likely, by your examples"
    if tagging.basis == "correction":
        return "Your correction"
    votes = [
        f"{_VOTERS.get(name, name)}: {'yes' if genre in vote else 'no'}"
        for name, vote in tagging.votes.items()
        if vote is not None
    ]
    return "\n".join([f"{tagging.scores.get(genre, 0):.0%} likely", *votes])


def readable(url: str) -> str:
    """Return a whole address as a browser's address bar shows it."""
    return unquote(uri_to_iri(url)) if host_of(url) else unquote(url)


def site_address(site: str) -> str:
    host, _, path = site.partition("/")
    return f"https://[{host}]/{path}" if ":" in host else f"https://{host}/{path}"


def readable_site(site: str) -> str:
    return readable(site_address(site)).removeprefix("https://").removesuffix("/")


def day(date: str) -> str:
    time = local_time(date)
    return f"{time.day} {time:%B %Y}"


def moment(date: str) -> str:
    return f"{day(date)}, {local_time(date):%H:%M}"


FILTERS: list[Callable[..., Any]] = [
    web_link, after_site, readable, site_address, readable_site,
    label, shown, evidence, counted, day, moment, tag_term, month_terms,
]  # fmt: skip
