"""Genres for whole data sets: tables in, the same tables with more columns out.

`pagefiles` reads the rows. `batches` tags them, `runs` counts and filters them, and they are
printed (`reports`), or written to one file (`outputs`) or to a file for each input (`shards`).
"""
