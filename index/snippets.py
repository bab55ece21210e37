"""The few lines of a page that best show why it matched."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping

from index.analysis import FIELD_SHIFT, MAIN, WHOLE, WORD
from index.fulltext import Ints
from index.query import Phrase
from index.results import Snippet
from index.store import Texts

_WORDS = 32
_WORDS_BEFORE = 6
_MAX_CHARS = 320
# These bound the time that a page of any length can take.
_WORDS_SEARCHED = 100_000
_MATCHES_PER_PHRASE = 40

_SPACE = re.compile(r"\s+")

_Match = tuple[int, Phrase]
"""The number of the word at which a phrase starts."""


def make_snippet(texts: Texts, positions: Mapping[Phrase, Ints]) -> Snippet:
    """Quote the main text around the matches, or the rest of the page if only it has any."""
    for field in (MAIN, WHOLE):
        if matches := _matches_in(field, positions):
            start = max(0, _best_start(matches) - _WORDS_BEFORE)
            return _quote(texts[field], start, _highlighted(field, start, positions))
    return _quote(texts.main, 0, set())


def _numbers(positions: Ints, field: int, start: int, stop: int) -> Ints:
    """Return the word numbers of those positions that are in a stretch of one field."""
    origin = field << FIELD_SHIFT
    first, last = positions.searchsorted([origin + start, origin + stop])
    return positions[first:last] - origin


def _matches_in(field: int, positions: Mapping[Phrase, Ints]) -> list[_Match]:
    return sorted(
        (number, phrase)
        for phrase, places in positions.items()
        for number in _numbers(places, field, 0, _WORDS_SEARCHED)[:_MATCHES_PER_PHRASE].tolist()
    )


def _best_start(matches: list[_Match]) -> int:
    """Return the first match from which the most different phrases, the rarest first, are seen."""
    frequency = Counter(phrase for _, phrase in matches)
    seen: Counter[Phrase] = Counter()
    best, best_start, ahead = 0.0, 0, 0
    for start, phrase in matches:
        while ahead < len(matches) and matches[ahead][0] < start + _WORDS - _WORDS_BEFORE:
            seen[matches[ahead][1]] += 1
            ahead += 1
        worth = sum(1 + 1 / frequency[other] for other, count in seen.items() if count)
        if worth > best + 1e-9:
            best, best_start = worth, start
        seen[phrase] -= 1
    return best_start


def _highlighted(field: int, start: int, positions: Mapping[Phrase, Ints]) -> set[int]:
    return {
        number + offset
        for phrase, places in positions.items()
        for number in _numbers(places, field, start, start + _WORDS).tolist()
        for offset in range(len(phrase))
    }


def _quote(text: str, start: int, highlighted: set[int]) -> Snippet:
    words = list(itertools.islice(WORD.finditer(text), start, start + _WORDS + 1))
    if not words:
        return Snippet("")
    quoted = "… " if start else ""
    spans: list[tuple[int, int]] = []
    end = words[0].start() if start else 0
    for number, word in enumerate(words[:_WORDS], start):
        # A rule of dashes or a word of any length must not crowd out the rest.
        gap = _SPACE.sub(" ", text[end : word.start()])
        quoted += gap if len(gap) <= 8 else " "
        begin = len(quoted)
        quoted += word[0] if len(word[0]) <= 40 else word[0][:39] + "…"
        end = word.end()
        if number in highlighted:
            joins_last = spans and spans[-1][1] == begin
            spans.append((spans.pop()[0] if joins_last else begin, len(quoted)))
        if len(quoted) >= _MAX_CHARS:
            break
    ending = " …" if words[-1].end() > end else _SPACE.sub(" ", text[end : end + 4]).rstrip()
    lead = len(quoted) - len(quoted.lstrip())
    return Snippet(quoted[lead:] + ending, tuple((a - lead, b - lead) for a, b in spans))
