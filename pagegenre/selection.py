"""Correlation-based feature selection (Hall, 1999) with best-first search.

Feature values are first cut into a few ranges, so that one matrix product judges every split.
"""

import heapq
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

_CANDIDATES = 600
_PATIENCE = 5
_MAX_CUTS = 16
_VALUES_PER_CUT = 40


@dataclass(frozen=True)
class Splits:
    """The tests "feature > threshold" worth trying on non-negative data.

    `bins[s, i]` is 1 where test s is the highest test on its feature that example i passes.
    """

    features: NDArray[np.intp]
    thresholds: NDArray[np.float32]
    bins: sparse.csr_array

    @classmethod
    def of(cls, X: sparse.csc_array) -> Self:
        """Put each feature's thresholds at zero and at quantiles of its other values."""
        features: list[int] = []
        thresholds: list[float] = []
        bin_of_value = []
        for feature in range(X.shape[1]):
            values = X.data[X.indptr[feature] : X.indptr[feature + 1]]
            count = min(len(values) // _VALUES_PER_CUT + 1, _MAX_CUTS)
            ranks = np.arange(1, count) * len(values) // count
            cuts = np.unique(np.append(np.sort(values)[ranks], [0]))
            bin_of_value.append(len(thresholds) + np.searchsorted(cuts, values) - 1)
            thresholds += cuts.tolist()
            features += [feature] * len(cuts)
        bins = sparse.csr_array(
            (np.ones(X.nnz), (np.concatenate(bin_of_value), X.indices)),
            shape=(len(features), X.shape[0]),
        )
        return cls(np.array(features), np.array(thresholds, dtype=np.float32), bins)

    def weight_passing(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Sum each column of `weights` over the examples that pass each test."""
        in_bin = self.bins @ weights
        running = np.cumsum(in_bin, axis=0)
        return running.take(self._last_of_feature, axis=0) - running + in_bin

    def passed_by(self, test: int) -> NDArray[np.bool_]:
        """Tell which examples pass one test."""
        end = self._last_of_feature[test] + 1
        passed = np.zeros(self.bins.shape[1], dtype=bool)
        passed[self.bins.indices[self.bins.indptr[test] : self.bins.indptr[end]]] = True
        return passed

    @cached_property
    def _last_of_feature(self) -> NDArray[np.intp]:
        return np.searchsorted(self.features, self.features, side="right") - 1


def symmetrical_uncertainty(
    both: ArrayLike, first: ArrayLike, second: ArrayLike
) -> NDArray[np.float64]:
    """Correlate two yes-or-no variables, from 0 to 1, given how often each and both are yes."""
    both, first, second = map(np.asarray, (both, first, second))
    cells = (both, first - both, second - both, 1 - first - second + both)
    joint = sum(entr(np.maximum(cell, 0)) for cell in cells)
    apart = sum(entr(np.maximum(p, 0)) for p in (first, 1 - first, second, 1 - second))
    return 2 * (apart - joint) / np.maximum(apart, 1e-12)


def most_relevant(
    splits: Splits, labels: NDArray[np.bool_], limit: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the best test on each of the features that best tell the label, and their scores."""
    shares = np.column_stack([labels, np.ones(len(labels))]) / len(labels)
    both, passing = splits.weight_passing(shares).T
    relevance = symmetrical_uncertainty(both, passing, labels.mean())
    order = np.argsort(-relevance, kind="stable")
    _, first_of_feature = np.unique(splits.features[order], return_index=True)
    tests = order[np.sort(first_of_feature)[:limit]]
    return tests, relevance[tests]


def select_features(splits: Splits, labels: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Choose features that correlate with the label and little with each other.

    Each feature is judged by its best test. As in Weka, the search is followed by adding each
    feature that tells more about the label than about any feature already chosen.
    """
    tests, relevance = most_relevant(splits, labels, _CANDIDATES)
    passed = np.array([splits.passed_by(test) for test in tests], dtype=np.float32)
    together = (passed @ passed.T).astype(float) / len(labels)
    rates = together.diagonal()
    redundancy = symmetrical_uncertainty(together, rates[:, None], rates)
    chosen = best_first(relevance, redundancy)
    for candidate, score in enumerate(relevance):
        if candidate not in chosen and score > redundancy[candidate, chosen].max():
            chosen.append(candidate)
    return np.sort(splits.features[tests[chosen]])


def best_first(relevance: NDArray[np.float64], redundancy: NDArray[np.float64]) -> list[int]:
    """Grow the most promising subset until five in a row bring no better merit.

    The merit of k features is Σ relevance / √(k + 2 Σ redundancy of each pair).
    """
    best: tuple[int, ...] = ()
    best_merit, stale = -1.0, 0
    frontier: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    seen = set()
    while frontier and stale < _PATIENCE:
        subset = list(heapq.heappop(frontier)[1])
        overlap = redundancy[subset].sum(axis=0)
        pairs = overlap[subset].sum() - redundancy[subset, subset].sum()
        merits = (relevance[subset].sum() + relevance) / np.sqrt(
            len(subset) + 1 + pairs + 2 * overlap
        )
        stale += 1
        # The search gives up before it could reach any but a subset's best few children.
        additions = [int(new) for new in np.argsort(-merits, kind="stable") if new not in subset]
        for addition in additions[: 2 * _PATIENCE]:
            child = tuple(sorted([*subset, addition]))
            if child not in seen:
                seen.add(child)
                heapq.heappush(frontier, (-merits[addition], child))
            if merits[addition] > best_merit + 1e-5:
                best_merit, best, stale = merits[addition], child, 0
    return list(best)
