"""Samples and folds of labelled examples, and their scores, intervals and significance tests."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn.model_selection import StratifiedKFold

from genrebase.errors import UserError
from genretagger.training.examples import Example, rarest_labels
from pagegenre.page import Page

Floats = NDArray[np.float64]
Marks = NDArray[np.bool_]
Split = tuple[NDArray[np.intp], NDArray[np.intp]]

_RESAMPLES = 1_000


class Quality(NamedTuple):
    accuracy: Floats
    precision: Floats
    recall: Floats
    f1: Floats


def strata(examples: Sequence[Example]) -> NDArray[np.str_]:
    return rarest_labels(example.genres for example in examples)


def subsample(examples: Sequence[Example], limit: int, at_least: int = 20) -> list[Example]:
    """Draw up to `limit` of the examples that have a genre, the same ones each time."""
    labelled = [example for example in examples if example.genres]
    if len(labelled) < at_least or len(set(strata(labelled))) < 2:
        raise UserError(f"This needs at least {at_least} usable records, of two genres or more.")
    chosen = np.random.default_rng(0).permutation(len(labelled))[:limit]
    return [labelled[row] for row in sorted(chosen)]


def sample_note(used: int, given: int) -> str:
    if used == given:
        return f"{used:,} records."
    return f"{used:,} of {given:,} records: the usable ones, drawn at random up to the limit."


def stratified_folds(labels: NDArray[np.str_], count: int, seed: int = 0) -> list[Split]:
    if max(Counter(labels).values()) < count:
        raise UserError(f"{count} folds need {count} records or more of some one genre.")
    # It warns of a genre with fewer records than folds, which is no fault here.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels))


def with_pages(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.record.html or example.record.text]


def pages_of(examples: Sequence[Example]) -> list[Page]:
    return [page for example in examples if (page := example.record.parse())]


def marks(genre_sets: Iterable[Sequence[str] | None], genres: Sequence[str]) -> Marks:
    """Return a row for each record and a column for each genre."""
    rows = [[genre in (given or ()) for genre in genres] for given in genre_sets]
    return np.array(rows, dtype=bool).reshape(len(rows), len(genres))


def quality(truth: Marks, predicted: Marks, weights: Floats | None = None) -> Quality:
    """Score each column. `weights` counts each record so many times, in a row per resample."""
    weights = np.ones(len(truth)) if weights is None else weights
    hits, true, claimed = weights @ (truth & predicted), weights @ truth, weights @ predicted
    return Quality(
        accuracy=weights @ (truth == predicted) / weights.sum(axis=-1, keepdims=True),
        precision=hits / np.maximum(claimed, 1),
        recall=hits / np.maximum(true, 1),
        f1=2 * hits / np.maximum(true + claimed, 1),
    )


def micro_f1(truth: Marks, predicted: Marks) -> float:
    return float(2 * (truth & predicted).sum() / max(truth.sum() + predicted.sum(), 1))


def resampled(groups: Sequence[object]) -> Floats:
    """Draw whole groups with replacement; return how often each record is in each resample."""
    _, group_of = np.unique(list(map(str, groups)), return_inverse=True)
    count = group_of.max() + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    return draws[:, group_of].astype(float)


def interval(samples: ArrayLike) -> tuple[float, float]:
    """Return the middle 95%."""
    low, high = np.nanquantile(np.asarray(samples), [0.025, 0.975])
    return float(low), float(high)


def calibration_error(truth: Marks, scores: Floats, floor: float = 0.1) -> float:
    """Return the ECE, in bins a tenth wide, of the scores above `floor`. Lower ones are easy."""
    counted = scores > floor
    bins = np.minimum(scores[counted] * 10, 9).astype(int)
    gaps = np.bincount(bins, scores[counted] - truth[counted])
    return float(np.abs(gaps).sum() / max(counted.sum(), 1))


def corrected_t_test(differences: Floats, test_share: float) -> Floats:
    """Return p for paired differences from overlapping splits (Nadeau and Bengio, 2003)."""
    runs = len(differences)
    variance = (1 / runs + test_share / (1 - test_share)) * differences.var(axis=0, ddof=1)
    t = differences.mean(axis=0) / np.sqrt(np.maximum(variance, 1e-18))
    return 2 * stats.t.sf(np.abs(t), runs - 1)


def mcnemar(first_right: Marks, second_right: Marks) -> float:
    """Return p for two classifiers erring equally often, with Edwards's continuity correction."""
    wins, losses = (first_right & ~second_right).sum(), (second_right & ~first_right).sum()
    return float(stats.chi2.sf(max(abs(wins - losses) - 1, 0) ** 2 / max(wins + losses, 1), 1))
