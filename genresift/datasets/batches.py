"""Tags rows in batches, in order, here or in worker processes."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from genrebase.errors import RecordError, UnknownGenreError
from genrebase.workers import Workers
from genresift.datasets.rows import Row
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging

_MAX_ROWS = 64
_MAX_BYTES = 500_000
# Fewer are done before a worker has loaded the model.
_BATCHES_WORTH_WORKERS = 12

Batch = list[tuple[Row, Tagging]]


def tagged_batches(workers: Workers[Tagger], rows: Iterable[Row]) -> Iterator[Batch]:
    """Give each row its tagging. Only the records go to a worker, and the other cells wait here."""
    batches = _batches(rows)
    if workers.jobs > 1:
        first = list(islice(batches, _BATCHES_WORTH_WORKERS))
        if len(first) == _BATCHES_WORTH_WORKERS:
            workers.expect_much()
        batches = chain(first, batches)
    waiting: deque[list[Row]] = deque()

    def records() -> Iterator[list[Record]]:
        for batch in batches:
            waiting.append(batch)
            yield [row.record for row in batch if not row.error]

    for answers in map(iter, workers.share(_tag, records())):
        yield [
            (row, _failed(workers.tagger, row.record, row.error) if row.error else next(answers))
            for row in waiting.popleft()
        ]


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The first batches are small, so that the first answers come at once."""
    batch: list[Row] = []
    size, most = 0, 1
    for row in rows:
        batch.append(row)
        size += row.size
        if len(batch) == most or size > _MAX_BYTES:
            yield batch
            batch, size, most = [], 0, min(2 * most, _MAX_ROWS)
    if batch:
        yield batch


def _tag(tagger: Tagger, records: list[Record]) -> list[Tagging]:
    answers = tagger.tag_all(records, one_core=True)
    return [_settled(tagger, *pair) for pair in zip(records, answers, strict=True)]


def _settled(tagger: Tagger, record: Record, answer: Tagging | RecordError) -> Tagging:
    if isinstance(answer, RecordError):
        return _failed(tagger, record, str(answer))
    if record.correction is None:
        return answer
    try:
        return answer.corrected(tagger.genres.resolve(record.correction))
    except UnknownGenreError as error:
        return _failed(tagger, record, str(error))


def _failed(tagger: Tagger, record: Record, error: str) -> Tagging:
    return replace(Tagging.empty(record.id, record.url, tagger.genres.names, "page"), error=error)
