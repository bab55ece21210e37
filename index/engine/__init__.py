"""The full-text index.

`indexer.Indexer` writes it and `fulltext.FullText` reads it; `analysis` makes the terms. Whoosh
keeps each segment's term dictionary and files, behind `segment`, which no other package imports.
The postings' layout, the analysis, and all matching and scoring are ours.
"""
