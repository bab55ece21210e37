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
KAGI_GROUP = """<div class="sri-group _ext_ub_r"><div class="LEAD">
<a class="_ext_ub_u _ext_ub_t" href="{lead.url}">{lead.title}</a>
<div class="__sri-desc">{lead.snippet}</div></div><div class="sr-group"><div class="__srgi">
<h3 class="__srgi-title"><a href="{sub.url}">{sub.title}</a></h3>
<div class="__sri-desc">{sub.snippet}</div></div></div></div>"""
GOOGLE_GROUP = """<div id="rso"><div class="Ww4FFb"><a href="{lead.url}"><h3>{lead.title}</h3></a>
<div class="VwiC3b">{lead.snippet}</div><ul><li class="Ww4FFb"><a href="{sub.url}">
<h3>{sub.title}</h3></a><div class="VwiC3b">{sub.snippet}</div></li></ul></div></div>"""


def sent_records(chromium, web, url, html):
    """Return what the extension asks the server about a page, as overheard by the proxy."""
    web.serve(f"{PRETEND_SERVER}/health", '{"name": "genresift"}')
    chromium.configure(server=PRETEND_SERVER)
    web.requests.clear()
    tab = chromium.open(web.serve(url, html))
    eventually(lambda: bool(web.requests_to(f"{PRETEND_SERVER}/annotate")), True)
    return tab, json.loads(web.requests_to(f"{PRETEND_SERVER}/annotate")[0].body)["results"]


def test_only_the_results_own_words_are_sent(chromium, web):
    _, records = sent_records(chromium, web, GOOGLE.url, GOOGLE.page())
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
        (
            "Reddit\xa0·\xa0r/Poetry",
            "10+ comments · 1 year ago",
        ): "https://www.reddit.com/r/poetry/…",
        ("A forum", "1.200 Aufrufe"): "",
    }
    items = "".join(HIDDEN_LINK.format(name=name, breadcrumb=crumb) for name, crumb in guesses)
    tab, records = sent_records(chromium, web, GOOGLE.url, f'<div id="rso">{items}</div>')
    assert [record["url"] for record in records] == list(guesses.values())
    eventually(lambda: tab.attributes("url"), [""] * len(guesses))
    assert not web.requests_to("https://www.google.co.uk/goto")


def test_on_a_phone_a_hidden_address_is_guessed_from_the_host_shown(chromium, web):
    phone = ENGINES["Google on a phone"]
    html = phone.page([Result("/goto?url=CAES", "Rain", "It falls.")])
    _, records = sent_records(chromium, web, phone.url, html)
    assert records == [{"url": "https://site.example/…", "title": "Rain", "snippet": "It falls."}]


@pytest.mark.parametrize(
    ("url", "html"),
    [
        (ENGINES["Kagi"].url, KAGI_GROUP.replace("LEAD", "search-result")),
        (ENGINES["Kagi"].url, KAGI_GROUP.replace("LEAD", "renamed")),
        (GOOGLE.url, GOOGLE_GROUP),
    ],
    ids=["Kagi", "Kagi, renamed", "Google"],
)
def test_a_lead_result_and_its_sub_results_are_filtered_apart(
    chromium, web, known_genres, url, html
):
    lead, sub = RESULTS[1], RESULTS[0]
    tab = chromium.open(web.serve(url, html.format(lead=lead, sub=sub))).wait_for_tags(2)

    def shown():
        text = tab.page.inner_text("body")
        chips = [name for name in tab.names("button") if name in ("Poetry", "Shopping")]
        return [
            words for r in (lead, sub) for words in (r.title, r.snippet) if words in text
        ] + chips

    tab.click("button", "Only Poetry")
    eventually(shown, [sub.title, sub.snippet, "Poetry"])
    tab.click("button", "Clear filter")
    tab.click("button", "Only Shopping")
    eventually(shown, [lead.title, lead.snippet, "Shopping"])


def test_googles_cards_of_posts_and_its_other_link_on_phones(chromium, web):
    html = """<div id="rso">
        <div class="eejeod"><a href="https://x.com/ann">Ann</a><h3>Ann (@ann) · X</h3></div>
        <div class="Ww4FFb"><a role="presentation" href="https://verse.example/">Verse</a>
        <div role="heading" aria-level="3">Rain</div></div></div>"""
    _, records = sent_records(chromium, web, GOOGLE.url, html)
    assert [(record["url"], record["title"]) for record in records] == [
        ("https://x.com/ann", "Ann (@ann) · X"),
        ("https://verse.example/", "Rain"),
    ]


def test_searxng_sends_neither_its_own_words_nor_videos_and_news(chromium, web):
    chromium.add_searxng(SEARXNG.url)
    stand_in = Result(RESULTS[0].url, "Rain", "This site did not provide any description.")
    html = SEARXNG.page([stand_in]).replace('"content"', '"content empty_element"')
    _, records = sent_records(chromium, web, SEARXNG.url, html)
    assert records == [{"url": stand_in.url, "title": "Rain", "snippet": ""}]

    for category in ("videos", "news"):
        tab = chromium.open(web.serve(SEARXNG.url, SEARXNG.page().replace("general", category)))
        assert not chromium.report(tab)
        assert tab.attributes("url") == []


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
    eventually(lambda: tab.names("button", "Only"), ["Only Forum, 1 result"])

    tab.page.evaluate("history.pushState(0, '', '?q=rain&udm=2'); document.body.append('Images')")
    eventually(tab.page.locator("[data-genresift], [data-genresift-url]").count, 0)


def test_more_results_than_the_server_takes_at_once(search):
    search([Result(f"https://a.example/{n}", f"Rain {n}", "") for n in range(205)])


def test_searxng_works_once_its_address_is_added(chromium, web):
    options = chromium.add_searxng(" localhost:8888/searx/search?q=rain ")
    chromium.open(web.serve(SEARXNG.url, SEARXNG.page())).wait_for_tags(len(RESULTS))

    options.page.get_by_label("Remove http://localhost:8888/searx").click()
    options.wait_for_text("Removed")
    assert chromium.worker.evaluate("chrome.scripting.getRegisteredContentScripts()") == []


def test_saved_real_pages_give_exactly_their_organic_results(chromium, web, shared):
    with (shared / "serps" / "SOURCES.tsv").open(encoding="utf-8") as file:
        sources = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert sources
    # It has eleven linked headings, of which the last is an ad.
    yandex = {"file": "yandex/fetch-js-2026-05.html", "organic": "10", "counted_with": ".serp-item"}
    sources.append(yandex | {"url": "https://yandex.ru/search/?text=how+to+fetch+in+javascript"})
    nothing_else = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    tab = chromium.open("about:blank")
    for source in sources:
        html = (shared / "serps" / source["file"]).read_text(encoding="utf-8")
        tab.page.goto(web.serve(source["url"], html, headers=nothing_else))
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
        if report:
            is_check = bool(re.search("captcha|challenge", source["file"]))
            assert report["botCheck"] == is_check, source["file"]
