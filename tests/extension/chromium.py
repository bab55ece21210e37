"""Chromium with the extension loaded, driven the way a user or a screen reader meets it."""

import ipaddress
import json
import shutil
import time
from contextlib import contextmanager, nullcontext, suppress

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright

_OWN_TABS = "chrome.runtime.getContexts({ contextTypes: ['TAB'] })"
_OWN_PAGES = f"{_OWN_TABS}.then(tabs => tabs.map(tab => tab.documentUrl))"


def eventually(probe, expected, seconds=30):
    """Wait until `probe()` gives `expected`."""
    deadline = time.monotonic() + seconds
    while (actual := probe()) != expected and time.monotonic() < deadline:
        time.sleep(0.03)
    assert actual == expected, f"{actual!r} != {expected!r}"


def assert_only_loopback(addresses):
    """Check the `host:port` pairs that a browser's own log says it connected to."""
    hosts = {address.rpartition(":")[0].strip("[]") for address in addresses}
    assert hosts, "the browser's log names no connection at all"
    assert all(ipaddress.ip_address(host).is_loopback for host in hosts), hosts


class Tab:
    """Finds controls in the accessibility tree, which alone sees into closed shadow roots."""

    def __init__(self, page):
        self.page = page
        self._devtools = page.context.new_cdp_session(page)

    def nodes(self, role, name=""):
        """Return the nodes of a role whose names start with `name`, in reading order."""
        tree = self._devtools.send("Accessibility.getFullAXTree")["nodes"]
        by_id = {node["nodeId"]: node for node in tree}

        def walk(node):
            yield node
            for child in filter(None, map(by_id.get, node["childIds"])):
                yield from walk(child)

        return [
            node
            for node in walk(tree[0])
            if not node["ignored"]
            and node["role"]["value"] == role
            and node["name"]["value"].startswith(name)
        ]

    def names(self, role, name=""):
        return [node["name"]["value"] for node in self.nodes(role, name)]

    def node(self, role, name, position=0):
        found = []

        def appeared():
            found[:] = self.nodes(role, name)
            return len(found) > position or f"no {role} {name!r} among {self.names(role)}"

        eventually(appeared, True)
        return found[position]

    def state(self, role, name, state):
        properties = self.node(role, name)["properties"]
        return next((p["value"]["value"] for p in properties if p["name"] == state), None)

    def style(self, role, name, css_property):
        target = {"backendNodeId": self.node(role, name)["backendDOMNodeId"]}
        getter = f"function () {{ return getComputedStyle(this)['{css_property}'] }}"
        call = {
            "objectId": self._devtools.send("DOM.resolveNode", target)["object"]["objectId"],
            "functionDeclaration": getter,
        }
        return self._devtools.send("Runtime.callFunctionOn", call)["result"]["value"]

    def text(self):
        return " ".join(self.names("StaticText"))

    def wait_for_text(self, text):
        eventually(lambda: text if text in (shown := self.text()) else shown, text)

    def _edges(self, role, name, position=0, scroll=False):
        """Return a node's left, top, right and bottom, looking again if it was just redrawn."""
        for tries_left in reversed(range(5)):
            target = {"backendNodeId": self.node(role, name, position)["backendDOMNodeId"]}
            with suppress(PlaywrightError) if tries_left else nullcontext():
                if scroll:
                    self._devtools.send("DOM.scrollIntoViewIfNeeded", target)
                corners = self._devtools.send("DOM.getBoxModel", target)["model"]["border"]
                break
        return corners[:2] + corners[4:6]

    def _centre(self, role, name, position):
        left, top, right, bottom = self._edges(role, name, position, scroll=True)
        return (left + right) / 2, (top + bottom) / 2

    def is_on_screen(self, role, name):
        _, top, _, bottom = self._edges(role, name)
        return 0 <= top < bottom <= self.page.viewport_size["height"]

    def hover(self, role, name, position=0):
        self.page.mouse.move(*self._centre(role, name, position))

    def click(self, role, name, position=0, clicks=1):
        self.page.mouse.click(*self._centre(role, name, position), click_count=clicks)

    def attributes(self, name):
        """Return `data-genresift-<name>` of each result."""
        return self.page.eval_on_selector_all(
            "[data-genresift-url]",
            "(results, name) => results.map(result => result.getAttribute(name))",
            f"data-genresift-{name}",
        )

    def visible(self):
        """Return the positions of the results that can be seen."""
        return self.page.eval_on_selector_all(
            "[data-genresift-url]",
            "results => results.flatMap((result, at) => result.checkVisibility() ? [at] : [])",
        )

    def found(self):
        """Return the titles of the results that came from later pages."""
        return self.page.locator("[data-genresift=found] a").all_inner_texts()

    def come_back(self):
        """Leave the tab and return. Playwright otherwise keeps every page focused."""
        self.page.evaluate("document.body.append(document.createElement('iframe'))")
        self.page.evaluate("frames[frames.length - 1].focus(); focus()")

    def wait_for_tags(self, count):
        tagged = self.page.locator("[data-genresift-genres]")
        eventually(tagged.count, count)
        return self


