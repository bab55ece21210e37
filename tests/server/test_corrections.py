import pytest
from playwright.sync_api import expect

from genresift.demo import demo_records
from genretagger.corrections import PageCorrection, SiteCorrection
from genretagger.records import Record
from index.library import Library
from server.app import create_app
from tests.changelogs import EXAMPLES, UNJUDGED, UNSAVED
from tests.index.pages import fill
from tests.server.browsing import get, link, submit, words
from tests.server.serving import serving


@pytest.fixture
def library(data_folder, tagger):
    with Library(data_folder, tagger) as library:
        fill(library, [*list(demo_records())[::14], *EXAMPLES[:3], *UNJUDGED])
        yield library


@pytest.fixture
def tab(browser, library):
    with serving(create_app(library)) as listener:
        options = {"base_url": listener.url, "viewport": {"width": 900, "height": 500}}
        with browser.new_context(java_script_enabled=False, **options) as context:
            yield context.new_page()


def middle_of(button):
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def put_in(client, record, **fields):
    return submit(client, get(client, "/correct", url=record.url), "form.naming", **fields)


def test_the_form_lists_the_likeliest_genres_first(client, library):
    tagging = library.read(EXAMPLES[0].url).tagging
    form = get(client, "/correct", url=EXAMPLES[0].url)
    names = [box.attributes["value"] for box in form.css(".choice input")]
    assert sorted(names) == sorted(tagging.scores)
    assert names[: len(tagging.genres)] == tagging.genres
    scores = [tagging.scores[box.attributes["value"]] for box in form.css(".other-genres input")]
    assert max(scores) < 0.05


def test_a_site_is_put_in_an_own_genre_and_taken_out_with_no_correction(client, library):
    url = EXAMPLES[0].url
    models = library.read(url).tagging.genres
    put_in(client, EXAMPLES[0], name="Spam", scope="site")
    assert (library.read(url).tagging.genres, library.corrections()) == (["spam", *models], [])
    assert words(get(client, "/my/genre", name="spam"), "#sites + ul span") == ["wren.example"]
    form = get(client, "/correct", url=url)
    assert words(form, ".own-genres button") == [
        "Take out this page",
        "Take out all of wren.example",
    ]
    submit(client, form, ".own-genres form", name="spam", scope="page")
    assert library.read(url).tagging.genres == models


def test_correcting_a_site_keeps_a_pages_own_correction_and_says_so(client, library):
    form = get(client, "/correct", url=(url := EXAMPLES[0].url))
    submit(client, form, "form:has(.choices)", scope="page", genres="faq")
    form = submit(client, form, "form:has(.choices)", scope="site", genres="blog")
    assert "keeps its own correction" in words(form, "[role=status]")[0]
    assert library.read(url).tagging.genres == ["faq"]
    submit(client, form, ".corrections form")
    assert library.read(url).tagging.genres == ["blog"]


def test_corrections_are_listed_with_titles_and_readable_links(client, library):
    url = "https://xn--bcher-kva.example/caf%C3%A9%20menu?day=1"
    library.add(Record(url=url, text="Focaccia", title="Menu", correction=()))
    library.correct(PageCorrection("javascript:alert(1)", ()))
    library.correct(SiteCorrection("bücher.example/@ann", ()))
    page = get(client, "/corrected")
    assert words(page, ".corrections h2") == ["Menu"]
    assert [(link.text(), link.attributes["href"]) for link in page.css(".target a")] == [
        ("https://bücher.example/café menu?day=1", url),
        ("All of bücher.example/@ann", "https://xn--bcher-kva.example/@ann"),
    ]


@pytest.mark.parametrize(("rows", "chosen"), [(3, 0), (30, 20)])
def test_a_second_click_on_undo_removes_nothing_else(tab, library, rows, chosen):
    every = [library.correct(SiteCorrection(f"s{n:02}.example", ("faq",))) for n in range(rows)]
    tab.goto("corrected")
    place = middle_of(tab.get_by_role("button", name="Undo").nth(chosen))
    for _ in range(3):
        tab.mouse.click(*place)
        expect(tab.locator("#undone")).to_be_in_viewport()
    assert library.corrections() == every[:chosen] + every[chosen + 1 :]
    tab.get_by_role("button", name="Put it back").click()
    expect(tab.get_by_role("status")).to_have_text("The correction is back.")
    assert library.corrections() == every


def test_a_double_click_on_yes_answers_one_page(tab, library):
    library.own_genres.add("Changelog")
    library.own_genres.answer("changelog", [record.url for record in EXAMPLES[:3]], True)
    tab.goto("my/genre?name=changelog#likeliest")
    place = middle_of(yes := tab.get_by_role("button", name="Yes:").first)
    # However slow this machine is, the second click comes in the new screen's first moment.
    tab.context.new_cdp_session(tab).send("Animation.setPlaybackRate", {"playbackRate": 0.3})
    with tab.expect_navigation():
        tab.mouse.click(*place)
    assert middle_of(yes) == place
    tab.mouse.click(*place)
    yes.click(trial=True)
    assert len(library.own_genres.answers()) == 4


