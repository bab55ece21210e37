"""Lenses, which the bar, the popup and the server's search page share."""

from tests.extension.chromium import eventually
from tests.extension.engine_pages import RESULTS, Result

ALL = [0, 1, 2, 3, 4]


def own_lenses(server):
    lenses = server.call("GET", "/lenses")["lenses"]
    return {lens["name"]: (lens["show"], lens["hide"]) for lens in lenses if not lens["built_in"]}


def test_a_lens_is_one_click_and_holds_in_its_tab(chromium, search):
    other, tab = search(), search()
    tab.click("button", "Discussions")
    eventually(tab.visible, [2])
    tab.click("button", "No selling")
    eventually(tab.visible, [0, 2, 3])
    assert tab.state("button", "Discussions", "pressed") == "false"
    assert "shopping" in chromium.report(tab)["filter"]["without"]
    tab.page.reload()
    eventually(tab.visible, [0, 2, 3])
    assert other.visible() == ALL

    popup = chromium.popup(tab)
    assert popup.state("button", "No selling", "pressed") == "true"
    popup.click("button", "No selling")
    eventually(tab.visible, ALL)
    popup.click("button", "Discussions")
    eventually(tab.visible, [2])


def test_the_lenses_against_listicles_videos_and_social_networks(server, search):
    genres = ["listicle", "video content-delivery", "social community", "reference informative"]
    results = [Result(f"https://new.example/{n}", "Rain", "It falls.") for n in range(4)]
    for result, names in zip(results, genres, strict=True):
        server.correct(names.split(), url=result.url)
    tab = search([*results, RESULTS[2]])
    assert not tab.names("button", "Informative") + tab.names("button", "Downloads and media")
    for lens, kept in {
        "No listicles": [1, 2, 3, 4],
        "No video or social": [0, 3, 4],
        "Discussions": [4],
    }.items():
        tab.click("button", lens)
        eventually(tab.visible, kept)


def test_what_a_lens_hides_differs_from_what_is_hidden_for_good(search):
    tab = search()
    tab.click("button", "Always hide Blog")
    tab.click("button", "No selling")
    eventually(tab.visible, [0, 2])
    by_lens, for_good = ("button", "Hide Shopping in this tab"), ("button", "Always hide Blog")
    assert tab.style(*by_lens, "color") != tab.style(*for_good, "color")
    tab.click(*by_lens)
    eventually(tab.visible, [0, 1, 2, 4])


def test_a_name_in_use_is_replaced_only_when_asked_and_a_lens_is_renamed(server, search):
    server.call("PUT", "/lenses", json={"name": "Verse", "show": ["blog"]})
    tab = search()
    tab.click("button", "Only Poetry")
    tab.click("button", "Save as a lens")
    tab.page.keyboard.type("verse\n")
    tab.wait_for_text("You already have a lens called “Verse”.")
    assert own_lenses(server) == {"Verse": (["blog"], [])}
    tab.click("button", "Replace it")
    tab.click("button", "Rename")
    tab.page.keyboard.type("Poems\n")
    eventually(lambda: own_lenses(server), {"Poems": (["poetry"], [])})


def test_a_filter_is_saved_as_a_lens_for_every_tab(server, search):
    other, tab = search(), search()
    tab.click("button", "Always hide Blog")
    tab.click("button", "Only Poetry")
    tab.click("button", "Save as a lens")
    tab.page.keyboard.type("Research\n")
    refusal = server.client.put("/lenses", json={"name": "Research", "show": ["poetry"]})
    tab.wait_for_text(refusal.json()["error"])
    assert own_lenses(server) == {}

    tab.page.keyboard.type(" <b>\n")
    eventually(lambda: own_lenses(server), {"Research <b>": (["poetry"], ["blog"])})
    eventually(lambda: tab.state("button", "Research <b>", "pressed"), "true")
    other.click("button", "Research <b>")
    eventually(other.visible, [0])


def test_lenses_changed_on_the_server_show_on_coming_back(server, search):
    tab = search()
    server.call("PUT", "/lenses", json={"name": "Verse", "show": ["poetry"], "hide": []})
    tab.come_back()
    tab.click("button", "Verse")
    eventually(tab.visible, [0, 3])
