"""Searches, each against one moment of the library: matched, counted, ranked and quoted."""

import itertools
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from genretagger.tagger import Tagger
from index import taggings
from index.engine.fulltext import FullText
from index.engine.postings import Ints, union
from index.errors import QueryError
from index.results import Hit, Overview, Results
from index.search import ranking, snippets
from index.search.catalogue import Catalogue, Mask
from index.search.filters import respell_filters
from index.search.query import Options, Query, parse_query
from index.search.ranking import Floats, Found, Matcher, Names, Ranker, Selection, Selector
from index.search.spelling import Speller, respelled_text
from index.store import pages, segments
from index.store.database import Database


class Searcher:
    """Answers queries in turn: they are bound by the processor, so threads would gain nothing.

    `settle` is told how many pages a search finds untagged and unindexed, and which segments
    damaged. It says whether it did any of that work at once.
    """

    def __init__(
        self,
        database: Database,
        fulltext: FullText,
        tagger: Tagger,
        settle: Callable[[int, int, tuple[str, ...]], bool],
    ) -> None:
        self._database = database
        self._fulltext = fulltext
        self._settle = settle
        self._catalogue = Catalogue(tagger)
        self._ranker = Ranker(fulltext.lengths)
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._fulltext.close()

    def check_index(self) -> tuple[str, ...]:
        """Let go of the segments that are discarded, and name those that are lost or damaged."""
        with self._lock, self._database.reading() as db:
            return self._fulltext.open_segments(db)

    def warm_up(self, tagger: Tagger) -> None:
        with self._lock, self._database.reading() as db:
            self._follow(db, tagger)

    def overview(self, tagger: Tagger) -> Overview:
        with self._transaction(tagger):
            return self._catalogue.overview()

    def search(self, tagger: Tagger, query: Query, options: Options) -> Results:
        with self._transaction(tagger) as db:
            self._fulltext.cover(db, self._catalogue.ids)
            if self._ranker.lengths is not self._fulltext.lengths:
                self._ranker = Ranker(self._fulltext.lengths)
            search = Search(db, self._catalogue, self._fulltext, self._ranker, query, options)
            return search.results()

    @contextmanager
    def _transaction(self, tagger: Tagger) -> Iterator[sqlite3.Connection]:
        """Return one read transaction, with the catalogue and the segments in step with it."""
        with self._lock:
            with self._database.reading() as db:
                if not self._settle(*self._follow(db, tagger)):
                    yield db
                    return
            with self._database.reading() as db:
                self._follow(db, tagger)
                yield db

    def _follow(self, db: sqlite3.Connection, tagger: Tagger) -> tuple[int, int, tuple[str, ...]]:
        """Catch up with the store, and return what `settle` is told."""
        if tagger is not self._catalogue.tagger:  # The user's own genres have changed.
            self._catalogue = Catalogue(tagger)
        self._catalogue.refresh(db)
        damaged = self._fulltext.open_segments(db)
        return self._catalogue.untagged, segments.backlog(db), damaged


