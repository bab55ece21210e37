"""Tables for `add`: our own records, a service's export in JSON or CSV, or any sheet of links."""

import dataclasses
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from genrebase.dates import is_day_first
from genrebase.errors import RecordError
from genretagger.records import Record
from index.entries import entry_from_json
from index.readers import items, services
from index.readers.bookmarks import bookmark_tree_items, is_bookmark_tree, objects
from index.readers.items import EntryItem, InputFile, Item, RecordItem
from index.readers.services import Cells, RowReader, Service, field_name, find_service
from pagefiles.csvfile import EMPTY_LINE, CsvFile, cell_address
from pagefiles.fields import Row
from pagefiles.jsonfile import LINES_SUFFIXES, NOT_AN_OBJECT, json_rows
from pagefiles.streams import Problem, Skipped

_RECORD_FIELDS = {field.name for field in dataclasses.fields(Record)}


def sheet_items(file: InputFile, sheet: CsvFile) -> Iterator[Item]:
    """Yield the links of a table that has a column of addresses."""
    headings = tuple(map(field_name, sheet.names))
    # Safari's and Google's exports hold one, and its notes are secrets too.
    if any("password" in heading for heading in headings):
        yield Skipped(file.name, "a table of passwords")
        return
    reader = RowReader(file)
    service = _with_order_of_dates(find_service(headings) or services.ANY_SHEET, sheet)
    for number, row in enumerate(sheet.rows(), 1):
        items.check_line_number(number)
        if isinstance(row, Skipped):
            yield from [row] if row.reason != EMPTY_LINE else []
            continue
        cells = {name: text for name, cell in row.cells.items() if (text := cell.strip())}
        typed, title = (cells.pop(it or "", "") for it in (sheet.url_column, sheet.title_column))
        if url := cell_address(typed):
            fields = {**_by_field_name(cells), service.url[0]: url, service.title[0]: title}
            yield from reader.items(row.origin, fields, service, is_domain="/" not in typed)
        elif any(map(str.isalnum, typed)) and not row.error:
            yield items.refusal(row.origin, typed)
        elif typed or title or cells:
            yield Skipped(row.origin, "no address on the line")
        if row.error:
            yield Problem(row.origin, row.error)


def _with_order_of_dates(service: Service, sheet: CsvFile) -> Service:
    """One date such as 31/01/2024 shows how the rest of its column is written."""
    columns = {field_name(name): name for name in sheet.names}
    column = next((columns[name] for name in service.saved if name in columns), None)
    if column is None or service.day_first is not None:
        return service
    with suppress(RecordError):  # Reading the rows will meet it again, and say where.
        for row in islice(sheet.rows(), items.MAX_LIST_LINES):
            date = row.cells.get(column, "").strip() if isinstance(row, Row) else ""
            if (day_first := is_day_first(date)) is not None or re.match(r"\d{4}", date):
                return dataclasses.replace(service, day_first=day_first)
    return service


def json_items(file: InputFile, head: bytes, stream: io.BufferedReader) -> Iterator[Item]:
    reader, count = RowReader(file), 0
    # A file of records never leads online, whatever other fields they have.
    is_records = file.suffix in LINES_SUFFIXES
    for count, row in enumerate(json_rows(file.name, head, stream), 1):
        links = None if is_records else _export_items(row.origin, row.cells, reader)
        if links is not None:
            yield from links if file.is_named else [Skipped(row.origin, items.LIST_NOT_NAMED)]
        elif file.is_member and not is_records and count == 1:
            yield Skipped(file.name, items.NOT_A_DOCUMENT)
            return
        elif row.error:
            yield Problem(row.origin, row.error)
        else:
            yield from _record_items(row.origin, row.cells)
    if not count:
        raise RecordError("It holds no records.")


def _record_items(origin: str, value: Cells) -> Iterator[Item]:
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
        yield from services.unread_content(origin, _by_field_name(value), _RECORD_FIELDS)
    else:
        yield Problem(origin, "The record has no url, html, text, title or snippet.")


def _export_items(origin: str, value: Cells, reader: RowReader) -> Iterator[Item] | None:
    """Return the links in a value that a browser or a service wrote, or None if none did."""
    row = _by_field_name(value)
    if "html" in row or "text" in row or "correction" in row:
        return None
    if is_bookmark_tree(value):
        return bookmark_tree_items(origin, value)
    if service := find_service(tuple(row)):
        return reader.items(origin, row, service)
    folders = objects(row, "lists") or objects(row, "collections")
    # Linkwarden keeps its links inside their folders.
    filed = [link | {"lists": [it.get("id")]} for it in folders for link in objects(it, "links")]
    lists = (row[name] for name in services.ROW_LISTS if isinstance(row.get(name), list))
    rows = next(lists, filed or None)
    if rows is None or "url" in row:
        return None
    return _list_items(origin, rows, {str(it.get("id")): it for it in folders}, reader)


def _list_items(
    origin: str, values: list[Any], folders: dict[str, Cells], reader: RowReader
) -> Iterator[Item]:
    for number, value in enumerate(values, 1):
        place = f"{origin} (entry {number})"
        if not isinstance(value, dict):
            yield Problem(place, NOT_AN_OBJECT)
        elif service := find_service(tuple(row := _by_field_name(value))):
            if isinstance(keys := row.get("lists"), list):
                row = {**row, "lists": _folder_names(keys, folders)}
            yield from reader.items(place, row, service)
        else:
            yield from _record_items(place, value)


def _folder_names(keys: list[Any], folders: dict[str, Cells]) -> list[str]:
    """A link names its folders by id, and they their parents. The outermost comes first."""
    names: dict[str, str] = {}
    for key in map(str, keys):
        while key in folders and key not in names:
            names[key] = str(folders[key].get("name") or "")
            items.check_folders(list(names.values()))
            key = str(folders[key].get("parentId"))
    return list(names.values())[::-1]


def _by_field_name(value: Cells) -> Cells:
    return {field_name(name): field for name, field in value.items()}
