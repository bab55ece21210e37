"""What adding a record does to the store. No copy is ever replaced: one of them is shown."""

import sqlite3
from dataclasses import replace
from datetime import UTC, datetime

from genrebase.addresses import exact_key, near_key
from genrebase.dates import iso_date
from genretagger.records import Record
from genretagger.tagger import Tagger
from index import lenses, verdicts
from index.entries import Fact, Forgotten, GenreEntry, Lens, PageCorrection, PageFacts
from index.errors import ForgottenError
from index.ingest import correcting, details, placing, twins
from index.ingest.preparing import Keyed, Prepared, keyed, prepare
from index.own import defining
from index.results import Added, Outcome
from index.store import copies, lookup, own_genres, pages, taggings
from index.store.copies import Copy
from index.store.database import Database
from index.store.pages import PageRow


def add(database: Database, tagger: Tagger, record: Record) -> Added:
    """Store one page that the user saves now, even if it was forgotten. Or raise, storing none."""
    incoming = keyed(record)
    with database.reading() as db:
        own_genres.beside(db, tagger.genres).resolve(record.correction or ())
        is_due = placing.needs_preparing(db, incoming)
    prepared = prepare(tagger, incoming) if is_due else None
    with database.writing() as db:
        lookup.unforget(db, incoming.family)
        return Writer(db, tagger, incoming, prepared).write(is_live=record.captured is None)


def write(
    db: sqlite3.Connection,
    tagger: Tagger,
    entry: Keyed | Fact,
    prepared: Prepared | None,
) -> Added:
    """Write any entry of an import."""
    match entry:
        case Keyed():
            return Writer(db, tagger, entry, prepared).write()
        case Forgotten():
            return Added("added" if lookup.forget(db, [entry.hash]) else "unchanged", None)
        case PageFacts():
            return Added(_write_facts(db, entry), None)
        case GenreEntry():
            return Added(defining.put_entry(db, entry), None)
        case Lens():
            return Added(lenses.put_as_typed(db, own_genres.beside(db, tagger.genres), entry), None)
    return Added(correcting.put_as_typed(db, tagger.genres, entry), None)


def _write_facts(db: sqlite3.Connection, facts: PageFacts) -> Outcome:
    key = exact_key(facts.key)
    if lookup.locate(db, key) is None and lookup.is_forgotten(db, near_key(key)):
        raise ForgottenError
    page = lookup.require(db, key)
    changes = [lookup.add_alias(db, page, exact_key(alias)) for alias in facts.aliases]
    if dismissed := set(facts.dismissed) - pages.dismissed(db, page.id):
        pages.dismiss(db, page.id, dismissed)
    if died := facts.dead and not page.dead:
        pages.set_dead(db, page.id, True)
    changes.append(defining.put_answers(db, page, facts))
    return "updated" if any(changes) or dismissed or died else "unchanged"


