"""The state of the search page, which lives wholly in its address."""

from dataclasses import dataclass, replace
from typing import Any, Self

from flask import request, url_for

from server import inputs
from server.limits import MAX_OFFSET

HITS_PER_PAGE = 10


@dataclass(frozen=True)
class View:
    """Every link and form carries it along, so that each page can lead back to the results."""

    query: str = ""
    genres: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    page: int = 1

    @classmethod
    def of_request(cls) -> Self:
        return cls(
            inputs.text("q"),
            tuple(request.args.getlist("genre")),
            tuple(request.args.getlist("exclude")),
            inputs.number("page", default=1, least=1, most=MAX_OFFSET // HITS_PER_PAGE),
        )

    def link(self, endpoint: str = "web.search", **more: Any) -> str:
        return url_for(
            endpoint,
            **more,
            q=self.query or None,
            genre=self.genres,
            exclude=self.exclude,
            page=self.page if self.page > 1 else None,
        )

    def toggling_genre(self, name: str) -> Self:
        exclude = _without(self.exclude, name)
        return replace(self, genres=_toggled(self.genres, name), exclude=exclude, page=1)

    def toggling_exclusion(self, name: str) -> Self:
        genres = _without(self.genres, name)
        return replace(self, genres=genres, exclude=_toggled(self.exclude, name), page=1)

    def unfiltered(self) -> Self:
        return replace(self, genres=(), exclude=(), page=1)

    def searching(self, query: str) -> Self:
        return replace(self, query=query, page=1)

    def at_page(self, page: int) -> Self:
        return replace(self, page=page)


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


def _toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return _without(names, name) if name in names else (*names, name)
