"""A SOURCE on the command line: a file, a folder, a ZIP archive, an address, or `-`.

A file is recognised by its first bytes before its name.
"""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

from genrebase.addresses import as_url
from genrebase.dates import iso_date
from genrebase.errors import RecordError, TooLargeError
from genretagger.records import Record
from index.readers import bookmarks, exports, history, items, lists
from index.readers.history import SQLITE_MAGIC
from index.readers.items import LIST_NOT_NAMED, NOT_A_DOCUMENT, InputFile, Item, Link, RecordItem
from pagefiles import documents, jsonfile, streams, warc
from pagefiles.csvfile import DELIMITERS, CsvFile
from pagefiles.documents import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from pagefiles.fields import Row
from pagefiles.streams import MAX_DOCUMENT_BYTES, MAX_LIST_BYTES, Problem, Skipped, read_within
from pagefiles.tables import PARQUET_MAGIC

# A list may have this many faults or lines without a link, and ten more for each of its links.
MAX_NON_LINKS = 20_000
# Room for a saved article in a cell.
MAX_ROW_CHARS = 10_000_000

_DOCUMENT_SUFFIXES = {
    *documents.PAGE_SUFFIXES, *MARKDOWN_SUFFIXES, *jsonfile.LINES_SUFFIXES, *warc.WARC_SUFFIXES,
    ".txt",
}  # fmt: skip
_LIST_SUFFIXES = {*DELIMITERS, *lists.SHORTCUT_SUFFIXES, ".json", ".jsonlz4", ".rss", ".atom"}
_WORKBOOK_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers"}
_ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")
# These mark the documents of Office, OpenDocument and EPUB, which are ZIP files too.
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}
_NOT_A_FILE = re.compile(r"/$|(?:^|/)(?:\.(?!/)|__MACOSX/)")
_ENCRYPTED = 1

_HTML = re.compile(r"\s*<(?:!doctype html|!--|html|head|body|title|meta|h1|div|p)\b", re.IGNORECASE)
_MHTML = re.compile(r"(?:[\w-]+:.*\n|[ \t].*\n)*content-type:\s*multipart/related", re.IGNORECASE)
# Notes in Markdown often hold many links, so such a file is a list only if it is little else.
_MARKDOWN_LIST_SHARE = 0.95
_OTHER_FORMATS = ("<?xml", "<svg", "{\\rtf", "filedesc://")
_OTHER_LISTS = ("opml", "xbel", "posts")
_EXPORTED_HISTORY = re.compile(rb'"time_usec"|"titleUrl"|"outer-cell mdl-cell')
# Takeout's page of activity starts with a long style sheet.
_HISTORY_SAMPLE_BYTES = 500_000


def read_source(source: str, *, since: datetime | None = None) -> Iterator[Item]:
    """Stream what a source holds, in order. Faults come as problems and never as exceptions.

    `since` leaves out of a browser's history the pages last visited before it.
    """
    return streams.guarded(source, _source_items(source, iso_date(since) if since else None))


def may_be_history(source: str) -> bool:
    """Tell whether `source` is a database, an archive or an exported history."""
    with suppress(RecordError, ValueError), streams.explaining_failures():
        if Path(source).is_file():
            with Path(source).open("rb") as file:
                start = streams.unpacked(file)[1].read(_HISTORY_SAMPLE_BYTES)
            is_container = start.startswith((SQLITE_MAGIC, *_ZIP_MAGIC))
            return is_container or _EXPORTED_HISTORY.search(start) is not None
    return False


def _source_items(source: str, since: str | None) -> Iterator[Item]:
    path = source
    if source.startswith("file://"):
        from urllib.request import url2pathname  # It is slow to import.

        path = url2pathname(urlsplit(source).path)
    # Path's own methods would raise on a URL that is too long for a file name.
    if source == "-":
        yield from stream_items(InputFile(name="-", since=since), streams.standard_input())
    elif os.path.isdir(path):  # noqa: PTH112
        yield from _folder_items(Path(path))
    elif os.path.exists(path):  # noqa: PTH110
        yield from _file_items(Path(path), since=since)
    elif url := as_url(source.strip().replace(" ", "%20") if "://" in source else source):
        yield from items.link_items(source, Link(url=url), "typed")
    elif "://" in source and path == source:
        yield Problem(source, "This is not an http(s) address.")
    else:
        yield Problem(source, "There is no such file or folder, and it is not a web address.")


