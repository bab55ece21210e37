"""Genre from the URL alone: Abramson and Aha's Tables 1 and 4 to 6, and Figure 3."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC

from genrebase.errors import UserError
from genresift.evaluation.charts import Chart, line_chart
from genresift.evaluation.learners import PAPER_FEATURES
from genresift.evaluation.metrics import (
    Split,
    mcnemar,
    pages_of,
    sample_note,
    strata,
    stratified_folds,
    subsample,
    with_pages,
)
from genresift.evaluation.report import Row, Section, figures
from genretagger.training.examples import Example
from genretagger.training.progress import Track
from pagegenre.page import Page
from pagegenre.vectorizer import PageVectorizer
from urlgenre.bayes import UrlBayes, count_ngrams, estimate_weights, most_common_ngrams
from urlgenre.model import LENGTHS

Strings = NDArray[Any]

_FOLDS = 10
_PAPER_GRAMS = 1_000
_CURVE_SHARES = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
_LIB, _RBF = "NB LIB", "SVM RBF"


def evaluate_urls(
    given: Sequence[Example], others: Sequence[Example], *, limit: int, jobs: int, track: Track
) -> tuple[list[Section], Chart]:
    """Return the tables and the learning curve. `others` lend their n-grams, if there are any."""
    examples = subsample([example for example in given if example.record.url], limit)
    urls = np.array([example.record.url for example in examples], dtype=object)
    labels = strata(examples)
    folds = stratified_folds(labels, _FOLDS)

    def compare(
        key: str, title: str, task: Any, *inputs: Any
    ) -> tuple[Section, dict[str, Strings]]:
        results = Parallel(jobs, return_as="generator")(
            delayed(task)(*inputs, labels, fold) for fold in folds
        )
        by_fold = list(track(results, total=_FOLDS, description=title))
        predicted = {name: _joined(folds, [fold[name] for fold in by_fold]) for name in by_fold[0]}
        return Section(key, title, _weighted_f1(labels, folds, predicted)), predicted

    weights = estimate_weights(list(urls), labels[:, None] == np.unique(labels))
    lambdas = {f"λ for {n}-grams": weight for n, weight in zip(LENGTHS, weights, strict=True)}
    note = f"{sample_note(len(examples), len(given))} Each has the rarest of its genres."
    from_urls, predicted = compare("urls", "From URLs, 10-fold (Table 4)", _from_urls, urls, None)
    sections = [figures("weights", "Information gain (Table 1)", lambdas, note), from_urls]
    if others:
        grams = most_common_ngrams((other.record.url or "" for other in others), _PAPER_GRAMS)
        title = "From URLs, with the other corpus's n-grams (Table 4)"
        sections.append(compare("carried", title, _from_urls, urls, grams)[0])
    if len(with_pages(examples)) == len(examples):
        title = "From pages, without their URLs (Table 5)"
        sections.append(compare("pages", title, _from_pages, pages_of(examples))[0])
    sections.append(Section("genres", "By genre (Table 6)", _by_genre(labels, predicted)))
    curve = _learning_curve(urls, labels, folds)
    sections.append(Section("curve", "LIB's learning curve (Figure 3)", curve))
    errors = {name: [row[name] for row in curve] for name in ("training error", "test error")}
    sizes = [row["URLs"] for row in curve]
    return sections, line_chart("LIB's learning curve", "training URLs", sizes, errors)


def _from_urls(
    urls: Strings, carried: list[str] | None, labels: Strings, split: Split
) -> dict[str, Strings]:
    train, test = split
    grams = carried or most_common_ngrams(urls[train], _PAPER_GRAMS)
    counts = count_ngrams(list(urls), grams)
    if not counts[train].nnz:
        raise UserError("None of the n-grams occurs in these URLs.")
    contenders = {
        "random": (DummyClassifier(strategy="stratified", random_state=0), counts),
        "NB Laplace": (UrlBayes(method="laplace", grams=grams), urls),
        "NB LI": (UrlBayes(method="li", grams=grams), urls),
        _LIB: (UrlBayes(method="lib", grams=grams), urls),
        "NB Gaussian": (GaussianNB(var_smoothing=0.01), counts.toarray()),
        _RBF: (SVC(kernel="rbf"), counts),
        "SVM linear": (SVC(kernel="linear"), counts),
    }
    return {
        name: learner.fit(X[train], labels[train]).predict(X[test])
        for name, (learner, X) in contenders.items()
    }


def _from_pages(pages: list[Page], labels: Strings, split: Split) -> dict[str, Strings]:
    train, test = split
    vectorizer = PageVectorizer(sources=("text", "wording", "markup"), max_shares=PAPER_FEATURES)
    X = vectorizer.fit([pages[row] for row in train]).transform(pages).toarray()
    X = MaxAbsScaler().fit(X[train]).transform(X)
    return {
        name: learner.fit(X[train], labels[train]).predict(X[test])
        for name, learner in (("NB Gaussian", GaussianNB(var_smoothing=0.01)), (_RBF, SVC()))
    }


def _joined(folds: list[Split], answers: list[Strings]) -> Strings:
    return np.concatenate(answers)[np.argsort(np.concatenate([test for _, test in folds]))]


def _weighted_f1(labels: Strings, folds: list[Split], predicted: dict[str, Strings]) -> list[Row]:
    rows = []
    for name, answers in predicted.items():
        f1 = [f1_score(labels[test], answers[test], average="weighted") for _, test in folds]
        row = {"classifier": name, "weighted F1": np.mean(f1), "±": np.std(f1, ddof=1)}
        if _LIB in predicted and name != _LIB:
            row["McNemar p against LIB"] = mcnemar(answers == labels, predicted[_LIB] == labels)
        rows.append(row)
    return rows


def _by_genre(labels: Strings, predicted: dict[str, Strings]) -> list[Row]:
    genres, counts = np.unique(labels, return_counts=True)
    columns = {"genre": genres.tolist(), "share": counts / len(labels)}
    for name in (_LIB, _RBF):
        precision, recall, *_ = precision_recall_fscore_support(
            labels, predicted[name], average=None, zero_division=0
        )
        columns |= {f"{name} precision": precision, f"{name} recall": recall}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _learning_curve(urls: Strings, labels: Strings, folds: list[Split]) -> list[Row]:
    rng = np.random.default_rng(0)
    rows = []
    for share in _CURVE_SHARES:
        errors = []
        for train, test in folds:
            part = rng.permutation(train)[: round(share * len(train))]
            lib = UrlBayes().fit(urls[part], labels[part])
            errors.append([1 - lib.score(urls[some], labels[some]) for some in (part[:500], test)])
        on_training, on_test = np.mean(errors, axis=0)
        rows.append({"URLs": len(part), "training error": on_training, "test error": on_test})
    return rows
