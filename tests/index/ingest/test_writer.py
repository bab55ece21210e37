"""No copy is lost, and the right one is shown."""

import itertools
from dataclasses import replace

import pytest

from genretagger.records import Record
from index.entries import OtherCopy
from index.errors import NoSuchPageError
from tests.index.pages import fill, found

URL = "https://example.com/a"
ARTICLE = "<title>Tides</title><p>The whole text, saved in time."
PLACEHOLDERS = [
    '<title>App</title><noscript>Enable JavaScript.</noscript><div id="root"></div>',
    "<title>Tides</title><div>Loading…</div>",
    '<title>Anmelden</title><form>Kennwort <input type="password"></form>',
    "<title>Tides</title><p>The whole te… <p>Subscribe now to continue reading.",
    "<title>Just a moment...</title><p>example.com needs to review your connection.",
]


def capture(word, year):
    return Record(url=URL, html=f"<p>{word}", captured=f"{year}-01-01T00:00:00Z")


def texts(library):
    return [library.read(URL, copy.id).text for copy in library.read(URL).copies]


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::5])
def test_the_newest_capture_is_shown_whatever_the_order_of_reading(library, order):
    captures = [
        capture("old", 2015),
        capture("new", 2016),
        capture("mid", 2020),
        capture("new", 2025),
    ]
    records = [captures[n] for n in order]
    fill(library, records)
    exported = list(library.export())
    assert (texts(library), library.read(URL).text) == (["new", "mid", "old"], "new")
    assert fill(library, records) == ["unchanged"] * 4
    assert list(library.export()) == exported


def test_a_second_run_of_undated_captures_changes_nothing(library):
    records = [Record(url=URL, text="january"), Record(url=URL, text="february")]
    assert fill(library, records) == ["added", "updated"]
    assert fill(library, records) == ["unchanged"] * 2
    assert library.read(URL).text == "february"


def test_a_page_saved_now_is_shown_even_if_it_was_seen_before(library):
    fill(library, [capture("one", 2015), capture("two", 2020)])
    assert library.add(Record(url=URL, html="<p>one"))[0] == "updated"
    assert (library.read(URL).text, texts(library)) == ("one", ["one", "two"])


@pytest.mark.parametrize("html", PLACEHOLDERS)
def test_a_shell_or_a_wall_is_kept_but_never_hides_the_page(library, html):
    library.add(Record(url=URL, html=ARTICLE))
    [added] = library.add_many([Record(url=URL, html=html)])
    assert (added.outcome, added.kept_aside) == ("updated", True)
    assert library.add(Record(url=URL, html=html))[0] == "unchanged"
    assert found(library, "saved in time") == ["a"]
    copies = library.read(URL).to_json()["copies"]
    assert sorted((copy["shown"], copy["hollow"]) for copy in copies) == [(0, 1), (1, 0)]


def test_an_older_real_copy_takes_over_from_a_wall(library):
    wall = Record(url=URL, html="<p>Welcome", final_url="https://example.com/login?next=a")
    fill(library, [wall, capture("article", 2015)])
    assert library.read(URL).text == "article"


@pytest.mark.parametrize(
    "html",
    [
        ARTICLE,
        "<p>Loading a dishwasher is an art, and this short page is all about the order of plates.",
        f'<input type="password"><main><p>{"Please sign in, said the porter. " * 50}</main>',
    ],
)
def test_a_page_with_words_of_its_own_is_no_placeholder(library, html):
    fill(library, [capture("first", 2015), Record(url=URL, html=html)])
    assert library.saved_html(URL) == html


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(
    ("change", "is_shown"),
    [
        ({"final_url": "https://example.com/blog/"}, False),
        ({"final_url": "https://example.com/"}, False),
        ({"captured": "2999-01-01T00:00:00Z"}, False),
        ({"final_url": "https://www.example.com/a/?lang=en"}, True),
        ({"final_url": "https://example.org/a"}, True),
    ],
)
def test_a_capture_from_another_path_or_the_future_displaces_no_real_copy(
    library, change, is_shown, is_live
):
    fill(library, [capture("real", 2015)])
    later = replace(Record(url=URL, html="<p>later"), **change)
    library.add(later) if is_live else fill(library, [later])
    assert library.read(URL).text == ("later" if is_shown else "real")
    assert sorted(texts(library)) == ["later", "real"]


def test_a_copy_from_the_future_gives_way(library):
    fill(library, [capture("wrong", 2999), capture("right", 2015)])
    assert library.read(URL).text == "right"


def test_a_copy_from_the_future_does_not_keep_its_page_the_newest(library):
    fill(library, [capture("wrong", 2999)])
    assert library.search("after:2998").total == 0


def test_an_address_that_always_redirected_is_updated_only_from_the_same_place(library):
    places = {"old": "slug", "new": "slug", "notice": "gone"}
    fill(
        library,
        [
            replace(capture(word, 2015 + n), final_url=f"https://example.com/{path}")
            for n, (word, path) in enumerate(places.items())
        ],
    )
    assert library.read(URL).text == "new"


def test_a_restored_copy_stays_until_something_new_comes(library):
    fill(library, [capture("good", 2015), capture("spoilt", 2025)])
    library.restore(URL, library.read(URL).copies[1].id)
    fill(library, [capture("spoilt", 2026), capture("between", 2020)])
    assert library.read(URL).text == "good"
    fill(library, [capture("mended", 2027)])
    assert texts(library) == ["mended", "spoilt", "between", "good"]
    assert library.read(URL).text == "mended"


def test_a_copy_of_another_page_cannot_be_read_or_restored(library):
    fill(library, [capture("one", 2015), replace(capture("two", 2015), url=URL + "b")])
    [foreign] = library.read(URL + "b").copies
    for act in (library.read, library.restore):
        with pytest.raises(NoSuchPageError):
            act(URL, foreign.id)


def test_an_exported_copy_whose_page_is_missing_becomes_the_page(library):
    fill(library, [OtherCopy(URL, Record(text="orphan"))])
    assert found(library, "orphan") == ["a"]
