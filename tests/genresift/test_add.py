import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from click.testing import CliRunner

from genresift.commands.add import add
from genresift.commands.export import export
from genretagger.records import Record
from index.library import Library
from tests.index.fetch.site import Site, answer, page, stay_on_loopback

COMMAND = [sys.executable, "-c", "from genresift.commands.add import add; add()", "--delay=0"]
needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stay_on_loopback(monkeypatch)


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def library(data_folder, tagger):
    with Library(data_folder, tagger) as opened:
        yield opened


def run(*arguments, input=None):
    arguments = [*arguments, "--delay=0", "--jobs=1"]
    return CliRunner().invoke(add, arguments, input=input, catch_exceptions=False)


def titles(library, query=""):
    return sorted(hit.title for hit in library.search(query).hits)


def test_a_folder_is_added_and_then_updated(tmp_path, library):
    (folder := tmp_path / "notes").mkdir()
    (folder / "tide.html").write_text(page("Tide"))
    (folder / "soup.md").write_text("# Soup\nBoil the peas.")
    assert run("notes").stdout == "2 added, 0 updated, 0 unchanged, 0 failed.\n"
    (folder / "soup.md").write_text("# Soup\nBoil the lentils.")
    assert run("notes").stdout == "0 added, 1 updated, 1 unchanged, 0 failed.\n"
    assert titles(library, "lentils") == ["Soup"]


def test_bad_records_are_reported_by_line_and_the_rest_are_stored(tmp_path, library):
    lines = [
        '{"id": 1, "title": "One", "text": "First"}',
        "{broken",
        '{"text": "Nameless"}',
        json.dumps({"id": 4, "html": "<div>" * 5_000}),
        '{"id": 5, "title": "Five", "text": "Last"}',
    ]
    (tmp_path / "pages.jsonl").write_text("\n".join(lines))
    result = run("pages.jsonl", "gone\x1b[2J.html")
    assert result.exit_code == 1
    origins = [line.partition(": ")[0] for line in result.stderr.splitlines()]
    assert origins == ["pages.jsonl:2", "pages.jsonl:3", "pages.jsonl:4", "gone [2J.html"]
    assert "2 added, 0 updated, 0 unchanged, 4 failed." in result.stdout
    assert titles(library) == ["Five", "One"]


def test_an_export_reads_back_whole_and_offline(tmp_path, site, monkeypatch):
    entries = [
        {"url": f"{site.url}/a", "html": page("Tide"), "correction": ["poetry"]},
        {"url": f"{site.url}/bookmark", "title": "Soup"},
        {"id": 3, "text": "A note"},
        {"page": "https://b.example/", "correction": []},
        {"site": "c.example", "correction": ["blog"]},
    ]
    assert "2 corrections" in run("-", input="\n".join(map(json.dumps, entries))).stdout
    exported = CliRunner().invoke(export).stdout
    monkeypatch.setenv("GENRESIFT_DATA", str(tmp_path / "elsewhere"))
    assert run("-", input=exported).exit_code == 0
    again = CliRunner().invoke(export).stdout
    assert again == exported
    lines = [json.loads(line) for line in again.splitlines()]
    assert [entry for entry in entries if not any(entry.items() <= x.items() for x in lines)] == []
    assert site.connections == 0


def test_a_failed_bookmark_is_kept_and_tried_again_and_a_copy_is_never_lost(site, library):
    site.routes = {"/up": page("Up"), "/down": answer(status=500)}
    sheet = f"title,url\nFine,{site.url}/up\nPea soup,{site.url}/down\n"
    first = run("-", input=sheet)
    assert first.exit_code == 1
    assert "1 added, 0 updated, 0 unchanged, 1 failed." in first.stdout
    assert "1  The server answered 500" in first.stdout
    assert [hit.tagging.basis for hit in library.search("soup").hits] == ["result"]

    site.routes = {"/up": answer(status=500), "/down": page("Back")}
    assert "0 added, 1 updated, 1 unchanged, 0 failed." in run("-", input=sheet).stdout
    assert site.paths == ["/up", "/down", "/down"]

    assert run("-", "--refresh", input=sheet).exit_code == 1
    assert titles(library) == ["Back", "Up"]


def test_a_typed_address_is_fetched_afresh_and_crawled_on_request(site, library):
    site.routes = {"/": page("Old", "/a"), "/a": page("A", "/b"), "/b": page("B")}
    run(site.url.removeprefix("http://"))
    site.routes["/"] = page("New", "/a")
    assert "1 added, 1 updated" in run(site.url, "--crawl", "--depth=1").stdout
    assert "1 added" in run(site.url, "--crawl").stdout
    assert titles(library) == ["A", "B", "New"]
    assert site.paths.count("/a") == 1


@needs_signals
def test_ctrl_c_while_waiting_for_standard_input_ends_cleanly(library):
    with subprocess.Popen([*COMMAND, "-"], stdin=subprocess.PIPE, text=True) as process:
        print('{"url": "https://a.example/"}\n' * 200, file=process.stdin, flush=True)
        while process.poll() is None and not library.count():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130


