"""Web archives, one record in memory at a time."""

import io
from collections.abc import Iterator

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from genretagger.errors import RecordError
from index.readers.documents import is_document_type, response_record
from index.readers.items import Entry, Item, Problem, Skipped
from index.readers.limits import MAX_DOCUMENT_BYTES
from index.readers.streams import check_size

_NOT_A_PAGE = "not a page (an image, script, redirect or error)"


def warc_items(name: str, stream: io.BufferedReader) -> Iterator[Item]:
    kinds = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion
    for record in ArchiveIterator(stream, kinds, parse_http=False, stream_detect=False):
        # wget writes the address in angle brackets.
        url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
        if not url.startswith(("http://", "https://")):
            continue
        origin = f"{name} ({url})"
        try:
            yield _item(origin, url, record)
        except RecordError as error:
            yield Problem(origin, str(error))
        except OSError:
            yield Problem(origin, "The archived response is damaged.")


def _item(origin: str, url: str, record: WarcRecord) -> Item:
    headers = record.headers
    if record.is_http:
        record.parse_http(auto_decode="all")
        headers = record.http_headers
        if headers.status_code != 200:
            return Skipped(origin, _NOT_A_PAGE)
    content_type = headers.get("Content-Type")
    if not is_document_type(content_type):
        return Skipped(origin, _NOT_A_PAGE)
    body = record.reader.read(MAX_DOCUMENT_BYTES + 1)
    check_size(len(body), MAX_DOCUMENT_BYTES)
    page = response_record(body, content_type, url)
    return Entry(origin, page) if page else Skipped(origin, _NOT_A_PAGE)
