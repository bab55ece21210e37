"""Tags labelled records, whole or with parts hidden, for comparison with their labels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from genrebase.errors import RecordError, UserError
from genrebase.workers import Workers
from genresift.evaluation.metrics import Marks, calibration_error, marks
from genresift.evaluation.report import Row
from genretagger.evidence import snippet_of
from genretagger.passage import cut_url
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from genretagger.training.examples import Example

Shown = Callable[[Record], Record]


@dataclass(frozen=True)
class Judge:
    """A tagger on trial. A record left with nothing to go on gets no genre, and counts as wrong."""

    tagger: Tagger
    jobs: int

    def tag(self, records: Iterable[Record], shown: Shown | None = None) -> list[Tagging]:
        with Workers(self.tagger, self.jobs) as workers:
            return list(workers.map(_tag, ((record, shown) for record in records)))

    def verdicts(self, examples: Sequence[Example], genres: list[str], shown: Shown) -> Marks:
        taggings = self.tag((example.record for example in examples), shown)
        return marks((tagging.genres for tagging in taggings), genres)

    def labels(self, examples: Sequence[Example]) -> tuple[list[str], Marks]:
        """Return the model's genres that the examples have, and which has which."""
        given = [self.tagger.genres.resolve(example.genres) for example in examples]
        genres = [name for name in self.tagger.genres.names if any(name in row for row in given)]
        if not genres:
            raise UserError("None of the records has a genre.")
        return genres, marks(given, genres)

    def calibration(self, examples: Sequence[Example], taggings: list[Tagging]) -> Row:
        genres = self.tagger.genres
        truth = marks((genres.resolve(example.genres) for example in examples), genres.names)
        scores = np.array([list(tagging.scores.values()) for tagging in taggings])
        return {"calibration error above 0.1": calibration_error(truth, scores)}

    def false_alarms(self, genres: list[str], taggings: list[Tagging]) -> Row:
        """Measure the genres that no example has, and that F1 therefore leaves out."""
        absent = [name for name in self.tagger.genres.names if name not in genres]
        rates = marks((tagging.genres for tagging in taggings), absent).mean(axis=0)
        return {f"% wrongly {name}": 100 * rate for name, rate in zip(absent, rates, strict=True)}


def as_result(record: Record) -> Record:
    page = record.parse()
    return Record(url=record.url, title=page.title, snippet=snippet_of(page)) if page else record


def url_alone(record: Record) -> Record:
    return Record(url=record.url)


def without_url(record: Record) -> Record:
    return replace(record, url=None)


def host_for_url(record: Record) -> Record:
    return replace(record, url=record.url and cut_url(record.url))


def _tag(tagger: Tagger, task: tuple[Record, Shown | None]) -> Tagging:
    record, shown = task
    try:
        return tagger.tag(shown(record) if shown else record)
    except RecordError:
        return Tagging.empty(record.id, record.url, tagger.genres.names, "page")
