"""Finding and reading results, on our own small pages and on saved real ones."""

import csv
import json
import re

import pytest

from tests.extension.chromium import eventually
from tests.extension.engine_pages import ENGINES, GOOGLE, RESULTS, SEARXNG, Result
from tests.extension.fake_web import PRETEND_SERVER

GENRES = [" ".join(result.genres) for result in RESULTS]
HIDDEN_LINK = """<div class="Ww4FFb"><a href="/goto?url=CAESbgE7q4ylx"><h3>Rain</h3>
<span class="VuuXrf">{name}</span><cite>{breadcrumb}</cite></a></div>"""


def sent_records(chromium, web, url, html):
    """Return what the extension asks the server about a page, as overheard by the proxy."""
    web.serve(f"{PRETEND_SERVER}/health", '{"name": "genresift"}')
    chromium.configure(server=PRETEND_SERVER)
    web.requests.clear()
    tab = chromium.open(web.serve(url, html))
    eventually(lambda: len(web.requests_to(f"{PRETEND_SERVER}/annotate")), 1)
    return tab, json.loads(web.requests_to(f"{PRETEND_SERVER}/annotate")[0].body)["results"]


@pytest.mark.parametrize("name", ENGINES)
def test_each_engine_is_tagged_filtered_and_paged(search, name):
    tab = search(engine=ENGINES[name])
    assert tab.attributes("url") == [result.url for result in RESULTS]
    assert tab.attributes("genres") == GENRES

    tab.click("button", "Only Poetry")
    eventually(tab.visible, [0, 3])
    assert "Add to basket" not in tab.page.inner_text("body")

    tab.page.evaluate(
        "addEventListener('click', event => {"
        " window.clicked = event.target.value || event.target.textContent;"
        " event.preventDefault() })"
    )
    tab.click("button", "Try the next page")
    eventually(lambda: tab.page.evaluate("window.clicked") in ("Next", "More results"), True)


@pytest.mark.parametrize("name", ENGINES)
def test_only_the_results_own_words_are_sent(chromium, web, name):
    _, records = sent_records(chromium, web, ENGINES[name].url, ENGINES[name].page())
    assert records == [{"url": r.url, "title": r.title, "snippet": r.snippet} for r in RESULTS]


def test_odd_links(chromium, web):
    expected = {
        "https://a.example/x#:~:text=rain": "https://a.example/x",
        "/url?q=https://a.example/x%3Fy%3D1%2B2&sa=U": "https://a.example/x?y=1+2",
        "/url?q=&url=https%3A%2F%2Fa.example%2Fy": "https://a.example/y",
        "https://a.example/url?q=https://b.example/": "https://a.example/url?q=https://b.example/",
        "https://www.google.com/maps": "https://www.google.com/maps",
        "/url?q=https://a.example/%E0%A4%A": "",
        "/url?q=javascript:alert(1)": "",
        "javascript:alert(1)": "",
    }
    items = "".join(f'<div class="Ww4FFb"><a href="{a}"><h3>Rain</h3></a></div>' for a in expected)
    tab, _ = sent_records(chromium, web, GOOGLE.url, f'<div id="rso">{items}</div>')
    eventually(lambda: tab.attributes("url"), list(expected.values()))


def test_a_hidden_address_is_guessed_but_never_taken_for_a_page(chromium, web):
    guesses = {
        (
            "Verse",
            "https://www.verse.example › Love Poems › ra...",
        ): "https://www.verse.example/love-poems/…",
        ("Verse", "http://verse.example› ... › 2026"): "http://verse.example/2026/…",
        ("Verse", "verse.example"): "https://verse.example/…",
        ("Reddit\xa0·\xa0r/Poetry", "10+ comments · 1 year ago"): "https://www.reddit.com/…",
        ("A forum", "1.200 Aufrufe"): "",
    }
    items = "".join(HIDDEN_LINK.format(name=name, breadcrumb=crumb) for name, crumb in guesses)
    tab, records = sent_records(chromium, web, GOOGLE.url, f'<div id="rso">{items}</div>')
    assert [record["url"] for record in records] == list(guesses.values())
    eventually(lambda: tab.attributes("url"), [""] * len(guesses))
    assert not web.requests_to("https://www.google.co.uk/goto")


