"""Files written by real browsers. Their proxy is the test's own site, so nothing leaves it."""

import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest

from genrebase.dates import iso_date
from index.readers.items import RecordItem
from index.readers.sources import read_source
from pagefiles.streams import Skipped
from tests.index.fetch.site import Site, page, redirect
from tests.index.readers.reading import links, records

SOUP = ("http://cook.example.org/soup?id=1&p=2", "Crème & <peas>")
ODE = ("http://poems.example.org/ode", "An ode")
LEFT_OUT = {
    "http://cook.example.org/soup?token=1": "holding a password or token",
    "http://ex.org/soup?wd=gout": "perhaps holding a search, or other words that you typed",
}
PRIVATE = "http://wiki.internal/ode"
VISITS = [*LEFT_OUT, PRIVATE, SOUP[0], "http://poems.example.org/short"]

FIREFOX_EXPORTS = """
const [[url, title], htmlPath, jsonPath, done] = arguments;
const load = (name) => ChromeUtils.importESModule(`resource://gre/modules/${name}.sys.mjs`)[name];
const { bookmarks, tagging } = load("PlacesUtils");
(async () => {
  await bookmarks.eraseEverything();
  const folder = await bookmarks.insert(
    { parentGuid: bookmarks.toolbarGuid, type: bookmarks.TYPE_FOLDER, title: "Food" });
  await bookmarks.insert({ parentGuid: folder.guid, url, title });
  await bookmarks.insert({ parentGuid: folder.guid, url: "javascript:go('<a>')", title: "Go" });
  tagging.tagURI(Services.io.newURI(url), ["green"]);
  await load("BookmarkHTMLUtils").exportToFile(htmlPath);
  await load("BookmarkJSONUtils").exportToFile(jsonPath);
})().then(done, (error) => done(String(error)));
"""

pytestmark = pytest.mark.browser


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"needs {names[0]}")


@pytest.fixture(scope="module")
def site():
    with Site() as server:
        server.routes = {"/soup": page("Crème &amp; &lt;peas&gt;"), "/ode": page("An ode")}
        server.routes["/short"] = redirect(ODE[0])
        yield server


@pytest.fixture(scope="module")
def chromium(site, tmp_path_factory):
    """A tab that has made the visits, and the folder of its profile."""
    from playwright.sync_api import sync_playwright

    executable, profile = (
        program("chromium", "chromium-browser"),
        tmp_path_factory.mktemp("profile"),
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=executable, proxy={"server": site.url}
        )
        tab = browser.new_page()
        for url in VISITS:
            tab.goto(url)
        yield tab, profile / "Default"
        browser.close()


@pytest.fixture(scope="module")
def firefox(site, tmp_path_factory):
    """A driver that has made the visits, and the folder of its profile."""
    from selenium import webdriver

    options, profile = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("profile")
    options.binary_location = program("firefox-esr", "firefox")
    for argument in ("-headless", "-profile", str(profile)):
        options.add_argument(argument)
    preferences = {"network.proxy.type": 1, "network.dns.disabled": True}
    preferences |= {"dom.security.https_first": False, "network.proxy.failover_direct": False}
    for scheme in ("http", "ssl"):
        preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
        preferences[f"network.proxy.{scheme}_port"] = site.port
    for name, value in preferences.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(
        program("geckodriver"), service_args=["--allow-system-access"]
    )
    with webdriver.Firefox(options, service) as driver:
        for url in VISITS:
            driver.get(url)
        yield driver, profile


def once_written(path, link):
    """Read a file of a running browser, which writes it some seconds after the event."""
    for _ in range(240):
        items = list(read_source(str(path)))
        if link in [(it.record.url, it.record.title) for it in items if isinstance(it, RecordItem)]:
            break
        time.sleep(0.25)
    return items


def visited(items):
    return links([item for item in items if getattr(item, "link", None) == "history"])


def check_history(path):
    items = once_written(path, ODE)
    assert visited(items) == [ODE, SOUP]
    assert [it.record.url for it in items if getattr(it, "link", "") is None] == [PRIVATE]
    assert set(LEFT_OUT.values()) <= {it.reason for it in items if isinstance(it, Skipped)}
    now, hour = datetime.now(UTC), timedelta(hours=1)
    assert visited(read_source(str(path), since=now - hour)) == [ODE, SOUP]
    assert records(list(read_source(str(path), since=now + hour))) == []


def test_chromium_saves_mhtml(chromium, tmp_path):
    tab, _ = chromium
    tab.evaluate("document.body.append('Crème brûlée')")
    snapshot = tab.context.new_cdp_session(tab).send("Page.captureSnapshot")["data"]
    (path := tmp_path / "saved").write_bytes(snapshot.encode())
    [saved] = records(list(read_source(str(path))))
    assert (saved.url, saved.parse().title) == ODE
    assert "Crème brûlée" in saved.parse().text


def test_chromium_prints_a_pdf(chromium, tmp_path):
    chromium[0].pdf(path=(path := tmp_path / "printed.pdf"))
    [printed] = records(list(read_source(str(path))))
    assert (printed.url, printed.title) == (path.resolve().as_uri(), "An ode")
    assert "All about it." in " ".join(printed.text.split())


def test_chromium_bookmarks(chromium):
    tab, profile = chromium
    manager = tab.context.new_page()
    manager.goto("chrome://bookmarks")
    manager.evaluate("([url, title]) => chrome.bookmarks.create({url, title})", list(SOUP))
    assert SOUP in links(once_written(profile / "Bookmarks", SOUP))


def test_chromium_history_while_it_runs(chromium):
    check_history(chromium[1] / "History")


def test_firefox_history_while_it_runs(firefox):
    check_history(firefox[1] / "places.sqlite")


def test_firefox_bookmark_exports(firefox, tmp_path):
    driver, profile = firefox
    paths = [str(tmp_path / name) for name in ("bookmarks.html", "bookmarks.json")]
    with driver.context(driver.CONTEXT_CHROME):
        driver.execute_async_script(FIREFOX_EXPORTS, SOUP, *paths)
    for path in paths:
        [bookmark] = records(list(read_source(path)))
        assert (bookmark.url, bookmark.user_title, bookmark.tags) == (*SOUP, ("green", "Food"))
        assert bookmark.saved > iso_date(datetime.now(UTC) - timedelta(hours=1))
    places = once_written(profile / "places.sqlite", SOUP)
    assert [it.record for it in places if getattr(it, "link", None) == "listed"] == [bookmark]
