import pytest
from playwright.sync_api import expect

from genretagger.records import Record
from server.app import create_app
from tests.server.serving import TOKEN, serving

SONNET = "https://encyclopedia.example.org/wiki/Sonnet"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'><b>"


@pytest.fixture
def url(library):
    with serving(create_app(library)) as listener:
        yield listener.url


@pytest.fixture
def page(browser):
    with browser.new_context(java_script_enabled=False) as context:
        yield context.new_page()


def test_searching_and_filtering_need_no_javascript(page, url, library):
    page.goto(url)
    page.get_by_role("searchbox").fill("bread")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_have_text(f"{library.search('bread').total} pages")

    genres = page.get_by_role("navigation", name="Genres")
    genres.get_by_role("link", name="recipe").first.click()
    expect(page.locator(".summary")).to_contain_text("in Recipe")
    recipes = page.locator(".hit", has=page.locator(".chip", has_text="recipe"))
    expect(recipes).to_have_count(page.locator(".hit").count())

    genres.get_by_role("link", name="Clear recipe").click()
    genres.get_by_role("link", name="recipe").first.hover()
    genres.get_by_role("link", name="Hide recipe").click()
    expect(page.locator(".summary")).to_contain_text("without Recipe")
    expect(recipes).to_have_count(0)


def test_on_a_phone_the_genres_and_the_syntax_are_one_tap_away(browser, url):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    with browser.new_context(java_script_enabled=False, **phone) as context:
        page = context.new_page()
        page.goto(f"{url}?q=bread")
        genres = page.get_by_role("navigation", name="Genres")
        expect(genres).to_be_hidden()
        assert page.locator(".hit").first.bounding_box()["y"] < 260
        page.get_by_role("button", name="Genres").tap()
        genres.get_by_role("link", name="Hide recipe").tap()
        expect(page.locator(".summary")).to_contain_text("without Recipe")
        page.get_by_role("link", name="Unhide recipe").tap()
        expect(page).to_have_url(f"{url}?q=bread")
        page.get_by_role("button", name="Search tips").tap()
        expect(page.get_by_text("before:2020")).to_be_in_viewport()


@pytest.mark.parametrize("button", ["Save for this page", "Save for all of encyclopedia"])
def test_a_chip_leads_to_a_correction_that_can_be_undone(page, url, library, button):
    original = library.read(SONNET).tagging.genres
    page.goto(f"{url}?q=volta")
    page.locator(".chip").first.click()
    for genre in original:
        page.locator(f"input[value={genre}]").uncheck()
    page.get_by_text("Other genres").click()
    page.get_by_role("checkbox", name="recipe").check()
    page.get_by_role("button", name=button).click()
    expect(page.get_by_role("status")).to_contain_text("Saved for")
    expect(page.get_by_role("searchbox")).to_have_value("volta")
    expect(page.locator(".chip")).to_have_text(["Recipe"])

    page.get_by_role("link", name="Your corrections").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_have_text("The correction is undone.")
    assert library.read(SONNET).tagging.genres == original


def test_the_saved_text_can_be_read_and_forgotten(page, url):
    page.goto(f"{url}?q=volta")
    page.get_by_role("link", name="Saved text").click()
    expect(page.locator(".saved")).to_contain_text("a poem of fourteen lines")
    page.get_by_text("Forget this page").click()
    page.get_by_role("button", name="Erase it").click()
    expect(page.locator("h1")).to_contain_text("No page matches")


def test_markup_from_a_page_or_a_query_stays_text(page, url, library):
    address = f"https://example.org/{MARKUP}"
    library.add(Record(url=address, title=MARKUP, text=f"Pumpernickel {MARKUP}", correction=()))
    page.goto(url)
    page.get_by_role("searchbox").fill(f"pumpernickel {MARKUP}")
    page.keyboard.press("Enter")
    expect(page.locator(".hit h2")).to_have_text(MARKUP)
    for next_link in ["Saved text", "no genre", "Your corrections", "Back to results"]:
        expect(page.locator("script, [onerror]")).to_have_count(0)
        page.get_by_role("link", name=next_link).click()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_fits_a_phone_and_keeps_to_its_own_policy(browser, url, library, scheme):
    long_url = "https://example.org/" + "x" * 300
    library.add(Record(url=long_url, title="W" * 300, text="y" * 300, correction=("faq",)))
    viewport = {"width": 320, "height": 640}
    with browser.new_context(viewport=viewport, color_scheme=scheme) as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        for path in ["", "?q=zzzz", f"read?url={long_url}", f"correct?url={long_url}", "corrected"]:
            page.goto(url + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
        ink = page.evaluate("getComputedStyle(document.body).color")
    assert (int(ink.removeprefix("rgb(").split(",")[0]) > 128) == (scheme == "dark")
    assert complaints == []


def test_a_browser_that_is_given_the_token_can_search_and_correct(browser, library):
    credentials = {"username": "", "password": TOKEN}
    with (
        serving(create_app(library, token=TOKEN)) as listener,
        browser.new_context(http_credentials=credentials) as context,
    ):
        page = context.new_page()
        page.goto(f"{listener.url}?q=volta")
        page.locator(".chip").first.click()
        page.get_by_role("button", name="Save for this page").click()
        expect(page.locator(".hit")).to_contain_text("corrected by you")
        assert TOKEN not in str(context.cookies())
