"""Character n-grams of URLs: what naive Bayes learnt from them, and how it scores a URL."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Method = Literal["laplace", "li", "lib"]

LENGTHS = (4, 3, 2)

_MAX_URL_CHARS = 500
# The scheme and "www" tell a page's age, not its genre.
_PREFIX = re.compile(r"^(?:[a-z][a-z0-9+.-]*://)?(?:www\.)?")


def normalise(url: str) -> str:
    return _PREFIX.sub("", url.strip().lower()[:_MAX_URL_CHARS])


def ngrams(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]


def all_ngrams(url: str) -> list[str]:
    text = normalise(url)
    return [gram for length in LENGTHS for gram in ngrams(text, length)]


@dataclass(frozen=True)
class NgramModel:
    """`frequencies[g, j]` is F_j(gram g); `weights` are λ for lengths 4, 3 and 2."""

    method: Method
    grams: list[str]
    weights: list[float]
    frequencies: NDArray[np.float32]
    log_priors: NDArray[np.float64]

    def log_joint(self, url: str) -> NDArray[np.float64]:
        """Return log Pr(j) + Σ log P(n-gram | j) for each class j.

        Algorithm 1 normalises after each 4-gram to avoid underflow. Adding logarithms gives the
        same probabilities.
        """
        terms = self._terms(url)
        if not terms:
            return self.log_priors
        rows = list(zip_longest(*terms, fillvalue=-1))
        sums = self._weighted_frequencies.take(rows, axis=0).sum(axis=0)
        return self.log_priors + np.log(sums).sum(axis=0, dtype=np.float64)

    def log_odds(self, url: str) -> NDArray[np.float64]:
        """Score a model of several labels, whose classes are all the labels, then their rests."""
        label, rest = self.log_joint(url).reshape(2, -1)
        return label - rest

    def _terms(self, url: str) -> list[list[int]]:
        """Return, for each factor of the product, the rows of the grams that it sums."""
        if self.method == "laplace":
            return [[self._rows[gram]] for gram in all_ngrams(url) if gram in self._rows]
        decompose = self._backed_off if self.method == "lib" else self._interpolated
        return list(filter(None, map(decompose, ngrams(normalise(url), max(LENGTHS)))))

    def _interpolated(self, top: str) -> list[int]:
        """Equation 1: the gram and all its parts, each where it is a feature."""
        grams = (gram for length in LENGTHS for gram in ngrams(top, length))
        return [self._rows[gram] for gram in grams if gram in self._rows]

    def _backed_off(self, top: str) -> list[int]:
        """Algorithm 1: a gram is broken into its two parts only if it is not a feature."""
        if top in self._rows:
            return [self._rows[top]]
        queue, kept = [top[:-1], top[1:]], set()
        for gram in queue:
            if (row := self._rows.get(gram)) is not None:
                kept.add(row)
            elif len(gram) > LENGTHS[-1]:
                queue += (gram[:-1], gram[1:])
        return sorted(kept)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {gram: row for row, gram in enumerate(self.grams)}

    @cached_property
    def _weighted_frequencies(self) -> NDArray[np.float32]:
        """A last row of noughts fills out the shorter sums."""
        by_length = dict(zip(LENGTHS, self.weights, strict=True))
        weights = [1 if self.method == "laplace" else by_length[len(gram)] for gram in self.grams]
        return np.pad(self.frequencies * np.array(weights, np.float32)[:, None], [(0, 1), (0, 0)])
