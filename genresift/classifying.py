"""`genresift.classify`: genres for any number of records, from Python."""

import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from genrebase.workers import Workers
from genresift.datasets.batches import tagged_batches
from genresift.datasets.fields import Fields
from genresift.datasets.rows import Row
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging

_loading = threading.Lock()


def classify(
    records: Iterable[Mapping[str, Any] | Record],
    *,
    tagger: Tagger | None = None,
    text_field: str | None = None,
    html_field: str | None = None,
    url_field: str | None = None,
    jobs: int = 1,
) -> Iterator[Tagging]:
    """Yield one tagging for each record, in order, reading `records` only a little ahead.

    A dictionary's `url`, `html`, `text`, `title` and `snippet` are read, or the fields that are
    named instead, where a dot leads into a nested one. A record that cannot be tagged keeps its
    place, with no genres and an `error`. Without a `tagger`, the shipped model is loaded once in
    each process. `jobs` is how many processes tag, this one included.

    >>> [tagging] = classify([{"url": "https://example.org/forum/viewtopic.php?t=42"}])
    >>> tagging.genres
    ['community']
    """
    # Each of these can be iterated over, but not by record.
    if isinstance(records, str | bytes | Mapping) or hasattr(type(records), "columns"):
        raise TypeError(
            f"classify takes records, not a {type(records).__name__}: pass a list of "
            'dictionaries, such as [record] or frame.to_dict("records").'
        )
    rows = _rows(iter(records), Fields(text=text_field, html=html_field, url=url_field))
    return _taggings(rows, tagger, jobs)


def _taggings(rows: Iterator[Row], tagger: Tagger | None, jobs: int) -> Iterator[Tagging]:
    if tagger is None:
        with _loading:
            tagger = _shipped_tagger()
    with Workers(tagger, jobs) as workers:
        for batch in tagged_batches(workers, rows):
            yield from (tagging for _, tagging in batch)


def _rows(records: Iterator[object], fields: Fields) -> Iterator[Row]:
    unread: set[str] = set()
    for record in records:
        if isinstance(record, Record):
            yield Row("", vars(record), record)
        elif isinstance(record, Mapping):
            row = fields.row("", record)
            for name in () if row.record.has_content else fields.unread(row, unread):
                warnings.warn(
                    f"The text in {name!r} is not read; name it as text_field or html_field.",
                    stacklevel=2,
                )
            yield row
        else:
            yield Row("", {}, error=f"A record must be a dictionary, not {type(record).__name__}.")


@cache
def _shipped_tagger() -> Tagger:
    return Tagger.load()