class Chromium:
    def __init__(self, context):
        self.context = context
        workers = context.service_workers
        self.worker = workers[0] if workers else context.wait_for_event("serviceworker")
        self.origin = self.worker.url.removesuffix("/background/main.js")
        self.id = self.origin.removeprefix("chrome-extension://")
        eventually(lambda: self.worker.evaluate("Boolean(globalThis.chrome?.storage)"), True)
        self.welcome = f"{self.origin}/welcome/welcome.html"
        # Installing opens that page. Left open, it would go on asking for a server.
        eventually(lambda: self.welcome in self.worker.evaluate(_OWN_PAGES), True)
        self.worker.evaluate(f"{_OWN_TABS}.then(([tab]) => chrome.tabs.remove(tab.tabId))")

    def update_extension(self):
        """Press its reload button, as the user does after upgrading."""
        self._manage("reload(id)")

    def allow_in_private_windows(self):
        self._manage("updateExtensionConfiguration({ extensionId: id, incognitoAccess: true })")

    def _manage(self, call):
        """Do at chrome://extensions something that restarts the extension."""
        manager = self.open("chrome://extensions").page
        manager.evaluate(
            "chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })"
        )
        with self.context.expect_event("serviceworker") as started:
            manager.evaluate(f"id => chrome.developerPrivate.{call}", self.id)
        self.worker = started.value
        eventually(lambda: self.worker.evaluate("Boolean(globalThis.chrome?.storage)"), True)

    def configure(self, **settings):
        self.worker.evaluate("settings => chrome.storage.local.set(settings)", settings)

    def reset(self, **settings):
        for page in self.context.pages[1:]:
            page.close()
        self.worker.evaluate("chrome.storage.local.clear()")
        self.configure(**settings)

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return Tab(page)

    def options(self):
        return self.open(f"{self.origin}/options/options.html")

    def add_searxng(self, address):
        options = self.options()
        options.page.get_by_label("SearXNG address").fill(address)
        options.page.keyboard.press("Enter")
        options.wait_for_text("Added.")
        return options

    def popup(self, tab):
        """Open the popup's page behind `tab`, as Playwright cannot reach into a real popup."""
        page = self.context.new_page()
        page.set_viewport_size({"width": 360, "height": 600})
        tab.page.bring_to_front()
        page.goto(f"{self.origin}/popup/popup.html")
        # By now it has found its tab, and a page in front takes clicks faster.
        page.wait_for_selector("#power button", state="attached")
        page.bring_to_front()
        return Tab(page)

    def press_toolbar_button(self, tab):
        """Press it for real, which is what lets the extension read an ordinary page."""
        tab.page.bring_to_front()
        devtools = self.context.browser.new_browser_cdp_session()

        def target(kind, url):
            found = devtools.send("Target.getTargets", {"filter": [{"type": kind}]})["targetInfos"]
            return next(({"targetId": t["targetId"]} for t in found if t["url"] == url), None)

        devtools.send("Extensions.triggerAction", {"id": self.id, **target("tab", tab.page.url)})
        popup_url = f"{self.origin}/popup/popup.html"
        eventually(lambda: bool(target("page", popup_url)), True)
        devtools.send("Target.closeTarget", target("page", popup_url))
        return self.popup(tab)

    def badge(self, tab):
        return self._about(tab, "chrome.action.getBadgeText({ tabId: id })")

    def tooltip(self, tab):
        return self._about(tab, "chrome.action.getTitle({ tabId: id })")

    def report(self, tab):
        """Return what the page tells the popup, once it has been tagged."""
        return self._about(tab, "chrome.tabs.sendMessage(id, 'report')")

    def _about(self, tab, expression):
        tab.page.bring_to_front()
        query = "chrome.tabs.query({ active: true, lastFocusedWindow: true })"
        return self.worker.evaluate(f"{query}.then(([{{ id }}]) => {expression})")


@contextmanager
def running_chromium(folder, extension, web, direct_ports, **options):
    """Everything goes to `web`, loopback included, except what is for `direct_ports`."""
    log = folder / "net-log.json"
    bypass = ";".join(["<-loopback>", *(f"localhost:{port}" for port in direct_ports)])
    arguments = [
        f"--disable-extensions-except={extension}",
        f"--load-extension={extension}",
        f"--proxy-server=127.0.0.1:{web.server_port}",
        f"--proxy-bypass-list={bypass}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        "--disable-background-networking",
        "--ignore-certificate-errors",
        f"--log-net-log={log}",
    ]
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            folder / "profile", executable_path=shutil.which("chromium"), args=arguments, **options
        )
        try:
            yield Chromium(context)
        finally:
            context.close()
    _check_net_log(json.loads(log.read_bytes()))


def _check_net_log(log):
    def parameters(name):
        wanted = log["constants"]["logEventTypes"][name]
        return [e["params"] for e in log["events"] if e["type"] == wanted and "params" in e]

    attempts = parameters("TCP_CONNECT_ATTEMPT")
    assert_only_loopback(attempt["address"] for attempt in attempts if "address" in attempt)
    assert not parameters("UDP_BYTES_SENT")
