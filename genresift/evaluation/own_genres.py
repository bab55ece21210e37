"""How well an own genre is learnt from ten examples, and then from forty answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from genrebase.errors import UserError
from genrebase.workers import Workers
from genresift.evaluation.report import Row, Section
from genretagger.evidence import Evidence, View
from genretagger.own.background import load_backgrounds
from genretagger.own.judging import profiles_of
from genretagger.own.learning import (
    DOUBTFUL,
    LIKELIEST,
    SAMPLE_PAGES,
    Classifier,
    choose_questions,
    learn,
)
from genretagger.own.profiles import matrix_of
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.training.progress import Track

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FORMATS = ("Listicle", "Audio Transcript", "About (Org.)", "News (Org.)", "Structured Data", "Q&A")
EXAMPLES, ANSWERS = 10, 40

_VIEWS: dict[View, str] = {"page": "whole texts", "result": "texts cut down to search results"}
# Questions are taken from the screen's two lists in proportion to their lengths.
_LIKELIEST_EVERY = (LIKELIEST + DOUBTFUL) // LIKELIEST

Labelled = tuple[Record, str]
Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class _Texts:
    """Texts with their formats. Their profiles as results are made only when they are needed."""

    tagger: Tagger
    records: Sequence[Record]
    formats: NDArray[np.str_]
    made: dict[View, dict[int, bytes]]

    @classmethod
    def of(cls, labelled: Sequence[Labelled], tagger: Tagger, jobs: int, track: Track) -> "_Texts":
        records = [record for record, _ in labelled]
        with Workers(tagger, jobs) as workers:
            made = workers.map(_profile, records)
            pages = dict(enumerate(track(made, total=len(records), description="Reading")))
        formats = np.array([format for _, format in labelled])
        return cls(tagger, records, formats, {"page": pages, "result": {}})

    def profiles(self, view: View, places: Iterable[int]) -> list[bytes]:
        made = self.made[view]
        return [
            made.get(n) or made.setdefault(n, _profile(self.tagger, self.records[n], view))
            for n in places
        ]

    def matrix(self, view: View) -> "csr_array":
        return matrix_of(self.profiles(view, range(len(self.records))))

    @cached_property
    def pages(self) -> "csr_array":
        return self.matrix("page")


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
    saved, unseen = (_Texts.of(texts, tagger, jobs, track) for texts in (library, test))
    tested = {view: unseen.matrix(view) for view in _VIEWS}
    rows: dict[View, list[Row]] = {view: [] for view in _VIEWS}
    for name in track(formats, total=len(formats), description="Answering"):
        users = [_User(saved, name, draw) for draw in range(draws)]
        truth, row = unseen.formats == name, dict[View, Row]()
        for stage, answers in ((f"{EXAMPLES} examples", 0), (f"{ANSWERS} answers", ANSWERS)):
            for user in users:
                user.answer(answers)
            for view in _VIEWS:
                found = [user.learnt(view).log_odds(tested[view]) > 0 for user in users]
                row.setdefault(view, {"format": name}).update(_figures(truth, found, stage))
        for view in _VIEWS:
            rows[view].append(row[view])
    note = f"Means of {draws} draws from {len(library):,} texts, tested on {len(test):,} others."
    return [
        Section(f"{view}s", f"Own genres, on {what}", [*rows[view], _mean(rows[view])], note)
        for view, what in _VIEWS.items()
    ]


class _User:
    """Someone who wants one format: they give examples at random, and answer truthfully."""

    def __init__(self, saved: _Texts, format: str, draw: int) -> None:
        generator = np.random.default_rng(draw)
        self._saved = saved
        self._wanted = saved.formats == format
        examples = generator.choice(np.flatnonzero(self._wanted), EXAMPLES, replace=False)
        self._answers = dict.fromkeys(examples.tolist(), True)
        self._sample = generator.permutation(len(self._wanted))[:SAMPLE_PAGES].tolist()

    def answer(self, count: int) -> None:
        for turn in range(min(count, len(self._wanted) - len(self._answers))):
            unjudged = np.setdiff1d(np.arange(len(self._wanted)), list(self._answers))
            questions = choose_questions(self.learnt("page").log_odds(self._saved.pages)[unjudged])
            doubtful = questions.doubtful if turn % _LIKELIEST_EVERY else []
            page = int(unjudged[(doubtful or questions.likeliest)[0]])
            self._answers[page] = bool(self._wanted[page])

    def learnt(self, view: View) -> Classifier:
        groups = (
            [page for page, belongs in self._answers.items() if belongs],
            [page for page, belongs in self._answers.items() if not belongs],
            [page for page in self._sample if page not in self._answers],
        )
        yes, no, others = (self._saved.profiles(view, group) for group in groups)
        classifier = learn(load_backgrounds().of_view[view], view, yes, no, others)
        assert classifier
        return classifier


def _profile(tagger: Tagger, record: Record, view: View = "page") -> bytes:
    return profiles_of(tagger.model, Evidence.of(record, record.parse()), [view])[view]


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
