"""P@10 with and without the filter (Vidulin et al.'s Tables 6 and 7), and finding a page again."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from genrebase.errors import UserError
from genresift.evaluation.charts import Chart, dot_chart
from genresift.evaluation.metrics import interval, resampled
from genresift.evaluation.report import Section, figures
from index.library import Library
from index.results import Hit, SavedPage
from index.search.query import MAX_LIMIT
from pagefiles.csvfile import CsvFile
from pagefiles.fields import Row
from pagefiles.streams import decode_text

_JUDGEMENT = re.compile(r"([^\s,;]+)[\s,;]+[^\s,;]+[\s,;]+(\S+?)[\s,;]+(-?\d+)")

_DEPTH = 10
_ALL = "all"


@dataclass(frozen=True)
class Topic:
    id: str
    query: str
    genre: str
    relevant: Mapping[str, int]
    """The grade of each relevant page, by its id or URL."""


@dataclass(frozen=True)
class KnownItem:
    """What someone types to find one page again."""

    page: str
    query: str
    kind: str


def read_topics(topics: Path, qrels: Path) -> list[Topic]:
    """Read a table with the columns id, query and genre, and lines of "topic 0 page grade"."""
    relevant = _read_qrels(qrels)
    found = [
        Topic(name, query, genre, relevant[name.casefold()])
        for name, query, genre in _read_table(topics, ("id", "query", "genre"))
    ]
    if not found:
        raise UserError(f"{topics} holds no topics.")
    if unjudged := [topic.id for topic in found if not topic.relevant]:
        raise UserError(f"{qrels} names no relevant page for the topic {unjudged[0]!r}.")
    return found


def read_known_items(path: Path) -> list[KnownItem]:
    """Read a table with the columns id and query, and perhaps kind."""
    if not (rows := _read_table(path, ("id", "query"), optional=("kind",))):
        raise UserError(f"{path} holds no queries.")
    return [KnownItem(*row) for row in rows]


def _read_table(
    path: Path, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> list[list[str]]:
    table = CsvFile(str(path), partial(path.open, "rb"), headings=required)
    if not set(required) <= {name.strip().lower() for name in table.names}:
        raise UserError(f"{path} needs a header with the columns {', '.join(required)}.")
    rows = []
    for row in table.rows():
        if isinstance(row, Row) and any(row.cells.values()):
            cells = {name.strip().lower(): cell.strip() for name, cell in row.cells.items()}
            empty = [name for name in required if not cells.get(name)]
            if fault := row.error or (empty and f"The {empty[0]} is missing."):
                raise UserError(f"{row.origin}: {fault}")
            rows.append([cells.get(name, "") for name in required + optional])
    return rows


def _read_qrels(path: Path) -> defaultdict[str, dict[str, int]]:
    relevant: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for number, line in enumerate(map(str.strip, decode_text(path.read_bytes()).splitlines()), 1):
        if not line.strip(",;") or line.startswith("#"):
            continue
        if not (match := _JUDGEMENT.fullmatch(line[:10_000])):
            raise UserError(f'{path}:{number}: A judgement reads "topic 0 page grade".')
        if int(match[3]) > 0:
            relevant[match[1].casefold()][match[2]] = int(match[3])
    return relevant


@dataclass(frozen=True)
class _TopTen:
    """The first ten hits of one search."""

    grades: list[int]
    """Each hit's grade, which is 0 if it is not relevant."""
    ideal: list[int]
    """The grades of the best ten hits that there could be."""

    @property
    def relevant(self) -> int:
        return sum(grade > 0 for grade in self.grades)

    @property
    def precision(self) -> float:
        """P@10 as in the paper: among fewer hits where fewer come back, and 0 for none."""
        return self.relevant / max(len(self.grades), 1)

    @property
    def found(self) -> float:
        """What a filter would lose by returning little."""
        return self.relevant / len(self.ideal)

    @property
    def ndcg(self) -> float:
        return _discounted_gain(self.grades) / _discounted_gain(self.ideal)


class PageNames:
    """The keys of a library's pages, by the ids and URLs that judgements name them by."""

    def __init__(self, library: Library) -> None:
        self._library = library
        hits = [
            hit
            for offset in range(0, library.count(), MAX_LIMIT)
            for hit in library.search(offset=offset, limit=MAX_LIMIT).hits
        ]
        duplicates = filter(None, (library.read(key) for hit in hits for key in hit.also_at))
        found: list[Hit | SavedPage] = [*hits, *duplicates]
        self._by_id = {str(it.tagging.id): it.key for it in found if it.tagging.id is not None}

    def key(self, name: str) -> str | None:
        if name in self._by_id:
            return self._by_id[name]
        page = self._library.read(name)
        return page.key if page else None


