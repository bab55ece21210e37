"""One contract for every classifier."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from pagegenre.adaboost import MultiLabelAdaBoost, OpenSetCascade
from pagegenre.estimators import MultiLabelSvm
from pagegenre.page import parse_html
from pagegenre.vectorizer import PageVectorizer
from urlgenre.bayes import UrlBayes

LABELS = np.array(["apple", "berry", "cherry"] * 12)
MATRIX = (LABELS[:, None] == np.unique(LABELS)).astype(int)
URLS = [f"https://site{n}.example/{label}/{n}" for n, label in enumerate(LABELS)]
PAGES = [parse_html(f"<p>Page {n} on {label}.") for n, label in enumerate(LABELS)]

CLASSIFIERS = {
    "adaboost": (make_pipeline(PageVectorizer(), MultiLabelAdaBoost(n_estimators=20)), PAGES),
    "svm": (make_pipeline(PageVectorizer(valuation="weights"), MultiLabelSvm()), PAGES),
    "cascade": (make_pipeline(PageVectorizer(), OpenSetCascade(n_estimators=20)), PAGES),
    **{method: (UrlBayes(method=method), URLS) for method in ("laplace", "li", "lib")},
}

pytestmark = pytest.mark.parametrize(("classifier", "X"), CLASSIFIERS.values(), ids=CLASSIFIERS)


def test_learns_one_label(classifier, X):
    assert cross_val_score(classifier, X, LABELS, cv=3).min() == 1
    probabilities = clone(classifier).fit(X, LABELS).predict_proba(X)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities.argmax(axis=1) == MATRIX.argmax(axis=1)).all()


def test_learns_a_matrix_of_labels_even_with_an_empty_column(classifier, X):
    matrix = np.column_stack([MATRIX, np.zeros(len(MATRIX), dtype=int)])
    fitted = clone(classifier).fit(X, matrix)
    assert (fitted.predict(X) == matrix).all()
    assert ((fitted.predict_proba(X) > 0.5) == matrix).all()


def test_two_classes_can_be_scored_by_their_ranking(classifier, X):
    assert cross_val_score(classifier, X, LABELS == "apple", cv=3, scoring="roc_auc").min() == 1


def test_fitting_is_repeatable(classifier, X):
    first, second = (clone(classifier).fit(X, LABELS).predict_proba(X) for _ in range(2))
    assert (first == second).all()


def test_refuses_to_predict_unfitted_or_to_fit_mismatched_labels(classifier, X):
    with pytest.raises(NotFittedError):
        clone(classifier).predict(X)
    with pytest.raises(ValueError, match="inconsistent"):
        clone(classifier).fit(X, LABELS[1:])
