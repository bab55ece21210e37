"""The interpolation weights λ."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.metrics import mutual_info_score

from urlgenre.ngrams import LENGTHS, ngrams, normalise

PAPER_WEIGHTS = (0.56, 0.33, 0.11)


def estimate_weights(urls: Sequence[str], membership: NDArray[np.bool_]) -> list[float]:
    """Weigh each length by its information gain about the class, normalised to sum to one.

    The gain is taken over a table with a row for each 4-gram of each URL, each of its parts of
    that length, and each class of the URL.
    """
    tops = [ngrams(normalise(url), max(LENGTHS)) for url in urls]
    gains = np.array([_information_gain(tops, length, membership) for length in LENGTHS])
    # A weight of zero would zero the product wherever only that length is a feature.
    gains = np.maximum(gains, 1e-9)
    return (gains / gains.sum()).tolist()


def _information_gain(tops: list[list[str]], length: int, membership: NDArray[np.bool_]) -> float:
    ids: dict[str, int] = {}
    cells = [
        (ids.setdefault(gram, len(ids)), url)
        for url, grams in enumerate(tops)
        for top in grams
        for gram in ngrams(top, length)
    ]
    if not cells:
        return 0.0
    counts = sparse.coo_array((np.ones(len(cells)), np.transpose(cells)), (len(ids), len(tops)))
    return mutual_info_score(None, None, contingency=counts @ membership.astype(float))
