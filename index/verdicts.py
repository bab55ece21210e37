"""The genres that the user should see.

A page's correction beats the answers on it, which beat its site's correction, which beats the
model and what own genres have learnt.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from genrebase.addresses import enclosing_sites, exact_key, near_key, url_key
from genrebase.errors import RecordError
from genretagger.genres import GenreList
from genretagger.own.genre import own_scores
from genretagger.own.profiles import load_background
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index.entries import SiteCorrection
from index.errors import DamagedPageError
from index.store import corrections, lookup, own_genres, pages, profiles, taggings
from index.store.pages import PageRow

Names = tuple[str, ...]


class TaggedPage(NamedTuple):
    """A stored page and its verdict. `by_this_model` is false while another model's stands in."""

    page: PageRow
    tagging: Tagging
    by_this_model: bool


class Ruling(NamedTuple):
    """What the user has said of a page: its genres, and then 1 or 0 for some own ones."""

    genres: Names | None
    answers: dict[str, float]

    def over(self, tagging: Tagging) -> Tagging:
        if self.genres is not None:
            tagging = tagging.corrected(self.genres)
        return tagging.with_scores(self.answers) if self.answers else tagging


def read(db: sqlite3.Connection, tagger: Tagger, ids: Sequence[int]) -> list[TaggedPage]:
    """Return stored pages with their verdicts, in the order of `ids`, without tagging any."""
    rows = pages.read(db, ids)
    by_models = taggings.read(db, tagger.model_id, rows)
    own = _own_scores(db, tagger, rows)
    said = rulings(db, tagger.genres, [(row.key, row.site) for row in rows])
    tagged = []
    for row, (model, tagging), scores, ruling in zip(rows, by_models, own, said, strict=True):
        if model != tagger.model_id:
            tagging = _in_terms_of(tagger.genres, tagging)
        if scores:
            tagging = tagging.with_scores(scores)
        tagged.append(TaggedPage(row, ruling.over(tagging), model == tagger.model_id))
    return tagged


def current(db: sqlite3.Connection, tagger: Tagger, page: PageRow) -> Tagging:
    """Return this model's verdict on one page, tagging it now if the model has not seen it."""
    [tagged] = read(db, tagger, [page.id])
    if not tagged.by_this_model and tagged.tagging.basis != "correction":
        with suppress(RecordError, DamagedPageError):
            [ruling] = rulings(db, tagger.genres, [(page.key, page.site)])
            return ruling.over(tagger.tag(pages.read_record(db, page)))
    return tagged.tagging


def correction_key(db: sqlite3.Connection, url: str) -> str:
    """Return the key under which an address has its correction, or would have one.

    The addresses of a stored page share its correction, and those of a family that is not stored
    share theirs.
    """
    key = exact_key(url)
    if corrections.get(db, "page", key) is not None:
        return key
    if page := lookup.locate(db, key):
        return page.key
    return next(iter(corrections.loose_in(db, near_key(key))), None) or url_key(key)


def rulings(
    db: sqlite3.Connection, genres: GenreList, places: Sequence[tuple[str, str | None]]
) -> list[Ruling]:
    """Return what the user has said, if anything, of each (key, site).

    A correction that names only genres which this model lacks lies dormant.
    """
    targets = {key for key, _ in places}
    for site in {site for _, site in places if site}:
        targets.update(site.split(".", depth)[-1] for depth in range(site.count(".") + 1))
    found: dict[tuple[str, str], Names] = {}
    for kind, target, names in corrections.among(db, targets):
        known = tuple(dict.fromkeys(filter(None, map(genres.find, names))))
        if known or not names:
            found[kind, target] = known
    any_site = any(kind == "site" for kind, _ in found)
    answered = own_genres.answers_on(db, (key for key, _ in places)) if genres.own else {}

    def ruling(key: str, site: str | None) -> Ruling:
        if ("page", key) in found:
            return Ruling(found["page", key], {})
        sites = [("site", wider) for wider in enclosing_sites(site)] if site and any_site else []
        answers = answered.get(key, {})
        return Ruling(
            next((found[wider] for wider in sites if wider in found), None),
            {name: float(answers[name]) for name in answers if name in genres.names},
        )

    if not (found or answered):
        return [Ruling(None, {})] * len(places)
    return [ruling(key, site) for key, site in places]


def site_correction(db: sqlite3.Connection, site: str) -> SiteCorrection | None:
    """Return the correction of this site, or of the nearest that it is part of."""
    for wider in enclosing_sites(site):
        if (genres := corrections.get(db, "site", wider)) is not None:
            return SiteCorrection(wider, genres)
    return None


def _own_scores(
    db: sqlite3.Connection, tagger: Tagger, rows: Sequence[PageRow]
) -> list[dict[str, float]]:
    """A page that has not been read for own genres has none of them yet."""
    if not tagger.own:
        return [{}] * len(rows)
    found = {}
    if any(each.classifier for each in tagger.own):
        found = profiles.read(db, load_background().version, (row.copy for row in rows))
    return own_scores(tagger.own, [found.get(row.copy, b"") for row in rows])


def _in_terms_of(genres: GenreList, tagging: Tagging) -> Tagging:
    return replace(
        tagging,
        genres=[name for name in tagging.genres if name in genres.names],
        scores={name: tagging.scores.get(name, 0.0) for name in genres.names},
    )
