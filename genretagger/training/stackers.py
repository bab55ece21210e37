"""A stacker for each mix of clues, fitted to votes on what the voters had not seen."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from genretagger.evidence import Clue, Passage
from genretagger.model import ENCODER, Stacker
from genretagger.training.examples import HELD_OUT_FOLD, Rows, TrainingSet
from genretagger.training.progress import Track
from genretagger.training.voters import NAME_VOTER, PLANS, SLUG_VOTER
from genretagger.voters import LinearVoter, Scores, Voter

ScorePassage = Callable[[Passage], NDArray[np.float32]]

_WORDED: list[list[Clue]] = [
    ["text", "markup", "summary", "url"],
    ["text", "markup", "summary"],
    ["text", "summary", "url"],
    ["text", "summary"],
    ["summary", "url", "cut", "known"],
    ["summary", "url", "cut"],
    ["summary", "url", "known"],
    ["summary", "url"],
    ["summary"],
]
# From the best informed down. A record is tagged by the first that it has the clues for.
SITUATIONS: list[list[Clue]] = [
    *(situation for clues in _WORDED for situation in ([*clues, "english"], clues)),
    ["url"],
]

# What all the instances of each sort count for together, beside those of the situation itself.
_ALIKE_WEIGHT, _UNLIKE_WEIGHT = 3_000, 600
_MAX_BORROWED = 8_000
_ENOUGH_OF_A_LANGUAGE = 200

_NEVER = -12.0
_ADDS_NOTHING_BESIDE = {"host svm": "text", SLUG_VOTER: "summary"}
# Who decides a listed genre, and how many real URLs may wrongly get it. An article about the genre
# has its words in its slug, so the slug counts only where there is nothing else to go on.
_ON_WORDED_RECORDS, _ON_BARE_URLS = (NAME_VOTER, 0.0003), (SLUG_VOTER, 0.0007)
# The optimiser converges sooner when a step of one moves every parameter about as much.
_STEPS = (0.02, 0.1, 0.5, 1.0)
# A wrong tag hides a result, so a genre that is hard to tell is missed sooner than guessed.
_LOWEST_PROBABILITY = 0.3


@dataclass(frozen=True)
class Spreads:
    """How far a fit is expected to move each kind of parameter: its prior's standard deviation.

    A voter has one weight that all genres share, and a genre departs from it only as far as its
    own examples warrant, so a rare genre borrows its trust in each voter from the rest.
    """

    shared_weight: float
    own_weight: float
    intercept: float
    set_bias: float


_FROM_SCRATCH = Spreads(shared_weight=0.3, own_weight=0.1, intercept=3.0, set_bias=1.0)
_ADDING_THE_ENCODER = Spreads(shared_weight=0.3, own_weight=0.1, intercept=0.7, set_bias=0.3)


def fit_stackers(
    table: TrainingSet,
    voters: dict[str, Voter],
    votes: dict[str, Scores],
    encoder: ScorePassage | None,
    track: Track,
) -> list[Stacker]:
    """`votes` is by voter, instance and genre. `encoder` must not have seen the held-out fold."""
    stackers = []
    for clues in track(SITUATIONS, total=len(SITUATIONS), description="Weighing the votes"):
        names, weights = _voters_for(clues, list(votes)), _instance_weights(table, clues)
        # In a language that they hardly met, the voters that read words vote but are not heard.
        is_known = _knows_the_language(table, clues)
        heard = np.array([is_known or "text" not in PLANS[name].sources for name in names])
        if names and weights.any() and (heard.any() or encoder):
            inputs = np.stack([votes[name] for name in names], axis=1) * heard[:, None]
            stacker = _quick_stacker(table, clues, names, heard, inputs, weights)
            if encoder and "summary" in clues:
                stacker = _adding_the_encoder(stacker, table, inputs, weights, encoder)
            # Words that are all there is must be legible, or any noise would get some genre.
            if "url" not in clues and "markup" not in clues:
                stacker = replace(stacker, clues=[*clues, "legible"])
            stackers.append(stacker)
    for stacker, genre in product(stackers, np.flatnonzero(table.listed_only).tolist()):
        _add_listed_genre(stacker, genre, table, voters, votes)
    return [*stackers, _clueless_stacker(table.labels[table.trusted & table.fully_labelled])]


def _voters_for(clues: list[Clue], trained: list[str]) -> list[str]:
    able = [name for name in trained if set(PLANS[name].needs) <= set(clues)]
    able = [name for name in able if _ADDS_NOTHING_BESIDE.get(name) not in clues]
    boosters = [name for name in able if PLANS[name].learner == "adaboost"]
    return [name for name in able if name not in boosters[1:]]


def _possible(table: TrainingSet) -> NDArray[np.bool_]:
    return np.where(table.choices.any(axis=1, keepdims=True), table.choices, table.possible)


def _quick_stacker(
    table: TrainingSet,
    clues: list[Clue],
    voters: list[str],
    heard: NDArray[np.bool_],
    votes: NDArray[np.float64],
    weights: Scores,
) -> Stacker:
    """Start from each set's frequency and the mean of the votes."""
    rows, genres = weights > 0, len(table.genres)
    labels, possible = table.labels[rows], _possible(table)[rows]
    present = (labels | possible).any(axis=0)
    singles = np.eye(genres + 1, genres, dtype=bool) & present
    sets = np.unique(np.vstack([labels, singles]), axis=0)
    compatible = compatible_sets(sets, labels, possible)
    frequencies = (weights[rows] / compatible.sum(axis=1)) @ compatible
    shares = np.outer(heard, present) / max(heard.sum(), 1)
    usual_support = np.average((votes[rows] * shares).sum(axis=1), axis=0, weights=weights[rows])
    start = Stacker(
        clues=clues,
        voters=voters,
        weights=shares,
        intercepts=np.where(present, -usual_support, _NEVER),
        sets=sets,
        set_biases=np.log(frequencies + 0.3),
        thresholds=np.full(genres, 0.5),
    )
    return fitted(start, _FROM_SCRATCH, votes[rows], compatible, weights[rows])


