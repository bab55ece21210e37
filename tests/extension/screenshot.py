"""Retake docs/images/extension.png with the shipped model: python -m tests.extension.screenshot"""

import base64
import tempfile
from contextlib import closing
from pathlib import Path

from tests.extension.chromium import running_chromium
from tests.extension.fake_web import FakeWeb
from tests.extension.real_server import running_server

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
ADDRESS = "http://localhost:8888/search"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        view = {"viewport": {"width": 1280, "height": 800}}
        with (
            closing(FakeWeb(folder)) as web,
            running_server(folder / "data") as server,
            running_chromium(folder, ROOT / "extension", web, [server.port], **view) as chromium,
        ):
            chromium.configure(server=server.address, mode="dim", excluded=["shopping"])
            web.serve(ADDRESS, (HERE / "screenshot.html").read_text(encoding="utf-8"))
            photograph(chromium, ROOT / "docs" / "images" / "extension.png")


def photograph(chromium, path):
    options = chromium.options()
    options.page.get_by_label("SearXNG address").fill(ADDRESS)
    options.page.keyboard.press("Enter")
    options.wait_for_text("Added.")

    tab = chromium.open(ADDRESS)
    tab.click("button", "Only Poetry")
    popup = chromium.popup(tab)
    popup.wait_for_text("dimmed.")
    # Headless browsers have no toolbar, so a picture of the popup is laid over the page.
    picture = base64.b64encode(popup.page.locator("body").screenshot()).decode()
    tab.page.evaluate("source => popup.src = source", f"data:image/png;base64,{picture}")
    tab.page.bring_to_front()
    tab.hover("button", "Poetry", position=1)
    tab.page.screenshot(path=path, animations="disabled")


if __name__ == "__main__":
    main()
