"""Tagging, filtering, saving and the options in Firefox, whose extension APIs differ."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from tests.extension.chromium import eventually
from tests.extension.engine_pages import (
    ENGINES,
    GOOGLE,
    RECIPE,
    RESULTS,
    SEARXNG,
    YAHOO_JAPAN,
    Result,
)
from tests.extension.firefox import ORIGIN, running_firefox

# Runs in one of the extension's pages, which can reach into the real popup.
IN_POPUP = "const popup = browser.extension.getViews({ type: 'popup' })[0]?.document;"


@pytest.fixture(scope="module")
def firefox(require, tmp_path_factory, unpacked, _web, _server):
    require("firefox-esr", "geckodriver")
    folder = tmp_path_factory.mktemp("firefox")
    with running_firefox(folder, unpacked, _web, _server.port) as driver:
        submit_option(driver, "server", _server.address, "Connected to Genresift")
        yield driver


def submit_option(driver, name, value, outcome):
    driver.get(f"{ORIGIN}/options/options.html")
    driver.find_element(By.CSS_SELECTOR, "#server-status > :not(.muted)")
    field = driver.find_element(By.ID, name)
    field.clear()
    field.send_keys(value, Keys.ENTER)
    eventually(lambda: outcome in driver.find_element(By.ID, f"{name}-status").text, True)


def control(driver, widget, selector):
    host = driver.find_element(By.CSS_SELECTOR, f"[data-genresift={widget}]")
    return host.shadow_root.find_element(By.CSS_SELECTOR, selector)


def results(driver):
    return driver.find_elements(By.CSS_SELECTOR, "[data-genresift-genres]")


def genres(driver):
    return [result.get_attribute("data-genresift-genres") for result in results(driver)]


def test_tagging_filtering_and_correcting(firefox, web, known_genres):
    policy = {"Content-Security-Policy": "default-src 'none'"}
    firefox.get(web.serve(GOOGLE.url, GOOGLE.page(), headers=policy))
    eventually(lambda: genres(firefox), [" ".join(result.genres) for result in RESULTS])
    assert control(firefox, "chips", ".chip").value_of_css_property("font-size") == "12px"

    control(firefox, "bar", "[aria-label^='Only Poetry']").click()
    eventually(lambda: [r.is_displayed() for r in results(firefox)], [1, 0, 0, 1, 0])

    control(firefox, "chips", ".chip").click()
    control(firefox, "editor", "[value=childrens]").click()
    control(firefox, "editor", ".primary").click()
    eventually(lambda: genres(firefox)[0], "childrens poetry")


def test_find_more_by_a_link_and_by_a_form(firefox, web, server, known_genres):
    server.correct(["poetry"], site="poems.example")
    policy = {"Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'"}
    firefox.switch_to.new_window("tab")
    for engine in (GOOGLE, ENGINES["DuckDuckGo HTML"]):
        poem = Result("https://poems.example/rain", "Rain again", "It rains.")
        url, posted = engine.request(2)
        web.serve(url, engine.page([poem], next_page=None), posted=posted)
        firefox.get(web.serve(engine.url, engine.page(), headers=policy))
        if engine is GOOGLE:
            control(firefox, "bar", "[aria-label^='Only Poetry']").click()
        control(firefox, "bar", ".find").click()
        link = firefox.find_element(By.CSS_SELECTOR, "[data-genresift=found] a")
        assert (link.text, link.get_attribute("href")) == (poem.title, poem.url)


def test_the_welcome_page(firefox):
    firefox.switch_to.new_window("tab")
    firefox.get(f"{ORIGIN}/welcome/welcome.html")
    control(firefox, "bar", "[aria-label^='Only Recipe']").click()
    eventually(lambda: [r.is_displayed() for r in results(firefox)], [1, 0, 0, 0])


def test_access_to_a_searxng_lasts_only_while_it_is_listed(firefox, web, known_genres):
    has_access = "return browser.permissions.contains({ origins: ['https://searx.example/*'] })"
    submit_option(firefox, "searxng", "searx.example", "Added")
    assert firefox.execute_script(has_access)
    firefox.get(web.serve("https://searx.example/search", SEARXNG.page()))
    eventually(lambda: len(results(firefox)), len(RESULTS))

    firefox.get(f"{ORIGIN}/options/options.html")
    firefox.find_element(By.CSS_SELECTOR, "#instances button").click()
    eventually(lambda: firefox.execute_script(has_access), False)


def test_yahoo_japan_once_it_is_turned_on_and_a_block_there(firefox, web, known_genres):
    firefox.switch_to.new_window("tab")
    firefox.get(f"{ORIGIN}/options/options.html")
    firefox.find_element(By.CSS_SELECTOR, "#server-status > :not(.muted)")
    firefox.find_element(By.ID, "yahoo-japan").click()
    firefox.find_element(By.CSS_SELECTOR, "#searxng-status .done")
    firefox.get(web.serve(YAHOO_JAPAN.url, YAHOO_JAPAN.page()))
    eventually(lambda: genres(firefox), [" ".join(result.genres) for result in RESULTS])

    control(firefox, "chips", ".block").click()
    eventually(lambda: [r.is_displayed() for r in results(firefox)], [0, 1, 1, 1, 1])
    control(firefox, "toast", "[data-key=undo]").click()
    eventually(lambda: all(r.is_displayed() for r in results(firefox)), True)


def test_saving_from_the_toolbar_popup(firefox, web, server):
    more = """<iframe srcdoc="celeriac<textarea>draft</textarea>"></iframe>
        <p><template shadowrootmode="open">salsify</template></p>"""
    url = web.serve("https://soups.example/firefox", RECIPE + more)
    firefox.get(f"{ORIGIN}/options/options.html")
    firefox.execute_script("browser.tabs.create({ url: arguments[0] })", url)
    status = "return browser.tabs.query({ active: true }).then(([tab]) => tab.status)"
    eventually(lambda: bool(web.requests_to(url)), True)
    eventually(lambda: firefox.execute_script(status), "complete")
    with firefox.context(firefox.CONTEXT_CHROME):
        firefox.find_element(By.ID, "unified-extensions-button").click()
        button = firefox.find_element(By.CSS_SELECTOR, ".unified-extensions-item-action-button")
        eventually(button.is_displayed, True)
        button.click()

    def popup_says(text):
        return text in firefox.execute_script(f"{IN_POPUP} return popup?.body?.innerText ?? ''")

    eventually(lambda: popup_says("Save to my pages"), True)
    firefox.execute_script(f"{IN_POPUP} popup.querySelector('.primary').click()")
    eventually(lambda: popup_says("Saved to your pages."), True)
    text = server.call("GET", "/pages", params={"url": url})["text"]
    words = ["kohlrabi", "celeriac", "salsify", "draft"]
    assert [word for word in words if word in text] == words[:3]
