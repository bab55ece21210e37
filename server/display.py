"""How values are shown: the templates' filters."""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from flask import current_app
from werkzeug.urls import uri_to_iri

from genrebase.dates import local_time
from genrebase.wording import counted
from genretagger.genres import label, shown
from genretagger.tagging import Tagging
from index.addresses.keys import host_of
from index.search.filters import month_terms, tag_term
from server.context import library

_VOTERS = {"adaboost": "AdaBoost, on the page", "lib": "LIB, on the address"}


def web_link(url: str | None) -> str | None:
    """Return `url` if it is safe and useful to link to. The demo's addresses lead nowhere."""
    is_web = url is not None and url.lower().startswith(("http://", "https://"))
    return url if is_web and not current_app.config["DEMO"] else None


def after_site(url: str | None) -> str:
    """Return a web address's path and query, readably."""
    return unquote("".join((url or "").partition("://")[2].partition("/")[1:])).rstrip("/")


def evidence(tagging: Tagging, genre: str) -> str:
    """Say how sure a tag is, and how each classifier voted."""
    if tagging.basis == "correction":
        return "Your correction"
    if any(genre == own.name for own in library().genres().own):
        score = tagging.scores.get(genre, 0)
        return "Your answer" if score == 1 else f"{min(score, 0.99):.0%} likely, by your examples"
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
    return f"https://[{site}]/" if ":" in site else f"https://{site}/"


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
