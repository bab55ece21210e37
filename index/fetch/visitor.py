"""Getting one address politely: at the host's pace, through redirects, trying again if asked."""

import html
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin, urlsplit

import httpx
from protego import Protego
from w3lib.html import get_meta_refresh

from genrebase.addresses import site_of, url_key
from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from index.fetch.client import Client, GoneError, Response, UnreachableError
from index.fetch.links import AGENT, absolute_url
from pagefiles.documents import is_html
from pagefiles.streams import decode

_MAX_REDIRECTS = 10
_MAX_REFRESH_SECONDS = 10
_MAX_NOTICE_BYTES = 10_000
_MAY_REFRESH = re.compile(r"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_ATTEMPTS = 3
_FAILURES_IN_A_ROW = 5
_MAX_PAUSE_SECONDS = 60
_DOWNLOAD_SECONDS = 60
_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (429, 502, 503, 504)
_MAX_ROBOTS_BYTES = 512_000
_SIGN_IN = re.compile(r"[/.](?:wp-|service)?(?:log|sign)[-_]?[io]n(?:[/.]|$)|//consent\.", re.I)
_ARTICLE_PATH_CHARS = 20


class SkipError(Exception):
    """The page is left out on purpose. The message is a `Skipped` reason."""


class _RedirectError(RecordError):
    """Redirects lead nowhere, or never end."""


class _RateLimiter:
    """When one host may next be asked, and whether that is still worth it."""

    def __init__(self, delay: float, stopped: threading.Event) -> None:
        self.delay = delay
        self._stopped = stopped
        self._lock = threading.Lock()
        self._ready_at = 0.0
        self._failures = 0
        self._given_up: str | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            if self._given_up:
                raise RecordError(self._given_up)
            if self._stopped.wait(self._ready_at - time.monotonic()):
                raise RecordError("Fetching was stopped.")
            try:
                yield
            finally:
                self.hold_off(self.delay)

    def hold_off(self, seconds: float) -> None:
        if seconds > max(_MAX_PAUSE_SECONDS, self.delay):
            self._given_up = "The server asks for a long pause; try again later."
        else:
            self._ready_at = max(self._ready_at, time.monotonic() + seconds)

    def record_result(self, *, answered: bool) -> None:
        """Count failures, so that a dead host does not cost a timeout for each of its pages."""
        self._failures = 0 if answered else self._failures + 1
        if self._failures >= _FAILURES_IN_A_ROW:
            self._given_up = "It was not tried, as its host keeps failing."


class Visitor:
    """Thread-safe. Setting `stopped` ends every wait at once."""

    def __init__(self, timeout: float, delay: float) -> None:
        self.stopped = threading.Event()
        self._client = Client(timeout)
        self._delay = delay
        self._limiters: dict[str, _RateLimiter] = {}
        self._robots: dict[str, Protego | None] = {}

    def visit(
        self,
        url: str,
        *,
        public_only: bool,
        as_robot: bool,
        may_go_to: Callable[[str], bool] = lambda url: True,
    ) -> Response:
        """Return the page at `url`, or raise `RecordError` or `SkipError`."""

        def check(hop: str, public_only: bool) -> None:
            if not may_go_to(hop):
                raise SkipError("redirected to another site")
            if as_robot:
                self._obey_robots(hop, public_only)

        response = self._follow(url, public_only, _redirect_or_refresh, check)
        # Other successes hold no whole page: 202 is how some sites challenge a robot.
        if response.status not in (200, 203):
            status = f"{response.status} {httpx.codes.get_reason_phrase(response.status)}"
            error = GoneError if response.status in (404, 410) else RecordError
            raise error(f"The server answered {status.strip()}.")
        _refuse_soft_errors(url, response.url)
        return response

    def _follow(
        self,
        url: str,
        public_only: bool,
        next_hop: Callable[[Response], str | None],
        check: Callable[[str, bool], None] | None = None,
    ) -> Response:
        for _ in range(_MAX_REDIRECTS + 1):
            if site_of(url) is None:
                raise _RedirectError("The address, or the one it redirects to, is not http(s).")
            if check:
                check(url, public_only)
            response = self._request(url, public_only)
            if (target := next_hop(response)) is None:
                return response
            # Once on the open internet, the way back into the user's network is closed.
            public_only |= response.from_public_address
            url = absolute_url(url, target)
        raise _RedirectError(f"It redirects more than {_MAX_REDIRECTS} times.")

    def _request(self, url: str, public_only: bool) -> Response:
        limiter = self._limiter(url)
        for attempt in range(1, _ATTEMPTS + 1):
            with limiter.turn():
                try:
                    response = self._client.get(url, public_only=public_only)
                except UnreachableError:
                    limiter.record_result(answered=False)
                    raise
                if response.status not in _BUSY:
                    break
                backoff = min(limiter.delay * 2**attempt, _MAX_PAUSE_SECONDS)
                limiter.hold_off(_retry_after(response.headers.get("Retry-After", "")) or backoff)
        limiter.record_result(answered=response.status not in _BUSY)
        return response

    def _limiter(self, url: str) -> _RateLimiter:
        new = _RateLimiter(self._delay, self.stopped)
        return self._limiters.setdefault(authority_of(url), new)

    def _obey_robots(self, url: str, public_only: bool) -> None:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            self._robots[address] = self._read_robots(address, public_only)
        if (rules := self._robots[address]) is None:
            raise RecordError("The site's robots.txt cannot be read, so it is not crawled.")
        if not rules.can_fetch(url, AGENT):
            raise SkipError("ruled out by robots.txt")

    def _read_robots(self, address: str, public_only: bool) -> Protego | None:
        """As RFC 9309 has it: an unavailable file allows everything, and a failing one nothing."""
        try:
            response = self._follow(address, public_only, _redirect)
        except _RedirectError:
            return Protego.parse("")
        if response.status >= 500 or response.status == 429:
            return None
        rules = Protego.parse(response.body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        limiter = self._limiter(address)
        limiter.delay = max(limiter.delay, min(rules.crawl_delay(AGENT) or 0, _MAX_PAUSE_SECONDS))
        limiter.hold_off(limiter.delay)
        return rules


def download(url: str) -> bytes:
    """Return the file at an address that the user gave, or raise `RecordError`."""
    return Visitor(_DOWNLOAD_SECONDS, delay=1).visit(url, public_only=False, as_robot=False).body


def authority_of(url: str) -> str:
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""


def _redirect(response: Response) -> str | None:
    return response.headers.get("Location") if response.status in _REDIRECTS else None


def _redirect_or_refresh(response: Response) -> str | None:
    """A refresh is a redirect if it leads elsewhere, too soon for the page to be read."""
    content_type = response.headers.get("Content-Type")
    if response.status != 200 or not is_html(response.body, content_type):
        return _redirect(response)
    markup = decode(response.body, content_type)
    if header := response.headers.get("Refresh"):
        markup = f'<meta http-equiv="refresh" content="{html.escape(header)}">'
    if not _MAY_REFRESH.search(markup):
        return None
    delay, target = run_isolated(get_meta_refresh, markup, response.url)
    if delay is None or target is None or delay > _MAX_REFRESH_SECONDS:
        return None
    # A whole page that waits, such as one whose download is about to start, is no mere notice.
    if delay > 0 and len(response.body) > _MAX_NOTICE_BYTES:
        return None
    page, onward = (url_key(url.partition("#")[0]) for url in (response.url, target))
    return target if onward != page and site_of(target) else None


def _retry_after(value: str) -> float:
    try:
        if value.isdecimal():
            return float(value)
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return 0
    # HTTP's dates are in UTC, even in the old form that names no zone.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()


def _refuse_soft_errors(asked: str, reached: str) -> None:
    """A sign-in form or front page in an article's place must not be saved as that article."""
    if _SIGN_IN.search(reached.partition("?")[0]) and not _SIGN_IN.search(asked):
        raise RecordError("It redirects to a sign-in or consent page.")
    is_front_page = urlsplit(reached)[2:4] in (("/", ""), ("", ""))
    if is_front_page and len(urlsplit(asked).path) > _ARTICLE_PATH_CHARS:
        raise GoneError("It redirects to a front page, so it is probably gone.")
