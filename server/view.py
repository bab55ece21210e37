"""Where the user is, which lives wholly in a page's address, and the templates' filters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, get_args
from urllib.parse import unquote

from flask import current_app, redirect, request, url_for
from werkzeug.urls import uri_to_iri
from werkzeug.wrappers import Response as Redirect

from genrebase.addresses import host_of
from genrebase.dates import local_time
from genrebase.wording import counted
from genretagger.genres import GenreList, label, shown
from genretagger.tagging import Tagging
from index.entries import Lens
from index.search.filters import month_terms, resolve_genres, tag_term
from index.search.query import Match, Sort, check_length, take_genre_terms
from server import inputs
from server.inputs import MAX_OFFSET, library

HITS_PER_PAGE = 10

_VOTERS = {"adaboost": "AdaBoost, on the page", "lib": "LIB, on the address"}
# The address names one of these, so that no link can put words of its own on the page.
_CONFIRMATIONS = {
    "edited": "Your changes are saved.",
    "restored": "This copy is now the one that is shown.",
    "erased": "The page is erased, with its copies, note and correction.",
    "gone": "That page was already erased.",
    "page": "Saved for this page.",
    "site": "Saved for the whole site.",
    "site-but-not-page": (
        "Saved for the site. This page keeps its own correction; undo that to follow the site."
    ),
    "added": "Added to the genre. The other genres are as they were.",
    "taken-out": "Taken out of the genre.",
    "withdrawn": "The answer is withdrawn.",
    "undone": "The correction is undone.",
    "changed": "That correction was changed meanwhile, so it is kept as you see it now.",
    "redone": "The correction is back.",
    "yes": "Saved as a yes.",
    "no": "Saved as a no.",
    "genre-removed": "The genre is removed. Its pages stay.",
    "lens-saved": "The lens is saved.",
    "lens-deleted": "The lens is deleted.",
    "lenses-imported": "The lenses are imported.",
    "rule-saved": "The rule is saved.",
    "rule-removed": "Done.",
    "list-saved": "The list is saved.",
    "list-dropped": "The list is dropped.",
}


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
        return self.but(genres=(name,), exclude=_without(self.exclude, name))

    def toggling_genre(self, name: str) -> Self:
        exclude = _without(self.exclude, name)
        return self.but(genres=_toggled(self.genres, name), exclude=exclude)

    def toggling_exclusion(self, name: str) -> Self:
        genres = _without(self.genres, name)
        return self.but(genres=genres, exclude=_toggled(self.exclude, name))

    def through(self, lens: Lens) -> Self:
        return self.but(genres=lens.show, exclude=lens.hide)

    def is_through(self, lens: Lens) -> bool:
        return (set(self.genres), set(self.exclude)) == (set(lens.show), set(lens.hide))

    def unfiltered(self) -> Self:
        return self.but(genres=(), exclude=())

    def searching(self, query: str) -> Self:
        return self.but(query=query, match="auto")

    def but(self, **changes: Any) -> Self:
        """Return another search, at its first page unless `page` is among the changes."""
        changes.setdefault("page", 1)
        return replace(self, **changes)


def _without(names: tuple[str, ...], *dropped: str) -> tuple[str, ...]:
    return tuple(name for name in names if name not in dropped)


def _toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return _without(names, name) if name in names else (*names, name)


@dataclass(frozen=True)
class Place:
    """Where a form returns to: a search, the hit in it that was opened, and perhaps its text."""

    view: View
    hit: int = 0
    reading: bool = False

    @classmethod
    def of_request(cls) -> Self:
        hit = inputs.number("hit", default=0, most=MAX_OFFSET)
        return cls(View.of_request(), hit, inputs.flag("reading"))

    def in_saved_text(self) -> Self:
        return replace(self, reading=True)

    def link(self, endpoint: str, **more: Any) -> str:
        more = {"hit": self.hit or None, "reading": 1 if self.reading else None} | more
        return self.view.link(endpoint, **more)

    def results(self, done: str | None = None) -> str:
        return self.view.link(done=done, _anchor=f"hit-{self.hit}" if self.hit else None)

    def saved_text(self, key: str, **more: Any) -> str:
        return self.link("saved.read", url=key, reading=None, **more)

    def back(self, key: str, done: str | None = None) -> str:
        return self.saved_text(key, done=done) if self.reading else self.results(done)


def see_other(link: str) -> Redirect:
    return redirect(link, 303)


def confirmation() -> str | None:
    return _CONFIRMATIONS.get(inputs.text("done"))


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
