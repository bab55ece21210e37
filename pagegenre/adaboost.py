"""Vidulin et al.'s AdaBoost of decision trees, and Abramson and Aha's open-set cascade of it."""

from typing import Any, Literal

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from pagegenre.estimators import PerGenreClassifier
from pagegenre.selection import Splits, most_relevant, select_features
from pagegenre.trees import Trees

# Each node counts as holding this many more examples of each class, which tempers small leaves.
_SMOOTHING_EXAMPLES = 10

_Tree = tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.float64]]


class MultiLabelAdaBoost(PerGenreClassifier):
    """AdaBoost with confidence-rated leaves (Schapire and Singer, 1999) on non-negative features.

    selection: "cfs" for correlation-based selection, a number for that many of the features most
        correlated with the genre, or None for all features.
    n_estimators, max_depth: how many trees each genre has, and how deep they are.
    learning_rate: the share of its vote that each tree keeps.
    """

    def __init__(
        self,
        *,
        selection: Literal["cfs"] | int | None = "cfs",
        n_estimators: int = 200,
        max_depth: int = 2,
        learning_rate: float = 0.2,
        n_jobs: int | None = None,
    ) -> None:
        self.selection = selection
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.n_jobs = n_jobs

    def _fit(self, X: sparse.csr_array, membership: NDArray[np.bool_]) -> None:
        columns = X.tocsc()
        columns.eliminate_zeros()
        splits = Splits.of(columns)
        self.selected_ = [self._select(splits, labels) for labels in membership.T]
        genres = Parallel(self.n_jobs)(
            delayed(self._boost)(columns[:, selected], labels, selected)
            for selected, labels in zip(self.selected_, membership.T, strict=True)
        )
        features, thresholds, votes = map(np.array, zip(*genres, strict=True))
        self.model_ = Trees(features.astype(np.int32), thresholds, votes.astype(np.float32))

    def _log_odds(self, X: sparse.csr_array) -> NDArray[np.float64]:
        return np.array([self.model_.log_odds(row.toarray()) for row in X])

    def _select(self, splits: Splits, labels: NDArray[np.bool_]) -> NDArray[np.intp]:
        if self.selection is None:
            return np.unique(splits.features)
        if self.selection == "cfs":
            return select_features(splits, labels)
        return splits.features[most_relevant(splits, labels, self.selection)[0]]

    def _boost(
        self, X: sparse.csc_array, labels: NDArray[np.bool_], selected: NDArray[np.intp]
    ) -> _Tree:
        splits = Splits.of(X)
        signs = np.where(labels, 1, -1)
        prior = np.log((labels.sum() + 0.5) / ((~labels).sum() + 0.5))
        log_odds = np.full(len(labels), prior)
        tests, votes = [], []
        for _ in range(self.n_estimators):
            loss = -signs * log_odds / 2
            weights = np.exp(loss - loss.max())
            tree_tests, tree_votes, leaves = self._grow(splits, labels, weights / weights.sum())
            log_odds += tree_votes[leaves]
            tests.append(tree_tests)
            votes.append(tree_votes)
        votes[0] += prior
        return selected[splits.features[tests]], splits.thresholds[tests], np.array(votes)

    def _grow(
        self, splits: Splits, labels: NDArray[np.bool_], weights: NDArray[np.float64]
    ) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.intp]]:
        """Grow one tree level by level. Return its tests, its votes and each example's leaf."""
        smoothing = _SMOOTHING_EXAMPLES / len(labels)
        examples = np.arange(len(labels))
        node = np.zeros(len(labels), dtype=np.intp)
        tests, totals = [], []
        for depth in range(self.max_depth + 1):
            # Columns 2n and 2n + 1 hold the weights of node n's negative and positive examples.
            by_node = np.zeros((len(labels), 2 ** (depth + 1)))
            by_node[examples, 2 * node + labels] = weights
            totals.append(np.bincount(2 * node + labels, weights, by_node.shape[1]))
            if depth < self.max_depth:
                passing = splits.weight_passing(by_node)
                sides = np.array([passing, totals[-1] - passing]) + smoothing
                # Schapire and Singer's Z: the loss that is left once both sides have voted.
                best = np.sqrt(sides[..., ::2] * sides[..., 1::2]).sum(axis=0).argmin(axis=0)
                node = (
                    2 * node + np.array([splits.passed_by(test) for test in best])[node, examples]
                )
                tests.append(best)
        negative, positive = (np.concatenate(totals) + smoothing).reshape(-1, 2).T
        votes = self.learning_rate * np.log(positive / negative)
        return np.concatenate(tests), votes, node + 2**self.max_depth - 1


class OpenSetCascade(PerGenreClassifier):
    """One classifier per genre, each with its own feature selection and a balanced sample.

    Of those that accept a page, the most confident wins. If none does, `predict` gives None, or
    a row of zeros where `y` was a matrix.
    """

    def __init__(self, *, n_estimators: int = 100, random_state: int = 0) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        log_odds = self._scores(X)
        winners, accepted = log_odds.argmax(axis=1), log_odds.max(axis=1) > 0
        if self.multilabel_:
            return np.eye(len(self.classes_), dtype=int)[winners] * accepted[:, None]
        return np.where(accepted, self.classes_.astype(object)[winners], np.array(None))

    def _fit(self, X: sparse.csr_array, membership: NDArray[np.bool_]) -> None:
        rng = np.random.default_rng(self.random_state)
        self.estimators_ = []
        for labels in membership.T:
            sides = [np.flatnonzero(labels == side) for side in np.unique(labels)]
            rows = np.concatenate([rng.choice(side, -(-len(labels) // 2)) for side in sides])
            booster = MultiLabelAdaBoost(n_estimators=self.n_estimators)
            self.estimators_.append(booster.fit(X[rows], labels[rows, None]))

    def _log_odds(self, X: sparse.csr_array) -> NDArray[np.float64]:
        return np.hstack([booster.decision_function(X) for booster in self.estimators_])
