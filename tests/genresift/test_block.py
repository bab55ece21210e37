"""`genresift block` and `genresift unblock`."""

import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.genresift.running import run


@pytest.fixture
def published(tmp_path):
    """The address at which the test's folder is served."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def listed():
    return json.loads(run("block", "--list", "--json").stdout)


def test_sites_are_blocked_and_unblocked_and_a_bad_one_stops_no_other():
    result = run("block", "www.a.example", "nonsense", "b.example/@ann")
    assert (result.exit_code, result.stdout) == (1, "Blocked a.example\nBlocked b.example/@ann\n")
    assert "'nonsense' is not a site" in result.stderr
    assert run("unblock", "b.example/@ann").exit_code == 0
    assert run("unblock", "b.example/@ann").exit_code == 1
    assert run("block", "--list").stdout == "a.example\n"
    assert run("block", "--export").stdout == "*://*.a.example/*\n"


def test_lists_are_taken_updated_and_dropped(tmp_path, published):
    online, local = tmp_path / "online.txt", tmp_path / "local.txt"
    online.write_text('a.example\ntitle *= "\x1b[2J"')
    local.write_text("b.example")
    taken = run("block", "--from", f"{published}/online.txt", "--name", "Farms")
    assert taken.stdout == 'Farms: 1 rule, 1 line left out\n  left out: title *= " [2J"\n'
    run("block", "--from", local)

    online.write_text("a.example\nc.example")
    local.unlink()
    updated = run("block", "--update")
    assert (updated.exit_code, updated.stdout) == (1, "Farms: 2 rules\n")
    assert str(local) in updated.stderr
    assert {each["name"]: each["rules"] for each in listed()["lists"]} == {"Farms": 2, "local": 1}

    assert run("unblock", "c.example", "farms", local).exit_code == 0
    assert listed() == {"rules": ["@c.example"], "lists": []}


def test_a_lists_file_is_not_taken_for_a_site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hosts.txt").write_text("a.example")
    assert "--from" in run("block", "hosts.txt").stderr
    assert listed()["rules"] == []


@pytest.mark.parametrize("arguments", [[], ["a.example", "--list"], ["--update", "--name", "x"]])
def test_it_does_one_thing_at_a_time(arguments):
    assert run("block", *arguments).exit_code == 2
