"""Text into words, and words into the terms that are indexed and searched for."""

import functools
import re
import threading
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import opencc
import Stemmer

VERSION = f"8 {Stemmer.version()} {opencc.__version__} {unicodedata.unidata_version}"
"""An index made under another version is rebuilt. Raise the number when terms or files change."""

_MAX_WORD_CHARS = 64

# Thai, Lao, Burmese, Khmer, Japanese and Chinese are written without spaces, and Korean joins
# its particles on. Each of their characters is a term, and a run of them is found as a phrase.
_UNSPACED = (
    "\u0e01-\u0e4f\u0e81-\u0ecf\u0edc-\u0edf\u1000-\u103f\u104a-\u108f\u109a-\u109f\u1780-\u17d3"
    "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff"
)
# Each is a word. A flag is two characters, and skin tones are left out.
_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}|[\u231a\u231b\u23e9-\u23fa\u2600-\u27bf\u2b05-\u2b07\u2b1b\u2b1c"
    "\u2b50\u2b55\U0001f000-\U0001f1e5\U0001f200-\U0001f3fa\U0001f400-\U0001faff]"
)
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
# `\w` leaves out combining marks, such as the vowels of Hindi.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_LETTER = rf"[^\W_{_UNSPACED}]"
WORD = re.compile(
    # The second choice is only a quicker way to most of what the third finds.
    r"[cCfF](?:\+\+|#)|[a-zA-Z0-9]++(?![^\0-\x7f])"
    rf"|{_LETTER}++(?:[{_MARKS}{_INVISIBLE}]++{_LETTER}*+)*+"
    rf"|[{_UNSPACED}][\u3099\u309a]?|{_EMOJI}"
)
UNSPACED = re.compile(f"[{_UNSPACED}]")
# Latin, Greek and Cyrillic accents, and the optional vowels of Hebrew and Arabic.
_IGNORED = re.compile(f"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652{_INVISIBLE}]")
# Letters such as "ł" and "ø", which Unicode does not take apart into a letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "ı": "i", "ŋ": "n", "ə": "e"}
    | {
        letter: name[1].lower()
        for letter in map(chr, range(0xC0, 0x2B0))
        if (name := re.match("LATIN SMALL LETTER (.) WITH", unicodedata.name(letter, "")))
    }
)

_DIGIT = re.compile(r"\d")

_JOINERS = frozenset("-\u2010\u2011._'’")
_MAX_JOINED_WORDS = 3  # More are a sentence, as in an address.


class Compounding(NamedTuple):
    """How a language writes a word into a longer one.

    `around` matches the longer word, with a star in place of a part of `least` letters or more.
    Only words of `shortest` letters or more are looked into.
    """

    around: re.Pattern[str]
    least: int
    shortest: int


# "Stromrechnung" has "Strom" and "Rechnung". "Gastromesse" has too little before its "strom".
_NOUNS = Compounding(re.compile(r"(.{3,})?\*.*"), 4, 7)
COMPOUNDING = dict.fromkeys(["de", "nl", "da", "no", "sv", "fi", "is", "fo"], _NOUNS) | {
    # Articles, prepositions and conjunctions are written on to the front.
    "he": Compounding(re.compile(r"[ובכלמשה]{1,4}\*"), 3, 4),
    "ar": Compounding(re.compile(r"[وفبكلا]{1,4}\*"), 3, 4),
}

_SAME_STEMMER = {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr", "ms": "id"}
_stemmer_lock = threading.Lock()


def words(text: str) -> list[str]:
    return WORD.findall(text)


def joined_words(text: str) -> Iterator[tuple[range, str]]:
    """Find the likes of "e-mail" and "node.js": their words' numbers, and the words as one."""
    found = [] if _JOINERS.isdisjoint(text) else list(WORD.finditer(text))
    start = 0
    for end, word in enumerate(found, 1):
        if end < len(found) and _are_joined(text, word, found[end]):
            continue
        if 1 < end - start <= _MAX_JOINED_WORDS:
            for first in range(start, end):
                for last in range(first + 2, end + 1):
                    yield range(first, last), "".join(part[0] for part in found[first:last])
        start = end


def _are_joined(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    is_number = first[0][-1].isdigit() and second[0][0].isdigit()
    return text[first.end() : second.start()] in _JOINERS and not is_number and second[0] != "s"


def fold(word: str) -> str:
    """Drop case and accents, and write digits as 0-9 and Chinese in simplified characters."""
    word = word[:_MAX_WORD_CHARS]
    if word.isascii():
        return word.lower()
    # "й" is a letter of its own, which only looks like "и" with an accent.
    parts = unicodedata.normalize("NFKD", word).casefold().replace("и\u0306", "й")
    plain = _IGNORED.sub("", parts).translate(_PLAIN_LETTERS).replace(" ", "")
    plain = _DIGIT.sub(lambda digit: str(int(digit[0])), unicodedata.normalize("NFC", plain))
    return (_simplifier().convert(plain) if UNSPACED.match(plain) else plain) or word


@functools.cache
def analysed_as(language: str | None) -> str:
    """Return the language whose rules serve this one. English stands in where none does."""
    code = _SAME_STEMMER.get(language or "", language or "en")
    return code if code in COMPOUNDING or _stemmer(code) is not _stemmer("en") else "en"


@functools.lru_cache(maxsize=512)  # One search asks several times for each word.
def terms(word: str, language: str) -> tuple[str, ...]:
    """Return a word's stem, in a language that `analysed_as` gave.

    Stemmers need accents, and people leave them out. So where the accents make a difference, the
    stem of the word without them comes first, and its proper stem second.
    """
    folded = fold(word)
    with _stemmer_lock:
        stem = _stemmer(language).stemWord
        plain = stem(folded) or folded
        if word.isascii():
            return (plain,)
        proper = fold(stem(unicodedata.normalize("NFKC", word[:_MAX_WORD_CHARS]).lower()))
    return (plain,) if proper in (plain, "") else (plain, proper)


@functools.cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return _stemmer("en")


@functools.cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
