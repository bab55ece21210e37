"""Searches, each against one moment of the library: matched, counted, ranked and quoted."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from genretagger.tagger import Tagger
from index import verdicts
from index.engine.fulltext import FullText
from index.engine.postings import Ints, union
from index.results import Arrears, Hit, Overview, Results
from index.search import ranking, snippets
from index.search.catalogue import Catalogue, Mask
from index.search.query import Match, Options, Query, parse_query
from index.search.ranking import Found, Matcher, Names, Ranker, Selection, Selector, genres_named_by
from index.search.spelling import Speller, respelled_text
from index.store import segments
from index.store.database import Database
from index.store.openings import Openings

FEW = 5
"""With fewer pages that have every word, the closest follow them."""

# A query of this many words is a description, not a list of keywords.
_DESCRIPTION_WORDS = 4


class Searcher:
    """Answers queries in turn: they are bound by the processor, so threads would gain nothing.

    `settle` is told of the work that a search finds undone, and says whether it did any at once.
    """

    def __init__(
        self,
        database: Database,
        fulltext: FullText,
        tagger: Tagger,
        settle: Callable[[Arrears], bool],
    ) -> None:
        self._database = database
        self._fulltext = fulltext
        self._tagger = tagger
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

    def genre_counts(self, tagger: Tagger) -> dict[str, int]:
        with self._snapshot(tagger):
            return self._catalogue.count_genres(np.ones(len(self._catalogue), bool))

    def overview(self, tagger: Tagger) -> Overview:
        with self._snapshot(tagger):
            return self._catalogue.overview()

    def search(self, tagger: Tagger, query: Query, options: Options) -> Results:
        with self._snapshot(tagger) as db:
            self._fulltext.cover(db, self._catalogue.ids)
            if self._ranker.lengths is not self._fulltext.lengths:
                self._ranker = Ranker(self._fulltext.lengths)
            snapshot = Snapshot(db, self._tagger, self._catalogue, self._fulltext, self._ranker)
            return Search(snapshot, query, options).results()

    @contextmanager
    def _snapshot(self, tagger: Tagger) -> Iterator[sqlite3.Connection]:
        """Return one read transaction, with the catalogue and the segments in step with it."""
        with self._lock:
            with self._database.reading() as db:
                if not self._settle(self._follow(db, tagger)):
                    yield db
                    return
            with self._database.reading() as db:
                self._follow(db, tagger)
                yield db

    def _follow(self, db: sqlite3.Connection, tagger: Tagger) -> Arrears:
        if tagger is not self._tagger:  # The user's own genres have changed.
            self._tagger, self._catalogue = tagger, Catalogue(tagger)
        self._catalogue.refresh(db)
        damaged = self._fulltext.open_segments(db)
        return Arrears(self._catalogue.untagged, segments.backlog(db), damaged)


class Snapshot(NamedTuple):
    """The library at one moment."""

    db: sqlite3.Connection
    tagger: Tagger
    catalogue: Catalogue
    fulltext: FullText
    ranker: Ranker


class Search:
    """One query against one snapshot."""

    def __init__(self, library: Snapshot, query: Query, options: Options) -> None:
        self._library = library
        self._options = options
        self._known = library.tagger.genres
        self._matcher = Matcher(library.db, library.fulltext, library.catalogue)
        self._speller = Speller(self._matcher, library.fulltext, library.ranker, self._known)
        self._typed = query
        self._admitted = self._matcher.admitted(query)
        self._searched, self._proposed = self._respell()
        self._found = list(map(self._matcher.find, self._searched.clauses))
        self._selector = self._selector_for(self._searched, self._admitted, options.match)
        if options.match == "auto" and self._is_complete_by_accident():
            self._selector = self._selector_for(self._searched, self._admitted, "any")

    def results(self) -> Results:
        query, options = self._typed, self._options
        genres, excluded = query.genres, query.excluded_genres
        selection, unfiltered = self._selector.select(genres, excluded), self._selector.select()
        relaxed = options.relax and not selection.total and unfiltered.total > 0
        if relaxed:
            selection, genres = unfiltered, ()
        hits = self._hits(selection.hits, genres, options.offset, options.limit)
        respelled = self._searched != query and selection.total > 0
        return Results(
            total=selection.total,
            hits=hits,
            partial=selection.partial,
            closest=self._closest(selection, genres, room=options.limit - len(hits)),
            complete_total=int(np.count_nonzero(selection.complete)),
            any_total=int(np.count_nonzero(selection.close)),
            facets=self._selector.facets(query.genres, excluded),
            unfiltered_total=unfiltered.total,
            relaxed=relaxed,
            genres=query.genres,
            exclude=excluded,
            suggestion=respelled_text(query, self._searched) if respelled else self._suggestion(),
            respelled=respelled,
        )

    def _respell(self) -> tuple[Query, Query]:
        """Return the query to search for, and one that is only worth suggesting."""
        if not self._admitted.any():
            return self._typed, self._typed
        query = self._speller.respell_unknown(self._typed, self._admitted)
        if (bolder := self._speller.respell_rare(query, self._admitted)) is query:
            return query, query
        # One word that some page does have gives too little to go by.
        is_lone = len(query.clauses) == 1 and self._speller.finds_itself(query.clauses[0])
        return (query if is_lone else bolder), bolder

    def _is_complete_by_accident(self) -> bool:
        """Say whether a description's best page lacks a word, though some pages have them all.

        A very long page has almost any words somewhere, and must not hide the one that was meant.
        Like respelling, this ignores the genre filter, so that the counts hold under any.
        """
        if sum(not found.clause.binding for found in self._found) < _DESCRIPTION_WORDS:
            return False
        complete, close, _ = self._selector.select()
        if not complete.any():
            return False
        rows = np.flatnonzero(close)
        scores = self._scores(rows, ()).topic
        return bool(scores.max() > scores[complete[rows]].max())

    def _suggestion(self) -> str | None:
        """Return another spelling of the query, if it finds something."""
        query = self._typed
        if self._admitted.any():
            text = respelled_text(query, self._proposed)
        else:
            text = self._speller.respell_phrases(query)
        if text == query.text:
            return None
        other = parse_query(text, self._known)
        selector = self._selector_for(other, self._matcher.admitted(other), self._options.match)
        return text if selector.select(query.genres, query.excluded_genres).total else None

    def _selector_for(self, query: Query, admitted: Mask, match: Match) -> Selector:
        found = list(map(self._matcher.find, query.clauses))
        return Selector(self._library.catalogue, self._known, found, admitted, match)

    def _closest(self, selection: Selection, genres: Names, room: int) -> list[Hit]:
        options = self._options
        if (
            not options.closest
            or options.match == "all"
            or options.offset
            or selection.total >= FEW
        ):
            return []
        return self._hits(selection.close & ~selection.hits, genres, 0, room)

    def _hits(self, among: Mask, genres: Names, offset: int, limit: int) -> list[Hit]:
        order = self._library.catalogue.newest_first
        rows = order[among[order]]
        if not limit or offset >= len(rows):
            return []
        if self._options.sort == "date":
            rows = rows[offset : offset + limit]
            scores = np.multiply(*self._scores(rows, genres))
            return self._describe(rows, scores, genres, self._positions(rows))

        topic, factor = self._scores(rows, genres)
        best = ranking.best_first(topic * factor, max(offset + limit, ranking.RESCORED))
        rows, topic, factor = rows[best], topic[best], factor[best]
        head = rows[: ranking.RESCORED if len(self._found) > 1 else 0]
        positions = self._positions(union([head, rows[offset : offset + limit]]))
        # This only adds, so the rescored pages stay before the rest whichever hits are asked for.
        topic[: len(head)] += self._library.ranker.neighbours(
            self._found, positions, self._library.fulltext, head
        )
        scores = topic * factor
        shown = ranking.best_first(scores, offset + limit)[offset:]
        return self._describe(rows[shown], scores[shown], genres, positions)

    def _scores(self, rows: Ints, genres: Names) -> ranking.Scores:
        probabilities = self._library.catalogue.probabilities(genres, rows)
        named = (genres_named_by(each.clause, self._known) for each in self._found)
        topical = [set(genres).isdisjoint(its_genres) for its_genres in named]
        probability = ranking.any_of(probabilities) if genres else None
        return self._library.ranker.score(self._found, rows, probability, topical)

    def _positions(self, rows: Ints) -> list[Ints]:
        """Return where each clause starts in these pages."""

        def of(found: Found) -> Ints:
            holders, fulltext = rows[found.pages[rows]], self._library.fulltext
            return union([fulltext.positions(p, holders) for p in found.clause.patterns])

        return list(map(of, self._found))

    def _describe(
        self, rows: Ints, scores: ranking.Floats, genres: Names, positions: list[Ints]
    ) -> list[Hit]:
        db, tagger, catalogue, fulltext, _ = self._library
        clauses = self._searched.clauses
        having = [mask[rows].tolist() for mask in self._selector.having(genres)]
        lengths = [len(clause.patterns[0].words) for clause in clauses]
        places = snippets.places_by_page(positions, lengths, fulltext.edges[rows])
        hits = []
        tagged = verdicts.read(db, tagger, catalogue.ids[rows].tolist())
        for number, (page, tagging, _) in enumerate(tagged):
            stretch = partial(fulltext.stretch, rows[number])
            quoter = snippets.Quoter(Openings(db, page.copy), places[number], stretch)
            lacking = (c.text for c, has in zip(clauses, having, strict=True) if not has[number])
            hit = Hit(
                key=page.key,
                site=page.site,
                title=quoter.title,
                snippet=quoter.page(),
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
