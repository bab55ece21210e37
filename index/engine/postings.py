"""Postings: for each term, the documents and positions where it occurs.

A term's postings are bytes that NumPy reads without decoding. First comes a `POSTING` for each
document, which is all that matching and scoring need. Then come the term's forms, which are the
words that have it as their stem, and each form's positions. A position counts words from the start
of the segment, through every field of every document.

To make them, Python handles only the vocabulary. The text becomes numbers, for NumPy to sort.
"""

import itertools
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from index.engine import analysis, lexicon
from index.engine.documents import FIELDS, MAIN, WHOLE, Document

Ints = NDArray[np.int64]
Positions = NDArray[np.uint32]
Number = TypeVar("Number", bound=np.integer)

POSTING = np.dtype([("document", "u2"), ("counts", "u1", (FIELDS,))])
MAX_DOCUMENTS = 2**16
_POSITION_BYTES = _HEADER_BYTES = 4

# It ends each field and takes a position, so that no phrase runs on into the next.
_END = " "
# Marks the form of "e-mail" run together, which is found by `email` but is not that very word.
_JOINED = "-"
_MARKS_AROUND = ".,;:!?()[]\"'"
_BLOCK_CHARS = 512
_SPACE = re.compile(r"\s")
# Where one array is this many times as long as the other, searching it beats sorting both.
_LOPSIDED = 8


def field_counts(counts: NDArray[Number]) -> NDArray[Number]:
    """Leave the main text out of the whole one's count, in a row for each document."""
    counts[:, WHOLE] -= np.minimum(counts[:, MAIN], counts[:, WHOLE])
    return counts


class Postings:
    """One term's postings, read a part at a time by `read(offset, length)`."""

    def __init__(self, read: Callable[[int, int], bytes], offset: int, documents: int) -> None:
        self._read = read
        self._offset = offset
        self._size = documents * POSTING.itemsize

    def documents(self) -> bytes:
        """Return an array of `POSTING`s."""
        return self._read(self._offset, self._size)

    @cached_property
    def forms(self) -> dict[str, tuple[int, int]]:
        """The offset and the number of each form's positions."""
        offset = self._offset + self._size + _HEADER_BYTES
        length = int.from_bytes(self._read(offset - _HEADER_BYTES, _HEADER_BYTES))
        listing = self._read(offset, length).decode().split(" ")
        half = len(listing) // 2
        forms = {}
        offset += length
        for form, count in zip(listing[:half], map(int, listing[half:]), strict=True):
            forms[form] = (offset, count)
            offset += count * _POSITION_BYTES
        return forms

    def positions(self, form: str) -> Positions:
        offset, count = self.forms[form]
        return np.frombuffer(self._read(offset, count * _POSITION_BYTES), np.uint32)


class Contents(NamedTuple):
    """What is known of a segment beside its terms. A document is a place in `ids`."""

    ids: Ints
    languages: NDArray[np.str_]
    blocks: Positions
    """The position at which each short block of text starts, and lastly where all end."""
    offsets: Positions
    """The character of its field at which each block starts, where a snippet can count from."""

    def edges(self) -> Positions:
        """Return the position at which each field of each document starts, and where all end."""
        return self.blocks[self.offsets == 0]


