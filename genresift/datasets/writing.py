"""Writes labelled rows as JSON Lines, CSV or Parquet."""

import csv
import gzip
import io
import json
import lzma
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

from genrebase.extras import require
from genresift.datasets.batches import Batch
from genresift.datasets.columns import Columns
from index.readers.inputs import content_suffix
from index.readers.records import RECORD_SUFFIXES
from index.readers.streams import zstd

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?")
# JSON allows these raw, but many readers of lines break at them.
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


def is_table_name(path: Path) -> bool:
    is_parquet = path.suffix.lower() == ".parquet"
    return is_parquet or content_suffix(path) in {*RECORD_SUFFIXES, *_DELIMITERS}


@contextmanager
def writing(file: IO[bytes], name: Path, columns: Columns) -> Iterator[Callable[[Batch], None]]:
    """Give the function that writes a batch to `file`, in the format that `name` stands for."""
    suffix = content_suffix(name)
    if suffix == ".parquet":
        require("parquet")
        from genresift.datasets.parquet_writing import ParquetWriter

        with ParquetWriter(file, columns) as writer:
            yield writer.write
        return
    with _compressed(file, name.suffix.lower()) as stream:
        if delimiter := _DELIMITERS.get(suffix):
            names = [*columns.kept, *columns.added]
            stream.write(_csv_lines([names], delimiter))
            yield partial(_write_csv, stream, columns, delimiter)
        else:
            yield partial(_write_json, stream, columns)


def json_text(value: object) -> str:
    """JSON has no NaN or infinity, so they become null."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        return json.dumps(_finite(value), ensure_ascii=False)


def _finite(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _compressed(file: IO[bytes], suffix: str) -> AbstractContextManager[Any]:
    if suffix == ".gz":
        return gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0)
    if suffix == ".xz":
        return lzma.LZMAFile(file, "wb", preset=1)
    return zstd.ZstdFile(file, "wb") if suffix in (".zst", ".zstd") else nullcontext(file)


def _write_json(stream: IO[bytes], columns: Columns, batch: Batch) -> None:
    for row, tagging in batch:
        line = json_text({**row.plain_cells, **columns.labels(row, tagging)})
        if not line.isascii():
            line = _LINE_BREAK.sub(lambda it: f"\\u{ord(it[0]):04x}", line)
        stream.write(_encoded(f"{line}\n"))


def _write_csv(stream: IO[bytes], columns: Columns, delimiter: str, batch: Batch) -> None:
    rows = []
    for row, tagging in batch:
        genres, *others = columns.labels(row, tagging).values()
        rows.append([*map(row.plain_cells.get, columns.kept), ", ".join(genres), *others])
    stream.write(_csv_lines(rows, delimiter))


def _csv_lines(rows: Sequence[Sequence[object]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_cell, row) for row in rows)
    return _encoded(text.getvalue())


def _cell(value: object) -> str:
    """A spreadsheet would run a text that starts like a formula, unless an apostrophe leads it."""
    if not isinstance(value, str):
        return "" if value is None or value != value else _spelt(value)
    return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def _spelt(value: object) -> str:
    return repr(value) if isinstance(value, float) else json_text(value)


def _encoded(text: str) -> bytes:
    """Half a surrogate pair is spelt as JSON spells it."""
    return text.encode(errors="backslashreplace")
