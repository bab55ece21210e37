"""`--out FILE`: the inputs' columns and then the labels, as JSON Lines, CSV or Parquet."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import starmap
from pathlib import Path
from typing import IO, Any

from genrebase.addresses import as_url
from genrebase.errors import RecordError, UserError
from genrebase.extras import require
from genrebase.workers import Workers
from genresift.datasets import runs
from genresift.datasets.runs import CLASH_PREFIX, LABELS, Input, Options, Progress, Totals
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from pagefiles.csvfile import DELIMITERS, CsvWriter
from pagefiles.fields import Row, folded
from pagefiles.jsonfile import LINES_SUFFIXES, Shape, add_columns, json_text
from pagefiles.streams import content_suffix, explaining_failures, packed, unpacked
from pagefiles.tables import Table, listed

_Write = Callable[[Sequence[tuple[Mapping[str, Any], Sequence[Any]]]], None]
"""Takes rows' cells, each with its labels."""


def is_output_name(path: Path) -> bool:
    return is_parquet_name(path) or content_suffix(path) in {*LINES_SUFFIXES, *DELIMITERS}


def is_parquet_name(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def label_file(
    inputs: Sequence[Input],
    out: Path,
    workers: Workers[Tagger],
    options: Options,
    progress: Progress,
) -> Totals:
    """Write all the inputs to one file, which appears only once it is whole."""
    with ExitStack() as stack, explaining_writes(out):
        target = out.resolve()
        _check_replaceable(out, inputs)
        drafts = tempfile.TemporaryDirectory(".unfinished", f".{target.name[:50]}.", target.parent)
        draft = Path(stack.enter_context(drafts), out.name)
        tables = [_open(each, options, stack) for each in inputs]
        totals = write_labelled(draft, tables, {}, workers, options, progress)
        if totals.broken and target.exists():
            raise UserError(f"{totals.broken[0]} The earlier {out} was left as it is.")
        if totals.broken and not totals.rows:
            raise UserError(totals.broken[0])
        put_in_place(draft, target)
    return totals


def _open(source: Input, options: Options, stack: ExitStack) -> Table:
    """Fail before the work, where a name is mistyped."""
    name = source.name
    try:
        if not (name == "-" or "://" in name or as_url(name) or Path(name).exists()):
            raise RecordError("There is no such file or folder, and it is not a web address.")
        return source.open(options.fields, stack)
    except RecordError as error:
        raise UserError(f"{name}: {error}") from error


def _check_replaceable(out: Path, inputs: Sequence[Input]) -> None:
    """Only an earlier output is replaced, as `--out *.csv` must not cost the first of them."""
    if not out.exists():
        return
    for source in inputs:
        with suppress(OSError):
            if out.samefile(source.name):
                raise UserError(f"{out} is also an input; give --out another name.")
    if not (out.is_file() and (_is_empty(out) or runs.is_labelled(out))):
        raise UserError(f"{out} exists and is no earlier output of `classify`; it was left alone.")


def _is_empty(path: Path) -> bool:
    with suppress(RecordError), explaining_failures(), path.open("rb") as file:
        return not unpacked(file)[0]
    return False


def put_in_place(draft: Path, target: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)
    draft.replace(target)


@contextmanager
def explaining_writes(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path} could not be written: {error.strerror or error}.") from error


def write_labelled(
    path: Path,
    tables: Sequence[Table],
    columns: Mapping[str, Shape],
    workers: Workers[Tagger],
    options: Options,
    progress: Progress,
) -> Totals:
    """Write the tables' rows with their labels, in the format that the file's name stands for.

    `columns` are those to write, if they are known already; else they are the tables' own.
    """
    totals, columns = Totals(), dict(columns)
    for table in () if columns else tables:
        add_columns(columns, table.columns)
    kept = _kept_columns(columns, options.keep)
    added = _added_columns(kept, workers.tagger.genres.names, options.prefix, totals.notes)
    with path.open("wb") as file:
        with _writer(file, path, tables, kept, added, totals) as write:
            for batch in runs.labelled(tables, workers, options, totals):
                rows = [(row.cells, _labels(row, it)) for row, it in batch if options.passes(it)]
                write(rows)
                totals.kept += len(rows)
                progress(totals)
        file.flush()
        os.fsync(file.fileno())
    return totals


def _kept_columns(columns: dict[str, Shape], keep: Sequence[str]) -> dict[str, Shape]:
    if not (keep and columns):
        return columns
    kept: dict[str, Shape] = {}
    for wanted in keep:
        if not (found := {it: columns[it] for it in columns if folded(it) == folded(wanted)}):
            raise UserError(f"There is no {wanted!r} for --keep, only {listed(columns)}.")
        kept |= found
    return kept


def _added_columns(
    kept: Mapping[str, Shape], genres: Sequence[str], prefix: str, notes: list[str]
) -> dict[str, Shape]:
    scores: dict[str, Shape] = dict.fromkeys(genres, "float")
    shapes: list[Shape] = [["string"], scores, "string", "string"]
    # Spark and SQL do not tell names apart by letter case.
    added, taken = {}, set(map(folded, kept))
    for label, shape in zip(LABELS, shapes, strict=True):
        name = wanted = prefix + label
        while folded(name) in taken:
            name = CLASH_PREFIX + name
        added[name] = shape
        if name != wanted:
            notes.append(f"The input has a column {wanted!r}, so ours is {name!r}.")
    return added


def _labels(row: Row, tagging: Tagging) -> tuple[Any, ...]:
    error = tagging.error
    if error and not row.cells:
        error = f"{row.origin}: {error}"  # Nothing else tells which row this was.
    return tagging.genres, None if error else tagging.scores, tagging.language, error


@contextmanager
def _writer(
    file: IO[bytes],
    name: Path,
    tables: Sequence[Table],
    kept: Mapping[str, Shape],
    added: Mapping[str, Shape],
    totals: Totals,
) -> Iterator[_Write]:
    if is_parquet_name(name):
        require("parquet")
        from pagefiles.parquet import ParquetWriter

        with closing(ParquetWriter(file, [it.schema for it in tables], kept, added)) as parquet:
            yield parquet.write
        return
    with packed(file, name) as stream:
        if delimiter := DELIMITERS.get(content_suffix(name)):
            sheet = CsvWriter(stream, delimiter)
            sheet.write([[*kept, *added]])
            yield lambda rows: sheet.write(
                [*map(cells.get, kept), ", ".join(genres), *others]
                for cells, (genres, *others) in rows
            )
            totals.escaped = sheet.escaped
            return

        def line(cells: Mapping[str, Any], labels: Sequence[Any]) -> bytes:
            value = {key: cells[key] for key in cells if key in kept}
            value.update(zip(added, labels, strict=True))
            # Half a surrogate pair is spelt as JSON spells it.
            return f"{json_text(value)}\n".encode(errors="backslashreplace")

        yield lambda rows: stream.write(b"".join(starmap(line, rows)))
