"""Works out what a file is, by its first bytes before its name, and reads it."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from genrebase.errors import RecordError, TooLargeError
from genretagger.records import Record
from index.readers import bookmarks, documents, feeds, history, lists, sheets, shortcuts, sitemaps
from index.readers.bookmark_trees import MOZLZ4_MAGIC, unpack_mozlz4
from index.readers.inputs import InputFile
from index.readers.items import LIST_NOT_NAMED, NOT_A_DOCUMENT, Item, Problem, RecordItem, Skipped
from index.readers.limits import MAX_DOCUMENT_BYTES, MAX_LIST_BYTES, MAX_NON_LINKS
from index.readers.markdown import markdown_record
from index.readers.records import RECORD_SUFFIXES, json_items
from index.readers.streams import check_size, decode, decode_text, read_within, unpacked
from index.readers.text import TextFile
from index.readers.warc import warc_items
from index.readers.xml_lists import root_name

HTML_SUFFIXES = {".html", ".htm", ".xhtml", ".shtml"}
MHTML_SUFFIXES = {".mhtml", ".mht"}
MARKDOWN_SUFFIXES = {".md", ".markdown"}
SHEET_SUFFIXES = {".csv", ".tsv", ".tab"}
WARC_SUFFIXES = {".warc", ".wet"}
DOCUMENT_SUFFIXES = {
    *HTML_SUFFIXES, *MHTML_SUFFIXES, *MARKDOWN_SUFFIXES, *RECORD_SUFFIXES, *WARC_SUFFIXES,
    ".txt", ".pdf",
}  # fmt: skip
LIST_SUFFIXES = {
    *SHEET_SUFFIXES, *shortcuts.SHORTCUT_SUFFIXES, ".json", ".jsonlz4", ".rss", ".atom",
}  # fmt: skip
WORKBOOK_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers"}
WARC_MAGIC = b"WARC/"
PARQUET_MAGIC = b"PAR1\x15"

_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_JSON_LINE = re.compile(r'^\{"', re.MULTILINE)
_HTML = re.compile(r"\s*<(?:!doctype html|!--|html|head|body|title|meta|h1|div|p)\b", re.IGNORECASE)
_MHTML = re.compile(r"(?:[\w-]+:.*\n|[ \t].*\n)*content-type:\s*multipart/related", re.IGNORECASE)
# Notes in Markdown often hold many links, so such a file is a list only if it is little else.
_MARKDOWN_LIST_SHARE = 0.95
_OTHER_FORMATS = ("<?xml", "<svg", "{\\rtf", "filedesc://")
_OTHER_LISTS = ("opml", "xbel", "posts")


def stream_items(file: InputFile, source: io.BufferedIOBase) -> Iterator[Item]:
    head, stream = unpacked(source)
    if head.startswith(MOZLZ4_MAGIC):
        head, stream = unpacked(io.BytesIO(unpack_mozlz4(read_within(stream, MAX_LIST_BYTES))))
    suffix, opening = file.suffix, decode_text(head)
    if not head:
        raise RecordError("It is empty.")
    if head.startswith((b"PK\3\4", b"SQLite format 3\0")) and suffix not in WORKBOOK_SUFFIXES:
        raise RecordError("An archive or a database is read only as a file of its own, unpacked.")
    if head.startswith(PARQUET_MAGIC):
        raise RecordError("Parquet is read only by `genresift classify`, and not from an archive.")
    if head.startswith(WARC_MAGIC):
        yield from warc_items(file.name, stream)
    elif head.startswith(b"%PDF-") or suffix == ".pdf":
        data = read_within(stream, MAX_DOCUMENT_BYTES)
        yield _document(file, documents.pdf_record(data, file.url, file.title))
    elif is_json(opening, suffix):
        yield from _in_proportion(json_items(file, head, stream), Problem)
    elif (links := _marked_list_items(file, opening, stream)) is not None:
        yield from _if_named(file, _in_proportion(links, Problem, Skipped))
    elif suffix in MHTML_SUFFIXES or _MHTML.match(opening):
        data = read_within(stream, MAX_DOCUMENT_BYTES)
        yield _document(file, documents.mhtml_record(data, file.url))
    elif suffix in HTML_SUFFIXES or (_HTML.match(opening) and suffix not in MARKDOWN_SUFFIXES):
        yield from _html_items(file, read_within(stream, MAX_LIST_BYTES))
    elif not suffix and _JSON_LINE.search(opening):
        yield from _in_proportion(json_items(file, head, stream), Problem)
    else:
        _refuse_other_formats(opening, suffix)
        yield from _text_items(file, TextFile(read_within(stream, MAX_LIST_BYTES)))


def is_json(opening: str, suffix: str) -> bool:
    return suffix in {*RECORD_SUFFIXES, ".json"} or _JSON.match(opening) is not None


def _marked_list_items(
    file: InputFile, opening: str, stream: io.BufferedReader
) -> Iterator[Item] | None:
    """Return the items of a list whose opening says what it is, or None if this is none."""
    if bookmarks.is_bookmark_export(opening) and file.suffix not in MARKDOWN_SUFFIXES:
        return bookmarks.bookmark_items(file.name, decode(read_within(stream, MAX_LIST_BYTES)))
    if sitemaps.is_sitemap(opening):
        return sitemaps.sitemap_items(file.name, decode(read_within(stream, MAX_DOCUMENT_BYTES)))
    if feeds.is_feed(opening):
        return feeds.feed_items(file.name, decode(read_within(stream, MAX_DOCUMENT_BYTES)))
    if shortcuts.is_shortcut(opening, file.suffix):
        return shortcuts.shortcut_items(file, read_within(stream, MAX_DOCUMENT_BYTES))
    return None


def _html_items(file: InputFile, data: bytes) -> Iterator[Item]:
    markup = decode(data)
    if history.is_activity_page(markup):
        yield from _if_named(file, history.activity_items(file, markup))
    else:
        check_size(len(data), MAX_DOCUMENT_BYTES)
        yield _document(file, documents.saved_html_record(markup, file.url))


def _refuse_other_formats(opening: str, suffix: str) -> None:
    if suffix in WORKBOOK_SUFFIXES:
        raise RecordError("Workbooks are not read; save the sheet as CSV.")
    is_binary = len(re.findall("[\0-\x08\x0e-\x1a]", opening)) > 1 + len(opening) // 100
    is_other_format = opening.lstrip().startswith(_OTHER_FORMATS)
    if is_binary or is_other_format or root_name(opening) in _OTHER_LISTS:
        raise RecordError("This is not a kind of file that can be read; see `genresift add -h`.")


def _text_items(file: InputFile, text: TextFile) -> Iterator[Item]:
    is_markdown = file.suffix in MARKDOWN_SUFFIXES
    layout = None if is_markdown else sheets.find_layout(text.sample)
    if layout and (file.suffix in SHEET_SUFFIXES or sheets.is_link_table(text.sample, layout)):
        links = sheets.sheet_items(file, text, layout)
    elif lists.is_link_list(text.sample, _MARKDOWN_LIST_SHARE if is_markdown else 0.5):
        links = lists.list_items(file.name, text.lines())
    elif file.suffix in SHEET_SUFFIXES:
        if not file.is_member:
            raise RecordError("The table holds no web addresses.")
        links = iter([Skipped(file.name, NOT_A_DOCUMENT)])
    else:
        check_size(len(text.data), MAX_DOCUMENT_BYTES)
        read = markdown_record if is_markdown else documents.text_record
        yield _document(file, read(decode_text(text.data), file.url, file.title))
        return
    yield from _if_named(file, _in_proportion(links, Problem, Skipped))


def _document(file: InputFile, record: Record) -> RecordItem:
    return RecordItem(file.name, replace(record, captured=record.captured or file.modified))


def _if_named(file: InputFile, links: Iterator[Item]) -> Iterator[Item]:
    """Adding a folder must not go online because a list happens to lie in it."""
    return links if file.is_named else iter([Skipped(file.name, LIST_NOT_NAMED)])


def _in_proportion(items: Iterator[Item], *kinds: type[Problem | Skipped]) -> Iterator[Item]:
    """Give up on a list whose items are nearly all of these kinds: it could take hours to tell."""
    allowed = MAX_NON_LINKS
    for item in items:
        allowed += -1 if isinstance(item, kinds) else 10
        if allowed < 0:
            raise TooLargeError(
                f"More than {MAX_NON_LINKS:,} of its entries are no links or pages."
            )
        yield item
