"""One saved or fetched document to one record: HTML, a browser's archive, text, Markdown or PDF.

The parsers run under the limits of time and memory in `genrebase.isolation`.
"""

import html
import io
import json
import plistlib
import posixpath
import re
import zipfile
from contextlib import closing, suppress
from dataclasses import replace

from genrebase.dates import parse_date
from genrebase.errors import RecordError, TooLargeError
from genrebase.isolation import run_isolated
from genretagger.records import MAX_FIELD_CHARS, Record, clean_tags
from pagefiles.streams import HEAD_BYTES, MAX_DOCUMENT_BYTES, decode, decode_text, read_within
from pagegenre.page import MAX_PAGE_CHARS

HTML_SUFFIXES = {".html", ".htm", ".xhtml", ".shtml"}
MHTML_SUFFIXES = {".mhtml", ".mht"}
MARKDOWN_SUFFIXES = {".md", ".markdown"}
PAGE_SUFFIXES = {*HTML_SUFFIXES, *MHTML_SUFFIXES, ".webarchive", ".pdf"}
PDF_MAGIC = b"%PDF-"

MAX_PDF_PAGES = 3_000
# Rendering is slow, so longer Markdown is taken as plain text.
MAX_MARKDOWN_CHARS = 300_000

_DOCUMENT_TYPES = {
    "text/html", "application/xhtml+xml", "text/plain", "text/markdown", "application/pdf",
    "application/octet-stream", "",
}  # fmt: skip
# Those that no text uses: all but tabs, line and page ends, and the escapes of terminals.
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1B)])
_MAX_NULS_IN_TEXT = 8
# The comments that Chromium and SingleFile put at the top of a page that they save.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)"
    r"(?:\s+saved date: ([^\n(]+))?"
)
_SELF_EXTRACTING = re.compile(rb"<html data-sfz\b")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,10000}?)\n---[ \t]*\n", re.DOTALL)
_FRONT_FIELD = re.compile(r"^(\w+):(.*(?:\n[ \t]*-.*)*)", re.MULTILINE)
_HEADING = re.compile(r"<h1>([^\n]{1,1000}?)</h1>")
_BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|td|h\d|blockquote)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[a-zA-Z/!][^<>]*>")
# PDFium puts a mark in place of most hyphens that end a line.
_SPLIT_WORD = re.compile(r"[\ufffe\x02]\n?|\xad\s?|(?<=[^\W\d_])[-‐] ?\n(?=[a-zß-ÿа-я])")


class NoTextError(RecordError):
    """What was to be a document is empty, or binary."""


def response_record(data: bytes, content_type: str | None, url: str | None) -> Record | None:
    """Return the record for the body of an HTTP response, or None if it is not a document."""
    kind = media_type(content_type)
    if data.startswith(PDF_MAGIC):
        return pdf_record(data, url, None)
    if is_html(data, content_type):
        return Record(url=url, html=_checked(decode(data, content_type)))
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


def stated_date(text: str | None) -> str | None:
    """Read the date that a document states. One that is no date does not spoil the document."""
    with suppress(RecordError):
        return parse_date(text) if text else None
    return None


def html_record(data: bytes, url: str | None) -> Record:
    """Read a saved page, which is known by the address that it states, or else by `url`."""
    captured = None
    if _SELF_EXTRACTING.search(data, 0, HEAD_BYTES):
        data, original, captured = run_isolated(_unzip_single_file, data)
        url = _web_address(original) or url
    markup = _checked(decode(data))
    if stated := _SAVED_FROM.search(markup, 0, HEAD_BYTES):
        url, captured = stated[1], captured or stated[2]
    return Record(url=url, html=markup, captured=stated_date(captured))


def _unzip_single_file(data: bytes) -> tuple[bytes, str, str]:
    """SingleFile can save a page as a ZIP file inside a script that unpacks it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # Each frame has a page and a manifest of its own, further down.
        name = min((it for it in archive.namelist() if it.endswith("manifest.json")), key=len)
        if archive.getinfo(name).flag_bits & 1:
            raise RecordError("It is encrypted; open it in a browser and save it again.")
        manifest = json.loads(archive.read(name))
        with archive.open(posixpath.join(posixpath.dirname(name), "index.html")) as page:
            data = read_within(page, MAX_DOCUMENT_BYTES)
    return data, str(manifest.get("originalUrl")), str(manifest.get("archiveTime") or "")


def mhtml_record(data: bytes, url: str | None) -> Record:
    return run_isolated(_mhtml_record, data, url)


def _mhtml_record(data: bytes, url: str | None) -> Record:
    import email

    message = email.message_from_bytes(data)
    page = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    if page is None or not isinstance(body := page.get_payload(decode=True), bytes):
        raise RecordError("The MHTML file holds no HTML page.")
    return Record(
        url=_web_address("".join(str(page.get("Content-Location", "")).split())) or url,
        html=_checked(decode(body, str(page["Content-Type"]))),
        captured=stated_date(str(message.get("Date", ""))),
    )


def web_archive_record(data: bytes, url: str | None) -> Record:
    """Read the page in one of Safari's web archives."""
    body, content_type, stated = run_isolated(_main_resource, data)
    if record := response_record(body, content_type, _web_address(stated) or url):
        return record
    raise RecordError("The web archive holds no page, text or PDF.")


