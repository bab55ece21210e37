"""The bar, the badge and the filter in the popup."""

import json
from dataclasses import replace

from tests.extension.chromium import eventually
from tests.extension.engine_pages import GOOGLE, RESULTS, Result
from tests.extension.fake_web import PRETEND_SERVER

ALL = [0, 1, 2, 3, 4]


def opacities(tab):
    return tab.page.eval_on_selector_all(
        "[data-genresift-url]", "nodes => nodes.map(node => +getComputedStyle(node).opacity)"
    )


def test_the_bar_counts_the_genres_commonest_first(chromium, search):
    tab = search()
    assert tab.names("button", "Only") == [
        "Only Poetry, 2 results",
        "Only Shopping, 2 results",
        "Only Forum, 1 result",
        "Only Blog, 1 result",
    ]
    assert tab.visible() == ALL
    assert chromium.badge(tab) == ""


def test_only_keeps_any_of_the_chosen_genres(chromium, search):
    tab = search()
    tab.click("button", "Only Poetry")
    tab.click("button", "Only Forum")
    eventually(tab.visible, [0, 2, 3])
    tab.wait_for_text("2 of 5 results hidden.")
    eventually(lambda: chromium.badge(tab), "on")

    tab.click("button", "Clear filter")
    eventually(tab.visible, ALL)
    eventually(lambda: chromium.badge(tab), "")


def test_hidden_results_can_be_shown_or_dimmed_instead(search):
    tab = search()
    tab.click("button", "Always hide Shopping")
    eventually(tab.visible, [0, 2, 3])
    assert tab.names("button", "Find more")

    tab.click("button", "Show hidden")
    eventually(tab.visible, ALL)
    tab.click("button", "Hide again")
    eventually(tab.visible, [0, 2, 3])

    tab.click("button", "Dim")
    eventually(tab.visible, ALL)
    assert opacities(tab) == [1, 0.4, 1, 1, 0.4]


def test_only_belongs_to_the_tab_and_survives_paging(chromium, web, search):
    tab = search()
    tab.click("button", "Only Poetry")
    eventually(lambda: chromium.badge(tab), "on")
    tab.page.goto(web.serve(GOOGLE.url + "&start=10", GOOGLE.page(RESULTS[1:])))
    eventually(tab.visible, [2])
    eventually(lambda: chromium.badge(tab), "on")

    other = search()
    assert other.visible() == ALL
    assert chromium.badge(other) == ""


def test_an_exclusion_holds_in_every_tab_until_one_asks_for_that_genre(search):
    earlier, tab = search(), search()
    tab.click("button", "Always hide Shopping")
    eventually(earlier.visible, [0, 2, 3])
    later = search()
    assert later.visible() == [0, 2, 3]

    later.click("button", "Only Shopping")
    eventually(later.visible, [1, 4])
    assert earlier.visible() == [0, 2, 3]


def test_the_tabs_choice_gives_way_but_a_standing_exclusion_never(chromium, web, search):
    tab = search()
    tab.click("button", "Only Poetry")
    eventually(lambda: chromium.badge(tab), "on")
    tab.page.goto(web.serve(GOOGLE.url + "&start=10", GOOGLE.page(RESULTS[1:3])))
    tab.wait_for_text("No result here is Poetry, so all are shown.")
    assert tab.visible() == [0, 1]

    tab.click("button", "Always hide Shopping")
    tab.wait_for_text("No result here is Poetry, so all are shown but the 1 that you hide.")
    assert tab.visible() == [1]

    tab.click("button", "Clear filter")
    tab.click("button", "Always hide Forum")
    tab.wait_for_text("2 of 2 results hidden.")
    assert tab.visible() == []
    tab.click("button", "Show hidden")
    eventually(tab.visible, [0, 1])


def test_a_filter_is_on_the_first_screen_however_long_the_engines_answer(chromium, search):
    answer = "<script>search.style = 'margin-top: 1600px; transform: scale(1)'</script>"
    tab = search(extra=answer)
    tab.wait_for_text("Genresift has tagged 5 results.")
    assert tab.is_on_screen("complementary", "Filter")

    chromium.configure(excluded=["shopping"])
    tab.page.reload()
    tab.wait_for_text("Filter: hiding Shopping")
    assert tab.is_on_screen("complementary", "Filter")
    assert not tab.is_on_screen("region", "Genre filter")

    tab.click("button", "Go to the results")
    eventually(lambda: tab.nodes("complementary"), [])
    assert tab.is_on_screen("region", "Genre filter")


def test_genres_go_by_the_servers_plain_words(server, search):
    server.correct(["informative", "recipe"], url=RESULTS[0].url)
    server.correct(["journalistic", "gateway"], url=RESULTS[1].url)
    tab = search(RESULTS[:2])
    assert sorted(tab.attributes("genres")[0].split()) == ["informative", "recipe"]
    buttons = " ".join(tab.names("button"))
    assert "Informative" not in buttons
    for label in ("Recipe", "News", "Login or redirect"):
        assert tab.names("button", label) == [label]
        assert f"Only {label}, 1 result" in buttons


def test_results_without_tags_are_never_hidden(chromium, web, server, known_genres):
    too_long = Result("https://a.example/" + "a" * 9000, "Rain", "")
    no_genre = Result("https://a.example/plain", "Rain", "")
    server.correct([], url=no_genre.url)
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page([*RESULTS[:2], too_long, no_genre])))
    tab.click("button", "Only Poetry")
    eventually(tab.visible, [0, 2, 3])
    assert tab.attributes("genres") == ["poetry", "shopping", None, ""]


