"""A genre of the user's own: its name, what it learns from a few pages, and what to ask next.

The learner is ridge regression in its dual form, so its work follows the number of examples. The
background takes the place of negative examples: profiles are centred on its mean, and the axes
along which all pages vary are damped, as in linear discriminant analysis.
"""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrebase.errors import RecordError
from genretagger.genres import Genre
from genretagger.own.profiles import Background, Floats, have_words, matrix_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_Doubles = NDArray[np.float64]

MAX_NAME_CHARS = 30
# Commas, colons and quotation marks would break a query or a list of genres.
_PUNCTUATION = "-&+#.'’()/"

MIN_EXAMPLES = 3
SAMPLE_PAGES = 200
# The screen of questions has this many of each kind.
LIKELIEST, DOUBTFUL = 3, 6

# These were chosen on held-out parts of the corpus's training texts. Scores, and so thresholds,
# are in standard deviations above the web's mean.
_DAMPING = 0.004
# For a yes, a no and a page that nobody has judged: the score to aim at, and how loosely.
_TARGETS, _RIDGES = (1.0, -0.25, 0.0), (0.25, 0.25, 5.0)
_USUAL_THRESHOLD, _THRESHOLD_SPREAD, _LOWEST_THRESHOLD = 2.55, 0.2, 2.0
# Where three in four examples score above this, scores are shrunk until they do not.
_EXAMPLES_SCORE = 4.3
_SLOPE = 1.5
# Pages in one foreign language are alike to begin with.
_CAUTION_WITHOUT_WORDS = 1.2


@dataclass(frozen=True)
class Classifier:
    """A page has the genre if its log-odds are above nought.

    `intercepts` are for a profile without words, and for one with them.
    """

    weights: NDArray[np.float16]
    intercepts: Floats
    vector_width: int

    def log_odds(self, profiles: "csr_array") -> Floats:
        intercepts = self.intercepts.take(have_words(profiles, self.vector_width))
        return profiles @ self.weights.astype(np.float32) + intercepts


@dataclass(frozen=True, eq=False)
class OwnGenre:
    """A genre, and its classifier if it has enough examples."""

    genre: Genre
    classifier: Classifier | None = None

    def log_odds(self, profiles: Sequence[bytes]) -> Floats:
        """Those of an empty profile, and all without a classifier, are minus infinity."""
        log_odds = np.full(len(profiles), -np.inf, np.float32)
        if self.classifier and (places := [n for n, profile in enumerate(profiles) if profile]):
            log_odds[places] = self.classifier.log_odds(matrix_of([profiles[n] for n in places]))
        return log_odds


class Candidates(NamedTuple):
    """Pages to ask the user about, by their positions."""

    likeliest: list[int]
    doubtful: list[int]


def learn(
    background: Background,
    yes: Sequence[bytes],
    no: Sequence[bytes],
    others: Sequence[bytes],
) -> Classifier | None:
    """Learn from profiles, unless there are too few examples.

    `others` are a sample of the user's pages. They count as faint noes, so that a genre does not
    become whatever all that user's pages share, such as a subject.
    """
    if len(yes) < MIN_EXAMPLES:
        return None
    counts = [len(yes), len(no), len(others)]
    targets, ridges = np.repeat(_TARGETS, counts), np.repeat(_RIDGES, counts)
    weights, left_out = _regress(background, matrix_of([*yes, *no, *others]), targets, ridges)
    of_yes, of_no, _ = np.split(left_out, np.cumsum(counts[:2]))
    deviation = background.deviation(weights)
    # A genre whose examples stand far out from the web can afford a higher threshold.
    unit = max(deviation, float(np.quantile(of_yes, 0.25)) / _EXAMPLES_SCORE)
    threshold = unit * _threshold(of_yes / unit, of_no / unit)
    offsets = np.array([deviation * _CAUTION_WITHOUT_WORDS, weights @ background.mean])
    scale = _SLOPE / unit
    return Classifier(
        (scale * weights).astype(np.float16),
        (-scale * (threshold + offsets)).astype(np.float32),
        background.layout.vector_width,
    )


