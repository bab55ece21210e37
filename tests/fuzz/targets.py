"""What is fuzzed, from which samples, and what must hold whatever the input."""

import gzip
import html
import json
import plistlib
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from genrebase.dates import parse_date
from genrebase.errors import RecordError
from genrebase.workers import Workers
from genresift.datasets.outputs import write_labelled
from genresift.datasets.runs import Input, Options, is_labelled
from genretagger.genres import GenreList
from genretagger.tagging import Tagging
from index.fetch import client, fetcher, links, visitor
from index.privacy import is_plain_document, reason_to_skip
from index.readers.items import RecordItem
from index.readers.sources import read_source
from pagefiles.fields import Row
from pagefiles.streams import Problem, guarded
from pagefiles.tables import DataFile
from tests.index import test_privacy
from tests.index.readers import test_bookmarks as bookmarks
from tests.index.readers import test_history as history
from tests.index.readers import test_lists as lists
from tests.index.readers import test_services as services
from tests.index.readers.test_sources import SAMPLES, packed
from tests.pagefiles.test_documents import pdf, self_extracting, web_archive
from tests.pagefiles.test_warc import response

WORDS = [
    *b"http:// https://[ \\ud800 &#x110000; &#xD800; <![CDATA[ <!-- 1e999 NaN null [] {} %FF "
    b"\xed\xa0\x80 \xef\xbb\xbf \xff\xfe \xc2\xb2 9999-12-31T23:59:59-23:59 0001-01-01T00:00+01:00 "
    b"GMT+99 99999999999999999999 charset=utf-16 encoding= xml:base= ../ :~:text= \\u0000".split(),
    b"\r\n",
]
_URL = "https://ex.org/a"


@dataclass
class Target:
    run: Callable[[bytes, Path], None]
    seeds: Callable[[], list[bytes]]


def check_items(items):
    for item in items:
        if isinstance(item, RecordItem):
            json.dumps(item.record.to_json(), ensure_ascii=False).encode()
        if isinstance(item, Problem):
            assert item.reason.endswith(".")


def read_items(path):
    check_items(read_source(str(path)))


class NoTagger:
    """Tagging would take all the time, and is not what is fuzzed here."""

    genres = GenreList(["blog"])
    fast = False

    def tag_all(self, records):
        return [Tagging.empty(it.id, it.url, ["blog"], "page") for it in records]


def copy_table(path):
    """Read a data set as `classify --out` does. Each format gets as many rows, and reads back."""
    options = Options()
    for name in ("o.csv", "o.jsonl", "o.parquet"):
        with ExitStack() as stack:
            try:
                table = Input(str(path), {}).open(options.fields, stack)
            except RecordError:
                return
            out, workers = path.with_name(name), Workers(NoTagger(), 1)
            summary = write_labelled(out, [table], {}, workers, options, lambda _: None)
            written = DataFile(str(out), stack).unchecked_table(options.fields, {})
            assert sum(isinstance(row, Row) for row in written.rows()) == summary.rows
            assert is_labelled(out) or not summary.rows


def files(samples, read=read_items):
    """Fuzz the reading of a file. An input's first byte chooses the file's name."""

    def run(data, folder):
        if data:
            path = folder / list(samples)[data[0] % len(samples)]
            path.write_bytes(data[1:])
            read(path)

    def seeds():
        groups = enumerate(samples.values())
        return [bytes([number]) + as_bytes(it) for number, group in groups for it in group]

    return Target(run, seeds)


def as_bytes(sample):
    """A sample is text, bytes, or a function that writes a file."""
    if not callable(sample):
        return sample.encode() if isinstance(sample, str) else sample
    with tempfile.TemporaryDirectory() as folder:
        sample(path := Path(folder, "sample"))
        return path.read_bytes()


def from_the_web(data, _):
    """Take the input for an address, a date, a header and a response's body."""
    text = data.decode(errors="replace")
    if reason_to_skip(text) is None:
        is_plain_document(text)
    links.robots_rules([text])
    links.outlinks(_URL, f'<a href="{html.escape(text)}">.</a>{text}')
    visitor._retry_after(text)
    with suppress(RecordError):
        parse_date(text)
    answer = client.Response(_URL, 200, httpx.Headers({"Content-Type": "text/html"}), data, True)
    with suppress(RecordError):
        visitor._redirect_or_refresh(answer)
        check_items(guarded(_URL, fetcher._listed_links(answer) or iter(())))


def web_samples():
    urls = " ".join([*test_privacy.SKIPPED.values(), test_privacy.FETCHED, test_privacy.DOUBTFUL])
    others = ["Sun, 13 Sep 2020 08:26:40 EDT", "13/9/2020 1:02 PM", "1600000000.5", "a: none, b"]
    others += ['<base href="/b/"><meta http-equiv="refresh" content="0; url=c"><a href="d">']
    return [*map(str.encode, urls.split() + others), gzip.compress(b"<p>a") * 2]


