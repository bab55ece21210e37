"""Genres that the user makes, in the correction form or elsewhere, while tabs are open."""

from tests.extension.chromium import eventually
from tests.extension.engine_pages import GOOGLE, RECIPE, RESULTS, Result


def own_genres(server):
    genres = server.call("GET", "/genres")["genres"]
    return {genre["name"]: genre["learns"] for genre in genres if genre["own"]}


def name_new_genre(tab, name):
    tab.click("button", "New genre")
    tab.page.keyboard.insert_text(name)


def test_a_new_genre_holds_a_site_and_filters_like_any_other(chromium, web, server):
    server.correct(["gateway"], site="shop.example")
    pages = server.call("GET", "/health")["pages"]
    other, tab = (chromium.open(web.serve(GOOGLE.url, GOOGLE.page())) for _ in range(2))
    tab.click("button", "Login or redirect")
    name_new_genre(tab, "News")
    tab.page.keyboard.press("Enter")
    tab.wait_for_text(server.client.post("/genres", json={"name": "News"}).json()["error"])
    assert own_genres(server) == {}

    tab.page.keyboard.press("Control+A")
    tab.page.keyboard.insert_text("Spam")
    tab.click("checkbox", "Learn to find more")
    tab.click("button", "Save")
    other.click("button", "Always hide Spam")
    eventually(tab.visible, [0, 2, 3, 4])
    assert own_genres(server) == {"spam": False}
    assert server.call("GET", "/health")["pages"] == pages


def test_a_site_is_put_in_a_genre_and_taken_out_and_keeps_its_other_genres(server, search):
    server.call("POST", "/genres", json={"name": "Spam", "learns": False})
    tab = search([RESULTS[0], Result("https://verse.example/shop", "Buy", "Add to basket.")])
    before, corrections = tab.attributes("genres"), server.corrections()
    for expected in ([{*each.split(), "spam"} for each in before], [{*e.split()} for e in before]):
        tab.click("button", "Poetry")
        tab.click("checkbox", "Spam")
        tab.click("radio", "All of verse.example")
        tab.wait_for_text("The pages there keep their other genres.")
        tab.click("button", "Save")
        eventually(lambda: [set(each.split()) for each in tab.attributes("genres")], expected)
        assert server.corrections() == corrections
    assert server.call("GET", "/answers", params={"genre": "spam"})["answers"] == []


def test_a_result_that_teaches_a_genre_is_saved_and_the_form_says_so(server, search):
    tab = search()
    tab.click("button", "Forum")
    name_new_genre(tab, "Trip report")
    tab.wait_for_text("This adds the page to your pages, as an example for Trip report.")
    tab.click("button", "Save")
    tab.click("button", "Only Trip report, 1 result")
    eventually(tab.visible, [2])
    assert own_genres(server) == {"trip-report": True}
    saved = server.call("GET", "/pages", params={"url": RESULTS[2].url})
    assert (saved["title"], saved["genres"]) == (RESULTS[2].title, ["community", "trip-report"])
    server.call("DELETE", "/pages", params={"url": RESULTS[2].url})


def test_from_the_popup_the_whole_page_is_the_example(chromium, web, server):
    url = web.serve("https://soups.example/winter", RECIPE)
    server.call("POST", "/genres", json={"name": "Winter food"})
    popup = chromium.press_toolbar_button(chromium.open(url))
    popup.click("button", "Correct the genres")
    popup.click("checkbox", "Winter food")
    popup.wait_for_text("as an example for Winter food.")
    popup.click("button", "Save")
    popup.wait_for_text("Winter food 100% confidence")
    assert "kohlrabi" in server.call("GET", "/pages", params={"url": url})["text"]


def test_a_genre_that_is_removed_stops_filtering(chromium, server, search):
    tab = search()
    server.call("POST", "/genres", json={"name": "Spam", "learns": False})
    server.correct(["spam"], url=RESULTS[1].url)
    tab.come_back()
    tab.click("button", "Only Spam")
    eventually(tab.visible, [1])

    server.call("DELETE", "/genres", params={"name": "spam"})
    tab.come_back()
    eventually(lambda: tab.names("button", "Only Spam"), [])
    assert tab.visible() == [0, 1, 2, 3, 4]
    assert "spam" not in tab.text().lower()
    eventually(lambda: chromium.badge(tab), "")


def test_the_popup_leads_to_the_servers_pages(chromium, server):
    tab = chromium.open("about:blank")
    for link, heading in {"Lenses": "lenses", "My genres": "genres"}.items():
        popup = chromium.popup(tab)
        with chromium.context.expect_page() as opened:
            popup.page.get_by_role("button", name=link).evaluate("button => button.click()")
        opened.value.wait_for_url(f"{server.address}/**")
        assert heading in opened.value.title().lower()
