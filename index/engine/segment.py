"""One segment of the full-text index: a small Whoosh index that is written once and never changed.

Whoosh holds the terms and their postings. Its analysers, writer pool and matchers take a Python
call or more per word, and its own codec pickles every posting. So postings go in and come out here
a whole list at a time. This is the only module that relies on Whoosh's internals.
"""

import copy
import functools
import os
import struct
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from whoosh import fields, formats
from whoosh.codec.whoosh3 import W3Codec, W3TermInfo
from whoosh.filedb.filestore import FileStorage
from whoosh.index import EmptyIndexError

from index.engine import analysis
from index.engine.lexicon import Compounds, WordList
from index.engine.postings import Contents, Inverted, Postings

FIELD = "text"
_ARRAYS = "pages.npz"
_TERMS_REMEMBERED = 256

# Of a packed `W3TermInfo`, the number of documents and the offset of the postings.
_TERM_INFO = struct.Struct("!5xI14xq4x")
# Most reads are of a few bytes, each in another place.
_BUFFER_BYTES = 256


def write(folder: Path, pages: Inverted) -> None:
    """Write a segment into a new folder."""
    folder.mkdir()
    schema = fields.Schema(
        page=fields.STORED, **{FIELD: fields.FieldType(formats.Positions(), None)}
    )
    index = FileStorage(str(folder)).create_index(schema)
    writer = index.writer(codec=_ArrayCodec())
    for page_id in pages.contents.ids.tolist():
        writer.add_document(page=page_id)
    terms = writer.fieldwriter
    terms.start_field(FIELD, schema[FIELD])
    for term, documents, data in pages:
        terms.start_term(term.encode())
        terms.add(documents, data, None, None)
        terms.finish_term()
    terms.finish_field()
    writer.commit()
    arrays = pages.contents._asdict() | pages.words._asdict()
    np.savez(folder / _ARRAYS, compounds=np.frombuffer(pages.packed_compounds, np.uint8), **arrays)


def checksum(folder: Path) -> int:
    """Return a checksum of the segment's files and of the way in which its terms were made."""
    # Whoosh pickles the codec, so a segment cannot be read once that has moved.
    total = zlib.crc32(f"{analysis.VERSION} {_ArrayCodec.__module__}".encode())
    for path in sorted(it for it in folder.iterdir() if it.suffix in (".toc", ".seg", ".npz")):
        total = zlib.crc32(path.name.encode(), total)
        with path.open("rb") as file:
            while block := file.read(2**20):
                total = zlib.crc32(block, total)
    return total


class Segment:
    """An open segment, for one thread at a time.

    Terms are looked up straight from its file: the layers of Whoosh's reader cost the most.
    """

    def __init__(self, folder: Path) -> None:
        with np.load(folder / _ARRAYS) as arrays:
            self.contents = Contents(*(arrays[name] for name in Contents._fields))
            self.words = WordList(*(arrays[name] for name in WordList._fields))
            self.compounds = Compounds(arrays["compounds"].tobytes())
        # With `mmap`, Whoosh copies the whole file into memory.
        with FileStorage(str(folder), supports_mmap=False).open_index().reader() as reader:
            path = folder / reader.segment().make_filename(".seg")
            self._file = path.open("rb", _BUFFER_BYTES)
            terms = reader._terms
            dictionary = copy.copy(terms._tindex)  # It outlives the reader.
            dictionary.dbfile = _Window(self._file, terms._dbfile.file._offset)
            read = _Window(self._file, terms._postfile.file._offset).get
            prefix = terms._keycoder(FIELD, b"")
        self._path = str(path)
        self._as_opened = self._file_state()

        # One search asks for a term several times, and every search for the commonest.
        @functools.lru_cache(_TERMS_REMEMBERED)
        def postings(term: str) -> Postings | None:
            if (info := dictionary.get(prefix + term.encode())) is None:
                return None
            documents, offset = _TERM_INFO.unpack(info)
            return Postings(read, offset, documents)

        self.postings = postings

    def close(self) -> None:
        self._file.close()

    def is_untouched(self) -> bool:
        """Check the one file that is still read. Damage to the others shows at the next opening."""
        try:
            return self._file_state() == self._as_opened
        except OSError:
            return False

    def _file_state(self) -> tuple[int, int]:
        state = os.stat(self._path)  # noqa: PTH116 (every search does this for every segment)
        return state.st_size, state.st_mtime_ns


def open_if_intact(folder: Path, expected_checksum: int) -> Segment | None:
    """Open a segment, unless it is missing or damaged. Whoosh unpickles what it reads."""
    try:
        return Segment(folder) if checksum(folder) == expected_checksum else None
    except (OSError, EmptyIndexError):  # Another process may sweep it away at any moment.
        return None


class _ArrayCodec(W3Codec):
    def postings_writer(self, dbfile: Any) -> "_PostingsWriter":
        return _PostingsWriter(dbfile)


class _Window:
    def __init__(self, file: BinaryIO, start: int) -> None:
        self._seek, self._read, self._start = file.seek, file.read, start

    def get(self, offset: int, length: int) -> bytes:
        self._seek(self._start + offset)
        return self._read(length)


class _PostingsWriter:
    """Takes all of a term's postings in one call."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def start_postings(self, *_: object) -> None:
        pass

    def add_posting(self, documents: int, data: bytes, *_: None) -> None:
        self._terminfo = W3TermInfo(df=documents)
        self._terminfo.set_extent(self._file.tell(), len(data))
        self._file.write(data)

    def finish_postings(self) -> W3TermInfo:
        return self._terminfo
