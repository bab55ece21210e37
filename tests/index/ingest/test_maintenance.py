import time

from genresift.benchmark.kills import PlainTagger
from genretagger.records import Record
from index.library import Library
from tests.index.pages import LengthTagger, fill, found, numbered, page


def test_tags_follow_the_model_and_corrections_wait_for_their_genres(library, tagger):
    fill(library, [page("a", "tide " * 50), page("b", "tide", "recipe")])
    before = library.search("tide")
    with Library(library.folder, LengthTagger(tagger)) as other:
        assert other.annotate([Record(url="https://example.com/a")])[0].genres == ["long"]
        assert found(other, "tide", genres=["long"]) == ["a"]
        assert other.stats().genres == {"long": 1, "short": 1}
    assert library.search("tide") == before
    assert found(library, "tide", genres=["recipe"]) == ["b"]


def test_two_models_at_once_each_tag_a_page_once(library, tagger):
    by_length = LengthTagger(tagger)
    with Library(library.folder, by_length) as other:
        fill(library, numbered(2))
        fill(other, numbered(1, start=2))
        for _ in range(3):
            assert other.search("harbour").facets == {"short": 3}
            assert [hit.tagging.scores.keys() for hit in library.search("harbour").hits] == [
                set(tagger.genres.names)
            ] * 3
    assert by_length.calls == 3


def test_a_large_library_answers_while_it_is_retagged(data_folder):
    with Library(data_folder, PlainTagger()) as library:
        fill(library, numbered(110))
    with Library(data_folder, LengthTagger(PlainTagger())) as other:
        deadline = time.monotonic() + 60
        while (results := other.search("harbour")).facets != {"short": 110}:
            assert results.total == 110
            assert results.hits[0].tagging.scores.keys() == {"long", "short", "poems"}
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_reindexing_changes_nothing_that_the_user_sees(library):
    fill(library, numbered(5))
    before = library.search("harbour"), list(library.export()), library.read("example.com/p0")
    progress = []
    assert library.reindex(progress=lambda *counts: progress.append(counts)) == []
    after = library.search("harbour"), list(library.export()), library.read("example.com/p0")
    assert (after, progress[-1]) == (before, (5, 5))
