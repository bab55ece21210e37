import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from genretagger.genres import label
from genretagger.records import Record
from index.library import Library
from server.app import create_app
from tests.server.browsing import get, link, words

SONNET = "https://encyclopedia.example.org/wiki/Sonnet"
MATCHES = ["auto", "all", "any"]


def test_the_page_shows_what_the_api_finds(client):
    page, answer = get(client, "/", q="bread"), client.get("/search?q=bread").json
    assert words(page, ".hit h2") == [hit["title"] for hit in answer["hits"]]
    assert words(page, ".facet:not(.all)") == [
        f"{label(g)} {n}" for g, n in answer["facets"].items()
    ]
    assert {word.lower() for word in words(page, "mark")} == {"bread"}


def test_paging_reaches_every_page_once(client, library):
    page = get(client, "/")
    seen = words(page, ".hit .address")
    while page.css_first("[rel=next]"):
        page = get(client, link(page, "[rel=next]"))
        seen += words(page, ".hit .address")
    assert len(seen) == len(set(seen)) == library.count()
    assert words(get(client, "/?page=99"), ".hit") == words(page, ".hit")


def test_a_genre_typed_in_the_query_can_be_switched_off(client):
    page = get(client, "/", q="bread genre:recipes -genre:shop")
    assert link(page, ".chosen .toggle") == "/?q=bread&exclude=shopping"
    assert link(page, ".excluded .exclude") == "/?q=bread&genre=recipe"


def test_an_empty_filter_offers_the_unfiltered_hits(client):
    page = get(client, "/", q="backup", genre="recipe")
    assert "Nothing matches in Recipe" in words(page, ".notice")[0]
    assert words(page, ".hit h2") == words(get(client, link(page, ".notice a")), ".hit h2") != []


def test_a_hidden_genre_is_offered_but_never_shown_unasked(client, library):
    library.add(Record(id="rye", text="Pumpernickel", correction=("shopping",)))
    page = get(client, "/", q="pumpernickel", genre="recipe", exclude="shopping")
    assert words(page, ".hit") == []
    assert len(words(get(client, link(page, ".suggestion a")), ".hit")) == 1


def test_a_misspelling_is_searched_through_but_in_quotes_only_suggested(client):
    page = get(client, "/", q="telescpoe")
    assert words(page, ".suggestion") == ["Searched for telescope"]
    assert words(page, ".hit h2") == words(get(client, "/", q="telescope"), ".hit h2") != []
    assert link(get(client, "/", q='"telescpoe"'), ".suggestion a") == "/?q=%22telescope%22"


def test_a_typed_genre_replaces_the_chosen_ones_and_leaves_the_hidden(client):
    page = get(client, "/", q="genre:Prose fiction", genre="recipe", exclude=["blog", "fiction"])
    kept = [node.attributes for node in page.css(".search [type=hidden]")]
    assert [(each["name"], each["value"]) for each in kept] == [
        ("genre", "prose-fiction"),
        ("exclude", "blog"),
    ]


def test_a_mistyped_genre_gets_a_suggestion_that_keeps_the_filter(client, library):
    library.add(Record(id="rye", text="Pumpernickel", correction=("poetry",)))
    page = get(client, "/", q="pumpernickel genre:peotry", exclude="blog")
    assert page.css_first(".search [name=exclude]").attributes["value"] == "blog"
    mended = get(client, link(page, ".suggestion a"))
    assert words(mended, ".summary") == ["1 page in Poetry without Blog"]
    assert not get(client, "/", q="xyzzy genre:peotry").css(".suggestion")


def test_a_hit_says_what_it_lacks_and_the_stricter_and_looser_searches_are_links(client, library):
    library.add(Record(id="pie", title="Banana cream pie", text="Banana and cream."))
    library.add(Record(id="all", text="Banana, then cream, then bread." + " And so on." * 99))
    page = get(client, "/", q="banana cream bread")
    assert words(page, ".hit .missing") == ["Missing: bread"]
    stricter, looser = (get(client, a.attrs["href"]) for a in page.css(".matching a"))
    assert (len(stricter.css(".hit")), len(page.css(".hit"))) == (1, 2)
    assert words(get(client, link(stricter, ".matching a")), ".hit") == words(looser, ".hit")
    by_date = get(client, "/", q="title:banana xyzzy", sort="date")
    assert words(by_date, ".summary, .matching") == [
        "1 page, newest first",
        "No page has every word.",
    ]


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("rye OR spelt OR oats", "/?q=rye+spelt+oats&match=any"),
        ("bread AND NOT rye", "/?q=bread+-rye&match=all"),
        ("rye sort:date", "/?q=rye&sort=date"),
        ("rye -since:2020", "/?q=rye+-after:2020"),
    ],
)
def test_another_engines_operator_leads_to_the_search_that_was_meant(client, query, meant):
    page = get(client, "/", q=query)
    assert link(page, ".suggestion a") == meant
    assert "--" not in words(page, ".notice")[0]


def test_a_leftover_genre_does_not_bury_the_page_with_every_word(client, library):
    library.add(Record(id="a", text="Pumpernickel invoice", correction=("official",)))
    library.add(Record(id="b", text="Pumpernickel", correction=("recipe",)))
    page = get(client, "/", q="pumpernickel invoice", genre="recipe")
    assert words(get(client, link(page, ".buried a")), ".snippet") == ["Pumpernickel invoice"]
    assert not get(client, "/", q="pumpernickel", genre="recipe").css(".buried")


