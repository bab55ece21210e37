"""The library's real words and how often they occur, to find those near or around a typed one."""

import functools
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from index.engine import analysis

WORD_LENGTHS = range(3, 25)


class WordList(NamedTuple):
    """One segment's words in order, as arrays."""

    utf8: NDArray[np.uint8]
    ends: NDArray[np.uint32]
    lengths: NDArray[np.uint8]
    letters: NDArray[np.uint32]
    """A bit for each letter that a word has. One edit changes at most two of them."""
    frequencies: NDArray[np.uint16]

    def starting_with(self, start: str) -> range:
        text, ends = self.utf8.data, self.ends

        def word(number: int) -> bytes:
            return bytes(text[ends[number] : ends[number + 1]])

        numbers, prefix = range(len(self.lengths)), start.encode()
        first = bisect_left(numbers, prefix, key=word)
        return range(first, bisect_left(numbers, prefix + b"\xff", first, key=word))

    def tally(self, numbers: NDArray[np.intp], counts: Counter[str]) -> None:
        """Add these words to `counts`."""
        text = self.utf8.data
        columns = (self.ends[numbers], self.ends[numbers + 1], self.frequencies[numbers])
        for start, end, frequency in zip(*(column.tolist() for column in columns), strict=True):
            counts[str(text[start:end], "utf-8")] += frequency


def word_list(frequencies: Iterable[tuple[str, int]]) -> WordList:
    counts: Counter[str] = Counter()
    for word, frequency in frequencies:
        if len(word) in WORD_LENGTHS and word.isalpha():
            counts[word] += frequency
    words = sorted(counts)
    encoded = list(map(str.encode, words))
    return WordList(
        utf8=np.frombuffer(b"".join(encoded), np.uint8),
        ends=np.cumsum([0, *map(len, encoded)], dtype=np.uint32),
        lengths=np.fromiter(map(len, words), np.uint8),
        letters=_letters(words),
        frequencies=np.fromiter(map(counts.get, words), int).clip(max=2**16 - 1).astype(np.uint16),
    )


class Compounds:
    """The long words of one segment's pages in the languages that write several words as one."""

    def __init__(self, packed: bytes) -> None:
        pairs = (line.split(b":", 1) for line in packed.splitlines())
        self._words = {language.decode(): words for language, words in pairs}
        # A search asks once to match, and again to mark the words.
        self.terms = functools.lru_cache(16)(self._terms)

    @staticmethod
    def pack(words: Mapping[str, Iterable[str]]) -> bytes:
        """List those of each language's words that may have parts, between spaces."""
        lines = []
        for language in sorted(words.keys() & analysis.COMPOUNDING.keys()):
            shortest = analysis.COMPOUNDING[language].shortest
            forms = {form for form in map(analysis.fold, words[language]) if len(form) >= shortest}
            lines.append(" ".join([f"{language}:", *sorted(filter(str.isalpha, forms)), "\n"]))
        return "".join(lines).encode()

    def _terms(self, word: str) -> dict[str, list[str]]:
        """Return the terms of the compounds that have this part, by language."""
        part = analysis.fold(word)
        found = {}
        for language, words in self._words.items():
            around, least, _ = analysis.COMPOUNDING[language]
            if len(part) >= least and part.encode() in words:
                found[language] = sorted(
                    {
                        analysis.terms(before + part + after, language)[0]
                        for before, after in _surroundings(part.encode(), words)
                        if (before or after) and around.fullmatch(f"{before}*{after}")
                    }
                )
        return found


def _surroundings(part: bytes, words: bytes) -> Iterator[tuple[str, str]]:
    """Yield what stands before and after `part` in each word that has it."""
    end = 0
    while (start := words.find(part, end)) >= 0:
        end = start + len(part)
        before = words[words.rfind(b" ", 0, start) + 1 : start]
        yield before.decode(), words[end : words.find(b" ", end)].decode()


class Lexicon:
    """The words of replaced pages stay until their segment goes, so check what it offers."""

    def __init__(self, lists: list[WordList]) -> None:
        self._lists = lists

    def near(self, word: str, edits: int, *, any_start: bool = False) -> dict[str, int]:
        """Return the other words within so many edits, each with its frequency.

        An edit adds, drops or changes a letter, or swaps two. None is in the first letter,
        unless `any_start`, which takes far longer.
        """
        [letters] = _letters([word])
        counts: Counter[str] = Counter()
        for words in self._lists:
            among = range(len(words.lengths)) if any_start else words.starting_with(word[0])
            changes = np.bitwise_count(words.letters[among.start : among.stop] ^ letters)
            numbers = np.flatnonzero(changes <= 2 * edits) + among.start
            lengths, changed = words.lengths[numbers], words.letters[numbers] ^ letters
            is_close = (lengths >= len(word) - edits) & (lengths <= len(word) + edits)
            is_close &= np.bitwise_count(changed & letters) <= edits
            is_close &= np.bitwise_count(changed & ~letters) <= edits
            words.tally(numbers[is_close], counts)
        counts.pop(word, None)
        near = process.extract(
            word, list(counts), scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        return {other: counts[other] for other, _, _ in near}

    def completions(self, start: str, most: int) -> dict[str, int]:
        """Return the commonest longer words that begin like this, each with its frequency."""
        counts: Counter[str] = Counter()
        for words in self._lists:
            among = words.starting_with(start)
            order = words.frequencies[among.start : among.stop].argsort(kind="stable")
            words.tally(order[-2 * most :] + among.start, counts)
        counts.pop(start, None)
        return dict(counts.most_common(most))


def _letters(words: list[str]) -> NDArray[np.uint32]:
    if not words:
        return np.zeros(0, np.uint32)
    bits = np.uint32(1) << np.frombuffer("".join(words).encode("utf-32-le"), np.uint32) % 32
    return np.bitwise_or.reduceat(bits, np.cumsum([0, *map(len, words[:-1])]))
