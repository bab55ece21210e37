"""One saved or fetched document to one record: HTML, MHTML, plain text, Markdown or PDF."""

import email
import html
import io
import logging
import re

from genretagger.errors import RecordError, TooLargeError
from genretagger.records import MAX_FIELD_CHARS, Record
from index.readers.limits import MAX_MARKDOWN_CHARS, MAX_PDF_PAGE_BYTES, MAX_PDF_PAGES
from index.readers.streams import HEAD_BYTES, decode
from pagegenre.limits import MAX_PAGE_CHARS

# The comments that Chromium and SingleFile put at the top of a page that they save.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)"
)
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(.{0,10000}?)\n---[ \t]*\r?\n", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:(.+)", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"<h1>([^\n]{1,1000}?)</h1>")
_DOCUMENT_TYPES = {
    "text/html", "application/xhtml+xml", "text/plain", "text/markdown", "application/pdf",
    "application/octet-stream", "",
}  # fmt: skip

# pypdf logs every flaw that it forgives, which Python would print.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def saved_html_record(data: bytes, url: str | None) -> Record:
    markup = _content(decode(data))
    stated = _SAVED_FROM.search(markup, 0, HEAD_BYTES)
    return Record(url=stated[1] if stated else url, html=markup)


def mhtml_record(data: bytes, url: str | None) -> Record:
    try:
        message = email.message_from_bytes(data)
        parts = (part for part in message.walk() if part.get_content_type() == "text/html")
        page = next(parts, None)
    except RecursionError:
        raise TooLargeError("The MHTML file is nested too deeply.") from None
    if page is None or not isinstance(body := page.get_payload(decode=True), bytes):
        raise RecordError("The MHTML file holds no HTML page.")
    stated = "".join(str(page.get("Content-Location", "")).split())
    return Record(
        url=stated if stated.startswith(("http://", "https://")) else url,
        html=_content(decode(body, str(page["Content-Type"]))),
    )


def text_record(text: str, url: str | None, title: str | None) -> Record:
    lines = _content(text).replace("\r\n", "\n").replace("\r", "\n")
    return Record(url=url, text=lines, title=title)


def markdown_record(text: str, url: str | None, title: str | None) -> Record:
    """Render it, since headings, lists and code are evidence of genre."""
    from markdown_it import MarkdownIt

    if len(text) > MAX_MARKDOWN_CHARS:
        return text_record(text, url, title)
    front = _FRONT_MATTER.match(_content(text))
    markup = MarkdownIt().enable("table").render(text[front.end() :] if front else text)
    if front and (stated := _FRONT_TITLE.search(front[1])):
        title = stated[1].strip().strip("\"'")
    elif heading := _HEADING.search(markup):
        title = html.unescape(re.sub("<[^<>]*>", "", heading[1]))
    return Record(url=url, html=_content(markup), title=title)


def pdf_record(data: bytes, url: str | None, title: str | None) -> Record:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    try:
        reader = PdfReader(io.BytesIO(data))
        if len(reader.pages) > MAX_PDF_PAGES:
            raise TooLargeError(f"The PDF has more than {MAX_PDF_PAGES:,} pages.")
        pages, length = [], 0
        for page in reader.pages:
            drawing = page.get_contents()
            if drawing is not None and len(drawing.get_data()) > MAX_PDF_PAGE_BYTES:
                raise TooLargeError(f"A page of the PDF is over {MAX_PDF_PAGE_BYTES / 1e6:g} MB.")
            pages.append(page.extract_text())
            _check_length(length := length + len(pages[-1]))
        stated = str((reader.metadata and reader.metadata.title) or "").strip()
    except RecordError:
        raise
    except (FileNotDecryptedError, DependencyError):
        raise RecordError("The PDF is encrypted.") from None
    except Exception as error:  # On a damaged file, pypdf fails in many ways.
        raise RecordError("The PDF is damaged.") from error
    if not (text := "\n\n".join(pages)).strip():
        raise RecordError("The PDF holds no text; it may be a scan.")
    # Through JSON's checks, because fonts can map to characters that cannot be stored.
    title = stated[: MAX_FIELD_CHARS["title"]] or title
    return Record.from_json({"url": url, "text": text, "title": title})


def response_record(data: bytes, content_type: str | None, url: str) -> Record | None:
    """Return the record for the body of an HTTP response, or None if it is not a document."""
    kind = media_type(content_type)
    if data.startswith(b"%PDF-"):
        return pdf_record(data, url, None)
    if kind in ("text/html", "application/xhtml+xml") or (not kind and b"<" in data[:HEAD_BYTES]):
        return Record(url=url, html=_content(decode(data, content_type)))
    if kind == "text/markdown":
        return markdown_record(decode(data, content_type), url, None)
    if kind == "text/plain":
        return text_record(decode(data, content_type), url, None)
    return None


def is_document_type(content_type: str | None) -> bool:
    """Tell whether a body of this type is worth reading."""
    return media_type(content_type) in _DOCUMENT_TYPES


def media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def _content(text: str) -> str:
    if not text.strip():
        raise RecordError("It is empty.")
    _check_length(len(text))
    return text


def _check_length(length: int) -> None:
    if length > MAX_PAGE_CHARS:
        raise TooLargeError(f"It is longer than {MAX_PAGE_CHARS:,} characters.")
