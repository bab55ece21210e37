"""One run of `genresift classify`: its inputs, its options, and the counts of what it found."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from genrebase.errors import RecordError
from genrebase.workers import Workers
from genresift.datasets.batches import Batch, tagged_batches
from genretagger.own.snapshot import Snapshot
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from pagefiles.csvfile import DELIMITERS
from pagefiles.documents import PAGE_SUFFIXES
from pagefiles.fields import Fields, Row, as_object
from pagefiles.streams import Problem, Skipped, content_suffix, guarded
from pagefiles.tables import DataFile, Partition, Table, folder_files, is_table_file, partition_of
from pagefiles.warc import PAGE_COLUMNS, page_cells

LABELS = ("genres", "scores", "language", "error")
CLASH_PREFIX = "genresift_"

MAX_PROBLEMS = 10
_BESIDE_DATA = "a file beside a folder's tables and web archives (name the file itself to read it)"
_EARLIER_OUTPUT = "an earlier output among the inputs (name the file itself to read it)"


@dataclass(frozen=True, kw_only=True)
class Options:
    """What, apart from the model, decides an output."""

    fields: Fields = field(default_factory=Fields)
    own: Snapshot = field(default_factory=Snapshot)
    genres: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    min_score: float | None = None
    keep: tuple[str, ...] = ()
    prefix: str = ""

    def applied(self, tagging: Tagging) -> Tagging:
        if tagging.error:
            return tagging
        tagging = self.own.apply(tagging)
        if self.min_score is None:
            return tagging
        genres = (genre for genre, score in tagging.scores.items() if score >= self.min_score)
        return replace(tagging, genres=sorted(genres, key=lambda it: -tagging.scores[it]))

    def passes(self, tagging: Tagging) -> bool:
        has = set(tagging.genres)
        return has.isdisjoint(self.exclude) and not (self.genres and has.isdisjoint(self.genres))


@dataclass
class Totals:
    """The counts by genre are of the rows that were tagged, whether or not they were `kept`."""

    rows: int = 0
    failed: int = 0
    empty: int = 0
    kept: int = 0
    characters: int = 0
    escaped: int = 0
    """Cells of CSV that were given an apostrophe."""
    genres: Counter[str] = field(default_factory=Counter)
    genre_characters: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    """What the user should know of the columns."""
    problems: list[str] = field(default_factory=list)
    """The first few rows that failed."""
    broken: list[str] = field(default_factory=list)
    """Each source that could not be read to its end, and why."""

    @property
    def tagged(self) -> int:
        return self.rows - self.failed - self.empty

    def count(self, batch: Batch) -> None:
        self.rows += len(batch)
        for row, tagging in batch:
            if not tagging.error:
                self.characters += row.characters
                for genre in tagging.genres:
                    self.genres[genre] += 1
                    self.genre_characters[genre] += row.characters
            elif row.is_empty:
                self.empty += 1
            else:
                self.failed += 1
                if len(self.problems) < MAX_PROBLEMS:
                    self.problems.append(f"{row.origin}: {tagging.error}")

    def add(self, other: Self) -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)
        self.notes, self.problems = list(dict.fromkeys(self.notes)), self.problems[:MAX_PROBLEMS]

    def shares(self) -> dict[str, tuple[float, float]]:
        """Return each genre's share of the rows and of their characters, the commonest first."""
        ranked = sorted(self.genres.items(), key=lambda it: (-it[1], it[0]))
        return {
            genre: (count / self.tagged, self.genre_characters[genre] / max(self.characters, 1))
            for genre, count in ranked
        }

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        counters: dict[str, Any] = {k: Counter(it) for k, it in value.items() if type(it) is dict}
        return cls(**value | counters)


Progress = Callable[[Totals], None]


def labelled(
    tables: Iterable[Table], workers: Workers[Tagger], options: Options, totals: Totals
) -> Iterator[Batch]:
    """Tag and count the tables' rows."""
    for batch in tagged_batches(workers, _rows(tables, totals)):
        totals.count(batch := [(row, options.applied(tagging)) for row, tagging in batch])
        yield batch


