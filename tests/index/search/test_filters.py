"""What the user has said of a page is searched, and the operators narrow by it."""

import time
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from genrebase.errors import UserError
from genretagger.records import Record
from index.entries import PageFacts
from index.library import Library
from index.search.filters import month_terms, tag_term
from tests.index.pages import fill, found, page

GEAR = "https://www.outdoorgearlab.com/reviews/tents?page=2"
PAGES = [
    replace(
        page(GEAR, "We pitched each of them in the wind and the rain.", "review", title="Shelters"),
        user_title="Membrillo",
        note="Ask Ana about " + "this and that, " * 40 + "and the groundsheet",
        tags=("Camping", "to read"),
        saved="2020-05-15T12:00:00Z",
    ),
    replace(
        page("https://example.com/docs/cite", f"The shelters are all at {GEAR} now.", "blog"),
        tags=("camping", 'the "good" ones'),
        saved="2011-12-15T12:00:00Z",
    ),
    replace(
        page("de", "Die alten Häuser stehen am Fluss, und im Garten spielen die Kinder.", ""),
        saved="2024-01-15T12:00:00Z",
    ),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory, tagger):
    with Library(tmp_path_factory.mktemp("operators"), tagger) as opened:
        fill(opened, PAGES)
        yield opened


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("membrillo", "tents"),
        ("groundsheet", "tents"),
        ("camping", "tents cite"),
        ("outdoorgearlab", "tents cite"),
        ("title:membrillo", "tents"),
        ("title:shelter", "tents"),
        ('title:"shelter"', ""),
        ("shelters -title:shelters", "cite"),
        ("tag:CAMPING", "tents cite"),
        ('tag:camping tag:"to read"', "tents"),
        ("tag:camp", ""),
        ("tag:camping,other", "tents cite"),
        ("-tag:camping", "de"),
        ("lang:de", "de"),
        ("lang:DE-at lang:fr", "de"),
        ("-lang:de", "tents cite"),
        ("after:2020", "de tents"),
        ("after:2020-06", "de"),
        ("before:2020", "cite"),
        ("after:2020/5/14 before:2020-05-17", "tents"),
        ("-before:2020", "de tents"),
        ("site:example.com/docs", "cite"),
        ("site:example.com/doc", ""),
        ("site:example.com/docs site:outdoorgearlab.com", "tents cite"),
    ],
)
def test_queries(library, query, expected):
    assert sorted(n.partition("?")[0] for n in found(library, query)) == sorted(expected.split())


@pytest.mark.parametrize(
    ("query", "suggestion"),
    [
        ("wind tag:to read rain", 'wind tag:"to read" rain'),
        ("tag:campin", "tag:Camping"),
        ("tag:cmaping shelters", "tag:Camping shelters"),
        ("site:outdoorgearlab", "site:outdoorgearlab.com"),
        ("site:exmaple.com/docs", "site:example.com/docs"),
        ("tag:sailing", None),
        ("site:outdoorgearlab häuser", None),
    ],
)
def test_a_tag_or_site_that_no_page_has_gets_a_hint(library, query, suggestion):
    results = library.search(query)
    assert (results.total, results.suggestion) == (0, suggestion)


def test_ages_and_dead_links_narrow_a_search(tmp_path, tagger):
    def saved(name, hours):
        moment = datetime.now(UTC) - timedelta(hours=hours)
        return replace(page(name, f"About {name}"), saved=f"{moment:%Y-%m-%dT%H:%M:%SZ}")

    with Library(tmp_path, tagger) as library:
        fill(library, [saved("now", 1), saved("today", 13), saved("old", 24 * 31)])
        fill(library, [PageFacts("https://example.com/old", dead=True)])
        assert found(library, "after:12h") == ["now"]
        assert found(library, "after:30d") == found(library, "-is:dead") == ["now", "today"]
        assert found(library, "before:2W") == found(library, "is:Dead") == ["old"]


