"""From labelled records to a model."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import numpy as np
from joblib import Parallel, delayed

from genretagger.errors import ModelError
from genretagger.evidence import View
from genretagger.model import LinearVoter, Model, Scores, Voter, encode
from genretagger.training.examples import (
    FOLDS,
    Case,
    assign_folds,
    regrouped,
)
from genretagger.training.stacking import fit_stackers
from genretagger.training.table import Table, learn_vocabulary
from genretagger.training.thresholds import vote_thresholds
from genretagger.training.variations import variations
from genretagger.training.voters import VOTERS

MIN_RECORDS = 2 * FOLDS

_T = TypeVar("_T")
_VIEWS: tuple[View, ...] = ("page", "result")


class Track(Protocol):
    """Shows the progress of a loop, as `rich.progress.Progress.track` does."""

    def __call__(
        self, sequence: Iterable[_T], *, total: float, description: str
    ) -> Iterable[_T]: ...


def untracked(sequence: Iterable[_T], *, total: float, description: str) -> Iterable[_T]:
    return sequence


def train_model(cases: Sequence[Case], *, seed: int, jobs: int, track: Track) -> Model:
    table = build_table(cases, seed, jobs, track)
    voters, votes = fit_voters(table, seed, jobs, track)
    return Model(table.genres, table.vocabularies, voters, fit_stackers(table, votes))


def build_table(given: Sequence[Case], seed: int, jobs: int, track: Track) -> Table:
    genres = sorted({genre for case in given for genre in case.genres})
    if not genres or len(given) < MIN_RECORDS:
        raise ModelError(f"Training needs at least {MIN_RECORDS} labelled records.")
    if len({case.genres for case in given}) < 2:
        raise ModelError("All the records have the same genres; add some that differ.")
    chance = random.Random(seed)
    cases = regrouped(given)
    cases += variations(cases, chance)
    views = track(_VIEWS, total=len(_VIEWS), description="Learning vocabularies")
    vocabularies = {view: learn_vocabulary(cases, view) for view in views}
    encoded = [
        encode(case.evidence, vocabularies)
        for case in track(cases, total=len(cases), description="Extracting features")
    ]
    return Table(genres, vocabularies, cases, encoded, assign_folds(cases, chance))


def fit_voters(
    table: Table, seed: int, jobs: int, track: Track
) -> tuple[dict[str, Voter], dict[str, Scores]]:
    """Return each voter fitted on all its cases, and the scores that it gave out of fold."""
    teachers = {name: plan.teachers(table) for name, plan in VOTERS.items()}
    names = [name for name in VOTERS if len(set(table.folds[teachers[name]])) > 1]
    # No case is in the fold past the last, so that round learns from them all.
    rounds = [(name, fold) for name in names for fold in range(FOLDS + 1)]

    def task(name: str, fold: int) -> Any:
        rows = np.flatnonzero(teachers[name] & (table.folds != fold))
        records = [table.encoded[row] for row in rows]
        vocabulary = table.vocabularies[VOTERS[name].view]
        return delayed(VOTERS[name].fit)(records, table.labels[rows], vocabulary, seed)

    fitted = Parallel(jobs, return_as="generator", pre_dispatch="n_jobs")(
        task(name, fold) for name, fold in rounds
    )
    voters: dict[str, Voter] = {}
    votes = {name: np.zeros(table.labels.shape) for name in names}
    shown = track(fitted, total=len(rounds), description="Fitting classifiers")
    for voter, (name, fold) in zip(shown, rounds, strict=True):
        for row in np.flatnonzero(table.having(VOTERS[name].needs) & (table.folds == fold)):
            votes[name][row] = voter.score(table.encoded[row])
        if fold == FOLDS and not isinstance(voter, LinearVoter):
            voter = replace(voter, thresholds=vote_thresholds(table, votes[name], teachers[name]))
        voters[name] = voter
    return voters, votes
