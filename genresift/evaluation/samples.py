"""Labelled examples in the forms that the papers' experiments take."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from genrebase.errors import UserError
from genretagger.training.examples import Example
from genretagger.training.folds import rarest_labels
from pagegenre.page import Page

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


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
