"""Fetches many links at once, and the further links that sitemaps and crawls lead to."""

import io
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from queue import SimpleQueue
from typing import Protocol, Self

from genrebase.addresses import clean_url, exact_key, url_key
from genrebase.dates import iso_date
from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from genretagger.records import Record
from index.fetch.client import GoneError, PrivateAddressError, Response
from index.fetch.links import NOFOLLOW_TAG, Outlinks, outlinks, robots_rules, same_site
from index.fetch.visitor import SkipError, Visitor, authority_of
from index.readers import lists
from index.readers.items import NOT_A_DOCUMENT, Item, Link, LinkKind, RecordItem, link_items
from pagefiles.documents import response_record
from pagefiles.streams import (
    MAX_DOCUMENT_BYTES,
    Problem,
    Skipped,
    decode,
    decode_text,
    explaining_failures,
    guarded,
    read_within,
    unpacked,
)

PAST_PAGE_LIMIT = "past the limit of --max-pages"
PAST_DEPTH_LIMIT = "past the limit of --depth"
SAME_PAGE = "the same page as an earlier link"

_HOSTS_AT_ONCE = 12
_MAX_SITEMAP_NESTING = 3


@dataclass(frozen=True, kw_only=True)
class FetchSettings:
    """Times are in seconds. `max_pages` holds for each crawled site and each fetched sitemap."""

    delay: float
    timeout: float
    max_pages: int
    crawl_depth: int | None = None
    refresh: bool = False

    def crawls(self, kind: LinkKind | None) -> bool:
        """Tell whether the links of such a page are followed."""
        return self.crawl_depth is not None and kind in ("typed", "crawled")


@dataclass(frozen=True)
class Unfetched:
    """A link of the user's own that failed. Its address, title, note and tags are worth keeping."""

    problem: Problem
    bookmark: Record
    dead: bool = False
    """The page or its host is gone, and not merely failing for now."""
    has_copy: bool = False
    """An earlier copy of the page is saved."""


@dataclass(frozen=True)
class Known:
    """A link that is saved, or listed twice, and so not fetched. Its note and tags may be new."""

    origin: str
    bookmark: Record
    is_repeat: bool = False
    """It was listed earlier in this run. Repeats come after all the pages."""


Fetched = Item | Unfetched | Known


class SavedPages(Protocol):
    def has_copy(self, url: str) -> bool: ...
    def saved_html(self, url: str) -> str | None: ...


@dataclass
class PageBudget:
    """Shared by everything that one link of the user's leads to."""

    pages: int


@dataclass(frozen=True)
class Task:
    url: str
    bookmark: Record
    kind: LinkKind
    budget: PageBudget
    public_only: bool
    depth: int = 0


@dataclass
class Visit:
    """What a task came to: things to report, and the links that lead on from it or do not."""

    task: Task
    results: list[Fetched] = field(default_factory=list)
    links: list[RecordItem] = field(default_factory=list)
    left_out: list[Skipped] = field(default_factory=list)
    from_public_address: bool = False

    def add_links(self, items: Iterator[Item]) -> None:
        for item in guarded(self.task.url, items):
            if isinstance(item, RecordItem) and item.link:
                self.links.append(item)
            else:
                self.results.append(item)


