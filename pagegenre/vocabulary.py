"""Pages as numbered columns: the terms that a model knows, and how each is valued."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pagegenre.features.groups import GROUPS, Features, Source, extract
from pagegenre.page import Page
from pagegenre.terms import Hashes, Places, TermTable

# More would fall out of the processor's cache.
_PAGES_AT_ONCE = 64
_QUANTILES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99)
_MAX_TERMS_PER_GROUP = 50_000
_WEIGHTS = np.array([group.weight for group in GROUPS.values()])
_IS_MEASURE = np.array([group.form == "measures" for group in GROUPS.values()])


class Vector(NamedTuple):
    """One page's non-zero columns, valued in two ways.

    `shares` is for trees: each count over its group's total, as in Vidulin et al.'s Table 3, and
    each measure as it is. `weights` is for linear models: tf-idf at a fixed length per group, and
    a constant for each step that a measure exceeds.
    """

    columns: NDArray[np.int32]
    shares: NDArray[np.float32]
    weights: NDArray[np.float32]


@dataclass(frozen=True)
class Vocabulary:
    """The columns are the terms of each group in turn, then the steps of the measures."""

    terms: TermTable
    scales: NDArray[np.float32]
    step_columns: NDArray[np.int32]
    step_values: NDArray[np.float32]

    @classmethod
    def learn(cls, pages: Sequence[Page], sites: Places, groups: Collection[str] = GROUPS) -> Self:
        """Keep the terms found on enough sites, so that no one site's wording becomes a genre."""
        found: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
        for start in range(0, len(pages), _PAGES_AT_ONCE):
            for name, terms in extract(pages[start : start + _PAGES_AT_ONCE], groups):
                rows = (terms.rows + start).astype(np.int32)
                found[name].append((rows, terms.keys(name), terms.amounts))
        keys, scales, steps = {}, list[float](), list[tuple[int, float, float]]()
        for name in filter(found.__contains__, GROUPS):
            group, parts = GROUPS[name], list(zip(*found.pop(name), strict=True))
            rows, seen = np.concatenate(parts[0]), np.concatenate(parts[1])
            keys[name], site_counts = _common_terms(seen, sites[rows], group.min_sites)
            pages_with = int(np.count_nonzero(np.bincount(rows)))
            if group.form == "measures":
                amounts = np.concatenate(parts[2])
                series = [amounts[seen == key] for key in keys[name]]
                steps += _steps(series, pages_with, len(scales), group.weight)
                scales += [0.0] * len(series)
            else:
                scales += (1 - np.log(site_counts / pages_with)).tolist()
        sizes = {name: len(kept) for name, kept in keys.items() if len(kept)}
        table = TermTable(sizes, np.concatenate([np.zeros(0, np.uint64), *keys.values()]))
        columns, values, step_scales = np.array(steps).reshape(-1, 3).T
        all_scales = np.append(scales, step_scales).astype(np.float32)
        return cls(table, all_scales, columns.astype(np.int32), values.astype(np.float32))

    def __len__(self) -> int:
        return len(self.scales)

    def encode(self, pages: Sequence[Page]) -> list[Vector]:
        """Return each page's vector, which does not depend on the other pages."""
        starts = range(0, len(pages), _PAGES_AT_ONCE)
        return [
            it for start in starts for it in self._encode(pages[start : start + _PAGES_AT_ONCE])
        ]

    def describe(self, page: Page) -> dict[int, tuple[str, str]]:
        """Return the group and term of each of a page's columns. A model holds only hashes."""
        return {
            column: (name, terms.spell(place))
            for name, terms in extract([page], self.terms.sizes)
            for place, column in enumerate(self.terms.numbers(terms.keys(name)).tolist())
            if column >= 0
        }

    def term_of(self, columns: NDArray[np.int32]) -> NDArray[np.int32]:
        """Return each column's own number, or for a step that of its measure."""
        steps = columns - len(self.terms.keys)
        return np.where(steps < 0, columns, np.pad(self.step_columns, (0, 1))[steps.clip(-1)])

    def columns_from(self, sources: Collection[Source]) -> NDArray[np.bool_]:
        """Mark the columns whose groups come from these parts of a page."""
        return np.array([group.source in sources for group in GROUPS.values()])[self.group_of]

    @cached_property
    def group_of(self) -> NDArray[np.uint8]:
        """The position of each column's group in `GROUPS`."""
        positions = np.array(list(map(list(GROUPS).index, self.terms.sizes)), np.uint8)
        of_terms = positions.repeat(list(self.terms.sizes.values()))
        return np.append(of_terms, of_terms[self.step_columns])

    def _encode(self, pages: Sequence[Page]) -> Iterator[Vector]:
        features = extract(pages, self.terms.sizes)
        counted = self._counted([it for it in features if it[1].amounts is None], len(pages))
        measured = self._measured([it for it in features if it[1].amounts is not None], len(pages))
        for first, second in zip(counted, measured, strict=True):
            yield Vector._make(map(np.concatenate, zip(first, second, strict=True)))

    def _look_up(self, features: Features) -> tuple[Places, NDArray[np.int32]]:
        """Return the row and the column of every term, which for an unknown one is -1."""
        rows = np.concatenate([np.zeros(0, np.intp), *(terms.rows for _, terms in features)])
        keys = [np.zeros(0, np.uint64), *(terms.keys(name) for name, terms in features)]
        return rows, self.terms.numbers(np.concatenate(keys))

    def _counted(self, features: Features, pages: int) -> Iterator[Vector]:
        rows, columns = self._look_up(features)
        bits = len(self).bit_length()
        cells = (rows.astype(np.int32) << bits | columns)[columns >= 0]
        cells, counts = np.unique(cells, return_counts=True)
        rows, columns = cells >> bits, cells & (2**bits - 1)
        groups = rows.astype(np.intp) * len(GROUPS) + self.group_of.take(columns)
        shares = counts / np.bincount(groups, counts).take(groups)
        tf_idf = (1 + np.log(counts, dtype=np.float32)) * self.scales.take(columns)
        squares = np.bincount(groups, tf_idf**2, pages * len(GROUPS)).reshape(pages, -1)
        weights = tf_idf / np.sqrt(squares / _WEIGHTS).take(groups)
        return _by_row(rows, pages, columns, shares, weights)

    def _measured(self, features: Features, pages: int) -> Iterator[Vector]:
        rows, columns = self._look_up(features)
        amounts = np.concatenate([[], *(terms.amounts for _, terms in features)])
        measures, known = self._measures, columns >= 0
        shares = np.zeros((pages, len(measures) + len(self.step_columns)), np.float32)
        shares[rows[known], measures.searchsorted(columns[known])] = amounts[known]
        present = shares > 0
        present[:, len(measures) :] = (
            shares[:, measures.searchsorted(self.step_columns)] > self.step_values
        )
        rows, places = present.nonzero()
        given = np.append(measures, np.arange(len(self.terms.keys), len(self)))[places]
        return _by_row(rows, pages, given, shares[rows, places], self.scales.take(given))

    @cached_property
    def _measures(self) -> Places:
        return np.flatnonzero(_IS_MEASURE[self.group_of[: len(self.terms.keys)]])


