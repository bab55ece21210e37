"""Words, their stems and their parts of speech."""

import re
import threading
from functools import cache, lru_cache
from itertools import pairwise

import Stemmer

_WORD = re.compile(r"[^\W_]{1,30}(?:'[a-z]{1,2}\b)?")
_TOKEN = re.compile(_WORD.pattern + r"|[^\w\s]")
_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")

_stemmer = Stemmer.Stemmer("porter", 0)
_stemmer_lock = threading.Lock()


def tokens(text: str) -> list[str]:
    """Split text into words and punctuation marks."""
    return _TOKEN.findall(text.replace("’", "'"))


def words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'").lower())


def stems(text: str) -> list[str]:
    return list(map(stem, words(text)))


def pairs(items: list[str]) -> list[str]:
    return list(map(" ".join, pairwise(items)))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Return the Porter stem. Numbers keep only their length."""
    word = word.lower().translate(_DIGITS_TO_ZERO)
    if len(word) <= 3:
        return word
    with _stemmer_lock:
        return _stemmer.stemWord(word)


@lru_cache(maxsize=100_000)
def part_of_speech(token: str) -> str:
    """Return the token's usual Penn Treebank tag; a punctuation mark is its own tag."""
    from textblob._text import find_tags

    if not token[0].isalnum():
        return token
    return find_tags([token], _lexicon())[0][1].partition("|")[0]


@cache
def _lexicon() -> dict[str, str]:
    # TextBlob takes a second to import, and search results and URLs do not need it.
    from textblob.en import lexicon

    return dict(lexicon.items())


def is_english_word(word: str) -> bool:
    return word.lower() in _lexicon()