class Fetcher:
    """Use once, in a `with` block. Leaving the block ends `fetch`, on whichever thread it runs."""

    def __init__(self, settings: FetchSettings, saved: SavedPages) -> None:
        self.queued = self.finished = 0
        self._settings = settings
        self._visitor = Visitor(settings.timeout, settings.delay)
        self._runner = TaskRunner(settings, saved, self._visitor)
        self._waiting = OrderedDict[str, deque[Task]]()
        self._busy_hosts: set[str] = set()
        self._visits = SimpleQueue[Visit | Exception | None]()
        self._queued_keys: set[str] = set()
        # Told at the end, since another page may yet link to them in a way that is followed.
        self._left_out: dict[str, Skipped] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._visitor.stopped.set()
        self._visits.put(None)

    def fetch(self, links: Iterable[RecordItem]) -> Iterator[Fetched]:
        """Yield what became of each link, in the order that the answers come."""
        repeats: list[Fetched] = []
        for link in links:
            budget = PageBudget(self._settings.max_pages - self._settings.crawls(link.link))
            if self._enqueue(link, budget, public_only=link.link == "history"):
                continue
            if link.link == "listed":
                repeats.append(Known(link.origin, link.record, is_repeat=True))
            else:
                repeats.append(Skipped(link.origin, SAME_PAGE))
        self._start_tasks()
        while self.finished < self.queued and (visit := self._visits.get()):
            if isinstance(visit, Exception):
                raise visit
            self.finished += 1
            self._follow(visit)
            self._busy_hosts.remove(authority_of(visit.task.url))
            self._start_tasks()
            yield from visit.results
        yield from repeats
        yield from (it for key, it in self._left_out.items() if key not in self._queued_keys)

    def _follow(self, visit: Visit) -> None:
        task = visit.task
        public_only = task.public_only or visit.from_public_address
        for link in visit.links:
            self._enqueue(link, task.budget, public_only, task.depth + 1)
        for skipped in visit.left_out:
            self._left_out.setdefault(url_key(skipped.origin), skipped)

    def _enqueue(
        self, link: RecordItem, budget: PageBudget, public_only: bool, depth: int = 0
    ) -> bool:
        """Say whether the link is to be visited."""
        assert link.link
        url = clean_url(link.record.url or "")
        # Each address of the user's is a page of its own. Found links may differ in an anchor.
        if (key := url_key(url) if depth else exact_key(url)) in self._queued_keys:
            return False
        if depth and link.link != "sitemap":
            if budget.pages <= 0:
                self._left_out[key] = Skipped(url, PAST_PAGE_LIMIT)
                return False
            budget.pages -= 1
        self._queued_keys.add(key)
        task = Task(url, replace(link.record, url=url), link.link, budget, public_only, depth)
        self._waiting.setdefault(authority_of(url), deque()).append(task)
        self.queued += 1
        return True

    def _start_tasks(self) -> None:
        """Go host by host in rotation, so that one large site holds up no other.

        A host is busy until `fetch` has taken its page, which bounds the pages held in memory.
        """
        idle = (host for host in self._waiting if host not in self._busy_hosts)
        for host in list(islice(idle, _HOSTS_AT_ONCE - len(self._busy_hosts))):
            tasks = self._waiting.pop(host)
            self._busy_hosts.add(host)
            # A daemon, so that Ctrl-C does not wait for a slow server.
            threading.Thread(target=self._work, args=[tasks.popleft()], daemon=True).start()
            if tasks:
                self._waiting[host] = tasks

    def _work(self, task: Task) -> None:
        try:
            self._visits.put(self._runner.run(task))
        except Exception as error:  # A full disk or a bug: the reading thread raises it.
            self._visits.put(error)