@needs_signals
@pytest.mark.parametrize("interruption", ["SIGINT", "SIGKILL"])
def test_an_interrupted_import_resumes(tmp_path, site, library, interruption):
    site.routes = {"/a": page("A"), "/b": site.hang, "/c": page("C")}
    (tmp_path / "links.txt").write_text("\n".join(site.url + path for path in site.routes))
    with subprocess.Popen([*COMMAND, "links.txt"], stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (library.count() and "/b" in site.paths):
            time.sleep(0.05)
        process.send_signal(getattr(signal, interruption))
        output = process.communicate(timeout=20)[0]
    if interruption == "SIGINT":
        assert (process.returncode, "0 failed" in output) == (130, True)
    site.routes["/b"] = page("B")
    assert run("links.txt").exit_code == 0
    assert titles(library) == ["A", "B", "C"]
    assert site.paths == ["/a", "/b", "/b", "/c"]


@pytest.fixture
def history(site, monkeypatch):
    """A history of public addresses, which reach the test's site as their proxy."""
    monkeypatch.setenv("HTTP_PROXY", site.url)
    site.routes = {"/new": page("New"), "/old": page("Old")}
    visits = [("new", time.time()), ("new?token=1", time.time()), ("old", 1_500_000_000)]
    with closing(sqlite3.connect("places.sqlite")) as database, database:
        database.execute("CREATE TABLE moz_places (url, title, hidden, last_visit_date)")
        database.executemany(
            "INSERT INTO moz_places VALUES ('http://news.example.org/' || ?, '', 0, ? * 1e6)",
            visits,
        )
    return "places.sqlite"


@pytest.mark.parametrize("reply", ["n\n", "\n", ""])
def test_history_is_not_fetched_without_consent(history, site, reply):
    result = run(history, input=reply)
    assert "2 pages on 1 site" in result.stdout
    assert "2  news.example.org" in result.stdout
    assert (result.exit_code, site.connections) == (1, 0)


@pytest.mark.parametrize("since", ["2020-01-31", "2020/01/31", "30d", "2 weeks ago"])
def test_history_since(history, site, since):
    assert "holding a password or token" in run(history, "--since", since, input="y\n").stdout
    assert site.paths == ["http://news.example.org/new"]


def test_yes_agrees_beforehand(history, library):
    assert run(history, "--yes").exit_code == 0
    assert titles(library) == ["New", "Old"]


@pytest.mark.parametrize("since", ["01/02/2024", "3m", "9999y"])
def test_an_unclear_date_is_refused(since):
    assert "year first" in run("places.sqlite", "--since", since).stderr


def test_since_is_not_ignored_in_silence(site):
    assert "no SOURCE is one" in run(site.url, "--since=30d").stderr
    assert site.connections == 0


def test_a_dry_run_lists_and_does_nothing(history, site, data_folder):
    assert run(history, "--dry-run").stdout.splitlines() == [
        "fetch\thttp://news.example.org/new",
        "fetch\thttp://news.example.org/old",
    ]
    assert (site.connections, data_folder.exists()) == (0, False)


def test_a_removed_link_is_not_even_fetched_unless_typed(site, library, tmp_path):
    site.routes["/a"] = page("Tide")
    (tmp_path / "links.txt").write_text(f"{site.url}/a\n")
    run("links.txt")
    library.remove(urls=[f"{site.url}/a"])
    assert "1  removed before" in run("links.txt").stdout
    assert (site.paths, library.count()) == (["/a"], 0)
    assert run(f"{site.url}/a").stdout.startswith("1 added")


def test_a_crawl_leaves_a_removed_page_out_unless_asked(site, library):
    site.routes |= {"/": '<title>Home</title><a href="/a">A</a>', "/a": page("Tide")}
    run(site.url, "--crawl")
    library.remove(urls=[f"{site.url}/a"])
    for options, count in [([], 1), (["--include-removed"], 2)]:
        run(site.url, "--crawl", *options)
        assert library.count() == count


def test_a_link_is_dead_until_it_answers_again_and_keeps_its_copy(site, library, tmp_path):
    (tmp_path / "links.txt").write_text(f"{site.url}/a\n")
    library.add(Record(url=f"{site.url}/a", html=page("Tide"), captured="2020-01-01"))
    for route, dead in [(answer(status=404), True), (page("Tide"), False)]:
        site.routes["/a"] = route
        run("links.txt", "--refresh")
        saved = library.read(f"{site.url}/a")
        assert (saved.title, saved.dead) == ("Tide", dead)


def test_the_summary_accounts_for_every_input(site, library, tmp_path):
    site.routes["/a"] = page("Tide")
    links = [f"{site.url}/a", f"{site.url}/a#top", f"{site.url}/gone", "javascript:go()"]
    anchors = "".join(f'<DT><A HREF="{link}" TAGS="t{n}">x</A>' for n, link in enumerate(links))
    (tmp_path / "marks.html").write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{anchors}</DL>")
    lines = [{"id": 1, "text": "A note"}] * 2 + [{"site": "a.example", "correction": []}, {}]
    summary = run("marks.html", "-", input="\n".join(map(json.dumps, lines))).stdout
    assert summary.startswith("3 added, 0 updated, 1 unchanged, 2 failed.\n1 correction read.")
    assert summary.endswith("Skipped:\n       1  not an http(s) address\n")
    assert library.read(f"{site.url}/a").details.tags == ("t0",)


@pytest.mark.parametrize(
    ("name", "line"), [("a.txt", "{}"), ("hosts", "0.0.0.0 {}"), ("a.csv", "1,{}")]
)
def test_bare_domains_are_not_fetched_without_consent(site, monkeypatch, tmp_path, name, line):
    monkeypatch.setenv("HTTPS_PROXY", site.url)
    (tmp_path / name).write_text("\n".join(map(line.format, ["example.org", "example.com"])))
    result = run(name, input="n\n")
    assert f"{name}, whose bare domains may be a blocklist" in result.stdout
    assert f"block --from {name}" in result.stderr
    assert (result.exit_code, site.connections) == (1, 0)
    assert "You would be asked" in run(name, "--dry-run").stderr


def test_a_bare_domain_among_links_is_fetched_unasked(site):
    site.routes = {"/": page("Home"), "/a": page("A")}
    listed = f"{site.url.removeprefix('http://')}\n{site.url}/a\n"
    assert run("-", input=listed).stdout.startswith("2 added")
