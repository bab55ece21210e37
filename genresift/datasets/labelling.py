"""The way of a data set: its tables' rows are tagged, counted, filtered and written."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from genrebase.errors import RecordError, UserError
from genrebase.workers import Workers
from genresift.datasets.batches import tagged_batches
from genresift.datasets.columns import Columns
from genresift.datasets.fields import Fields
from genresift.datasets.rows import Row, Table
from genresift.datasets.summary import Summary
from genresift.datasets.writing import writing
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index.readers.items import Skipped

Progress = Callable[[Summary], None]


@dataclass(frozen=True)
class Settings:
    """What, apart from the model, decides an output. With `genres`, a row must have one of them."""

    fields: Fields = field(default_factory=Fields)
    genres: tuple[str, ...] = ()
    prefix: str = ""

    def keeps(self, tagging: Tagging) -> bool:
        return not self.genres or any(genre in tagging.genres for genre in self.genres)


def read_rows(table: Table, summary: Summary) -> Iterator[Row]:
    """Yield a table's rows, and note what is left out or not read. Raises as `Table.rows` does."""
    unread: set[str] = set()
    for row in table.rows():
        if isinstance(row, Skipped):
            summary.skipped[row.reason] += 1
            continue
        for name in table.fields.unread(row, unread) if table.fields and not row.error else ():
            note = (
                f"The text in {name[:60]!r} is not read; "
                "to tag by it, name it with --text-field or --html-field."
            )
            if note not in summary.notes:
                summary.notes.append(note)
        yield row


def write_labelled(
    file: IO[bytes],
    name: Path,
    tables: Sequence[Table],
    workers: Workers[Tagger],
    settings: Settings,
    progress: Progress,
) -> Summary:
    """Write the tables' rows with their labels, in the format that `name` stands for."""
    columns = Columns(tables, workers.tagger.genres.names, settings.prefix)
    summary = Summary(notes=list(columns.notes))
    with writing(file, name, columns) as write:
        for batch in tagged_batches(workers, _all_rows(tables, summary)):
            summary.count(batch)
            write(kept := [(row, tagging) for row, tagging in batch if settings.keeps(tagging)])
            summary.kept += len(kept)
            progress(summary)
    file.flush()
    os.fsync(file.fileno())
    return summary


@contextmanager
def explaining_writes(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path} could not be written: {error.strerror or error}.") from error


def _all_rows(tables: Iterable[Table], summary: Summary) -> Iterator[Row]:
    for table in tables:
        try:
            yield from read_rows(table, summary)
        except RecordError as error:
            summary.broken.append(f"{table.name}: {error}")
