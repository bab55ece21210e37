"""The few lines of a page that best show why it matched."""

import itertools
import re
import sqlite3
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from index.engine.analysis import WORD
from index.engine.documents import COPIES, MAIN, NOTE, TITLE, WHOLE, other_copies
from index.engine.fulltext import Stretch
from index.engine.postings import Ints
from index.results import QuotedCopy, Snippet
from index.store import copies
from index.store.copies import Openings
from index.store.pages import PageRow

_WORDS = 32
_WORDS_BEFORE = 6
_REACH = _WORDS - _WORDS_BEFORE
_MAX_CHARS = 320
_CONTEXT_CHARS = 3
_MAX_WORD_CHARS = 36
# This bounds the time that a page of any length can take.
_MATCHES_WEIGHED = 128
_PAST_THE_END = (2**62, 0)

# The look-ahead only saves trying each kind of word at every space.
_AT_WORDS = re.compile(f"(?=[^ ,.])({WORD.pattern})")
_SPACE = re.compile(r"\s+")
_OPENING_SIGN = re.compile(r"(?<=\s)\S{1,2}\Z")
_SENTENCE_END = re.compile(r"\n\W*\Z|[.!?] \Z")


class Places(NamedTuple):
    """Where one clause's words are in one page."""

    positions: memoryview
    cuts: list[int]
    """The positions in a field run from its cut to the next one."""
    origins: list[int]
    """The position of each field's first word."""

    def are_in(self, field: int) -> bool:
        return self.cuts[field] < self.cuts[field + 1]

    def are_only_in(self, field: int) -> bool:
        return self.cuts[field + 1] - self.cuts[field] == self.cuts[-1] - self.cuts[0] > 0

    def numbers(self, field: int, start: int, most: int) -> list[int]:
        """Return the first few word numbers in a field, from `start` on."""
        origin, end = self.origins[field], self.cuts[field + 1]
        first = bisect_left(self.positions, origin + start, self.cuts[field], end)
        return [position - origin for position in self.positions[first : min(first + most, end)]]


def places_by_page(positions: list[Ints], edges: Ints) -> list[list[Places]]:
    """Share each clause's positions out among the pages, whose fields start at `edges`."""
    origins = edges.tolist()
    places: list[list[Places]] = [[] for _ in origins]
    for found in positions:
        for page, cuts in enumerate(found.searchsorted(edges).tolist()):
            places[page].append(Places(found.data, cuts, origins[page]))
    return places


class Quoter:
    """Quotes one page, given where the query's clauses are in it and where its words are."""

    def __init__(
        self,
        db: sqlite3.Connection,
        page: PageRow,
        places: list[Places],
        stretch: Callable[[int, range], Stretch],
    ) -> None:
        self._db, self._page = db, page
        self._texts = Openings(db, page.copy)
        self._places = places
        self._stretch = stretch
        self.title = self._texts.read(TITLE)

    def page(self) -> tuple[Snippet, QuotedCopy | None]:
        """Quote the main text around the matches, or what else explains the hit.

        That may be a copy that is not shown, which is then returned too.
        """
        elsewhere = [each for each in self._places if each.are_only_in(COPIES)]
        if elsewhere and (match := _best_match(elsewhere, COPIES, 0)) is not None:
            return self._other_copy(match)
        opening = _heading_words(self.title, self._texts.read(MAIN, _MAX_CHARS))
        field, match = MAIN, _best_match(self._places, MAIN, opening)
        if match is None:
            unexplained = [p for p in self._places if not (p.are_in(TITLE) or p.are_in(NOTE))]
            if (match := _best_match(unexplained, WHOLE, 0)) is not None:
                field, opening = WHOLE, 0
        return self._around(partial(self._texts.read, field), field, opening, match), None

    def note(self, note: str | None) -> Snippet:
        if not note:
            return Snippet("")
        return self._around(lambda _: note, NOTE, 0, _best_match(self._places, NOTE, 0))

    def _other_copy(self, match: int) -> tuple[Snippet, QuotedCopy | None]:
        shown = copies.shown(self._db, self._page.id)
        texts, opening = [], 0
        for copy, text in other_copies(self._db, self._page):
            texts.append(text)
            if match < (end := opening + len(WORD.findall(text))):
                snippet = self._around(lambda _: "\n".join(texts), COPIES, opening, match)
                return snippet, QuotedCopy(copy.id, copy.captured, copy.captured <= shown.captured)
            opening = end
        return Snippet(""), None  # The copy has been damaged since it was indexed.

    def _around(
        self, read: Callable[[int | None], str], field: int, opening: int, match: int | None
    ) -> Snippet:
        """Quote from a little before word number `match`, but not from before `opening`."""
        match = match or opening
        start, stop = max(opening, match - _WORDS_BEFORE), match + _WORDS + 1
        stretch = self._stretch(field, range(start, stop))
        words, gaps = _cut_up(read(stretch.stop), stretch, range(start, stop))
        if not words:
            return Snippet("")
        skipped = _clean_start(gaps[: len(words)][: match - start + 1]) if start > opening else 0
        highlighted = {
            number - start - skipped
            for each in self._places
            for number in each.numbers(field, start + skipped, _WORDS)
        }
        return _quote(words[skipped:], gaps[skipped:], sorted(highlighted), is_cut=start > opening)


