"""One saved or fetched document to one record: HTML, MHTML, plain text, Markdown or PDF."""

import email
import re
from contextlib import suppress

from genrebase.dates import parse_date
from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from genretagger.records import MAX_FIELD_CHARS, Record
from index.readers.markdown import markdown_record
from index.readers.pdf import pdf_text
from index.readers.streams import HEAD_BYTES, check_content, decode, decode_text

# The comments that Chromium and SingleFile put at the top of a page that they save.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)"
    r"(?:\s+saved date: ([^\n(]+))?"
)
_DOCUMENT_TYPES = {
    "text/html", "application/xhtml+xml", "text/plain", "text/markdown", "application/pdf",
    "application/octet-stream", "",
}  # fmt: skip


def saved_html_record(markup: str, url: str | None) -> Record:
    stated = _SAVED_FROM.search(check_content(markup), 0, HEAD_BYTES)
    if stated is None:
        return Record(url=url, html=markup)
    return Record(url=stated[1], html=markup, captured=capture_date(stated[2]))


def mhtml_record(data: bytes, url: str | None) -> Record:
    return run_isolated(_mhtml_record, data, url)


def _mhtml_record(data: bytes, url: str | None) -> Record:
    message = email.message_from_bytes(data)
    page = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    if page is None or not isinstance(body := page.get_payload(decode=True), bytes):
        raise RecordError("The MHTML file holds no HTML page.")
    stated = "".join(str(page.get("Content-Location", "")).split())
    return Record(
        url=stated if stated.startswith(("http://", "https://")) else url,
        html=check_content(decode(body, str(page["Content-Type"]))),
        captured=capture_date(str(message.get("Date", ""))),
    )


def text_record(text: str, url: str | None, title: str | None) -> Record:
    return Record(url=url, text=check_content(text), title=title)


def pdf_record(data: bytes, url: str | None, title: str | None) -> Record:
    pdf = run_isolated(pdf_text, data)
    # Through JSON's checks, because fonts can map to characters that cannot be stored.
    title = pdf.title[: MAX_FIELD_CHARS["title"]] or title
    return Record.from_json({"url": url, "text": pdf.text, "title": title})


def response_record(data: bytes, content_type: str | None, url: str) -> Record | None:
    """Return the record for the body of an HTTP response, or None if it is not a document."""
    kind = media_type(content_type)
    if data.startswith(b"%PDF-"):
        return pdf_record(data, url, None)
    if is_html(data, content_type):
        return Record(url=url, html=check_content(decode(data, content_type)))
    if kind == "text/markdown":
        return markdown_record(decode_text(data, content_type), url, None)
    if kind == "text/plain":
        return text_record(decode_text(data, content_type), url, None)
    return None


def is_html(data: bytes, content_type: str | None) -> bool:
    kind = media_type(content_type)
    return kind in ("text/html", "application/xhtml+xml") or (
        not kind and b"<" in data[:HEAD_BYTES]
    )


def is_document_type(content_type: str | None) -> bool:
    """Tell whether a body of this type is worth reading."""
    return media_type(content_type) in _DOCUMENT_TYPES


def media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def capture_date(stated: str | None) -> str | None:
    """Read the date that a saved copy states. Without one that can be read, its file's will do."""
    with suppress(RecordError):
        return parse_date(stated) if stated else None
    return None
