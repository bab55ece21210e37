"""Terms as hashes, so that a whole batch's are paired, counted and looked up in NumPy.

A term's hash is a polynomial in its characters. That of a pair of words therefore follows from the
words' own, and no string need be made for it. Saved models hold these hashes: never change them.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Places = NDArray[np.intp]

_BASE, _MIXER = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93
_SPACE = np.uint64(ord(" ") + 1)


@dataclass(frozen=True)
class Terms:
    """The occurrences of terms in a batch of pages.

    For each there is its page's row, its hash, its length and, if it names a measure, the amount.
    `spell` gives the text of the occurrence at a place.
    """

    rows: Places
    hashes: Hashes
    lengths: Places
    spell: Callable[[int], str]
    amounts: NDArray[np.float32] | None = None

    @classmethod
    def of(cls, pages: Sequence[Collection[str]]) -> Self:
        terms = list(chain.from_iterable(pages))
        lengths = np.fromiter(map(len, terms), np.intp, len(terms))
        ends, codes = lengths.cumsum(), _codes("".join(terms))
        powers = _powers(lengths).take(ends.repeat(lengths) - np.arange(1, len(codes) + 1))
        sums = np.concatenate([np.zeros(1, np.uint64), (codes * powers).cumsum()])
        return cls(rows_of(pages), sums[ends] - sums[ends - lengths], lengths, terms.__getitem__)

    @classmethod
    def of_measures(cls, pages: Sequence[Mapping[str, float]]) -> Self:
        given = [{name: amount for name, amount in page.items() if amount} for page in pages]
        amounts = np.fromiter(chain.from_iterable(map(dict.values, given)), np.float32)
        return replace(cls.of(given), amounts=amounts)

    @classmethod
    def of_grams(cls, texts: Sequence[str], sizes: Collection[int]) -> Self:
        """Take every run of so many characters."""
        text, rows = "".join(texts), rows_of(texts)
        codes = hashes = _codes(text)
        by_size = []
        for size in range(2, max(sizes) + 1):
            hashes = hashes[:-1] * np.uint64(_BASE) + codes[size - 1 :]
            if size in sizes:
                [starts] = (rows[: len(hashes)] == rows[size - 1 :]).nonzero()
                by_size.append((starts, hashes[starts], np.full(len(starts), size)))
        starts, hashes, lengths = map(np.concatenate, zip(*by_size, strict=True))
        return cls(rows[starts], hashes, lengths, lambda n: text[starts[n] :][: lengths[n]])

    def where(self, wanted: NDArray[np.bool_]) -> "Terms":
        [places] = wanted.nonzero()
        kept = self.rows[places], self.hashes[places], self.lengths[places]
        return Terms(*kept, lambda n: self.spell(places[n]))

    def runs(self, size: int) -> "Terms":
        """Join each term to those that follow it on its page, with spaces between."""
        powers = _powers(self.lengths).take(self.lengths)
        hashes, lengths = self.hashes, self.lengths
        for step in range(1, size):
            hashes = (hashes[:-1] * np.uint64(_BASE) + _SPACE) * powers[step:] + self.hashes[step:]
            lengths = lengths[:-1] + 1 + self.lengths[step:]
        rows = self.rows[: len(hashes)]
        runs = Terms(rows, hashes, lengths, lambda n: " ".join(map(self.spell, range(n, n + size))))
        return runs.where(rows == self.rows[size - 1 :])

    def keys(self, group: str) -> Hashes:
        """Return hashes that differ from group to group, and are spread evenly."""
        return (self.hashes + _salt(group)) * np.uint64(_MIXER)

    def distinct(self, pages: int) -> Places:
        """Count each page's different terms."""
        cells = np.sort(self.rows.astype(np.uint64) << 44 | self.keys("") >> 20)
        firsts = np.append(cells[:1], cells[1:][cells[1:] != cells[:-1]])
        return np.bincount((firsts >> 44).astype(np.intp), minlength=pages)


@dataclass(frozen=True)
class TermTable:
    """Known terms, numbered in the order of their `keys`. `sizes` says how many each group has."""

    sizes: dict[str, int]
    keys: Hashes

    @classmethod
    def of(cls, groups: Mapping[str, Collection[str]]) -> Self:
        keys = [Terms.of([terms]).keys(name) for name, terms in groups.items()]
        return cls({name: len(terms) for name, terms in groups.items()}, np.concatenate(keys))

    def numbers(self, keys: Hashes) -> NDArray[np.int32]:
        """Return each key's number, or -1. Binary search would wait on memory far longer."""
        ordered, numbers, starts, shift = self._index
        places = starts.take((keys >> shift).view(np.intp)).astype(np.intp)
        found = ordered.take(places)
        [behind] = (found < keys).nonzero()
        while len(behind):
            places[behind] += 1
            found[behind] = ordered.take(places[behind])
            behind = behind[found[behind] < keys[behind]]
        return np.where(found == keys, numbers.take(places), np.int32(-1))

    @cached_property
    def _index(self) -> tuple[Hashes, NDArray[np.int32], NDArray[np.int32], np.uint64]:
        """The sorted keys, their numbers, and where each value of their leading bits starts."""
        order, bits = self.keys.argsort(), len(self.keys).bit_length() + 1
        shift = np.uint64(64 - bits)
        counts = np.bincount((self.keys >> shift).view(np.intp), minlength=2**bits).astype(np.int32)
        # No search can pass the last entry.
        ordered = np.append(self.keys[order], np.uint64(2**64 - 1))
        starts = counts.cumsum(dtype=np.int32) - counts
        return ordered, np.append(order, -1).astype(np.int32), starts, shift


def rows_of(pages: Sequence[Collection[object]]) -> Places:
    """Return the row of each item, were the pages' items laid end to end."""
    return np.arange(len(pages)).repeat(list(map(len, pages)))


def _codes(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64) + 1


def _powers(lengths: Places) -> Hashes:
    """Return the powers of the base, from the noughth to that of the greatest length or beyond."""
    return _powers_below(2 ** int(lengths.max(initial=0)).bit_length())


@cache
def _powers_below(count: int) -> Hashes:
    return np.append(np.uint64(1), np.full(count - 1, _BASE, np.uint64).cumprod())


@cache
def _salt(group: str) -> np.uint64:
    return (Terms.of([[group]]).hashes * np.uint64(_MIXER))[0]
