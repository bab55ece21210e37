"""Character n-grams of URLs, and the choice of those that serve as features."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

LENGTHS = (4, 3, 2)
REDUNDANCY_MARGIN = 0.05

_MAX_URL_CHARS = 500
# The scheme and "www" tell a page's age, not its genre.
_PREFIX = re.compile(r"^(?:[a-z][a-z0-9+.-]*://)?(?:www\.)?")


def normalise(url: str) -> str:
    return _PREFIX.sub("", url.strip().lower()[:_MAX_URL_CHARS])


def ngrams(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]


def all_ngrams(url: str) -> list[str]:
    text = normalise(url)
    return [gram for length in LENGTHS for gram in ngrams(text, length)]


def most_common_ngrams(urls: Iterable[str], limit: int) -> list[str]:
    """Return the commonest 2-, 3- and 4-grams, leaving out those that a longer one implies.

    A gram is kept only if it is at least 5% more common than each gram that contains it.
    """
    counts = Counter(gram for url in urls for gram in all_ngrams(url))
    redundant = {
        part
        for gram, count in counts.items()
        for part in (gram[:-1], gram[1:])
        if counts[part] < count * (1 + REDUNDANCY_MARGIN)
    }
    return sorted(counts.keys() - redundant, key=lambda gram: (-counts[gram], gram))[:limit]


def count_ngrams(urls: Sequence[str], grams: Sequence[str]) -> sparse.csr_array:
    """Return how often each of `grams` occurs in each URL."""
    columns = {gram: column for column, gram in enumerate(grams)}
    found = [[columns[gram] for gram in all_ngrams(url) if gram in columns] for url in urls]
    rows = np.repeat(np.arange(len(urls), dtype=np.int32), [len(row) for row in found])
    indices = np.array([column for row in found for column in row], dtype=np.int32)
    return sparse.csr_array((np.ones(len(rows)), (rows, indices)), shape=(len(urls), len(grams)))