@pytest.mark.parametrize(
    "pasted", [GEAR, f"{GEAR}&utm_source=x#top", "outdoorgearlab.com/reviews/tents?page=2"]
)
def test_a_pasted_address_finds_its_page_before_those_that_cite_it(library, pasted):
    assert found(library, pasted) == ["tents?page=2", "cite"]


def test_a_hit_carries_what_the_user_said_and_quotes_the_note_where_it_matches(library):
    [hit] = library.search("groundsheet").hits
    assert [run for run, marked in hit.note.pieces() if marked] == ["groundsheet"]
    assert hit.to_json().items() >= {
        "user_title": "Membrillo",
        "tags": ["Camping", "to read"],
        "saved": "2020-05-15T12:00:00Z",
        "note": PAGES[0].note,
    }.items()  # fmt: skip


def test_pages_are_in_order_of_the_date_saved_when_asked_or_when_nothing_is(library):
    assert found(library) == ["de", "tents?page=2", "cite"]
    assert found(library, "häuser shelters", sort="date") == found(library)
    assert found(library, "häuser shelters", sort="date", offset=2) == ["cite"]


def test_each_tag_and_month_has_a_query_that_finds_as_many_pages(library):
    overview = library.overview()
    assert overview.tags == {"Camping": 2, 'the "good" ones': 1, "to read": 1}
    assert list(overview.months) == [date(2024, 1, 1), date(2020, 5, 1), date(2011, 12, 1)]
    for counts, query_of in ((overview.tags, tag_term), (overview.months, month_terms)):
        assert {key: library.search(query_of(key)).total for key in counts} == counts


@pytest.mark.parametrize("saved", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"])
def test_the_ends_of_the_calendar_are_months_like_any_other(tmp_path, tagger, saved):
    with Library(tmp_path, tagger) as library:
        library.add(Record(id="odd", text="Undated", saved=saved))
        [month] = library.overview().months
        assert library.search(month_terms(month)).total == 1


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="sets the time zone")
def test_dates_are_those_of_the_machines_time_zone(tmp_path, tagger, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "WEST+8")
        time.tzset()
        with Library(tmp_path, tagger) as library:
            library.add(Record(id="late", text="Fireworks", saved="2024-01-01T03:00:00Z"))
            months, total = library.overview().months, library.search("before:2024").total
    time.tzset()
    assert (months, total) == ({date(2023, 12, 1): 1}, 1)


@pytest.mark.parametrize(
    ("query", "explanation"),
    [
        ("after:yesterday", "a year, a month or a day"),
        ("before:2024-13", "a year, a month or a day"),
        ("before:01/02/2024", "a year, a month or a day"),
        ("lang:german", "two letters"),
        ("is:read", "only dead"),
        ("tents site:", "needs something"),
        ("site:a^b", "not a site"),
        ("gnere:blog", "try genre:"),
        ("-Tags:x", "try tag:"),
        ("since:2020", "try after:"),
        ("filetype:pdf", "no operator “filetype:”"),
        ("tents OR huts", "no OR"),
        ("tents AND huts", "no AND"),
        ("tents NOT huts", "no NOT; a minus"),
        ("tents AND NOT huts", "no NOT"),
        ("tents sort:date", "sort=date"),
        ("genre:peotry", "did you mean poetry"),
    ],
)
def test_an_operator_that_cannot_be_understood_is_explained(library, query, explanation):
    with pytest.raises(UserError, match=explanation):
        library.search(query)


@pytest.mark.parametrize(
    "text",
    [
        "12:30",
        "std::map",
        "localhost:5000",
        "note: this",
        "the error is: this",
        "Re:Zero",
        '-"og:image"',
        "C:\\x",
        "A OR B",
        "column IS NOT NULL",
    ],
)
def test_other_colons_are_plain_text(library, text):
    assert "cite" in found(library, f"{text} shelters")
