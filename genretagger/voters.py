"""The classifiers that vote on a record's features, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from genretagger.evidence import Evidence, View
from pagegenre.trees import Trees
from pagegenre.vocabulary import Vector, Vocabulary
from urlgenre.model import NgramModel

Scores = NDArray[np.float64]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Encoded:
    """A record in the form that the voters read."""

    url: str | None
    vectors: dict[View, Vector]


@dataclass(frozen=True)
class LinearVoter:
    """A linear model whose weights are stored as bytes, with one scale for each genre.

    `weights` has a row for each of `columns`, the only ones that it reads.
    """

    view: View
    columns: NDArray[np.int32]
    weights: NDArray[np.int8]
    scales: NDArray[np.float64]
    intercepts: NDArray[np.float64]

    @classmethod
    def of(cls, view: View, weights: NDArray[np.float32], intercepts: Scores) -> Self:
        scales = np.maximum(np.abs(weights).max(axis=0, initial=0), 1e-9) / 127
        rounded = np.round(weights / scales).astype(np.int8)
        columns = np.flatnonzero(rounded.any(axis=1)).astype(np.int32)
        return cls(view, columns, rounded[columns], scales, intercepts)

    def score(self, record: Encoded) -> Scores:
        _, values, weights = self.terms(record)
        # Not a matrix product, whose threads would round differently from machine to machine.
        return np.einsum("c,cg", values, weights) * self.scales + self.intercepts

    def terms(self, record: Encoded) -> tuple[NDArray[np.intp], Floats, Floats]:
        """Return the places in a record's vector that it reads, their values and their weights."""
        vector = record.vectors[self.view]
        rows = self._place_of.take(vector.columns, mode="clip")
        [read] = (rows >= 0).nonzero()
        weights = self.weights.take(rows.take(read), axis=0).astype(np.float32)
        return read, vector.weights.take(read), weights

    @cached_property
    def _place_of(self) -> NDArray[np.int32]:
        return _places(self.columns)


@dataclass(frozen=True)
class BoostedVoter:
    """AdaBoost. Alone, it says the genres whose scores reach `thresholds`."""

    view: View
    trees: Trees
    columns: NDArray[np.int32]
    thresholds: Scores

    def score(self, record: Encoded) -> Scores:
        return self.trees.log_odds(self.values(record))

    def values(self, record: Encoded) -> NDArray[np.float32]:
        """Return the record's shares in `columns`, the only ones that the trees test."""
        vector, values = record.vectors[self.view], np.zeros(len(self.columns) + 1, np.float32)
        values[self._place_of.take(vector.columns, mode="clip")] = vector.shares
        return values[:-1]

    @cached_property
    def _place_of(self) -> NDArray[np.int32]:
        return _places(self.columns)


@dataclass(frozen=True)
class LibVoter:
    """LIB. Alone, it says the genres whose scores reach `thresholds`."""

    ngrams: NgramModel
    thresholds: Scores

    def score(self, record: Encoded) -> Scores:
        url = record.url or ""
        # Overlapping n-grams repeat their evidence, so raw odds grow too fast with length.
        return self.ngrams.log_odds(url) / np.sqrt(min(len(url), 500) + 1)


Voter = LinearVoter | BoostedVoter | LibVoter


def encode(batch: Sequence[Evidence], vocabularies: dict[View, Vocabulary]) -> list[Encoded]:
    records = [Encoded(evidence.url, {}) for evidence in batch]
    for view, vocabulary in vocabularies.items():
        places = [place for place, evidence in enumerate(batch) if view in evidence.views]
        vectors = vocabulary.encode([batch[place].views[view] for place in places])
        for place, vector in zip(places, vectors, strict=True):
            records[place].vectors[view] = vector
    return records


def _places(columns: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return each column's place among these, or -1. The last entry stands for all later ones."""
    places = np.full(columns.max(initial=0) + 2, -1, np.int32)
    places[columns] = np.arange(len(columns))
    return places
