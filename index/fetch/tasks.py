"""What comes of one link: its page, the links that lead on from it, or why there is nothing."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Protocol

from genrebase.dates import iso_date
from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from genretagger.records import Record
from index.addresses.keys import url_key
from index.fetch.client import GoneError, PrivateAddressError, Response
from index.fetch.crawling import NOFOLLOW_TAG, Outlinks, outlinks, robots_rules, same_site
from index.fetch.results import Fetched, Known, Unfetched
from index.fetch.settings import FetchSettings
from index.fetch.visitor import SkipError, Visitor
from index.readers import feeds, sitemaps
from index.readers.documents import response_record
from index.readers.items import NOT_A_DOCUMENT, Item, LinkKind, Problem, RecordItem, Skipped
from index.readers.limits import MAX_DOCUMENT_BYTES
from index.readers.links import Link, link_items
from index.readers.lists import list_items
from index.readers.streams import decode, explaining_failures, guarded, read_within, unpacked
from index.readers.text import TextFile

PAST_PAGE_LIMIT = "past the limit of --max-pages"
PAST_DEPTH_LIMIT = "past the limit of --depth"
SAME_PAGE = "the same page as an earlier link"

_MAX_SITEMAP_NESTING = 3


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


class TaskRunner:
    """Thread-safe."""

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
        if sitemaps.is_sitemap(opening):
            text = decode(read_within(stream, MAX_DOCUMENT_BYTES))
            return sitemaps.sitemap_items(response.url, text)
        if feeds.is_feed(opening):
            text = decode(read_within(stream, MAX_DOCUMENT_BYTES))
            return feeds.feed_items(response.url, text, "mapped", base=response.url)
        if sitemaps.is_text_sitemap(opening):
            lines = TextFile(read_within(stream, MAX_DOCUMENT_BYTES)).lines()
            return list_items(response.url, lines, "mapped")
    return None
