"""Where words and phrases occur: in the segments on disk, and in the pages that are in none yet.

Those pages are analysed and held in memory, so a search sees every stored page whatever state the
index on disk is in.
"""

import itertools
import sqlite3
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from index.engine import analysis, segment
from index.engine.documents import FIELDS, Document, read_document
from index.engine.lexicon import Lexicon
from index.engine.postings import (
    MAX_DOCUMENTS,
    POSTING,
    Ints,
    Inverted,
    Positions,
    Postings,
    field_counts,
    intersection,
    starts_of_runs,
    union,
)
from index.store import segments

Source = segment.Segment | Inverted

_CHECKING_THREADS = 4

_NOWHERE: Positions = np.zeros(0, np.uint32)


class Pattern(NamedTuple):
    """One word in any of its forms or, if `exact`, these very words side by side.

    A word that is a `part` is sought inside longer words instead.
    """

    words: tuple[str, ...]
    exact: bool = False
    part: bool = False


class Matches(NamedTuple):
    """The rows of the pages that have a pattern, and its count in each of their fields."""

    rows: Ints
    counts: NDArray[np.integer]


_NO_MATCHES = Matches(np.zeros(0, np.int64), np.zeros((0, FIELDS), np.uint8))


class Stretch(NamedTuple):
    """Characters of a field, and the number of their first word. No `stop` is the field's end."""

    first_word: int
    start: int
    stop: int | None


class _Placed(NamedTuple):
    """A segment, with the numbers that its documents and positions have in the whole library."""

    source: Source
    languages: frozenset[str]
    first_document: int
    first_position: int
    edges: Positions


