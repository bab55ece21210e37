"""Other search libraries, each used as its manual shows: a filter, genre counts, ten snippets."""

import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tantivy
from whoosh import analysis, fields, index, qparser, query, sorting

from genresift.benchmark.workload import PeerPage, Question


class PeerAnswer(NamedTuple):
    snippets: list[str]
    facets: dict[str, int]


class Whoosh:
    """With its own analyser, codec, parser and scoring. Genresift uses only its files and terms."""

    name = "stock Whoosh"

    def __init__(self, folder: Path, documents: Sequence[PeerPage]) -> None:
        schema = fields.Schema(
            title=fields.TEXT(analysis.StemmingAnalyzer(), stored=True),
            text=fields.TEXT(analysis.StemmingAnalyzer(), stored=True),
            genres=fields.KEYWORD(commas=True, vector=True),
        )
        with index.create_in(str(folder), schema).writer() as writer:
            for title, text, genres in documents:
                writer.add_document(title=title, text=text, genres=",".join(genres))
        self._searcher = index.open_dir(str(folder)).searcher()
        self._parser = qparser.MultifieldParser(["title", "text"], schema)

    def close(self) -> None:
        self._searcher.close()

    def search(self, question: Question) -> PeerAnswer:
        results = self._searcher.search(
            self._parser.parse(" ".join(question.words)),
            filter=query.Term("genres", question.genre),
            groupedby=sorting.FieldFacet("genres", allow_overlap=True, maptype=sorting.Count),
        )
        return PeerAnswer([hit.highlights("text") for hit in results], results.groups())


class Fts5:
    name = "SQLite FTS5"

    def __init__(self, folder: Path, documents: Sequence[PeerPage]) -> None:
        self._db = sqlite3.connect(folder / "fts5.sqlite")
        with self._db as db:
            db.execute("CREATE VIRTUAL TABLE pages USING fts5(title, text, tokenize=porter)")
            db.execute("CREATE TABLE genres (page INTEGER, genre TEXT, UNIQUE (page, genre))")
            for row, (title, text, genres) in enumerate(documents, 1):
                db.execute("INSERT INTO pages VALUES (?, ?)", [title, text])
                db.executemany("INSERT INTO genres VALUES (?, ?)", [(row, g) for g in genres])

    def close(self) -> None:
        self._db.close()

    def search(self, question: Question) -> PeerAnswer:
        words = " ".join(map(json.dumps, question.words))
        matches = "FROM pages(?) CROSS JOIN genres ON page = pages.rowid"
        hits = self._db.execute(
            f"SELECT snippet(pages, 1, '[', ']', '…', 32) {matches}"
            " WHERE genre = ? ORDER BY rank LIMIT 10",
            [words, question.genre],
        )
        facets = self._db.execute(f"SELECT genre, count(*) {matches} GROUP BY genre", [words])
        return PeerAnswer([snippet for (snippet,) in hits], dict(facets))


class Tantivy:
    name = "Tantivy"

    def __init__(self, folder: Path, documents: Sequence[PeerPage]) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("title", stored=True, tokenizer_name="en_stem")
        builder.add_text_field("text", stored=True, tokenizer_name="en_stem")
        builder.add_text_field("genres", fast=True, tokenizer_name="raw")
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema, str(folder))
        writer = self._index.writer(num_threads=1)
        for document in documents:
            writer.add_document(tantivy.Document(**document._asdict()))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def close(self) -> None:
        del self._index

    def search(self, question: Question) -> PeerAnswer:
        searcher = self._index.searcher()
        required = " ".join(f"+{word}" for word in question.words)
        words = self._index.parse_query(required, ["title", "text"])
        genre = tantivy.Query.term_query(self._schema, "genres", question.genre)
        both = tantivy.Query.boolean_query([(tantivy.Occur.Must, part) for part in (words, genre)])
        quoter = tantivy.SnippetGenerator.create(searcher, words, self._schema, "text")
        shown = [searcher.doc(address) for _, address in searcher.search(both, 10).hits]
        counts = searcher.aggregate(words, {"genres": {"terms": {"field": "genres", "size": 100}}})
        return PeerAnswer(
            [quoter.snippet_from_doc(document).to_html() for document in shown],
            {bucket["key"]: bucket["doc_count"] for bucket in counts["genres"]["buckets"]},
        )


PEERS: list[type[Whoosh | Fts5 | Tantivy]] = [Whoosh, Fts5, Tantivy]
