"""The evidence behind a chip, and correcting it."""

import pytest

from tests.extension.chromium import eventually
from tests.extension.engine_pages import GOOGLE, RECIPE, RESULTS, Result

SIBLING = Result("https://www.verse.example/poems/snow", "Snow", "It snows.")


def test_a_chip_shows_the_confidence_and_both_votes(chromium, web, server):
    soup = Result("https://soups.example/recipes/leek", "Leek soup", "A soup.")
    saved = server.call("POST", "/pages", json={"url": soup.url, "html": RECIPE})
    genre = "recipe"
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page([soup])))
    tab.hover("button", "Recipe")
    adaboost, lib = (
        "yes" if genre in saved["votes"][name] else "no" for name in ("adaboost", "lib")
    )
    tab.wait_for_text(f"AdaBoost, on the page {adaboost} LIB, on the address {lib}")
    tab.wait_for_text(f"{min(int(saved['scores'][genre] * 100 + 0.5), 99)}% confidence")
    tab.wait_for_text("Judged from the whole page.")


def test_a_correction_applies_at_once_in_every_tab(server, search):
    other, tab = search(), search()
    tab.click("button", "Forum")
    tab.click("checkbox", "Forum")
    tab.click("checkbox", "FAQ")
    tab.click("button", "Save")
    for each in (tab, other):
        eventually(lambda each=each: each.attributes("genres")[2], "faq")
    assert {"url": RESULTS[2].url, "genres": ["faq"]} in server.corrections()
    eventually(lambda: tab.nodes("dialog"), [])


def test_correcting_the_site_leaves_the_pages_own_correction(server, search):
    tab = search([RESULTS[0], SIBLING])
    tab.click("button", "Poetry")
    tab.click("checkbox", "Children’s")
    tab.click("radio", "All of verse.example")
    tab.click("button", "Save")
    tab.wait_for_text("This page keeps its own correction")
    eventually(lambda: tab.attributes("genres"), ["poetry", "childrens poetry"])
    tab.click("button", "Undo for this page")
    eventually(lambda: tab.attributes("genres"), ["childrens poetry"] * 2)


@pytest.mark.parametrize(
    ("target", "label"),
    [
        ({"url": "https://old.verse.example/a"}, "this page"),
        ({"site": "verse.example"}, "verse.example"),
    ],
)
def test_undoing_a_correction(chromium, web, server, target, label):
    result = Result("https://old.verse.example/a", "Rain, a poem", "The rain falls.")
    [before] = server.annotate(vars(result))
    server.correct(["gateway"], **target)
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page([result])))
    tab.click("button", "Login or redirect")
    tab.click("button", f"Undo for {label}")
    eventually(lambda: tab.attributes("genres"), [" ".join(before["genres"])])
    assert server.corrections() == []


def test_undo_in_a_stale_form_leaves_a_newer_correction(server, search):
    tab = search()
    tab.click("button", "Forum")
    tab.node("button", "Undo")
    server.correct(["faq"], url=RESULTS[2].url)
    tab.click("button", "Undo")
    refusal = server.client.delete("/corrections", params={"url": RESULTS[2].url, "genres": "blog"})
    tab.wait_for_text(refusal.json()["error"])
    assert {"url": RESULTS[2].url, "genres": ["faq"]} in server.corrections()


def test_on_a_shared_host_one_authors_part_is_corrected(server, search):
    server.correct(["blog"], site="medium.com")
    paths = ["@ann/rain", "@ann/snow", "@bob/hail"]
    tab = search([Result(f"https://medium.com/{path}", path, "It falls.") for path in paths])
    tab.click("button", "Blog")
    tab.click("checkbox", "Poetry")
    tab.click("radio", "All of medium.com/@ann")
    tab.click("button", "Save")
    eventually(lambda: tab.attributes("genres"), ["blog poetry", "blog poetry", "blog"])
    tab.click("button", "Poetry")
    tab.click("button", "Undo for medium.com/@ann")
    eventually(lambda: tab.attributes("genres"), ["blog"] * 3)


def test_a_sites_correction_reopens_as_the_sites(chromium, web, server):
    server.correct(["poetry"], site="verse.example")
    result = Result("https://old.verse.example/a", "Rain, a poem", "The rain falls.")
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page([result])))
    tab.click("button", "Poetry")
    assert tab.state("radio", "All of verse.example", "checked") == "true"
    tab.click("checkbox", "Blog")
    tab.click("button", "Save")
    eventually(server.corrections, [{"site": "verse.example", "genres": ["blog", "poetry"]}])


def test_a_hidden_address_takes_and_offers_only_site_corrections(chromium, web, server):
    server.correct(["index"], url="https://verse.example/")
    server.correct(["gateway"], site="verse.example")
    html = '<div id="rso"><div class="Ww4FFb"><a href="/goto?url=CAES"><h3>Rain</h3></a><cite>https://verse.example</cite>'
    tab = chromium.open(web.serve(GOOGLE.url, html))
    tab.click("button", "Login or redirect")
    tab.node("button", "Undo for verse.example")
    assert tab.names("radio") == ["All of verse.example"]
    tab.click("checkbox", "Poetry")
    tab.click("button", "Save")
    eventually(lambda: tab.attributes("genres"), ["gateway poetry"])


def test_a_correction_that_fails_stays_open_and_says_why(chromium, search, spare_port):
    tab = search()
    tab.click("button", "Forum")
    tab.node("button", "Undo")
    chromium.configure(server=f"http://localhost:{spare_port}")
    tab.click("checkbox", "FAQ")
    tab.click("button", "Save")
    tab.wait_for_text("Genresift is not running")
    assert tab.state("checkbox", "FAQ", "checked") == "true"
