"""The user's title, note, tags and date survive whatever is added."""

from dataclasses import replace

import pytest

from genrebase.errors import RecordError, TooLargeError
from genretagger.records import Record
from index.entries import Details
from tests.index.pages import fill, found, page

URL = "https://example.com/kale"
MINE = Details(
    "Growing kale",
    "Net the bed\n\n\nagainst pigeons",
    ("Allotment", "winter"),
    "2020-09-13T12:26:40Z",
)
BOOKMARK = MINE.onto(Record(url=URL, title=MINE.user_title))


def details(library):
    return library.read(URL).details


@pytest.mark.parametrize("order", [1, -1])
def test_they_survive_fetching_adding_again_and_reindexing(library, order):
    fill(library, [BOOKMARK, page(URL, "first", title="Brassicas")][::order])
    fill(library, [Record(url=URL), page(URL, "second", title="Brassicas")])
    assert fill(library, [BOOKMARK]) == ["unchanged"]
    library.reindex()
    assert (details(library), library.read(URL).title) == (MINE, "Brassicas")


def test_a_second_bookmark_adds_to_the_first(library):
    other = Details(
        "Kale", "against pigeons\n\nSow in May", ("WINTER", "veg"), "2011-03-13T07:06:40Z"
    )
    both = [BOOKMARK, other.onto(Record(url=URL, title="Kale"))]
    assert fill(library, both) == ["added", "updated"]
    assert fill(library, both) == ["unchanged"] * 2
    assert details(library) == (
        "Growing kale",
        f"{MINE.note}\n\nKale\n\nSow in May",
        ("Allotment", "winter", "veg"),
        other.saved,
    )


def test_an_edit_is_not_undone_by_the_next_import(library):
    fill(library, [BOOKMARK])
    library.edit(URL, {"user_title": "Kale", "note": "Net the bed", "tags": "winter, veg"})
    library.edit(URL, {"saved": "2021-01-01"})
    assert fill(library, [BOOKMARK]) == ["unchanged"]
    assert details(library) == ("Kale", "Net the bed", ("winter", "veg"), "2021-01-01T00:00:00Z")
    library.edit(URL, {"user_title": "", "note": None, "tags": [], "saved": " "})
    assert details(library) == (None, None, (), "2021-01-01T00:00:00Z")


def test_a_bookmarks_words_outlive_it(library):
    fill(library, [Record(url=URL, title="Old page", snippet="zebraword")])
    assert fill(library, [Record(url=URL, title="Old page")]) == ["unchanged"]
    assert found(library, "zebraword") == ["kale"]
    fill(library, [Record(url=URL, snippet="okapiword"), page(URL, "text", title="Its own")])
    assert details(library)[:2] == ("Old page", "zebraword\n\nokapiword")


def test_what_cannot_be_stored_changes_nothing(library):
    fill(library, [replace(page(URL, "first"), note="a" * 600_000)])
    [answer] = library.add_many([replace(page(URL, "second"), note="b" * 600_000)])
    assert isinstance(answer, TooLargeError)
    with pytest.raises(RecordError, match="is not a date"):
        library.edit(URL, {"note": "short", "saved": "soon"})
    assert (library.read(URL).text, details(library).note) == ("first", "a" * 600_000)