class FullText:
    """The reader of the index, for one thread at a time.

    A page is known by its row, which is its place among the ids last given to `cover`. Positions
    count words through the whole library.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._segments: dict[str, segment.Segment] = {}
        self._recent: list[Inverted] = []
        self._ids: Ints | None = None
        self._arrange([], np.zeros(0, np.int64))

    def close(self) -> None:
        while self._segments:
            self._segments.popitem()[1].close()
        self._ids = None

    def open_segments(self, db: sqlite3.Connection) -> tuple[str, ...]:
        """Open the segments that the store has on record, and name those that are not intact."""
        trusted = segments.checksums(db)
        for name, opened in list(self._segments.items()):
            if name not in trusted or not opened.is_untouched():
                self._segments.pop(name).close()
                self._ids = None
        if new := [name for name in trusted if name not in self._segments]:
            self._ids = None
            folders = (self._folder / name for name in new)
            # Checking reads every byte, which a large index takes seconds over on one core.
            with ThreadPoolExecutor(_CHECKING_THREADS) as pool:
                parts = pool.map(segment.open_if_intact, folders, map(trusted.__getitem__, new))
                self._segments |= {
                    name: each for name, each in zip(new, parts, strict=True) if each
                }
        return tuple(name for name in new if name not in self._segments)

    def cover(self, db: sqlite3.Connection, ids: Ints) -> None:
        """Make the pages with these ids, which are in ascending order, searchable."""
        if ids is self._ids:
            return
        covered = np.zeros(len(ids), bool)

        def take(source: Source) -> bool:
            """Use a source, unless its pages are gone or another has them."""
            rows, _ = _locate(ids, source.contents.ids)
            if not len(rows) or covered[rows].any():
                return False
            covered[rows] = True
            return True

        on_disk = list(filter(take, self._segments.values()))
        self._recent = list(filter(take, self._recent))
        missing = ids[~covered].tolist()
        for start in range(0, len(missing), MAX_DOCUMENTS):
            batch = missing[start : start + MAX_DOCUMENTS]
            self._recent.append(Inverted(read_document(db, page_id) for page_id in batch))
        self._arrange([*on_disk, *self._recent], ids)
        self._ids = ids

    def find(self, pattern: Pattern) -> Matches:
        if pattern.exact:
            return self._find_phrase(pattern.words)
        return self._find_part(*pattern.words) if pattern.part else self._find_word(*pattern.words)

    def positions(self, pattern: Pattern, rows: Ints) -> list[Ints]:
        """Return the positions in these pages of each of a pattern's words, in no order."""
        spans: defaultdict[tuple[int, str], list[list[int]]] = defaultdict(list)
        places = (
            self._source_of_row[rows],
            self._language_of_row[rows],
            self.edges[rows, ::FIELDS],
        )
        for number, language, span in zip(*(column.tolist() for column in places), strict=True):
            spans[number, self._languages[language]].append(span)
        # The pieces are many and short, so a call to NumPy for each would be most of the work.
        pieces: list[memoryview] = []
        origins, lengths = [], []
        for (number, language), its_spans in spans.items():
            source, origin = self._placed[number].source, self._placed[number].first_position
            for found in _positions(source, pattern, language):
                for start, end in its_spans:
                    first = bisect_left(found, start - origin)
                    if (last := bisect_left(found, end - origin, first)) > first:
                        pieces.append(found[first:last])
                        origins.append(origin)
                        lengths.append(last - first)
        joined = np.frombuffer(b"".join(pieces), np.uint32)
        starts = joined + np.array(origins, np.int64).repeat(lengths)
        return [starts + offset for offset in range(len(pattern.words))]

    def stretch(self, row: int, field: int, words: range) -> Stretch:
        """Return a short stretch of a field's text that holds the words with these numbers."""
        placed = self._placed[self._source_of_row.item(row)]
        origin = self.edges.item(row, field) - placed.first_position
        last = self.edges.item(row, field + 1) - placed.first_position - 1
        blocks, offsets = placed.source.contents.blocks.data, placed.source.contents.offsets.data
        first = bisect_right(blocks, min(origin + words.start, last)) - 1
        following = bisect_right(blocks, min(origin + words.stop, last), first)
        return Stretch(blocks[first] - origin, offsets[first], offsets[following] or None)

    def count(self, word: str, up_to: int) -> int:
        """Return how often a word occurs in this very form, counting no further than needed."""
        form, count = analysis.fold(word), 0
        terms = {analysis.terms(form, language)[0] for language in self._languages}
        for placed, term in itertools.product(self._placed, terms):
            if (postings := placed.source.postings(term)) and form in postings.forms:
                count += postings.forms[form][1]
                if count >= up_to:
                    break
        return count

    def lexicon(self) -> Lexicon:
        return Lexicon([placed.source.words for placed in self._placed])

    def _arrange(self, sources: list[Source], ids: Ints) -> None:
        """Number the sources' documents and positions one after another, and find their rows."""
        self.edges: Ints = np.zeros((len(ids), FIELDS + 1), np.int64)
        """For each row, the position at which each field starts, and where the last one ends."""
        self._placed: list[_Placed] = []
        self._source_of_row = np.zeros(len(ids), np.int32)
        self._language_of_row = np.zeros(len(ids), np.int8)
        self._row_of_document = np.full(sum(len(s.contents.ids) for s in sources), -1)
        numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        document = position = 0
        for source in sources:
            own_ids, edges = source.contents.ids, source.contents.edges()
            rows, live = _locate(ids, own_ids)
            names = source.contents.languages[live].tolist()
            self._row_of_document[document + np.flatnonzero(live)] = rows
            self._source_of_row[rows] = len(self._placed)
            self._language_of_row[rows] = list(map(numbers.__getitem__, names))
            by_document = sliding_window_view(edges, FIELDS + 1)[::FIELDS]
            self.edges[rows] = by_document[live] + np.int64(position)
            self._placed.append(_Placed(source, frozenset(names), document, position, edges))
            document += len(own_ids)
            position += int(edges[-1])
        self._languages = list(numbers)
        self.lengths = field_counts(np.diff(self.edges) - 1)
        """For each row, the number of words in each field."""

    def _find_word(self, word: str) -> Matches:
        """Look for a word's stem in each language among the pages of that language."""
        languages_of = defaultdict(list)
        for language in self._languages:
            for term in analysis.terms(word, language):
                languages_of[term].append(language)
        found = []
        for term, languages in languages_of.items():
            holders = [each for each in self._placed if not each.languages.isdisjoint(languages)]
            if len((matches := self._read([(each, term) for each in holders], languages)).rows):
                found.append(matches)
        if len(found) == 1:
            return found[0]
        rows, counts = _joined(found)
        if sum(map(len, languages_of.values())) > len(self._languages):  # Two stems in one.
            rows, firsts = np.unique(rows, return_index=True)
            counts = counts[firsts]
        return Matches(rows, counts)

    def _find_part(self, word: str) -> Matches:
        """Add up each page's counts of all the compounds that have this part."""
        terms: defaultdict[str, list[tuple[_Placed, str]]] = defaultdict(list)
        for placed in self._placed:
            if placed.languages.isdisjoint(analysis.COMPOUNDING):
                continue
            for language, its_terms in placed.source.compounds.terms(word).items():
                terms[language] += [(placed, term) for term in its_terms]
        rows, counts = _joined([self._read(its, [name]) for name, its in terms.items() if its])
        if not len(rows):
            return _NO_MATCHES
        order = rows.argsort()
        firsts = np.flatnonzero(starts_of_runs(rows[order]))
        return Matches(rows[order[firsts]], np.add.reduceat(counts[order], firsts, dtype=np.uint32))

    def _read(self, terms: list[tuple[_Placed, str]], languages: list[str]) -> Matches:
        """Read the postings of terms, each in its segment, for the pages in these languages."""
        blocks, firsts = [], []
        for placed, term in terms:
            if found := placed.source.postings(term):
                blocks.append(found.documents())
                firsts.append(placed.first_document)
        if not blocks:
            return _NO_MATCHES
        postings = np.frombuffer(b"".join(blocks), POSTING)
        sizes = [len(block) // POSTING.itemsize for block in blocks]
        rows = self._row_of_document.take(np.array(firsts).repeat(sizes) + postings["document"])
        is_kept = rows >= 0
        if len(languages) < len(self._languages):
            wanted = np.array([language in languages for language in self._languages])
            is_kept &= wanted.take(self._language_of_row.take(rows))
        if not is_kept.all():
            rows, postings = rows[is_kept], postings.compress(is_kept)
        return Matches(rows, postings["counts"])

    def _find_phrase(self, words: tuple[str, ...]) -> Matches:
        phrase = _Phrase(words)
        found = []
        for source, languages, first_document, _, edges in self._placed:
            if len(starts := phrase.starts(source.postings, languages)):
                documents, counts = _count_by_document(starts, edges)
                rows = self._row_of_document[first_document + documents]
                found.append(Matches(rows[rows >= 0], counts[rows >= 0]))
        return _joined(found)


def matching_words(text: str, language: str | None, patterns: Iterable[Pattern]) -> set[int]:
    """Return the numbers of the words that a search would find in any text."""
    source = Inverted([Document(0, language, (text, *[""] * (FIELDS - 1)))])
    language = analysis.analysed_as(language)
    return {
        start + offset
        for pattern in patterns
        for start in itertools.chain(*_positions(source, pattern, language))
        for offset in range(len(pattern.words))
    }


def _positions(source: Source, pattern: Pattern, language: str) -> list[memoryview]:
    """Return sorted lists of the positions at which a pattern starts in one segment."""
    if pattern.exact:
        return [_Phrase(pattern.words).starts(source.postings, [language]).data]
    [word] = pattern.words
    terms = (
        source.compounds.terms(word).get(language, ())
        if pattern.part
        else analysis.terms(word, language)
    )
    lists = filter(None, map(source.postings, terms))
    return [postings.positions(form).data for postings in lists for form in postings.forms]


def _joined(found: list[Matches]) -> Matches:
    return Matches(*map(np.concatenate, zip(*found, strict=True))) if found else _NO_MATCHES


def _locate(
    ascending: NDArray[np.integer], wanted: NDArray[np.integer]
) -> tuple[Ints, NDArray[np.bool_]]:
    """Return where in `ascending` the `wanted` values that it has are, and which those are."""
    places = np.searchsorted(ascending, wanted)
    present = places < len(ascending)
    present[present] = ascending[places[present]] == wanted[present]
    return places[present], present


class _Phrase:
    """Words in their very forms, which each language files under its own stems."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self._forms = list(map(analysis.fold, words))
        # The longest word is the likeliest to be absent, which saves looking up the others.
        self._longest_first = sorted(enumerate(self._forms), key=lambda word: -len(word[1]))
        self._terms: dict[str, tuple[str, ...]] = {}

    def starts(
        self, postings_of: Callable[[str], Postings | None], languages: Iterable[str]
    ) -> Positions:
        """Return the positions in one segment at which the phrase starts."""
        found = [self._starts(postings_of, terms) for terms in set(map(self._terms_in, languages))]
        found = [starts for starts in found if len(starts)] or [_NOWHERE]
        return found[0] if len(found) == 1 else union(found)

    def _terms_in(self, language: str) -> tuple[str, ...]:
        if language not in self._terms:
            self._terms[language] = tuple(analysis.terms(f, language)[0] for f in self._forms)
        return self._terms[language]

    def _starts(
        self, postings_of: Callable[[str], Postings | None], terms: tuple[str, ...]
    ) -> Positions:
        words = []
        for offset, form in self._longest_first:
            term = terms[offset]
            if not (postings := postings_of(term)) or form not in postings.forms:
                return _NOWHERE
            words.append((postings.forms[form][1], offset, postings, form))
        (_, offset, postings, form), *commoner = sorted(words, key=lambda word: word[:2])
        positions = postings.positions(form)
        starts = positions[positions.searchsorted(np.uint32(offset)) :] - offset
        for _, offset, postings, form in commoner:
            if len(starts):
                starts = intersection(starts + offset, postings.positions(form)) - offset
        return starts


def _count_by_document(positions: Positions, edges: Positions) -> tuple[Ints, NDArray[np.integer]]:
    """Return a segment's documents that hold any of the positions, and how many in each field."""
    cuts = positions.searchsorted(edges)
    documents = np.flatnonzero(cuts[FIELDS::FIELDS] > cuts[:-1:FIELDS])
    counts = (cuts[1:] - cuts[:-1]).reshape(-1, FIELDS)[documents]
    return documents, field_counts(counts).clip(max=255)
