"""Stores that earlier releases wrote open whole."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from genretagger.corrections import PageCorrection, SiteCorrection
from genretagger.records import Record
from genretagger.tagging import Tagging
from index.entries import entry_from_json
from index.errors import ForgottenError, StoreError
from index.library import Library
from index.own_genres import read_snapshot
from index.store import migration
from tests.index.pages import (
    assert_index_agrees_with_store,
    bytes_on_disk,
    fill,
    found,
    sql,
    undated,
)

FORMAT_1 = [
    PageCorrection("https://example.net/never-saved", ("faq",)),
    SiteCorrection("example.org", ("recipe",)),
    Record(
        url="https://example.com/ebb",
        html="<title>Ebb</title><p>The tide goes out without a word<br>and leaves the sand",
        correction=("poetry", "personal"),
    ),
    Record(id=7, text="Bring the café key back on Friday.", title="Note", correction=()),
    Record(url="https://kitchen.example.org/oatcakes", title="Oatcakes", snippet="Oats and butter"),
]


@pytest.fixture
def store_of(data_folder):
    def place(name):
        data_folder.mkdir()
        shutil.copy(Path(__file__).with_name(f"{name}.sqlite"), data_folder / "library.sqlite")
        return data_folder

    return place


def test_format_1_opens_whole(store_of, tagger):
    with Library(folder := store_of("format-1"), tagger) as library:
        assert undated(library.export()) == FORMAT_1
        assert found(library, "tide", genres=["poetry"]) == ["ebb"]
        assert found(library, "oat", genres=["recipe"]) == ["oatcakes"]
        assert library.read("id:7").text == "Bring the café key back on Friday."
        assert library.read("id:7").tagging.id == 7
        assert library.add(FORMAT_1[2])[0] == "unchanged"
        assert library.stats().bookmarks == 1
        library.catch_up()
        assert_index_agrees_with_store(folder)
        library.remove(urls=["example.com/ebb"])
        assert b"example.com/ebb" not in bytes_on_disk(folder)


def test_format_1_gains_fragments_and_keeps_every_page(store_of, tagger):
    with Library(store_of("format-1-addresses"), tagger) as library:
        assert [library.search("walnut", genres=[it]).total for it in ("recipe", "blog")] == [1, 1]
        route = library.read("https://docs.example.org/#/install")
        assert (route.text, route.details.saved) == ("alphaword", "2020-09-13T12:26:40Z")
        assert route.tagging.genres == ["faq"]
        assert library.read("https://docs.example.org/") is None
        assert library.correction_on("page", "https://example.com/loose").genres == ("poetry",)
        for word in ("plain", "tracked"):
            [hit] = library.search(word).hits
            assert library.read(hit.key).text == word


def format_2_export():
    lines = Path(__file__).with_name("format-2.jsonl").read_text("utf-8").splitlines()
    return [entry_from_json(json.loads(line)) for line in lines]


@pytest.mark.parametrize("source", ["store", "export"])
def test_format_2_opens_whole(store_of, data_folder, tagger, source):
    """Its own genres `video`, `wiki` and `blocked` have names that the model has taken since."""
    with Library(store_of("format-2") if source == "store" else data_folder, tagger) as library:
        fill(library, format_2_export() if source == "export" else [])
        ebb = library.read("https://example.com/ebb")
        assert (ebb.tagging.genres, ebb.details.note) == (["poetry", "video"], "Read aloud")
        assert "limpets" in library.read(ebb.key, ebb.copies[1].id).text
        assert library.read("http://example.com/walnut").details.tags == ("one", "two")
        assert library.corrections() == [
            PageCorrection("https://example.com/ebb", ("poetry",)),
            PageCorrection("https://example.net/never-saved", ("faq",)),
            PageCorrection("id:7", ()),
            SiteCorrection("example.org", ("recipe",)),
        ]
        assert {(it.genre, it.address, it.belongs) for it in library.own_genres.answers()} == {
            ("video", ebb.key, True),
            ("video", "clips.example", True),
            ("blocked", "https://sho.rt/1", True),
            ("wiki", "https://sho.rt/1", True),
            ("wiki", "http://example.com/walnut", True),
            ("wiki", "https://kitchen.example.org/oatcakes", False),
            ("wiki", "id:7", False),
        }
        members = [sorted(found(library, genres=[name])) for name in ("video", "wiki", "blocked")]
        assert members == [["ebb"], ["1", "walnut"], ["1"]]
        assert found(library, lens="Calm") == []

        near = ["https://www.example.com/walnut/", "https://example.com/heron"]
        assert [it.basis for it in library.annotate([Record(url=url) for url in near])] == [
            "page"
        ] * 2
        old = [Record(url="https://example.com/removed"), Record(url=ebb.key, tags=("sea",))]
        removed, dismissed = library.add_many(old)
        assert (type(removed), dismissed.outcome) == (ForgottenError, "unchanged")
        assert set(fill(library, format_2_export())) == {"unchanged"}
        library.catch_up()
        assert library.count() == 5
    assert_index_agrees_with_store(data_folder)


@pytest.mark.parametrize(("name", "genres"), [("format-1", []), ("format-2", ["video"])])
def test_own_genres_are_read_without_migrating(store_of, name, genres):
    store = store_of(name) / "library.sqlite"
    before = store.read_bytes()
    snapshot = read_snapshot(store.parent)
    tagging = snapshot.apply(Tagging.empty(None, "https://clips.example/a", [], "url"))
    assert (tagging.genres, store.read_bytes()) == (genres, before)
    assert list(store.parent.iterdir()) == [store]


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_migrated_store_is_laid_out_like_a_new_one(store_of, tagger, tmp_path, name):
    query = "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY name"
    folder = store_of(name)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda f: Library(f, tagger).close(), [folder, folder, tmp_path / "new"]))
    assert sql(folder, query) == sql(tmp_path / "new", query)
    assert sql(folder, "PRAGMA foreign_key_check") == []


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_migration_that_fails_changes_nothing(store_of, tagger, monkeypatch, name):
    def fail_at_the_end(db, old_format):
        move(db, old_format)
        raise OSError(28, "No space left on device")

    move, folder = migration.move, store_of(name)
    before = (folder / "library.sqlite").read_bytes()
    monkeypatch.setattr(migration, "move", fail_at_the_end)
    with pytest.raises(StoreError, match="is full"):
        Library(folder, tagger)
    assert (folder / "library.sqlite").read_bytes() == before


def test_a_damaged_page_does_not_stop_the_migration(store_of, tagger):
    folder = store_of("format-1")
    sql(folder, "UPDATE contents SET record = x'00' WHERE page = (SELECT min(id) FROM pages)")
    with Library(folder, tagger) as library:
        assert found(library, "tide") == ["ebb"]
        assert library.count() == 3
