import random
from dataclasses import replace

import pytest

from genresift.benchmark.kills import PlainTagger
from genretagger.corrections import PageCorrection, SiteCorrection
from index.engine import segment
from index.library import Library
from index.store import database
from tests.index.pages import (
    assert_index_agrees_with_store,
    bytes_on_disk,
    fill,
    found,
    numbered,
    page,
    sql,
)

SECRET = "https://example.com/diagnosis"


def test_no_trace_of_any_version_stays_on_disk(library, tagger):
    fill(library, [*numbered(8), page(SECRET, "narwhal", "faq")])
    fill(library, [page(SECRET, "axolotl")])
    blobs = sql(library.folder, "SELECT text, record FROM contents ORDER BY id")[-2:]
    traces = [b"narwhal", b"axolotl", b"diagnosis", *blobs[0], *blobs[1]]
    with Library(library.folder, tagger) as server:
        assert found(server, "axolotl") == ["diagnosis"]
        assert all(trace in bytes_on_disk(library.folder) for trace in traces)

        assert library.remove(urls=[SECRET]) == 1
        assert [trace for trace in traces if trace in bytes_on_disk(library.folder)] == []
        assert found(server, "axolotl") == []
        assert server.search("axolotk").suggestion is None
        assert server.search("harbour").total == 8
    library.catch_up()
    assert_index_agrees_with_store(library.folder)


def test_no_stray_copy_of_an_address_stays_in_the_store(library):
    """SQLite leaves some behind when it splits its pages, which takes a few hundred rows."""
    rng = random.Random(0)
    names = [f"{rng.getrandbits(64):016x}" + "x" * rng.randrange(200) for _ in range(600)]
    fill(library, [PageCorrection(f"example.com/{name}", ("faq",)) for name in names])
    library.add(page(SECRET, "text"))
    for name in names[::2]:
        library.undo_correction("page", f"example.com/{name}")
    library.remove(urls=[SECRET])
    on_disk = bytes_on_disk(library.folder)
    assert [name for name in names if name[:16].encode() in on_disk] == names[1::2]


def test_a_page_removed_while_its_segment_is_written_does_not_get_in(library, monkeypatch):
    write = segment.write

    def write_then_remove(*arguments):
        write(*arguments)
        library.remove(urls=[SECRET])

    monkeypatch.setattr(segment, "write", write_then_remove)
    fill(library, [*numbered(2), page(SECRET, "narwhal")])
    assert b"narwhal" not in bytes_on_disk(library.folder)
    assert_index_agrees_with_store(library.folder)


@pytest.mark.parametrize(
    "site", ["Example.com", "github.io", "docs.example.com/1", "com", "notexample.com,github.io"]
)
def test_removing_a_site_covers_what_searching_for_it_finds(library, site):
    hosts = ["www.example.com", "docs.example.com", "notexample.com", "ann.github.io"]
    fill(library, [page(f"https://{host}/{n}", "text", "faq") for n, host in enumerate(hosts)])
    rule = library.correct(SiteCorrection("example.com", ("blog",)))
    others = library.search(f"-site:{site}").hits

    assert library.remove(sites=[site]) == len(hosts) - len(others) > 0
    assert library.search().hits == others
    kept = [PageCorrection(key, ("faq",)) for key in sorted(hit.key for hit in others)]
    assert library.corrections() == [*kept, rule]
    assert library.remove(urls=[SECRET], sites=[site]) == 0


def test_no_piece_of_a_removed_page_stays_after_its_neighbours_have_gone(data_folder, monkeypatch):
    """It takes many rows of many sizes, and many removals, for SQLite to leave strays."""
    monkeypatch.setattr(database, "_is_mostly_free", lambda db: False)
    rng = random.Random(0)
    names = [rng.randbytes(8).hex() for _ in range(1200)]
    records = [
        replace(page(name, rng.randbytes(rng.randint(40, 400)).hex(" ", 30)), note=name * (n % 9))
        for n, name in enumerate(names)
    ]
    with Library(data_folder, PlainTagger()) as library:
        fill(library, records)
        blobs = sql(data_folder, "SELECT text, record FROM contents ORDER BY id")
        pieces = {
            name: [name.encode(), text[-16:-4]]
            for name, (text, _) in zip(names, blobs, strict=True)
        }
        every_blob = b"".join(b"".join(row) for row in blobs)
        rng.shuffle(names)
        for start in range(0, 1000, 200):
            gone = names[start : start + 200]
            library.remove(urls=[f"example.com/{name}" for name in gone])
            on_disk = (data_folder / "library.sqlite").read_bytes()
            left = [piece for name in gone for piece in pieces[name] if piece in on_disk]
            # Compressed pages have some bytes in common, and those say nothing.
            assert [piece for piece in left if every_blob.count(piece) <= 1] == []
            assert all(piece in on_disk for piece in pieces[names[-1]])


def test_removing_most_of_a_library_gives_the_space_back(library):
    fill(
        library, [page(f"p{n}", random.Random(n).randbytes(20_000).hex(" ", 30)) for n in range(20)]
    )
    library.remove(sites=["example.com"])
    assert library.stats().store_bytes < 200_000


def test_a_removal_that_was_killed_is_finished_at_the_next_start(library, tagger, monkeypatch):
    fill(library, [*numbered(8), page(SECRET, "narwhal")])
    with monkeypatch.context() as patch:
        patch.setattr(library, "_erase_traces", lambda: None)
        library.remove(urls=[SECRET])
    assert b"narwhal" in bytes_on_disk(library.folder)
    Library(library.folder, tagger).close()
    on_disk = bytes_on_disk(library.folder)
    assert (b"narwhal" in on_disk, b"diagnosis" in on_disk) == (False, False)
