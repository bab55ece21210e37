"""What a search answers with, and a saved page to read."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from genretagger.tagging import Tagging
from index.entries import Details


@dataclass(frozen=True)
class Snippet:
    """Plain text, and the (start, end) offsets in it of the words that were searched for."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()

    def pieces(self) -> list[tuple[str, bool]]:
        """Return the text in runs, each with whether it is highlighted."""
        edges = [0, *(edge for span in self.highlights for edge in span), len(self.text)]
        runs = [(self.text[edges[i] : edges[i + 1]], i % 2 == 1) for i in range(len(edges) - 1)]
        return [run for run in runs if run[0]]


@dataclass(frozen=True)
class QuotedCopy:
    """A copy that has searched words which the shown one lacks, and whether it is the earlier."""

    id: int
    captured: str
    earlier: bool


@dataclass(frozen=True)
class Hit:
    """A page that a search found.

    `key` names it to the library wherever a URL does, even if it has none. `missing` is the query's
    words that it lacks, and `note` the part of the user's note that is worth showing. `also_at` is
    the keys of its duplicates. The snippet is from `copy`, where that is not the one shown.
    """

    key: str
    site: str | None
    also_at: tuple[str, ...]
    title: str
    snippet: Snippet
    copy: QuotedCopy | None
    tagging: Tagging
    score: float
    details: Details
    note: Snippet
    missing: tuple[str, ...]
    has_copy: bool
    dead: bool

    def to_json(self) -> dict[str, Any]:
        return self.tagging.to_json() | {
            "title": self.title,
            "snippet": self.snippet.text,
            "highlights": [list(span) for span in self.snippet.highlights],
            "missing": list(self.missing),
            "also_at": list(self.also_at),
            "copy": self.copy and dict(vars(self.copy)),
            **self.details.to_json(),
            "dead": self.dead,
        }


@dataclass(frozen=True)
class Results:
    """One page of hits. Each count is the `total` of the search that it stands for."""

    total: int
    hits: list[Hit]
    complete_total: int
    """The hits with `match="all"`."""
    any_total: int
    """The hits with `match="any"`."""
    facets: dict[str, int]
    """The hits with each genre chosen alone, largest first."""
    unfiltered_total: int
    """The hits with no genre chosen or excluded."""
    unfiltered_complete_total: int
    """Those of them that have every word."""
    relaxed: bool
    genres: tuple[str, ...]
    exclude: tuple[str, ...]
    """With `genres`, the filter that was asked for, the query's own `genre:` terms included."""
    suggestion: str | None
    """The whole query, respelled."""
    respelled: bool
    """Whether the suggestion has been searched for already."""

    @property
    def partial(self) -> bool:
        """Whether some hit lacks a word."""
        return self.total > self.complete_total

    def to_json(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "hits": [hit.to_json() for hit in self.hits],
            "partial": self.partial,
            "complete_total": self.complete_total,
            "any_total": self.any_total,
            "facets": self.facets,
            "relaxed": self.relaxed,
            "suggestion": self.suggestion,
            "respelled": self.respelled,
        }


@dataclass(frozen=True)
class SavedCopy:
    """One capture of a stored page. It is `hollow` if it is an empty shell or a sign-in wall."""

    id: int
    captured: str
    shown: bool
    hollow: bool


@dataclass(frozen=True)
class Overview:
    """How many pages have each of the user's tags, largest first, and each month, latest first."""

    tags: dict[str, int]
    months: dict[date, int]


@dataclass(frozen=True)
class SavedPage:
    """A stored page to read. `text` is all its visible text, and empty for a bookmark.

    `duplicates` are the keys of the pages that make one hit with it, and `former_keys` the
    addresses that an earlier release merged into it.
    """

    key: str
    site: str | None
    duplicates: list[str]
    former_keys: list[str]
    title: str
    main_text: str
    text: str
    tagging: Tagging
    details: Details
    has_copy: bool
    dead: bool
    copies: list[SavedCopy]

    def to_json(self) -> dict[str, Any]:
        page = {
            "title": self.title,
            "main_text": self.main_text if self.has_copy else "",
            "text": self.text,
            "dead": self.dead,
            "also_at": self.duplicates + self.former_keys,
            "copies": [dict(vars(copy)) for copy in self.copies],
        }
        return self.tagging.to_json() | page | self.details.to_json()
