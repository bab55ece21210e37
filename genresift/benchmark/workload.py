"""The pages and queries that every engine is given, and large libraries made of them."""

import itertools
import json
import random
import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from genrebase.errors import RecordError, UserError
from genretagger.records import Record
from genretagger.tagger import Tagger
from index.engine.indexer import Indexer
from index.ingest.captures import Capture, Prepared
from index.ingest.writer import Writer
from index.library import Library
from index.readers.items import RecordItem
from index.readers.sources import read_source
from index.results import SavedPage
from index.store.copies import Texts
from index.store.database import Database

_PAGES_PER_TRANSACTION = 500
_WORD = re.compile(r"\b[a-z]{5,20}\b")


class PeerPage(NamedTuple):
    """A page as the peers get it: extracted and tagged already."""

    title: str
    text: str
    genres: list[str]


class Question(NamedTuple):
    words: list[str]
    genre: str

    def path(self) -> str:
        return "/search?" + urlencode({"q": " ".join(self.words), "genre": self.genre})


def having(field: str, sources: Iterable[Path | None], most: int | None = None) -> Iterator[Record]:
    """Read the records that have this field, as `add` would."""
    items = (item for source in sources if source for item in read_source(str(source)))
    records = (item.record for item in items if isinstance(item, RecordItem))
    return islice((record for record in records if getattr(record, field)), most)


def write_records(path: Path, records: Iterable[Record]) -> int:
    """Write JSON Lines, and return their number."""
    with path.open("w", encoding="utf-8") as file:
        return sum(bool(file.write(json.dumps(record.to_json()) + "\n")) for record in records)


def as_texts(pages: Iterable[Record], most: int) -> Iterator[Record]:
    """Yield the main text of each page that has one, as a crawl's data set holds it."""
    for record in islice(pages, most):
        with suppress(RecordError):
            if (page := record.parse()) and page.main_text.strip():
                yield Record(url=record.url, text=page.main_text)


def saved_pages(library: Library) -> list[SavedPage]:
    offsets = range(0, library.count(), 1000)
    hits = [hit for offset in offsets for hit in library.search(offset=offset, limit=1000).hits]
    return [page for hit in hits if (page := library.read(hit.key))]


def questions(pages: Sequence[PeerPage], count: int) -> list[Question]:
    """Ask for one to three words of a page, common ones as often as it uses them, in its genre."""
    rng = random.Random(0)
    usable = [page for page in pages if page.genres and len(_words(page)) >= 3]
    if not usable:
        raise UserError("No page has both a genre and English words to search for.")
    return [
        Question(rng.sample(_words(page), rng.randint(1, 3)), rng.choice(page.genres))
        for page in rng.choices(usable, k=count)
    ]


def hard_queries(pages: Sequence[PeerPage], count: int) -> dict[str, list[str]]:
    """Return queries of each kind that costs more than a few right words do."""
    rng = random.Random(1)
    usable = [words for page in pages if len(words := _words(page)) >= 3]
    kinds: dict[str, list[str]] = {"partial": [], "misspelt": [], "phrase": []}
    for _ in range(count):
        words, elsewhere = rng.choices(usable, k=2)
        own = rng.sample(words, min(len(words), 6))
        strangers = sorted(set(elsewhere), key=lambda word: (len(word), word))[-2:]
        kinds["partial"].append(" ".join(own[: rng.randint(3, 6)] + strangers))
        *others, longest = sorted(own, key=len)[-rng.randint(1, 3) :]
        kinds["misspelt"].append(" ".join([*others, _misspelt(longest, rng)]))
        running = re.findall("[a-z]+", rng.choice(pages).text[:5000].lower()) or words
        start = rng.randrange(len(running))
        kinds["phrase"].append(f'"{" ".join(running[start : start + rng.randint(2, 4)])}"')
    return kinds


def _misspelt(word: str, rng: random.Random) -> str:
    """Drop, add, change or swap a letter."""
    place, letter = rng.randrange(len(word) - 1), rng.choice(string.ascii_lowercase)
    head, this, following, tail = word[:place], word[place], word[place + 1], word[place + 2 :]
    slips = [following, letter + this + following, letter + following, following + this]
    return head + rng.choice(slips) + tail


def ten_results(pages: Sequence[PeerPage], rng: random.Random) -> list[Record]:
    """Return an engine's page of results, none of which is in the library."""
    return [
        Record(
            url=f"https://site{rng.getrandbits(20)}.example/{'-'.join(_words(page)[:6])}",
            title=page.title,
            snippet=page.text[:160],
        )
        for page in rng.choices(pages, k=10)
    ]


def _words(page: PeerPage) -> list[str]:
    return re.findall(r"\b[a-z]{3,20}\b", f"{page.title} {page.text[:5000]}".lower())


def enlarge(pages: Sequence[SavedPage], folder: Path, tagger: Tagger, size: int) -> None:
    """Store and index so many pages: these in a random order, again and again.

    Each round has its own addresses and its own endings on the rarest words, so that the
    vocabulary grows as a real library's does. The HTML is left out, as no search reads it.
    """
    stream = islice(_rounds(pages), size)
    with closing(Database(folder)) as database:
        while batch := list(islice(stream, _PAGES_PER_TRANSACTION)):
            with database.writing() as db:
                for capture, prepared in batch:
                    Writer(db, tagger, capture, prepared).write()
        Indexer(database).update()


def _rounds(pages: Sequence[SavedPage]) -> Iterator[tuple[Capture, Prepared]]:
    texts = [(it.title, it.main_text, "" if it.text == it.main_text else it.text) for it in pages]
    holders = Counter(word for its in texts for word in set(_WORD.findall(" ".join(its))))

    def cut_after_rarest(text: str) -> list[str]:
        ends = [word.end() for word in _WORD.finditer(text) if holders[word[0]] == 1]
        return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]

    rng, pieces = random.Random(0), [[*map(cut_after_rarest, its)] for its in texts]
    for number in itertools.count():
        ending = "".join(rng.choices(string.ascii_lowercase, k=2)) if number else ""
        for place in rng.sample(range(len(pages)), len(pages)):
            tagging = pages[place].tagging
            url = (tagging.url or f"https://example.org/{place}").replace(
                "://", f"://n{number}.", 1
            )
            capture = Capture.of(Record(url=url, text=url))
            its_texts = Texts(*map(ending.join, pieces[place]))
            yield capture, Prepared.of(capture, its_texts, tagging)
