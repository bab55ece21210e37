"""What adding an entry does to the store.

A record touches only the page at its own address. No copy is ever replaced: one of them is shown.
"""

import sqlite3
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from genrebase.addresses import exact_key
from genrebase.dates import iso_date
from genretagger.corrections import Answer, Correction, PageCorrection, split
from genretagger.genres import GenreList, own_genre
from genretagger.own.genre import proper_name
from genretagger.tagger import Tagger
from index import blocklists, lenses, taggings
from index.entries import (
    Added,
    Blocklist,
    BlockRule,
    Fact,
    Forgotten,
    GenreEntry,
    Lens,
    Outcome,
    PageFacts,
)
from index.errors import DamagedPageError, ForgottenError
from index.ingest import details
from index.ingest.captures import Capture, Prepared, prepare
from index.store import copies, corrections, own_genres, pages
from index.store.copies import Copy
from index.store.pages import PageRow

# A date without its time zone can be up to a day ahead of ours.
_CLOCK_MARGIN = timedelta(days=1)


def needs_preparing(db: sqlite3.Connection, capture: Capture) -> bool:
    """Say whether a record brings anything new to parse and tag."""
    if (page := pages.find(db, capture.key)) is None:
        return True
    known = (copy.digest for copy in copies.of_page(db, page.id))
    return capture.record.has_content and capture.digest not in known


def write_fact(db: sqlite3.Connection, of_model: GenreList, fact: Fact) -> Added:
    """Write a line of an import that holds no content."""
    match fact:
        case Correction():
            return write_correction(db, of_model, fact)
        case Answer():
            return _added([_write_answer(db, fact)])
        case PageFacts():
            return Added(_write_page_facts(db, fact))
        case Forgotten():
            return Added("added" if pages.add_forgotten(db, [fact.hash]) else "unchanged")
        case GenreEntry():
            return Added(_write_genre(db, fact))
        case Lens():
            return Added(lenses.put_as_typed(db, own_genres.beside(db, of_model), fact))
        case BlockRule() | Blocklist():
            return Added(blocklists.put_entry(db, fact))


def write_correction(
    db: sqlite3.Connection, of_model: GenreList, correction: Correction, *, is_live: bool = False
) -> Added:
    """Store a correction whole, with any genres that the library lacks. Own ones become a yes."""
    known = own_genres.beside(db, of_model)
    address = corrections.address_of(correction.kind, correction.address)
    correction = replace(correction, address=address, genres=known.tidy(correction.genres))
    judgements = split(correction, [genre.name for genre in known.own])
    return _added([corrections.put(db, each, is_live=is_live) for each in judgements])


def _added(outcomes: list[Outcome | None]) -> Added:
    changed = (outcome for outcome in outcomes if outcome and outcome != "unchanged")
    return Added(next(changed, "unchanged"), is_outdated=None in outcomes)


def _write_answer(db: sqlite3.Connection, answer: Answer) -> Outcome | None:
    address = corrections.address_of(answer.kind, answer.address)
    if answer.kind == "page" and pages.is_forgotten(db, address):
        raise ForgottenError
    genre = own_genres.require(db, answer.genre).name
    return corrections.put(db, replace(answer, address=address, genre=genre))


def _write_genre(db: sqlite3.Connection, entry: GenreEntry) -> Outcome:
    """Store a genre even if the model now has one of its name. One that exists stays as it is."""
    if own_genres.find(db, name := proper_name(entry.name)):
        return "unchanged"
    own_genres.put(db, own_genre(name, learns=entry.learns))
    return "added"


def _write_page_facts(db: sqlite3.Connection, facts: PageFacts) -> Outcome:
    if pages.is_forgotten(db, exact_key(facts.key)):
        raise ForgottenError
    page = pages.require(db, facts.key)
    changes = [pages.add_former_keys(db, page.id, map(exact_key, facts.aliases))]
    if dismissed := set(facts.dismissed) - pages.dismissed(db, page.id):
        pages.dismiss(db, page.id, dismissed)
    if died := facts.dead and not page.dead:
        pages.set_dead(db, page.id, True)
    # In format 2, a page's correction had the last word, and has been read before these.
    correction = corrections.get(db, "page", page.key)
    is_overruled = correction is not None and not correction.date
    for name in (*facts.yes, *facts.no):
        if not corrections.get(db, "page", page.key, genre := own_genres.require(db, name).name):
            belongs = name in facts.yes and not is_overruled
            changes.append(bool(corrections.put(db, Answer("page", page.key, genre, belongs))))
    return "updated" if any(changes) or dismissed or died else "unchanged"