def _regress(
    background: Background, profiles: "csr_array", targets: _Doubles, ridges: _Doubles
) -> tuple[_Doubles, _Doubles]:
    """Return the weights, and the score that each profile would get if it were left out."""
    mean, unshared = background.mean, background.layout.unshared
    # A profile without words is taken to have the mean's, so it is centred already.
    worded = have_words(profiles, background.layout.vector_width)
    damping = background.spreads / (background.spreads + _DAMPING)

    # Most profiles fill many of the unshared slots, where dense products are far quicker.
    sparse = profiles[:, unshared:]
    dense = profiles[:, :unshared].toarray() - np.outer(worded, mean[:unshared])
    along_axes, along_mean = dense @ background.axes.T, np.outer(sparse @ mean[unshared:], worded)
    kernel = dense @ dense.T - (along_axes * damping) @ along_axes.T + (sparse @ sparse.T).toarray()
    kernel += mean[unshared:] @ mean[unshared:] * np.outer(worded, worded)
    kernel -= along_mean + along_mean.T
    inverse = np.linalg.inv(kernel + np.diag(ridges))
    duals = inverse @ targets
    weights = profiles.T @ duals - duals @ worded * mean
    weights[:unshared] -= (duals @ along_axes * damping) @ background.axes
    return weights, targets - duals / inverse.diagonal()


def _threshold(yes: _Doubles, no: _Doubles) -> float:
    """Return the likeliest threshold, given these scores and a prior around the usual one."""
    choices = np.arange(_LOWEST_THRESHOLD, 2 * _USUAL_THRESHOLD, 0.01)
    errors = np.hstack([choices[:, None] - yes, no - choices[:, None]])
    loss = np.logaddexp(0, _SLOPE * errors).sum(axis=1)
    prior = ((choices - _USUAL_THRESHOLD) / _THRESHOLD_SPREAD) ** 2 / 2
    return float(choices[np.argmin(loss + prior)])


def choose_questions(log_odds: Floats) -> Candidates:
    """Of pages that nobody has judged, choose the likeliest, and those nearest the threshold."""
    likeliest = np.argsort(-log_odds, kind="stable")[:LIKELIEST].tolist()
    nearest = np.argsort(np.abs(log_odds), kind="stable")[: LIKELIEST + DOUBTFUL].tolist()
    return Candidates(likeliest, [page for page in nearest if page not in likeliest][:DOUBTFUL])


def own_scores(own: Sequence[OwnGenre], profiles: Sequence[bytes]) -> list[dict[str, float]]:
    """Return each record's probability of each genre."""
    names = [each.genre.name for each in own]
    log_odds = np.array([each.log_odds(profiles) for each in own])
    return [dict(zip(names, row, strict=True)) for row in probability(log_odds).T.tolist()]


def probability(log_odds: Floats) -> NDArray[np.float64]:
    """It stops short of 1, as only the user is ever certain."""
    return np.minimum((1 + np.tanh(log_odds.astype(np.float64) / 2)) / 2, 0.9999).round(4)


def fingerprint(own: Sequence[OwnGenre]) -> str:
    """Return a text that changes whenever the tags that these genres give may."""
    digest = hashlib.sha256()
    for each in own:
        digest.update(f"{each.genre.name},".encode())
        if classifier := each.classifier:
            digest.update(classifier.weights.tobytes() + classifier.intercepts.tobytes())
    return digest.hexdigest()[:12]


def proper_name(typed: str) -> str:
    """Return the name whose label is nearest to what was typed: `trip-report` for "Trip Report".

    A word such as "API" keeps its capitals.
    """
    words = re.findall(r"[^\s_-]+", unicodedata.normalize("NFC", typed))
    name = "-".join(word.lower() if word[1:] == word[1:].lower() else word for word in words)
    if not (name[:1].isalnum() and len(name) <= MAX_NAME_CHARS and all(map(_is_allowed, name))):
        raise RecordError(
            f"A genre's name starts with a letter or digit, and has at most {MAX_NAME_CHARS} "
            f"letters, digits, spaces and {' '.join(_PUNCTUATION)}"
        )
    return name


def _is_allowed(character: str) -> bool:
    return character in _PUNCTUATION or unicodedata.category(character)[0] in "LMN"
