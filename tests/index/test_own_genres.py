import json
import pickle
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest

from genresift.demo import demo_records
from genretagger.corrections import PageCorrection, SiteCorrection
from genretagger.own.profiles import load_background
from genretagger.own.snapshot import Snapshot
from genretagger.records import Record
from genretagger.tagger import Tagger
from index.entries import GenreEntry, Lens, entry_from_json
from index.errors import NoSuchGenreError, OwnGenreError, StoreError
from index.library import Library
from index.own_genres import read_snapshot
from tests.changelogs import EXAMPLES, UNJUDGED, UNSAVED, as_result, changelog
from tests.index.pages import bytes_on_disk, fill, numbered, page, sql

CHANGELOGS = {record.url for record in EXAMPLES + UNJUDGED}
FORMAT_1 = Path(__file__).parents[1] / "genretagger/format-1.model"
FIRST, ASKED = EXAMPLES[0].url, UNJUDGED[0].url


@pytest.fixture(scope="module")
def taught_folder(tmp_path_factory, tagger):
    folder = tmp_path_factory.mktemp("taught")
    with Library(folder, tagger) as library:
        fill(library, [*list(demo_records())[::5], *EXAMPLES, *UNJUDGED])
        library.own_genres.add("Changelog")
        library.own_genres.answer("changelog", [record.url for record in EXAMPLES], True)
        library.own_genres.catch_up()
    return folder


@pytest.fixture
def library(taught_folder, data_folder, tagger):
    shutil.copytree(taught_folder, data_folder)
    with Library(data_folder, tagger) as library:
        yield library


def members(library, genre="changelog"):
    return {hit.key for hit in library.search(genres=[genre], limit=100).hits}


def live(library, record):
    return library.annotate([record])[0]


def exported(library):
    return [json.dumps(entry.to_json()) for entry in library.export()]


def test_it_filters_and_counts_like_any_other(library):
    assert members(library) == CHANGELOGS
    assert library.search("crash genre:Changelogs").total == library.search("crash").total > 0
    assert library.search("-genre:changelog").total == library.count() - len(CHANGELOGS)
    assert library.search().facets["changelog"] == library.stats().genres["changelog"] == 9
    library.lenses.save(Lens("Releases", ("Changelog",)))
    assert library.search(lens="releases").total == len(CHANGELOGS)


def test_a_page_gets_the_same_score_saved_or_not(library):
    unsaved = live(library, UNSAVED)
    assert "changelog" in unsaved.genres
    assert "changelog" not in live(library, as_result(UNSAVED)).genres
    assert library.add(UNSAVED)[1] == unsaved == library.read(UNSAVED.url).tagging


def test_an_own_genre_and_a_correction_leave_each_other_alone(library):
    def genres():
        seen = library.read(ASKED).tagging.genres
        assert live(library, as_result(UNJUDGED[0])).genres == seen
        assert (ASKED in members(library)) == ("changelog" in seen)
        return set(seen)

    own, site = library.own_genres, ASKED.rpartition("/")[0]
    models = genres() - {"changelog"}
    own.answer("changelog", [site], False, "site")
    assert genres() == models
    library.correct(PageCorrection(ASKED, ("Changelog",)))
    assert (genres(), library.corrections()) == (models | {"changelog"}, [])
    library.correct(PageCorrection(ASKED, ("blog",)))
    assert genres() == {"blog", "changelog"}
    assert [own.withdraw("changelog", ASKED) for _ in "12"] == [True, False]
    assert genres() == {"blog"}
    own.withdraw("changelog", site, "site")
    assert genres() == {"blog", "changelog"}
    assert [answer.belongs for answer in own.answers("changelog")] == [True] * len(EXAMPLES)


def test_a_site_in_an_own_genre_keeps_each_pages_other_genres(library):
    fill(library, [page("soup", "Leeks", "recipe"), page("boots", "Leather")])
    before = library.genres_by_key()
    library.own_genres.add("spam", learns=False)
    library.correct(SiteCorrection("example.com", ("spam",)))
    for url in ("https://example.com/soup", "https://example.com/boots"):
        assert set(library.read(url).tagging.genres) == {*before[url], "spam"}


def test_a_snapshot_tags_as_the_library_does_and_needs_nothing_of_it(library, tagger):
    library.own_genres.add("spam", learns=False)
    library.correct(SiteCorrection(UNSAVED.url, ("spam",)))
    revision = sql(library.folder, "SELECT revision FROM state")
    saved = json.dumps(read_snapshot(library.folder).to_json())
    assert sql(library.folder, "SELECT revision FROM state") == revision
    pickled = pickle.dumps(Snapshot.from_json(json.loads(saved)))
    snapshot = pickle.loads(pickled)
    tagging = snapshot.apply(snapshot.tagger(tagger).tag(UNSAVED))
    assert (tagging, b"index." in pickled) == (live(library, UNSAVED), False)
    assert {"spam", "changelog"} <= set(tagging.genres)


@pytest.mark.parametrize("name", ["recipe", "recipes", "discussion"])
def test_one_whose_name_the_model_has_too_keeps_just_its_own_pages(library, name):
    fill(library, [GenreEntry(name, learns=False), PageCorrection(FIRST, (name,))])
    library.own_genres.answer(name, [ASKED], True)
    assert members(library, name) == {FIRST, ASKED}


def test_an_answer_ends_its_question_and_moves_the_other_scores(library):
    own = library.own_genres
    questions = own.questions("changelog")
    assert set(questions.likeliest) == {record.url for record in UNJUDGED}
    assert len(questions.doubtful) == 6
    own.answer("changelog", [ASKED], False)
    later = own.questions("changelog")
    assert ASKED not in later.likeliest | later.doubtful
    assert later.likeliest[UNJUDGED[1].url] != questions.likeliest[UNJUDGED[1].url]


