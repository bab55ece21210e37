"""Small pages, and ways to look at a library from outside."""

import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from whoosh.index import open_dir

from genretagger.genres import GenreList
from genretagger.records import Record
from index.entries import Added


def page(name, text, genres=None, *, title=None):
    """A plain page. Its genres are a correction, so that no test depends on the model's view."""
    url = name if "://" in name else f"https://example.com/{name}"
    correction = None if genres is None else tuple(genres.split())
    return Record(url=url, text=text, title=title, correction=correction)


def numbered(count, start=0):
    return [
        page(f"p{n}", f"Notes on the harbour, entry e{n}.") for n in range(start, start + count)
    ]


def fill(library, entries, **options):
    answers = list(library.add_many(entries, **options))
    assert all(isinstance(answer, Added) for answer in answers), answers
    return [answer.outcome for answer in answers]


def undated(entries):
    """The entries without the dates that the library gave them."""
    dates = dict.fromkeys(["saved", "captured", "corrected"])
    return [replace(each, **dates) if isinstance(each, Record) else each for each in entries]


def found(library, query="", **options):
    """The last parts of the hits' addresses, in order."""
    hits = library.search(query, **{"limit": 1000} | options).hits
    return [hit.key.rpartition("/")[2] for hit in hits]


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "library.sqlite")) as db, db:
        return db.execute(statement).fetchall()


def segments(folder):
    return sorted((folder / "index").iterdir())


def assert_index_agrees_with_store(folder):
    """Whoosh, opened by itself, has each stored page exactly once, and there is no litter."""
    stored = [page_id for (page_id,) in sql(folder, "SELECT id FROM pages ORDER BY id")]
    indexed = []
    for segment in segments(folder):
        with open_dir(str(segment)).reader() as reader:
            indexed += [fields["page"] for fields in reader.all_stored_fields()]
    assert sorted(page_id for page_id in indexed if page_id in set(stored)) == stored
    assert sql(folder, "SELECT name FROM segments ORDER BY name") == [
        (segment.name,) for segment in segments(folder)
    ]
    assert sql(folder, "PRAGMA integrity_check") == [("ok",)]


def bytes_on_disk(folder):
    contents = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # A segment may be under construction.
                contents.append(Path(parent, name).read_bytes())
    return b"".join(contents)


class LengthTagger:
    """Another model, with other genres: it tells long pages from short ones."""

    model_id = "by-length"
    genres = GenreList(["long", "short", "poems"])
    own = ()

    def __init__(self, tagger):
        self._tagger = tagger
        self.calls = 0

    def tag(self, record, page=None):
        self.calls += 1
        genre = "long" if len(record.text or "") > 100 else "short"
        scores = {name: float(name == genre) for name in self.genres.names}
        return replace(self._tagger.tag(record, page), genres=[genre], scores=scores)

    def tag_all(self, records, pages=None):
        return list(map(self.tag, records))
