import shutil

import pytest
from playwright.sync_api import sync_playwright

from genresift.demo import demo_records
from index.library import Library
from server.app import create_app


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory, tagger):
    folder = tmp_path_factory.mktemp("demo")
    with Library(folder, tagger) as library:
        list(library.add_many(demo_records()))
    return folder


@pytest.fixture
def library(demo_folder, data_folder, tagger):
    """The demo pages, in a copy that the test may change."""
    shutil.copytree(demo_folder, data_folder)
    with Library(data_folder, tagger) as library:
        yield library


@pytest.fixture
def client(library):
    return create_app(library).test_client()


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="module")
def launch_options():
    if (path := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on PATH")
    # Test names lead to loopback, and no other name leads anywhere.
    rules = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    return {
        "executable_path": path,
        "args": [f"--host-resolver-rules={rules}", "--no-proxy-server"],
    }


@pytest.fixture(scope="module")
def browser(chromium, launch_options):
    with chromium.launch(**launch_options) as browser:
        yield browser
