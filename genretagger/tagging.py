"""What Genresift says about one page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

Basis = Literal["page", "result", "url", "correction"]


@dataclass(frozen=True)
class Tagging:
    """`genres` is the verdict, likeliest first; `votes` is what each paper's classifier says."""

    id: str | int | None
    url: str | None
    genres: list[str]
    scores: dict[str, float]
    votes: dict[str, list[str] | None]
    basis: Basis

    def corrected(self, genres: Sequence[str]) -> Self:
        """Return this tagging overruled by the user, who is certain. The votes stay."""
        scores = dict.fromkeys(self.scores, 0.0) | dict.fromkeys(genres, 1.0)
        return replace(self, genres=list(genres), scores=scores, basis="correction")

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))
