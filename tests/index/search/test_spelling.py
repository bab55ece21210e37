"""Searches with a word too many, a word misspelt or a word unfinished."""

from dataclasses import replace

import pytest

from index.library import Library
from tests.index.pages import fill, found, page

FILLER = " It was a long day, and there is more to say about it."
PAGES = [
    page("kettle", "A gooseneck kettle pours slowly over the coffee", "review"),
    page("cough", "Whooping cough is catching", "informative"),
    *(page(f"shop{n}", "A whopping discount on socks", "shopping") for n in range(4)),
    *(page(f"cake{n}", "Chocolate cake, a recipe. " * 8, "recipe") for n in range(4)),
    *(page(f"hen{n}", "A recipe for roast chicken", "recipe") for n in range(3)),
    page("film", "In the film Chocolat she opens a shop", "review"),
    page("prize", "The recipient of the prize keeps a chicken", "journalistic"),
    page("rye", "Sourdough rye takes a day", "recipe"),
    page("db", "PostgreSQL tuning for beginners", "how-to"),
    page("yoga", "Tuning the postures of the morning", "how-to"),
    page("chat", "The messenger app", "review"),
    page("ru", "Привет, как твои дела сегодня?", ""),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory, tagger):
    with Library(tmp_path_factory.mktemp("half"), tagger) as opened:
        fill(opened, PAGES)
        yield opened


def test_where_no_page_has_every_word_the_closest_come_with_what_they_lack(library):
    results = library.search("gooseneck kettle discount")
    assert (results.partial, results.total, results.complete_total) == (True, 5, 0)
    assert [hit.missing for hit in results.hits[:2]] == [("discount",), ("gooseneck", "kettle")]
    assert not library.search("gooseneck kettle").partial


def test_match_forces_all_the_words_or_any(library):
    assert found(library, "kettle discount", match="all") == []
    assert found(library, "roast chicken", match="any") == ["hen2", "hen1", "hen0", "prize"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('kettle "whooping cough"', ["cough"]),
        ("kettle cough -coffee", ["cough"]),
        ("kettle cough genre:review", ["kettle"]),
        ("kettle cough site:example.org", []),
        ("kettle cough title:kettle", []),
    ],
)
def test_quotes_minus_and_filters_always_bind(library, query, expected):
    assert found(library, query) == found(library, query, match="any") == expected


def test_the_closest_under_a_filter_come_before_the_filter_is_dropped(library):
    results = library.search("prize chicken", genres=["recipe"], relax=True)
    assert (results.total, results.partial, results.relaxed) == (3, True, False)


@pytest.mark.parametrize("others", [1, 4, 12])
def test_pages_that_have_every_word_by_accident_do_not_hide_the_one_meant(tmp_path, tagger, others):
    meant = page("meant", "Slice a banana over the cream.", title="Banana Cream Pie")
    long = FILLER.join(["banana", "cream", "cake", FILLER * 20])
    poor = [page(f"poor{n}", f"A cake. {FILLER}") for n in range(5)]
    with Library(tmp_path, tagger) as library:
        fill(library, [meant, *poor, *(page(f"long{n}", long) for n in range(others))])
        results = library.search("banana cream cake")
        assert (results.hits[0].title, results.hits[0].missing) == (meant.title, ("cake",))
        assert (results.total, results.complete_total) == (others + 1, others)
        assert "meant" not in found(library, "banana cream cake", match="all")
        assert "meant" not in found(library, 'banana cream "cake"')


@pytest.mark.parametrize(
    ("query", "searched", "first"),
    [
        ("goosneck", "gooseneck", "kettle"),
        ("whoping cough", "whooping cough", "cough"),
        ("whoping socks", "whopping socks", "shop"),
        ("chocolat cake", "chocolate cake", "cake"),
        ("roast recipie", "roast recipe", "hen"),
        ("сегоня дела", "сегодня дела", "ru"),
        ("rye sourdo", "rye sourdough", "rye"),
        ("postgres tuning", "postgresql tuning", "db"),
        ("goosneck Kettel -xyzzy", "gooseneck kettle -xyzzy", "kettle"),
    ],
)
def test_misspellings_and_unfinished_words_are_searched_through(library, query, searched, first):
    results = library.search(query)
    assert results.respelled
    assert results.hits[0].key.rpartition("/")[2].startswith(first)
    assert (results.suggestion, results.partial) == (searched, False)


@pytest.mark.parametrize("query", ["Körperfett messen", "socks messen", "chicken gestures"])
def test_a_word_is_taken_for_absent_where_nothing_bears_another_out(library, query):
    results = library.search(query)
    assert (results.respelled, results.suggestion) == (False, None)


def test_a_short_word_is_near_others_by_chance_and_so_only_gets_a_suggestion(library):
    results = library.search("prise")
    assert (results.total, results.respelled, results.suggestion) == (0, False, "prize")


def test_a_word_that_a_page_has_is_only_doubted_when_it_stands_alone(library):
    results = library.search("chocolat")
    assert (results.total, results.suggestion, results.respelled) == (1, "chocolate", False)


def test_a_lone_misspelling_is_searched_through_where_its_stem_is_another_words(tmp_path, tagger):
    recipes = [page(f"dish{n}", "A recipe. " * 10) for n in range(6)]
    letters = [page(f"letter{n}", "To the recipient") for n in range(4)]
    with Library(tmp_path, tagger) as library:
        fill(library, [*recipes, *letters, page("slip", "My recipie")])
        results = library.search("recipie")
    assert (results.suggestion, results.respelled, results.total) == ("recipe", True, 7)
    assert not any("letter" in hit.key for hit in results.hits)


def test_quoted_words_are_never_changed_but_get_a_suggestion(library):
    results = library.search('"goosneck kettle" coffee')
    assert (results.total, results.respelled) == (0, False)
    assert results.suggestion == '"gooseneck kettle" coffee'


@pytest.mark.parametrize(
    "query",
    ["xyzzy", '"goosneck cough"', "goosneck genre:poetry", "goosneck site:example.org", "kettle"],
)
def test_no_search_that_finds_nothing_is_suggested(library, query):
    assert library.search(query).suggestion is None


def test_the_words_of_an_edited_note_are_not_suggested(tmp_path, tagger):
    with Library(tmp_path, tagger) as library:
        fill(library, [replace(page("a", "A kettle"), note="Gooseneck"), page("b", "A teapot")])
        library.edit("https://example.com/a", {"note": "Plain"})
        results = library.search("goosneck")
    assert (results.total, results.suggestion) == (0, None)
