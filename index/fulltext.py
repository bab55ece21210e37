"""Where each term occurs: in the segments on disk, and in the pages that are in none yet.

Those pages are analysed and held in memory, so a search sees every stored page whatever state the
index on disk is in.
"""

import sqlite3
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from index import segment, store
from index.analysis import Analysed, analyse
from index.indexer import checksums

Ints = NDArray[np.int64]

PAGE_SHIFT = 32
"""An occurrence is its page's id, shifted by this, plus its position in the page."""


class FullText:
    """For one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._segments: dict[str, segment.Segment] = {}
        self._recent: dict[int, Analysed] = {}
        self._ids: Ints | None = None
        self.lengths: Ints = np.zeros((0, 3), np.int64)
        """The number of words in each field of each page that was last given to `cover`."""

    def close(self) -> None:
        while self._segments:
            self._segments.popitem()[1].close()

    def close_disowned(self, db: sqlite3.Connection) -> None:
        owned = checksums(db)
        for name, part in list(self._segments.items()):
            if name not in owned or not part.is_untouched():
                self._segments.pop(name).close()
                self._ids = None

    def open_segments(self, db: sqlite3.Connection) -> list[str]:
        """Open the segments that the store has on record, and name those that are not intact."""
        self.close_disowned(db)
        damaged = []
        for name, checksum in checksums(db).items():
            if name not in self._segments:
                self._ids = None
                if part := segment.open_if_intact(self._folder / name, checksum):
                    self._segments[name] = part
                else:
                    damaged.append(name)
        return damaged

    def cover(self, db: sqlite3.Connection, ids: Ints) -> None:
        """Make the pages with these ids, which are in ascending order, searchable."""
        if ids is self._ids:
            return
        self.lengths = np.zeros((len(ids), 3), np.int64)
        on_disk = np.zeros(len(ids), bool)
        for part in self._segments.values():
            rows, live = locate(ids, part.ids)
            self.lengths[rows] = part.lengths[live]
            on_disk[rows] = True
        self._recent = {
            page_id: self._recent.get(page_id) or analyse(store.read_text(db, page_id))
            for page_id in ids[~on_disk].tolist()
        }
        if self._recent:
            self.lengths[~on_disk] = [page.lengths for page in self._recent.values()]
        self._ids = ids

    def occurrences(self, term: str) -> Ints:
        """Return every occurrence of `term`, in order. Some may be in pages since replaced."""
        recent = {i: p.positions[term] for i, p in self._recent.items() if term in p.positions}
        ids = [np.array(list(recent), np.int64)]
        counts = [np.array([len(packed) // 4 for packed in recent.values()], np.uint32)]
        positions = [np.frombuffer(b"".join(recent.values()), np.uint32)]
        for part in self._segments.values():
            if postings := part.postings(term):
                ids.append(part.ids[postings.documents])
                counts.append(postings.counts)
                positions.append(postings.positions)
        found = np.repeat(np.concatenate(ids) << PAGE_SHIFT, np.concatenate(counts).astype(np.intp))
        found += np.concatenate(positions)
        found.sort(kind="stable")  # It is made of sorted runs, which this sort is quick on.
        return found

    def known_spellings(self, spellings: NDArray[np.uint32]) -> list[int]:
        """Return those of these checksums that belong to a word of some page, past or present."""
        known = np.zeros(len(spellings), bool)
        for part in self._segments.values():
            known |= locate(part.spellings, spellings)[1]
        if self._recent:
            recent = np.sort(np.concatenate([page.spellings for page in self._recent.values()]))
            known |= locate(recent, spellings)[1]
        return spellings[known].tolist()


def locate(
    ascending: NDArray[np.integer], wanted: NDArray[np.integer]
) -> tuple[Ints, NDArray[np.bool_]]:
    """Return where in `ascending` the `wanted` values that it has are, and which those are."""
    places = np.searchsorted(ascending, wanted)
    present = places < len(ascending)
    present[present] = ascending[places[present]] == wanted[present]
    return places[present], present
