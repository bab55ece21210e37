"""The popup on ordinary pages, and what the extension's pages say when something is wrong."""

import pytest

from tests.extension.chromium import eventually
from tests.extension.engine_pages import GOOGLE, RECIPE, RESULTS, YAHOO_JAPAN
from tests.extension.fake_web import PRETEND_SERVER
from tests.extension.real_server import running_server

TOKEN = "a-token-of-more-than-16-characters"


def assert_untouched(tab):
    assert tab.visible() == list(range(len(RESULTS)))
    added = "[data-genresift=chips], [data-genresift-genres], [data-genresift-filtered]"
    assert tab.page.locator(added).count() == 0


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

    tab.page.goto(web.serve(GOOGLE.url, '<form id="captcha-form"></form>'))
    chromium.popup(tab).wait_for_text("Google wants to check that you are not a robot.")


def test_a_bot_check_on_a_sister_domain_is_named_and_not_offered_for_saving(chromium, web):
    check = web.serve("https://ipv4.google.com/sorry/index?continue=x", "<p>Unusual traffic")
    popup = chromium.press_toolbar_button(chromium.open(check))
    popup.wait_for_text("Google wants to check that you are not a robot.")
    assert not popup.nodes("button", "Save")


def test_yahoo_japan_is_left_alone_until_it_is_turned_on(chromium, web):
    tab = chromium.open(web.serve(YAHOO_JAPAN.url, YAHOO_JAPAN.page()))
    chromium.press_toolbar_button(tab).node("button", "Turn it on")
    assert tab.attributes("url") == []


def test_save_is_in_sight_however_many_genres_and_the_likely_come_first(chromium, web, server):
    for number in range(12):
        server.call("POST", "/genres", json={"name": f"Shelf {number}", "learns": False})
    url = web.serve("https://soups.example/long", RECIPE)
    popup = chromium.press_toolbar_button(chromium.open(url))
    popup.click("button", "Correct the genres")
    popup.node("checkbox", "Shelf")
    assert popup.is_on_screen("button", "Save")
    assert popup.names("checkbox")[0] in ("Recipe", "Informative")
    assert len(set(popup.names("checkbox"))) == len(server.call("GET", "/genres")["genres"])


def test_installing_opens_a_page_with_a_working_example(chromium):
    welcome = chromium.open(chromium.welcome)
    welcome.wait_for_text("Connected to Genresift")
    welcome.wait_for_text("Private windows need the browser’s own switch")
    welcome.wait_for_tags(4).click("button", "Only Recipe")
    eventually(welcome.visible, [0])
    assert welcome.style("button", "Recipe", "font-size") == "12px"


def test_a_server_that_is_down_and_then_wants_a_token(chromium, web, spare_port, tmp_path):
    chromium.configure(server=f"http://localhost:{spare_port}", excluded=["shopping"])
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page()))
    popup = chromium.popup(tab)
    popup.wait_for_text(f"Genresift is not running at localhost:{spare_port}.")
    popup.wait_for_text("genresift setup")
    assert_untouched(tab)
    tab.wait_for_text(f"Genresift is not running at localhost:{spare_port}. Nothing is filtered.")
    eventually(lambda: chromium.badge(tab), "!")
    assert "is not running" in chromium.tooltip(tab)
    welcome = chromium.open(chromium.welcome)
    welcome.wait_for_text("Genresift is not running")
    welcome.node("link", "Open the options")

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
        eventually(lambda: chromium.badge(tab), "on")
        welcome.wait_for_text("Connected to Genresift")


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
    assert "is not Genresift" in chromium.report(tab)["problem"]["message"]
    assert_untouched(tab)
    assert tab.page.locator("[data-genresift]").count() == 0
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

    field.fill("")
    field.press("Enter")
    eventually(field.input_value, PRETEND_SERVER)