def _file_items(path: Path, *, since: str | None = None, is_named: bool = True) -> Iterator[Item]:
    # A pipe with a name, such as /dev/stdin, is no page's address.
    is_file = path.is_file()
    file = InputFile(
        name=str(path),
        path=path,
        url=path.resolve().as_uri() if is_file else None,
        modified=documents.stated_date(str(path.stat().st_mtime)) if is_file else None,
        since=since,
        is_named=is_named,
        read_beside=partial(_read_if_there, path.parent),
    )
    with path.open("rb") as stream:
        start = stream.peek(len(SQLITE_MAGIC)) if is_file else b""
        if start.startswith(SQLITE_MAGIC) and is_named:
            found = history.database_items(file, path)
        elif start.startswith(_ZIP_MAGIC) and file.suffix not in _WORKBOOK_SUFFIXES:
            found = _archive_items(file, path)
        else:
            found = stream_items(file, stream)
        yield next(found, Skipped(file.name, "a file with no page or link to add"))
        yield from found


def _read_if_there(folder: Path, relative: str) -> bytes | None:
    with streams.explaining_failures():
        if not (folder / relative).is_file():
            return None
        with (folder / relative).open("rb") as file:
            return read_within(file, MAX_DOCUMENT_BYTES)


def _folder_items(folder: Path) -> Iterator[Item]:
    paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    # A browser saves a page's frames and images in a folder beside it.
    assets = {f"{path.stem}_files" for path in paths if path.suffix.lower() in HTML_SUFFIXES}
    for path in paths:
        suffix = streams.content_suffix(path)
        if path.is_dir():
            if path.is_symlink() or path.name in assets or path.name == "node_modules":
                yield Skipped(str(path), "a linked folder, a saved page's assets or node_modules")
            else:
                yield from streams.guarded(str(path), _folder_items(path))
        elif suffix in (*_DOCUMENT_SUFFIXES, ".wacz") and path.is_file():
            yield from streams.guarded(str(path), _file_items(path, is_named=False))
        elif suffix in _LIST_SUFFIXES or suffix == ".zip":
            yield Skipped(str(path), LIST_NOT_NAMED)
        else:
            yield Skipped(str(path), NOT_A_DOCUMENT)


def stream_items(file: InputFile, source: io.BufferedIOBase) -> Iterator[Item]:
    head, stream = streams.unpacked(source)
    if head.startswith(bookmarks.MOZLZ4_MAGIC):
        backup = bookmarks.unpack_mozlz4(read_within(stream, MAX_LIST_BYTES))
        head, stream = streams.unpacked(io.BytesIO(backup))
    suffix, opening = file.suffix, streams.decode_text(head)
    whole = partial(read_within, stream, MAX_DOCUMENT_BYTES)
    _refuse_containers(head, suffix)
    if head.startswith(warc.WARC_MAGIC):
        rows = warc.warc_rows(file.name, stream)
        yield from (it if isinstance(it, Skipped) else _archived_item(it) for it in rows)
    elif head.startswith(documents.PDF_MAGIC) or suffix == ".pdf":
        yield _document(file, documents.pdf_record(whole(), file.url, file.title))
    elif suffix == ".webarchive" or (head.startswith(b"bplist0") and suffix != ".webloc"):
        yield _document(file, documents.web_archive_record(whole(), file.url))
    elif jsonfile.is_json(opening, suffix):
        yield from _in_proportion(exports.json_items(file, head, stream), Problem)
    elif (links := _marked_list_items(file, opening, stream)) is not None:
        yield from _if_named(file, _in_proportion(links, Problem, Skipped))
    elif suffix in documents.MHTML_SUFFIXES or _MHTML.match(opening):
        yield _document(file, documents.mhtml_record(whole(), file.url))
    elif suffix in HTML_SUFFIXES or (_HTML.match(opening) and suffix not in MARKDOWN_SUFFIXES):
        yield from _html_items(file, read_within(stream, MAX_LIST_BYTES))
    else:
        _refuse_other_formats(opening)
        yield from _text_items(file, read_within(stream, MAX_LIST_BYTES))


