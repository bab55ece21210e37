"""Writing an export to a file or to standard output."""

import gzip
import json
import lzma
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from genrebase.errors import UserError
from index.entries import Entry
from index.errors import DamagedPageError


def print_entries(entries: Iterable[Entry]) -> None:
    with _plain_errors("The export failed and is not complete"):
        _write(entries, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def save_entries(entries: Iterable[Entry], path: Path) -> None:
    """Write a new file that only its owner can read, and that exists only once it is whole.

    If some copies are damaged, the rest are saved under another name, which the error gives.
    """
    _refuse_existing(path)
    with (
        _plain_errors(f"{path} could not be written"),
        tempfile.TemporaryDirectory(".unfinished", f".{path.name[:50]}.", path.parent) as folder,
    ):
        draft, damage = Path(folder, "export"), None
        draft.touch(0o600)
        with draft.open("wb") as file:
            with _compressed(file, path.suffix.lower()) as stream:
                try:
                    _write(entries, stream)
                except DamagedPageError as error:
                    damage, path = error, path.with_name(f"incomplete-{path.name}")
            file.flush()
            os.fsync(file.fileno())
        _refuse_existing(path)
        draft.rename(path)
    if damage:
        raise UserError(f"{damage} It is in {path}.")


def _write(entries: Iterable[Entry], stream: IO[bytes]) -> None:
    for entry in entries:
        stream.write(json.dumps(entry.to_json()).encode() + b"\n")


def _compressed(file: IO[bytes], suffix: str) -> AbstractContextManager[Any]:
    if suffix == ".gz":
        # Without a name or a time in it, the same library gives the same bytes.
        return gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
    return lzma.LZMAFile(file, "wb") if suffix == ".xz" else nullcontext(file)


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise UserError(f"{path} already exists, and was left alone.")


@contextmanager
def _plain_errors(what: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough.
    except OSError as error:
        raise UserError(f"{what}: {error.strerror}.") from error
