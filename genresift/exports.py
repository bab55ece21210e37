"""Writing the library out: whole as JSON Lines, or its bookmarks as HTML or CSV."""

import html
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

from genrebase.errors import UserError, os_errors_as
from genretagger.records import clean_tags
from index.entries import Entry
from index.errors import DamagedPageError
from index.storage import Bookmark
from pagefiles.csvfile import CsvWriter
from pagefiles.streams import content_suffix, packed

_WHOLE_ENDINGS = (".jsonl", ".ndjson", "")
_BOOKMARK_ENDINGS = (".html", ".htm", ".csv")
# Netscape's format, which every browser writes. Opened as a page, it may run and load nothing.
_HTML_HEAD = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<META HTTP-EQUIV="Content-Security-Policy" CONTENT="default-src 'none'">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"""
# As Raindrop names them.
_CSV_HEADER = ("url", "title", "note", "tags", "created")


def is_for_bookmarks(path: Path) -> bool:
    """Say whether a name asks for bookmarks or the whole library. Raise if it is for neither."""
    if (ending := content_suffix(path)) not in _WHOLE_ENDINGS + _BOOKMARK_ENDINGS:
        raise UserError(
            f"No export ends in {ending}: use .jsonl for everything, or .html or .csv for "
            "bookmarks, and then .gz, .xz or .zst to compress it."
        )
    return ending in _BOOKMARK_ENDINGS


def print_entries(entries: Iterable[Entry]) -> None:
    with os_errors_as("The export failed and is not complete"):
        _write_entries(entries, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def save_entries(entries: Iterable[Entry], path: Path) -> None:
    """If some copies are damaged, the rest are saved under another name, which the error gives."""
    _save(partial(_write_entries, entries), path)


def save_bookmarks(
    pages: Iterable[Bookmark], genres: Mapping[str, Sequence[str]], path: Path
) -> list[str]:
    """Write the pages that have an address, with their `genres` as tags. Return what to tell."""
    rows, notes, left_out = [], [], 0
    for key, url, title, (user_title, note, tags, saved) in pages:
        if url:
            all_tags = ",".join(clean_tags([*tags, *genres.get(key, ())]))
            rows.append((url, user_title or title or url, note or "", all_tags, saved))
        else:
            left_out += 1

    def write_csv(stream: IO[bytes]) -> None:
        writer = CsvWriter(stream)
        writer.write([_CSV_HEADER, *rows])
        if writer.escaped:
            notes.append(f"Cells that start like a formula got an apostrophe: {writer.escaped:,}.")

    _save(write_csv if content_suffix(path) == ".csv" else partial(_write_html, rows), path)
    if left_out:
        notes.append(f"Pages without an address were left out: {left_out:,}.")
    return notes


def _write_entries(entries: Iterable[Entry], stream: IO[bytes]) -> None:
    for entry in entries:
        stream.write(json.dumps(entry.to_json()).encode() + b"\n")


def _write_html(rows: Iterable[Sequence[str]], stream: IO[bytes]) -> None:
    """Chromium reads an entry from one line, and knows few entities: `&#x27;` is not one."""
    stream.write(_HTML_HEAD.encode())
    for row in rows:
        url, title, note, tags, saved = (html.escape(it).replace("&#x27;", "'") for it in row)
        seconds = int(datetime.fromisoformat(saved).timestamp())
        link = f'<A HREF="{url}" ADD_DATE="{seconds}" TAGS="{tags}">{title}</A>'
        entry = f"    <DT>{' '.join(link.splitlines())}\n" + (f"    <DD>{note}\n" if note else "")
        stream.write(entry.encode())
    stream.write(b"</DL><p>\n")


def _save(write: Callable[[IO[bytes]], None], path: Path) -> None:
    """Write a new file that only its owner can read, and that exists only once it is whole."""
    _refuse_existing(path)
    with (
        os_errors_as(f"{path} could not be written"),
        tempfile.TemporaryDirectory(".unfinished", f".{path.name[:50]}.", path.parent) as folder,
    ):
        draft, damage = Path(folder, "export"), None
        draft.touch(0o600)
        with draft.open("wb") as file:
            with packed(file, path) as stream:
                try:
                    write(stream)
                except DamagedPageError as error:
                    damage, path = error, path.with_name(f"incomplete-{path.name}")
            file.flush()
            os.fsync(file.fileno())
        _refuse_existing(path)
        draft.rename(path)
    if damage:
        raise UserError(f"{damage} It is in {path}.")


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise UserError(f"{path} already exists, and was left alone.")
