"""What is known of every page beside its words, as arrays, so that filters and counts are quick."""

import functools
import itertools
import operator
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

import numpy as np
from numpy.typing import NDArray

from genrebase.dates import local_time
from genretagger.tagger import Tagger
from index import verdicts
from index.addresses.sites import Scope
from index.engine.postings import Ints
from index.results import Overview
from index.store import pages

Mask = NDArray[np.bool_]

_PAGES_AT_ONCE = 500


class Catalogue:
    """One row per page, in ascending order of id. For one thread at a time."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._revision = -1
        self._columns = {name: column for column, name in enumerate(tagger.genres.names)}
        # Many pages share a site or a set of tags, so a row holds only its number.
        self._sites: defaultdict[str | None, int] = defaultdict(itertools.count().__next__)
        self._tag_sets: dict[tuple[str, ...], int] = {}
        self._sets_with: defaultdict[str, list[int]] = defaultdict(list)
        width = len(self._columns)
        self._row_type = np.dtype(
            [("id", "i8"), ("site", "i4"), ("tags", "i4"), ("saved", "i8"), ("day", "i4"),
             ("language", "S2"), ("tagged", "?"), ("scores", "f4", (width,)),
             ("genres", "?", (width,))]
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
        parts = [self._rows[~np.isin(self.ids, changed)]]
        for start in range(0, len(changed), _PAGES_AT_ONCE):
            tagged = verdicts.read(db, self._tagger, changed[start : start + _PAGES_AT_ONCE])
            parts.append(self._as_rows(tagged))
        rows = np.concatenate(parts)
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

    def probabilities(self, genres: Iterable[str], rows: Ints) -> NDArray[np.float32]:
        """Return a row for each genre, with the probability that each of these pages has it."""
        return np.array([self._rows["scores"][rows, self._columns[name]] for name in genres])

    def with_tags(self, tags: Iterable[str]) -> Mask:
        chosen = np.zeros(len(self._tag_sets), bool)
        for tag in tags:
            chosen[self._sets_with.get(_tag_key(tag), [])] = True
        return chosen[self._rows["tags"]]

    def in_languages(self, codes: Iterable[str]) -> Mask:
        return np.isin(self._rows["language"], [code.encode() for code in codes])

    def saved_since(self, day: date) -> Mask:
        return self._rows["day"] >= day.toordinal()

    def in_scopes(self, scopes: Iterable[Scope]) -> Mask:
        marked = np.zeros(len(self), bool)
        sites = list(self._sites)
        for scope in scopes:
            inside = np.array(list(map(scope.covers_site, sites)), bool)[self._rows["site"]]
            if scope.path:
                places = self._rows[["site", "id"]][inside].tolist()
                inside[inside] = [scope.covers(sites[n], self._keys[page]) for n, page in places]
            marked |= inside
        return marked

    def count_genres(self, among: Mask) -> dict[str, int]:
        """Count the genres that these pages have, commonest first."""
        counts = np.bitwise_count(self._genre_bits & np.packbits(among)).sum(axis=1).tolist()
        return largest_first(dict(zip(self._columns, counts, strict=True)))

    def overview(self) -> Overview:
        """Tags that differ only in case count as one, under the first spelling met."""
        tags: Counter[str] = Counter()
        spellings: dict[str, str] = {}
        counts = np.bincount(self._rows["tags"], minlength=len(self._tag_sets)).tolist()
        for tag_set, count in zip(self._tag_sets, counts, strict=True):
            if count:
                for tag in {spellings.setdefault(_tag_key(tag), tag) for tag in tag_set}:
                    tags[tag] += count
        months: Counter[date] = Counter()
        for day, count in sorted(Counter(self._rows["day"].tolist()).items(), reverse=True):
            months[date.fromordinal(day).replace(day=1)] += count
        return Overview(largest_first(dict(sorted(tags.items()))), dict(months))

    def _use(self, rows: NDArray[np.void]) -> None:
        self._rows = rows
        self.ids: Ints = rows["id"].copy()
        self.newest_first: Ints = np.argsort(rows["saved"], kind="stable")[::-1].copy()
        self.untagged = len(rows) - int(rows["tagged"].sum())
        self._genres: Mask = rows["genres"].T.copy()
        self._genre_bits = np.packbits(self._genres, axis=1)

    def _number_of(self, tags: tuple[str, ...]) -> int:
        if tags not in self._tag_sets:
            for key in set(map(_tag_key, tags)):
                self._sets_with[key].append(len(self._tag_sets))
            self._tag_sets[tags] = len(self._tag_sets)
        return self._tag_sets[tags]

    def _as_rows(self, tagged: list[verdicts.TaggedPage]) -> NDArray[np.void]:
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
        scores_of = operator.itemgetter(*self._columns)
        scores = [scores_of(each.tagging.scores) for each in tagged]
        rows["scores"] = np.reshape(scores, (len(tagged), -1))
        genres = rows["genres"]
        for row, each in enumerate(tagged):
            for name in each.tagging.genres:
                genres[row, self._columns[name]] = True
        return rows


def largest_first(counts: dict[str, int]) -> dict[str, int]:
    """Sort counts, and drop those of nought."""
    return {name: count for name, count in sorted(counts.items(), key=lambda c: -c[1]) if count}


@functools.lru_cache(maxsize=4096)
def _tag_key(tag: str) -> str:
    return " ".join(unicodedata.normalize("NFC", tag).casefold().split())
