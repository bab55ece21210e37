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
from index.search.filters import passing
from index.search.query import Clause, Match, Query
from index.store import pages

Floats = NDArray[np.floating]
Names = tuple[str, ...]

K1 = 1.2
B = 0.75
# The title, the main text, the rest of the page, the note, the tags, the address and other copies.
FIELD_WEIGHTS = (3.0, 1.0, 0.25, 2.0, 3.0, 2.0, 0.5)
# What a word counts for inside a longer one.
PART_WEIGHT = 0.5
TITLE_BONUS = 1.0
# A page that lacks a word is a hit if it has this share of the best page's topic score.
GOOD_FIT = 0.65
# Ranks, by genre alone, the pages that hold none of the words.
BASE_SCORE = 0.01
# Positions are read for only so many of the best pages.
RESCORED = 30
# Puts the page whose address was pasted before those that cite it.
_OWN_ADDRESS = 1000.0


class Found(NamedTuple):
    """A clause, the matches of those of its patterns that have any, and their pages.

    `rarity` is its inverse document frequency. `own_pages` are the rows of the page that is saved
    under the clause's address, or else of those near it.
    """

    clause: Clause
    matches: dict[Pattern, Matches]
    pages: Mask
    rarity: float
    own_pages: list[int]


class Matcher:
    """Matches one search against one moment of the library, looking each pattern up once."""

    def __init__(self, db: sqlite3.Connection, fulltext: FullText, catalogue: Catalogue) -> None:
        self._db = db
        self._catalogue = catalogue
        self._find = functools.cache(fulltext.find)
        self._found: dict[Clause, Found] = {}

    def find(self, clause: Clause) -> Found:
        if (found := self._found.get(clause)) is None:
            found = self._found[clause] = self._match(clause)
        return found

    def _match(self, clause: Clause) -> Found:
        matches = {}
        having = np.zeros(len(self._catalogue), bool)
        for pattern in clause.with_parts():
            its = _in_title(self._find(pattern)) if clause.in_title else self._find(pattern)
            if len(its.rows):
                matches[pattern] = its
                having[its.rows] = True
        own_pages = []
        if clause.key and not clause.in_title:
            exact = pages.find(self._db, clause.key)
            saved = [exact] if exact else pages.near(self._db, clause.key)
            own_pages = self._catalogue.ids.searchsorted([page.id for page in saved]).tolist()
            having[own_pages] = True
        holders = np.count_nonzero(having)
        rarity = math.log(1 + (len(having) - holders + 0.5) / (holders + 0.5))
        return Found(clause, matches, having, rarity, own_pages)

    def admitted(self, query: Query) -> Mask:
        """Mark the pages that pass all that always binds, but for the genres."""
        admitted = np.full(len(self._catalogue), not query.wordless)
        for clause in query.clauses:
            if clause.binding:
                admitted &= self.find(clause).pages
        for clause in query.forbidden:
            admitted &= ~self.find(clause).pages
        for passed in passing(query.filters, self._catalogue):
            admitted &= passed
        return admitted


def _in_title(matches: Matches) -> Matches:
    kept = matches.counts[:, TITLE] > 0
    return Matches(matches.rows[kept], matches.counts[kept] * (np.arange(FIELDS) == TITLE))


