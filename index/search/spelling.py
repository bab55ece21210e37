"""Putting a misspelt or unfinished word right, from the words that the library's pages do have."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genretagger.genres import GenreList
from index.engine import analysis
from index.engine.fulltext import FullText, Pattern
from index.engine.lexicon import WORD_LENGTHS
from index.search.catalogue import Mask
from index.search.query import Clause, Query
from index.search.ranking import Found, Matcher, Ranker, genres_named_by

_MAX_RESPELLED = 3
_MAX_CANDIDATES = 4
# One edit would turn a shorter word into any other, and two a word under the second length.
_ONE_EDIT_LENGTH, _TWO_EDITS_LENGTH = 4, 7
# How likely other slips are, beside leaving out, doubling or swapping a letter.
_WRONG_LETTER, _FIRST_LETTER, _SECOND_EDIT, _UNFINISHED = 0.05, 0.1, 0.02, 0.5
# Pages misspell too, and a misspelling may share a stem with a real word. So a word is in doubt
# if it is this rare in this very form, and a neighbour so many times as common.
_RARE_COUNT, _RARE_PER_PAGE, _COMMONER = 10, 0.005, 20
# The neighbour must also find more pages, and so many times as many as have the typed form.
_GAIN = 3
# A page that has half of the other words counts for a sixteenth of one that has them all.
_CONTEXT_POWER = 4


class _Candidate(NamedTuple):
    """A real word, how often it occurs, and how likely a slip from it to the typed one is."""

    word: str
    frequency: int
    likelihood: float

    def support(self, occurrences: float) -> float:
        # People search for rarer words than pages use, so frequency counts by its root.
        return self.likelihood * occurrences**0.5


class Speller:
    """Respells one query. It does not know the genre filter, so every count holds under any."""

    def __init__(
        self, matcher: Matcher, fulltext: FullText, ranker: Ranker, known: GenreList
    ) -> None:
        self._matcher = matcher
        self._fulltext = fulltext
        self._ranker = ranker
        self._known = known

    def respell_unknown(self, query: Query, admitted: Mask) -> Query:
        """Replace the loose words that no page has."""
        unknown = [
            clause
            for clause in query.clauses
            if not clause.binding and self._may_be_wrong(clause) and not self._pages(clause)
        ]
        for clause in unknown[:_MAX_RESPELLED]:
            candidates = self._candidates(clause, query, is_unknown=True)
            if better := self._likeliest(candidates, clause, query, admitted):
                query = _replacing(query, clause, better)
        return query

    def respell_rare(self, query: Query, admitted: Mask) -> Query:
        """Let a rare loose word stand for a far commoner one that is found with all the others."""
        rare = max(_RARE_COUNT, int(_RARE_PER_PAGE * len(admitted)))
        doubtful = (
            (clause, count)
            for clause in query.clauses
            if not clause.binding and self._may_be_wrong(clause) and self._pages(clause)
            if (count := self._fulltext.count(clause.text, up_to=rare + 1)) <= rare
        )
        for clause, count in itertools.islice(doubtful, _MAX_RESPELLED):
            among = admitted.copy()
            for other in self._others(clause, query):
                among &= other.pages
            needed = max(self._pages(clause, among) + 1, _GAIN)
            if np.count_nonzero(among) < needed:
                continue
            likely = [
                candidate
                for candidate in self._candidates(clause, query, is_unknown=False)
                if candidate.likelihood == 1 and candidate.frequency >= _COMMONER * max(count, 1)
            ]
            if not (better := self._likeliest(likely, clause, query, among)):
                continue
            found = self._pages(_respelled(clause, better), among)
            if found >= needed and found > _GAIN * self._pages(_as_typed(clause), among):
                return _replacing(query, clause, better)
        return query

    def finds_itself(self, clause: Clause) -> bool:
        """Say whether a word's pages tend to have that very word: "recipie" finds "recipient"."""
        return _GAIN * self._pages(_as_typed(clause)) >= self._pages(clause)

    def respell_phrases(self, query: Query) -> str:
        """Return the query's text with the unknown words of its phrases and titles respelled."""
        words = [
            Clause(word[0], clause.start + word.start(), (Pattern((word[0],), exact=True),))
            for clause in query.clauses
            if clause.binding and not clause.key
            for word in analysis.WORD.finditer(clause.text)
        ]
        loosened = replace(query, clauses=tuple(words))
        everywhere = np.ones_like(self._matcher.admitted(query))
        return respelled_text(loosened, self.respell_unknown(loosened, everywhere))

    def _may_be_wrong(self, clause: Clause) -> bool:
        is_word = len(clause.text) in WORD_LENGTHS and clause.text.isalpha()
        is_alone = clause.patterns == (Pattern((clause.text,), clause.patterns[0].exact),)
        return is_word and is_alone and not genres_named_by(clause, self._known)

    def _pages(self, clause: Clause, among: Mask | bool = True) -> int:
        return int(np.count_nonzero(self._matcher.find(clause).pages & among))

    def _others(self, clause: Clause, query: Query) -> list[Found]:
        return [self._matcher.find(other) for other in query.clauses if other != clause]

    def _candidates(self, clause: Clause, query: Query, *, is_unknown: bool) -> list[_Candidate]:
        """Return the words that may have been meant, the likeliest first."""
        lexicon, word = self._fulltext.lexicon(), analysis.fold(clause.text)
        edits, near = 1, {}
        if len(word) >= _ONE_EDIT_LENGTH:
            near = lexicon.near(word, 1, any_start=is_unknown)
        if is_unknown and not near and len(word) >= _TWO_EDITS_LENGTH:
            edits, near = 2, lexicon.near(word, 2)
        found = [_Candidate(other, n, _likelihood(word, other, edits)) for other, n in near.items()]
        if is_unknown and clause == query.clauses[-1]:
            longer = lexicon.completions(word, _MAX_CANDIDATES)
            found += [_Candidate(other, n, _UNFINISHED) for other, n in longer.items()]
        return sorted(found, key=lambda each: (-each.support(each.frequency), each.word))

    def _likeliest(
        self, candidates: list[_Candidate], clause: Clause, query: Query, among: Mask
    ) -> str | None:
        """Choose the candidate that is most often found beside the query's other words."""
        if not candidates:
            return None
        context = self._context(self._others(clause, query), among)
        best, most = None, 0.0
        for candidate in candidates[:_MAX_CANDIDATES]:
            holders = context[self._matcher.find(_respelled(clause, candidate.word)).pages]
            # A rare form does not get the credit of every page that has its stem.
            share = min(1, candidate.frequency / max(len(holders), 1))
            if (support := candidate.support(holders.sum() * share)) > most:
                best, most = candidate.word, support
        return best

    def _context(self, others: list[Found], among: Mask) -> NDArray[np.float64]:
        """Weigh each page by the share of the other words that it has, the rare counting most."""
        share = np.full(len(among), 0.1)
        for other in others:
            share += self._ranker.rarity(other) * other.pages
        return among * (share / share.max()) ** _CONTEXT_POWER


def _likelihood(typed: str, meant: str, edits: int) -> float:
    likelihood = _SECOND_EDIT ** (edits - 1)
    if not set(typed) <= set(meant):
        likelihood *= _WRONG_LETTER
    return likelihood if typed[0] == meant[0] else likelihood * _FIRST_LETTER


def respelled_text(typed: Query, respelled: Query) -> str:
    """Return the text of `typed`, with the words of `respelled`."""
    text = typed.text
    for old, new in reversed(list(zip(typed.clauses, respelled.clauses, strict=True))):
        if new != old:
            text = text[: old.start] + new.text + text[old.start + len(old.text) :]
    return text


def _respelled(clause: Clause, word: str) -> Clause:
    return replace(clause, text=word, patterns=(Pattern((word,)),))


def _as_typed(clause: Clause) -> Clause:
    return replace(clause, patterns=(Pattern((clause.text,), exact=True),))


def _replacing(query: Query, clause: Clause, word: str) -> Query:
    """The word as typed still counts, for the pages that share the mistake."""
    better = replace(clause, text=word, patterns=(Pattern((word,)), *_as_typed(clause).patterns))
    return replace(query, clauses=tuple(better if c == clause else c for c in query.clauses))
