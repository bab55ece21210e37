"""Pages as the sparse matrices that the learners take, and a scikit-learn step that makes them."""

from collections.abc import Collection, Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pagegenre.features.groups import GROUPS, SOURCES, Source
from pagegenre.page import Page
from pagegenre.vocabulary import Vector, Vocabulary

Valuation = Literal["shares", "weights"]

# Too many and too rare for trees, which test one feature at a time.
_NOT_FOR_TREES = ("word pair", "URL gram", "host gram", "link target", "title gram", "opening gram")
MAX_TREE_COLUMNS = 25_000


class PageVectorizer(TransformerMixin, BaseEstimator):
    """Learns a vocabulary from a list of pages.

    valuation: "shares" for `MultiLabelAdaBoost`, "weights" for `MultiLabelSvm`.
    sources: the parts of a page to read.
    max_shares: with "shares", how many of the commonest features to keep.
    """

    def __init__(
        self,
        *,
        valuation: Valuation = "shares",
        sources: Sequence[Source] = SOURCES,
        max_shares: int = MAX_TREE_COLUMNS,
    ) -> None:
        self.valuation = valuation
        self.sources = sources
        self.max_shares = max_shares

    def fit(self, X: Sequence[Page], y: object = None) -> Self:
        self.vocabulary_ = Vocabulary.learn(X, np.arange(len(X)))
        if self.valuation == "shares":
            shares = self._all_columns(X)
            self.columns_ = tree_columns(self.vocabulary_, shares, self.sources, self.max_shares)
        else:
            self.columns_ = np.flatnonzero(self.vocabulary_.columns_from(self.sources))
        return self

    def transform(self, X: Sequence[Page]) -> sparse.csr_array:
        check_is_fitted(self)
        return self._all_columns(X)[:, self.columns_]

    def _all_columns(self, pages: Sequence[Page]) -> sparse.csr_array:
        return matrix_of(self.vocabulary_.encode(pages), self.valuation, len(self.vocabulary_))


def matrix_of(rows: Sequence[Vector], valuation: Valuation, width: int) -> sparse.csr_array:
    values = np.concatenate([getattr(row, valuation) for row in rows])
    columns = np.concatenate([row.columns for row in rows])
    ends = np.cumsum([0] + [len(row.columns) for row in rows], dtype=np.int32)
    return sparse.csr_array((values, columns, ends), shape=(len(rows), width))


def tree_columns(
    vocabulary: Vocabulary,
    shares: sparse.csr_array,
    sources: Collection[Source],
    limit: int = MAX_TREE_COLUMNS,
) -> NDArray[np.intp]:
    """Return the commonest columns that suit trees, in order."""
    suited = np.array([name not in _NOT_FOR_TREES for name in GROUPS])[vocabulary.group_of]
    pages = (shares > 0).sum(axis=0) * (suited & vocabulary.columns_from(sources))
    commonest = np.argsort(-pages, kind="stable")[: min(np.count_nonzero(pages), limit)]
    return np.sort(commonest)