class Ranker:
    """Scores pages against the lengths of one state of the library."""

    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths
        # Most pages have no note or tags, and should not make those that do look long.
        averages = lengths.sum(axis=0) / np.maximum(np.count_nonzero(lengths, axis=0), 1)
        norms = 1 - B + B * lengths / np.maximum(averages, 1)
        self._weights = (FIELD_WEIGHTS / norms).astype(np.float32)

    def topic(self, found: list[Found]) -> Floats:
        """Score every page by how often it has each clause."""
        topic = np.zeros(len(self.lengths), np.float32)
        for each in found:
            best = np.zeros_like(topic)
            for number, (pattern, (rows, counts)) in enumerate(each.matches.items()):
                scores = self._saturated(rows, counts, PART_WEIGHT if pattern.part else 1)
                best[rows] = np.maximum(best[rows], scores) if number else scores
            topic += each.rarity * best
            if each.own_pages:
                topic[each.own_pages] += _OWN_ADDRESS
        return topic

    def title_bonus(self, found: list[Found], rows: Ints) -> Floats:
        """Return a factor for these rows that grows with the share of the query in their titles.

        Within one genre, a title says what the page is about, where its text may only mention it.
        """
        in_title, whole = np.zeros(len(rows)), 0.0
        for each in found:
            has = np.zeros(len(self.lengths), bool)
            for its_rows, counts in each.matches.values():
                has[its_rows[counts[:, TITLE] > 0]] = True
            in_title += each.rarity * has[rows]
            whole += each.rarity
        return 1 + TITLE_BONUS * in_title / (whole or 1)

    def neighbours(
        self, found: list[Found], positions: list[Ints], fulltext: FullText, rows: Ints
    ) -> Floats:
        """Score the query's words that stand side by side, as typed, as one more word.

        "Running shoes" is a topic; "running" and "shoes" far apart may be two others.
        """
        scores = np.zeros(len(rows))
        edges = fulltext.edges[rows]
        for (first, here), (second, there) in pairwise(zip(found, positions, strict=True)):
            together = intersection(here + 1, there)
            if len(together):
                counts = field_counts(np.diff(together.searchsorted(edges)))
                weight = (first.rarity + second.rarity) / 2
                scores += weight * self._saturated(rows, counts)
        return scores

    def _saturated(self, rows: Ints, counts: NDArray[np.integer], weight: float = 1) -> Floats:
        weights = self._weights.take(rows, axis=0)
        frequency = np.einsum("ij,ij->i", counts.astype(np.float32), weights)
        return frequency * (K1 + 1) / (frequency + K1 / weight)


def best_first(scores: Floats, count: int) -> Ints:
    """Return the places of the highest scores. Equal ones keep their order."""
    places = np.arange(len(scores))
    if 0 < count < len(scores):
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]


class Selection(NamedTuple):
    """The `hits`, and the pages that have every word and those that have at least one."""

    hits: Mask
    complete: Mask
    close: Mask


class Selector:
    """Which pages answer one query under any genre filter, and so every count that is shown."""

    def __init__(
        self,
        catalogue: Catalogue,
        known: GenreList,
        found: list[Found],
        admitted: Mask,
        match: Match,
        topic: Floats,
    ) -> None:
        self._catalogue = catalogue
        self._found = found
        self._named = [genres_named_by(each.clause, known) for each in found]
        self._admitted = admitted
        self._match = match
        self._selections: dict[tuple[Names, Names], Selection] = {}
        self.topic = topic
        self._with_some = topic > 0
        # A page that lacks a word must fit well to stand among those that have them all. This
        # ignores the genre filter, so that a genre's count is the same under any.
        has_all = functools.reduce(np.logical_and, self.having(()), admitted).any()
        bar = GOOD_FIT * (topic * admitted).max() if has_all else 0
        self._fitting = self._with_some & (topic >= bar)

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
        hits = complete if self._match == "all" else complete | (allowed & self._fitting)
        if self._match == "any" or (self._match == "auto" and not hits.any()):
            hits = close
        return Selection(hits, complete, close)

    def facets(self, genres: Names, excluded: Names) -> dict[str, int]:
        """Count the hits with each genre chosen alone, and the other excluded ones still so.

        A genre that none of the hits has is left out, unless it is in the filter, or its name is
        the word that its pages lack.
        """
        counts = self._catalogue.count_genres(self.select((), excluded).hits)
        for genre in dict.fromkeys((*genres, *excluded, *(g for n in self._named for g in n))):
            alone = self.select((genre,), tuple(other for other in excluded if other != genre))
            if genre in (*counts, *genres, *excluded) or alone.complete.any():
                counts[genre] = self._catalogue.count(alone.hits)
        return largest_first(counts)


def genres_named_by(clause: Clause, known: GenreList) -> Names:
    """Return the genres whose pages a loose word is a name for, such as poetry for "poems"."""
    words, exact, _ = clause.patterns[0]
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
