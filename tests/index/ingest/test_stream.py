import itertools
import os
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from genrebase import workers
from genrebase.errors import TooLargeError, UnknownGenreError, UserError
from genretagger.corrections import SiteCorrection
from genretagger.records import Record
from index.engine import indexer
from index.entries import Added
from tests.index.pages import (
    assert_index_agrees_with_store,
    fill,
    found,
    numbered,
    page,
    segments,
)


def test_adding_again_updates_or_leaves_alone(library):
    first = page("a", "lighthouse")
    assert library.add(first)[0] == "added"
    assert library.add(replace(first, url=first.url + "?utm_source=x"))[0] == "unchanged"
    assert library.add(page("a", "windmill"))[0] == "updated"
    assert (library.count(), library.read(first.url).text) == (1, "windmill")


def test_the_tagging_is_the_models(library, tagger):
    record = Record(url="https://example.com/a", html="<title>Tides</title><p>The tide turns.")
    assert library.add(record)[1] == tagger.tag(record)
    assert library.search("tide").hits[0].tagging == tagger.tag(record)


def test_a_bookmark_is_found_by_its_address_and_never_replaces_a_copy(library):
    url = "https://example.com/gannets"
    assert fill(library, [Record(url=url, title="Sea birds"), Record(url=url)]) == [
        "added",
        "unchanged",
    ]
    assert not library.has_copy(url)
    assert found(library, "gannet birds") == ["gannets"]
    assert library.read(url).text == ""

    copy = Record(url=url, html="<p>They dive.")
    assert fill(library, [copy, Record(url=url, title="Other")]) == ["updated", "unchanged"]
    assert library.has_copy(url)
    assert (library.read(url).text, library.saved_html(url)) == ("They dive.", copy.html)


def test_a_page_without_a_url_goes_by_its_id(library):
    fill(library, [Record(id=7, text="one"), Record(id="7", text="two"), Record(id="b", text="x")])
    [hit] = library.search("two").hits
    assert (library.count(), hit.tagging.id, hit.tagging.url) == (2, "7", None)
    assert library.read(hit.key).text == "two"
    assert library.remove(urls=[hit.key]) == 1


def test_a_single_page_with_an_unknown_genre_is_refused(library):
    with pytest.raises(UnknownGenreError):
        library.add(page("a", "text", "peotry"))
    assert library.count() == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_entry_is_answered_in_its_place(library, jobs):
    entries = numbered(70)
    entries[3] = SiteCorrection("no site", ())
    entries[60] = Record(text="nameless")
    entries[65] = Record(url="https://example.com/deep", html="<div>" * 5_000)
    answers = list(library.add_many(entries, jobs=jobs))

    assert "is not a site" in str(answers[3])
    assert "url or an id" in str(answers[60])
    assert isinstance(answers[65], TooLargeError)
    good = [n for n in range(70) if n not in (3, 60, 65)]
    assert [answers[n].tagging.url for n in good] == [entries[n].url for n in good]
    assert library.search("harbour").total == 67
    assert_index_agrees_with_store(library.folder)


def test_a_page_is_acknowledged_and_searchable_while_the_source_is_stalled(library):
    go_on = threading.Event()

    def slow():
        yield page("a", "lighthouse")
        assert go_on.wait(30)
        yield page("b", "lighthouse")

    answers = library.add_many(slow())
    assert next(answers).outcome == "added"
    assert found(library, "lighthouse") == ["a"]
    go_on.set()
    assert len(list(answers)) == 1


def test_an_endless_source_is_read_only_a_little_ahead(library):
    taken = itertools.count()
    endless = (page(f"p{n}", "text") for n in taken)
    with closing(library.add_many(endless)) as answers:
        assert isinstance(next(answers), Added)
    assert next(taken) < 150


def test_a_failing_source_loses_nothing_before_it(library):
    def failing():
        yield from numbered(3)
        raise UserError("The archive is cut short.")

    with pytest.raises(UserError, match="cut short"):
        list(library.add_many(failing()))
    assert library.search("harbour").total == 3


def test_a_worker_that_dies_is_reported_in_a_sentence(tagger):
    class Fatal:
        def __reduce__(self):
            return os._exit, (1,)

    (pool := workers.Workers(tagger, 2)).expect_much()
    with pytest.raises(UserError, match="worker process died"), pool:
        list(pool.map(max, [Fatal()]))


def test_many_small_imports_make_few_segments(library):
    for record in numbered(20):
        fill(library, [record])
    assert len(segments(library.folder)) <= 4
    assert_index_agrees_with_store(library.folder)


def test_a_segment_never_outgrows_its_capacity(library, monkeypatch):
    monkeypatch.setattr(indexer, "SEGMENT_PAGES", 4)
    fill(library, numbered(10))
    assert len(segments(library.folder)) == 3
    fill(library, [replace(record, text="changed") for record in numbered(10)])
    assert len(segments(library.folder)) == 3
    assert_index_agrees_with_store(library.folder)
