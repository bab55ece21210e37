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
from index.search.ranking import Matcher, genres_named_by

_MAX_RESPELLED = 3
_MAX_CANDIDATES = 4
# One edit would turn a shorter word into any other, and two a word under the second length.
_ONE_EDIT_LENGTH, _TWO_EDITS_LENGTH = 4, 7
# How likely other slips are, beside leaving out, doubling or swapping a letter.
_WRONG_LETTER, _FIRST_LETTER, _SECOND_EDIT, _UNFINISHED = 0.1, 0.1, 0.02, 2.0
# A word may just be absent, and near another by chance. Each letter makes that this much less
# likely, up to nine.
_PER_LETTER, _USUAL_LETTERS, _MOST_LETTERS = 3.0, 7, 9
# The evidence against its absence for which another word is searched for, or only suggested.
_SEARCHED, _SUGGESTED = 1.0, 0.002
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

    @property
    def support(self) -> float:
        # People search for rarer words than pages use, so frequency counts by its root.
        return self.likelihood * self.frequency**0.5


class Speller:
    """Respells one query. It does not know the genre filter, so every count holds under any."""

    def __init__(self, matcher: Matcher, fulltext: FullText, known: GenreList) -> None:
        self._matcher = matcher
        self._fulltext = fulltext
        self._known = known

    def respell(self, query: Query, admitted: Mask) -> tuple[Query, Query]:
        """Return the query to search for, and one that is only worth suggesting."""
        if not admitted.any():
            return query, query
        query, proposed = self._respell_unknown(query, admitted)
        if (bolder := self._respell_rare(query, admitted)) is query:
            return query, proposed
        # One word that some page does have gives too little to go by.
        is_lone = len(query.clauses) == 1 and self._finds_itself(query.clauses[0])
        return (query if is_lone else bolder), bolder

    def _respell_unknown(self, query: Query, admitted: Mask) -> tuple[Query, Query]:
        """Replace the loose words that no page has: where that is sure, and where it may help."""
        unknown = [
            clause
            for clause in query.clauses
            if not clause.binding and self._may_be_wrong(clause) and not self._pages(clause)
        ]
        candidates = {c: self._candidates(c, is_unknown=True) for c in unknown[:_MAX_RESPELLED]}
        # Two slips in one query bear each other out, so each stands for its likeliest word.
        guesses = {c: _respelled(c, its[0].word) for c, its in candidates.items() if its}
        searched = proposed = query
        for clause in guesses:
            others = [guesses.get(other, other) for other in query.clauses if other != clause]
            evidence, better = self._likeliest(candidates[clause], clause, others, admitted)
            if evidence >= _SEARCHED:
                searched = _replacing(searched, clause, better)
            if evidence >= _SUGGESTED:
                proposed = _replacing(proposed, clause, better)
        return searched, proposed

    def _respell_rare(self, query: Query, admitted: Mask) -> Query:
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
            others = [other for other in query.clauses if other != clause]
            for other in others:
                among &= self._matcher.find(other).pages
            needed = max(self._pages(clause, among) + 1, _GAIN)
            if np.count_nonzero(among) < needed:
                continue
            likely = [
                candidate
                for candidate in self._candidates(clause, is_unknown=False)
                if candidate.likelihood == 1 and candidate.frequency >= _COMMONER * max(count, 1)
            ]
            if not likely or not (better := self._likeliest(likely, clause, others, among)[1]):
                continue
            found = self._pages(_respelled(clause, better), among)
            if found >= needed and found > _GAIN * self._pages(_as_typed(clause), among):
                return _replacing(query, clause, better)
        return query

    def _finds_itself(self, clause: Clause) -> bool:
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
        return respelled_text(loosened, self._respell_unknown(loosened, everywhere)[1])

    def _may_be_wrong(self, clause: Clause) -> bool:
        is_word = len(clause.text) in WORD_LENGTHS and clause.text.isalpha()
        is_alone = clause.patterns == (Pattern((clause.text,), clause.patterns[0].exact),)
        return is_word and is_alone and not genres_named_by(clause, self._known)

    def _pages(self, clause: Clause, among: Mask | bool = True) -> int:
        return int(np.count_nonzero(self._matcher.find(clause).pages & among))

    def _candidates(self, clause: Clause, *, is_unknown: bool) -> list[_Candidate]:
        """Return the words that may have been meant, the likeliest first."""
        lexicon, word = self._fulltext.lexicon(), analysis.fold(clause.text)
        edits, near = 1, {}
        if len(word) >= _ONE_EDIT_LENGTH:
            near = lexicon.near(word, 1, any_start=is_unknown)
        if is_unknown and not near and len(word) >= _TWO_EDITS_LENGTH:
            edits, near = 2, lexicon.near(word, 2)
        found = {
            each: _Candidate(each, n, _likelihood(word, each, edits)) for each, n in near.items()
        }
        if is_unknown:
            longer = lexicon.completions(word, _MAX_CANDIDATES)
            found |= {each: _Candidate(each, n, _UNFINISHED) for each, n in longer.items()}
        return sorted(found.values(), key=lambda each: (-each.support, each.word))

    def _likeliest(
        self, candidates: list[_Candidate], clause: Clause, others: list[Clause], among: Mask
    ) -> tuple[float, str]:
        """Return the evidence for the best candidate, and that word.

        The evidence is strong where a page has it with all the query's other words, and more so
        if few pages without it have those.
        """
        context = self._context(others)
        usual = context.mean()
        length = _PER_LETTER ** (min(len(clause.text), _MOST_LETTERS) - _USUAL_LETTERS)
        best = (0.0, "")
        for candidate in candidates[:_MAX_CANDIDATES]:
            if candidate.support * length / usual**0.5 <= best[0]:  # No fit could make it win.
                break
            holders = context[self._matcher.find(_respelled(clause, candidate.word)).pages & among]
            if len(holders):
                fit = holders.max() * (holders.mean() / usual) ** 0.5
                best = max(best, (candidate.support * length * fit, candidate.word))
        return best

    def _context(self, others: list[Clause]) -> NDArray[np.float32]:
        """Weigh each page by the share of the other words that it has, the rare counting most."""
        whole = 0.1
        share = np.full(len(self._fulltext.lengths), whole, np.float32)
        for other in map(self._matcher.find, others):
            share += np.float32(other.rarity) * other.pages
            whole += other.rarity
        return (share / whole) ** _CONTEXT_POWER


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
