"""The genres that the user sees: the model's and the learnt ones, overruled by their judgements."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from genrebase.addresses import exact_key, near_key, site_of, site_scope
from genrebase.errors import RecordError
from genretagger.corrections import Judgement, Judgements, Kind, in_force
from genretagger.evidence import ELLIPSIS
from genretagger.genres import GenreList
from genretagger.own.genre import own_scores
from genretagger.own.profiles import load_background
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index import blocklists
from index.errors import DamagedPageError
from index.store import corrections, own_genres, pages
from index.store.database import Database
from index.store.pages import PageRow

_PAGES_AT_ONCE = 500


class TaggedPage(NamedTuple):
    """A stored page and its genres. `by_this_model` is false while another model's stand in."""

    page: PageRow
    tagging: Tagging
    by_this_model: bool


def read(db: sqlite3.Connection, tagger: Tagger, ids: Sequence[int]) -> list[TaggedPage]:
    """Return stored pages with their genres, in the order of `ids`, without tagging any."""
    rows = pages.read(db, ids)
    judgements = _around(db, tagger.genres, rows)
    return [
        TaggedPage(page, judgements.apply(tagging, page.key, page.key, page.site), by_this_model)
        for page, tagging, by_this_model in _stored(db, tagger, rows)
    ]


def batches(db: sqlite3.Connection, tagger: Tagger, ids: list[int]) -> Iterator[list[TaggedPage]]:
    """Read any number of pages in little memory."""
    for start in range(0, len(ids), _PAGES_AT_ONCE):
        yield read(db, tagger, ids[start : start + _PAGES_AT_ONCE])


def current(db: sqlite3.Connection, tagger: Tagger, page: PageRow) -> Tagging:
    """Return one page's genres by this model, tagging it now if the model has not seen it."""
    tagging = _by_this_model(db, tagger, page)
    return _around(db, tagger.genres, [page]).apply(tagging, page.key, page.key, page.site)


def annotate(
    database: Database, tagger: Tagger, records: Sequence[Record]
) -> list[Tagging | RecordError]:
    """Tag another engine's results with what the library knows of their pages, or of near ones."""
    urls = [record.url or "" for record in records]
    # An address that an engine has cut short names a site, but no page.
    keys = ["" if url.endswith(ELLIPSIS) else exact_key(url) for url in urls]
    sites = list(map(site_of, urls))
    with database.reading() as db:
        saved = [pages.closest(db, key) for key in keys]
        near_keys = [*map(near_key, keys), *(page.near for page in saved if page)]
        judgements = Judgements(corrections.around(db, near_keys, sites), tagger.genres)
        # A record that brings its own content is newer than any stored copy.
        known = {
            number: _by_this_model(db, tagger, page)
            for number, page in enumerate(saved)
            if page and page.has_copy and not records[number].has_content
        }
    fresh = iter(tagger.tag_all([each for n, each in enumerate(records) if n not in known]))
    answers = []
    for n, (record, page) in enumerate(zip(records, saved, strict=True)):
        answer = replace(known[n], id=record.id, url=record.url) if n in known else next(fresh)
        if isinstance(answer, Tagging):
            answer = judgements.apply(answer, keys[n], page.key if page else None, sites[n])
        answers.append(answer)
    with database.reading() as db:
        return blocklists.mark(db, answers, saved)


def judgements_on(
    db: sqlite3.Connection, of_model: GenreList, kind: Kind, url: str
) -> list[Judgement]:
    """Return the judgements in force for a page, or those for a site or a path on it."""
    genres = own_genres.beside(db, of_model)
    if kind == "site":
        scope = site_scope(url)
        judgements = Judgements(corrections.around(db, [], [scope.site]), genres)
        return in_force(judgements.of_site(f"https://{scope}", scope.site))
    page = pages.closest(db, key := exact_key(url))
    near_keys = [near_key(key), *([page.near] if page else [])]
    judgements = Judgements(corrections.around(db, near_keys, []), genres)
    return in_force(judgements.of_page(key, page.key if page else None))


def _around(db: sqlite3.Connection, genres: GenreList, rows: Sequence[PageRow]) -> Judgements:
    found = corrections.around(db, (page.near for page in rows), (page.site for page in rows))
    return Judgements(found, genres)


def _by_this_model(db: sqlite3.Connection, tagger: Tagger, page: PageRow) -> Tagging:
    [stored] = _stored(db, tagger, [page])
    if not stored.by_this_model:
        with suppress(RecordError, DamagedPageError):
            return tagger.tag(pages.read_record(db, page))
    return stored.tagging


def _stored(db: sqlite3.Connection, tagger: Tagger, rows: Sequence[PageRow]) -> list[TaggedPage]:
    """Return the stored tags, with the scores of own genres for the pages that have a profile."""
    names, profiles = tagger.genres.names, {}
    if any(each.classifier for each in tagger.own):
        profiles = own_genres.profiles(db, load_background().version, (row.copy for row in rows))
    own = tagger.own and own_scores(tagger.own, [profiles.get(row.copy, b"") for row in rows])
    tagged = []
    for n, (model, tagging) in enumerate(pages.read_taggings(db, tagger.model_id, rows)):
        if model != tagger.model_id:
            genres = [name for name in tagging.genres if name in names]
            scores = {name: tagging.scores.get(name, 0.0) for name in names}
            tagging = replace(tagging, genres=genres, scores=scores)
        if own and own[n]:
            tagging = tagging.with_scores(own[n])
        tagged.append(TaggedPage(rows[n], tagging, model == tagger.model_id))
    return tagged
