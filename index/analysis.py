"""Text into words, and words into the terms that are indexed and searched for."""

import functools
import re
import threading
import unicodedata
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

VERSION = f"2 {Stemmer.version()} {unicodedata.unidata_version}"
"""An index made under another version is rebuilt. Raise the number when terms or files change."""

TITLE, MAIN, WHOLE = range(3)
FIELD_SHIFT = 30
"""A position is its field, shifted by this, plus the number of the word in that field."""

_MAX_WORD_CHARS = 64

# Thai, Lao, Burmese, Khmer, Japanese and Chinese are written without spaces, and Korean joins
# its particles on. Each of their characters is a term, and a run of them is found as a phrase.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
# `\w` leaves out combining marks, such as the vowels of Hindi.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_LETTER = rf"[^\W_{_UNSPACED}]"
WORD = re.compile(
    rf"[cCfF](?:\+\+|#)|{_LETTER}++(?:[{_MARKS}{_INVISIBLE}]++{_LETTER}*+)*+"
    rf"|[{_UNSPACED}][\u3099\u309a]?"
)
UNSPACED = re.compile(f"[{_UNSPACED}]")
# Latin, Greek and Cyrillic accents, and the optional vowels of Hebrew and Arabic.
_IGNORED = re.compile(f"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652{_INVISIBLE}]")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class Analysed(NamedTuple):
    """One page, as the index holds it."""

    positions: dict[str, bytes]  # For each term, its positions as packed 32-bit numbers.
    lengths: tuple[int, ...]  # The number of words in each field.
    spellings: NDArray[np.uint32]  # Checksums of its words before stemming.


def words(text: str) -> list[str]:
    return WORD.findall(text)


def fold(word: str) -> str:
    """Drop case and accents."""
    word = word[:_MAX_WORD_CHARS]
    if word.isascii():
        return word.lower()
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", plain) or word


def spelling(folded: str) -> int:
    return zlib.crc32(folded.encode())


def term(word: str) -> str:
    return _analyse_word(word[:_MAX_WORD_CHARS])[0]


def analyse(fields: Iterable[str]) -> Analysed:
    by_word: defaultdict[str, list[int]] = defaultdict(list)
    lengths = []
    for field, text in enumerate(fields):
        found = words(text)
        lengths.append(len(found))
        for position, word in enumerate(found, field << FIELD_SHIFT):
            by_word[word].append(position)
    by_term: dict[str, list[int]] = {}
    spellings = []
    for word, places in by_word.items():
        stem, checksum = _analyse_word(word[:_MAX_WORD_CHARS])
        if (earlier := by_term.setdefault(stem, places)) is not places:
            earlier += places
        spellings.append(checksum)
    positions = {stem: array("I", sorted(places)).tobytes() for stem, places in by_term.items()}
    return Analysed(positions, tuple(lengths), np.array(spellings, np.uint32))


@functools.lru_cache(maxsize=100_000)
def _analyse_word(word: str) -> tuple[str, int]:
    folded = fold(word)
    with _stemmer_lock:
        return _stemmer.stemWord(folded), spelling(folded)
