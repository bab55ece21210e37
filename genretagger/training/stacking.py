"""Fits stackers on the scores that the voters gave to cases they had not seen."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from genretagger.evidence import Clue
from genretagger.model import Scores, Stacker
from genretagger.training.table import Table
from genretagger.training.thresholds import false_alarm_bar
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

_CANDIDATE_THRESHOLDS = (0.5, 0.45, 0.4, 0.35, 0.3)  # Among equals, the strictest wins.
_NEVER = -12.0
# How far the fit is expected to move each kind of parameter: its prior's standard deviation.
_SHARED_SPREAD, _OWN_SPREAD, _SET_SPREAD, _INTERCEPT_SPREAD = 0.3, 0.1, 1.0, 3.0


def fit_stackers(table: Table, votes: dict[str, Scores]) -> list[Stacker]:
    """`votes` holds each voter's scores by case and genre."""
    stackers = []
    for clues in SITUATIONS:
        voters = [name for name in votes if set(VOTERS[name].needs) <= set(clues)]
        if "adaboost" in voters:
            voters.remove("text adaboost")
        rows = table.having(clues) & (table.trusted | table.of_kind("variation"))
        if voters and rows.any():
            inputs = np.stack([votes[name][rows] for name in voters], axis=1)
            stackers.append(_fit_stacker(clues, voters, inputs, table.labels[rows]))
    for genre in np.flatnonzero(table.listed_only).tolist():
        _add_listed_genre(stackers, genre, table, votes)
    return [*stackers, _clueless_stacker(table.labels[table.trusted])]


def _fit_stacker(
    clues: list[Clue], voters: list[str], votes: NDArray[np.float64], labels: NDArray[np.bool_]
) -> Stacker:
    """Maximise the likelihood of each case's whole set of genres.

    A voter has one weight that all genres share, and a genre departs from it only as far as its
    own examples warrant, so a rare genre borrows its trust in each voter from the rest.
    """
    cases, _, genres = votes.shape
    present = labels.any(axis=0)
    singles = np.eye(genres + 1, genres, dtype=bool) & present
    sets, set_of = np.unique(np.vstack([labels, singles]), axis=0, return_inverse=True)
    truth = (np.arange(cases), set_of[:cases])
    frequencies = np.log(np.bincount(truth[1], minlength=len(sets)) + 0.5)
    centre = votes.mean(axis=0)
    inputs, members = (votes - centre).astype(np.float32), sets.astype(np.float32)
    sizes = [len(voters), len(voters) * genres, genres, len(sets)]
    spreads = np.repeat([_SHARED_SPREAD, _OWN_SPREAD, _INTERCEPT_SPREAD, _SET_SPREAD], sizes)
    # The optimiser converges sooner when a step of one moves every parameter about as much.
    steps = np.repeat([0.02, 0.1, 0.5, 1.0], sizes)

    def unpack(point: Scores) -> tuple[NDArray[np.float64], Scores, Scores]:
        shared, own, intercepts, biases = np.split(point * steps, np.cumsum(sizes)[:-1])
        weights = 1 / len(voters) + shared[:, None] + own.reshape(-1, genres)
        return weights, intercepts, frequencies + biases

    def loss_and_gradient(point: Scores) -> tuple[float, Scores]:
        weights, intercepts, biases = (part.astype(np.float32) for part in unpack(point))
        evidence = np.einsum("nvg,vg->ng", inputs, weights) + intercepts
        log_probabilities = log_softmax(evidence @ members.T + biases, axis=1)
        set_errors = np.exp(np.maximum(log_probabilities, -40))
        set_errors[truth] -= 1
        errors = set_errors @ members
        slopes = np.einsum("nvg,ng->vg", inputs, errors)
        parts = [slopes.sum(axis=1), slopes.ravel(), errors.sum(axis=0), set_errors.sum(axis=0)]
        departures = point * steps / spreads
        loss = departures @ departures / 2 - log_probabilities[truth].sum(dtype=np.float64)
        return loss, (np.concatenate(parts) + departures / spreads) * steps

    start = np.zeros(sum(sizes))
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 100})
    weights, intercepts, biases = unpack(best.x)
    intercepts = np.where(present, intercepts - (centre * weights).sum(axis=0), _NEVER)
    stacker = Stacker(clues, voters, weights * present, intercepts, sets, biases, np.ones(genres))
    stacker.thresholds[:] = _best_threshold(stacker.probabilities(votes), labels)
    return stacker


def _best_threshold(probabilities: Scores, labels: NDArray[np.bool_]) -> float:
    """Choose one threshold for all genres: a rare genre has too few cases to choose its own."""

    def macro_f1(threshold: float) -> float:
        said = probabilities >= threshold
        f1 = 2 * (said & labels).sum(axis=0) / np.maximum(said.sum(axis=0) + labels.sum(axis=0), 1)
        return f1.mean()

    return max(_CANDIDATE_THRESHOLDS, key=macro_f1)


def _add_listed_genre(
    stackers: list[Stacker], genre: int, table: Table, votes: dict[str, Scores]
) -> None:
    """Let the URL alone decide a genre that only lists have, as no probability can be fitted."""
    judges = [name for name in votes if VOTERS[name].learner == "svm" and VOTERS[name].lists]
    bar = false_alarm_bar(table, np.sum([votes[name][:, genre] for name in judges], axis=0))
    for stacker in stackers:
        if judges and "url" in stacker.clues:
            stacker.weights[[stacker.voters.index(name) for name in judges], genre] = 1
            stacker.intercepts[genre] = -bar
            stacker.thresholds[genre] = 0.5


def _clueless_stacker(labels: NDArray[np.bool_]) -> Stacker:
    """With nothing to go on, give each genre's share of the corpus and no verdict."""
    genres = labels.shape[1]
    sets, counts = np.unique(labels, axis=0, return_counts=True)
    intercepts = np.where(labels.any(axis=0), 0, _NEVER)
    never = np.full(genres, np.inf)
    return Stacker([], [], np.zeros((0, genres)), intercepts, sets, np.log(counts), never)
