"""Every capture of a page: its date, its text, and its content as it was added."""

import hashlib
import json
import sqlite3
import unicodedata
import zlib
from typing import Any, NamedTuple

from genrebase.addresses import exact_key, is_home_page, near_key
from genretagger.records import Record
from index.errors import DamagedPageError

_FIRST_BYTES = 1024
# Escapes make JSON a little longer than its text.
_BYTES_PER_CHARACTER = 1.1
_parse = json.JSONDecoder().raw_decode


class Texts(NamedTuple):
    """What is searched of a copy. `whole` is empty where the main text is all there is."""

    title: str
    main: str
    whole: str


class Copy(NamedTuple):
    """One stored capture.

    A placeholder is an empty shell or a sign-in wall. A redirected one came from another path.
    """

    id: int
    digest: bytes
    captured: str
    is_placeholder: bool
    is_redirected: bool
    characters: int


_COLUMNS = ", ".join(Copy._fields)


class Provenance(NamedTuple):
    """Where a copy came from.

    `redirect` is the near key of the address that answered, if that is another and may be the same
    page. Pages with one `fingerprint` have the same text from near addresses.
    """

    is_redirected: bool
    redirect: str | None
    fingerprint: int

    @classmethod
    def of(cls, key: str, final_url: str | None, texts: Texts, *, is_real: bool) -> "Provenance":
        """`is_real` is false for a bookmark or a placeholder, whose text tells no pages apart."""
        asked, reached = near_key(key), near_key(exact_key(final_url or key))
        (path, query), (new_path, new_query) = map(_path_and_query, (asked, reached))
        is_redirected = path != new_path or bool(query and not new_query)
        # Many sites send every lost address to their home page.
        is_moved = is_real and reached != asked and (is_home_page(key) or not is_home_page(reached))
        # Releases differ in how they read spaces and accents.
        words = unicodedata.normalize("NFC", f"{texts.title} {texts.main or texts.whole}").split()
        place = f"{reached if is_moved else asked}#{'' if is_real else key.partition('#')[2]}"
        digest = hashlib.sha256(" ".join([place, *words]).encode(errors="surrogatepass"))
        fingerprint = int.from_bytes(digest.digest()[:8], signed=True)
        return cls(is_redirected, reached if is_moved else None, fingerprint)


def pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode(), 1)


def add_contents(db: sqlite3.Connection, text: bytes, record: bytes) -> int:
    """Store packed `Texts` and a packed record, and return the id for their copy."""
    query = "INSERT INTO contents (text, record) VALUES (?, ?)"
    return db.execute(query, [text, record]).lastrowid or 0


def add(db: sqlite3.Connection, page_id: int, copy: Copy) -> None:
    db.execute(
        f"INSERT INTO copies (page, {_COLUMNS}) VALUES (?{', ?' * len(copy)})", [page_id, *copy]
    )
    query = "UPDATE pages SET characters = characters + ? WHERE id = ?"
    db.execute(query, [copy.characters, page_id])


def erase(db: sqlite3.Connection, page_id: int, copy: Copy) -> None:
    db.execute("DELETE FROM copies WHERE id = ?", [copy.id])
    query = "UPDATE pages SET characters = characters - ? WHERE id = ?"
    db.execute(query, [copy.characters, page_id])


def of_page(db: sqlite3.Connection, page_id: int) -> list[Copy]:
    """Return a page's copies, newest first."""
    rows = db.execute(
        f"SELECT {_COLUMNS} FROM copies WHERE page = ? ORDER BY captured DESC, digest", [page_id]
    )
    return [Copy._make([*row[:3], bool(row[3]), bool(row[4]), row[5]]) for row in rows]


def shown(db: sqlite3.Connection, page_id: int) -> Copy:
    [copy_id] = db.execute("SELECT copy FROM pages WHERE id = ?", [page_id]).fetchone()
    return next(copy for copy in of_page(db, page_id) if copy.id == copy_id)


def set_date(db: sqlite3.Connection, copy_id: int, captured: str) -> None:
    db.execute("UPDATE copies SET captured = ? WHERE id = ?", [captured, copy_id])


def packed_text(db: sqlite3.Connection, copy_id: int) -> bytes:
    return db.execute("SELECT text FROM contents WHERE id = ?", [copy_id]).fetchone()[0]


def read_text(db: sqlite3.Connection, copy_id: int) -> Texts:
    return Texts(*_unpack(db, "text", copy_id))


def read_record(db: sqlite3.Connection, copy_id: int) -> Record:
    """Return a copy's content. Only one that format 1 stored has an address."""
    return Record(**_unpack(db, "record", copy_id))


class Openings:
    """Unpacks a copy's `Texts` only as far as they are asked for. A damaged copy reads as empty.

    Unpacking all of each long page, for one snippet, would be half the cost of a search.
    """

    def __init__(self, db: sqlite3.Connection, copy_id: int) -> None:
        self._packed = packed_text(db, copy_id)
        self._inflater = zlib.decompressobj()
        self._json = ""
        self._texts: list[str] = []
        self._is_finished = False

    def read(self, number: int, characters: int | None = None) -> str:
        """Return one of the texts, or a start of it that has at least so many characters."""
        while not self._is_finished and len(self._texts) <= number + 1:
            have = len(self._texts[number]) if number < len(self._texts) else 0
            if characters is not None and have >= characters:
                break
            lacking = int(((characters or 0) - have) * _BYTES_PER_CHARACTER)
            self._unpack(max(lacking + _FIRST_BYTES // 8, len(self._json), _FIRST_BYTES))
        return self._texts[number] if number < len(self._texts) else ""

    def _unpack(self, size: int) -> None:
        try:
            more = self._inflater.decompress(self._packed, size)
            self._packed = self._inflater.unconsumed_tail
            self._json += more.decode("ascii")
            self._is_finished = self._inflater.eof or not more
            self._texts = json.loads(self._json) if self._is_finished else _parse_start(self._json)
        except (zlib.error, ValueError):
            self._texts, self._is_finished = [], True


def _parse_start(start: str) -> list[str]:
    """Parse the start of a JSON list of strings up to its last space, which is in no escape."""
    start = start.rpartition(" ")[0] or "["
    try:
        return _parse(start + '"]')[0]
    except ValueError:  # That space was between two strings.
        return _parse(start + '""]')[0]


def _unpack(db: sqlite3.Connection, column: str, copy_id: int) -> Any:
    row = db.execute(f"SELECT {column} FROM contents WHERE id = ?", [copy_id]).fetchone()
    try:
        return json.loads(zlib.decompress(row[0]))
    except (zlib.error, TypeError) as error:
        query = "SELECT max(key) FROM pages JOIN copies ON page = pages.id WHERE copies.id = ?"
        [key] = db.execute(query, [copy_id]).fetchone()
        raise DamagedPageError(
            f"A stored copy of {key} is damaged; remove the page and add it again."
        ) from error


def _path_and_query(near: str) -> tuple[str, str]:
    address, _, query = near.partition("#")[0].partition("?")
    return address.removeprefix("//").partition("/")[2], query
