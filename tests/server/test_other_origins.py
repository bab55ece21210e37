"""What a web page on another origin can do to the server, in a real browser: nothing.

A request that is refused before it reaches the library cannot time a search either.
"""

import pytest
from flask import Flask, request
from playwright.sync_api import expect

from server.app import create_app
from tests.server.serving import TOKEN, serving

SONNET = "https://encyclopedia.example.org/wiki/Sonnet"

ATTEMPTS = {
    "fetch": "fetch(`${target}search?q=poem`).catch(() => {})",
    "opaque fetch": "fetch(`${target}search?q=poem`, {mode: 'no-cors'}).catch(() => {})",
    "delete": "fetch(`${target}pages?url=${page}`, {method: 'DELETE'}).catch(() => {})",
    "beacon": "navigator.sendBeacon(`${target}forget?url=${page}`)",
    "form": """add('form', {method: 'post', target: '_blank',
        action: `${target}forget?url=${page}`}).submit()""",
    "frame": "add('iframe', {src: `${target}?q=poem`})",
    "script": "add('script', {src: `${target}search?q=poem`})",
    "image": "add('img', {src: `${target}search?q=poem`})",
    "window": "open(`${target}?q=poem`)",
    "prefetch": """add('script', {type: 'speculationrules',
        text: JSON.stringify({prefetch: [{urls: [`${target}?q=poem`]}]})})""",
}
SCRIPT = """([target, page]) => {
    const add = (tag, fields) =>
        document.body.appendChild(Object.assign(document.createElement(tag), fields));
    %s;
}"""


def watched(app):
    """Return a growing list of the statuses that the app answers with.

    What our own refusal page links to is left out: styles, icons and the search description.
    """
    statuses = []

    @app.after_request
    def note(response):
        if request.endpoint not in ("static", "web.opensearch"):
            statuses.append(response.status_code)
        return response

    return statuses


@pytest.fixture(scope="module")
def other_port():
    site = Flask("other")
    site.get("/")(lambda: "<meta name=referrer content=no-referrer><body>Another site")
    with serving(site) as listener:
        yield listener.port


@pytest.fixture(scope="module")
def profile(chromium, launch_options, tmp_path_factory):
    """An ordinary browser profile, as a private one prefetches nothing."""
    folder = tmp_path_factory.mktemp("profile")
    with chromium.launch_persistent_context(folder, **launch_options) as context:
        yield context


@pytest.fixture
def page(profile):
    with profile.new_page() as page:
        yield page


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"], ids=["other site", "other port"])
def test_every_attempt_arrives_and_is_refused(page, library, other_port, host):
    app = create_app(library)
    statuses = watched(app)
    with serving(app) as listener:
        page.goto(f"http://{host}:{other_port}/")
        for name, attempt in ATTEMPTS.items():
            statuses.clear()
            page.bring_to_front()
            page.evaluate(SCRIPT % attempt, [listener.url, SONNET])
            for _ in range(400):
                if statuses:
                    break
                page.wait_for_timeout(50)
            assert set(statuses) == {403}, name
    assert library.read(SONNET) is not None


def test_a_rebound_host_name_reads_nothing(page, library):
    with serving(create_app(library)) as listener:
        # After rebinding, the other site's name leads here and its requests are same-origin.
        response = page.goto(f"http://rebound.test:{listener.port}/search?q=poem")
        assert response.status == 403
        assert "hits" not in response.text()


def test_a_link_from_elsewhere_waits_for_the_user_and_cuts_off_its_opener(
    page, library, other_port
):
    with serving(create_app(library)) as listener:
        page.goto(f"http://127.0.0.1:{other_port}/")
        with page.context.expect_page() as opened:
            page.evaluate("url => { window.other = open(url) }", f"{listener.url}?q=volta")
        expect(opened.value.locator("h1")).to_have_text("Open Genresift?")
        page.wait_for_function("other.closed")
        opened.value.get_by_role("link", name="Continue").click()
        expect(opened.value.locator(".hit h2")).to_contain_text("Sonnet")


def test_a_remembered_password_does_not_serve_another_site(browser, library, other_port):
    """Under a name that is not loopback's, plain HTTP carries no Sec-Fetch-Site."""
    with (
        serving(create_app(library, token=TOKEN, loopback_only=False)) as listener,
        browser.new_context(http_credentials={"username": "", "password": TOKEN}) as context,
    ):
        page, search = context.new_page(), f"http://desk.test:{listener.port}/?q=volta"
        assert page.goto(search).status == 200

        page.goto(f"http://other.test:{other_port}/")
        page.evaluate("url => { location = url }", search)
        expect(page.locator("h1")).to_have_text("Open Genresift?")
        page.get_by_role("link", name="Continue").click()
        expect(page.locator(".hit h2")).to_contain_text("Sonnet")
