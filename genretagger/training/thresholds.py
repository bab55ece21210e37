"""The scores from which a voter says yes."""

import numpy as np
from numpy.typing import NDArray

from genretagger.model import Scores
from genretagger.training.table import Table

_FALSE_ALARM_RATE = 0.001


def vote_thresholds(table: Table, scores: Scores, rows: NDArray[np.bool_]) -> Scores:
    """Set a threshold for each genre, on the out-of-fold scores of the cases in `rows`."""
    thresholds = best_f1_thresholds(
        scores[rows & table.trusted], table.labels[rows & table.trusted]
    )
    for genre in np.flatnonzero(table.listed_only & table.labels[rows].any(axis=0)):
        thresholds[genre] = false_alarm_bar(table, scores[:, genre])
    return thresholds


def best_f1_thresholds(scores: Scores, labels: NDArray[np.bool_]) -> Scores:
    """Return for each genre the score from which saying yes gives the best F1."""
    if not len(scores):
        return np.full(scores.shape[1], np.inf)
    order = np.argsort(-scores, axis=0, kind="stable")
    ranked = np.take_along_axis(scores, order, axis=0)
    hits = np.take_along_axis(labels, order, axis=0).cumsum(axis=0)
    f1 = 2 * hits / (np.arange(1, len(scores) + 1)[:, None] + hits[-1])
    last, genres = f1.argmax(axis=0), np.arange(scores.shape[1])
    halfway = (ranked[last, genres] + ranked[np.minimum(last + 1, len(scores) - 1), genres]) / 2
    return np.where(hits[-1] > 0, halfway, np.inf)


def false_alarm_bar(table: Table, scores: Scores) -> float:
    """Return the score that one real URL in a thousand passes.

    This is for a genre that only lists have: a list's length says nothing of how common it is.
    """
    real = scores[table.trusted & table.having(["url"])]
    return float(np.quantile(real, 1 - _FALSE_ALARM_RATE)) + 1e-6 if len(real) else 0.0