def _main_resource(data: bytes) -> tuple[bytes, str, str]:
    archive = plistlib.loads(data)
    if not (isinstance(archive, dict) and (main := archive.get("WebMainResource"))):
        raise RecordError("This property list is not a web archive.")
    kind, charset = main.get("WebResourceMIMEType", ""), main.get("WebResourceTextEncodingName")
    content_type = f"{kind}; charset={charset}" if charset else str(kind)
    return b"" + main["WebResourceData"], content_type, str(main.get("WebResourceURL"))


def _web_address(stated: str) -> str | None:
    is_address = stated.startswith(("http://", "https://")) and stated.isprintable()
    return stated if is_address else None


def text_record(text: str, url: str | None, title: str | None) -> Record:
    return Record(url=url, text=_checked(text, _MAX_NULS_IN_TEXT), title=title)


def markdown_record(text: str, url: str | None, title: str | None) -> Record:
    """Render it, since headings, lists and code are evidence of genre."""
    record, front = text_record(text, url, title), _FRONT_MATTER.match(text)
    if len(text) <= MAX_MARKDOWN_CHARS:
        markup = run_isolated(_render, text[front.end() :] if front else text)
        heading = _HEADING.search(markup)
        record = Record(url=url, html=markup, title=plain_text(heading[1]) if heading else title)
    pairs = _FRONT_FIELD.findall(front[1]) if front else []
    fields = {name.lower(): value.strip().strip("\"'") for name, value in pairs}
    tags = re.split(r",|(?:^|\n)[ \t]*-", fields.get("tags", "").strip("[]"))
    return replace(
        record,
        title=fields.get("title") or record.title,
        tags=clean_tags(tag.strip(" \"'#") for tag in tags) or None,
        saved=stated_date(fields.get("created") or fields.get("date")),
    )


def _render(text: str) -> str:
    from markdown_it import MarkdownIt

    return _checked(MarkdownIt().enable("table").render(text))


def pdf_record(data: bytes, url: str | None, title: str | None) -> Record:
    own_title, text = run_isolated(_pdf_title_and_text, data)
    # Through JSON's checks, because fonts can map to characters that cannot be stored.
    title = own_title[: MAX_FIELD_CHARS["title"]] or title
    return Record.from_json({"url": url, "text": text, "title": title})


def _pdf_title_and_text(data: bytes) -> tuple[str, str]:
    import pypdfium2
    from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

    pages, length, title = [], 0, ""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PDF_PAGES:
                raise TooLargeError(f"The PDF has more than {MAX_PDF_PAGES:,} pages.")
            for page in document:
                with closing(page):
                    pages.append(page.get_textpage().get_text_range())
                _check_length(length := length + len(pages[-1]))
            with suppress(UnicodeError):
                title = document.get_metadata_value("Title")
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise RecordError("The PDF is encrypted, and needs a password to open.") from None
        raise RecordError("The PDF is damaged.") from None
    text = _SPLIT_WORD.sub("", "\n\n".join(pages).replace("\r\n", "\n").replace("\0", ""))
    if not text.strip():
        raise NoTextError("The PDF holds no text; it may be a scan.")
    return title.strip(), text


def is_binary(data: bytes) -> bool:
    return len(data) - len(data.translate(None, _CONTROLS)) > 1 + len(data) // 100


def _checked(text: str, max_nuls: int = MAX_PAGE_CHARS) -> str:
    """Return a document's text, unless it is empty, binary or too long."""
    if not text.strip():
        raise NoTextError("It is empty.")
    if is_binary(text.encode(errors="replace")) or text.count("\0") > max_nuls:
        raise NoTextError("It is a binary file, and not a kind of file that can be read.")
    _check_length(len(text))
    return text


def _check_length(length: int) -> None:
    if length > MAX_PAGE_CHARS:
        raise TooLargeError(f"It is longer than {MAX_PAGE_CHARS:,} characters.")


def plain_text(markup: str, between_blocks: str = " ") -> str:
    """Return the words of a heading, summary or note that may be HTML."""
    blocks = (unescape(_TAG.sub("", block)).split() for block in _BLOCK_TAG.split(markup))
    return between_blocks.join(" ".join(words) for words in blocks if words)


def unescape(text: str) -> str:
    return html.unescape(escape_bare_ampersands(text))


def escape_bare_ampersands(markup: str) -> str:
    """Browsers leave `&copy=2` in an address alone, where Python would read `©=2`."""
    return re.sub(r"&(?!#?\w{1,40};)", "&amp;", markup)
