"""Words, their stems and parts of speech, and whether they are English."""

import re
import threading
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import Stemmer
from numpy.typing import NDArray

from pagegenre.features.wordlists import CLASSES_OF_WORD, FUNCTION_WORDS, HONORIFICS, WORD_CLASSES
from pagegenre.terms import Terms, rows_of

# A word, perhaps with an ending such as 's. Trying plain letters first only saves time.
_A_WORD = r"[a-zA-Z]{1,30}+(?![\w'])|[^\W_]{1,30}+(?:'[a-z]{1,2}\b)?+"
_WORD, _TOKEN = re.compile(f" ?({_A_WORD})"), re.compile(rf" ?({_A_WORD}|[^\w\s])")
_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")
_TAG_BY_ENDING = {"ing": "VBG", "ed": "VBN", "ly": "RB", "ous": "JJ", "able": "JJ", "s": "NNS"}
_MAX_REMEMBERED = 80_000
_ENGLISH_SAMPLE_CHARS, _ENOUGH_WORDS = 3_000, 5

_KINDS = ("mark", "number", "lower-case", "upper-case", "capitalised")
# What is added up over a page's tokens.
_TALLIED = (
    *_KINDS,
    "special characters",
    "function words",
    *WORD_CLASSES,
    "word length",
    "long words",
)
_DESCRIPTION = np.dtype(
    [
        *((name, "<u8") for name in ("word", "stem", "tag")),
        *((f"{name} length", "u1") for name in ("word", "stem", "tag")),
        *((name, "?") for name in ("tag is a word", "is a name", "leads to a name")),
        ("tallied", "u1", len(_TALLIED)),
    ]
)
_SPECIAL_CHARACTERS = frozenset("@#$%^&*+=<>{}|\\~")
_LISTED = frozenset({*_SPECIAL_CHARACTERS, *FUNCTION_WORDS, *HONORIFICS, *CLASSES_OF_WORD})

_stemmer = Stemmer.Stemmer("porter", 0)
_stemmer_lock = threading.Lock()
_remembered: dict[str, bytes] = {}


class Tokens:
    """The tokens of a batch of pages, and what is known of each, as columns."""

    def __init__(self, pages: Sequence[list[str]]) -> None:
        self._sizes = np.array(list(map(len, pages)), np.intp)
        self._tokens = list(chain.from_iterable(pages))
        self._rows = rows_of(pages)
        self._table = _descriptions(self._tokens)
        self.is_mark = self._has("mark")
        self.is_function_word = self._has("function words")
        self.tag_is_a_word = self._table["tag is a word"]

    def terms(self, column: str) -> Terms:
        """Return each token's "word" in lower case, its "stem" or its "tag"."""
        spell = {"word": str.lower, "stem": lambda it: stems([it])[0], "tag": part_of_speech}[
            column
        ]
        hashes, lengths = self._table[column], self._table[f"{column} length"].astype(np.intp)
        return Terms(self._rows, hashes, lengths, lambda n: spell(self._tokens[n]))

    def tallies(self) -> list[dict[str, int]]:
        """Add up each page's tokens. "persons" are names that follow a title or another name."""
        pages, table, rows = len(self._sizes), self._table, self._rows
        sums = np.zeros((pages, len(_TALLIED) + 2), np.int32)
        starts = (self._sizes.cumsum() - self._sizes)[self._sizes > 0]
        sums[self._sizes > 0, 2:] = np.add.reduceat(table["tallied"], starts, dtype=np.int32)
        persons = table["leads to a name"][:-1] & table["is a name"][1:] & (rows[:-1] == rows[1:])
        sums[:, 0] = np.bincount(rows[1:][persons], minlength=pages)
        sums[:, 1] = self.terms("word").where(~self.is_mark).distinct(pages)
        names = ("persons", "distinct words", *_TALLIED)
        return [dict(zip(names, row, strict=True)) for row in sums.tolist()]

    def _has(self, name: str) -> NDArray[np.bool_]:
        return self._table["tallied"][:, _TALLIED.index(name)] > 0


def _descriptions(tokens: list[str]) -> NDArray[Any]:
    """Look up each token's row. When full, the cache is replaced, as other threads may hold it."""
    global _remembered
    known = _remembered = _remembered if len(_remembered) < _MAX_REMEMBERED else {}
    if new := list({*filterfalse(known.__contains__, tokens)}):
        known.update(
            zip(new, _describe(new).view(f"V{_DESCRIPTION.itemsize}").tolist(), strict=True)
        )
    return np.frombuffer(b"".join(map(known.__getitem__, tokens)), _DESCRIPTION)