def test_the_switch_leaves_pages_as_they_were(chromium, search):
    other, tab = search(), search()
    tab.click("button", "Always hide Shopping")
    tab.click("switch", "Genresift")
    traces = "[data-genresift], [data-genresift-url], [data-genresift-filtered]"
    eventually(other.page.locator(traces).count, 0)
    eventually(lambda: chromium.badge(tab), "")
    assert "Add to basket" in tab.page.inner_text("body")

    tab.click("switch", "Genresift")
    eventually(other.visible, [0, 2, 3])


def test_the_popup_works_the_same_filter(chromium, search):
    tab = search()
    popup = chromium.popup(tab)
    popup.wait_for_text("5 results on Google")
    popup.click("button", "Only Poetry, 2 results")
    eventually(tab.visible, [0, 3])
    popup.wait_for_text("3 of 5 results hidden.")
    assert tab.state("button", "Only Poetry", "pressed") == "true"

    popup.click("button", "Show hidden")
    eventually(tab.visible, ALL)

    popup.node("button", "Hide again")
    popup.click("DisclosureTriangle", "Other genres")
    popup.click("button", "Always hide Recipe")
    popup.wait_for_text("Other genres: hiding Recipe")

    popup.click("switch", "Genresift")
    eventually(lambda: tab.attributes("url"), [])
    popup.page.evaluate(
        "new MutationObserver(() => window.said += main.innerText)"
        ".observe(main, { childList: true })"
    )
    popup.click("switch", "Genresift")
    eventually(tab.visible, [0, 3])
    popup.wait_for_text("3 of 5 results hidden.")
    assert "changed its layout" not in popup.page.evaluate("window.said")


def test_the_keyboard_is_enough(search):
    tab = search(extra="<script>addEventListener('keydown', () => window.heard = true)</script>")
    keyboard = tab.page.keyboard
    tab.page.focus("#tads .VwiC3b a")
    keyboard.press("Tab")
    tab.page.evaluate("window.heard = false")
    keyboard.press("Space")
    eventually(tab.visible, [0, 3])
    assert tab.state("button", "Only Poetry", "focused")
    assert not tab.page.evaluate("window.heard")
    keyboard.press("Enter")
    eventually(tab.visible, ALL)

    tab.page.focus("#rso .VwiC3b a")
    keyboard.press("Tab")
    assert "100% confidence" in tab.node("button", "Poetry")["description"]["value"]
    keyboard.press("Escape")
    assert not tab.nodes("tooltip")
    keyboard.press("Enter")
    tab.node("dialog", "Correct the genres")
    keyboard.press("Escape")
    eventually(lambda: tab.state("button", "Poetry", "focused"), True)


def test_the_theme_follows_the_page_and_not_the_system(search):
    tab = search()
    tab.page.emulate_media(color_scheme="dark")
    assert tab.style("button", "Poetry", "color-scheme") == "light"
    tab.page.evaluate("document.body.style.background = '#202124'")
    eventually(lambda: tab.style("button", "Poetry", "color-scheme"), "dark")
    assert tab.style("button", "Only Poetry", "color-scheme") == "dark"


def test_a_strict_content_policy_does_not_strip_the_styles(chromium, web, known_genres):
    policy = "default-src 'none'; require-trusted-types-for 'script'"
    web.serve(GOOGLE.url, GOOGLE.page(), headers={"Content-Security-Policy": policy})
    assert chromium.open(GOOGLE.url).style("button", "Poetry", "font-size") == "12px"


def test_markup_in_a_title_stays_text(search):
    title = "<img src=x onerror=alert(1)><b>Rain</b>"
    tab = search([replace(RESULTS[0], title=title)])
    tab.click("button", "Poetry")
    tab.node("dialog", "Correct the genres")
    assert tab.names("StaticText", title) == [title]
    assert not tab.nodes("image")


def test_a_users_own_genre_names(chromium, web):
    names = ["lab notes", "constructor", '<b>"x"</b>']
    taggings = [{"genres": [n], "scores": {n: 0.9}, "votes": {}, "basis": "result"} for n in names]
    answers = {
        "health": {"name": "genresift"},
        "genres": {"genres": [{"name": n, "label": n, "hidden_beside": []} for n in names]},
        "lenses": {"lenses": []},
        "annotate": {"results": taggings},
    }
    for path, answer in answers.items():
        web.serve(f"{PRETEND_SERVER}/{path}", json.dumps(answer))
    chromium.configure(server=PRETEND_SERVER)
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page(RESULTS[:3])))
    tab.click("button", "Only lab notes")
    tab.click("button", 'Only <b>"x"</b>')
    eventually(tab.visible, [0, 2])
    assert tab.attributes("genres") == ["lab-notes", *names[1:]]


def test_the_engines_scripts_see_no_more_than_the_genres(search):
    tab = search()
    tab.hover("button", "Poetry")
    tab.wait_for_text("Set by your correction")
    hosts = "[data-genresift]"
    seen = tab.page.eval_on_selector_all(
        hosts, "hosts => hosts.map(h => h.shadowRoot ?? h.outerHTML)"
    )
    assert set(seen) == {f'<div data-genresift="{kind}"></div>' for kind in ("bar", "chips")}
