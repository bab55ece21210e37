"""Following `genresift setup` to another port, in a browser that is already running."""

import pytest

from genresift.install.extension import write_unpacked
from tests.extension.engine_pages import GOOGLE, RESULTS


@pytest.fixture
def set_up(unpacked):
    yield lambda port: write_unpacked(unpacked, port)
    write_unpacked(unpacked)


def type_address(chromium, address, outcome):
    options = chromium.options()
    options.page.wait_for_selector("#server-status > :not(.muted)")
    options.page.get_by_label("Address", exact=True).fill(address)
    options.page.keyboard.press("Enter")
    options.wait_for_text(outcome)


def test_the_latest_of_setup_and_the_options_holds(chromium, web, server, spare_port, set_up):
    nobody = f"Genresift is not running at localhost:{spare_port}."
    set_up(spare_port)
    tab = chromium.open(web.serve(GOOGLE.url, GOOGLE.page()))
    popup = chromium.popup(tab)
    popup.wait_for_text(nobody)
    set_up(server.port)
    popup.click("button", "Try again")
    tab.wait_for_tags(len(RESULTS))

    type_address(chromium, str(spare_port), nobody)
    set_up(server.port)
    chromium.options().wait_for_text("Connected to Genresift")

    set_up(spare_port)
    type_address(chromium, server.address, "Connected to Genresift")
    chromium.options().wait_for_text("Connected to Genresift")


def test_another_machines_address_stays_and_setup_is_not_advised(chromium, server, set_up):
    chromium.configure(server="http://attic.example:5000")
    set_up(server.port)
    options = chromium.options()
    options.wait_for_text("attic.example:5000")
    assert "genresift setup" not in options.text()
