"""Which language a text is in, by py3langid's naive Bayes over the n-grams of its bytes.

Its weights are kept here as bytes that are mapped from disk, where the library itself takes 87 MB
and most of a second to load. `languages.txt` has its licence, and `make languages` remakes them.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagegenre.terms import Hashes, Places, TermTable

WEIGHTS_FILE = Path(__file__).with_name("languages.npy")
# ISO 639-1 codes, once for each script. Dialects would split their language's probability.
CODES = """
    af am an ar as az ba be bg bn br bs ca cs cy da de dz el en eo es et eu fa fi fo fr fy ga gd gl
    gu ha he hi hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lg ln lo lt lv mg mk ml mn
    mr ms mt my ne nl nn no oc om or pa pl ps pt qu ro ru rw sa se si sk sl sn so sq sr sr st sv sw
    ta te tg th tk tl tr tt ug uk ur uz uz vi vo wa xh yo zh zu
""".split()
# A row has an n-gram's key, and by how many steps of log-odds each language trails its likeliest.
# The last row has the priors.
ROW = np.dtype([("key", "<u8"), ("steps", "u1", len(CODES))])
STEP = 0.05

_MAX_GRAM_BYTES = 6
# The first few characters settle most texts.
_GLANCE_CHARS, _MAX_CHARS = 250, 1_000
_LANGUAGES, _LANGUAGE_OF_COLUMN = np.unique(CODES, return_inverse=True)


def detect_languages(texts: Sequence[str]) -> list[str | None]:
    """Return each text's ISO 639-1 code, or None if it says too little to tell."""
    guesses = _likeliest([text[:_GLANCE_CHARS] for text in texts])
    unsure = [n for n, text in enumerate(texts) if guesses[n][1] <= 0.99 and text[_GLANCE_CHARS:]]
    for n, guess in zip(unsure, _likeliest([texts[n][:_MAX_CHARS] for n in unsure]), strict=True):
        guesses[n] = guess
    return [language if probability > 0.5 else None for language, probability in guesses]


def gram_keys(grams: Hashes) -> Hashes:
    """Take n-grams as big-endian numbers, each of whose bytes is one too high."""
    return grams * np.uint64(0x9E3779B97F4A7C15)


def _likeliest(texts: list[str]) -> list[tuple[str, float]]:
    if not texts:
        return []
    rows, _ = _weights()
    data = [(it.lower() if it.isupper() else it).encode(errors="surrogatepass") for it in texts]
    guesses = []
    for text, (grams, counts) in zip(data, _known_grams(data), strict=True):
        trailing = rows.take(grams)["steps"].astype(np.float32)
        steps = np.einsum("g,gl", np.log1p(counts, dtype=np.float32), trailing) + rows[-1]["steps"]
        odds = np.exp((steps.min() - steps) * (STEP / max(len(text), 1) ** 0.5))
        odds = np.bincount(_LANGUAGE_OF_COLUMN, odds)
        probability = odds.max() / odds.sum() if len(grams) and text.strip() else 0.0
        guesses.append((str(_LANGUAGES[odds.argmax()]), probability))
    return guesses


def _known_grams(data: list[bytes]) -> list[tuple[Places, Places]]:
    """Return the rows of each text's n-grams, and how often each occurs."""
    _, table = _weights()
    # UTF-8 never has this byte, so no known n-gram runs from one text into the next.
    codes = np.frombuffer(b"\xff".join([*data, b""]), np.uint8)
    # Row n holds the n + 1 bytes that end at each place. Of those, the longest known one counts.
    grams = np.zeros((_MAX_GRAM_BYTES, len(codes)), np.uint64)
    grams[0] = codes + np.uint8(1)
    for size in range(1, _MAX_GRAM_BYTES):
        grams[size, size:] = grams[size - 1, size - 1 : -1] << 8 | grams[0, size:]
    longest, open_places = np.full(len(codes), -1), np.arange(len(codes))
    for of_size in grams[:0:-1]:
        longest[open_places] = found = table.numbers(gram_keys(of_size.take(open_places)))
        open_places = open_places[found < 0]
    cells = ((codes == 0xFF).cumsum() << 32) + longest
    cells, counts = np.unique(cells[longest >= 0], return_counts=True)
    bounds = pairwise(cells.searchsorted(np.arange(len(data) + 1) << 32).tolist())
    return [(cells[start:end] & 0xFFFF_FFFF, counts[start:end]) for start, end in bounds]


@cache
def _weights() -> tuple[NDArray[Any], TermTable]:
    rows = np.asarray(np.load(WEIGHTS_FILE, mmap_mode="r"))
    return rows, TermTable({"gram": len(rows) - 1}, rows["key"][:-1].copy())
