"""ZIP archives, read in place: a service's export, a WACZ, or a folder that was packed."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import cast
from urllib.parse import quote

from genrebase.dates import iso_date
from genrebase.errors import RecordError
from index.readers import files
from index.readers.inputs import InputFile, content_suffix
from index.readers.items import NOT_A_DOCUMENT, Item, Skipped
from index.readers.limits import MAX_DOCUMENT_BYTES
from index.readers.streams import explaining_failures, guarded, read_within

ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")

# These mark the documents of Office, OpenDocument and EPUB, which are ZIP files too.
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}
_ENCRYPTED = 1


def archive_items(file: InputFile, path: Path) -> Iterator[Item]:
    with _explaining_damage(), zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not _is_hidden(name)]
        if _DOCUMENT_PARTS.intersection(names):
            raise RecordError("This is not a kind of file that can be read; save it as PDF.")
        if not names:
            raise RecordError("It is empty.")
        if "datapackage.json" in names:
            # The rest of a WACZ only indexes these.
            names = [name for name in names if name.startswith("archive/")] or names
        yield from _Archive(file, archive).items(names)


class _Archive:
    def __init__(self, file: InputFile, archive: zipfile.ZipFile) -> None:
        self._file = file
        self._zip = archive
        self._read_with_list: set[str] = set()

    def items(self, names: list[str]) -> Iterator[Item]:
        # Lists first, since one may claim the files that hold its articles.
        for name in sorted(names, key=lambda it: (_suffix(it) not in files.LIST_SUFFIXES, it)):
            origin = f"{self._file.name}/{name}"
            if _suffix(name) not in files.DOCUMENT_SUFFIXES | files.LIST_SUFFIXES:
                yield Skipped(origin, NOT_A_DOCUMENT)
            elif name not in self._read_with_list:
                yield from guarded(origin, self._member_items(origin, name))

    def _member_items(self, origin: str, name: str) -> Iterator[Item]:
        path = PurePosixPath(name)
        # Deep in an export of a whole account, a table or text that holds links is no reading list.
        is_stray = len(path.parts) > 2 and _suffix(name) in {*files.SHEET_SUFFIXES, ".txt", ".md"}
        member = replace(
            self._file,
            name=origin,
            path=path,
            url=f"{self._file.url}/{quote(name, errors='replace')}",
            modified=_modified(self._zip.getinfo(name)),
            is_named=self._file.is_named and not is_stray,
            is_member=True,
            read_beside=partial(self._read_beside, posixpath.dirname(name)),
        )
        with self._open(name) as stream:
            yield from files.stream_items(member, stream)

    def _read_beside(self, folder: str, relative: str) -> bytes | None:
        name = posixpath.join(folder, relative)
        with suppress(KeyError), explaining_failures(), self._open(name) as stream:
            self._read_with_list.add(name)
            return read_within(stream, MAX_DOCUMENT_BYTES)
        return None

    @contextmanager
    def _open(self, name: str) -> Iterator[io.BufferedIOBase]:
        entry = self._zip.getinfo(name)
        if entry.flag_bits & _ENCRYPTED:
            raise RecordError("It is encrypted; unpack the archive first.")
        # `zipfile` expands the other methods without a bound.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise RecordError("It is packed in a way that is not read; unpack the archive first.")
        with _explaining_damage(), self._zip.open(entry) as stream:
            yield cast(io.BufferedIOBase, stream)


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise RecordError("The ZIP archive is damaged or cut short.") from error


def _is_hidden(name: str) -> bool:
    """Leave out folders' own entries, hidden files and the forks that macOS adds."""
    parts = PurePosixPath(name).parts
    return name.endswith("/") or any(it.startswith(".") or it == "__MACOSX" for it in parts)


def _suffix(name: str) -> str:
    return content_suffix(PurePosixPath(name))


def _modified(entry: zipfile.ZipInfo) -> str | None:
    with suppress(ValueError):
        return iso_date(datetime(*entry.date_time))
    return None