class Inverted:
    """An index in memory."""

    def __init__(self, documents: Iterable[Document]) -> None:
        vocabulary = _Tokens()
        ids, languages, offsets = [], [], []
        for document in documents:
            ids.append(document.id)
            languages.append(analysis.analysed_as(document.language))
            for text in document.texts:
                for offset, tokens in _blocks(text):
                    offsets.append(offset)
                    vocabulary.add_block(tokens, languages[-1])
        forms, self._positions, starts = vocabulary.occurrences()

        names = sorted(vocabulary.forms)
        self._forms = [form for _, form in names]
        self._form_edges = forms.searchsorted(np.arange(len(names) + 1, dtype=np.uint32)).tolist()
        forms_per_term = Counter(term for term, _ in names)
        self._terms = {term: number for number, term in enumerate(forms_per_term)}
        self._first_forms = [0, *itertools.accumulate(forms_per_term.values())]
        numbers = np.arange(len(self._terms), dtype=np.uint32)
        terms = numbers.repeat(list(forms_per_term.values()))[forms]

        self.words = lexicon.word_list(
            zip(self._forms, np.diff(self._form_edges).tolist(), strict=True)
        )
        self.packed_compounds = lexicon.Compounds.pack(vocabulary.words)
        self.compounds = lexicon.Compounds(self.packed_compounds)
        self.contents = Contents(
            np.array(ids, np.int64), np.array(languages), starts, np.array([*offsets, 0], np.uint32)
        )
        self._postings, posting_terms = _count(terms, self._positions, self.contents.edges())
        self._first_postings = [*posting_terms.searchsorted(numbers).tolist(), len(posting_terms)]

    def __iter__(self) -> Iterator[tuple[str, int, bytes]]:
        """Yield the terms in order, each with its number of documents and its packed postings."""
        return ((term, *self._packed(number)) for term, number in self._terms.items())

    def postings(self, term: str) -> Postings | None:
        if term not in self._terms:
            return None
        documents, data = self._packed(self._terms[term])
        return Postings(lambda offset, length: data[offset : offset + length], 0, documents)

    def _packed(self, term: int) -> tuple[int, bytes]:
        first, last = self._first_forms[term : term + 2]
        edges = self._form_edges[first : last + 1]
        postings = self._postings[self._first_postings[term] : self._first_postings[term + 1]]
        counts = [str(end - start) for start, end in itertools.pairwise(edges)]
        listing = " ".join([*self._forms[first:last], *counts]).encode()
        header = len(listing).to_bytes(_HEADER_BYTES)
        positions = self._positions[edges[0] : edges[-1]]
        return len(postings), b"".join([postings.tobytes(), header, listing, positions.tobytes()])


class _Tokens:
    """Numbers each distinct token, which is a run of text between spaces, and analyses it once."""

    def __init__(self) -> None:
        next_token = itertools.count().__next__
        self._tokens: defaultdict[str, defaultdict[str, int]] = defaultdict(
            lambda: defaultdict(next_token)
        )
        self._text = array("I")
        self._block_edges = [0]
        self.forms: defaultdict[tuple[str, str], int] = defaultdict(itertools.count().__next__)
        """A number for each pair of a term and one of its forms."""
        self.words: dict[str, dict[str, list[int]]] = {}
        """Each language's words, each with the numbers of its forms."""

    def add_block(self, tokens: list[str], language: str) -> None:
        self._text.fromlist(list(map(self._tokens[language].__getitem__, tokens)))
        self._block_edges.append(len(self._text))

    def occurrences(self) -> tuple[Positions, Positions, Positions]:
        """Return every word's form and position, sorted, and the positions where blocks start.

        A form is given by its rank among the sorted `forms`.
        """
        lengths, firsts, counts, offsets, forms = self._analyse()
        ranks = np.zeros(len(self.forms), np.uint64)
        ranks[[self.forms[name] for name in sorted(self.forms)]] = np.arange(len(ranks))
        entries = ranks[forms] << 32 | offsets

        tokens = np.frombuffer(self._text, np.uint32)
        starts = np.zeros(len(tokens) + 1, np.uint32)
        lengths[tokens].cumsum(out=starts[1:])
        block_starts = starts[self._block_edges]
        counts = counts[tokens]
        keys = entries[_ranges(firsts[tokens], counts)]
        keys += starts[:-1].repeat(counts)
        keys.sort()
        return (keys >> 32).astype(np.uint32), keys.astype(np.uint32), block_starts

    def _analyse(self) -> tuple[Positions, ...]:
        """Describe each token by its number of words and the first and number of its entries, and
        each entry by its word's offset in the token and its form."""
        table = array("I", bytes(12 * sum(map(len, self._tokens.values()))))
        offsets, forms = array("I"), array("I")
        for language, tokens in self._tokens.items():
            known = self.words[language] = {}
            for token, number in tokens.items():
                length, words = _split(token)
                first = len(forms)
                for offset, word in words:
                    if word not in known:
                        known[word] = self._forms_of(word, language)
                    for form in known[word]:
                        offsets.append(offset)
                        forms.append(form)
                row = 3 * number
                table[row], table[row + 1], table[row + 2] = length, first, len(forms) - first
        columns = np.frombuffer(table, np.uint32).reshape(-1, 3).T.copy()
        return *columns, np.frombuffer(offsets, np.uint32), np.frombuffer(forms, np.uint32)

    def _forms_of(self, word: str, language: str) -> list[int]:
        plain = word.removeprefix(_JOINED)
        form = analysis.fold(plain) if plain == word else _JOINED
        return [self.forms[term, form] for term in analysis.terms(plain, language)]


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Cut a field at spaces, and yield each piece's offset and tokens."""
    start = 0
    while space := _SPACE.search(text, start + _BLOCK_CHARS):
        yield start, text[start : space.start()].split()
        start = space.start()
    yield start, [*text[start:].split(), _END]


