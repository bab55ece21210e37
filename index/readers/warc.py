"""Web archives, one record in memory at a time."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from genrebase.errors import RecordError
from genretagger.records import Record
from index.readers.documents import capture_date, is_document_type, response_record
from index.readers.items import Item, Problem, RecordItem, Skipped
from index.readers.limits import MAX_DOCUMENT_BYTES
from index.readers.streams import check_size

_CHUNK_BYTES = 1 << 16
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_CHUNK_SIZE = re.compile(rb"([\da-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r\n")
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0e-\x1a]")
_NOT_A_PAGE = "not a page (an image, script, redirect or error)"


class _ForwardOnlyFile:
    """The seekable file that FastWARC wants, over a stream that only runs forwards.

    FastWARC panics on an exception and passes over a cut in silence, so both are noted here.
    """

    def __init__(self, stream: io.BufferedReader) -> None:
        self.at_end = False
        self.failure: BaseException | None = None
        self.last_bytes = b""
        self._stream = stream
        self._position = 0

    def read(self, size: int = _CHUNK_BYTES) -> bytes:
        try:
            data = b"" if self.at_end else self._stream.read1(size)
        except BaseException as error:
            data, self.failure = b"", error
        self.at_end = self.at_end or (size > 0 and not data)
        self.last_bytes = (self.last_bytes + data[-4:])[-4:]
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (self._position if whence == io.SEEK_CUR else 0)
        while self._position < target and not self.at_end:
            self.read(min(target - self._position, _CHUNK_BYTES))
        return self._position

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        """Leave the stream to its owner."""


def warc_items(name: str, stream: io.BufferedReader) -> Iterator[Item]:
    file = _ForwardOnlyFile(stream)
    kinds = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion
    try:
        for record in ArchiveIterator(file, kinds, parse_http=False, stream_detect=False):
            # wget writes the address in angle brackets.
            url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
            if url.startswith(("http://", "https://")):
                item = _item(f"{name} ({url})", url, record)
                if file.at_end:
                    raise EOFError
                yield item
            else:
                yield Skipped(name, _NOT_A_PAGE)
        if file.last_bytes != b"\r\n\r\n":
            raise EOFError
    except (OSError, EOFError, ValueError) as error:
        raise file.failure or RecordError("The archive is damaged or cut short.") from error
    if file.failure:
        raise file.failure


def _item(origin: str, url: str, record: WarcRecord) -> Item:
    try:
        page = _page(url, record)
    except RecordError as error:
        return Problem(origin, str(error))
    except OSError:
        return Problem(origin, "The archived response is damaged.")
    return RecordItem(origin, page) if page else Skipped(origin, _NOT_A_PAGE)


def _page(url: str, record: WarcRecord) -> Record | None:
    captured = capture_date(record.headers.get("WARC-Date"))
    if record.content_length <= MAX_DOCUMENT_BYTES:
        # Detached from the archive, a response that fails to decode does not end it.
        record.freeze()
    headers = record.headers
    if record.is_http:
        record.parse_http(auto_decode=_encodings_in_use(record))
        headers = record.http_headers
        if headers.status_code != 200:
            return None
    content_type = headers.get("Content-Type")
    if not is_document_type(content_type) or url.endswith("/robots.txt"):
        return None
    check_size(record.content_length, MAX_DOCUMENT_BYTES)
    body = bytearray()
    while chunk := record.reader.read(_CHUNK_BYTES):
        body += chunk
        check_size(len(body), MAX_DOCUMENT_BYTES)
    page = response_record(bytes(body), content_type, url)
    return page and replace(page, captured=captured)


def _encodings_in_use(record: WarcRecord) -> Literal["none", "transfer", "content", "all"]:
    """Archivers that drive a browser store the decoded body under the server's own headers."""
    if record.content_length > MAX_DOCUMENT_BYTES:
        return "none"
    start = record.reader.read(_CHUNK_BYTES)
    record.reader.seek(0)
    body = _END_OF_HEADERS.split(start, maxsplit=1)[-1]
    chunk = _CHUNK_SIZE.match(body)
    content = body[chunk.end() :][: int(chunk[1], 16)] if chunk else body
    # A short compressed body can be free of control characters by chance, but is hardly UTF-8.
    is_text = not _CONTROL.search(content) and (len(content) > 512 or _is_utf8(content))
    if is_text or content.startswith((b"%PDF-", b"<")):
        return "transfer" if chunk else "none"
    return "all" if chunk else "content"


def _is_utf8(data: bytes) -> bool:
    return "\ufffd" not in data.decode(errors="replace")
