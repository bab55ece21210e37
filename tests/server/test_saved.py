"""The screen of a saved page, and its part of the API."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from genretagger.records import Record
from index.entries import PageFacts
from server.app import create_app
from tests.server.serving import TOKEN, serving

URL = "https://xn--bcher-kva.example/caf%C3%A9%20menu?day=1"
MARKUP = "</textarea><img src=x onerror=alert(1)>\"'>"
HTML = {"Accept": "text/html"}


@pytest.fixture(autouse=True)
def _saved(library):
    tags = ("Cats, dogs", "lunch")
    library.add(Record(url=URL, text="Pumpernickel", title="Old menu", captured="2020-06-15"))
    library.add(Record(url=URL, text="Focaccia", title="Menu", note="One\nTwo", tags=tags))


@pytest.fixture
def tab(browser, library):
    with serving(create_app(library)) as listener:
        options = {"base_url": listener.url, "viewport": {"width": 900, "height": 500}}
        with browser.new_context(java_script_enabled=False, **options) as context:
            yield context.new_page()


def visit(client, path, data=None, **parameters):
    response = client.open(
        path,
        method="GET" if data is None else "POST",
        data=data,
        query_string=parameters,
        headers=HTML,
        follow_redirects=True,
    )
    return LexborHTMLParser(response.text)


def words(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def test_a_dead_link_is_struck_out_and_opens_the_saved_copy(tab, library):
    list(library.add_many([PageFacts(library.read(URL).key, dead=True)]))
    tab.goto("?q=focaccia")
    expect(tab.locator(".hit .address b")).to_have_css("text-decoration-line", "line-through")
    tab.get_by_role("link", name="Menu", exact=True).click()
    expect(tab.get_by_text("The original was gone")).to_be_visible()


def test_details_are_edited_and_a_copy_restored_in_a_browser(tab, library):
    tab.goto("?q=focaccia")
    tab.get_by_role("link", name="Saved text").click()
    tab.get_by_text("Edit", exact=True).click()
    tab.get_by_label("Your title").fill(MARKUP)
    tab.get_by_label("Tags").fill("Cats, dogs, supper")
    tab.get_by_role("button", name="Save", exact=True).click()
    expect(tab.get_by_role("status")).to_have_text("Your changes are saved.")
    expect(tab.locator("h1")).to_have_text(MARKUP)
    edited = (MARKUP, "One\nTwo", ("Cats, dogs", "supper"), "2020-06-15T00:00:00Z")
    assert library.read(URL).details == edited

    tab.get_by_text("Copies (2)").click()
    tab.get_by_role("link", name="June 2020,").click()
    expect(tab.locator(".saved")).to_have_text("Pumpernickel")
    tab.get_by_role("button", name="Restore this copy").click()
    expect(tab.get_by_role("status")).to_contain_text("now the one that is shown")
    assert library.search("pumpernickel").hits[0].copy is None

    tab.locator(".chip").first.click()
    tab.get_by_role("button", name="Save for this page").click()
    expect(tab.locator(".saved")).to_have_text("Pumpernickel")
    expect(tab.get_by_role("searchbox")).to_have_value("focaccia")


def test_an_edit_that_cannot_be_saved_keeps_what_was_typed(client, library):
    refused = visit(client, "/edit", {"note": MARKUP, "saved": "soon"}, url=URL)
    assert (words(refused, "textarea"), refused.css("[onerror]")) == ([MARKUP], [])
    assert "date" in words(refused, "[open] .problem")[0]

    library.add(Record(url=URL, note="Three"))
    stale = visit(client, "/edit", {"note": "Mine", "note_before": "One\r\nTwo"}, url=URL)
    assert (words(stale, ".own-note"), words(stale, "textarea")) == (["One Two Three"], ["Mine"])


def test_two_tabs_that_edit_different_fields_keep_both_edits(tab, library):
    tabs = {"Note": tab, "Your title": tab.context.new_page()}
    for each in tabs.values():
        each.goto(f"read?{urlencode({'url': URL})}")
    for label, each in tabs.items():
        each.get_by_text("Edit", exact=True).click()
        each.get_by_label(label).fill(f"New {label}")
        each.get_by_role("button", name="Save", exact=True).click()
        expect(each.get_by_role("status")).to_be_visible()
    assert library.read(URL).details[:3] == ("New Your title", "New Note", ("Cats, dogs", "lunch"))


def test_forgetting_a_hit_with_duplicates_lists_them_and_erases_only_the_ticked(tab, library):
    urls = [f"https://example.org/rye{ending}" for ending in ("", "/", "#top")]
    for url in urls:
        library.add(Record(url=url, text="Caraway"))
    tab.goto("?q=caraway")
    expect(tab.locator(".hit .also a")).to_have_count(2)
    tab.goto(f"read?url={urls[0]}")
    tab.get_by_text("Forget this page").click()
    expect(tab.locator(".forget label")).to_have_count(3)
    tab.get_by_label("#top").check()
    tab.get_by_role("button", name="Erase it").click()
    expect(tab.get_by_role("status")).to_be_visible()
    assert [url in library for url in urls] == [False, True, False]


def test_the_date_can_be_changed(client):
    page = visit(client, "/edit", {"saved": "2011-03-13"}, url=URL)
    assert "Saved 13 March 2011" in words(page, ".aside")


def test_forgetting_is_at_the_top_and_returns_to_the_hit(client):
    html = visit(client, "/read", url=URL).html
    assert html.index("Erase it") < html.index("Focaccia")
    for done in ("erased", "gone"):
        response = client.post(
            "/forget", query_string={"url": URL, "q": "rye", "page": 2, "hit": 3}
        )
        assert response.location == f"/?done={done}&q=rye&page=2#hit-3"


@pytest.mark.parametrize("content", [{"title": "Rye"}, {"html": '<div id="root"></div>'}])
def test_a_page_without_text_points_to_the_extension_if_that_can_help(client, library, content):
    for url, advised in [("https://example.org/rye", True), ("file:///rye.html", False)]:
        library.add(Record(url=url, **content))
        assert ("extension" in words(visit(client, "/read", url=url), ".notice")[0]) == advised


def test_a_mistyped_address_under_a_token_is_not_found(library):
    client = create_app(library, token=TOKEN).test_client()
    headers = HTML | {"Sec-Fetch-Site": "none"}
    assert client.get("/serach", headers=headers).headers["WWW-Authenticate"].startswith("Basic")
    response = client.get("/serach", headers=headers, auth=("", TOKEN))
    assert (response.status_code, "Not found" in response.text) == (404, True)


def test_the_api_reads_edits_and_restores(client):
    where = {"query_string": {"url": URL}}
    new, old = client.get("/pages", **where).json["copies"]
    assert (new["shown"], old["captured"]) == (True, "2020-06-15T00:00:00Z")
    earlier = client.get("/pages", query_string={"url": URL, "copy": old["id"]}).json
    assert (earlier["text"], earlier["note"]) == ("Pumpernickel", "One\nTwo")

    for bad, status in [({"copy": 10**30}, 404), ({"copy": []}, 404), ({"tags": 1}, 400)]:
        assert client.patch("/pages", json={"note": "x"} | bad, **where).status_code == status
    page = client.patch("/pages", json={"copy": old["id"], "tags": None}, **where).json
    assert (page["title"], page["tags"], page["note"]) == ("Old menu", [], "One\nTwo")
    assert client.get("/pages?url=https://example.org/never").status_code == 404
