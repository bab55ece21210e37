"""What the values of a JSON file are: our own records, a service's rows or a tree of bookmarks."""

import dataclasses
import io
from collections.abc import Iterator
from itertools import chain
from typing import Any

from genrebase.errors import RecordError
from genretagger.records import Record
from index.entries import entry_from_json
from index.readers.bookmark_trees import bookmark_tree_items, is_bookmark_tree
from index.readers.inputs import InputFile
from index.readers.items import (
    LIST_NOT_NAMED,
    NOT_A_DOCUMENT,
    EntryItem,
    Item,
    Problem,
    RecordItem,
    Skipped,
)
from index.readers.jsonl import JsonValue, json_values
from index.readers.links import check_folders
from index.readers.rows import Row, RowReader, unread_content
from index.readers.services import ROW_LISTS, field_name, find_service

RECORD_SUFFIXES = {".jsonl", ".ndjson"}

_RECORD_FIELDS = {field.name for field in dataclasses.fields(Record)}


def json_items(file: InputFile, head: bytes, stream: io.BufferedReader) -> Iterator[Item]:
    values = json_values(file.name, head, stream)
    if (first := next(values, None)) is None:
        raise RecordError("It holds no records.")
    reader = RowReader(file)
    # A file of records never leads online, whatever other fields they have.
    is_records = file.suffix in RECORD_SUFFIXES
    for value in chain([first], values):
        links = None
        if isinstance(value, JsonValue) and not is_records:
            links = _export_items(value.origin, value.value, reader)
        if links is not None:
            yield from links if file.is_named else [Skipped(value.origin, LIST_NOT_NAMED)]
        elif file.is_member and not is_records and value is first:
            yield Skipped(file.name, NOT_A_DOCUMENT)
            return
        elif isinstance(value, Problem):
            yield value
        else:
            yield from _record_items(value.origin, value.value)


def is_export(file: InputFile, value: dict[str, Any]) -> bool:
    """Tell whether a browser or a service wrote this value of the file."""
    if file.suffix in RECORD_SUFFIXES:
        return False
    return _export_items(file.name, value, RowReader(file)) is not None


def _record_items(origin: str, value: dict[str, Any]) -> Iterator[Item]:
    """Take a value as the record that it is: one with only a URL is not a link to fetch."""
    try:
        entry = entry_from_json(value)
    except RecordError as error:
        yield Problem(origin, str(error))
        return
    if not isinstance(entry, Record):
        yield EntryItem(origin, entry)
    elif entry.url or entry.html or entry.text or entry.title or entry.snippet:
        yield RecordItem(origin, entry)
        yield from unread_content(origin, _row(value), _RECORD_FIELDS)
    else:
        yield Problem(origin, "The record has no url, html, text, title or snippet.")


def _export_items(origin: str, value: dict[str, Any], reader: RowReader) -> Iterator[Item] | None:
    """Return the links in a value that a browser or a service wrote, or None if none did."""
    row = _row(value)
    if "html" in row or "text" in row or "correction" in row:
        return None
    if is_bookmark_tree(value):
        return bookmark_tree_items(origin, value)
    if service := find_service(tuple(row)):
        return reader.items(origin, row, service)
    rows = next((row[name] for name in ROW_LISTS if isinstance(row.get(name), list)), None)
    if rows is None or "url" in row:
        return None
    lists = row["lists"] if isinstance(row.get("lists"), list) else []
    folders: dict[str, Row] = {str(it.get("id")): it for it in lists if isinstance(it, dict)}
    return _list_items(origin, rows, folders, reader)


def _list_items(
    origin: str, values: list[Any], folders: dict[str, Row], reader: RowReader
) -> Iterator[Item]:
    for number, value in enumerate(values, 1):
        place = f"{origin} (entry {number})"
        if not isinstance(value, dict):
            yield Problem(place, "A record must be a JSON object.")
        elif service := find_service(tuple(row := _row(value))):
            if isinstance(keys := row.get("lists"), list):
                row = {**row, "lists": _folder_names(keys, folders)}
            yield from reader.items(place, row, service)
        else:
            yield from _record_items(place, value)


def _folder_names(keys: list[Any], folders: dict[str, Row]) -> list[str]:
    """Karakeep's bookmarks name their lists by id, and its lists their parents."""
    names: dict[str, str] = {}
    for key in map(str, keys):
        while key in folders and key not in names:
            names[key] = str(folders[key].get("name") or "")
            check_folders(list(names.values()))
            key = str(folders[key].get("parentId"))
    return list(names.values())


def _row(value: dict[str, Any]) -> Row:
    return {field_name(name): field for name, field in value.items()}
