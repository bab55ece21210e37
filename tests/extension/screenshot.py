"""Retake docs/images/extension.png with the shipped model: python -m tests.extension.screenshot"""

import base64
import tempfile
from contextlib import closing
from pathlib import Path

from tests.extension.chromium import running_chromium
from tests.extension.engine_pages import RECIPE
from tests.extension.fake_web import FakeWeb
from tests.extension.real_server import running_server

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
ADDRESS = "http://localhost:8888/search"
RECIPE_ADDRESS = "https://smalloven.example/recipes/leek-soup"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        view = {"viewport": {"width": 1280, "height": 890}}
        with (
            closing(FakeWeb(folder)) as web,
            running_server(folder / "data") as server,
            running_chromium(folder, ROOT / "extension", web, [server.port], **view) as chromium,
        ):
            chromium.configure(server=server.address)
            web.serve(ADDRESS, (HERE / "screenshot.html").read_text(encoding="utf-8"))
            web.serve(RECIPE_ADDRESS, RECIPE)
            photograph(chromium, ROOT / "docs" / "images" / "extension.png")


def photograph(chromium, path):
    chromium.add_searxng(ADDRESS)
    tab = chromium.open(ADDRESS)
    tab.click("button", "No listicles")
    tab.click("button", "Block answersfarm.example")
    tab.wait_for_text("1 result blocked.")
    filter_popup = chromium.popup(tab)
    filter_popup.wait_for_text("blocked.")
    pictures = [picture_of(filter_popup)]
    page_popup = chromium.press_toolbar_button(chromium.open(RECIPE_ADDRESS))
    page_popup.wait_for_text("Save to my pages")
    pictures.append(picture_of(page_popup))

    # Headless browsers have no toolbar, so pictures of the popup are laid beside the results.
    tab.page.bring_to_front()
    tab.page.evaluate("all => all.forEach((url, at) => document.images[at].src = url)", pictures)
    tab.page.mouse.move(0, 0)
    tab.page.screenshot(path=path)


def picture_of(popup):
    png = popup.page.locator("body").screenshot()
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


if __name__ == "__main__":
    main()