class Writer:
    """The writing of one record. It prepares the record itself if that turns out to be needed."""

    def __init__(
        self, db: sqlite3.Connection, tagger: Tagger, incoming: Keyed, prepared: Prepared | None
    ) -> None:
        self._db = db
        self._tagger = tagger
        self._incoming = incoming
        self._ready = prepared
        self._now = iso_date(datetime.now(UTC))
        self._kept_aside = False

    def write(self, *, is_live: bool = False) -> Added:
        """`is_live` says that the record was captured this moment, so no stored copy is newer."""
        db, incoming = self._db, self._incoming
        record = incoming.record
        outcome: Outcome
        if (before := placing.owner(db, incoming)) is None:
            if lookup.is_forgotten(db, incoming.family):
                raise ForgottenError
            page = twins.unite(db, self._create())
            outcome = "added" if page.key == incoming.key else "updated"
        else:
            page = (
                self._add_copy(before, is_live)
                if record.has_content
                else self._add_bookmark(before)
            )
            if not incoming.is_other_copy:
                page = details.absorb(db, page, details.of_record(record))
            outcome = "updated" if page.id != before.id or self._kept_aside else "unchanged"
        if record.correction is not None:
            correction = PageCorrection(page.key, record.correction)
            if correcting.put_as_typed(db, self._tagger.genres, correction) != "unchanged":
                outcome = "added" if outcome == "added" else "updated"
        [tagged] = verdicts.read(db, self._tagger, [page.id])
        return Added(outcome, tagged.tagging, self._kept_aside, page.key)

    def show(self, page: PageRow, copy_id: int) -> PageRow:
        """Make this record, which is stored as `copy_id`, the one that its page shows."""
        page = pages.update(self._db, page, self._prepared().shown(self._incoming, copy_id))
        taggings.clear(self._db, page.id)
        self._describe(page)
        return page

    def refresh(self, page: PageRow, *, anew: bool) -> PageRow:
        """Derive the shown copy's text, language and tags again. `anew` also re-indexes it."""
        db, prepared = self._db, self._prepared()
        copy = copies.shown(db, page.id)
        if (copies.packed_text(db, copy.id), copy.hollow) != (prepared.text, prepared.hollow):
            copies.erase(db, copy.id)
            copy = self._store_copy(page.id, copy.captured)
        if anew:
            taggings.clear(db, page.id)
        if anew or (copy.id, prepared.tagging.language) != (page.copy, page.language):
            page = pages.update(db, page, prepared.shown(self._incoming, copy.id))
        self._describe(page)
        return twins.unite(db, page)

    def _create(self) -> PageRow:
        db, incoming, prepared = self._db, self._incoming, self._prepared()
        record = incoming.record
        copy_id = copies.add_contents(db, prepared.text, prepared.record)
        shown = prepared.shown(incoming, copy_id)
        page_id = pages.add(db, incoming.key, record.url, shown, details.first(record, self._now))
        captured = (record.captured or self._now) if record.has_content else ""
        copies.add(db, page_id, Copy(copy_id, incoming.digest, captured, prepared.hollow))
        [page] = pages.read(db, [page_id])
        self._describe(page)
        return page

    def _add_copy(self, page: PageRow, is_live: bool) -> PageRow:
        db, incoming = self._db, self._incoming
        captured = incoming.record.captured or self._now
        if not page.has_copy:
            return twins.unite(db, self._replace_bookmark(page, captured))
        best = max(copies.of_page(db, page.id), key=twins.rank)
        if (copy := placing.known_copy(db, page, incoming)) is None:
            copy = self._store_copy(page.id, captured)
            self._kept_aside = True
        if not copy.hollow and not incoming.is_other_copy:
            lookup.add_alias(db, page, incoming.key)
        is_later = incoming.record.captured is not None and captured > copy.captured
        if not (self._kept_aside or is_later or is_live):
            return page
        copies.redate(db, copy.id, captured)
        if incoming.is_other_copy:
            return page
        if page.dead and captured >= best.captured:
            pages.set_dead(db, page.id, False)
        if copy.id == page.copy or not _takes_over(copy._replace(captured=captured), best, is_live):
            return page
        self._kept_aside = False
        return twins.unite(db, self.show(page, copy.id))

    def _add_bookmark(self, page: PageRow) -> PageRow:
        """A bookmark fills in or updates another bookmark, and leaves a copy alone."""
        db, record = self._db, self._incoming.record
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
        writer = Writer(db, self._tagger, keyed(merged), None)
        copies.erase(db, page.copy)
        return writer.show(page, writer._store_copy(page.id, "").id)

    def _replace_bookmark(self, page: PageRow, captured: str) -> PageRow:
        bookmark = page.copy
        page = self.show(page, self._store_copy(page.id, captured).id)
        page = twins.keep_words_of_bookmark(self._db, page, bookmark)
        copies.erase(self._db, bookmark)
        pages.set_dead(self._db, page.id, False)
        return page

    def _store_copy(self, page_id: int, captured: str) -> Copy:
        prepared = self._prepared()
        copy_id = copies.add_contents(self._db, prepared.text, prepared.record)
        copy = Copy(copy_id, self._incoming.digest, captured, prepared.hollow)
        copies.add(self._db, page_id, copy)
        return copy

    def _describe(self, page: PageRow) -> None:
        """Write what follows from the shown copy: its tags, and where it redirected to."""
        prepared = self._prepared()
        taggings.put(self._db, page.id, self._tagger.model_id, prepared.tagging)
        lookup.set_redirect(self._db, page, None if prepared.hollow else self._incoming.redirect)

    def _prepared(self) -> Prepared:
        self._ready = self._ready or prepare(self._tagger, self._incoming)
        return self._ready


def _takes_over(copy: Copy, best: Copy, is_live: bool) -> bool:
    """Say whether a copy that has just come should be shown, given the best that was stored."""
    if is_live:
        return best.hollow or not copy.hollow
    # When the best one is not shown, the user has put it aside.
    return copy.id != best.id and twins.rank(copy) >= twins.rank(best)
