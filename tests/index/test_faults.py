import gc
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from genretagger.corrections import PageCorrection
from genretagger.records import Record
from index.engine import analysis, indexer
from index.errors import StoreError
from index.library import Library
from index.storage import Storage
from index.store.database import Database
from tests.index.pages import (
    LengthTagger,
    assert_index_agrees_with_store,
    fill,
    found,
    numbered,
    page,
    segments,
    sql,
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def folder(data_folder, tagger):
    """A closed library of twelve pages."""
    with Library(data_folder, tagger) as library:
        fill(library, numbered(12))
    return data_folder


def overwrite(path, offset, data=b"\xff" * 64):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def part(folder, suffix):
    return next((folder / "index").glob(f"*/*{suffix}"))


DAMAGE = {
    "deleted": lambda folder: shutil.rmtree(folder / "index"),
    "contents lost": lambda folder: part(folder, ".toc").unlink(),
    "postings emptied": lambda folder: part(folder, ".seg").write_bytes(b""),
    "postings scrambled": lambda folder: overwrite(part(folder, ".seg"), 900),
    "arrays scrambled": lambda folder: overwrite(part(folder, ".npz"), 200),
}


# Only the postings of an open segment are still read.
IN_USE = ["deleted", "postings emptied", "postings scrambled"]


@pytest.mark.parametrize(
    ("damage", "in_use"),
    [(it, False) for it in DAMAGE] + [pytest.param(it, True, marks=posix_only) for it in IN_USE],
)
def test_a_damaged_index_changes_no_answer_and_is_rebuilt(folder, tagger, damage, in_use):
    with Library(folder, tagger) as running, Library(folder, tagger) as fresh:
        before = running.search('"the harbour"')
        if not in_use:
            running.close()
        DAMAGE[damage](folder)
        library = running if in_use else fresh
        assert library.search('"the harbour"') == before
    assert_index_agrees_with_store(folder)


def test_a_lost_index_too_large_for_memory_is_rebuilt_by_the_search(folder, tagger, monkeypatch):
    monkeypatch.setattr(indexer, "SEGMENT_PAGES", 4)
    shutil.rmtree(folder / "index")
    with Library(folder, tagger) as library:
        assert library.search("harbour").total == 12
        assert segments(folder)
        library.catch_up()
    assert_index_agrees_with_store(folder)


def test_catching_up_deletes_what_a_killed_merge_left(folder, tagger):
    shutil.copytree(segments(folder)[0], folder / "index" / f"segment-{0:016x}")
    with Library(folder, tagger) as library:
        library.catch_up()
    assert_index_agrees_with_store(folder)


def test_an_index_made_by_another_analyser_is_rebuilt(folder, tagger, monkeypatch):
    old = segments(folder)
    monkeypatch.setattr(analysis, "VERSION", "next")
    with Library(folder, tagger) as library:
        library.catch_up()
    assert segments(folder) != old
    assert_index_agrees_with_store(folder)


def test_a_store_restored_from_a_backup_is_not_searched_through_a_later_index(folder, tagger):
    backup = (folder / "library.sqlite").read_bytes()
    with Library(folder, tagger) as library:
        fill(library, [page(f"later{n}", "walrus") for n in range(12)])
    (folder / "library.sqlite").write_bytes(backup)
    with Library(folder, tagger) as library:
        library.add(page("new", "puffin"))
        assert (found(library, "walrus"), found(library, "puffin")) == ([], ["new"])
        assert library.search("harbour").total == 12


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: overwrite(path, 0), "is damaged"),
        (lambda path: overwrite(path, 4096 * 4), "is damaged"),
        (lambda path: os.truncate(path, 10_000), "is damaged"),
        (lambda path: sql(path.parent, "PRAGMA user_version = 99"), "newer Genresift"),
        (lambda path: sql(path.parent, "PRAGMA application_id = 5"), "another program"),
    ],
)
def test_a_store_that_cannot_be_read_is_refused_and_left_alone(folder, tagger, spoil, message):
    path = folder / "library.sqlite"
    spoil(path)
    before = path.read_bytes(), segments(folder)
    with pytest.raises(StoreError, match=message):
        Library(folder, tagger)
    assert (path.read_bytes(), segments(folder)) == before


def test_one_damaged_page_is_named_and_stops_nothing_else(folder, tagger):
    sql(folder, "UPDATE contents SET record = x'00', text = x'00' WHERE id = 3")
    sql(folder, "UPDATE contents SET text = x'00' WHERE id = 4")
    shutil.rmtree(folder / "index")
    exported = []
    with Library(folder, tagger) as library:
        assert library.search("harbour").total == 10
        library.edit("example.com/p2", {"note": "Mine"})
        with pytest.raises(StoreError, match=r"1 of the copies .* https://example.com/p2 is dam"):
            exported.extend(library.export())
        assert [(bool(record.text), record.note) for record in exported] == [
            *[(True, None)] * 2,
            (False, "Mine"),
            *[(True, None)] * 9,
        ]
        [damaged] = library.reindex()
        assert "example.com/p2 is damaged" in str(damaged)
        assert library.search("harbour").total == 11
        assert library.remove(urls=["https://example.com/p2"]) == 1