def _adding_the_encoder(
    quick: Stacker,
    table: TrainingSet,
    votes: NDArray[np.float64],
    weights: Scores,
    encoder: ScorePassage,
) -> Stacker:
    """Weigh the encoder against the others as one, since one fold can settle only a few weights."""
    rows = np.flatnonzero((weights > 0) & (table.folds == HELD_OUT_FOLD))
    if not len(rows):
        return quick
    scores = np.array([encoder(table.instances[row].evidence.passage(quick.clues)) for row in rows])
    support = quick.support(votes[rows])
    present = quick.sets.any(axis=0)
    shift = np.average(support - scores, axis=0, weights=weights[rows]) / 2
    start = replace(
        quick, weights=np.ones((2, 1)) * present / 2, intercepts=np.where(present, shift, _NEVER)
    )
    compatible = compatible_sets(quick.sets, table.labels[rows], _possible(table)[rows])
    both = np.stack([support, scores], axis=1)
    pair = fitted(start, _ADDING_THE_ENCODER, both, compatible, weights[rows])
    of_quick, of_encoder = pair.weights
    with_encoder = replace(
        pair,
        voters=[*quick.voters, ENCODER],
        weights=np.vstack([quick.weights * of_quick, of_encoder]),
        intercepts=pair.intercepts + quick.intercepts * of_quick,
    )
    return replace(quick, with_encoder=with_encoder)


def _add_listed_genre(
    stacker: Stacker,
    genre: int,
    table: TrainingSet,
    voters: dict[str, Voter],
    votes: dict[str, Scores],
) -> None:
    """Let one voter decide a genre that only lists have, at a bar that few real URLs pass.

    No probability can be fitted, as a list's length says nothing of how common the genre is.
    """
    name, false_alarm_rate = _ON_WORDED_RECORDS if "summary" in stacker.clues else _ON_BARE_URLS
    if not (name in stacker.voters and isinstance(voter := voters[name], LinearVoter)):
        return
    # However few the real URLs are, one that is like none in the list must not pass.
    bar = max(voter.intercepts[genre] + 1, 0)
    if len(others := votes[name][table.trusted & table.having(["url"]), genre]):
        bar = max(bar, np.quantile(others, 1 - false_alarm_rate) + 1e-6)
    for each in filter(None, (stacker, stacker.with_encoder)):
        each.weights[each.voters.index(name), genre] = 1
        each.intercepts[genre] = -bar
        each.thresholds[genre] = 0.5


def _clueless_stacker(labels: NDArray[np.bool_]) -> Stacker:
    """With nothing to go on, give each genre's share of the corpus and no verdict."""
    genres = labels.shape[1]
    sets, counts = np.unique(
        np.vstack([labels, np.zeros(genres, bool)]), axis=0, return_counts=True
    )
    intercepts = np.where(labels.any(axis=0), 0, _NEVER)
    never = np.full(genres, np.inf)
    return Stacker([], [], np.zeros((0, genres)), intercepts, sets, np.log(counts), never)


def _instance_weights(table: TrainingSet, clues: list[Clue]) -> Scores:
    """Weigh the instances for one situation's stacker.

    Real ones in just that situation count in full. It borrows variations and better informed
    instances, which have the rare genres, and for less again those in the other kind of language.
    """
    alike, unlike = _by_language(table, clues)
    own = alike & table.trusted
    for better in SITUATIONS[: SITUATIONS.index(clues)]:
        own &= ~table.having(better)
    weights = own.astype(float)
    if (partial := own & ~table.fully_labelled).any():
        weights[partial] = _evened_out(table.labels[partial])
    for rows, total in ((alike & ~own, _ALIKE_WEIGHT), (unlike, _UNLIKE_WEIGHT)):
        borrowed = np.random.default_rng(0).permutation(np.flatnonzero(rows))[:_MAX_BORROWED]
        weights[borrowed] = total / max(len(borrowed), total)
    return weights