def _rows(tables: Iterable[Table], totals: Totals) -> Iterator[Row]:
    unread: set[str] = set()
    for table in tables:
        for row in guarded(table.name, table.rows()):
            if isinstance(row, Row):
                totals.notes += (
                    f"The text in {name[:60]!r} is not read; "
                    "to tag by it, name it with --text-field or --html-field."
                    for name in table.fields.unread(row, unread)
                )
                yield row
            elif isinstance(row, Skipped):
                totals.skipped[row.reason] += 1
            else:
                totals.broken.append(str(row))


class Input(NamedTuple):
    """A source, or one table of a folder that was given."""

    name: str
    partition: Partition

    def open(self, fields: Fields, stack: ExitStack, *, once: bool = False) -> Table:
        """Raises `RecordError` for a table that is of no use. `once` is as for a `DataFile`."""
        name, pipe = self.name, None
        # Path's own methods would raise on a URL that is too long for a file name.
        if name == "-" or (os.path.exists(name) and not os.path.isdir(name)):  # noqa: PTH110, PTH112
            source = DataFile(name, stack, once=once and not fields.named)
            if table := source.table(fields, self.partition):
                return table
            pipe = source if source.is_pipe else None
        return Table(name, Fields(), partial(_page_rows, name, pipe), PAGE_COLUMNS)


def _page_rows(name: str, pipe: DataFile | None) -> Iterator[Row | Skipped]:
    """Read whatever else `genresift add` does, with a row for each page or link."""
    # Late, since tables need nothing of the library.
    from index.readers.items import InputFile, RecordItem
    from index.readers.sources import read_source, stream_items

    with pipe.open() if pipe else nullcontext() as piped:
        for item in stream_items(InputFile(name=name), piped) if piped else read_source(name):
            if isinstance(item, RecordItem):
                yield Row(item.origin, page_cells(item.record), item.record)
            elif isinstance(item, Problem):
                if item.origin == name:
                    raise RecordError(item.reason)
                yield Row(item.origin, {}, error=item.reason)
            elif isinstance(item, Skipped):
                yield item


def find_inputs(
    sources: Sequence[str], fields: Fields, out: Path | None, skipped: Counter[str]
) -> list[Input]:
    """A folder stands for its tables and web archives, but never for `out` or an earlier output.

    One without any is left whole, as is one of saved pages whose only tables are CSV.
    """
    inputs = []
    for source in sources:
        folder = Path(source)
        paths = list(folder_files(folder, out)) if os.path.isdir(source) else []  # noqa: PTH112
        tables = list(filter(is_table_file, paths))
        fresh = [path for path in tables if not is_labelled(path)]
        has_pages = not fields.named and any(content_suffix(it) in PAGE_SUFFIXES for it in paths)
        if not tables or (has_pages and all(content_suffix(it) in DELIMITERS for it in fresh)):
            inputs.append(Input(source, {}))
            continue
        # A folder of nothing but outputs is meant to be labelled again.
        read = fresh or tables
        inputs += [Input(str(path), partition_of(path, folder)) for path in read]
        skipped += {_BESIDE_DATA: len(paths) - len(tables)}
        skipped += {_EARLIER_OUTPUT: len(tables) - len(read)}
    return inputs


def is_labelled(path: Path) -> bool:
    """Know an output by the names of its last columns, and by the scores in its first row."""
    with suppress(RecordError), ExitStack() as stack:
        if (table := DataFile(str(path), stack).unchecked_table(Fields(), {})) is None:
            return False
        first = next((row.cells for row in table.rows() if isinstance(row, Row)), None)
        names = list(table.columns if first is None else first)[-len(LABELS) :]
        plain = [name.replace(CLASH_PREFIX, "") for name in names]
        if not plain or plain != [plain[0].removesuffix(LABELS[0]) + label for label in LABELS]:
            return False
        if first is None:
            return True
        genres, scores, _, error = map(first.get, names)
        return as_object(scores) is not None if scores else bool(error) and not genres
    return False
