"""Labelled records, and the table in which training sees them, each in a fold with its site."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from genretagger.evidence import Clue, Evidence
from genretagger.model import HOSTS
from genretagger.records import Record
from pagegenre.terms import TermTable

Rows = NDArray[np.bool_]

FOLDS = 5
# Fine-tuning once for each fold would take too long, so the encoder is tried on this one alone.
HELD_OUT_FOLD = 0

# Real pages and results are a sample of what will be tagged. The other kinds only teach.
Kind = Literal["real", "listed", "written", "variation"]


@dataclass(frozen=True)
class Example:
    """A record with its genres. Those that share a `group`, such as a site, stay in one fold.

    `possible` genres are neither affirmed nor denied; with no others, one of them is right.
    `language` is as the corpus gives it, for reports alone.
    """

    record: Record
    genres: tuple[str, ...]
    group: str
    origin: str = ""
    possible: tuple[str, ...] = ()
    is_written: bool = False
    language: str | None = None


@dataclass(frozen=True)
class Instance:
    """A parsed example."""

    evidence: Evidence
    genres: tuple[str, ...]
    possible: tuple[str, ...]
    group: str
    kind: Kind

    @classmethod
    def of(cls, example: Example) -> Self:
        evidence = Evidence.of(example.record, example.record.parse())
        kind: Kind = "real" if "summary" in evidence.clues else "listed"
        if example.is_written:
            kind = "written"
        return cls(evidence, example.genres, example.possible, example.group, kind)


@dataclass(frozen=True)
class TrainingSet:
    """Instances in a fixed order, each with its fold."""

    genres: list[str]
    instances: list[Instance]
    folds: NDArray[np.intp]

    @cached_property
    def labels(self) -> NDArray[np.bool_]:
        return self._marks([each.genres for each in self.instances])

    @cached_property
    def possible(self) -> NDArray[np.bool_]:
        return self._marks([each.possible for each in self.instances])

    @cached_property
    def fully_labelled(self) -> Rows:
        return self.possible.sum(axis=1) == 0

    @cached_property
    def choices(self) -> NDArray[np.bool_]:
        """For an instance with no sure genre, those of which one is right.

        A genre that is possible beside every sure one is merely unlabelled, and is no such choice.
        """
        is_open = ~self.labels.any(axis=1, keepdims=True)
        partial = self.possible[~is_open.ravel() & ~self.fully_labelled]
        return self.possible & is_open & (partial.sum(axis=0) < max(len(partial), 1))

    @cached_property
    def trusted(self) -> Rows:
        """What probabilities are fitted to. Bare URLs count if no other instances have URLs."""
        real = self.of_kind("real") if self.of_kind("real").any() else self.of_kind("written")
        return real if (real & self.having(["url"])).any() else real | self.of_kind("listed")

    @cached_property
    def listed_only(self) -> NDArray[np.bool_]:
        """The genres that only lists of URLs have."""
        return self.labels[self.trusted | ~self.of_kind("listed")].sum(axis=0) == 0

    @cached_property
    def single_label(self) -> bool:
        """A list gives a URL only one of its genres, so one that only lists have comes on top."""
        has_one = (self.labels.sum(axis=1) == 1) & self.fully_labelled
        return bool(has_one.all() and not self.listed_only.any())

    def of_kind(self, *kinds: Kind) -> Rows:
        return np.array([each.kind in kinds for each in self.instances])

    def having(self, clues: Iterable[Clue]) -> Rows:
        return (~self._clues[:, list(map(get_args(Clue).index, clues))]).sum(axis=1) == 0

    @cached_property
    def _clues(self) -> NDArray[np.bool_]:
        clues = get_args(Clue)
        return np.array([[clue in it.evidence.clues for clue in clues] for it in self.instances])

    def _marks(self, genre_sets: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
        return np.array([[genre in genres for genre in self.genres] for genres in genre_sets])


def regrouped(instances: Sequence[Instance]) -> list[Instance]:
    """Break up any group that holds most of a genre, which could else never be seen out of fold."""
    totals = Counter(genre for each in instances for genre in each.genres)
    in_group = Counter((each.group, genre) for each in instances for genre in each.genres)
    dominant = {group for (group, genre), count in in_group.items() if 2 * count > totals[genre]}
    return [
        replace(each, group=f"{each.group} {number}") if each.group in dominant else each
        for number, each in enumerate(instances)
    ]


def assign_folds(instances: Sequence[Instance], seed: int) -> dict[str, int]:
    """Return each group's fold, spreading every genre as evenly as the groups allow."""
    from sklearn.model_selection import StratifiedGroupKFold  # Reading a corpus does without it.

    groups = [each.group for each in instances]
    labels = rarest_labels(each.genres for each in instances)
    count = min(FOLDS, len(set(groups)), max(Counter(labels).values()))
    if count < 2:
        return {group: number % FOLDS for number, group in enumerate(dict.fromkeys(groups))}
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    # It warns of a genre with fewer examples than folds, which is no fault here.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = list(splitter.split(groups, labels, groups))
    return {groups[row]: fold for fold, (_, rows) in enumerate(splits) for row in rows}


def rarest_labels(genre_sets: Iterable[Sequence[str]]) -> NDArray[np.str_]:
    """Give each example the rarest of its genres, as Vidulin et al. do to stratify."""
    sets = list(genre_sets)
    totals = Counter(genre for genres in sets for genre in genres)
    return np.array([min(genres, key=lambda g: (totals[g], g), default="") for genres in sets])


def with_known_hosts(table: TrainingSet) -> tuple[TrainingSet, TermTable]:
    """Return the table with the clue "known" where another fold has the host, and all the hosts.

    On a host that a model has met, its URL voters deserve more trust.
    """
    folds_of: defaultdict[str, set[int]] = defaultdict(set)
    for each, fold in zip(table.instances, table.folds, strict=True):
        if each.evidence.host and each.kind in ("real", "written"):
            folds_of[each.evidence.host].add(fold)
    instances = [
        replace(each, evidence=replace(each.evidence, clues=each.evidence.clues | {"known"}))
        if folds_of.get(each.evidence.host, set()) - {fold}
        else each
        for each, fold in zip(table.instances, table.folds, strict=True)
    ]
    return replace(table, instances=instances), TermTable.of({HOSTS: sorted(folds_of)})
