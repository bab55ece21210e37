"""The files that the docs' examples name, small and made up."""

import json
import lzma
import shutil
import sqlite3
import time
from contextlib import closing
from gzip import compress

import pandas

from genresift.demo import FOLDER, demo_records
from pagefiles.streams import zstd
from tests import corpora

GENRES = dict(zip(corpora.WORDS, ["blog", "official", "poetry"], strict=True))


def write_samples(folder, site):
    """Fill `folder`, which stands for both the home and the working folder."""
    train, test = _labelled(40), _labelled(10, start=40)
    shutil.copy(FOLDER / "recipe-sourdough.html", folder / "page.html")
    _write(folder / "Documents/saved-pages/page.html", (folder / "page.html").read_bytes())
    _write(
        folder / "bookmarks.html",
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="{site}/docs/">Docs</A></DL>'.encode(),
    )
    _write_history(folder / ".config/chromium/Default/History", f"{site}/docs/")
    for record in train:
        _write(
            folder / f"my-pages/{record['genres'][0]}/{record['id']}.html", record["html"].encode()
        )
    for name in ("blog-coast-ride.html", "blog-year-of-bread.html", "story-tandem.html"):
        _write(folder / "trips" / name, (FOLDER / name).read_bytes())
    corpora.write_records(folder / "labelled.jsonl", train)
    _write(folder / "crawl.warc.gz", b"".join(map(_warc_record, test)))

    demo = [{"id": page.id, "url": page.url, "html": page.html} for page in demo_records()]
    corpora.write_records(folder / "pages.jsonl", demo)
    for name in ("topics.tsv", "qrels.txt"):
        shutil.copy(FOLDER / name, folder)
    _write_corpus(folder / "CORPUS", train, test)
    write_data_sets(folder, test[:6])
    for output in ("docs/images", "genretagger"):
        (folder / output).mkdir(parents=True)


def write_data_sets(folder, pages):
    rows = corpora.only(pages, "id", "url", "html")
    texts = [{"id": it["id"], "text": it["html"], "metadata": {"url": it["url"]}} for it in rows]
    pandas.DataFrame(rows).to_csv(folder / "pages.csv", index=False)
    (folder / "shards").mkdir()
    for part in range(2):
        pandas.DataFrame(rows[part::2]).to_parquet(folder / f"shards/{part}.parquet")
        lines = corpora.write_records(folder / f"texts/{part}.jsonl", texts[part::2])
    _write(folder / "crawl.jsonl.zst", zstd.compress(lines.read_bytes()))


def _labelled(count, start=0):
    return [page | {"genres": [GENRES[page["genres"][0]]]} for page in corpora.pages(count, start)]


def _write_corpus(folder, train, test):
    parts = {
        "pages/train": train,
        "pages/test": test,
        "world/test": test,
        "results/train": corpora.only(train, "url", "genres"),
        "results/test": corpora.only(test, "url", "genres"),
        "listed-urls": corpora.only(train, "url", "genres"),
        "web/train": _texts(train),
        "web/test": _texts(test),
        "multilingual/test": [{"text": page["html"], "register": "NA nb"} for page in test],
        "ki04": train,
        "texts/santinis": train,
    }
    for name, records in parts.items():
        lines = "".join(json.dumps(record) + "\n" for record in records)
        _write(folder / f"{name}.jsonl.xz", lzma.compress(lines.encode(), preset=0))
    _write(folder / "search/topics.tsv", b"id\tquery\tgenre\n1\theron\tblog\n")
    _write(folder / "search/refind.tsv", f"id\tquery\n{test[0]['id']}\theron\n".encode())
    _write(folder / "search/qrels.txt", f"1 0 {test[0]['id']} 1\n".encode())


def _texts(pages):
    return [{"text": it["html"], "genres": it["genres"], "format": it["genres"][0]} for it in pages]


def _write_history(path, url):
    path.parent.mkdir(parents=True)
    microseconds_since_1601 = int((time.time() + 11_644_473_600) * 1e6)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE urls (id, url, title, visit_count, last_visit_time, hidden)")
        db.execute("CREATE TABLE visits (id, url, visit_time, from_visit, transition)")
        db.execute(
            "INSERT INTO urls VALUES (1, ?, 'Docs', 1, ?, 0)", [url, microseconds_since_1601]
        )
        db.execute("INSERT INTO visits VALUES (1, 1, ?, 0, 0x30000001)", [microseconds_since_1601])


def _warc_record(page):
    response = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{page['html']}".encode()
    header = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {page['url']}\r\n"
        "WARC-Date: 2024-05-01T00:00:00Z\r\nContent-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(response)}\r\n\r\n"
    )
    return compress(header.encode() + response + b"\r\n\r\n")


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