def test_undo_and_put_back_in_a_stale_tab_keep_the_newer_correction(client, library):
    library.correct(SiteCorrection("a.example", ("faq",)))
    stale = get(client, "/corrected")
    undone = submit(client, stale, ".corrections form")
    newer = library.correct(SiteCorrection("a.example", ("blog",)))
    for tab in (stale, undone):
        assert (
            "changed meanwhile"
            in words(submit(client, tab, ".corrections form"), ".confirmation")[0]
        )
        assert library.corrections() == [newer]


def test_a_genre_begins_in_the_correction_form_and_improves_by_answers(client, library):
    library.correct(PageCorrection(UNJUDGED[0].url, ("faq",)))
    library.correct(PageCorrection(EXAMPLES[0].url, ("blog",)))
    put_in(client, EXAMPLES[0], name="Change log", learns="on")
    assert words(get(client, "/", q=EXAMPLES[0].url), ".hit .chip") == ["Blog", "Change log"]
    screen = get(client, link(get(client, "/my/genres"), ".cards a"))
    assert words(screen, ".lead")[0].startswith("It needs 3 saved examples")
    assert words(screen, "#answers .aside") == ["1 yes, 0 no"]
    put_in(client, EXAMPLES[1], name="change-log")
    put_in(client, EXAMPLES[2], name="change LOG")

    results = get(client, "/", genre="Change log")
    assert words(results, ".summary") == ["6 pages in Change log"]
    screen = get(client, link(results, ".notice a"))
    first, *rest = words(screen, "#likeliest + ul h2")
    assert {first, *rest} == {record.title for record in UNJUDGED}
    screen = submit(client, screen, "#likeliest + ul form", answer="no")
    assert first not in words(screen, ".questions h2")
    assert words(screen, ".answers li")[0] == f"No {first} Change to yes Withdraw"
    assert first not in words(get(client, "/", genre="change-log"), ".hit h2")
    screen = submit(client, screen, ".answers form", answer="withdraw")
    assert words(screen, "#likeliest + ul h2")[0] == first
    screen = submit(client, screen, "#likeliest + ul form", answer="yes")
    assert words(screen, "#answers .aside") == ["4 yes, 0 no"]

    screen = submit(client, screen, ".tools > form")
    assert words(screen, ".questions li") == []
    assert words(get(client, "/my/genres"), ".cards .aside") == [
        "Your own, filled by hand · 4 pages"
    ]
    assert words(submit(client, screen, ".forget form"), ".cards li") == []


def test_a_bad_name_loses_nothing_of_the_form(client, library):
    form = put_in(client, EXAMPLES[0], name="<b>, c")
    assert "starts with a letter" in words(form, ".problem")[0]
    assert form.css_first(".naming input").attributes["value"] == "<b>, c"
    assert (library.corrections(), library.genres().own) == ([], ())
    listed = submit(client, get(client, "/my/genres"), "form.naming", name="News")
    assert words(listed, ".problem") == ["There is a genre “News” already; choose another name."]


def test_the_api_adds_teaches_and_removes_a_genre(client):
    added = client.post("/genres", json={"name": "Change log"})
    assert (added.status_code, added.json) == (201, client.get("/genres").json["genres"][-1])
    assert added.json.items() >= {"name": "change-log", "own": True, "learns": True}.items()
    assert client.get("/questions?genre=change-log").json["likeliest"] == []
    for record in EXAMPLES[:3]:
        client.put("/answers", json={"genre": "Change log", "url": record.url, "belongs": True})
    likeliest = client.get("/questions?genre=change-log").json["likeliest"]
    assert {each["url"] for each in likeliest} == {record.url for record in UNJUDGED}
    result, failed = client.post("/annotate", json={"results": [UNSAVED.to_json(), {}]}).json[
        "results"
    ]
    assert "change-log" in result["genres"]
    assert failed["scores"].keys() == result["scores"].keys()
    assert "change-log" in client.post("/pages", json=UNSAVED.to_json()).json["genres"]

    site = {"genre": "change-log", "site": "wren.example/changes", "belongs": False}
    assert client.put("/answers", json=site).json == site
    where = {"url": EXAMPLES[0].url, "site": EXAMPLES[0].url}
    of_page, of_site = client.get("/answers", query_string=where).json["answers"]
    assert (of_page["belongs"], of_site) == (True, site)
    assert [client.delete("/answers", query_string=site).status_code for _ in "12"] == [200, 404]

    for status, body in [
        (400, {"genre": "change-log", "url": UNSAVED.url, "belongs": "no"}),
        (404, {"genre": "change-log", "url": "https://nowhere.example/\ud800", "belongs": True}),
        (404, {"genre": "blog", "url": UNSAVED.url, "belongs": True}),
    ]:
        assert client.put("/answers", json=body).status_code == status
    for body in ({}, {"name": "a,b"}, {"name": "change logs"}, {"name": "x", "learns": 0}):
        assert client.post("/genres", json=body).status_code == 400
    assert [client.delete("/genres?name=change-log").status_code for _ in "12"] == [200, 404]