@contextmanager
def files_limited_to(size):
    """Make the system refuse to grow any file past `size`, as a full disk does."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix_only
def test_a_full_disk_gets_a_sentence_and_loses_nothing(folder, tagger):
    large = [page(f"large{n}", os.urandom(20_000).hex(" ", 20)) for n in range(20)]
    acknowledged = []
    with Library(folder, tagger) as library:
        with files_limited_to(400_000):
            with pytest.raises(StoreError, match="is full"):
                acknowledged.extend(map(library.add, large))
            with pytest.raises(StoreError, match="is full"):
                fill(library, large)
            assert library.search().total == 12 + len(acknowledged) > 12
        assert fill(library, large).count("unchanged") == len(acknowledged)
    assert_index_agrees_with_store(folder)


@posix_only
@pytest.mark.parametrize("room", [0, 4096])
def test_a_disk_that_is_full_from_the_start_can_be_searched_and_exported(folder, tagger, room):
    with Library(folder, tagger) as library:
        library.add(page("unindexed", "harbour"))
        exported = list(library.export())
    with ExitStack() as full:
        full.enter_context(files_limited_to(room))
        with Library(folder, LengthTagger(tagger)) as library:
            library.catch_up()
            assert library.search("harbour").total == 13
            assert list(library.export()) == exported
            with pytest.raises(StoreError, match="is full"):
                library.add(page("new", "text"))
            full.close()
            assert library.add(page("new", "text"))[0] == "added"


@posix_only
def test_a_data_folder_may_have_any_name(tmp_path, tagger):
    with Library(tmp_path / "a?b#c %41 é", tagger) as library:
        fill(library, numbered(1))
        assert sql(library.folder, "SELECT count(*) FROM pages") == [(1,)]


@posix_only
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_disk_that_fills_while_the_index_is_written_leaves_it_searchable(library):
    """A Whoosh writer that fails leaves its files for the garbage collector to close."""
    many_words = " ".join(f"w{n}" for n in range(10_000))
    with files_limited_to(400_000):
        with pytest.raises(StoreError, match="is full"):
            fill(library, [page("a", many_words)])
        assert segments(library.folder) == []
        assert found(library, "w9999") == ["a"]
    gc.collect()


def test_a_task_that_fails_is_logged_once_and_names_no_page(folder, tagger, caplog):
    class Failing(LengthTagger):
        def tag_all(self, records, pages):
            raise KeyError(records[0].url)

    with Library(folder, Failing(tagger)) as library:
        assert [library.search("harbour").total for _ in range(2)] == [12, 12]
    [message] = caplog.messages
    assert message.startswith("Tagging failed, and will be tried again. KeyError")
    assert "example.com" not in message


def test_a_search_is_one_read_transaction_after_a_look_at_own_genres(folder, tagger, monkeypatch):
    with Library(folder, tagger) as library:
        begun, reading = [], Database.reading
        monkeypatch.setattr(Database, "reading", lambda db: begun.append(db) or reading(db))
        assert library.search("harbour").total == 12
    assert len(begun) == 2


def test_a_file_in_place_of_the_data_folder_gets_a_sentence(tmp_path, tagger):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="cannot be used"):
        Library(tmp_path / "file", tagger)


@posix_only
def test_the_data_folder_is_private_even_if_it_was_not(data_folder, tagger):
    data_folder.mkdir(mode=0o755)
    with Library(data_folder, tagger) as library:
        fill(library, numbered(1))
        assert [path for path in [data_folder, *data_folder.iterdir()] if is_shared(path)] == []


def test_other_files_in_the_data_folder_are_left_alone(data_folder, tagger):
    theirs = data_folder / "index" / "notes" / "draft.txt"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    with Library(data_folder, tagger) as library:
        fill(library, numbered(1))
    assert theirs.read_text() == "mine"


def test_several_may_open_a_new_folder_at_once(tmp_path):
    for number in range(20):
        with ThreadPoolExecutor(3) as pool:
            for storage in pool.map(Storage, [tmp_path / str(number)] * 3):
                with storage:
                    assert storage.count() == 0


def is_shared(path):
    return path.stat().st_mode & 0o077


def test_searching_annotating_saving_and_importing_at_once_lose_nothing(data_folder, tagger):
    def save(library, name):
        for n in range(15):
            library.add(page(f"{name}{n}", f"saved {name}{n}"))
            library.correct(PageCorrection(f"https://example.com/{name}{n}", ("faq",)))
            assert found(library, f"{name}{n}", genres=["faq"]) == [f"{name}{n}"]

    def churn(library):
        for _ in range(5):
            library.add(page("gone", "fleeting"))
            assert library.annotate([Record(url="https://example.com/gone")])[0].basis == "page"
            assert library.remove(urls=["https://example.com/gone"]) == 1

    with ThreadPoolExecutor(4) as pool:
        opening = [pool.submit(Library, data_folder, tagger) for _ in range(2)]
        with opening[0].result() as server, opening[1].result() as importer:
            tasks = [
                pool.submit(fill, importer, numbered(120)),
                pool.submit(save, server, "x"),
                pool.submit(save, server, "y"),
                pool.submit(churn, server),
            ]
            for task in tasks:
                task.result()
            assert [server.search(w).total for w in ("harbour", "saved", "fleeting")] == [
                120,
                30,
                0,
            ]
            server.catch_up()
    assert_index_agrees_with_store(data_folder)
