import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.errors import RecordError, UnknownGenreError
from genretagger.corrections import PageCorrection, SiteCorrection
from genretagger.records import Record
from index.entries import entry_from_json
from index.errors import ConflictError
from index.library import Library
from tests.index.pages import bytes_on_disk, fill, found, page, undated

URL = "https://docs.example.com/a"


def verdict(library, url):
    """The user's genres for a result, or None where the model decides."""
    [tagging] = library.annotate([Record(url=url, title="A title")])
    return tagging.genres if tagging.basis == "correction" else None


def test_a_page_beats_its_site_which_beats_a_wider_site_and_the_model(library):
    _, by_model = library.add(page(URL, "tide tables"))
    steps = [
        (SiteCorrection("www.example.com", ("News",)), "journalistic"),
        (SiteCorrection("docs.example.com", ("faq",)), "faq"),
        (PageCorrection(URL, ("poem",)), "poetry"),
    ]
    for correction, genre in steps:
        library.correct(correction)
        assert library.search("tide").facets == {genre: 1}
        assert verdict(library, URL) == library.read(URL).tagging.genres == [genre]
    assert library.correction_on("page", URL) == PageCorrection(URL, ("poetry",))

    assert library.undo_correction("page", URL)
    assert library.search("tide").facets == {"faq": 1}
    assert library.undo_correction("site", "docs.example.com")
    assert library.correction_on("site", URL) == SiteCorrection("example.com", ("journalistic",))
    assert library.undo_correction("site", "example.com")
    assert not library.undo_correction("site", "example.com")
    assert library.search("tide").hits[0].tagging == by_model


def test_a_path_narrows_a_site_and_the_longest_wins(library):
    library.add(page("https://blogs.example/@ann/post", "tide"))
    stored = library.correct(SiteCorrection("https://www.blogs.example/@Ann/", ("faq",)))
    assert (stored.address, found(library, genres=["faq"])) == ("blogs.example/@ann", ["post"])
    paths = ["@ann", "@ann/drafts/1", "@anna", ""]
    assert [verdict(library, f"blogs.example/{path}") for path in paths[1:]] == [
        ["faq"],
        None,
        None,
    ]
    library.correct(SiteCorrection("blogs.example", ("blog",)))
    library.correct(SiteCorrection("blogs.example/@ann/drafts", ()))
    seen = [verdict(library, f"blogs.example/{path}") for path in paths]
    assert seen == [["faq"], [], ["blog"], ["blog"]]
    assert library.undo_correction("site", "blogs.example/@ann")
    assert found(library, genres=["blog"]) == ["post"]


def test_undo_keeps_a_correction_that_is_not_the_one_seen(library):
    library.correct(PageCorrection(URL, ("faq", "blog")))
    with pytest.raises(ConflictError):
        library.undo_correction("page", URL, ["faq"])
    assert library.undo_correction("page", URL, ["Blog,FAQ"])


def test_the_newer_of_two_exports_wins_in_either_order(library, tagger, tmp_path):
    def judge(genre, belongs):
        for correction in (PageCorrection, SiteCorrection):
            library.correct(correction(URL, (genre,)))
        library.correct(PageCorrection(URL + "/unsaved", (genre,)))
        library.own_genres.answer("mine", [URL], belongs)
        return [entry_from_json(json.loads(json.dumps(it.to_json()))) for it in library.export()]

    library.add(page(URL, "tide"))
    library.own_genres.add("mine", learns=False)
    older, newer = judge("faq", True), judge("blog", False)
    assert sum(added.is_outdated for added in library.add_many(older)) == 4
    assert list(library.export()) == newer
    with Library(tmp_path / "other", tagger) as other:
        fill(other, [*older, *newer])
        assert list(other.export()) == newer


def test_saving_an_exported_page_by_itself_does_not_revert_a_newer_correction(library):
    library.add(page(URL, "tide", "faq"))
    [exported] = library.export()
    library.add(page(URL, "tide", "blog"))
    library.add(exported)
    assert verdict(library, URL) == ["blog"]