def test_a_hit_leads_to_the_copy_that_has_the_words_as_they_were_searched(client, library):
    library.add(Record(id="menu", text="Pumpernickel", captured="2020-06-15T12:00:00Z"))
    library.add(Record(id="menu", text="Focaccia"))
    page = get(client, "/", q="pumpernikel")
    assert words(page, ".other-copy")[0].startswith("From an earlier copy, of 1")
    assert words(get(client, link(page, ".other-copy a")), ".saved mark") == ["Pumpernickel"]


def test_a_hit_shows_the_users_title_note_tags_and_date(client, library):
    details = {"user_title": "Mine", "note": "Try with caraway", "tags": ('to "bake"',)}
    library.add(Record(id="rye", text="Pumpernickel", saved="2020-05-15T12:00:00Z", **details))
    page = get(client, "/", q="caraway")
    assert words(page, ".hit :is(h2, .note, .tag)") == ["Mine", "Try with caraway", 'to "bake"']
    assert words(page, ".hit time")[0].endswith("May 2020")
    assert words(get(client, link(page, ".tag")), ".hit h2") == ["Mine"]
    saved = get(client, link(page, ".hit h2 a"))
    assert words(get(client, link(saved, ".own-tag")), ".hit h2") == ["Mine"]


def test_every_number_is_what_its_link_opens(client, library):
    for number in range(8):
        saved = f"20{20 + number % 3}-0{1 + number % 2}-15T12:00:00Z"
        library.add(Record(id=number, text="A poem", tags=("a, b", f"t{number % 2}"), saved=saved))
    genres = st.lists(st.sampled_from(["poetry", "blog", "recipe", "shopping"]), max_size=2)
    parts = ["love", "poem", "bread", "recipe", "moon", "telescpoe", "xyzzy", "-flour", "genre:faq"]

    @settings(max_examples=25)
    @example([], [], [], "auto")
    @example(["love", "poem"], [], [], "auto")
    @given(st.lists(st.sampled_from(parts), max_size=4), genres, genres, st.sampled_from(MATCHES))
    def check(query, chosen, hidden, match):
        page = get(client, "/", q=" ".join(query), genre=chosen, exclude=hidden, match=match)
        promised = {
            node.attributes["href"]: (found[1] or found[2])
            for node in page.css("nav a[href], .genre-bar a[href], main > p a")
            if (found := re.search(r"the (\d+) page|\s(\d+)\s*$", node.text()))
        }
        for address, number in promised.items():
            summary = words(get(client, address), ".summary") or ["0"]
            assert summary[0].split()[0] == number, address

    check()


def test_a_large_librarys_front_page_offers_its_tags_and_months(client, library):
    library.add(Record(id="rye", text="Rye", tags=("baking",), saved="2020-05-15T12:00:00Z"))
    front = get(client, "/")
    assert words(front, ".browse .pill") == ["baking 1"]
    assert "May 1" in words(front, ".browse .month")
    assert not get(client, "/", q="rye").css(".browse")


def test_an_empty_library_says_how_to_fill_it(data_folder, tagger):
    with Library(data_folder, tagger) as library:
        page = get(create_app(library).test_client(), "/", q="poem")
    assert "genresift add bookmarks.html" in words(page, "code")


def test_an_unknown_genre_is_explained_on_a_page_that_keeps_the_query(client):
    page = get(client, "/", q="rain genre:odes")
    assert "There is no genre 'odes'" in words(page, "main")[0]
    assert page.css_first("[name=q]").attributes["value"] == "rain genre:odes"


def test_hits_open_the_original_but_the_demos_open_the_saved_text(client, library):
    assert link(get(client, "/", q="volta"), ".hit h2 a") == SONNET
    demo = create_app(library, demo=True).test_client()
    saved = get(demo, link(get(demo, "/", q="volta"), ".hit h2 a"))
    assert "a poem of fourteen lines" in words(saved, ".saved")[0]


@pytest.mark.parametrize(
    "where", [{"id": "a&b #1"}, {"url": "javascript:alert(1)"}, {"url": "file:///notes.txt"}]
)
def test_a_page_without_a_web_address_opens_its_saved_text(client, library, where):
    library.add(Record(text="Pumpernickel takes a day.", **where))
    saved = get(client, link(get(client, "/", q="pumpernickel"), ".hit h2 a"))
    assert words(saved, ".saved") == ["Pumpernickel takes a day."]
    assert all(node.attributes["href"].startswith(("/", "#")) for node in saved.css("a"))


def test_opensearch_points_at_the_search_page(client):
    description = ElementTree.fromstring(client.get(link(get(client, "/"), "[rel=search]")).data)
    template = description.find("{http://a9.com/-/spec/opensearch/1.1/}Url").get("template")
    assert template == "http://localhost/?q={searchTerms}"


def test_the_icon_and_the_genres_colours_are_the_extensions(pytestconfig):
    def read(path):
        return (pytestconfig.rootpath / path).read_text(encoding="utf-8")

    assert read("server/static/icon.svg") == read("extension/icons/icon.svg")
    ours = re.findall(r'genre="([a-z-]+)"] { --hue: (\d+)', read("server/static/base.css"))
    theirs = re.findall(r'([a-z-]+)"?: (\d+),', read("extension/shared/genres.js"))
    assert dict(ours) == dict(theirs) != {}
