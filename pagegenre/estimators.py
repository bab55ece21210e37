"""One yes-or-no classifier per genre, on one label or several, and the linear SVM that is one."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import expit, log_expit, softmax
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

# The logistic curve that fits an SVM's margins has a slope of about this.
_LOG_ODDS_PER_MARGIN = 4.0


class PerGenreClassifier(ClassifierMixin, BaseEstimator, ABC):
    """`y` is one label for each row, or a matrix of 0 and 1 with a column for each label."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        labels = np.asarray(y)
        check_consistent_length(X, labels)
        self.multilabel_ = labels.ndim == 2
        self.classes_ = np.arange(labels.shape[1]) if self.multilabel_ else np.unique(labels)
        membership = labels.astype(bool) if self.multilabel_ else labels[:, None] == self.classes_
        self._fit(self._checked(X, reset=True), membership)
        return self

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return each genre's log-odds against the rest, or of two classes the second's lead."""
        log_odds = self._scores(X)
        is_binary = not self.multilabel_ and len(self.classes_) == 2
        return log_odds[:, 1] - log_odds[:, 0] if is_binary else log_odds

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        log_odds = self._scores(X)
        return expit(log_odds) if self.multilabel_ else softmax(log_expit(log_odds), axis=1)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        log_odds = self._scores(X)
        if self.multilabel_:
            return (log_odds > 0).astype(int)
        return self.classes_[log_odds.argmax(axis=1)]

    @abstractmethod
    def _fit(self, X: sparse.csr_array, membership: NDArray[np.bool_]) -> None: ...

    @abstractmethod
    def _log_odds(self, X: sparse.csr_array) -> NDArray[np.float64]: ...

    def _scores(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self._log_odds(self._checked(X, reset=False))

    def _checked(self, X: ArrayLike, *, reset: bool) -> sparse.csr_array:
        checked = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=np.float32, ensure_non_negative=True
        )
        return sparse.csr_array(checked)


class MultiLabelSvm(PerGenreClassifier):
    """`C` is the cost of a violated margin. `coef_` has a column of weights for each genre."""

    def __init__(self, *, C: float = 0.1, random_state: int = 0) -> None:
        self.C = C
        self.random_state = random_state

    def _fit(self, X: sparse.csr_array, membership: NDArray[np.bool_]) -> None:
        known = np.ones_like(membership)
        self.coef_, self.intercept_ = fit_svms(X, membership, known, self.C, self.random_state)

    def _log_odds(self, X: sparse.csr_array) -> NDArray[np.float64]:
        return X @ self.coef_ + self.intercept_


def fit_svms(
    X: sparse.csr_array, labels: NDArray[np.bool_], known: NDArray[np.bool_], cost: float, seed: int
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Return weights and intercepts for log-odds. Each genre learns from its `known` labels."""
    X = X.astype(np.float64)
    X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
    svm = LinearSVC(C=cost, dual=True, tol=0.05, random_state=seed)
    weights = np.zeros((X.shape[1], labels.shape[1]), dtype=np.float32)
    # A genre that no example has, or that all have, keeps a constant score.
    intercepts = np.where(labels.all(axis=0), 1.0, -1.0)
    for genre in np.flatnonzero(labels.any(axis=0) & (known & ~labels).any(axis=0)):
        with config_context(assume_finite=True):
            svm.fit(X, labels[:, genre], sample_weight=known[:, genre].astype(float))
        weights[:, genre], intercepts[genre] = svm.coef_[0], svm.intercept_[0]
    return weights * np.float32(_LOG_ODDS_PER_MARGIN), intercepts * _LOG_ODDS_PER_MARGIN