def test_a_correction_without_a_date_replaces_only_another_such(library):
    fill(library, [page(URL, "tide", "faq"), page(URL, "tide", "blog")])
    assert verdict(library, URL) == ["blog"]
    library.correct(PageCorrection(URL, ("poetry",)))
    assert fill(library, [page(URL, "tide", "faq")]) == ["unchanged"]
    assert library.add(page(URL, "tide", "recipe"))[1].genres == ["recipe"]


def test_no_genre_is_a_correction_too(library):
    library.correct(SiteCorrection("example.com", ("blog",)))
    library.correct(PageCorrection(URL, ()))
    assert verdict(library, URL) == []


def test_a_site_does_not_reach_its_neighbours_on_a_shared_host(library):
    library.correct(SiteCorrection("https://ann.github.io/", ("blog",)))
    library.correct(SiteCorrection("blogspot.com", ("shopping",)))
    assert verdict(library, "https://ann.github.io/other") == ["blog"]
    for other in ("bob.github.io", "joann.github.io", "ann.blogspot.com"):
        assert verdict(library, f"https://{other}/") is None


def test_a_correction_survives_updating_and_reindexing(library):
    library.correct(PageCorrection(URL, ("recipe",)))
    fill(library, [page(URL, "first"), page(URL, "second")])
    assert library.reindex() == []
    assert found(library, "second", genres=["recipe"]) == ["a"]


def test_an_unknown_genre_is_refused(library):
    with pytest.raises(UnknownGenreError):
        library.correct(PageCorrection(URL, ("peotry",)))
    assert library.corrections() == []


def test_an_imported_correction_that_the_model_cannot_apply_is_kept_and_reported(library):
    [answer] = library.add_many([page(URL, "tide", "minutes")])
    assert isinstance(answer, RecordError)
    assert "no genre 'minutes'" in str(answer)
    assert library.read(URL).tagging.basis == "page"
    assert library.corrections() == [PageCorrection(URL, ("minutes",))]


def test_annotating_uses_the_stored_page_and_stores_nothing(library, tagger):
    _, stored = library.add(page(URL, "tide tables"))
    known = Record(id=1, url=URL + "?utm_source=engine", title="Tides")
    unknown = Record(id=2, url="https://example.org/walrus", title="Walrus")
    first, second = library.annotate([known, unknown])
    assert (first.id, first.url, first.basis, first.scores) == (1, known.url, "page", stored.scores)
    assert second == tagger.tag(unknown)
    assert b"walrus" not in bytes_on_disk(library.folder).lower()


def test_an_address_that_an_engine_cut_short_matches_only_its_site(library):
    guess = "https://example.com/wiki/…"
    library.add(page(guess, "text", "faq"))
    assert verdict(library, guess) is None
    library.correct(SiteCorrection("example.com", ("blog",)))
    assert verdict(library, guess) == ["blog"]


def test_an_export_is_read_back_whole(library, tagger, tmp_path):
    entries = [
        PageCorrection("https://example.net/never-saved", ("faq",)),
        SiteCorrection("example.org", ("shopping",)),
        Record(id=3, url=URL, html="<p>Naïve \u2028 \0", title="T", correction=("poetry", "blog")),
        Record(id="note", text="No address", correction=()),
        Record(url="https://example.org/later", title="A bookmark", snippet="To read"),
    ]
    fill(library, entries)
    lines = [json.dumps(entry.to_json()) for entry in library.export()]
    with Library(tmp_path / "other", tagger) as other:
        read = [entry_from_json(json.loads(line)) for line in lines]
        assert fill(other, read) == ["added"] * 5
        assert fill(other, read) == ["unchanged"] * 5
        assert undated(other.export()) == entries
        assert other.search() == library.search()
        assert other.count() == 3


def test_a_record_that_names_its_site_is_still_a_record():
    line = {"url": URL, "site": "example.com", "correction": ["faq"]}
    assert entry_from_json(line) == Record(url=URL, correction=("faq",))


_FIELDS = st.sampled_from(["url", "Site", "page", "correction", "id", "belongs", "genre"])


@given(
    st.dictionaries(
        _FIELDS, st.none() | st.booleans() | st.integers() | st.text() | st.lists(st.text())
    )
)
def test_any_line_is_an_entry_that_survives_json_or_a_record_error(line):
    try:
        entry = entry_from_json(line)
    except RecordError:
        return
    assert entry_from_json(json.loads(json.dumps(entry.to_json()))) == entry