def test_another_process_sees_a_genre_come_and_go(library, data_folder, tagger):
    assert "spam" not in library.search().facets
    with Library(data_folder, tagger) as other:
        other.own_genres.add("spam", learns=False)
        for record in EXAMPLES[:4]:
            other.correct(PageCorrection(record.url, ("Spam",)))
        other.correct(SiteCorrection("junk.example", ("spam",)))
        assert members(library, "spam") == {record.url for record in EXAMPLES[:4]}
        assert live(library, Record(url="https://a.junk.example/")).genres[0] == "spam"
        assert library.own_genres.questions("spam") is None
        other.own_genres.remove("spam")
    assert "spam" not in live(library, UNSAVED).scores
    assert members(library) == CHANGELOGS


def test_removing_it_leaves_what_was_about_other_genres(library, data_folder):
    library.correct(PageCorrection(FIRST, ("changelog", "blog")))
    library.correct(PageCorrection(ASKED, ("changelog",)))
    for lens in (Lens("A", ("changelog",), ("faq",)), Lens("B", ("faq",), ("changelog",))):
        library.lenses.save(lens)
    count = library.count()
    library.own_genres.remove("CHANGELOG")
    assert library.corrections() == [PageCorrection(FIRST, ("blog",))]
    assert (library.lenses.own(), library.count()) == ([Lens("B", ("faq",))], count)
    assert '"changelog"' not in "".join(exported(library))
    assert sql(data_folder, "SELECT * FROM profiles") == []
    with pytest.raises(NoSuchGenreError, match="you have none yet"):
        library.own_genres.remove("blog")


def test_a_name_may_be_an_alias_but_not_another_genres(library):
    for taken in ("Forum", "changelogs", "prose fiction", "Blocked"):
        with pytest.raises(OwnGenreError, match="already"):
            library.own_genres.add(taken)
    library.own_genres.add("Joke")
    assert library.search("genre:jokes").genres == ("joke",)


def test_an_export_comes_back_as_the_same_bytes_and_the_same_tags(library, tmp_path, tagger):
    library.own_genres.add("Q&A", learns=False)
    library.own_genres.answer("q&a", [FIRST], False)
    library.correct(SiteCorrection("junk.example", ("Q&A",)))
    library.lenses.save(Lens("Mine", ("changelog",), ("Q&A",)))
    lines = exported(library)
    with Library(tmp_path / "other", tagger) as other:
        entries = [entry_from_json(json.loads(line)) for line in lines]
        fill(other, entries)
        assert exported(other) == lines
        assert set(fill(other, entries)) == {"unchanged"}
        assert live(other, UNSAVED).scores == pytest.approx(live(library, UNSAVED).scores, abs=0.01)


def test_a_removed_example_is_erased_and_unlearnt(library, data_folder):
    before = live(library, UNSAVED).scores["changelog"]
    query = f"SELECT profile FROM profiles JOIN pages USING (copy) WHERE key = '{FIRST}'"
    traces = [profile[-200:-150] for profile in sql(data_folder, query)[0]]
    assert any(trace in bytes_on_disk(data_folder) for trace in traces)
    library.remove(urls=[FIRST])
    assert not any(trace in bytes_on_disk(data_folder) for trace in traces)
    assert FIRST not in [answer.address for answer in library.own_genres.answers()]
    assert live(library, UNSAVED).scores["changelog"] != before
    library.remove(urls=[record.url for record in EXAMPLES[:4]])
    assert members(library) == {record.url for record in EXAMPLES[4:]}


def test_bookmarks_are_examples_enough(library):
    library.own_genres.add("Release")
    marks = [as_result(changelog(number)) for number in range(12, 17)]
    fill(library, [*marks, Record(url="https://bare.example/")])
    library.own_genres.answer("release", [mark.url for mark in marks], True)
    assert members(library, "release") == CHANGELOGS | {mark.url for mark in marks}


def test_it_outlives_a_new_shipped_model(library, data_folder, tagger, monkeypatch):
    newer = replace(load_background(), version="newer")
    for module in ("index.own_genres", "index.taggings"):
        monkeypatch.setattr(f"{module}.load_background", lambda: newer)
    monkeypatch.setattr(tagger, "model_id", "newer")
    with Library(data_folder, tagger) as upgraded:
        assert members(upgraded) == CHANGELOGS
    assert sql(data_folder, "SELECT DISTINCT version FROM profiles") == [("newer",)]


def test_a_model_of_the_users_own_has_it_too(library, data_folder, tagger):
    with Library(data_folder, Tagger.load(FORMAT_1)) as other:
        assert other.tagger.model.encoder is None
        assert members(other) == CHANGELOGS
        assert (
            live(other, UNSAVED).scores["changelog"] == live(library, UNSAVED).scores["changelog"]
        )


def test_a_large_library_is_read_in_the_background(library):
    fill(library, [UNSAVED, *numbered(30)])
    assert library.own_genres.unread() == 31
    library.search()
    deadline = time.monotonic() + 60
    while library.own_genres.unread() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert UNSAVED.url in members(library)


def test_it_still_tags_when_profiles_cannot_be_stored(library, data_folder, monkeypatch):
    def refuse(*_):
        raise StoreError("The disk is full.")

    sql(data_folder, "DELETE FROM profiles")
    monkeypatch.setattr("index.store.own_genres.put_profiles", refuse)
    assert "changelog" in live(library, UNSAVED).genres