def _refuse_containers(head: bytes, suffix: str) -> None:
    if not head:
        raise RecordError("It is empty.")
    if suffix in _WORKBOOK_SUFFIXES:
        raise RecordError("Workbooks are not read; save the sheet as CSV.")
    if head.startswith((*_ZIP_MAGIC, SQLITE_MAGIC)):
        raise RecordError("An archive or a database is read only as a file of its own, unpacked.")
    if head.startswith(PARQUET_MAGIC):
        raise RecordError("Parquet is read only by `genresift classify`, and not from an archive.")


def _refuse_other_formats(opening: str) -> None:
    is_other = opening.lstrip().startswith(_OTHER_FORMATS) or documents.is_binary(opening.encode())
    if is_other or lists.root_name(opening) in _OTHER_LISTS:
        raise RecordError("This is not a kind of file that can be read; see `genresift add -h`.")


def _archived_item(row: Row) -> Item:
    # Each crawl gives the same page another id.
    page = RecordItem(row.origin, replace(row.record, id=None))
    return Problem(row.origin, row.error) if row.error else page


def _marked_list_items(
    file: InputFile, opening: str, stream: io.BufferedReader
) -> Iterator[Item] | None:
    """Return the items of a list whose opening says what it is, or None if this is none."""
    whole = partial(read_within, stream)
    if bookmarks.is_bookmark_export(opening) and file.suffix not in MARKDOWN_SUFFIXES:
        return bookmarks.bookmark_items(file.name, streams.decode(whole(MAX_LIST_BYTES)))
    if lists.is_sitemap(opening):
        return lists.sitemap_items(file.name, streams.decode(whole(MAX_DOCUMENT_BYTES)))
    if lists.is_feed(opening):
        return lists.feed_items(file.name, streams.decode(whole(MAX_DOCUMENT_BYTES)))
    if lists.is_shortcut(opening, file.suffix):
        return lists.shortcut_items(file, whole(MAX_DOCUMENT_BYTES))
    return None


def _html_items(file: InputFile, data: bytes) -> Iterator[Item]:
    if history.is_activity_page(data):
        yield from _if_named(file, history.activity_items(file, streams.decode(data)))
    else:
        streams.check_size(len(data), MAX_DOCUMENT_BYTES)
        yield _document(file, documents.html_record(data, file.url))


def _text_items(file: InputFile, data: bytes) -> Iterator[Item]:
    is_markdown, is_sheet = file.suffix in MARKDOWN_SUFFIXES, file.suffix in DELIMITERS
    encoding = streams.text_encoding(io.BytesIO(data))
    sample = data[: streams.ENCODING_SAMPLE_BYTES].decode(encoding, "replace").lstrip("\ufeff")
    opener = partial(io.BytesIO, data)
    sheet = None if is_markdown else CsvFile(file.name, opener, max_row_chars=MAX_ROW_CHARS)
    if sheet and (sheet.url_column is not None if is_sheet else sheet.is_table_of_links()):
        links = exports.sheet_items(file, sheet)
    elif lists.is_link_list(sample, _MARKDOWN_LIST_SHARE if is_markdown else 0.5):
        text = io.TextIOWrapper(io.BytesIO(data), encoding, "replace")
        links = lists.list_items(file.name, streams.text_lines(text, MAX_ROW_CHARS))
    elif is_sheet:
        if not file.is_member:
            raise RecordError("The table holds no web addresses.")
        links = iter([Skipped(file.name, NOT_A_DOCUMENT)])
    else:
        streams.check_size(len(data), MAX_DOCUMENT_BYTES)
        read = documents.markdown_record if is_markdown else documents.text_record
        yield _document(file, read(streams.decode_text(data), file.url, file.title))
        return
    yield from _if_named(file, _in_proportion(links, Problem, Skipped))


