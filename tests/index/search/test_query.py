import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh.index import open_dir

from genrebase.addresses import AddressError
from genrebase.errors import UnknownGenreError
from genretagger.records import Record
from index.errors import QueryError
from index.library import Library
from index.search.query import take_genre_terms
from tests.index.pages import fill, found, page, segments

PAGES = [
    page("ode", "Mist on the harbour wall, and gulls in autumn light", "poetry", title="Autumn"),
    page("sonnet", "A poem of spring rain falling on slate", "poetry blog"),
    page("https://shop.example.org/book", "Buy this book of poems about autumn", "shopping"),
    page("https://ann.github.io/thread", "Which poem has light rain in it?", "community"),
    page("code", "Pointers in C++ and Poe's raven at the Café Müller", "documentation"),
    page("ru", "Осенний ДОЖДЬ над гаванью", ""),
    page("ja", "東京都の天気は晴れです。", ""),
    page("hi", "हिन्दी कविता", ""),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory, tagger):
    with Library(tmp_path_factory.mktemp("search"), tagger) as opened:
        fill(opened, PAGES)
        yield opened


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("AUTUMN", "ode book"),
        ("autumn gull", "ode"),
        ("falls", "sonnet"),
        ("light rain", "thread"),
        ('"autumn light"', "ode"),
        ("“light autumn”", ""),
        ('"light rain', "thread"),
        ('"autumn mist"', ""),
        ("poem -rain", "book"),
        ('rain -"spring rain"', "thread"),
        ("harbour-wall", "ode"),
        ("gulls.mist/harbour", "ode"),
        ("rain genre:forum", "thread"),
        ("rain Genre: Forum,Poetry", "sonnet thread"),
        ('rain genre:"prose fiction"', ""),
        ("poem -genre:blog", "book thread"),
        ("poem site:example.org", "book"),
        ("poem site:https://www.example.com/", "sonnet"),
        ("poem site:ample.com", ""),
        ("poem -site:io", "sonnet book"),
        ("genre:poetry", "ode sonnet"),
        ("genre:Poetry,Prose fiction rain", "sonnet"),
        ("-genre:User input poem -genre:Children’s", "sonnet book thread"),
        ("raven's poe", "code"),
        ("cafe MULLER", "code"),
        ("c++", "code"),
        ("c#", ""),
        ("дождь", "ru"),
        ("天気", "ja"),
        ("京東", ""),
        ("कविता", "hi"),
        ("क", ""),
        ("*e*", ""),
        ("???", ""),
    ],
)
def test_queries(library, query, expected):
    assert sorted(found(library, query, match="all")) == sorted(expected.split())


def test_an_empty_query_lists_the_newest_first(library):
    assert found(library, limit=2, offset=1) == ["ja", "ru"]
    assert found(library, offset=10**30) == []


def test_facets_count_before_the_filter(library):
    results = library.search("autumn", genres=["Poetry"])
    assert (results.total, results.unfiltered_total) == (1, 2)
    assert results.facets == {"poetry": 1, "shopping": 1}


def test_a_word_that_names_the_wanted_genre_is_optional_but_counts(library):
    assert found(library, "poems", genres=["poetry"]) == ["sonnet", "ode"]
    assert found(library, '"poem"', genres=["poetry"]) == ["sonnet"]
    assert found(library, "autumn poem", match="all") == ["book"]
    assert library.search("autumn poem").facets == {"poetry": 1, "shopping": 1}
    assert found(library, "poem raven", genres=["poetry", "documentation"], match="all") == []


def test_only_relax_drops_a_filter_and_only_if_that_helps(library):
    assert found(library, "gulls", genres=["recipe"]) == []
    relaxed = library.search("gulls", genres=["recipe"], relax=True)
    assert (relaxed.total, relaxed.relaxed) == (1, True)
    assert not library.search("gulls", genres=["poetry"], relax=True).relaxed
    assert not library.search("zebra", genres=["recipe"], relax=True).relaxed


@pytest.mark.parametrize(
    ("query", "suggestion"),
    [
        ("harbor", "harbour"),
        ('"autmun light" -xyzzy genre:poetry', '"autumn light" -xyzzy genre:poetry'),
        ("pionterz", "pointers"),
        ("дожть", "дождь"),
        ("xyzzy", None),
        ("harbour slate", None),
    ],
)
def test_did_you_mean(library, query, suggestion):
    assert library.search(query).suggestion == suggestion


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("x" * 1001, {}),
        ("a " * 65, {}),
        ("site:" + "a," * 65, {}),
        ("a", {"limit": 1001}),
        ("a", {"offset": -1}),
    ],
)
def test_limits_are_refused(library, query, options):
    with pytest.raises(QueryError):
        library.search(query, **options)


def test_an_unknown_genre_lists_the_known_ones(library):
    with pytest.raises(UnknownGenreError, match="poetry"):
        library.search("genre:sonnets")


def test_genre_terms_can_be_taken_out_of_a_query(tagger):
    query = 'genre:blog rain -genre:"how to" "genre:x" site:a.com'
    assert take_genre_terms(query, tagger.genres) == (
        'rain "genre:x" site:a.com',
        ["blog"],
        ["how to"],
    )


_PIECES = ["site:", "-genre:", "genre:poetry ", "rain", "poem", "天", "'s", "\ud800", "autmun"]
_PIECES += ["tag:", "title:", "after:", "2020", "lang:", "https://", "a.com/", "OR"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*_PIECES, *'"“-:*(). \0\n\xa0']) | st.text(max_size=3)))
def test_any_query_is_answered(library, pieces):
    try:
        results = library.search("".join(pieces))
    except (UnknownGenreError, QueryError, AddressError):
        return
    assert len(results.hits) == results.total <= len(PAGES)


def test_whoosh_by_itself_reads_a_segments_pages_and_terms(library):
    [segment] = segments(library.folder)
    with open_dir(str(segment)).searcher() as searcher:
        assert [fields["page"] for fields in searcher.all_stored_fields()] == [*range(1, 9)]
        assert searcher.doc_frequency("text", "poem") == 3


def test_words_side_by_side_outrank_the_same_words_apart(tmp_path, tagger):
    with Library(tmp_path, tagger) as library:
        fill(
            library, [page("near", "red wine, old sofa", ""), page("far", "red sofa, old wine", "")]
        )
        assert [hit.snippet.text[:8] for hit in library.search("red wine").hits] == [
            "red wine",
            "red sofa",
        ]


def test_the_title_outranks_the_main_text_which_outranks_the_menu(tmp_path, tagger):
    filler = "<p>The boats came in before the storm, and the nets were hung up to dry.</p>" * 4

    def html(name):
        word = dict.fromkeys(["title", "main", "menu"], "other") | {name: "puffin"}
        return Record(
            url=f"https://example.com/{name}",
            html=f"<title>{word['title']}</title><nav><a href=/>{word['menu']}</a></nav>"
            f"<main>{filler}<p>They saw one {word['main']} on the way home.</main>",
        )

    with Library(tmp_path, tagger) as library:
        fill(library, map(html, ["title", "main", "menu"]))
        assert found(library, "puffin") == ["title", "main", "menu"]
        assert "puffin" in library.search("puffin").hits[2].snippet.text
