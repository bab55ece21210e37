"""One address is one page: a step on one address never changes what another holds."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genresift.benchmark.kills import PlainTagger
from genretagger.corrections import PageCorrection
from genretagger.genres import GenreList
from genretagger.records import Record
from index.errors import ForgottenError, NoSuchPageError
from index.library import Library
from tests.index.pages import fill, page

NEAR = ["http://a.com/w", "http://a.com/w/", "https://www.a.com/w", "http://a.com/w#top"]


def corrected(library, urls):
    taggings = library.annotate([Record(url=url) for url in urls])
    return [tagging.genres if tagging.basis == "correction" else None for tagging in taggings]


def test_only_the_spelling_of_an_address_makes_no_other_page(library):
    same = ["https://a.com/é#x", "HTTPS://ann:pw@A.com:443/%C3%A9?utm_source=feed#x"]
    assert fill(library, [page(url, "walnut") for url in same]) == ["added", "unchanged"]
    assert fill(library, [page(url, "walnut") for url in NEAR]) == ["added"] * 4


def test_bookmarks_of_anchors_each_keep_their_own(library):
    records = [
        Record(url=f"https://a.com/types#{name}", user_title=name, correction=(genre,))
        for name, genre in [("list.sort", "faq"), ("set.add", "blog")]
    ]
    fill(library, records)
    assert [library.read(each.url).details.user_title for each in records] == [
        "list.sort",
        "set.add",
    ]
    urls = [*(each.url for each in records), "https://a.com/types#other"]
    assert corrected(library, urls) == [["faq"], ["blog"], None]
    assert library.search().total == 2


def test_articles_that_now_lead_to_one_page_stay_themselves(library):
    articles = [page(f"2020/{word}", word, "faq") for word in ("quince", "medlar", "sloe")]
    front = page("blog/", "Latest posts")
    fill(
        library, [*articles, *(replace(front, url=it.url, final_url=front.url) for it in articles)]
    )
    fill(library, [front])
    assert library.remove(urls=[articles[0].url]) == 1
    assert [library.read(it.url).text for it in (*articles[1:], front)] == [
        "medlar",
        "sloe",
        "Latest posts",
    ]
    assert corrected(library, [front.url]) == [None]


def test_an_address_that_is_not_saved_is_not_found_and_near_ones_are_offered(library):
    fill(library, [page("chat#@aunt", "one"), page("chat/", "two"), page("chats", "three")])
    asked = "https://example.com/chat#@plumber"
    assert (library.remove(urls=[asked]), library.read(asked)) == (0, None)
    assert not library.has_copy(asked)
    with pytest.raises(NoSuchPageError, match="Did you mean") as raised:
        library.edit(asked, {"note": "Mine"})
    assert raised.value.near == ["https://example.com/chat/", "https://example.com/chat#@aunt"]
    assert library.count() == 3


def test_a_removal_is_remembered_for_its_address_alone(library):
    fill(library, [page("n#one", "first"), page("n#two", "second")])
    library.remove(urls=["https://example.com/n#one"])
    again = replace(page("n#one", "first", "faq"), note="Private")
    back, other = library.add_many([again, page("n#three", "third")])
    assert (type(back), other.outcome) == (ForgottenError, "added")
    assert (library.read("example.com/n#two").details.note, library.corrections()) == (None, [])
    assert library.add(again)[0] == "added"


def test_a_result_reads_the_tags_and_correction_of_a_near_address(library):
    library.correct(PageCorrection(NEAR[0], ("faq",)))
    assert corrected(library, NEAR) == [["faq"]] * 4
    _, saved = library.add(page(NEAR[2], "walnut"))
    assert saved.basis == "page"
    assert library.correction_on("page", NEAR[1]).address == NEAR[0]
    assert [library.undo_correction("page", url) for url in NEAR[1::-1]] == [False, True]
    assert [each.scores for each in library.annotate([Record(url=url) for url in NEAR])] == [
        saved.scores
    ] * 4


def test_a_result_reads_the_one_page_that_redirects_to_it_unless_it_is_a_home_page(library):
    targets = [
        "https://a.com/article",
        "https://a.com/",
        "https://a.com/gone",
        "https://a.com/gone",
    ]
    fill(
        library,
        [
            replace(page(f"https://sho.rt/{n}", "walnut", "faq"), final_url=target)
            for n, target in enumerate(targets)
        ],
    )
    assert corrected(library, targets[:3]) == [["faq"], None, None]


URLS = [
    *NEAR, "http://a.com/w#end", "http://a.com/w#/route", "https://sho.rt/1", "https://a.com/",
]  # fmt: skip
url = st.sampled_from(URLS)
word = st.sampled_from(["one", "two"])
own = {
    "note": st.none() | word,
    "user_title": st.none() | word,
    "tags": st.none() | st.tuples(word),
}
own |= {"correction": st.sampled_from([None, (), ("faq",), ("mine",)])}
html = st.sampled_from(["<p>one", "<p>two", "<p>Something went wrong.", "<p>Loading"])
date = st.sampled_from([None, "2015-01-01T00:00:00Z", "2025-01-01T00:00:00Z"])
capture = st.builds(Record, html=html, captured=date, final_url=st.none() | url, **own)
record = capture | capture | st.builds(Record, title=st.none() | word, **own)
ACTIONS = ["import", "import", "import", "save", "edit", "restore", "correct", "undo", "answer"]
step = st.tuples(st.sampled_from([*ACTIONS, "remove"]), url, record)


class WithOwnGenres(PlainTagger):
    def with_own(self, own):
        other = WithOwnGenres()
        other.own, other.genres = own, GenreList(self.genres.names, [each.genre for each in own])
        return other


def act(library, action, url, record):
    saved = library.read(url)
    if action == "import":
        [answer] = library.add_many([replace(record, url=url)])
        return not isinstance(answer, ForgottenError)
    if action == "save":
        library.add(replace(record, url=url))
    elif action == "edit" and saved:
        library.edit(url, {"note": "mine", "tags": None})
    elif action == "restore" and saved and saved.copies:
        library.restore(url, saved.copies[-1].id)
    elif action == "correct":
        library.correct(PageCorrection(url, ("blog",)))
    elif action == "undo":
        library.undo_correction("page", url)
    elif action == "answer":
        library.own_genres.answer("mine", [url], False)
    elif action == "remove":
        library.remove(urls=[url])
    return True


def held(library, urls):
    """All that is exported for each address."""
    lines = [json.loads(json.dumps(entry.to_json())) for entry in library.export()]
    names = ("url", "page", "copy_of", "facts_of")
    return [[line for line in lines if url in map(line.get, names)] for url in urls]


@settings(max_examples=30)
@given(st.lists(step, min_size=6, max_size=14))
def test_no_step_on_one_address_changes_what_another_holds(tmp_path_factory, steps):
    removed = set()
    with Library(tmp_path_factory.mktemp("identity"), WithOwnGenres()) as library:
        library.own_genres.add("mine", learns=False)
        for action, url, record in steps:
            others = [other for other in URLS if other != url]
            before, was_saved = held(library, others), url in library
            is_taken = act(library, action, url, record)
            assert held(library, others) == before
            assert is_taken == (action != "import" or url not in removed)
            if action == "remove" and was_saved:
                removed.add(url)
            elif action == "save":
                removed.discard(url)
            if action in ("import", "save", "remove"):
                assert (url in library) == (is_taken and action != "remove")
