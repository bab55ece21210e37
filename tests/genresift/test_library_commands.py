import errno
import json
import os

import pytest

from index.library import Library
from tests.genresift.running import run
from tests.index.pages import fill, page, sql


@pytest.fixture
def filled(data_folder, tagger):
    with Library(data_folder, tagger) as library:
        fill(
            library,
            [
                page("ode", "Mist in the harbour", "poetry", title="[red]Ode\x1b[2J"),
                page("https://shop.example.org/boots", "Boots for the harbour\x07", "shopping"),
            ],
        )


def test_an_empty_library_says_how_to_fill_it():
    assert "genresift add" in run("search", "mist").stdout


@pytest.mark.usefixtures("filled")
class TestWithPages:
    def test_search_prints_page_text_as_text(self):
        output = run("search", "harbour").stdout
        assert "[red]Ode" in output
        assert "1-2 of 2 pages." in output
        assert not {"\x1b", "\x07"} & set(output)

    def test_search_as_json(self):
        answer = json.loads(run("search", "the", "harbour", "--genre", "Poem", "--json").stdout)
        assert [hit["url"] for hit in answer["hits"]] == ["https://example.com/ode"]
        assert answer["facets"] == {"poetry": 1, "shopping": 1}

    def test_search_takes_a_word_with_a_minus(self):
        assert json.loads(run("search", "harbour", "-boots", "--json").stdout)["total"] == 1
        assert json.loads(run("search", "mist", "-harbour", "--json").stdout)["total"] == 0
        assert run("search", "harbour", "--gnere", "poetry").exit_code == 2

    def test_search_explains_an_empty_answer(self):
        assert "2 without it" in run("search", "harbour", "--genre", "recipe").stdout
        assert 'Did you mean: "harbour"' in run("search", '"harbor"').stdout
        assert "Searched for: harbour" in run("search", "harbourr").stdout
        unknown = run("search", "harbour", "--genre", "sonnets")
        assert (unknown.exit_code, "poetry" in unknown.stderr) == (1, True)

    def test_remove(self):
        missed = run("remove", "example.org")
        assert (missed.exit_code, "--site example.org" in missed.stderr) == (1, True)
        removed = run("remove", "example.com/ode", "--site", "example.org")
        assert (removed.exit_code, removed.stdout) == (0, "Removed 2 pages.\n")

    def test_remove_offers_a_near_address_and_asks_before_a_site_erases_many_pages(self):
        missed = run("remove", "example.com/ode#end")
        assert (missed.exit_code, "mean https://example.com/ode?" in missed.stderr) == (1, True)
        refused = run("remove", "--site", "com,org")
        assert (refused.exit_code, "Erase the 2 pages" in refused.stdout) == (1, True)
        assert run("remove", "--site", "com,org", "--yes").stdout == "Removed 2 pages.\n"

    def test_remove_takes_a_folder_with_the_files_that_are_gone_from_it(self, tmp_path):
        for name in ("notes/a.md", "notes/deep/b.md", "notes2/c.md"):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(name)
        run("add", tmp_path / "notes", tmp_path / "notes2")
        (tmp_path / "notes/deep/b.md").unlink()
        assert run("remove", "", "--yes").exit_code == 2
        assert run("remove", tmp_path / "notes", "--yes").stdout == "Removed 2 pages.\n"

    def test_remove_takes_a_file_even_one_that_is_gone(self, tmp_path):
        note, saved = tmp_path / "note.md", tmp_path / "saved.html"
        note.write_text("Walrus")
        saved.write_text("<!-- saved from url=(0020)https://example.net/ -->\n<p>Puffin")
        run("add", note, saved)
        note.unlink()
        assert run("remove", note, saved).stdout == "Removed 2 pages.\n"
        assert "1  removed before" in run("add", tmp_path).stdout
        assert run("add", saved).stdout.startswith("1 added")

    def test_remove_asks_before_a_file_erases_many_pages(self, tmp_path):
        run("export", "--out", backup := tmp_path / "backup.jsonl")
        refused = run("remove", backup)
        assert (refused.exit_code, "Erase the 2 pages" in refused.stdout) == (1, True)
        assert run("remove", backup, "--yes").stdout == "Removed 2 pages.\n"
        assert run("add", backup).stdout.startswith("0 added")
        assert run("add", backup, "--include-removed").stdout.startswith("2 added")

    @pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")
    def test_an_export_is_private_and_the_same_each_time(self, tmp_path):
        paths = [tmp_path / name for name in ("one.jsonl.gz", "two.jsonl.gz")]
        for path in paths:
            run("export", "--out", path)
        assert paths[0].read_bytes() == paths[1].read_bytes()
        assert paths[0].stat().st_mode & 0o077 == 0

    def test_an_export_that_fails_leaves_no_file(self, tmp_path, monkeypatch):
        def fail(_):
            raise OSError(errno.ENOSPC, "No space left on device")

        (out := tmp_path / "out").mkdir()
        monkeypatch.setattr(os, "fsync", fail)
        assert "No space left" in run("export", "--out", out / "all.jsonl").stderr
        assert list(out.iterdir()) == []

    def test_a_damaged_page_is_named_and_the_rest_goes_on(self, data_folder, tmp_path):
        sql(data_folder, "UPDATE contents SET record = x'00' WHERE id = 1")
        reindexed = run("reindex")
        assert (reindexed.exit_code, reindexed.stdout) == (1, "Reindexed 1 page.\n")
        assert "example.com/ode is damaged" in reindexed.stderr
        assert run("export", "--out", tmp_path / "all.jsonl").exit_code == 1
        [written] = tmp_path.glob("*.jsonl")
        assert (written.name, "Boots" in written.read_text()) == ("incomplete-all.jsonl", True)

    def test_stats(self):
        assert "2 from 2 sites" in run("stats").stdout
        assert json.loads(run("stats", "--json").stdout)["genres"] == {"poetry": 1, "shopping": 1}

    def test_reindex_mends_damaged_tags(self, data_folder):
        sql(data_folder, "UPDATE taggings SET tagging = 'oops'")
        assert "genresift reindex" in run("search", "mist").stderr
        assert run("reindex").stdout == "Reindexed 2 pages.\n"
        assert "1 of 1 page" in run("search", "mist").stdout

    @pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.jsonl.xz"])
    def test_add_reads_an_export_back_whole(self, tmp_path, monkeypatch, name):
        run("corrections", "set", "--site", "example.net", "news")
        run("corrections", "set", "https://example.net/unsaved", "--none")
        exported = run("export").stdout
        assert run("export", "--out", tmp_path / name).exit_code == 0
        assert "already exists" in run("export", "--out", tmp_path / name).stderr

        monkeypatch.setenv("GENRESIFT_DATA", str(tmp_path / "elsewhere"))
        assert run("add", tmp_path / name).exit_code == 0
        assert run("export").stdout == exported
        assert len(exported.splitlines()) == 4


def test_corrections_are_set_listed_and_undone():
    line = "site  example.com  News, Blog\n"
    assert run("corrections", "set", "--site", "www.example.com", "News", "blog").stdout == line
    assert run("corrections", "list").stdout == line
    assert run("corrections", "set", "example.com").exit_code == 2
    assert run("corrections", "undo", "example.com").exit_code == 1
    assert run("corrections", "undo", "--site", "example.com").exit_code == 0
    assert run("corrections", "list", "--json").stdout == ""