def _split(token: str) -> tuple[int, list[tuple[int, str]]]:
    """Return the positions that a token takes, and its words by their offset."""
    if token.isascii() and (word := token.strip(_MARKS_AROUND)).isalnum():  # Most tokens.
        return 1, [(0, word)]
    words = list(enumerate(analysis.words(token)))
    length = len(words) + (token == _END)
    if length > 1:
        for offsets, joined in analysis.joined_words(token):
            words += [(offset, _JOINED + joined) for offset in offsets]
    return length, words


def _count(
    terms: Positions, positions: Positions, edges: Positions
) -> tuple[NDArray[np.void], Positions]:
    """Return a posting for each term in each of its documents, in order, and each one's term."""
    cells = np.arange(len(edges) - 1, dtype=np.uint32).repeat(np.diff(edges))
    keys = terms.astype(np.uint64) << 32
    keys += cells[positions]
    keys.sort()
    firsts = np.flatnonzero(starts_of_runs(keys))
    lengths = np.diff(firsts, append=len(keys))
    keys = keys[firsts]
    terms = (keys >> 32).astype(np.uint32)
    documents, fields = np.divmod(keys.astype(np.uint32), FIELDS)
    is_first = starts_of_runs(terms) | starts_of_runs(documents)
    counts = np.zeros((is_first.sum(), FIELDS), np.uint32)
    counts[is_first.cumsum() - 1, fields] = lengths
    postings = np.zeros(len(counts), POSTING)
    postings["document"] = documents[is_first]
    postings["counts"] = field_counts(counts).clip(max=255)  # BM25 has long levelled off by then.
    return postings, terms[is_first]


def _ranges(starts: Positions, lengths: Positions) -> Positions:
    """Return the numbers of several ranges, one after the other."""
    ends = lengths.cumsum(dtype=np.uint32)
    numbers = (starts + lengths - ends).repeat(lengths)  # What wraps below 0 here wraps back next.
    numbers += np.arange(len(numbers), dtype=np.uint32)
    return numbers


def starts_of_runs(values: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Mark each value that differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def intersection(first: NDArray[Number], second: NDArray[Number]) -> NDArray[Number]:
    fewer, more = sorted((first, second), key=len)
    if len(fewer) * _LOPSIDED < len(more):
        return fewer[more.take(more.searchsorted(fewer), mode="clip") == fewer]
    return np.asarray(np.intersect1d(fewer, more, assume_unique=True), fewer.dtype)


def union(arrays: list[NDArray[Number]]) -> NDArray[Number]:
    values = np.concatenate(arrays)
    values.sort()
    return values[starts_of_runs(values)]
