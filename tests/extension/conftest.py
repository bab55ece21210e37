import os
import shutil
import socket

import pytest

from genresift.install.extension import write_unpacked
from tests.extension.chromium import running_chromium
from tests.extension.engine_pages import GOOGLE, RESULTS, SEARXNG
from tests.extension.fake_web import FakeWeb
from tests.extension.real_server import running_server


@pytest.fixture(scope="session")
def require():
    """Skip where a program is missing, except in CI, which must run everything."""

    def check(*programs):
        if missing := [program for program in programs if not shutil.which(program)]:
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"needs {' and '.join(missing)} on PATH")

    return check


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    write_unpacked(folder)
    return folder


@pytest.fixture(scope="session")
def _web(require, tmp_path_factory):
    require("openssl")
    web = FakeWeb(tmp_path_factory.mktemp("web"))
    yield web
    web.close()


@pytest.fixture
def web(_web):
    _web.replies.clear()
    _web.requests.clear()
    return _web


@pytest.fixture(scope="session")
def _server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def server(_server):
    yield _server
    for correction in _server.corrections():
        del correction["genres"]
        _server.call("DELETE", "/corrections", params=correction)
    blocks = _server.call("GET", "/blocks")
    for each in blocks["lists"]:
        _server.client.post("/my/blocked/lists/drop", params={"name": each["name"]})
    for rule in sorted(blocks["rules"], key=len):
        _server.call("DELETE", "/blocks", params={"rule": rule})
    for lens in _server.call("GET", "/lenses")["lenses"]:
        if not lens["built_in"]:
            _server.call("DELETE", "/lenses", params={"name": lens["name"]})
    for genre in _server.call("GET", "/genres")["genres"]:
        if genre["own"]:
            _server.call("DELETE", "/genres", params={"name": genre["name"]})


@pytest.fixture(scope="session")
def spare_port():
    """A free port, which refuses connections until a test starts a server on it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


# Not for the session: Playwright allows one instance in a thread, and other tests need theirs.
@pytest.fixture(scope="package")
def _chromium(require, tmp_path_factory, unpacked, _web, _server, spare_port):
    require("chromium")
    folder = tmp_path_factory.mktemp("chromium")
    with running_chromium(folder, unpacked, _web, [_server.port, spare_port]) as chromium:
        yield chromium


@pytest.fixture
def chromium(_chromium, web, server):
    _chromium.reset(server=server.address)
    return _chromium


@pytest.fixture
def known_genres(server):
    for result in RESULTS:
        server.correct(result.genres, url=result.url)


@pytest.fixture
def search(chromium, web, known_genres):
    """Open a page of results, and wait until it is tagged."""

    def open_results(results=RESULTS, engine=GOOGLE, extra=""):
        if engine is SEARXNG:
            chromium.add_searxng(engine.url)
        web.serve(engine.url, engine.page(results) + extra)
        return chromium.open(engine.url).wait_for_tags(len(results))

    return open_results