class Search:
    """One query against one moment of the library."""

    def __init__(
        self,
        db: sqlite3.Connection,
        catalogue: Catalogue,
        fulltext: FullText,
        ranker: Ranker,
        query: Query,
        options: Options,
    ) -> None:
        self._db = db
        self._catalogue = catalogue
        self._fulltext = fulltext
        self._ranker = ranker
        self._options = options
        self._known = catalogue.tagger.genres
        self._matcher = Matcher(db, fulltext, catalogue)
        self._speller = Speller(self._matcher, fulltext, self._known)
        self._typed = query
        self._admitted = self._matcher.admitted(query)
        self._searched, self._proposed = self._speller.respell(query, self._admitted)
        self._found = list(map(self._matcher.find, self._searched.clauses))
        self._selector = self._selector_for(self._searched, self._admitted)
        self._topic = self._selector.topic

    def results(self) -> Results:
        query, count = self._typed, self._catalogue.count
        genres, excluded = query.genres, query.excluded_genres
        selection, unfiltered = self._selector.select(genres, excluded), self._selector.select()
        relaxed = self._options.relax and not selection.hits.any() and bool(unfiltered.hits.any())
        if relaxed:
            selection, genres = unfiltered, ()
        total = count(selection.hits)
        respelled = self._searched != query and total > 0
        return Results(
            total=total,
            hits=self._hits(selection, genres),
            complete_total=count(selection.complete),
            any_total=count(selection.close),
            facets=self._selector.facets(query.genres, excluded),
            unfiltered_total=count(unfiltered.hits),
            unfiltered_complete_total=count(unfiltered.complete),
            relaxed=relaxed,
            genres=query.genres,
            exclude=excluded,
            suggestion=respelled_text(query, self._searched) if respelled else self._suggestion(),
            respelled=respelled,
        )

    def _suggestion(self) -> str | None:
        """Return another spelling of the query, if it finds something."""
        query = self._typed
        if self._admitted.any():
            text = respelled_text(query, self._proposed)
        elif (text := respell_filters(query.text, query.filters, self._catalogue)) == query.text:
            text = self._speller.respell_phrases(query)
        if text == query.text:
            return None
        try:
            other = parse_query(text, self._known)
            selector = self._selector_for(other, self._matcher.admitted(other))
        except QueryError:  # It has grown past a limit.
            return None
        return text if selector.select(query.genres, query.excluded_genres).hits.any() else None

    def _selector_for(self, query: Query, admitted: Mask) -> Selector:
        found = list(map(self._matcher.find, query.clauses))
        topic = self._ranker.topic(found)
        return Selector(self._catalogue, self._known, found, admitted, self._options.match, topic)

    def _hits(self, selection: Selection, genres: Names) -> list[Hit]:
        catalogue, fulltext, ranker = self._catalogue, self._fulltext, self._ranker
        offset, end = self._options.offset, self._options.offset + self._options.limit
        among = catalogue.fold(selection.hits, selection.complete, self._topic)
        rows = catalogue.newest_first[among[catalogue.newest_first]]
        if end == offset or offset >= len(rows):
            return []
        if self._options.sort == "date":
            rows = rows[offset:end]
            scores = np.multiply(*self._scores(rows, genres))
            return self._describe(rows, scores, genres, self._positions(rows))

        topic, factor = self._scores(rows, genres)
        best = ranking.best_first(topic * factor, max(end, ranking.RESCORED))
        rows, topic, factor = rows[best], topic[best], factor[best]
        head = rows[: ranking.RESCORED if len(self._found) > 1 else 0]
        positions = self._positions(union([head, rows[offset:end]]))
        # This only adds, so the rescored pages stay before the rest whichever hits are asked for.
        topic[: len(head)] += ranker.neighbours(self._found, positions, fulltext, head)
        scores = topic * factor
        shown = ranking.best_first(scores, end)[offset:]
        return self._describe(rows[shown], scores[shown], genres, positions)

    def _scores(self, rows: Ints, genres: Names) -> tuple[Floats, Floats]:
        """Return these pages' topic scores, and what the genre filter multiplies them by."""
        if not genres:
            return self._topic[rows], np.ones(len(rows))
        topical = [
            found
            for found in self._found
            if set(genres).isdisjoint(ranking.genres_named_by(found.clause, self._known))
        ]
        probability = self._catalogue.probability(genres, rows)
        bonus = self._ranker.title_bonus(topical, rows)
        return ranking.BASE_SCORE + self._topic[rows], bonus * probability

    def _positions(self, rows: Ints) -> list[Ints]:
        """Return the positions that each clause takes in these pages."""

        def of(found: Found) -> Ints:
            holders = rows[found.pages[rows]]
            words = (self._fulltext.positions(pattern, holders) for pattern in found.matches)
            return union([rows[:0], *itertools.chain(*words)])

        return list(map(of, self._found))

    def _describe(
        self, rows: Ints, scores: Floats, genres: Names, positions: list[Ints]
    ) -> list[Hit]:
        db, catalogue, fulltext = self._db, self._catalogue, self._fulltext
        clauses = self._searched.clauses
        having = [mask[rows].tolist() for mask in self._selector.having(genres)]
        places = snippets.places_by_page(positions, fulltext.edges[rows])
        hits = []
        tagged = taggings.read(db, catalogue.tagger, catalogue.ids[rows].tolist())
        for number, (row, (page, tagging, _)) in enumerate(zip(rows.tolist(), tagged, strict=True)):
            stretch = partial(fulltext.stretch, row)
            quoter = snippets.Quoter(db, page, places[number], stretch)
            snippet, copy = quoter.page()
            lacking = (c.text for c, has in zip(clauses, having, strict=True) if not has[number])
            hit = Hit(
                key=page.key,
                site=page.site,
                also_at=tuple(pages.duplicates(db, page)) if catalogue.has_duplicates[row] else (),
                title=quoter.title,
                snippet=snippet,
                copy=copy,
                tagging=tagging,
                score=float(scores[number]),
                details=page.details,
                note=quoter.note(page.details.note),
                missing=tuple(lacking),
                has_copy=page.has_copy,
                dead=page.dead,
            )
            hits.append(hit)
        return hits
