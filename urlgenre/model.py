"""What naive Bayes learnt from URLs, and how it scores a new one."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from urlgenre.ngrams import LENGTHS, all_ngrams, ngrams, normalise

Method = Literal["laplace", "li", "lib"]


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
        rows = np.fromiter(chain.from_iterable(terms), np.intp)
        starts = np.fromiter(accumulate(map(len, terms[:-1]), initial=0), np.intp)
        sums = np.add.reduceat(self._weighted_frequencies.take(rows, axis=0), starts)
        return self.log_priors + np.log(sums).sum(axis=0)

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
        queue, kept = [top], set()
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
    def _weighted_frequencies(self) -> NDArray[np.float64]:
        if self.method == "laplace":
            return self.frequencies.astype(np.float64)
        by_length = dict(zip(LENGTHS, self.weights, strict=True))
        return self.frequencies * np.array([by_length[len(gram)] for gram in self.grams])[:, None]
