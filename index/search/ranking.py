"""Which pages are hits, and in what order.

A page is wanted if it is on the topic and of the genre. BM25F (Robertson and Zaragoza, 2009)
measures the first, and under a genre filter it is multiplied by the probability of the second.
"""

import functools
import math
import sqlite3
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genretagger.genres import GenreList
from index.engine import analysis
from index.engine.documents import FIELDS, TITLE
from index.engine.fulltext import FullText, Matches, Pattern
from index.engine.postings import Ints, field_counts, intersection
from index.search.catalogue import Catalogue, Mask, largest_first
from index.search.query import Clause, Match, Query
from index.store import lookup

_NO_ROWS: Ints = np.zeros(0, np.int64)

Floats = NDArray[np.floating]

K1 = 1.2
B = 0.75
# The title, the main text, the rest of the page, the note, the tags and the address.
FIELD_WEIGHTS = (3.0, 1.0, 0.25, 2.0, 3.0, 2.0)
TITLE_BONUS = 1.0
# Ranks, by genre alone, the pages that hold none of the words.
BASE_SCORE = 0.01
# Positions are read for only so many of the best pages.
RESCORED = 30
# Puts the page whose address was pasted before those that cite it.
_OWN_ADDRESS = 1000.0

Names = tuple[str, ...]


class Found(NamedTuple):
    """A clause, each of its patterns' matches, and the pages that have any of them.

    `own_page` is the row of the page that is saved under the clause's address, if there is one.
    """

    clause: Clause
    matches: list[Matches]
    pages: Mask
    own_page: Ints


class Matcher:
    """Matches one search against one moment of the library, looking each pattern up once."""

    def __init__(self, db: sqlite3.Connection, fulltext: FullText, catalogue: Catalogue) -> None:
        self._db = db
        self._fulltext = fulltext
        self._catalogue = catalogue
        self._matches: dict[Pattern, Matches] = {}
        self._found: dict[Clause, Found] = {}

    def find(self, clause: Clause) -> Found:
        if (found := self._found.get(clause)) is None:
            found = self._found[clause] = self._match(clause)
        return found

    def _match(self, clause: Clause) -> Found:
        matches = list(map(self._find, clause.patterns))
        if clause.in_title:
            matches = list(map(_in_title, matches))
        saved = lookup.locate(self._db, clause.key) if clause.key and not clause.in_title else None
        own_page = self._catalogue.ids.searchsorted([saved.id]) if saved else _NO_ROWS
        having = np.zeros(len(self._catalogue), bool)
        for rows in (own_page, *(each.rows for each in matches)):
            having[rows] = True
        return Found(clause, matches, having, own_page)

    def admitted(self, query: Query) -> Mask:
        """Mark the pages that pass all that always binds, but for the genres."""
        admitted = np.full(len(self._catalogue), not query.wordless)
        for clause in query.clauses:
            if clause.binding:
                admitted &= self.find(clause).pages
        for clause in query.forbidden:
            admitted &= ~self.find(clause).pages
        for each in query.filters:
            admitted &= each.passed(self._catalogue)
        return admitted

    def _find(self, pattern: Pattern) -> Matches:
        if pattern not in self._matches:
            self._matches[pattern] = self._fulltext.find(pattern)
        return self._matches[pattern]


def _in_title(matches: Matches) -> Matches:
    kept = matches.counts[:, TITLE] > 0
    return Matches(matches.rows[kept], matches.counts[kept] * (np.arange(FIELDS) == TITLE))


class Scores(NamedTuple):
    """A page's score is its `topic` times its `factor`."""

    topic: Floats
    factor: Floats


class Ranker:
    """Scores pages against the lengths of one state of the library."""

    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths
        # Most pages have no note or tags, and should not make those that do look long.
        averages = lengths.sum(axis=0) / np.maximum(np.count_nonzero(lengths, axis=0), 1)
        norms = 1 - B + B * lengths / np.maximum(averages, 1)
        self._weights = (FIELD_WEIGHTS / norms).astype(np.float32)

    def _idf(self, holders: int) -> float:
        return math.log(1 + (len(self.lengths) - holders + 0.5) / (holders + 0.5))

    def score(
        self, found: list[Found], rows: Ints, probability: Floats | None, topical: list[bool]
    ) -> Scores:
        """Score these rows by how often they have each clause.

        `probability` is None without a genre filter. A clause is `topical` unless it only names a
        wanted genre.
        """
        places = np.full(len(self.lengths), -1)
        places[rows] = np.arange(len(rows))
        topic, in_title = np.zeros(len(rows)), np.zeros(len(rows))
        title_weight = 0.0
        for each, counts_for_title in zip(found, topical, strict=True):
            best, has_in_title = np.zeros(len(rows)), np.zeros(len(rows), bool)
            for matches in each.matches:
                kept = np.flatnonzero(places[matches.rows] >= 0)
                its_rows, counts = matches.rows[kept], matches.counts.take(kept, axis=0)
                at = places[its_rows]
                scores = self._idf(len(matches.rows)) * self._saturated(its_rows, counts)
                best[at] = np.maximum(best[at], scores)
                has_in_title[at] |= counts[:, TITLE] > 0
            topic += best
            if len(each.own_page):
                topic[rows == each.own_page] += _OWN_ADDRESS
            if probability is not None and counts_for_title:
                weight = self.rarity(each)
                in_title += weight * has_in_title
                title_weight += weight
        if probability is None:
            return Scores(topic, np.ones(len(rows)))
        # Within one genre, a title says what the page is about, where its text may only mention it.
        bonus = 1 + TITLE_BONUS * in_title / (title_weight or 1)
        return Scores(BASE_SCORE + topic, bonus * probability)

    def neighbours(
        self, found: list[Found], positions: list[Ints], fulltext: FullText, rows: Ints
    ) -> Floats:
        """Score the query's words that stand side by side, as typed, as one more word.

        "Running shoes" is a topic; "running" and "shoes" far apart may be two others.
        """
        scores = np.zeros(len(rows))
        edges = fulltext.edges[rows]
        for (first, here), (second, there) in pairwise(zip(found, positions, strict=True)):
            together = intersection(here + len(first.clause.patterns[0].words), there)
            if len(together):
                counts = field_counts(np.diff(together.searchsorted(edges)))
                weight = (self.rarity(first) + self.rarity(second)) / 2
                scores += weight * self._saturated(rows, counts)
        return scores

    def rarity(self, found: Found) -> float:
        return self._idf(int(np.count_nonzero(found.pages)))

    def _saturated(self, rows: Ints, counts: NDArray[np.integer]) -> Floats:
        weights = self._weights.take(rows, axis=0)
        frequency = np.einsum("ij,ij->i", counts.astype(np.float32), weights)
        return frequency * (K1 + 1) / (frequency + K1)