_CHUNKED = b"%x\r\n%s\r\n0\r\n\r\n" % (len(gzip.compress(b"<p>a")), gzip.compress(b"<p>a"))
_WARC = response("a", b"<p>Tide") + response(
    "b", _CHUNKED, "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"
)
_OMNIVORE = {"content/peas-1.html": "<p>Peas", "m.json": json.dumps([services.OMNIVORE])}
_FEEDS = [feed.format(url=_URL) for feed in bookmarks.FEEDS.values()]
_MARKDOWN = "---\ntitle: A\ntags: [b, c]\ndate: 2020-01-02\n---\n# B\nSome *words*, [a](b)\n"
_SINGLE_FILE = f"<!-- Page saved with SingleFile \n url: {_URL} \n saved date: 2 Jan 2020\n--><p>a"

TARGETS = {
    "json": files(
        {
            "a.json": [
                *(json.dumps(export, indent=1) for export in services.JSON.values()),
                json.dumps({"roots": {"bookmark_bar": bookmarks.CHROMIUM_BAR}}),
                services.WITHOUT_NOTES["Omnivore"],
                bookmarks.FIREFOX,
                bookmarks.MOZLZ4,
                history.safari_export,
                history.takeout,
                history.activity_json,
            ],
            "a.jsonl": [
                SAMPLES["a.jsonl"],
                '{"id": 1, "text": "a", "tags": "b", "saved": "2020-01"}',
            ],
        }
    ),
    "sheets": files(
        {
            "a.csv": [*services.CSV.values(), *services.WITHOUT_NOTES.values(), SAMPLES["a.csv"]],
            "a": [
                lists.SHEET,
                lists.SHEET.encode("utf-16"),
                f'url\tdate\n{_URL}\t"1/2/2020\n{_URL}',
            ],
        }
    ),
    "lists": files(
        {
            "a.txt": [SAMPLES["a.txt"], f"# A\n1. {_URL}, b.org\nSee {_URL}.\n<{_URL}> | Café"],
            "a.md": [_MARKDOWN, f'- [A [b]]({_URL} "c") and [D]({_URL}) - e'],
            "a.url": [f"[InternetShortcut]\r\nURL={_URL}"],
            "a.webloc": [plistlib.dumps({"URL": _URL}, fmt=it) for it in plistlib.PlistFormat],
        }
    ),
    "bookmarks": files(
        {
            "a.html": [
                SAMPLES["a.html"],
                f"<!DOCTYPE NETSCAPE-Bookmark-file-1>{bookmarks.NESTED}",
                f'<title>Instapaper: Export</title><h1>A</h1><a href="{_URL}" time_added="1">B</a>',
                lambda path: (history.activity_html(path), squeeze(path)),
            ]
        }
    ),
    "xml": files({"a.xml": [bookmarks.SITEMAP, *_FEEDS]}),
    "archives": files(
        {
            "a.warc": [_WARC, gzip.compress(_WARC)],
            "a.zip": [packed(_OMNIVORE), packed({"é/a.txt": "Tide"}, zipfile.ZIP_STORED)],
            "a.wacz": [
                packed({"datapackage.json": "", "archive/a.warc": _WARC}, zipfile.ZIP_STORED)
            ],
        }
    ),
    "documents": files(
        {
            "a.mhtml": [SAMPLES["a.mhtml"]],
            "a.html": [_SINGLE_FILE, self_extracting()],
            "a.webarchive": [web_archive()],
            "a.pdf": [pdf("photo-", "synthesis")],
            "History": [
                lambda path, write=write: (write(path), shrink(path))
                for write in (history.chromium, history.firefox, history.safari)
            ],
        }
    ),
    "tables": files(
        {
            "a.csv": [lists.SHEET, f'A title\n\nid;URL;text\n007;{_URL};"=1\n""a"""\n8;;'],
            "a.jsonl": [
                '{"text": "a", "n": 1, "m": {"a": [1.5, null]}}\n{"url": "b", "n": "c", "m": {}}',
                '[{"id": 1, "html": "<p>a", "language": true, "correction": ["blog"]}]',
            ],
            "a.tsv": ['id\ttext\n1\t"Hello," she said\n2\t"a\nb"\n', f"1\tPeas\t{_URL}\n"],
            "a.txt": ["text\nOne, two\n\ntext\n", 'id,text\n1,"a \\"b\\""\n'],
            "a.warc": [_WARC, _WARC.replace(b"response", b"conversion")],
        },
        copy_table,
    ),
    "web": Target(from_the_web, web_samples),
}


def squeeze(path):
    path.write_bytes(path.read_bytes().replace(b"  ", b""))


def shrink(path):
    history.database(path, "PRAGMA page_size = 512; VACUUM")
