import gzip
import shutil
import subprocess
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers.sources import read_source
from tests.index.fetch.site import Site, answer, page, redirect
from tests.index.readers.reading import problems, read, records, skipped


def response(path, body, headers="", warc_headers=""):
    block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{headers}\r\n".encode() + body
    head = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://a.example/{path}\r\n"
        f"WARC-Date: 2020-01-02T03:04:05Z\r\n{warc_headers}"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
def test_an_archive_written_by_wget(tmp_path):
    with Site() as site:
        site.routes = {
            "/": page("Home", "/moved", "/gone", "/logo.png"),
            "/moved": redirect("/soup"),
            "/soup": answer("<p>Щи".encode("koi8-r"), content_type="text/html; charset=koi8-r"),
            "/logo.png": answer("PNG", content_type="image/png"),
            "/robots.txt": answer("User-agent: *", content_type="text/plain"),
        }
        command = ["wget", "-qr", "--no-proxy", "--warc-file=site", site.url]
        subprocess.run(command, cwd=tmp_path, check=False)
    pages = records(list(read_source(str(tmp_path / "site.warc.gz"))))
    assert {page.url: page.html for page in pages} == {
        f"{site.url}/": site.routes["/"],
        f"{site.url}/soup": "<p>Щи",
    }


def test_a_chunked_and_compressed_response_is_decoded(tmp_path):
    packed = gzip.compress(b"<p>tide")
    body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    headers = "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"
    assert records(read(tmp_path, "a.warc", response("a", body, headers)))[0].html == "<p>tide"


@pytest.mark.parametrize(
    "body", [b"<p>Samphire grows by the creek.", b"Samphire grows by the creek."]
)
@pytest.mark.parametrize(
    "headers",
    [
        "Content-Encoding: gzip",
        "content-encoding: br",
        "Transfer-Encoding: chunked",
        "Transfer-Encoding: chunked\r\nContent-Encoding: zstd",
    ],
)
def test_a_body_that_the_archiver_has_decoded_is_taken_as_it_is(tmp_path, headers, body):
    [found] = records(read(tmp_path, "a.warc", response("a", body, f"{headers}\r\n")))
    assert (found.html, found.captured) == (body.decode(), "2020-01-02T03:04:05Z")


@pytest.mark.parametrize(("name", "pack"), [("br", brotli.compress), ("deflate", zlib.compress)])
@given(words=st.lists(st.text("abc <>", min_size=1), max_size=50))
def test_a_body_that_is_still_encoded_is_decoded(tmp_path_factory, name, pack, words):
    html = f"<p>{' '.join(words)}"
    archive = response("a", pack(html.encode()), f"Content-Encoding: {name}\r\n")
    assert records(read(tmp_path_factory.getbasetemp(), "a.warc", archive))[0].html == html


def test_a_bad_response_does_not_end_the_archive(tmp_path):
    archive = response("bomb", gzip.compress(b"a" * 51_000_000), "Content-Encoding: gzip\r\n")
    archive += response(
        "torn", gzip.compress(b"<p>torn")[:10] + b"\xff" * 20, "Content-Encoding: gzip\r\n"
    )
    bomb, torn, good = read(tmp_path, "a.warc", archive + response("good", b"<p>good"))
    assert "larger than" in bomb.reason
    assert "damaged" in torn.reason
    assert good.record.html == "<p>good"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_archive_gives_its_whole_pages_and_no_half_page(tmp_path, pack):
    texts = [str(list(range(n, n + 2_000))) for n in range(20)]
    archive = b"".join(pack(response(n, text.encode())) for n, text in enumerate(texts))
    items = read(tmp_path, "a.warc", archive[:-500])
    assert [page.html for page in records(items[:19])] == texts[:19]
    assert len(problems(items)) == len(items[19:]) > 0
    assert "cut short" in problems(items)[0]


def test_records_that_are_parted_carelessly_are_all_read(tmp_path):
    whole = response("a", b"<p>Tide")
    items = read(tmp_path, "a.warc", whole[:-2] * 3)
    assert (len(records(items)), skipped(items)) == (3, [])
    items = read(tmp_path, "a.warc", whole[:-4] + b"s\r\n\r\n" + whole * 2)
    assert len(records(items)) == 3
    assert skipped(items) == ["a few bytes past the length that their record states"]


def test_what_the_crawler_says_of_a_response_is_heeded(tmp_path):
    found = "WARC-Identified-Payload-Type: {}\r\n".format
    misnamed = response("d", b"<p>Tide", "", found("text/html")).replace(
        b"l\r\n\r\n<", b"x\r\n\r\n<"
    )
    archive = response("a", b"%PDF-1.4", "", "WARC-Truncated: length\r\n") + response("b", b"")
    items = read(
        tmp_path, "a.warc", archive + response("c", b"GIF", "", found("image/gif")) + misnamed
    )
    assert [page.html for page in records(items)] == ["<p>Tide"]
    for reason, words in zip(
        skipped(items), ["cut short", "without text", "not a page"], strict=True
    ):
        assert words in reason
