"""A SOURCE on the command line: a file, a folder, an address, or `-` for standard input."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

from genrebase.dates import iso_date
from genrebase.errors import RecordError
from index.addresses.typed import as_url
from index.readers import files
from index.readers.archives import ZIP_MAGIC, archive_items
from index.readers.databases import SQLITE_MAGIC, database_items
from index.readers.inputs import InputFile, content_suffix
from index.readers.items import LIST_NOT_NAMED, NOT_A_DOCUMENT, Item, Problem, Skipped
from index.readers.limits import MAX_DOCUMENT_BYTES
from index.readers.links import Link, link_items
from index.readers.streams import explaining_failures, guarded, read_within, unpacked

_READ_IN_FOLDERS = {*files.DOCUMENT_SUFFIXES, ".wacz"}
_EXPORTED_HISTORY = re.compile(rb'"time_usec"|"titleUrl"|"outer-cell mdl-cell')
# Takeout's page of activity starts with a long style sheet.
_HISTORY_SAMPLE_BYTES = 500_000


def read_source(source: str, *, since: datetime | None = None) -> Iterator[Item]:
    """Stream what a source holds, in order. Faults come as problems and never as exceptions.

    `since` leaves out of a browser's history the pages last visited before it.
    """
    return guarded(source, _source_items(source, iso_date(since) if since else None))


def may_be_history(source: str) -> bool:
    """Tell whether `source` is a database, an archive or an exported history."""
    with suppress(RecordError, ValueError), explaining_failures():
        if Path(source).is_file():
            with Path(source).open("rb") as file:
                start = unpacked(file)[1].read(_HISTORY_SAMPLE_BYTES)
            is_container = start.startswith((SQLITE_MAGIC, *ZIP_MAGIC))
            return is_container or _EXPORTED_HISTORY.search(start) is not None
    return False


def _source_items(source: str, since: str | None) -> Iterator[Item]:
    path = source
    if source.startswith("file://"):
        path = url2pathname(urlsplit(source).path)
    # Path's own methods would raise on a URL that is too long for a file name.
    if source == "-":
        yield from files.stream_items(InputFile(name="-", since=since), standard_input())
    elif os.path.isdir(path):  # noqa: PTH112
        yield from _folder_items(Path(path))
    elif os.path.exists(path):  # noqa: PTH110
        yield from _file_items(Path(path), since=since)
    elif url := as_url(source.strip().replace(" ", "%20") if "://" in source else source):
        yield from link_items(source, Link(url=url), "typed")
    elif "://" in source and path == source:
        yield Problem(source, "This is not an http(s) address.")
    else:
        yield Problem(source, "There is no such file or folder, and it is not a web address.")


def standard_input() -> io.BufferedIOBase:
    try:
        # A reader of our own: Python aborts if it exits while a thread is waiting in `sys.stdin`.
        return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    except io.UnsupportedOperation:
        return cast(io.BufferedIOBase, sys.stdin.buffer)


def _file_items(path: Path, *, since: str | None = None, is_named: bool = True) -> Iterator[Item]:
    # A pipe with a name, such as /dev/stdin, is no page's address.
    is_file = path.is_file()
    file = InputFile(
        name=str(path),
        path=path,
        url=path.resolve().as_uri() if is_file else None,
        modified=_modified(path) if is_file else None,
        since=since,
        is_named=is_named,
        read_beside=partial(_read_if_there, path.parent),
    )
    with path.open("rb") as stream:
        start = stream.peek(len(SQLITE_MAGIC)) if is_file else b""
        if start.startswith(SQLITE_MAGIC) and is_named:
            items = database_items(file, path)
        elif start.startswith(ZIP_MAGIC) and file.suffix not in files.WORKBOOK_SUFFIXES:
            items = archive_items(file, path)
        else:
            items = files.stream_items(file, stream)
        yield next(items, Skipped(file.name, "a file with no page or link to add"))
        yield from items


def _modified(path: Path) -> str | None:
    with suppress(ValueError, OverflowError, OSError):
        return iso_date(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    return None


def _read_if_there(folder: Path, relative: str) -> bytes | None:
    with explaining_failures():
        if not (folder / relative).is_file():
            return None
        with (folder / relative).open("rb") as file:
            return read_within(file, MAX_DOCUMENT_BYTES)


def _folder_items(folder: Path) -> Iterator[Item]:
    paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    # A browser saves a page's frames and images in a folder beside it.
    assets = {f"{path.stem}_files" for path in paths if path.suffix.lower() in files.HTML_SUFFIXES}
    for path in paths:
        suffix = content_suffix(path)
        if path.is_dir():
            if path.is_symlink() or path.name in assets or path.name == "node_modules":
                yield Skipped(str(path), "a linked folder, a saved page's assets or node_modules")
            else:
                yield from guarded(str(path), _folder_items(path))
        elif suffix in _READ_IN_FOLDERS and path.is_file():
            yield from guarded(str(path), _file_items(path, is_named=False))
        elif suffix in files.LIST_SUFFIXES or suffix == ".zip":
            yield Skipped(str(path), LIST_NOT_NAMED)
        else:
            yield Skipped(str(path), NOT_A_DOCUMENT)