def _heading_words(title: str, main: str) -> int:
    """Return the number of words in a first line that only repeats the title."""
    heading, newline, _ = main[:_MAX_CHARS].lstrip().partition("\n")
    repeats = newline and heading.strip().casefold() in title.casefold()
    return len(WORD.findall(heading)) if repeats else 0


def _best_match(places: list[Places], field: int, opening: int) -> int | None:
    present = [each for each in places if each.are_in(field)]
    most = _MATCHES_WEIGHED // len(present) if len(present) > 1 else 1
    clauses = [numbers for each in present if (numbers := each.numbers(field, opening, most))]
    if len(clauses) > 1:
        return _best_start(clauses)
    return clauses[0][0] if clauses else None


def _best_start(clauses: list[list[int]]) -> int:
    """Return the first match from which the most different clauses, the rarest first, are seen."""
    matches = sorted((n, clause) for clause, numbers in enumerate(clauses) for n in numbers)
    worths = [1 + 1 / len(numbers) for numbers in clauses]
    seen = [0] * len(clauses)
    everything = sum(worths)
    best = worth = 0.0
    best_start = 0
    following = iter(matches)
    ahead, entering = next(following)
    for start, clause in matches:
        while ahead < start + _REACH:
            worth += 0 if seen[entering] else worths[entering]
            seen[entering] += 1
            ahead, entering = next(following, _PAST_THE_END)
        if worth > best + 1e-9:
            best, best_start = worth, start
            if best > everything - 1e-9:
                break
        seen[clause] -= 1
        worth -= 0 if seen[clause] else worths[clause]
    return best_start


def _cut_up(text: str, stretch: Stretch, words: range) -> tuple[list[str], list[str]]:
    """Return the words with these numbers, and the gaps before each and after the last."""
    skipped, stop = (2 * (number - stretch.first_word) for number in (words.start, words.stop))
    pieces = _AT_WORDS.split(text[stretch.start : stretch.stop], stop // 2)
    pieces[0] = (text[max(stretch.start - _CONTEXT_CHARS, 0) : stretch.start] or " ") + pieces[0]
    return pieces[skipped + 1 :: 2], pieces[skipped::2]


def _quote(words: list[str], gaps: list[str], highlighted: list[int], *, is_cut: bool) -> Snippet:
    """Quote the first of these words, and highlight those at these places among them."""
    sign = _OPENING_SIGN.search(gaps[0][-_CONTEXT_CHARS:])
    shown = words[:_WORDS]
    if max(map(len, shown)) > _MAX_WORD_CHARS:
        shown = [w if len(w) <= _MAX_WORD_CHARS else w[:_MAX_WORD_CHARS] + "…" for w in shown]
    pieces = [("… " if is_cut else "") + (sign[0] if sign else "")] + [" "] * (2 * len(shown))
    pieces[1::2] = shown
    for place, gap in enumerate(gaps[1 : min(len(shown) + 1, len(words))], 1):
        if gap != " ":
            pieces[2 * place] = _gap(gap, words[place][0].islower())
    ends = list(itertools.accumulate(map(len, pieces)))
    count = min(bisect_left(ends[1::2], _MAX_CHARS) + 1, len(pieces) // 2)
    spans: list[tuple[int, int]] = []
    for place in highlighted[: bisect_left(highlighted, count)]:
        begin, end = ends[2 * place : 2 * place + 2]
        spans.append((spans.pop()[0] if spans and spans[-1][1] == begin else begin, end))
    ending = " …" if count < len(words) else _SPACE.sub(" ", gaps[-1][:4]).rstrip()
    return Snippet("".join(pieces[: 2 * count]) + ending, tuple(spans))


def _clean_start(gaps: list[str]) -> int:
    """Return which gap to start after: one that ends a sentence, or else ends in a space."""
    sentences = [
        place
        for place, gap in enumerate(gaps)
        if gap != " " and _SENTENCE_END.search(gap[-_CONTEXT_CHARS:])
    ]
    return (sentences[-1:] or [i for i, gap in enumerate(gaps) if gap[-1:].isspace()] or [0])[0]


@lru_cache(maxsize=256)  # Most are a comma or a full stop.
def _gap(between: str, goes_on: bool) -> str:
    """Return what stands between two words, short and on one line.

    A line that `goes_on` in lower case was only wrapped.
    """
    gap = _SPACE.sub(" ", between)
    if gap == " " and "\n" in between and not goes_on:
        return " · "
    return gap if len(gap) <= 8 else " "
