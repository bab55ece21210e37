"""Turns a link, with whatever the user kept beside it, into items."""

import hashlib
import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from genrebase.dates import parse_date
from genrebase.errors import RecordError, TooLargeError
from genretagger.records import MAX_FIELD_CHARS, MAX_TAGS_CHARS, Record
from index.readers.items import Item, LinkKind, Problem, RecordItem, Skipped
from index.readers.limits import MAX_FOLDER_DEPTH

# Where browsers and services put what the user has not filed.
_DEFAULT_FOLDERS = {
    "bookmarks bar", "bookmarks menu", "other bookmarks", "mobile bookmarks", "read archive",
    "unlabeled", "unread", "unsorted",
}  # fmt: skip
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.IGNORECASE)
_BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|td|h\d|blockquote)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[a-zA-Z/!][^<>]*>")


@dataclass(frozen=True, kw_only=True)
class Link:
    """A link as its source spells it. `html` or `text` is a copy that came with it."""

    url: str
    title: str = ""
    note: str = ""
    tags: Sequence[str] = ()
    folders: Sequence[str] = ()
    saved: str = ""
    snippet: str = ""
    html: str = ""
    text: str = ""
    is_title_the_users: bool = True
    day_first: bool | None = None


def link_items(origin: str, link: Link, kind: LinkKind | None = "listed") -> Iterator[Item]:
    """Yield a link's record or why there is none, and a word on any part that it leaves out."""
    url, text, note = link.url.strip(), link.text, _tidy(link.note).strip()
    is_web_page = url.lower().startswith(("http://", "https://"))
    if not is_web_page:
        if _SCHEME.match(url) or not (text or note):
            yield Skipped(origin, "not an http(s) address")
            return
        # Shaarli and Karakeep keep notes among the bookmarks.
        text, note = (text, note) if text else (note, "")
    title = " ".join(_tidy(link.title).split())[: MAX_FIELD_CHARS["title"]]
    # Exports repeat the address where a page had no title.
    title = "" if title == url else title
    folders = [name for name in link.folders if name.strip().casefold() not in _DEFAULT_FOLDERS]
    saved = _saved_date(origin, link)
    fields = {
        "id": None if is_web_page else _note_id(title, text),
        "url": url if is_web_page else None,
        "html": link.html,
        "text": text,
        "title": title,
        "user_title": title if link.is_title_the_users else None,
        "snippet": _tidy(link.snippet)[: MAX_FIELD_CHARS["snippet"]].strip(),
        "note": note,
        "tags": [_tidy(tag) for tag in (*link.tags, *folders)],
        "saved": None if isinstance(saved, Problem) else saved,
        "captured": saved if (link.html or text) and isinstance(saved, str) else None,
    }
    try:
        record = Record.from_json(fields)
    except RecordError as error:
        yield Problem(origin, str(error))
        return
    yield RecordItem(origin, record, None if record.html or record.text else kind)
    if isinstance(saved, Problem):
        yield saved
    if len(link.snippet) > MAX_FIELD_CHARS["snippet"]:
        yield Skipped(origin, f"a summary's text past {MAX_FIELD_CHARS['snippet']:,} characters")


def plain_text(markup: str) -> str:
    """Return the words of a summary that may be HTML."""
    return " ".join(unescape(_TAG.sub("", _BLOCK_TAG.sub(" ", markup))).split())


def unescape(text: str) -> str:
    return html.unescape(escape_bare_ampersands(text))


def escape_bare_ampersands(markup: str) -> str:
    """Browsers leave `&copy=2` in an address alone, where Python would read `©=2`."""
    return re.sub(r"&(?!#?\w{1,40};)", "&amp;", markup)


def check_folders(folders: Sequence[str]) -> None:
    """Every link in a folder is tagged with its whole path, so that must be short."""
    if len(folders) > MAX_FOLDER_DEPTH:
        raise TooLargeError(f"Its folders are nested more than {MAX_FOLDER_DEPTH} deep.")
    if sum(map(len, folders)) > MAX_TAGS_CHARS:
        raise TooLargeError(f"A folder's path is longer than {MAX_TAGS_CHARS:,} characters.")


def _saved_date(origin: str, link: Link) -> str | Problem | None:
    # Exports write 0, 1 or -1 for a date that they do not know.
    if re.fullmatch(r"\s*(?:-?[01])?\s*", link.saved):
        return None
    try:
        return parse_date(link.saved, day_first=link.day_first)
    except RecordError as error:
        return Problem(origin, f"The link is kept without its date. {error}")


def _note_id(title: str, text: str) -> str:
    digest = hashlib.sha256(f"{title}\n{text}".encode(errors="replace"))
    return f"note-{digest.hexdigest()[:16]}"


def _tidy(text: str) -> str:
    return normalize("NFC", text).replace("\0", " ").replace("\r\n", "\n")
