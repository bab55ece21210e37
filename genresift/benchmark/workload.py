"""The pages and queries that every engine is given, and large libraries made of them."""

import html
import itertools
import json
import random
import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from genrebase.errors import RecordError
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index import taggings
from index.engine.indexer import Indexer
from index.ingest.captures import Capture, Prepared
from index.ingest.writer import Writer
from index.library import Library
from index.readers.items import RecordItem
from index.readers.sources import read_source
from index.store import copies
from index.store import pages as stored
from index.store.database import Database

_PASSAGES_PER_PAGE = 4
_PASSAGE_WORDS = 60
_PAGES_PER_SITE = 10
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


def read_records(path: Path) -> Iterator[Record]:
    with path.open(encoding="utf-8") as file:
        yield from (Record.from_json(json.loads(line)) for line in file)


def as_texts(path: Path, most: int) -> Iterator[Record]:
    """Yield the main text of each page that has one, as a crawl's data set holds it."""
    for record in islice(read_records(path), most):
        with suppress(RecordError):
            if (page := record.parse()) and page.main_text.strip():
                yield Record(url=record.url, text=page.main_text)


def documents(folder: Path, tagger: Tagger, most: int | None = None) -> list[PeerPage]:
    """Return a library's pages, the newest first."""
    with Library(folder, tagger) as library:
        offsets = range(0, min(most or library.count(), library.count()), 1000)
        hits = [hit for offset in offsets for hit in library.search(offset=offset, limit=1000).hits]
        pages = filter(None, (library.read(hit.key) for hit in hits[:most]))
        return [PeerPage(page.title, page.text, page.tagging.genres) for page in pages]


def questions(pages: Sequence[PeerPage], count: int) -> list[Question]:
    """Ask for one to three words of a page, common ones as often as it uses them, in its genre."""
    rng = random.Random(0)
    usable = [page for page in pages if page.genres and len(_words(page)) >= 3]
    return [
        Question(rng.sample(_words(page), rng.randint(1, 3)), rng.choice(page.genres))
        for page in (rng.choices(usable, k=count) if usable else [])
    ]


def hard_queries(pages: Sequence[PeerPage], count: int) -> dict[str, list[str]]:
    """Return queries of each kind that costs more than a few right words do."""
    rng = random.Random(1)
    usable = [words for page in pages if len(words := _words(page)) >= 6]
    kinds: dict[str, list[str]] = {"partial": [], "misspelt": [], "phrase": []}
    for _ in range(count if usable else 0):
        words, elsewhere = rng.choices(usable, k=2)
        strangers = sorted(set(elsewhere), key=lambda word: (len(word), word))[-2:]
        kinds["partial"].append(" ".join(rng.sample(words, rng.randint(3, 6)) + strangers))
        *others, longest = sorted(rng.sample(words, 6), key=len)[-rng.randint(1, 3) :]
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


def recombined(pages: Iterable[Record], numbers: range) -> Iterator[Record]:
    """Make short pages, each of one page's title and passages from several others."""
    parsed = [page for record in pages if (page := record.parse())]
    texts = [page.main_text.split() for page in parsed]
    for number in numbers:
        rng = random.Random(number)
        parts = [f"<title>{html.escape(rng.choice(parsed).title)}</title>"]
        for words in rng.choices(texts, k=_PASSAGES_PER_PAGE):
            start = rng.randrange(max(len(words) - _PASSAGE_WORDS, 1))
            parts.append(f"<p>{html.escape(' '.join(words[start : start + _PASSAGE_WORDS]))}</p>")
        yield Record(url=address(number), html="".join(parts))


def address(number: int) -> str:
    """Return the address of the recombined page with this number."""
    return f"https://site{number // _PAGES_PER_SITE}.example/{number}"


def _words(page: PeerPage) -> list[str]:
    return re.findall(r"\b[a-z]{3,20}\b", f"{page.title} {page.text[:5000]}".lower())


class _Original(NamedTuple):
    """A page's texts are cut after each word that no other page has."""

    url: str
    pieces: list[list[str]]
    tagging: Tagging


def enlarge(source: Path, target: Path, tagger: Tagger, size: int) -> None:
    """Store and index so many pages: those of `source` in a random order, again and again.

    Each round has its own addresses and its own endings on the rarest words, so that the
    vocabulary grows as a real library's does. The HTML is left out, as no search reads it.
    """
    originals = _originals(source, tagger)
    stream = islice(_rounds(originals), size)
    database = Database(target)
    try:
        while batch := list(islice(stream, _PAGES_PER_TRANSACTION)):
            with database.writing() as db:
                for capture, prepared in batch:
                    Writer(db, tagger, capture, prepared).write()
        Indexer(database).update()
    finally:
        database.close()


def _originals(folder: Path, tagger: Tagger) -> list[_Original]:
    database = Database(folder)
    try:
        with database.reading() as db:
            tagged = taggings.read(db, tagger, stored.ids(db))
            texts = [stored.read_text(db, each.page.id) for each in tagged]
    finally:
        database.close()
    holders = Counter(word for page in texts for word in set(_WORD.findall(" ".join(page))))

    def cut(text: str) -> list[str]:
        ends = [word.end() for word in _WORD.finditer(text) if holders[word[0]] == 1]
        return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]

    return [
        _Original(
            each.page.url or f"https://example.org/{each.page.id}", [*map(cut, its)], each.tagging
        )
        for each, its in zip(tagged, texts, strict=True)
    ]


def _rounds(originals: list[_Original]) -> Iterator[tuple[Capture, Prepared]]:
    rng = random.Random(0)
    for number in itertools.count():
        ending = "".join(rng.choices(string.ascii_lowercase, k=2)) if number else ""
        for url, pieces, tagging in rng.sample(originals, len(originals)):
            texts = copies.Texts(*map(ending.join, pieces))
            record = Record(url=url.replace("://", f"://n{number}.", 1), text=f"{number} {url}")
            capture = Capture.of(record)
            yield capture, Prepared.of(capture, texts, tagging)
