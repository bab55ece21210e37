"""One segment of the full-text index: a small Whoosh index that is written once and never changed.

Whoosh holds the terms and their postings. Its analysers, writer pool and matchers take a Python
call or more per word, so postings go in and come out here a whole list at a time.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from whoosh import fields
from whoosh.filedb.filestore import FileStorage
from whoosh.index import EmptyIndexError
from whoosh.reading import TermNotFound

from index import analysis
from index.codec import ArrayCodec, ArrayPositions, Postings

FIELD = "text"
_ARRAYS = "pages.npz"


def write(folder: Path, pages: Iterable[tuple[int, analysis.Analysed]]) -> None:
    """Write a segment of (page id, page) pairs into a new folder."""
    ids, lengths, spellings = [], [], []
    # Two lists for each term: a tuple for each posting would keep the garbage collector busy.
    postings: defaultdict[str, tuple[list[int], list[bytes]]] = defaultdict(lambda: ([], []))
    for number, (page_id, page) in enumerate(pages):
        ids.append(page_id)
        lengths.append(page.lengths)
        spellings.append(page.spellings)
        for term, positions in page.positions.items():
            numbers, packed = postings[term]
            numbers.append(number)
            packed.append(positions)

    folder.mkdir()
    schema = fields.Schema(page=fields.STORED, **{FIELD: fields.FieldType(ArrayPositions(), None)})
    index = FileStorage(str(folder)).create_index(schema)
    writer = index.writer(codec=ArrayCodec())
    for page_id in ids:
        writer.add_document(page=page_id)
    terms = writer.fieldwriter
    terms.start_field(FIELD, schema[FIELD])
    for term in sorted(postings):
        terms.start_term(term.encode())
        for number, positions in zip(*postings.pop(term), strict=True):
            terms.add(number, len(positions) // 4, positions, None)
        terms.finish_term()
    terms.finish_field()
    writer.commit()
    np.savez(
        folder / _ARRAYS, ids=ids, lengths=lengths, spellings=np.unique(np.concatenate(spellings))
    )


def checksum(folder: Path) -> int:
    """Return a checksum of the segment's files and of the way in which its terms were made."""
    total = zlib.crc32(analysis.VERSION.encode())
    for path in _files(folder):
        total = zlib.crc32(path.name.encode(), total)
        with path.open("rb") as file:
            while block := file.read(2**20):
                total = zlib.crc32(block, total)
    return total


class Segment:
    """An open segment, for one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._files = _files(folder)
        self._as_opened = self._file_states()
        with np.load(folder / _ARRAYS) as arrays:
            self.ids: NDArray[np.int64] = arrays["ids"]
            self.lengths: NDArray[np.int64] = arrays["lengths"]
            self.spellings: NDArray[np.uint32] = arrays["spellings"]
        # With `mmap`, Whoosh copies the whole file into memory.
        self._reader = FileStorage(str(folder), supports_mmap=False).open_index().reader()

    def close(self) -> None:
        self._reader.close()

    def is_untouched(self) -> bool:
        try:
            return self._file_states() == self._as_opened
        except OSError:
            return False

    def postings(self, term: str) -> Postings | None:
        """Return where `term` occurs. Its documents are places in `ids`."""
        try:
            return self._reader.postings(FIELD, term).postings
        except TermNotFound:
            return None

    def _file_states(self) -> list[tuple[int, int]]:
        return [(state.st_size, state.st_mtime_ns) for state in map(Path.stat, self._files)]


def open_if_intact(folder: Path, expected_checksum: int) -> Segment | None:
    """Open a segment, unless it is missing or damaged. Whoosh unpickles what it reads."""
    try:
        return Segment(folder) if checksum(folder) == expected_checksum else None
    except (OSError, EmptyIndexError):  # Another process may sweep it away at any moment.
        return None


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".toc", ".seg", ".npz"))