def test_the_model_tags_what_nobody_corrected(chromium, web, server):
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page())).wait_for_tags(len(RESULTS))
    taggings = server.annotate(*map(vars, RESULTS))
    assert {tagging["basis"] for tagging in taggings} == {"result"}
    assert tab.attributes("genres") == [" ".join(tagging["genres"]) for tagging in taggings]
    assert any(tab.attributes("genres"))


def test_late_results_are_tagged_and_filtered(search):
    tab = search(RESULTS[:2])
    tab.click("button", "Only Poetry")
    more = "".join(map(GOOGLE.item, RESULTS[2:]))
    tab.page.evaluate("html => rso.insertAdjacentHTML('beforeend', html)", more)
    eventually(lambda: tab.attributes("genres"), GENRES)
    assert tab.visible() == [0, 3]
    assert tab.names("button", "Only Poetry") == ["Only Poetry, 2 results"]


def test_an_element_reused_for_another_result_is_tagged_again(search):
    tab = search(RESULTS[:1])
    tab.page.evaluate("url => document.querySelector('#rso a').href = url", RESULTS[2].url)
    eventually(lambda: tab.attributes("genres"), ["community"])
    assert tab.names("button", "Poetry") == []


def test_navigation_within_the_page(chromium, web, known_genres):
    tab = chromium.open(web.serve("https://www.google.co.uk/", "<p>Home"))
    go = "([url, html]) => { history.pushState(0, '', url); document.body.innerHTML = html }"
    tab.page.evaluate(go, [GOOGLE.url, GOOGLE.page()])
    eventually(lambda: tab.attributes("genres"), GENRES)

    tab.page.evaluate(go, [GOOGLE.url + "bow", GOOGLE.page(RESULTS[2:3])])
    eventually(lambda: tab.names("button", "Only"), ["Only Community, 1 result"])

    tab.page.evaluate("history.pushState(0, '', '?q=rain&udm=2'); document.body.append('Images')")
    eventually(tab.page.locator("[data-genresift], [data-genresift-url]").count, 0)


def test_more_results_than_the_server_takes_at_once(search):
    search([Result(f"https://a.example/{n}", f"Rain {n}", "") for n in range(205)])


def test_searxng_works_once_its_address_is_added(chromium, web, search):
    options = chromium.options()
    options.page.get_by_label("SearXNG address").fill(" localhost:8888/searx/search?q=rain ")
    options.page.keyboard.press("Enter")
    options.wait_for_text("Added.")
    tab = search(engine=SEARXNG)
    tab.click("button", "Only Poetry")
    eventually(tab.visible, [0, 3])

    options.page.get_by_label("Remove http://localhost:8888/searx").click()
    options.wait_for_text("Removed")
    assert chromium.worker.evaluate("chrome.scripting.getRegisteredContentScripts()") == []


def test_saved_real_pages_give_exactly_their_organic_results(chromium, web, shared):
    with (shared / "serps" / "SOURCES.tsv").open(encoding="utf-8") as file:
        sources = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert sources
    nothing_else = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    for source in sources:
        html = (shared / "serps" / source["file"]).read_text(encoding="utf-8")
        tab = chromium.open(web.serve(source["url"], html, headers=nothing_else))
        # The report waits for the page's script, so a count of none is not just an early one.
        report = chromium.report(tab)
        organic = int(source["organic"])
        assert (report["summary"]["total"] if report else 0) == organic, source["file"]
        assert tab.page.locator("[data-genresift-genres]").count() == organic, source["file"]
        assert tab.page.locator(f"{source['counted_with']}[data-genresift-url]").count() == organic
        engine = source["file"].partition("/")[0]
        for url in tab.attributes("url"):
            assert re.match(r"https?://", url), source["file"]
            assert not re.match(rf"https?://[^/]*\b{engine}\.", url), url
        tab.page.close()
