"""Labelled records, and the variations of them that the model must also handle."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from genretagger.evidence import Evidence, excerpt
from genretagger.records import Record

FOLDS = 5

Kind = Literal["page", "result", "url", "variation"]

_HOST_AND_PATH = re.compile(r"((?:[^/]*//)?[^/?#]*)(.*)", re.DOTALL)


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


def with_paths(cases: Sequence[Case], chance: random.Random) -> list[Case]:
    """Lend real pages' paths to bare hosts from lists, lest "no path" come to mean a genre."""
    paths = [_split(c.evidence.url)[1] for c in cases if c.kind != "url" and c.evidence.url]

    def lengthened(case: Case) -> Case:
        host, path = _split(case.evidence.url or "")
        if case.kind != "url" or path.strip("/") or not paths:
            return case
        url = host + chance.choice(paths)[:1_000]
        return replace(case, evidence=Evidence.of(Record(url=url), None))

    return list(map(lengthened, cases))


def variations(case: Case, chance: random.Random) -> Iterator[Case]:
    """Show a page or result as engines also do: another snippet, none, or only part of the URL."""
    if case.kind == "url" or "summary" not in case.evidence.clues:
        return
    shown = case.evidence.views["result"]
    url, title, snippet = shown.url, shown.title, shown.text
    if page := case.evidence.views.get("page"):
        snippet = excerpt(page.main_text, chance.randrange(min(len(page.main_text), 3_000) + 1))
    change = chance.random()
    if url and change < (0.2 if page else 0.6):
        host, path = _split(url)
        url = "/".join([host, *path.split("/")[1:-1][: chance.randrange(3)], "…"])
    elif title and change > (0.9 if page else 0.6):
        snippet = ""
    if title or snippet:
        evidence = Evidence.of(Record(url=url, title=title, snippet=snippet), None)
        yield replace(case, evidence=evidence, kind="variation")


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


def _split(url: str) -> tuple[str, str]:
    match = _HOST_AND_PATH.match(url)
    assert match  # Both parts may be empty.
    return match[1], match[2]