def _by_row(
    rows: Places, pages: int, columns: NDArray[np.integer], *values: NDArray[np.floating]
) -> Iterator[Vector]:
    columns, (shares, weights) = columns.astype(np.int32), (it.astype(np.float32) for it in values)
    for start, end in pairwise(rows.searchsorted(np.arange(pages + 1)).tolist()):
        yield Vector(columns[start:end], shares[start:end], weights[start:end])


def _common_terms(keys: Hashes, sites: Places, min_sites: int) -> tuple[Hashes, Places]:
    """Return the keys that are on the most sites, and on how many each is."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    on_sites, _ = np.unique(numbers << 32 | sites, return_counts=True)
    counts = np.bincount(on_sites >> 32)
    # A small corpus cannot afford the usual bar.
    common = np.count_nonzero(counts >= min(min_sites, counts.max() // 100 + 1))
    order = np.argsort(-counts, kind="stable")[: min(common, _MAX_TERMS_PER_GROUP)]
    return distinct[order], counts[order]


def _steps(
    series: list[NDArray[np.float32]], pages: int, first_column: int, weight: float
) -> list[tuple[int, float, float]]:
    """Cut a group's measures at quantiles, scaled so that the steps' variances sum to `weight`."""
    steps, variance = [], 0.0
    for column, given in enumerate(series, first_column):
        values = np.pad(given, (0, pages - len(given)))
        for cut in np.unique(np.quantile(values, _QUANTILES, method="lower")):
            steps.append((column, cut))
            variance += (values > cut).var()
    scale = np.sqrt(weight / max(variance, 1.0))
    return [(column, cut, scale) for column, cut in steps]
