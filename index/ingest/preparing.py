"""A record on its way in: keyed, then parsed, tagged and compressed, before anything is written."""

import hashlib
from dataclasses import dataclass, replace

from genrebase.addresses import clean_url, exact_key, is_home_page, near_key
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index.entries import OtherCopy, page_key
from index.ingest.hollow import is_hollow
from index.store import copies, pages


@dataclass(frozen=True)
class Keyed:
    """A record as it will be stored, with its page's key and a fingerprint of its content.

    `redirect` is the key of where it was fetched from, if that may be the same page.
    """

    record: Record
    key: str
    family: str
    redirect: str | None
    digest: bytes
    is_other_copy: bool


@dataclass(frozen=True)
class Prepared:
    """A copy ready to be written: all the slow work is done."""

    title: str
    characters: int
    hollow: bool
    text: bytes
    record: bytes
    tagging: Tagging

    def shown(self, incoming: Keyed, copy_id: int) -> pages.Shown:
        record = incoming.record
        language = self.tagging.language
        return pages.Shown(copy_id, record.has_content, record.id, language, self.characters)


def keyed(entry: Record | OtherCopy) -> Keyed:
    if isinstance(entry, OtherCopy):
        key = exact_key(entry.key)
        record = _tidy(replace(entry.record, url=None if key.startswith("id:") else key))
    else:
        record = _tidy(entry)
        key = page_key(record)
    redirect = record.final_url and exact_key(record.final_url)
    # Many sites send every lost address to their home page.
    if redirect and is_home_page(redirect) and not is_home_page(key):
        redirect = None
    is_other_copy = isinstance(entry, OtherCopy)
    return Keyed(record, key, near_key(key), redirect, _digest(record), is_other_copy)


def prepare(tagger: Tagger, incoming: Keyed) -> Prepared:
    record = incoming.record
    page = record.parse()
    if page is None:
        texts = copies.Texts(" ".join((record.title or "").split()), record.snippet or "", "")
    else:
        whole = "" if page.text == page.main_text else page.text
        texts = copies.Texts(page.title, page.main_text, whole)
    content = ("id", "html", "text", "title", "snippet", "final_url")
    return Prepared(
        title=texts.title,
        characters=sum(map(len, texts)),
        hollow=page is not None and is_hollow(record, page),
        text=copies.pack(texts),
        record=copies.pack({name: getattr(record, name) for name in content}),
        tagging=tagger.tag(record, page),
    )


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
    fingerprint = hashlib.sha256()
    for field in [*fields, record.final_url] if record.final_url else fields:
        data = b"" if field is None else str(field).encode(errors="surrogatepass")
        fingerprint.update(len(data).to_bytes(8) + data)
    return fingerprint.digest()
