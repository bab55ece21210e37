"""Every count is the total of the search that it stands for, whatever the query and the filter."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.library import Library
from tests.index.pages import fill, found, page

GENRES = ["poetry", "blog", "recipe", "review"]
WORDS = ["love", "poem", "recipe", "harbour", "winter", "lantern", "apricot"]

names = st.lists(st.sampled_from(GENRES), max_size=2, unique=True)
parts = [*WORDS, "poems", "harbuor", "lant", "xyzzy", '"love"', "-winter", "site:a.com"]
queries = st.lists(st.sampled_from(parts), max_size=5).map(" ".join)


@pytest.fixture(scope="module")
def library(tmp_path_factory, tagger):
    rng = random.Random(0)
    pages = [
        page(
            f"https://{rng.choice('ab')}.com/{number}",
            " ".join(rng.choices(WORDS, k=rng.randint(1, 5))) + " and so on" * rng.randint(1, 40),
            " ".join(rng.sample(GENRES, rng.randint(0, 3))),
        )
        for number in range(40)
    ]
    # Duplicates, which the user has put in other genres, or given a note with more of the words.
    pages += [
        replace(
            each, url=f"{each.url}#{n}", correction=(rng.choice(GENRES),), note=rng.choice(WORDS)
        )
        for n, each in enumerate(rng.choices(pages, k=15))
    ]
    with Library(tmp_path_factory.mktemp("counts"), tagger) as opened:
        fill(opened, pages)
        yield opened


@settings(max_examples=250)
@given(queries, names, names, st.sampled_from(["auto", "auto", "all", "any"]))
def test_each_count_is_what_its_search_finds(library, query, genres, exclude, match):
    def total(genres=genres, exclude=exclude, match=match, query=query):
        return library.search(query, genres=genres, exclude=exclude, match=match, limit=0).total

    results = library.search(query, genres=genres, exclude=exclude, match=match, limit=100)
    assert results.total == len({hit.key.partition("#")[0] for hit in results.hits})
    assert results.total == len(results.hits)
    assert results.partial == any(hit.missing for hit in results.hits)
    assert results.unfiltered_total == total([], [])
    assert results.unfiltered_complete_total == total([], [], "all")
    assert (results.complete_total, results.any_total) == (total(match="all"), total(match="any"))
    for genre in GENRES:
        others = [name for name in exclude if name != genre]
        if genre in results.facets:
            assert results.facets[genre] == total([genre], others)
        else:
            assert total([genre], others, "all") == 0
    if results.suggestion:
        assert total(query=results.suggestion) > 0


def test_the_same_text_under_nearly_the_same_address_is_one_hit(tmp_path, tagger):
    url, text = "https://a.com/rye", "Rye takes a day."
    near = ["http://a.com/rye", "https://www.a.com/rye", f"{url}/", f"{url}#top"]
    pages = [replace(page(each, text, "recipe"), tags=("bread",)) for each in [url, *near]]
    pages.append(replace(page("https://b.com/short", text), final_url=url, note="Caraway"))
    pages += [page(f"{url}#spelt", "Spelt and rye."), page("https://c.com/mirror", text)]
    with Library(tmp_path, tagger) as library:
        fill(library, pages)
        results = library.search("rye")
        groups = sorted(sorted([hit.key, *hit.also_at]) for hit in results.hits)
        assert groups[0] == sorted([url, *near, "https://b.com/short"])
        assert (results.total, groups[1:]) == (3, [[f"{url}#spelt"], ["https://c.com/mirror"]])
        assert found(library, "rye caraway")[0] == found(library, "site:b.com")[0] == "short"
        overview = library.overview()
        assert (overview.tags, sum(overview.months.values())) == ({"bread": 1}, 3)
        library.remove(urls=[url, *near])
        assert [hit.also_at for hit in library.search("rye").hits] == [()] * 3