def _describe(tokens: list[str]) -> NDArray[Any]:
    lowered = [token.lower() if token[0].isalnum() else token for token in tokens]
    shared = (
        _shared_description(
            _kind(token), tag, word * (word in _LISTED), tag == "NNP" and word in _lexicon()
        )
        for token, word, tag in zip(tokens, lowered, map(part_of_speech, tokens), strict=True)
    )
    table = np.frombuffer(bytearray().join(shared), _DESCRIPTION)
    both = Terms.of([lowered, stems(tokens)])
    table["word"], table["stem"] = both.hashes.reshape(2, -1)
    table["word length"], table["stem length"] = both.lengths.reshape(2, -1)
    lengths = table["word length"] * (1 - table["tallied"][:, 0])
    table["tallied"][:, -2], table["tallied"][:, -1] = lengths, lengths > 8
    return table


@lru_cache(maxsize=4_096)
def _shared_description(kind: str, tag: str, listed: str, is_ordinary_word: bool) -> bytes:
    """Return what many tokens have in common. `listed` is the word, if one of our lists has it."""
    classes = CLASSES_OF_WORD.get(listed, ())
    could_be_first_name = tag == "NNP" and not (is_ordinary_word or classes)
    flags = tag[0].isalpha(), tag == "NNP", could_be_first_name or listed in HONORIFICS
    tallied = [kind == name or name in classes for name in _TALLIED]
    tallied[len(_KINDS) : len(_KINDS) + 2] = listed in _SPECIAL_CHARACTERS, listed in FUNCTION_WORDS
    [tag_hash] = Terms.of([[tag]]).hashes
    return np.array((0, 0, tag_hash, 0, 0, len(tag), *flags, tallied), _DESCRIPTION).tobytes()


def _kind(token: str) -> str:
    if not token[0].isalpha():
        return "number" if token[0].isalnum() else "mark"
    if not token[0].isupper():
        return "lower-case"
    return "upper-case" if len(token) > 1 and token.isupper() else "capitalised"


def tokens(text: str) -> list[str]:
    """Split text into words and punctuation marks."""
    return _TOKEN.findall(text.replace("’", "'"))


def words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'").lower())


def stems(tokens: Iterable[str]) -> list[str]:
    """Return the Porter stems. Numbers keep only their length."""
    plain = [it.lower() if it.isalpha() else it.lower().translate(_DIGITS_TO_ZERO) for it in tokens]
    with _stemmer_lock:
        stemmed = _stemmer.stemWords(plain)
    return [stem if len(word) > 3 else word for word, stem in zip(plain, stemmed, strict=True)]


def part_of_speech(token: str) -> str:
    """Return the token's usual Penn Treebank tag; a punctuation mark is its own tag."""
    if not token[0].isalnum():
        return token
    lexicon = _lexicon()
    if tag := lexicon.get(token) or lexicon.get(token.lower()):
        return tag
    if token[0].isdigit():
        return "CD"
    if token[0].isupper():
        return "NNP"
    return next((tag for ending, tag in _TAG_BY_ENDING.items() if token.endswith(ending)), "NN")


def is_english(text: str) -> bool:
    """A text too short to judge, or one of names alone, gets the benefit of the doubt."""
    distinct = _distinct_words(text)
    letters = "".join(distinct)
    if 2 * len(letters.encode("ascii", "ignore")) < len(letters):
        return False
    # Short words are shared between languages, and capitalised ones are often names.
    telling = [word for word in distinct if len(word) > 3 and word.islower()]
    known = sum(map(_lexicon().__contains__, telling))
    return len(telling) < _ENOUGH_WORDS or known / len(telling) >= 0.45


def has_english_word(text: str) -> bool:
    return any(len(word) > 3 and word.lower() in _lexicon() for word in _distinct_words(text))


def _distinct_words(text: str) -> set[str]:
    """Most of what stands between spaces is a token already, which spares the slower pattern."""
    pieces = set(text[:_ENGLISH_SAMPLE_CHARS].split())
    whole = {piece for piece in pieces if piece.isalpha() and len(piece) <= 30}
    return whole.union(filter(str.isalpha, tokens(" ".join(pieces - whole))))


@cache
def _lexicon() -> dict[str, str]:
    """Read Brill's lexicon, in which each line is a tag and then its words."""
    lexicon: dict[str, str] = {}
    for line in Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines():
        if not line.startswith(";;;"):
            tag, *found = line.split(" ")
            lexicon |= dict.fromkeys(found, tag)
    return lexicon
