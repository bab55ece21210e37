"""The popup on ordinary pages, and what it and the options say when something is wrong."""

import pytest

from tests.extension.chromium import eventually
from tests.extension.engine_pages import GOOGLE, RECIPE, RESULTS
from tests.extension.fake_web import PRETEND_SERVER
from tests.extension.real_server import running_server

TOKEN = "a-token-of-more-than-16-characters"


def assert_untouched(tab):
    assert tab.visible() == list(range(len(RESULTS)))
    added = "[data-genresift], [data-genresift-genres], [data-genresift-filtered]"
    assert tab.page.locator(added).count() == 0


def test_a_page_is_tagged_on_opening_and_saved_only_on_a_click(chromium, web, server):
    url = web.serve("https://soups.example/leek", RECIPE)
    before = server.call("GET", "/health")["pages"]
    popup = chromium.press_toolbar_button(chromium.open(url))
    popup.wait_for_text("% confidence")
    popup.wait_for_text("Judged from the whole page.")
    assert server.call("GET", "/health")["pages"] == before

    popup.click("button", "Save to my pages")
    popup.wait_for_text("Saved to your pages.")
    hits = server.call("GET", "/search", params={"q": "kohlrabi"})["hits"]
    assert url in [hit["url"] for hit in hits]


def test_values_of_form_fields_stay_in_the_browser(chromium, web):
    web.serve(f"{PRETEND_SERVER}/health", '{"name": "genresift"}')
    web.serve(f"{PRETEND_SERVER}/genres", '{"genres": []}')
    chromium.configure(server=PRETEND_SERVER)
    chromium.press_toolbar_button(chromium.open(web.serve("https://soups.example/", RECIPE)))
    eventually(lambda: bool(web.requests_to(f"{PRETEND_SERVER}/annotate")), True)
    sent = web.requests_to(f"{PRETEND_SERVER}/annotate")[0].body
    assert b"kohlrabi" in sent
    assert b"s3cret" not in sent


def test_a_page_is_corrected_from_the_popup(chromium, web, server):
    url = web.serve("https://soups.example/barley", RECIPE)
    server.correct(["blog"], url=url)
    popup = chromium.press_toolbar_button(chromium.open(url))
    popup.click("button", "Correct the genres")
    popup.node("button", "Undo")
    popup.click("checkbox", "Recipe")
    popup.click("button", "Save")
    popup.wait_for_text("Recipe 100% confidence")
    assert server.corrections() == [{"url": url, "genres": ["blog", "recipe"]}]


def test_a_browser_page_has_nothing_to_save(chromium):
    popup = chromium.popup(chromium.open("chrome://version"))
    popup.wait_for_text("Open a web page")
    assert not popup.nodes("button", "Save")


def test_a_changed_layout_is_reported(chromium, web):
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page().replace("Ww4FFb", "newName")))
    chromium.popup(tab).wait_for_text("Google has changed its layout")


def test_a_server_that_is_down_and_then_wants_a_token(chromium, web, spare_port, tmp_path):
    chromium.configure(server=f"http://localhost:{spare_port}", excluded=["shopping"])
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page()))
    popup = chromium.popup(tab)
    popup.wait_for_text(f"Genresift is not running at localhost:{spare_port}.")
    popup.wait_for_text("genresift serve")
    assert_untouched(tab)

    with running_server(tmp_path, spare_port, TOKEN):
        popup.click("button", "Try again")
        popup.wait_for_text("The server needs a token.")
        options = chromium.options()
        for token, outcome in [("wrong", "refused the token"), (f" {TOKEN} ", "Connected to")]:
            assert_untouched(tab)
            options.page.get_by_label("Token").fill(token)
            options.page.keyboard.press("Enter")
            options.wait_for_text(outcome)
        tab.wait_for_tags(len(RESULTS))


def test_a_slow_server(chromium, web):
    web.serve(f"{PRETEND_SERVER}/health", stall=True)
    chromium.configure(server=PRETEND_SERVER)
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page()))
    chromium.popup(tab).wait_for_text("is taking too long")
    assert_untouched(tab)


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 403, "headers": {"Server": "AirTunes/870.14.1"}},
        {"body": '{"status": "ok"}'},
        {"status": 401, "headers": {"WWW-Authenticate": 'Bearer realm="other"'}},
        {"status": 302, "headers": {"Location": "/login"}},
    ],
)
def test_another_program_on_the_port_gets_no_search_and_no_token(chromium, web, reply):
    web.serve(f"{PRETEND_SERVER}/health", **reply)
    chromium.configure(server=PRETEND_SERVER, token=TOKEN)
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page()))
    chromium.popup(tab).wait_for_text("is not Genresift")
    assert_untouched(tab)
    requests = web.requests_to(PRETEND_SERVER)
    assert {request.url for request in requests} == {f"{PRETEND_SERVER}/health"}
    assert not any("Authorization" in request.headers for request in requests)


def test_the_address_as_people_type_it(chromium, server):
    options = chromium.options()
    field = options.page.get_by_label("Address", exact=True)
    for typed in ["{}", " LocalHost:{} ", "http://localhost:{}/?q=poem"]:
        field.fill(typed.format(server.port))
        field.press("Enter")
        eventually(field.input_value, server.address)
        options.wait_for_text("Connected to Genresift")
    for typed in ["ftp://localhost", "my server", "*.example", "localhost:99999"]:
        field.fill(typed)
        field.press("Enter")
        options.wait_for_text(f"“{typed}” is not a web address.")
    assert chromium.worker.evaluate("chrome.storage.local.get()")["server"] == server.address
