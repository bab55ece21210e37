"""Labelled records, and the folds that they are dealt into."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from genretagger.evidence import Evidence
from genretagger.records import Record

FOLDS = 5

Kind = Literal["page", "result", "url", "variation"]


@dataclass(frozen=True)
class Example:
    """Examples that share a `group`, such as a site or a query, stay in one fold."""

    record: Record
    genres: tuple[str, ...]
    group: str
    origin: str = ""


@dataclass(frozen=True)
class Case:
    """An example as training sees it."""

    evidence: Evidence
    genres: tuple[str, ...]
    group: str
    kind: Kind


def case_of(example: Example) -> Case:
    evidence = Evidence.of(example.record, example.record.parse())
    kind: Kind = "result" if example.record.title or example.record.snippet else "url"
    return Case(
        evidence, example.genres, example.group, "page" if "page" in evidence.views else kind
    )


def regrouped(cases: Sequence[Case]) -> list[Case]:
    """Break up any group that holds most of a genre, which could else never be seen out of fold."""
    totals = Counter(genre for case in cases for genre in case.genres)
    held = Counter((case.group, genre) for case in cases for genre in case.genres)
    dominant = {group for (group, genre), count in held.items() if 2 * count > totals[genre]}
    return [
        replace(case, group=f"{case.group} {number}") if case.group in dominant else case
        for number, case in enumerate(cases)
    ]


def assign_folds(cases: Sequence[Case], chance: random.Random) -> NDArray[np.intp]:
    """Deal whole groups out, each to the fold that has least of the group's rarest genre."""
    totals = Counter(genre for case in cases for genre in (*case.genres, ""))
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        groups[case.group].update((*case.genres, ""))
    order = sorted(groups, key=lambda group: (-groups[group][""], chance.random()))
    folds: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
    fold_of = {}
    for group in order:
        rarest = min(groups[group], key=totals.__getitem__)
        fold_of[group] = int(
            np.argmin([fold[rarest] + fold[""] / (len(cases) + 1) for fold in folds])
        )
        folds[fold_of[group]].update(groups[group])
    return np.array([fold_of[case.group] for case in cases])
