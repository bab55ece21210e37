"""Bringing the matching results of an engine's later pages into this one."""

from itertools import pairwise

import pytest

from tests.extension.chromium import eventually
from tests.extension.engine_pages import ENGINES, EVERY_ENGINE, GOOGLE, RESULTS, Result

BOT_CHECK = '<form id="challenge-form">Are you a robot?</form>'


def poems(*numbers):
    return [Result(f"https://poems.example/{n}", f"Poem {n}", "It rains.") for n in numbers]


def shops(*numbers):
    return [Result(f"https://shops.example/{n}", f"Shop {n}", "Buy it.") for n in numbers]


def titles(results):
    return [result.title for result in results]


@pytest.fixture(autouse=True)
def _known_sites(server):
    server.correct(["poetry"], site="poems.example")
    server.correct(["shopping"], site="shops.example")


def serve_page(web, engine, number, html, **details):
    url, posted = engine.request(number)
    return web.serve(url, html, posted=posted, **details)


def pages_asked(web, engine):
    """Return the number of each later page that was asked for, and when."""
    numbers = {engine.request(number): number for number in range(2, 10)}
    asked = [(numbers.get((r.url, r.body.decode())), r.time) for r in web.requests]
    return [(number, time) for number, time in asked if number]


def numbers_asked(web, engine):
    return [number for number, _ in pages_asked(web, engine)]


def find_poems(tab):
    tab.click("button", "Only Poetry")
    tab.click("button", "Find more")


def shown_urls(tab):
    return tab.page.eval_on_selector_all(
        "[data-genresift-url]",
        "all => all.filter(node => node.checkVisibility()).map(node => node.dataset.genresiftUrl)",
    )


@pytest.mark.parametrize("name", EVERY_ENGINE)
def test_each_engine_is_tagged_filtered_and_paged(web, search, name):
    engine = EVERY_ENGINE[name]
    serve_page(web, engine, 2, engine.page([*shops(1), *poems(*range(8))], next_page=3))
    tab = search(engine=engine)
    assert tab.attributes("url") == [result.url for result in RESULTS]
    assert tab.attributes("genres") == [" ".join(result.genres) for result in RESULTS]

    tab.click("button", "Only Poetry")
    eventually(tab.visible, [0, 3])
    assert "Add to basket" not in tab.page.inner_text("body")
    assert numbers_asked(web, engine) == []

    tab.click("button", "Find more")
    wanted = [RESULTS[0], RESULTS[3], *poems(*range(8))]
    eventually(lambda: shown_urls(tab), [result.url for result in wanted])
    tab.node("button", "Find more")
    tab.wait_for_text("Found 10 in 2 pages.")
    assert numbers_asked(web, engine) == [2]


def test_it_reads_five_pages_at_a_human_pace_without_repeats(web, search):
    engine = ENGINES["Startpage"]
    for number in range(2, 9):
        again = Result(RESULTS[0].url, "Rain", "Another snippet.")
        results = [again, *poems(number - 1, number), *shops(number)]
        serve_page(web, engine, number, engine.page(results, next_page=number + 1))
    tab = search(engine=engine)
    find_poems(tab)
    eventually(tab.found, titles(poems(1, 2, 3, 4, 5, 6)), seconds=60)
    tab.node("button", "Find more")
    tab.wait_for_text("Found 8 in 6 pages.")
    asked = pages_asked(web, engine)
    assert [number for number, _ in asked] == [2, 3, 4, 5, 6]
    assert all(later - earlier > 1.4 for (_, earlier), (_, later) in pairwise(asked))

    # What has been read serves any filter, and goes with the last one.
    tab.click("button", "Only Shopping")
    tab.click("button", "Only Poetry")
    eventually(tab.found, titles(shops(2, 3, 4, 5, 6)))
    tab.click("button", "Clear filter")
    eventually(lambda: shown_urls(tab), [result.url for result in RESULTS])
    assert len(pages_asked(web, engine)) == 5


@pytest.mark.parametrize("name", ["Bing", "DuckDuckGo HTML", "DuckDuckGo"])
def test_at_a_bot_check_it_stops_and_offers_the_plain_way(web, search, name):
    engine = ENGINES[name]
    serve_page(web, engine, 2, engine.page(poems(1), next_page=3))
    check = serve_page(web, engine, 3, BOT_CHECK)
    tab = search(engine=engine)
    find_poems(tab)
    tab.wait_for_text(
        f"Found 3 in 2 pages. Stopped: {name} wants to check that you are not a robot."
    )
    assert not tab.nodes("button", "Find more")
    assert numbers_asked(web, engine) == [2, 3]

    if name == "DuckDuckGo":
        tab.node("button", "Reload the page")
        return
    tab.click("link" if name == "Bing" else "button", "Open the next page")
    tab.page.wait_for_selector("#challenge-form")
    assert tab.page.url == check


