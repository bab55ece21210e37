"""Web archives (WARC and WET) as rows, one record in memory at a time."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from genrebase.errors import RecordError
from genretagger.records import Record
from pagefiles import documents
from pagefiles.fields import Row
from pagefiles.streams import CHUNK_BYTES, MAX_DOCUMENT_BYTES, Skipped, read_within

WARC_SUFFIXES = {".warc", ".wet"}
WARC_MAGIC = b"WARC/"
PAGE_COLUMNS = ("url", "captured", "title", "snippet", "html", "text")
# Labels are joined back to a crawl by these.
ID_COLUMNS = {"warc_record_id": "warc-record-id", "warc_refers_to": "warc-refers-to"}

_MAX_HEADER_LINES = 1_000
# Some archivers state a length that is a byte or two short.
_MAX_STRAY_BYTES = 4
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_CHUNK_SIZE = re.compile(rb"([\da-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r\n")
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0e-\x1a]")
_NOT_A_PAGE = "not a page (an image, script, redirect or error)"
_DAMAGED = "The archive is damaged or cut short."


def warc_rows(name: str, stream: io.BufferedReader) -> Iterator[Row | Skipped]:
    """Yield a row for each page. Raises `RecordError` where the archive gives out.

    Records are told apart here, as FastWARC would pass over a cut or stray bytes in silence.
    """
    while line := stream.readline(CHUNK_BYTES):
        if not line.startswith(WARC_MAGIC):
            if stray := line.strip():
                if len(stray) > _MAX_STRAY_BYTES or not line.endswith(b"\n"):
                    raise RecordError(_DAMAGED)
                yield Skipped(name, "a few bytes past the length that their record states")
            continue
        headers = _headers(stream)
        length = int(headers["content-length"])
        block = stream.read(length) if length <= MAX_DOCUMENT_BYTES else None
        if (_pass_over(stream, length) if block is None else len(block)) < length:
            raise RecordError(_DAMAGED)
        if headers.get("warc-type") in ("response", "resource", "conversion"):
            yield _row(name, headers, block)


def page_cells(record: Record) -> dict[str, str | None]:
    return {name: getattr(record, name) for name in PAGE_COLUMNS}


def _headers(stream: io.BufferedReader) -> dict[str, str]:
    headers: dict[str, str] = {}
    for _ in range(_MAX_HEADER_LINES):
        line = stream.readline(CHUNK_BYTES)
        if line.isspace() and re.fullmatch("[0-9]{1,18}", headers.get("content-length", "")):
            return headers
        name, _colon, value = line.decode(errors="replace").partition(":")
        headers[name.lower()] = value.strip()
    raise RecordError(_DAMAGED)


def _pass_over(stream: io.BufferedReader, length: int) -> int:
    passed = 0
    while passed < length and (chunk := stream.read(min(length - passed, CHUNK_BYTES))):
        passed += len(chunk)
    return passed


def _row(name: str, headers: dict[str, str], block: bytes | None) -> Row | Skipped:
    # wget writes the address in angle brackets.
    url = headers.get("warc-target-uri", "").strip("<>")
    if block is None:
        return Skipped(name, f"a record of more than {MAX_DOCUMENT_BYTES / 1e6:g} MB")
    if "warc-truncated" in headers:
        return Skipped(name, "a record that the crawler cut short (WARC-Truncated)")
    origin, ids = f"{name} ({url})", {it: headers.get(key) for it, key in ID_COLUMNS.items()}
    try:
        page = _page(url, headers, block)
    except documents.NoTextError:
        return Skipped(origin, "a page without text")
    except RecordError as error:
        return Row(origin, {"url": url} | ids, error=str(error))
    if page is None:
        return Skipped(origin, _NOT_A_PAGE)
    captured = documents.stated_date(headers.get("warc-date"))
    page = replace(page, id=headers.get("warc-record-id", "")[:1_000] or None, captured=captured)
    return Row(origin, page_cells(page) | ids, page)


def _page(url: str, headers: dict[str, str], body: bytes) -> Record | None:
    if not url.startswith(("http://", "https://")) or url.endswith("/robots.txt"):
        return None
    # Common Crawl says what it found a body to be, which its server may have misnamed.
    identified = headers.get("warc-identified-payload-type", "")
    content_type = headers.get("content-type", "")
    if not documents.is_document_type(identified):
        return None
    if documents.media_type(content_type) != "application/http":
        return documents.response_record(body, content_type, url)
    try:
        return _response(url, body, identified)
    except OSError as error:
        raise RecordError("The archived response is damaged.") from error


def _response(url: str, block: bytes, identified: str) -> Record | None:
    from fastwarc.warc import WarcRecord

    head = b"WARC/1.1\r\nContent-Type: application/http\r\nContent-Length: %d\r\n\r\n" % len(block)
    record = WarcRecord.from_bytes(head + block)
    record.parse_http(auto_decode=_encodings_in_use(block), quirks_mode=True)
    kind, semicolon, charset = (record.http_headers.get("Content-Type") or "").partition(";")
    content_type = f"{identified or kind}{semicolon}{charset}"
    if record.http_headers.status_code != 200 or not documents.is_document_type(content_type):
        return None
    body = read_within(record.reader, MAX_DOCUMENT_BYTES)
    return documents.response_record(body, content_type, url)


def _encodings_in_use(block: bytes) -> Literal["none", "transfer", "content", "all"]:
    """Archivers that drive a browser store the decoded body under the server's own headers."""
    body = _END_OF_HEADERS.split(block[:CHUNK_BYTES], maxsplit=1)[-1]
    chunk = _CHUNK_SIZE.match(body)
    content = body[chunk.end() :][: int(chunk[1], 16)] if chunk else body
    # A short compressed body can be free of control characters by chance, but is hardly UTF-8.
    if content.startswith((documents.PDF_MAGIC, b"<")) or (
        not _CONTROL.search(content)
        and (len(content) > 512 or "\ufffd" not in content.decode(errors="replace"))
    ):
        return "transfer" if chunk else "none"
    return "all" if chunk else "content"
