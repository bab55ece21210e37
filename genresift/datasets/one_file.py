"""`--out FILE`: all the sources in one file, which exists only once it is whole."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from genrebase.errors import RecordError, UserError
from genrebase.workers import Workers
from genresift.datasets.columns import LABELS
from genresift.datasets.fields import Fields
from genresift.datasets.json_table import JsonTable
from genresift.datasets.labelling import Progress, Settings, explaining_writes, write_labelled
from genresift.datasets.rows import Table
from genresift.datasets.sources import find_table, open_table
from genresift.datasets.summary import Summary
from genretagger.tagger import Tagger
from index.addresses.typed import as_url
from index.readers.inputs import InputFile
from index.readers.jsonl import JsonValue
from index.readers.streams import explaining_failures


def label_file(
    sources: Sequence[str],
    out: Path,
    workers: Workers[Tagger],
    settings: Settings,
    progress: Progress,
) -> Summary:
    with ExitStack() as stack, explaining_writes(out):
        target = out.resolve()
        _check_replaceable(out, sources)
        drafts = tempfile.TemporaryDirectory(".unfinished", f".{target.name[:50]}.", target.parent)
        draft = Path(stack.enter_context(drafts), "draft")
        tables = [_open(source, settings.fields, stack) for source in sources]
        with draft.open("wb") as file:
            summary = write_labelled(file, out, tables, workers, settings, progress)
        if summary.broken and not summary.rows:
            raise UserError(summary.broken[0])
        draft.replace(target)
    return summary


def _open(source: str, fields: Fields, stack: ExitStack) -> Table:
    """Fail before the work, where a name is mistyped."""
    try:
        if not (source == "-" or "://" in source or as_url(source) or Path(source).exists()):
            raise RecordError("There is no such file or folder, and it is not a web address.")
        return open_table(source, fields, stack, keep_columns=True)
    except RecordError as error:
        raise UserError(f"{source}: {error}") from error


def _check_replaceable(out: Path, sources: Sequence[str]) -> None:
    """Only an earlier output is replaced, as `--out *.csv` must not cost the first of them."""
    if not out.exists():
        return
    for source in sources:
        with suppress(OSError):
            if out.samefile(source):
                raise UserError(f"{out} is also an input; give --out another name.")
    if not out.is_file() or (out.stat().st_size and not _is_labelled(out)):
        raise UserError(f"{out} exists and is no earlier output of `classify`; it was left alone.")


def _is_labelled(path: Path) -> bool:
    with suppress(RecordError), explaining_failures():
        table = find_table(InputFile(name="", path=path), path, Fields(), as_table=True)
        if isinstance(table, JsonTable):  # Its columns would take the whole file to list.
            if (first := next(table.values(), None)) is None:
                return True
            names = list(first.value) if isinstance(first, JsonValue) else []
        else:
            names = list(table.columns) if table else []
        return len(names) >= len(LABELS) and all(map(str.endswith, names[-len(LABELS) :], LABELS))
    return False