def _knows_the_language(table: TrainingSet, clues: list[Clue]) -> bool:
    """Tell whether enough instances show how far words can be trusted in this situation."""
    alike, unlike = _by_language(table, clues)
    return alike.sum() >= min(_ENOUGH_OF_A_LANGUAGE, unlike.sum())


def _evened_out(labels: NDArray[np.bool_]) -> Scores:
    """Count rare genres for more. Partial labels miss many, so their shares are no fair prior."""
    totals = labels.sum(axis=0)
    weights = np.where(labels, totals, max(totals.max(), 1)).min(axis=1) ** -0.5
    return weights / weights.mean()


def _by_language(table: TrainingSet, clues: list[Clue]) -> tuple[Rows, Rows]:
    """Split the instances that have the clues into those as English as they are, and the rest."""
    usable = table.having(set(clues) - {"english"}) & (table.trusted | table.of_kind("variation"))
    usable &= table.having(["cut"]) == ("cut" in clues)
    if {*clues, "known"} in map(set, SITUATIONS):
        usable &= table.having(["known"]) == ("known" in clues)
    differs = (table.having(["english"]) != ("english" in clues)) & ("summary" in clues)
    return usable & ~differs, usable & differs


def compatible_sets(
    sets: NDArray[np.bool_], labels: NDArray[np.bool_], possible: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Mark, for each instance, the sets that its labels allow. Full labels allow just one."""
    lacks_a_label = labels @ ~sets.T
    has_a_denied_genre = ~(labels | possible) @ sets.T
    is_wrongly_empty = possible.any(axis=1, keepdims=True) & ~sets.any(axis=1)
    return ~(lacks_a_label | has_a_denied_genre | is_wrongly_empty)


def fitted(
    start: Stacker,
    spreads: Spreads,
    votes: NDArray[np.float64],
    compatible: NDArray[np.bool_],
    instance_weights: Scores,
) -> Stacker:
    """Move a stacker to where the labels are likeliest. `votes` is by instance, voter and genre."""
    _, voters, genres = votes.shape
    centre = np.average(votes, axis=0, weights=instance_weights)
    inputs, start_support, members, counts = (
        array.astype(np.float32)
        for array in (votes - centre, start.support(votes), start.sets, instance_weights)
    )
    truth = compatible.nonzero()
    sizes = [voters, voters * genres, genres, len(start.sets)]
    steps, deviations = np.repeat(_STEPS, sizes), np.repeat(astuple(spreads), sizes)

    def changes(point: Scores) -> tuple[NDArray[np.float64], Scores, Scores]:
        shared, own, intercepts, biases = np.split(point * steps, np.cumsum(sizes)[:-1])
        return shared[:, None] + own.reshape(voters, genres), intercepts, biases

    def loss_and_gradient(point: Scores) -> tuple[float, Scores]:
        weights, intercepts, biases = (part.astype(np.float32) for part in changes(point))
        support = start_support + np.einsum("nvg,vg->ng", inputs, weights) + intercepts
        log_odds = support @ members.T + (start.set_biases + biases).astype(np.float32)
        odds = np.exp(np.maximum(log_odds - log_odds.max(axis=1, keepdims=True), -40))
        totals, true_totals = odds.sum(axis=1), np.bincount(truth[0], odds[truth], len(odds))
        set_errors = odds * (counts / totals)[:, None]
        set_errors[truth] -= odds[truth] * (counts / true_totals)[truth[0]]
        errors = set_errors @ members
        slopes = np.einsum("nvg,ng->vg", inputs, errors)
        parts = [slopes.sum(axis=1), slopes.ravel(), errors.sum(axis=0), set_errors.sum(axis=0)]
        departures = point * steps / deviations
        loss = departures @ departures / 2 + instance_weights @ np.log(totals / true_totals)
        return loss, (np.concatenate(parts) + departures / deviations) * steps

    origin = np.zeros(sum(sizes))
    best = minimize(loss_and_gradient, origin, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    weights, intercepts, biases = changes(best.x)
    in_a_set = start.sets.any(axis=0)
    moved = replace(
        start,
        weights=start.weights + weights * in_a_set,
        intercepts=start.intercepts + (intercepts - (centre * weights).sum(axis=0)) * in_a_set,
        set_biases=start.set_biases + biases,
    )
    thresholds = probability_thresholds(moved.probabilities(votes), instance_weights)
    return replace(moved, thresholds=thresholds)


def probability_thresholds(probabilities: Scores, weights: Scores) -> Scores:
    """Return half of the F1 that each genre can expect, which is where that F1 is best.

    It needs no labels, so it is steady for rare genres too.
    """
    order = np.argsort(-probabilities, axis=0, kind="stable")
    hits = (np.take_along_axis(probabilities, order, axis=0) * weights[order]).cumsum(axis=0)
    f1 = 2 * hits / (weights[order].cumsum(axis=0) + hits[-1])
    return np.maximum(f1.max(axis=0) / 2, _LOWEST_PROBABILITY)
