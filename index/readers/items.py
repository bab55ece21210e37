"""What a reader is given and what it yields, and how a link becomes a record.

An `origin` says where to look: a file, `file:line` or an address.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal
from unicodedata import normalize

from genrebase.dates import parse_date
from genrebase.errors import RecordError, TooLargeError
from genretagger.records import MAX_FIELD_CHARS, MAX_TAGS_CHARS, Record
from index.entries import Entry
from pagefiles.streams import Problem, Skipped, content_suffix, unpacked_name

MAX_LIST_LINES = 2_000_000
MAX_FOLDER_DEPTH = 200

# "mapped" is a page that a sitemap or a fetched feed lists, "sitemap" one that an index lists.
LinkKind = Literal["typed", "listed", "history", "mapped", "sitemap", "crawled"]

LIST_NOT_NAMED = "a list of links or a table among other files (name the file itself to read it)"
NOT_A_DOCUMENT = "not a page or document"
NOT_A_WEB_ADDRESS = "not an http(s) address"

# Where browsers and services put what the user has not filed.
_DEFAULT_FOLDERS = {
    "bookmarks bar", "bookmarks menu", "other bookmarks", "mobile bookmarks", "read archive",
    "unlabeled", "unorganized", "unread", "unsorted",
}  # fmt: skip
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.IGNORECASE)
_OTHER_SCHEME = re.compile(
    r"\b(?:(?!ht)[a-z]\w*://|(?:mailto|tel|sms|about|javascript|data|blob|magnet):\S)",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class InputFile:
    """What is known of a file apart from its bytes. A pipe has no `path`, `url` or `modified`."""

    name: str
    path: PurePath | None = None
    url: str | None = None
    modified: str | None = None
    since: str | None = None
    """Visits before this date are left out of a history."""
    is_named: bool = True
    """False for a file that was only come across: no link in it may lead `add` online."""
    is_member: bool = False
    """True in an archive, where JSON and tables that are not for us are to be expected."""
    read_beside: Callable[[str], bytes | None] = lambda _: None
    """Reads another file of the same export, by its path from this one's folder."""

    @property
    def suffix(self) -> str:
        return content_suffix(self.path) if self.path else ""

    @property
    def title(self) -> str | None:
        if not (self.path and self.url):
            return None
        # A name need not be valid Unicode.
        return unpacked_name(self.path).stem.encode(errors="replace").decode()


@dataclass(frozen=True)
class RecordItem:
    """A record. `link` is set if it only points to a page, which `add` may then fetch."""

    origin: str
    record: Record
    link: LinkKind | None = None
    is_domain: bool = False
    """The link was listed as a bare domain, as on a blocklist."""


@dataclass(frozen=True)
class EntryItem:
    """A line of an export that is not a page: a correction, another copy, or the like."""

    origin: str
    entry: Entry


Item = RecordItem | EntryItem | Problem | Skipped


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
    is_domain: bool = False
    day_first: bool | None = None


def link_items(origin: str, link: Link, kind: LinkKind | None = "listed") -> Iterator[Item]:
    """Yield a link's record or why there is none, and a word on any part that it leaves out."""
    url, text, note = link.url.strip(), link.text, _tidy(link.note).strip()
    is_web_page = url.lower().startswith(("http://", "https://"))
    if not is_web_page:
        if _SCHEME.match(url) or not (text or note):
            yield Skipped(origin, NOT_A_WEB_ADDRESS)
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
    yield RecordItem(origin, record, None if record.html or record.text else kind, link.is_domain)
    if isinstance(saved, Problem):
        yield saved
    if len(link.snippet) > MAX_FIELD_CHARS["snippet"]:
        yield Skipped(origin, f"a summary's text past {MAX_FIELD_CHARS['snippet']:,} characters")


def is_other_scheme(text: str) -> bool:
    """Lists of open tabs hold `chrome:`, `mailto:` and the like, which are no one's mistake."""
    return _OTHER_SCHEME.search(text[:1_000]) is not None


def refusal(origin: str, text: str) -> Problem | Skipped:
    """Say why a line or cell is no link."""
    if is_other_scheme(text):
        return Skipped(origin, NOT_A_WEB_ADDRESS)
    return Problem(origin, f"{text[:80]!r} is not an http(s) address.")


def check_line_number(number: int) -> None:
    if number > MAX_LIST_LINES:
        raise TooLargeError(f"It has more than {MAX_LIST_LINES:,} lines.")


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
