"""Blocking sites from a page of results, and by a list."""

from tests.extension.chromium import eventually
from tests.extension.engine_pages import GOOGLE, RECIPE, RESULTS, Result

ALL = [0, 1, 2, 3, 4]


def rules(server):
    return server.call("GET", "/blocks")["rules"]


def test_one_click_blocks_a_site_in_every_tab_and_can_be_undone(chromium, server, search):
    other, tab = search(), search()
    tab.click("button", "Block shop.example", clicks=2)
    for each in (tab, other):
        eventually(each.visible, [0, 2, 3, 4])
    assert rules(server) == ["shop.example"]
    assert tab.attributes("genres")[1] == "shopping blocked"
    tab.wait_for_text("1 result blocked.")
    assert tab.names("button", "Only Shopping") == ["Only Shopping, 1 result"]
    eventually(lambda: chromium.badge(tab), "on")

    tab.click("button", "Undo")
    eventually(tab.visible, ALL)
    assert rules(server) == []


def test_the_keyboard_blocks_and_undoes(search):
    tab = search()
    tab.page.focus("#rso .VwiC3b a")
    for key in ("Tab", "Tab", "Enter"):
        tab.page.keyboard.press(key)
    eventually(tab.visible, ALL[1:])
    eventually(lambda: tab.state("button", "Undo", "focused"), True)
    tab.page.keyboard.press("Enter")
    eventually(tab.visible, ALL)


def test_a_shared_host_offers_the_authors_part(server, search):
    paths = ["@ann/rain-1f", "@ann/snow-2e", "@anna/hail-3d"]
    tab = search([Result(f"https://medium.com/{path}", path, "It falls.") for path in paths])
    tab.click("button", "Block medium.com or part of it")
    tab.node("button", "Block all of medium.com")
    tab.click("button", "Block medium.com/@ann")
    eventually(tab.visible, [2])
    assert rules(server) == ["medium.com/@ann"]


def test_a_hidden_result_names_its_rule_and_is_unblocked_from_the_bar(chromium, server, search):
    farms = b"---\nname: <b>Farms\n---\n/(shop|prints)\\.example/"
    server.client.post("/my/blocked/lists", files={"file": ("list.txt", farms)})
    server.call("PUT", "/blocks", json={"rule": "talk.example"})
    chromium.configure(mode="dim")
    tab = search()
    eventually(tab.visible, [0, 3])
    chromium.popup(tab).wait_for_text("3 results blocked.")
    tab.page.bring_to_front()

    tab.click("button", "Show blocked, 3 results")
    eventually(tab.visible, ALL)
    tab.wait_for_text("/(shop|prints)\\.example/ in the list <b>Farms")
    tab.wait_for_text("Your rule talk.example")
    for site, left in (("talk.example", 2), ("shop.example", 1)):
        tab.click("button", f"Unblock {site}")
        tab.node("button", f"Show blocked, {left} result")
    tab.click("button", "Hide again")
    eventually(tab.visible, [0, 1, 2, 3])
    assert rules(server) == ["@shop.example"]

    # Undo puts back the exception that blocking took away.
    tab.click("button", "Block shop.example")
    eventually(tab.visible, [0, 2, 3])
    tab.click("button", "Undo")
    eventually(lambda: rules(server), ["@shop.example"])


def test_a_saved_page_stays(server, search):
    saved, new = (Result(f"https://farm.example/{name}", name, "Soup.") for name in ("old", "new"))
    server.call("POST", "/pages", json={"url": saved.url, "html": RECIPE})
    tab = search([saved, new])
    tab.click("button", "Block farm.example")
    tab.wait_for_text("This result stays")
    eventually(tab.visible, [0])


def test_a_site_is_blocked_where_the_engine_hides_the_address(chromium, web):
    html = """<div id="rso"><div class="Ww4FFb"><a href="/goto?url=CAES"><h3>Rain</h3></a>
        <span class="VuuXrf">Reddit · r/Poetry</span><cite>9 comments</cite>"""
    tab = chromium.open(web.serve(GOOGLE.url, html))
    tab.click("button", "Block reddit.com or part of it")
    tab.click("button", "Block reddit.com/r/poetry")
    eventually(tab.visible, [])


def test_find_more_brings_in_nothing_that_is_blocked(server, web, search):
    server.call("PUT", "/blocks", json={"rule": "shop.example"})
    later = [Result(f"https://{name}.example/2", name, "More.") for name in ("shop", "verse")]
    web.serve(GOOGLE.request(2)[0], GOOGLE.page(later, next_page=None))
    tab = search()
    tab.click("button", "Find more")
    eventually(tab.found, ["verse"])


def test_whoever_blocks_is_told_when_the_server_is_down(chromium, server, search, spare_port):
    server.call("PUT", "/blocks", json={"rule": RESULTS[1].url})
    tab = search()
    chromium.configure(server=f"http://localhost:{spare_port}")
    tab.click("button", "Block verse.example")
    tab.node("alert", "")
    tab.wait_for_text("Genresift is not running")
    tab.page.reload()
    tab.wait_for_text("Nothing is filtered.")
