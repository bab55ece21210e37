"""Runs the fetcher on some addresses and sorts what comes out."""

from dataclasses import dataclass, field

from genretagger.records import Record
from index.fetch.fetcher import Fetcher, FetchSettings, Known, Unfetched
from index.readers.items import RecordItem
from pagefiles.streams import Problem


class Saved(dict):
    """Saved HTML by address."""

    has_copy = dict.__contains__
    saved_html = dict.get


@dataclass
class Fetched:
    pages: dict = field(default_factory=dict)
    failed: dict = field(default_factory=dict)
    skipped: dict = field(default_factory=dict)
    kept: list = field(default_factory=list)
    dead: list = field(default_factory=list)
    known: list = field(default_factory=list)

    @property
    def reason(self):
        assert not self.pages
        [reason] = self.failed.values()
        return reason


def fetch(*urls, kind="typed", title=None, records=(), saved=(), **settings):
    defaults = {"delay": 0, "timeout": 20, "max_pages": 100}
    links = [RecordItem(url, Record(url=url, title=title), kind) for url in urls]
    links += [RecordItem(record.url, record, kind) for record in records]
    fetched = Fetched()
    with Fetcher(FetchSettings(**defaults | settings), Saved(saved)) as fetcher:
        for item in fetcher.fetch(links):
            if isinstance(item, Unfetched):
                fetched.kept.append(item.bookmark)
                fetched.dead += [item.bookmark.url] * item.dead
                item = item.problem
            if isinstance(item, Known):
                fetched.known.append(item.bookmark)
            elif isinstance(item, RecordItem):
                assert item.record.url not in fetched.pages
                fetched.pages[item.record.url] = item.record
            else:
                (fetched.failed if isinstance(item, Problem) else fetched.skipped)[item.origin] = (
                    item.reason
                )
    return fetched