def test_each_other_obstacle_is_named(web, search):
    elsewhere = web.serve("https://elsewhere.example/search", GOOGLE.page(poems(1)))
    tab = search()
    tab.click("button", "Only Poetry")
    for reply, outcome in [
        ({"html": GOOGLE.page().replace("Ww4FFb", "new")}, "no results that Genresift can read"),
        ({"html": "", "status": 429}, "not a robot"),
        ({"html": GOOGLE.page(poems(1)), "status": 500}, "did not give the next page"),
        ({"html": "", "status": 302, "headers": {"Location": elsewhere}}, "not a robot"),
    ]:
        serve_page(web, GOOGLE, 2, **reply)
        tab.click("button", "Find more")
        tab.wait_for_text(outcome)
        assert tab.state("link", "Open the next page", "url") == GOOGLE.request(2)[0]
        tab.page.reload()

    tab.page.evaluate("url => pnnext.href = url", elsewhere)
    tab.click("button", "Find more")
    tab.wait_for_text("did not give the next page")
    assert not web.requests_to(elsewhere)


def test_it_asks_as_searxngs_limiter_demands_and_goes_on_after_a_failure(web, search):
    engine = EVERY_ENGINE["SearXNG"]
    second = serve_page(web, engine, 2, "", status=503)
    tab = search(engine=engine)
    find_poems(tab)
    tab.wait_for_text("did not give the next page")
    serve_page(web, engine, 2, engine.page(poems(1), next_page=None))
    tab.click("button", "Find more")
    eventually(tab.found, ["Poem 1"])
    headers = web.requests_to(second)[-1].headers
    assert (headers["Sec-Fetch-Mode"], headers["Sec-Fetch-Dest"]) == ("cors", "empty")
    assert headers["Accept"].startswith("text/html")


def test_without_the_server_it_gives_no_count(chromium, web, search, spare_port):
    serve_page(web, GOOGLE, 2, GOOGLE.page(poems(1), next_page=3))
    tab = search()
    tab.click("button", "Only Poetry")
    chromium.configure(server=f"http://localhost:{spare_port}")
    tab.click("button", "Find more")
    tab.wait_for_text("the next pages cannot be tagged without the server")
    assert "Found" not in tab.text()


def test_only_words_and_web_links_come_along(web, search):
    title = "<img src=https://spy.example/title>"
    lively = """<script>fetch("https://spy.example/script")</script>
        <img src="https://spy.example/image" onerror="window.ran = true">
        <link rel="stylesheet" href="https://spy.example/style">"""
    hidden = """<div class="Ww4FFb"><a href="{}" onclick="window.ran = true"><h3>{}</h3></a>
        <cite>https://poems.example › rain</cite></div>"""
    items = [
        GOOGLE.item(Result(poems(1)[0].url, title, "")).replace("</h3>", f"{lively}</h3>"),
        hidden.format("/goto?url=CAES", "Hidden"),
        hidden.format("/goto?url=CAET", "Hidden"),
        hidden.format("javascript:alert(1)", "Script"),
    ]
    web.serve("https://spy.example/")
    serve_page(web, GOOGLE, 2, f'<div id="rso">{"".join(items)}</div>')
    tab = search()
    find_poems(tab)
    tab.wait_for_text("Found 5 in 2 pages. There are no more.")
    assert tab.found() == [title, "Hidden", "Script"]
    inside = tab.page.eval_on_selector_all(
        "[data-genresift=found] > div *",
        "all => all.map(node => [node.localName, node.getAttribute('href'), node.onclick])",
    )
    assert {name for name, _, _ in inside} == {"cite", "h3", "a", "p", "div"}
    links = [href for name, href, _ in inside if name == "a"]
    assert links == [poems(1)[0].url, "https://www.google.co.uk/goto?url=CAES", None]
    assert not tab.page.evaluate("window.ran")
    assert not web.requests_to("https://spy.example")


def test_a_choice_that_gave_way_applies_once_something_is_found(chromium, web, search):
    serve_page(web, GOOGLE, 2, GOOGLE.page(poems(1), next_page=None))
    tab = search(shops(1, 2))
    popup = chromium.popup(tab)
    popup.click("DisclosureTriangle", "Other genres")
    popup.click("button", "Only Poetry")
    popup.wait_for_text("No result here is Poetry")
    popup.click("button", "Find more")
    popup.wait_for_text("2 of 2 results hidden. Found 1 in 2 pages. There are no more.")
    assert shown_urls(tab) == [poems(1)[0].url]

    # Another search, in the same page.
    tab.page.evaluate("history.pushState(0, '', '?q=snow'); document.body.append('Snow')")
    eventually(tab.found, [])


def test_it_can_be_stopped_and_goes_on_from_there(web, search):
    serve_page(web, GOOGLE, 2, "", stall=True)
    tab = search()
    find_poems(tab)
    eventually(lambda: numbers_asked(web, GOOGLE), [2])
    tab.click("button", "Stop")
    serve_page(web, GOOGLE, 2, GOOGLE.page(poems(1), next_page=None))
    tab.click("button", "Find more")
    eventually(tab.found, ["Poem 1"])
