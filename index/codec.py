"""How Whoosh lays out our postings on disk: as arrays, which NumPy reads without decoding.

Its own codec pickles every posting, which is several times slower to read and twice the size.
"""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from whoosh.codec.whoosh3 import W3Codec, W3TermInfo
from whoosh.formats import Positions
from whoosh.matching import ListMatcher


class Postings(NamedTuple):
    """One term's documents, its count in each, and all its positions in the same order."""

    documents: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    positions: NDArray[np.uint32]


class ArrayCodec(W3Codec):
    def postings_writer(self, dbfile: Any) -> "_Writer":
        return _Writer(dbfile)

    def postings_reader(
        self, dbfile: Any, terminfo: Any, format_: Any, **options: Any
    ) -> "ArrayMatcher":
        offset, (length,) = terminfo.extent()  # Whoosh reads the length back as a tuple.
        numbers = np.frombuffer(dbfile.get(offset, length), np.uint32)
        n = terminfo.doc_frequency()
        postings = Postings(numbers[:n], numbers[n : 2 * n], numbers[2 * n :])
        return ArrayMatcher(postings, format=format_, terminfo=terminfo, **options)


class ArrayPositions(Positions):
    def decode_positions(self, value: bytes) -> Sequence[int]:
        return array("I", value).tolist()


class ArrayMatcher(ListMatcher):
    """Offers the `postings` whole, as well as one at a time as Whoosh's own queries expect."""

    def __init__(self, postings: Postings, **options: Any) -> None:
        super().__init__(postings.documents.tolist(), postings.counts.tolist(), **options)
        self.postings = postings

    def value(self) -> bytes:
        documents, counts, positions = self.postings
        start = int(counts[documents < self.id()].sum())
        return positions[start : start + self.weight()].tobytes()


class _Writer:
    def __init__(self, file: Any) -> None:
        self._file = file

    def start_postings(self, *_: object) -> None:
        self._documents: list[int] = []
        self._counts: list[int] = []
        self._positions: list[bytes] = []

    def add_posting(self, document: int, count: int, positions: bytes, _length: None) -> None:
        self._documents.append(document)
        self._counts.append(count)
        self._positions.append(positions)

    def finish_postings(self) -> W3TermInfo:
        documents, counts = self._documents, self._counts
        data = b"".join([array("I", documents + counts), *self._positions])
        info = W3TermInfo(
            weight=sum(counts),
            df=len(documents),
            maxweight=max(counts),
            minid=documents[0],
            maxid=documents[-1],
        )
        info.set_extent(self._file.tell(), len(data))
        self._file.write(data)
        return info