class TaskRunner:
    """Turns one link into its page and further links, or a reason why not. Thread-safe."""

    def __init__(self, settings: FetchSettings, saved: SavedPages, visitor: Visitor) -> None:
        self._settings = settings
        self._saved = saved
        self._visitor = visitor
        self._stored_keys: set[str] = set()

    def run(self, task: Task) -> Visit:
        try:
            return self._from_store(task) or self._from_web(task)
        except SkipError as error:
            if task.kind == "typed":
                return Visit(task, [Problem(task.url, f"It is {error}.")])
            return Visit(task, [Skipped(task.url, str(error))])
        except RecordError as error:
            if task.kind == "history" and isinstance(error, PrivateAddressError):
                return Visit(task, [RecordItem(task.url, task.bookmark)])
            problem, has_copy = Problem(task.url, str(error)), self._saved.has_copy(task.url)
            if has_copy or task.kind in ("listed", "history"):
                dead = isinstance(error, GoneError)
                return Visit(task, [Unfetched(problem, task.bookmark, dead, has_copy)])
            return Visit(task, [problem])

    def _from_store(self, task: Task) -> Visit | None:
        """Skipping what is saved is how an import resumes. A typed address is always fetched."""
        if self._settings.refresh or task.kind == "typed" or not self._saved.has_copy(task.url):
            return None
        visit = Visit(task, [Known(task.url, task.bookmark)])
        if self._settings.crawls(task.kind) and (html := self._saved.saved_html(task.url)):
            self._crawl(visit, run_isolated(outlinks, task.url, html))
        return visit

    def _from_web(self, task: Task) -> Visit:
        if task.kind == "sitemap" and task.budget.pages <= 0:
            raise SkipError(PAST_PAGE_LIMIT)
        response = self._visitor.visit(
            task.url,
            public_only=task.public_only,
            as_robot=self._is_robot(task),
            may_go_to=lambda hop: task.kind != "crawled" or same_site(hop, task.url),
        )
        visit = Visit(task, from_public_address=response.from_public_address)
        if task.kind in ("typed", "sitemap") and (links := _listed_links(response)) is not None:
            if task.depth >= _MAX_SITEMAP_NESTING:
                raise RecordError(f"Sitemaps are nested more than {_MAX_SITEMAP_NESTING} deep.")
            visit.add_links(links)
        elif task.kind == "sitemap":
            raise RecordError("It is not a sitemap.")
        else:
            self._read_page(response, visit)
        return visit

    def _read_page(self, response: Response, visit: Visit) -> None:
        task = visit.task
        crawls = self._settings.crawls(task.kind)
        # A bookmark keeps its own address, by which the next import knows that it is saved.
        url = response.url if crawls else task.url
        page = response_record(response.body, response.headers.get("Content-Type"), url)
        if page is None and task.kind in ("crawled", "mapped"):
            raise SkipError(NOT_A_DOCUMENT)
        if page is None:
            raise RecordError("It is not a page, a text or a PDF.")
        if (key := url_key(url)) in self._stored_keys and crawls:
            visit.results.append(Skipped(task.url, SAME_PAGE))
            return
        self._stored_keys.add(key)
        rules = robots_rules(response.headers.get_list("X-Robots-Tag"))
        if page.html and "nofollow" in rules:
            page = replace(page, html=page.html + NOFOLLOW_TAG)
        if page.html and self._is_robot(task):
            found = run_isolated(outlinks, response.url, page.html)
            rules |= found.rules
            if crawls:
                self._crawl(visit, found)
        # A page that the user named is theirs to keep.
        if "noindex" in rules and task.kind in ("crawled", "mapped"):
            visit.results.append(Skipped(url, "a page that asks not to be indexed"))
        else:
            visit.results.append(RecordItem(url, _copy(task.bookmark, page, response.url)))

    def _is_robot(self, task: Task) -> bool:
        return task.kind == "mapped" or self._settings.crawls(task.kind)

    def _crawl(self, visit: Visit, found: Outlinks) -> None:
        visit.left_out = [Skipped(url, reason) for url, reason in found.left_out.items()]
        for url in dict.fromkeys(found.followed):
            if visit.task.depth == self._settings.crawl_depth:
                visit.left_out.append(Skipped(url, PAST_DEPTH_LIMIT))
            else:
                visit.add_links(link_items(visit.task.url, Link(url=url), "crawled"))


def _copy(bookmark: Record, page: Record, reached: str) -> Record:
    """Return the fetched page with all that the user kept beside its link."""
    return replace(
        bookmark,
        url=page.url,
        html=page.html,
        text=page.text,
        title=page.title or bookmark.title,
        captured=iso_date(datetime.now(UTC)),
        final_url=reached if url_key(reached) != url_key(page.url or "") else None,
    )


def _listed_links(response: Response) -> Iterator[Item] | None:
    """Return the links of a sitemap or a feed, which may be a compressed file, or else None."""
    with explaining_failures():
        head, stream = unpacked(io.BytesIO(response.body))
        opening = decode(head)
        if lists.is_sitemap(opening):
            text = decode(read_within(stream, MAX_DOCUMENT_BYTES))
            return lists.sitemap_items(response.url, text)
        if lists.is_feed(opening):
            text = decode(read_within(stream, MAX_DOCUMENT_BYTES))
            return lists.feed_items(response.url, text, "mapped", base=response.url)
        if lists.is_text_sitemap(opening):
            lines = decode_text(read_within(stream, MAX_DOCUMENT_BYTES)).splitlines()
            return lists.list_items(response.url, lines, "mapped")
    return None