def evaluate_search(
    library: Library, names: PageNames, topics: Sequence[Topic]
) -> tuple[list[Section], Chart]:
    """Return the tables and a chart."""
    runs: dict[str, list[_TopTen]] = {"keywords": [], "filtered": []}
    for topic in topics:
        # A judged page that the library lacks still counts as one to be found.
        grades = {names.key(name) or name: grade for name, grade in topic.relevant.items()}
        runs["keywords"].append(_run(library, topic.query, [], grades))
        runs["filtered"].append(_run(library, topic.query, [topic.genre], grades))
    precision = {name: np.array([run.precision for run in runs[name]]) for name in runs}
    rows = [{"topic": topic.id, "query": topic.query, "genre": topic.genre} for topic in topics]
    per_topic = [
        row
        | {
            f"{name} {measure}": value
            for name, run in zip(runs, pair, strict=True)
            for measure, value in _measures(run).items()
        }
        for row, *pair in zip(rows, *runs.values(), strict=True)
    ]
    alone, filtered = (float(values.mean()) for values in precision.values())
    gains = resampled(range(len(topics))) @ (precision["filtered"] - precision["keywords"])
    averages = {
        "P@10 with keywords alone": alone,
        "P@10 with the filter": filtered,
        "gain": filtered - alone,
        "gain, 95% interval": interval(gains / len(topics)),
        "ratio": filtered / alone if alone else None,
        "found with keywords alone": float(np.mean([run.found for run in runs["keywords"]])),
        "found with the filter": float(np.mean([run.found for run in runs["filtered"]])),
        "nDCG@10 with keywords alone": float(np.mean([run.ndcg for run in runs["keywords"]])),
        "nDCG@10 with the filter": float(np.mean([run.ndcg for run in runs["filtered"]])),
    }
    sections = [
        Section("topics", "Keywords alone (Table 6) and with the genre (Table 7)", per_topic),
        figures(
            "average",
            f"Averages over {len(topics)} topics",
            averages,
            "Hits are relevant/retrieved in the first ten. Found is the relevant hits over "
            "min(10, relevant pages). The interval is bootstrapped by topic.",
        ),
    ]
    labels = [f"{topic.query} ({topic.genre})" for topic in topics]
    series = {"keywords alone": precision["keywords"], "with the filter": precision["filtered"]}
    means = {name: [*values, values.mean()] for name, values in series.items()}
    return sections, dot_chart("Precision at ten", [*labels, "AVERAGE"], means)


def evaluate_refinding(library: Library, names: PageNames, items: Sequence[KnownItem]) -> Section:
    """Measure how high the one wanted page comes, for each kind of query and for all."""
    ranks: dict[str, list[float]] = {item.kind: [] for item in items if item.kind} | {_ALL: []}
    for item in items:
        hits, wanted = library.search(item.query, limit=_DEPTH).hits, names.key(item.page)
        places = (n for n, hit in enumerate(hits, 1) if wanted in (hit.key, *hit.also_at))
        rank = next(places, math.inf)
        for kind in {item.kind or _ALL, _ALL}:
            ranks[kind].append(rank)
    rows = [
        {
            "kind": kind,
            "queries": len(found),
            "first": float(np.mean(np.equal(found, 1))),
            "in the first five": float(np.mean(np.less_equal(found, 5))),
            "MRR@10": float(np.mean(np.divide(1, found))),
        }
        for kind, found in ranks.items()
    ]
    return Section("refind", "Finding a page again", rows)


def _run(library: Library, query: str, genres: list[str], grades: Mapping[str, int]) -> _TopTen:
    hits = library.search(query, genres=genres, limit=_DEPTH).hits
    ideal = sorted(grades.values(), reverse=True)[:_DEPTH]
    return _TopTen(
        [max(grades.get(key, 0) for key in (hit.key, *hit.also_at)) for hit in hits], ideal
    )


def _discounted_gain(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades, 1))


def _measures(run: _TopTen) -> dict[str, str | float]:
    return {"hits": f"{run.relevant}/{len(run.grades)}", "P@10": run.precision, "found": run.found}
