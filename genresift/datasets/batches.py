"""Tags rows in batches and in order, here or in worker processes: `genresift.classify`."""

import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import Any

from genrebase.errors import RecordError
from genrebase.workers import Workers
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from pagefiles.fields import Fields, Row

_MAX_BYTES = 1_000_000
# Fewer are done before a worker has loaded the model.
_BATCHES_WORTH_WORKERS = 10
# How each library's table gives its rows, by the name of its package.
_AS_RECORDS = {
    "pandas": 'frame.to_dict("records")',
    "polars": "frame.lazy().collect().iter_rows(named=True)",
    "pyarrow": "table.to_pylist()",
}

Batch = list[tuple[Row, Tagging]]

_loading = threading.Lock()


def classify(
    records: Iterable[Mapping[str, Any] | Record],
    *,
    tagger: Tagger | None = None,
    text_field: str | None = None,
    html_field: str | None = None,
    url_field: str | None = None,
    jobs: int = 1,
    fast: bool = False,
) -> Iterator[Tagging]:
    """Yield one tagging for each record, in order, reading `records` only a little ahead.

    A dictionary's `url`, `html`, `text`, `title` and `snippet` are read, or the fields that are
    named instead, where a dot leads into a nested one. A record that cannot be tagged keeps its
    place, with no genres and an `error`. Without a `tagger`, the shipped model is loaded once in
    each process. `jobs` is how many processes tag, this one included. `fast` gives up a
    little accuracy on English text for speed.

    >>> [tagging] = classify([{"url": "https://example.org/forum/viewtopic.php?t=42"}])
    >>> tagging.genres
    ['community']
    """
    # Each of these can be iterated over, but not by record.
    if isinstance(records, str | bytes | Mapping) or hasattr(type(records), "columns"):
        kind = type(records)
        advice = _AS_RECORDS.get(kind.__module__.partition(".")[0], "a list of dictionaries")
        raise TypeError(f"classify takes records, not a {kind.__name__}: pass {advice}.")
    if tagger and fast and not tagger.fast:
        raise ValueError("With a tagger of your own, pass fast=True to Tagger.load.")
    rows = _rows(iter(records), Fields(text=text_field, html=html_field, url=url_field))
    return _taggings(rows, tagger, jobs, fast)


def _taggings(
    rows: Iterator[Row], tagger: Tagger | None, jobs: int, fast: bool
) -> Iterator[Tagging]:
    if tagger is None:
        with _loading:
            tagger = _shipped_tagger(fast)
    with Workers(tagger, jobs) as workers:
        for batch in tagged_batches(workers, rows):
            yield from (tagging for _, tagging in batch)


def _rows(records: Iterator[object], fields: Fields) -> Iterator[Row]:
    unread: set[str] = set()
    for record in records:
        if isinstance(record, Mapping):
            yield (row := fields.row("", record))
            for name in fields.unread(row, unread):
                message = f"The text in {name!r} is not read; name it as text_field or html_field."
                warnings.warn(message, stacklevel=2)
        elif isinstance(record, Record):
            yield Row("", {}, record)
        else:
            yield Row("", {}, error=f"A record must be a dictionary, not {type(record).__name__}.")


@cache
def _shipped_tagger(fast: bool) -> Tagger:
    return Tagger.load(fast=fast)


def tagged_batches(workers: Workers[Tagger], rows: Iterable[Row]) -> Iterator[Batch]:
    """Give each row its tagging. Only the records go to a worker, and the other cells wait here."""
    batches = _batches(rows, batch_rows(workers.tagger))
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


def batch_rows(tagger: Tagger) -> int:
    """Each batch has a fixed cost, but slow ones that are large would leave workers idle."""
    return 256 if tagger.fast else 64


def _batches(rows: Iterable[Row], max_rows: int) -> Iterator[list[Row]]:
    """The first batches are small, so that the first answers come at once."""
    batch: list[Row] = []
    size, most = 0, 1
    for row in rows:
        batch.append(row)
        size += row.size or row.characters
        if len(batch) == most or size > _MAX_BYTES:
            yield batch
            batch, size, most = [], 0, min(4 * most, max_rows)
    if batch:
        yield batch


def _tag(tagger: Tagger, records: list[Record]) -> list[Tagging]:
    return [
        _failed(tagger, record, str(answer)) if isinstance(answer, RecordError) else answer
        for record, answer in zip(records, tagger.tag_all(records), strict=True)
    ]


def _failed(tagger: Tagger, record: Record, error: str) -> Tagging:
    return replace(Tagging.empty(record.id, record.url, tagger.genres.names, "page"), error=error)
