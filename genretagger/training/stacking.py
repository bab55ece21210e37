"""Fits stackers, and thresholds, on scores that the voters gave to cases they had not seen."""


import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from genretagger.evidence import Clue
from genretagger.model import Scores, Stacker
from genretagger.training.table import Table
from genretagger.training.voters import VOTERS

# From the best informed down. A record is tagged by the first that it has the clues for.
SITUATIONS: list[list[Clue]] = [
    ["text", "markup", "summary", "url"],
    ["text", "markup", "summary"],
    ["text", "summary", "url"],
    ["text", "summary"],
    ["markup", "url"],
    ["summary", "url"],
    ["markup"],
    ["summary"],
    ["url"],
]

_SHARED_PENALTY = 1.0
_OWN_PENALTY = 30.0
_RELATION_PENALTY = 300.0
_NEVER = -12.0
_FALSE_ALARM_RATE = 0.001


def fit_stackers(table: Table, votes: dict[str, Scores]) -> list[Stacker]:
    """`votes` holds each voter's scores by case and genre."""
    stackers = []
    for clues in SITUATIONS:
        voters = [name for name in votes if set(VOTERS[name].needs) <= set(clues)]
        if "adaboost" in voters:
            voters.remove("text adaboost")
        rows = table.having(clues) & (~table.of_kind("url") | table.url_only_genres.all())
        if voters and rows.any():
            inputs = np.stack([votes[name][rows] for name in voters], axis=1)
            stackers.append(_fit_stacker(clues, voters, inputs, table.labels[rows]))
    count = len(table.genres)
    rates = (table.labels.sum(axis=0) + 0.5) / (len(table.labels) + 1)
    priors = np.where(table.url_only_genres, _NEVER, np.log(rates / (1 - rates)))
    stackers.append(
        Stacker([], [], np.zeros((0, count, count), np.float32), priors, np.ones(count))
    )
    if "url svm" in votes and not table.url_only_genres.all():
        for genre in np.flatnonzero(table.url_only_genres):
            _add_url_only_genre(stackers, genre, table, votes["url svm"][:, genre])
    return stackers


def best_thresholds(scores: Scores, labels: NDArray[np.bool_]) -> Scores:
    """Return for each genre the score from which saying yes gives the best F1."""
    order = np.argsort(-scores, axis=0, kind="stable")
    ranked = np.take_along_axis(scores, order, axis=0)
    hits = np.take_along_axis(labels, order, axis=0).cumsum(axis=0)
    f1 = 2 * hits / (np.arange(1, len(scores) + 1)[:, None] + hits[-1])
    last, genres = f1.argmax(axis=0), np.arange(scores.shape[1])
    halfway = (ranked[last, genres] + ranked[np.minimum(last + 1, len(scores) - 1), genres]) / 2
    return np.where(hits[-1] > 0, halfway, np.inf)


def _fit_stacker(
    clues: list[Clue], voters: list[str], votes: NDArray[np.float64], labels: NDArray[np.bool_]
) -> Stacker:
    weights, intercepts = _fit_logistic(votes, labels)
    absent = ~labels.any(axis=0)
    weights[:, absent], weights[:, :, absent], intercepts[absent] = 0, 0, _NEVER
    return Stacker(clues, voters, weights.astype(np.float32), intercepts, np.full(len(absent), 0.4))


def _fit_logistic(
    votes: NDArray[np.float64], labels: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], Scores]:
    """Fit all genres at once, so that a rare one borrows its trust in each voter from the rest."""
    cases, voters, genres = votes.shape
    centre = votes.mean(axis=0)
    inputs = ((votes - centre) * labels.any(axis=0)).reshape(cases, -1)
    own = np.eye(genres)
    penalties = np.where(own, _OWN_PENALTY, _RELATION_PENALTY)

    def unpack(flat: Scores) -> tuple[Scores, Scores, NDArray[np.float64], NDArray[np.float64]]:
        shared, intercepts, rest = np.split(flat, [voters, voters + genres])
        departures = rest.reshape(voters, genres, genres)
        return shared, intercepts, departures, shared[:, None, None] * own + departures

    def loss_and_gradient(flat: Scores) -> tuple[float, Scores]:
        shared, intercepts, departures, weights = unpack(flat)
        log_odds = inputs @ weights.reshape(-1, genres) + intercepts
        loss = (np.logaddexp(0, log_odds) - labels * log_odds).sum()
        loss += (_SHARED_PENALTY * shared @ shared + (penalties * departures**2).sum()) / 2
        errors = expit(log_odds) - labels
        slopes = (inputs.T @ errors).reshape(weights.shape)
        shared_slopes = slopes.trace(axis1=1, axis2=2) + _SHARED_PENALTY * shared
        rest = slopes + penalties * departures
        return loss, np.concatenate([shared_slopes, errors.sum(axis=0), rest.ravel()])

    start = np.zeros(voters + genres + voters * genres**2)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 300})
    _, intercepts, _, weights = unpack(best.x)
    return weights, intercepts - np.tensordot(centre, weights, axes=2)


def _add_url_only_genre(stackers: list[Stacker], genre: int, table: Table, scores: Scores) -> None:
    """Let the URL alone decide a genre, at a score that one real page in a thousand reaches.

    A list's size says nothing of how common its genre is, so no probability can be fitted.
    """
    real = table.of_kind("page", "result") & table.having(["url"])
    if not real.any():
        return
    bar = max(np.quantile(scores[real], 1 - _FALSE_ALARM_RATE), 0)
    for stacker in stackers:
        if "url svm" in stacker.voters:
            stacker.weights[stacker.voters.index("url svm"), genre, genre] = 2
            stacker.intercepts[genre] = -2 * bar
            stacker.thresholds[genre] = 0.5