class Writer:
    """The writing of one record. It prepares the record itself if that turns out to be needed."""

    def __init__(
        self, db: sqlite3.Connection, tagger: Tagger, capture: Capture, prepared: Prepared | None
    ) -> None:
        self._db = db
        self._tagger = tagger
        self._capture = capture
        self._ready = prepared
        self._now = datetime.now(UTC)
        self._kept_aside = False

    def write(self, *, is_live: bool = False) -> Added:
        """`is_live` says that the user saves it this moment, so what has no date is the newest."""
        db, capture = self._db, self._capture
        record = capture.record
        outcome: Outcome
        if (before := pages.find(db, capture.key)) is None:
            if pages.is_forgotten(db, capture.key):
                raise ForgottenError
            page, outcome = self._create(), "added"
        else:
            if record.has_content:
                page = self._add_copy(before, is_live and record.captured is None)
            else:
                page = self._add_bookmark(before)
            if not capture.is_other_copy:
                page = details.absorb(db, page, details.of_record(record))
            outcome = "unchanged" if page.id == before.id else "updated"
        corrected = Added("unchanged")
        if record.correction is not None:
            correction = PageCorrection(page.key, record.correction, record.corrected or "")
            is_new = is_live and record.corrected is None
            corrected = write_correction(db, self._tagger.genres, correction, is_live=is_new)
        if outcome == "unchanged" and corrected.outcome != "unchanged":
            outcome = "updated"
        [tagged] = taggings.read(db, self._tagger, [page.id])
        return Added(outcome, tagged.tagging, self._kept_aside, page.key, corrected.is_outdated)

    def show(self, page: PageRow, copy_id: int) -> PageRow:
        """Make this record, which is stored as `copy_id`, the one that its page shows."""
        page = pages.update(self._db, page, self._shown(copy_id))
        pages.clear_taggings(self._db, page.id)
        self._put_tagging(page.id)
        return page

    def refresh(self, page: PageRow, *, anew: bool) -> None:
        """Derive the shown copy's text, language and tags again. `anew` also re-indexes it."""
        db, prepared = self._db, self._prepared()
        copy = copies.shown(db, page.id)
        stored = copies.packed_text(db, copy.id), copy.is_placeholder
        if stored != (prepared.text, prepared.is_placeholder):
            copies.erase(db, page.id, copy)
            copy = self._store_copy(page.id, copy.captured)
        if anew:
            pages.clear_taggings(db, page.id)
        if anew or (copy.id, prepared.tagging.language) != (page.copy, page.language):
            page = pages.update(db, page, self._shown(copy.id))
        self._put_tagging(page.id)

    def _create(self) -> PageRow:
        db, record, now = self._db, self._capture.record, iso_date(self._now)
        copy = self._new_copy((record.captured or now) if record.has_content else "")
        shown, first = self._shown(copy.id), details.first(record, now)
        page_id = pages.add(db, self._capture.key, record.url, shown, first)
        copies.add(db, page_id, copy)
        self._put_tagging(page_id)
        return pages.read(db, [page_id])[0]

    def _add_copy(self, page: PageRow, is_live: bool) -> PageRow:
        db, capture = self._db, self._capture
        captured = capture.record.captured or iso_date(self._now)
        if not page.has_copy:
            return self._replace_bookmark(page, captured)
        stored = copies.of_page(db, page.id)
        best = max(stored, key=self._rank)
        copy = next((each for each in stored if each.digest == capture.digest), None)
        if copy is None:
            copy = self._store_copy(page.id, captured)
            page, self._kept_aside = pages.update(db, page), True
        elif capture.record.captured and self._believed(captured) > self._believed(copy.captured):
            copies.set_date(db, copy.id, captured)
        elif is_live:
            copies.set_date(db, copy.id, max(captured, copy.captured, key=self._believed))
        else:
            return page
        if capture.is_other_copy:
            return page
        if page.dead and self._believed(captured) >= self._believed(best.captured):
            pages.set_dead(db, page.id, False)
        copy = copy._replace(captured=captured)
        if copy.id == page.copy or not self._takes_over(page, copy, best, is_live):
            return page
        self._kept_aside = False
        return self.show(page, copy.id)

    def _takes_over(self, page: PageRow, copy: Copy, best: Copy, is_live: bool) -> bool:
        """Say whether a copy that has just come should be shown, given the best that was stored."""
        is_doubtful = copy.is_redirected and not best.is_placeholder
        # An address that has always led to another path may well go on doing so.
        if is_doubtful and not (
            page.redirect and page.redirect == self._prepared().provenance.redirect
        ):
            return False
        if is_live:
            return best.is_placeholder or not copy.is_placeholder
        # When the best one is not shown, the user has put it aside.
        return copy.id != best.id and self._rank(copy) >= self._rank(best)

    def _rank(self, copy: Copy) -> tuple[bool, bool, str]:
        return not copy.is_placeholder, not copy.is_redirected, self._believed(copy.captured)

    def _believed(self, captured: str) -> str:
        """A date in the future is wrong, and counts as the oldest."""
        return captured if captured <= iso_date(self._now + _CLOCK_MARGIN) else ""

    def _add_bookmark(self, page: PageRow) -> PageRow:
        """A bookmark fills in or updates another bookmark, and leaves a copy alone."""
        db, record = self._db, self._capture.record
        if page.has_copy:
            return details.absorb(db, page, details.of_bookmark(None, record.snippet))
        stored = pages.read_record(db, page)
        # A title that is the user's own is kept among the details, where the first one stays.
        titles = (stored.title, record.title) if record.user_title else (record.title, stored.title)
        merged = replace(
            stored,
            id=stored.id if record.id is None else record.id,
            title=titles[0] or titles[1],
            snippet=record.snippet or stored.snippet,
        )
        if merged == stored:
            return page
        if merged.snippet != stored.snippet:
            page = details.absorb(db, page, details.of_bookmark(None, stored.snippet))
        writer = Writer(db, self._tagger, Capture.of(merged), None)
        copies.erase(db, page.id, copies.shown(db, page.id))
        return writer.show(page, writer._store_copy(page.id, "").id)

    def _replace_bookmark(self, page: PageRow, captured: str) -> PageRow:
        """The bookmark's title and snippet may be the user's words, so they join the details."""
        db, bookmark = self._db, copies.shown(self._db, page.id)
        page = self.show(page, self._store_copy(page.id, captured).id)
        with suppress(DamagedPageError):
            words = copies.read_record(db, bookmark.id)
            is_same = " ".join((words.title or "").split()) == self._prepared().title
            title = None if is_same else words.title
            page = details.absorb(db, page, details.of_bookmark(title, words.snippet))
        copies.erase(db, page.id, bookmark)
        pages.set_dead(db, page.id, False)
        return page

    def _store_copy(self, page_id: int, captured: str) -> Copy:
        copies.add(self._db, page_id, copy := self._new_copy(captured))
        return copy

    def _new_copy(self, captured: str) -> Copy:
        prepared = self._prepared()
        return Copy(
            id=copies.add_contents(self._db, prepared.text, prepared.record),
            digest=self._capture.digest,
            captured=captured,
            is_placeholder=prepared.is_placeholder,
            is_redirected=prepared.provenance.is_redirected,
            characters=prepared.characters,
        )

    def _shown(self, copy_id: int) -> pages.Shown:
        record, prepared = self._capture.record, self._prepared()
        _, redirect, fingerprint = prepared.provenance
        language = prepared.tagging.language
        return pages.Shown(copy_id, record.has_content, record.id, language, redirect, fingerprint)

    def _put_tagging(self, page_id: int) -> None:
        pages.put_tagging(self._db, page_id, self._tagger.model_id, self._prepared().tagging)

    def _prepared(self) -> Prepared:
        self._ready = self._ready or prepare(self._tagger, self._capture)
        return self._ready
