"""A record on its way in: keyed, then parsed, tagged and compressed, before anything is written."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlsplit

from genrebase.addresses import clean_url, exact_key, host_of
from genrebase.errors import RecordError
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index.entries import OtherCopy, page_key
from index.store.copies import Provenance, Texts, pack
from pagegenre.page import Page

_CONTENT_FIELDS = ("id", "html", "text", "title", "snippet", "final_url")

# With more main text than this, a page has something of its own, whatever else it says.
_WALL_CHARS = 1200
_SHELL_CHARS = 80

_WALL = re.compile(
    r"(?:(?:sign|log)[ -]?in|subscribe|register|create an? (?:free )?account)"
    r"(?: or [\w -]{1,30}?| now| here| today)? to "
    r"(?:continue|(?:keep|continue) reading|read|view|see|access|unlock)"
    r"|(?:please|must|need to) (?:be )?(?:sign|log)(?:ged|ed)?[ -]?in"
    r"|(?:sign|log)[ -]?in (?:is )?required|already a (?:subscriber|member)"
    r"|(?:for|to) (?:paid |paying )?(?:subscribers|members) only|session (?:has )?expired"
    r"|(?:enable|turn on|requires?|without) javascript|javascript (?:is )?(?:required|disabled)"
    r"|verif(?:y|ying) (?:that )?you(?: are|['’]re) (?:a )?human|checking your browser"
    r"|are you a robot|before you continue to",
    re.IGNORECASE,
)
_WALL_TITLE = re.compile(
    r"(?:sign[ -]?in|log[ -]?in|just a moment|access denied|attention required)\b", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"\b(?:loading|please wait|redirecting|one moment)\b", re.IGNORECASE)
_SIGN_IN_PATH = re.compile(r"/(?:log[-_]?in|sign[-_]?in|sso|oauth2?|consent)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Capture:
    """A record as it will be stored, with its page's key and a digest of its content."""

    record: Record
    key: str
    digest: bytes
    is_other_copy: bool

    @classmethod
    def of(cls, entry: Record | OtherCopy) -> Self:
        if isinstance(entry, OtherCopy):
            key = exact_key(entry.key)
            record = _tidy(replace(entry.record, url=None if key.startswith("id:") else key))
        else:
            record = _tidy(entry)
            key = page_key(record)
        return cls(record, key, _digest(record), isinstance(entry, OtherCopy))


@dataclass(frozen=True)
class Prepared:
    """A copy ready to be written: all the slow work is done. `text` and `record` are packed."""

    title: str
    characters: int
    is_placeholder: bool
    provenance: Provenance
    text: bytes
    record: bytes
    tagging: Tagging

    @classmethod
    def of(
        cls, capture: Capture, texts: Texts, tagging: Tagging, *, is_placeholder: bool = False
    ) -> Self:
        record = capture.record
        is_real = record.has_content and not is_placeholder
        return cls(
            title=texts.title,
            characters=sum(map(len, texts)),
            is_placeholder=is_placeholder,
            provenance=Provenance.of(capture.key, record.final_url, texts, is_real=is_real),
            text=pack(texts),
            record=pack({name: getattr(record, name) for name in _CONTENT_FIELDS}),
            tagging=tagging,
        )


def prepare(tagger: Tagger, capture: Capture) -> Prepared:
    [prepared] = prepare_all(tagger, [capture])
    if isinstance(prepared, RecordError):
        raise prepared
    return prepared


def prepare_all(tagger: Tagger, captures: Sequence[Capture]) -> list[Prepared | RecordError]:
    """Parse, and tag in one batch, which costs far less. One that fails gets its error."""
    parsed = [_parse(capture.record) for capture in captures]
    pages = {n: page for n, page in enumerate(parsed) if not isinstance(page, RecordError)}
    taggings = iter(tagger.tag_all([captures[n].record for n in pages], list(pages.values())))
    return [
        page if isinstance(page, RecordError) else _prepared(capture, page, next(taggings))
        for capture, page in zip(captures, parsed, strict=True)
    ]


def _parse(record: Record) -> Page | RecordError | None:
    try:
        return record.parse()
    except RecordError as error:
        # Its traceback would keep a refused page alive for the whole batch.
        return error.with_traceback(None)


def _prepared(
    capture: Capture, page: Page | None, tagging: Tagging | RecordError
) -> Prepared | RecordError:
    record = capture.record
    if isinstance(tagging, RecordError):
        return tagging
    if page is None:
        texts = Texts(" ".join((record.title or "").split()), record.snippet or "", "")
        return Prepared.of(capture, texts, tagging)
    texts = Texts(page.title, page.main_text, "" if page.text == page.main_text else page.text)
    return Prepared.of(capture, texts, tagging, is_placeholder=_is_placeholder(record, page))


def _is_placeholder(record: Record, page: Page) -> bool:
    """Tell a page from what stands in for it: an empty shell, a sign-in wall or a robot check.

    A mistake costs little: a placeholder is kept and searched, and only loses its turn to be shown.
    """
    if page.markup is None:
        return not page.text
    if len(page.main_text) > _WALL_CHARS:
        return False
    return (
        not any(map(str.isalnum, page.text))
        or (len(page.text) <= _SHELL_CHARS and _PLACEHOLDER.search(page.text) is not None)
        or page.markup.field_types["password"] > 0
        or _WALL.search(" ".join(page.main_text.split())) is not None
        or _WALL_TITLE.match(page.title) is not None
        or _leads_to_sign_in(record.final_url)
    )


def _leads_to_sign_in(url: str | None) -> bool:
    return bool(url and host_of(url) and _SIGN_IN_PATH.search(urlsplit(url).path))


def _tidy(record: Record) -> Record:
    """Return a record as reading it from an export would, with its addresses cleaned."""
    long = {"html": record.html, "text": record.text}
    short = Record.from_json(record.to_json() | dict.fromkeys([*long, "correction"]))
    return replace(
        short,
        url=short.url and clean_url(short.url),
        final_url=short.final_url and clean_url(short.final_url),
        correction=record.correction,
        html=_unless_blank(record.html),
        text=_unless_blank(record.text),
    )


def _unless_blank(text: str | None) -> str | None:
    return text if text and not text.isspace() else None


def _digest(record: Record) -> bytes:
    fields = [record.id, record.title, record.snippet, record.html, record.text]
    digest = hashlib.sha256()
    for field in [*fields, record.final_url] if record.final_url else fields:
        data = b"" if field is None else str(field).encode(errors="surrogatepass")
        digest.update(len(data).to_bytes(8) + data)
    return digest.digest()