def _document(file: InputFile, record: Record) -> RecordItem:
    return RecordItem(file.name, replace(record, captured=record.captured or file.modified))


def _if_named(file: InputFile, links: Iterator[Item]) -> Iterator[Item]:
    """Adding a folder must not go online because a list happens to lie in it."""
    return links if file.is_named else iter([Skipped(file.name, LIST_NOT_NAMED)])


def _in_proportion(found: Iterator[Item], *kinds: type[Problem | Skipped]) -> Iterator[Item]:
    """Give up on a list whose items are nearly all of these kinds: it could take hours to tell."""
    allowed = MAX_NON_LINKS
    for item in found:
        allowed += -1 if isinstance(item, kinds) else 10
        if allowed < 0:
            raise TooLargeError(f"More than {MAX_NON_LINKS:,} of its entries are of no use.")
        yield item


def _archive_items(file: InputFile, path: Path) -> Iterator[Item]:
    """Read a ZIP archive in place: a service's export, a WACZ, or a folder that was packed."""
    read_with_list: set[PurePosixPath] = set()

    def read_beside(folder: PurePosixPath, relative: str) -> bytes | None:
        with suppress(KeyError), _member(archive, entries[folder / relative]) as stream:
            read_with_list.add(folder / relative)
            return read_within(stream, MAX_DOCUMENT_BYTES)
        return None

    def member_items(origin: str, name: PurePosixPath) -> Iterator[Item]:
        packed = "{}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*entries[name].date_time)
        # Deep in an export of a whole account, a table or text that holds links is no reading list.
        is_stray = len(name.parts) > 2 and suffixes[name] in {*DELIMITERS, ".txt", ".md"}
        member = replace(
            file,
            name=origin,
            path=name,
            url=f"{file.url}/{quote(str(name), errors='replace')}",
            modified=documents.stated_date(packed),
            is_named=file.is_named and not is_stray,
            is_member=True,
            read_beside=partial(read_beside, name.parent),
        )
        with _member(archive, entries[name]) as stream:
            yield from stream_items(member, stream)

    with _explaining_damage(), zipfile.ZipFile(path) as archive:
        entries = _entries(archive)
        suffixes = {name: streams.content_suffix(name) for name in entries}
        # Lists first, since one may claim the files that hold its articles.
        for name in sorted(entries, key=lambda it: (suffixes[it] not in _LIST_SUFFIXES, it)):
            origin = f"{file.name}/{name}"
            if suffixes[name] not in _DOCUMENT_SUFFIXES | _LIST_SUFFIXES:
                yield Skipped(origin, NOT_A_DOCUMENT)
            elif name not in read_with_list:
                yield from streams.guarded(origin, member_items(origin, name))


def _entries(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """Leave out folders' own entries, hidden files and the forks that macOS adds."""
    names = {name for name in archive.namelist() if not _NOT_A_FILE.search(name)}
    if names & _DOCUMENT_PARTS:
        raise RecordError("This is not a kind of file that can be read; save it as PDF.")
    if not names:
        raise RecordError("It is empty.")
    if "datapackage.json" in names:  # The rest of a WACZ only indexes these.
        names = {name for name in names if name.startswith("archive/")} or names
    return {PurePosixPath(name): archive.getinfo(name) for name in names}


@contextmanager
def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[Any]:
    if entry.flag_bits & _ENCRYPTED:
        raise RecordError("It is encrypted; unpack the archive first.")
    # `zipfile` expands the other methods without a bound.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RecordError("It is packed in a way that is not read; unpack the archive first.")
    with streams.explaining_failures(), _explaining_damage(), archive.open(entry) as stream:
        yield stream


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise RecordError("The ZIP archive is damaged or cut short.") from error
