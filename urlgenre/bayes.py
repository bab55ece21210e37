"""Naive Bayes on the n-grams of URLs, as a scikit-learn classifier."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import mutual_info_score
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from urlgenre.model import LENGTHS, Method, NgramModel, all_ngrams, ngrams, normalise

PAPER_WEIGHTS = (0.56, 0.33, 0.11)
REDUNDANCY_MARGIN = 0.05


class UrlBayes(ClassifierMixin, BaseEstimator):
    """Abramson and Aha's classifier. `X` is a list of URLs.

    `y` is one label for each URL, or a matrix of 0 and 1 with a column for each label, which is
    then judged against the rest.

    method: "lib" (Algorithm 1), "li" (Equation 1) or "laplace" (multinomial naive Bayes).
    max_grams: how many of the commonest n-grams serve as features.
    grams: the features, if they are to come from another corpus instead.
    weights: λ for lengths 4, 3 and 2, or "estimate" to learn them by information gain.
    alpha: the count added to each gram in each class, so that no frequency is zero.
    """

    def __init__(
        self,
        *,
        method: Method = "lib",
        max_grams: int = 1_000,
        grams: Sequence[str] | None = None,
        weights: Sequence[float] | Literal["estimate"] = PAPER_WEIGHTS,
        alpha: float = 1.0,
    ) -> None:
        self.method = method
        self.max_grams = max_grams
        self.grams = grams
        self.weights = weights
        self.alpha = alpha

    def fit(self, X: Sequence[str], y: ArrayLike) -> Self:
        if self.method not in get_args(Method):
            raise ValueError(f"method must be one of {get_args(Method)}, not {self.method!r}")
        labels = np.asarray(y)
        check_consistent_length(X, labels)
        self.multilabel_ = labels.ndim == 2
        self.classes_ = np.arange(labels.shape[1]) if self.multilabel_ else np.unique(labels)
        membership = labels.astype(bool) if self.multilabel_ else labels[:, None] == self.classes_
        weights = estimate_weights(X, membership) if self.weights == "estimate" else self.weights
        if self.multilabel_:
            membership = np.hstack([membership, ~membership])

        grams = list(self.grams or most_common_ngrams(X, self.max_grams))
        counts = count_ngrams(X, grams).T @ membership.astype(float) + self.alpha
        # A label with no example gets a prior next to nothing, where zero has no logarithm.
        priors = np.maximum(membership.mean(axis=0), 1e-300)
        self.model_ = NgramModel(
            method=self.method,
            grams=grams,
            weights=list(map(float, weights)),
            frequencies=(counts / counts.sum(axis=0)).astype(np.float32),
            log_priors=np.log(priors),
        )
        return self

    def predict_proba(self, X: Sequence[str]) -> NDArray[np.float64]:
        check_is_fitted(self)
        if self.multilabel_:
            return expit([self.model_.log_odds(url) for url in X])
        return softmax([self.model_.log_joint(url) for url in X], axis=1)

    def predict(self, X: Sequence[str]) -> NDArray[Any]:
        probabilities = self.predict_proba(X)
        if self.multilabel_:
            return (probabilities > 0.5).astype(int)
        return self.classes_[probabilities.argmax(axis=1)]


def most_common_ngrams(urls: Iterable[str], limit: int) -> list[str]:
    """Return the commonest 2-, 3- and 4-grams, leaving out those that a longer one implies.

    A gram is kept only if it is at least 5% more common than each gram that contains it.
    """
    counts = Counter(gram for url in urls for gram in all_ngrams(url))
    redundant = {
        part
        for gram, count in counts.items()
        for part in (gram[:-1], gram[1:])
        if counts[part] < count * (1 + REDUNDANCY_MARGIN)
    }
    return sorted(counts.keys() - redundant, key=lambda gram: (-counts[gram], gram))[:limit]


def count_ngrams(urls: Sequence[str], grams: Sequence[str]) -> sparse.csr_array:
    """Return how often each of `grams` occurs in each URL."""
    columns = {gram: column for column, gram in enumerate(grams)}
    found = [[columns[gram] for gram in all_ngrams(url) if gram in columns] for url in urls]
    rows = np.repeat(np.arange(len(urls), dtype=np.int32), [len(row) for row in found])
    indices = np.array([column for row in found for column in row], dtype=np.int32)
    return sparse.csr_array((np.ones(len(rows)), (rows, indices)), shape=(len(urls), len(grams)))


def estimate_weights(urls: Sequence[str], membership: NDArray[np.bool_]) -> list[float]:
    """Weigh each length by its information gain about the class, normalised to sum to one.

    The gain is taken over a table with a row for each 4-gram of each URL, each of its parts of
    that length, and each class of the URL.
    """
    tops = [ngrams(normalise(url), max(LENGTHS)) for url in urls]
    gains = np.array([_information_gain(tops, length, membership) for length in LENGTHS])
    # A weight of zero would zero the product wherever only that length is a feature.
    gains = np.maximum(gains, 1e-9)
    return (gains / gains.sum()).tolist()


def _information_gain(tops: list[list[str]], length: int, membership: NDArray[np.bool_]) -> float:
    ids: dict[str, int] = {}
    cells = [
        (ids.setdefault(gram, len(ids)), url)
        for url, grams in enumerate(tops)
        for top in grams
        for gram in ngrams(top, length)
    ]
    if not cells:
        return 0.0
    counts = sparse.coo_array((np.ones(len(cells)), np.transpose(cells)), (len(ids), len(tops)))
    return mutual_info_score(None, None, contingency=counts @ membership.astype(float))
