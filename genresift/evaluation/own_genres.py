"""How well an own genre is learnt from ten examples, and then from forty answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from genrebase.errors import UserError
from genrebase.workers import Workers
from genresift.evaluation.report import Row, Section
from genretagger.evidence import Evidence
from genretagger.own.genre import (
    DOUBTFUL,
    LIKELIEST,
    SAMPLE_PAGES,
    Classifier,
    choose_questions,
    learn,
)
from genretagger.own.profiles import load_background, matrix_of, profile_of
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.training.progress import Track

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FORMATS = ("Listicle", "Audio Transcript", "About (Org.)", "News (Org.)", "Structured Data", "Q&A")
EXAMPLES, ANSWERS = 10, 40

# Questions are taken from the screen's two lists in proportion to their lengths.
_LIKELIEST_EVERY = (LIKELIEST + DOUBTFUL) // LIKELIEST

Labelled = tuple[Record, str]
Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class _Profiles:
    """The profiles of texts, and their formats."""

    profiles: list[bytes]
    formats: NDArray[np.str_]

    @classmethod
    def of(
        cls, labelled: Sequence[Labelled], tagger: Tagger, jobs: int, track: Track
    ) -> "_Profiles":
        with Workers(tagger, jobs) as workers:
            made = workers.map(_profile, [record for record, _ in labelled])
            profiles = list(track(made, total=len(labelled), description="Reading"))
        return cls(profiles, np.array([format for _, format in labelled]))

    @cached_property
    def pages(self) -> "csr_array":
        return matrix_of(self.profiles)


def evaluate_own_genres(
    library: Sequence[Labelled],
    test: Sequence[Labelled],
    formats: Sequence[str],
    *,
    draws: int,
    jobs: int,
    track: Track,
) -> list[Section]:
    """`library` stands for the user's pages, which give the examples and the questions."""
    for name in formats:
        if sum(it == name for _, it in library) < EXAMPLES or all(it != name for _, it in test):
            raise UserError(f"The format {name!r} needs {EXAMPLES} training texts and a test text.")
    tagger = Tagger.load()
    saved, unseen = (_Profiles.of(texts, tagger, jobs, track) for texts in (library, test))
    rows = []
    for name in track(formats, total=len(formats), description="Answering"):
        users = [_User(saved, name, draw) for draw in range(draws)]
        row: Row = {"format": name}
        for stage, answers in ((f"{EXAMPLES} examples", 0), (f"{ANSWERS} answers", ANSWERS)):
            for user in users:
                user.answer(answers)
            found = [user.learnt().log_odds(unseen.pages) > 0 for user in users]
            row |= _figures(unseen.formats == name, found, stage)
        rows.append(row)
    note = f"Means of {draws} draws from {len(library):,} texts, tested on {len(test):,} others."
    return [Section("pages", "Own genres, on whole texts", [*rows, _mean(rows)], note)]


class _User:
    """Someone who wants one format: they give examples at random, and answer truthfully."""

    def __init__(self, saved: _Profiles, format: str, draw: int) -> None:
        generator = np.random.default_rng(draw)
        self._saved = saved
        self._wanted = saved.formats == format
        examples = generator.choice(np.flatnonzero(self._wanted), EXAMPLES, replace=False)
        self._answers = dict.fromkeys(examples.tolist(), True)
        self._sample = generator.permutation(len(self._wanted))[:SAMPLE_PAGES].tolist()

    def answer(self, count: int) -> None:
        for turn in range(min(count, len(self._wanted) - len(self._answers))):
            unjudged = np.setdiff1d(np.arange(len(self._wanted)), list(self._answers))
            questions = choose_questions(self.learnt().log_odds(self._saved.pages)[unjudged])
            doubtful = questions.doubtful if turn % _LIKELIEST_EVERY else []
            page = int(unjudged[(doubtful or questions.likeliest)[0]])
            self._answers[page] = bool(self._wanted[page])

    def learnt(self) -> Classifier:
        groups = (
            [page for page, belongs in self._answers.items() if belongs],
            [page for page, belongs in self._answers.items() if not belongs],
            [page for page in self._sample if page not in self._answers],
        )
        yes, no, others = ([self._saved.profiles[page] for page in group] for group in groups)
        classifier = learn(load_background(), yes, no, others)
        assert classifier
        return classifier


def _profile(tagger: Tagger, record: Record) -> bytes:
    return profile_of(tagger.model, Evidence.of(record, record.parse()))


def _figures(truth: Marks, draws: list[Marks], stage: str) -> Row:
    right = [(found & truth).sum() for found in draws]
    pairs = list(zip(right, (found.sum() for found in draws), strict=True))
    return {
        f"precision, {stage}": fmean(hits / max(tagged, 1) for hits, tagged in pairs),
        f"F1, {stage}": fmean(2 * hits / (tagged + truth.sum()) for hits, tagged in pairs),
    }


def _mean(rows: list[Row]) -> Row:
    figures = (name for name in rows[0] if name != "format")
    return {"format": "mean"} | {name: fmean(row[name] for row in rows) for name in figures}
