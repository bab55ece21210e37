"""What is known of every page beside its words, as arrays, so that filters and counts are quick."""

import functools
import itertools
import operator
import re
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from genrebase.addresses import Scope
from genrebase.dates import local_time
from genretagger.tagger import Tagger
from index import taggings
from index.engine.postings import Ints, starts_of_runs
from index.results import Overview
from index.store import pages

Mask = NDArray[np.bool_]
_Label = TypeVar("_Label")

QUOTES = '"“”„«»'


class Catalogue:
    """One row per page, in ascending order of id. For one thread at a time.

    Pages with one fingerprint are duplicates: the same text under nearly the same address. They
    make one hit, so every count here takes them for one.
    """

    def __init__(self, tagger: Tagger) -> None:
        self.tagger = tagger
        self._revision = -1
        self._columns = {name: column for column, name in enumerate(tagger.genres.names)}
        # Many pages share a site or a set of tags, so a row holds only its number.
        self._sites: defaultdict[str | None, int] = defaultdict(itertools.count().__next__)
        self._tag_sets: dict[tuple[str, ...], int] = {}
        self._sets_with: defaultdict[str, list[int]] = defaultdict(list)
        width = len(self._columns)
        self._row_type = np.dtype(
            [("id", "i8"), ("site", "i4"), ("tags", "i4"), ("saved", "i8"), ("day", "i4"),
             ("language", "S2"), ("tagged", "?"), ("dead", "?"), ("fingerprint", "i8"),
             ("scores", "f4", (width,)), ("genres", "?", (width,))]
        )  # fmt: skip
        self._keys: dict[int, str] = {}
        self._use(np.zeros(0, self._row_type))

    def __len__(self) -> int:
        return len(self.ids)

    def refresh(self, db: sqlite3.Connection) -> None:
        """Read what has changed in the store since the last time."""
        if (revision := pages.revision(db)) == self._revision:
            return
        changed = pages.ids(db, changed_after=self._revision)
        fresh = map(self._as_rows, taggings.batches(db, self.tagger, changed))
        rows = np.concatenate([self.rows[~np.isin(self.ids, changed)], *fresh])
        if len(rows) != pages.count(db):
            live = np.isin(rows["id"], pages.ids(db))
            for page_id in rows["id"][~live].tolist():
                del self._keys[page_id]
            rows = rows[live]
        self._use(rows[np.argsort(rows["id"], kind="stable")])
        self._revision = revision

    def with_genres(self, genres: Iterable[str]) -> Mask:
        """Mark the pages that have any of these."""
        marked = np.zeros(len(self.ids), bool)
        for name in genres:
            marked |= self._genres[self._columns[name]]
        return marked

    def probability(self, genres: Iterable[str], rows: Ints) -> NDArray[np.float64]:
        """Return the probability that each of these pages has at least one of the genres."""
        scores = [self.rows["scores"][rows, self._columns[name]] for name in genres]
        return 1 - np.prod(1 - np.array(scores, np.float64), axis=0)

    def with_tags(self, tags: Iterable[str]) -> Mask:
        chosen = np.zeros(len(self._tag_sets), bool)
        for tag in tags:
            chosen[self._sets_with.get(tag_key(tag), [])] = True
        return chosen[self.rows["tags"]]

    def sites(self) -> list[str]:
        """Return the sites, those with most pages first."""
        counts = np.bincount(self.rows["site"], minlength=len(self._sites)).tolist()
        return list(filter(None, largest_first(dict(zip(self._sites, counts, strict=True)))))

    def in_scopes(self, scopes: Iterable[Scope]) -> Mask:
        marked = np.zeros(len(self), bool)
        sites = list(self._sites)
        for scope in scopes:
            inside = np.array(list(map(scope.covers_site, sites)), bool)[self.rows["site"]]
            if scope.path:
                places = self.rows[["site", "id"]][inside].tolist()
                inside[inside] = [scope.covers(sites[n], self._keys[page]) for n, page in places]
            marked |= inside
        return marked

    def fold(self, among: Mask, complete: Mask, scores: NDArray[np.floating]) -> Mask:
        """Keep one of each group of duplicates: a `complete` one if possible, then the best."""
        if not len(rows := self._grouped[among[self._grouped]]):
            return among
        prints = self.rows["fingerprint"][rows]
        order = np.lexsort((self.rows["dead"][rows], -scores[rows], ~complete[rows], prints))
        kept = among.copy()
        kept[rows[order]] = starts_of_runs(prints[order])
        return kept

    def count(self, among: Mask) -> int:
        return int(np.count_nonzero(among) - self._repeats(among[self._grouped]))

    def count_genres(self, among: Mask) -> dict[str, int]:
        """Count the genres that these pages have, commonest first."""
        counts = np.bitwise_count(self._genre_bits & np.packbits(among)).sum(axis=1, dtype=int)
        counts -= self._repeats(self._grouped_genres & among[self._grouped])
        return largest_first(dict(zip(self._columns, counts.tolist(), strict=True)))

    def overview(self) -> Overview:
        """Tags that differ only in case count as one, under the first spelling met."""
        spellings: dict[str, str] = {}
        sets = list(self._tag_sets)
        tags = self._tally("tags", lambda n: {spellings.setdefault(tag_key(t), t) for t in sets[n]})
        months = self._tally("day", lambda day: {date.fromordinal(day).replace(day=1)})
        return Overview(largest_first(tags), dict(reversed(months.items())))

    def _repeats(self, marks: Mask) -> Ints | int:
        """Count the marks on the grouped rows, along the last axis, but each group's first."""
        if not len(self._grouped):
            return 0
        groups = np.logical_or.reduceat(marks, self._group_starts, axis=-1)
        return marks.sum(axis=-1) - groups.sum(axis=-1)

    def _tally(self, column: str, labels: Callable[[int], set[_Label]]) -> dict[_Label, int]:
        """Count the pages under each label that a column's values stand for, in sorted order."""
        values = self.rows[column]
        counts: Counter[_Label] = Counter()
        for value, count in Counter(values[~self.has_duplicates].tolist()).items():
            counts.update(dict.fromkeys(labels(value), count))
        for group in np.split(values[self._grouped], self._group_starts[1:]):
            counts.update(set().union(*map(labels, group.tolist())))
        return dict(sorted(counts.items()))

    def _use(self, rows: NDArray[np.void]) -> None:
        self.rows = rows
        self.ids: Ints = rows["id"].copy()
        self.newest_first: Ints = np.argsort(rows["saved"], kind="stable")[::-1].copy()
        self.untagged = len(rows) - int(rows["tagged"].sum())
        self._genres: Mask = rows["genres"].T.copy()
        self._genre_bits = np.packbits(self._genres, axis=1)
        prints = rows["fingerprint"]
        _, groups, sizes = np.unique(prints, return_inverse=True, return_counts=True)
        self.has_duplicates: Mask = sizes[groups] > 1
        # The rows of all duplicates, group by group, and where each group starts among them.
        grouped = np.flatnonzero(self.has_duplicates)
        self._grouped = grouped[prints[grouped].argsort(kind="stable")]
        self._grouped_genres: Mask = self._genres[:, self._grouped]
        self._group_starts = np.flatnonzero(starts_of_runs(prints[self._grouped]))

    def _number_of(self, tags: tuple[str, ...]) -> int:
        if tags not in self._tag_sets:
            for key in set(map(tag_key, tags)):
                self._sets_with[key].append(len(self._tag_sets))
            self._tag_sets[tags] = len(self._tag_sets)
        return self._tag_sets[tags]

    def _as_rows(self, tagged: list[taggings.TaggedPage]) -> NDArray[np.void]:
        rows = np.zeros(len(tagged), self._row_type)
        stored = [each.page for each in tagged]
        self._keys.update((page.id, page.key) for page in stored)
        moments = [local_time(page.details.saved) for page in stored]
        rows["id"] = [page.id for page in stored]
        rows["site"] = [self._sites[page.site] for page in stored]
        rows["tags"] = [self._number_of(page.details.tags) for page in stored]
        rows["saved"] = [moment.timestamp() for moment in moments]
        rows["day"] = [moment.toordinal() for moment in moments]
        rows["language"] = [page.language or "" for page in stored]
        rows["tagged"] = [each.by_this_model for each in tagged]
        rows["dead"] = [page.dead for page in stored]
        rows["fingerprint"] = [page.fingerprint for page in stored]
        scores_of = operator.itemgetter(*self._columns)
        scores = [scores_of(each.tagging.scores) for each in tagged]
        rows["scores"] = np.reshape(scores, (len(tagged), -1))
        genres = rows["genres"]
        for row, each in enumerate(tagged):
            for name in each.tagging.genres:
                genres[row, self._columns[name]] = True
        return rows


def largest_first(counts: Mapping[_Label, int]) -> dict[_Label, int]:
    """Sort counts, and drop those of nought."""
    return {name: count for name, count in sorted(counts.items(), key=lambda c: -c[1]) if count}


@functools.lru_cache(maxsize=4096)
def tag_key(tag: str) -> str:
    """A quotation mark would end a `tag:` term, so an apostrophe stands for it."""
    plain = re.sub(f"[{QUOTES}]", "'", unicodedata.normalize("NFC", tag))
    return " ".join(plain.casefold().split())