def any_of(probabilities: Floats) -> Floats:
    """Return the probability of at least one genre, given a row for each."""
    return 1 - np.prod(1 - probabilities.astype(np.float64), axis=0)


def best_first(scores: Floats, count: int) -> Ints:
    """Return the places of the highest scores. Equal ones keep their order."""
    places = np.arange(len(scores))
    if 0 < count < len(scores):
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]


class Selection(NamedTuple):
    """`complete` pages have every word, and `close` ones, which include them, at least one."""

    complete: Mask
    close: Mask
    partial: bool

    @property
    def hits(self) -> Mask:
        return self.close if self.partial else self.complete

    @property
    def total(self) -> int:
        return int(np.count_nonzero(self.hits))


class Selector:
    def __init__(
        self,
        catalogue: Catalogue,
        known: GenreList,
        found: list[Found],
        admitted: Mask,
        match: Match,
    ) -> None:
        self._catalogue = catalogue
        self._found = found
        self._named = [genres_named_by(each.clause, known) for each in found]
        self._admitted = admitted
        self._match = match
        self._selections: dict[tuple[Names, Names], Selection] = {}
        self._with_some = np.zeros(len(catalogue), bool)
        for each in found:
            self._with_some |= each.pages

    def having(self, genres: Names) -> list[Mask]:
        """Mark the pages that have each clause. A poem has "poem" while poetry is wanted."""
        masks = []
        for each, named in zip(self._found, self._named, strict=True):
            wanted = [genre for genre in named if genre in genres]
            masks.append(each.pages | self._catalogue.with_genres(wanted) if wanted else each.pages)
        return masks

    def select(self, genres: Names = (), excluded: Names = ()) -> Selection:
        if (genres, excluded) not in self._selections:
            self._selections[genres, excluded] = self._select(genres, excluded)
        return self._selections[genres, excluded]

    def _select(self, genres: Names, excluded: Names) -> Selection:
        allowed = self._admitted & ~self._catalogue.with_genres(excluded)
        if genres:
            allowed &= self._catalogue.with_genres(genres)
        complete = functools.reduce(np.logical_and, self.having(genres), allowed)
        close = complete | (allowed & self._with_some)
        if self._match == "all" or (self._match == "auto" and complete.any()):
            return Selection(complete, close, partial=False)
        return Selection(complete, close, partial=not np.array_equal(close, complete))

    def facets(self, genres: Names, excluded: Names) -> dict[str, int]:
        """Count the hits with each genre chosen alone, and the other excluded ones still so.

        Beside pages that have every word, a genre with only close ones is not listed unless it is
        in the filter already.
        """
        overall = self.select((), excluded)
        counts = self._catalogue.count_genres(overall.hits)
        for genre in dict.fromkeys((*genres, *excluded, *(g for n in self._named for g in n))):
            alone = self.select((genre,), tuple(other for other in excluded if other != genre))
            if overall.partial or alone.complete.any() or genre in genres + excluded:
                counts[genre] = alone.total
        return largest_first(counts)


def genres_named_by(clause: Clause, known: GenreList) -> Names:
    """Return the genres whose pages a loose word is a name for, such as poetry for "poems"."""
    [words, exact] = clause.patterns[0]
    if exact or clause.binding:
        return ()
    return _genres_by_noun(known).get(analysis.terms(words[0], "en"), ())


@functools.lru_cache(maxsize=4)
def _genres_by_noun(known: GenreList) -> dict[tuple[str, ...], Names]:
    named: defaultdict[tuple[str, ...], Names] = defaultdict(tuple)
    for genre in known:
        for stem in {analysis.terms(noun, "en") for noun in genre.nouns}:
            named[stem] += (genre.name,)
    return dict(named)
