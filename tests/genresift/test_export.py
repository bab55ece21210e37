"""Bookmarks as HTML and CSV, read back by ourselves and by a real browser."""

import csv
import gzip
import io
import shutil
from datetime import datetime

import pytest

from genretagger.records import Record
from index.library import Library
from index.readers.sources import read_source
from tests.genresift.running import run

SOUP = Record(
    url="https://cook.example/soup?id=1&copy=2#leeks",
    title="Soup",
    text="Simmer the leeks.",
    user_title='Mum\'s crème & <b>"peas"</b> 汤',
    note="Halve it.\n</DL><script>go()</script> &amp; salt",
    tags=("to cook", 'a "b"'),
    saved="2020-01-02T03:04:05Z",
    correction=("recipe",),
)
SUM = Record(url="https://sums.example/", title="=1+1", saved="2021-01-01T00:00:00Z")
FIREFOX_IMPORTS = """
const [path, urls, done] = arguments;
const load = (name) => ChromeUtils.importESModule(`resource://gre/modules/${name}.sys.mjs`)[name];
const { bookmarks, tagging } = load("PlacesUtils");
const describe = async (url) => {
  const { title, dateAdded } = await bookmarks.fetch({ url });
  return [title, dateAdded.getTime() / 1000, tagging.getTagsForURI(Services.io.newURI(url)).sort()];
};
load("BookmarkHTMLUtils").importFromFile(path)
  .then(() => Promise.all(urls.map(describe))).then(done, (error) => done(String(error)));
"""


@pytest.fixture(autouse=True)
def _library(data_folder, tagger):
    with Library(data_folder, tagger) as library:
        for record in (SOUP, SUM, Record(id="jotting", text="It has no address.")):
            library.add(record)


@pytest.mark.parametrize("name", ["a.html", "a.HTM", "a.csv", "a.html.xz", "a.csv.zst"])
def test_bookmarks_come_back_with_all_that_the_user_set(tmp_path, name):
    result = run("export", "--out", tmp_path / name)
    assert "without the saved copies" in result.stderr
    assert "without an address were left out: 1." in result.stderr
    read = {item.record.url: item.record for item in read_source(str(tmp_path / name))}
    assert set(read) == {SOUP.url, SUM.url}
    soup = read[SOUP.url]
    assert (soup.user_title or soup.title) == SOUP.user_title
    assert (soup.note, soup.tags, soup.saved) == (SOUP.note, SOUP.tags, SOUP.saved)


def test_cells_stay_text_and_genres_are_tags_on_request(tmp_path):
    result = run("export", "--out", tmp_path / "a.csv.gz", "--genres")
    text = gzip.decompress((tmp_path / "a.csv.gz").read_bytes()).decode("utf-8-sig")
    rows = {row["url"]: row for row in csv.DictReader(io.StringIO(text))}
    assert rows[SOUP.url]["tags"] == 'to cook,a "b",recipe'
    assert rows[SUM.url]["title"] == "'=1+1"
    assert "apostrophe: 1." in result.stderr


@pytest.mark.parametrize("name", ["a.json", "a.xlsx", "a.jsonl.bz2", "a.zip"])
def test_an_ending_that_is_not_written_is_refused(tmp_path, name):
    assert "No export ends in" in run("export", "--out", tmp_path / name).stderr
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["mine.html", "mine.csv"])
def test_no_file_is_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert run("export", "--out", tmp_path / name).exit_code == 1
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.browser
def test_firefox_imports_titles_dates_and_tags(tmp_path):
    firefox, geckodriver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (firefox and geckodriver):
        pytest.skip("needs firefox-esr and geckodriver")
    from selenium import webdriver

    run("export", "--out", tmp_path / "a.html")
    options = webdriver.FirefoxOptions()
    options.binary_location = firefox
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    service = webdriver.FirefoxService(geckodriver, service_args=["--allow-system-access"])
    with webdriver.Firefox(options, service) as driver, driver.context(driver.CONTEXT_CHROME):
        found = driver.execute_async_script(
            FIREFOX_IMPORTS, str(tmp_path / "a.html"), [SOUP.url, SUM.url]
        )
    assert found == [
        [title, datetime.fromisoformat(page.saved).timestamp(), sorted(page.tags or ())]
        for page, title in ((SOUP, SOUP.user_title), (SUM, SUM.title))
    ]
