import gzip
import shutil
import ssl
import subprocess
import threading
import time
import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import formatdate
from itertools import pairwise
from random import Random

import pytest

from genrebase.dates import iso_date
from genrebase.errors import RecordError
from genretagger.records import Record
from index.fetch.visitor import download
from tests.index.fetch.fetching import fetch
from tests.index.fetch.site import Site, answer, in_turn, page, redirect


def test_a_page_is_decoded_as_its_header_says(site):
    site.routes["/"] = answer("<p>Щи".encode("koi8-r"), content_type="text/html; charset=koi8-r")
    assert fetch(site.url).pages[site.url].html == "<p>Щи"


def test_a_page_keeps_what_the_user_wrote_and_says_when_and_where_it_was_found(site):
    site.routes = {"/old": redirect("/new"), "/new": "<p>Kale"}
    own = {"user_title": "Greens", "note": "Net it", "tags": ("plot",), "saved": "2020"}
    link = Record(url=f"{site.url}/old", **own)
    again = Record(url=f"{link.url}?utm_source=x", tags=("winter",))
    before = iso_date(datetime.now(UTC))
    fetched = fetch(records=[link, again], kind="listed")
    copy = fetched.pages[link.url]
    assert copy.captured >= before
    assert copy == replace(
        link, html="<p>Kale", captured=copy.captured, final_url=f"{site.url}/new"
    )
    assert fetched.known == [again]
    assert fetch(records=[link], kind="listed", saved={link.url: "<p>"}).known == [link]


def gzip_members(data):
    return b"".join(gzip.compress(data[n : n + 3_000]) for n in range(0, len(data), 3_000)) + b"\0"


@pytest.mark.parametrize("pack", [gzip.compress, gzip_members])
def test_a_compressed_page_is_unpacked(site, pack):
    html = f"<p>{Random(0).randbytes(9_000).hex()}"
    site.routes["/"] = answer(pack(html.encode()), Content_Encoding="gzip")
    assert fetch(site.url).pages[site.url].html == html


def test_a_file_is_downloaded_as_it_is(site):
    rules = b"*://*.spam.example/*\n"
    site.routes["/list.txt"] = answer(rules, content_type="text/plain")
    assert download(f"{site.url}/list.txt") == rules
    with pytest.raises(RecordError, match="404"):
        download(f"{site.url}/missing.txt")


def refresh(content):
    return f'<meta content="{content}" HTTP-EQUIV="Refresh">'


@pytest.mark.parametrize(
    ("route", "is_followed"),
    [
        (refresh("0; URL='/new'"), True),
        (refresh("3;url=new"), True),
        (answer("<p>Moved", Refresh="0; url=/new"), True),
        (refresh("900; url=/new"), False),
        pytest.param(refresh("5; url=/new") + "<p>Your download. " * 999, False, id="whole page"),
        (refresh("5"), False),
        (refresh("0; url=/old#top"), False),
        (refresh("0; url=app://open"), False),
        (f"<noscript>{refresh('0; url=/new')}</noscript><p>Article", False),
        (f"<!-- {refresh('0; url=/new')} --><p>Article", False),
    ],
)
def test_a_refresh_is_followed_if_it_is_a_redirect(site, route, is_followed):
    site.routes = {"/old": route, "/new": "<p>New"}
    [copy] = fetch(f"{site.url}/old").pages.values()
    assert (copy.html == "<p>New") == is_followed
    assert site.paths == ["/old", "/new"][: 1 + is_followed]


def test_one_page_under_several_spellings_is_fetched_once_without_its_tracking(site):
    site.routes["/a"] = page("A")
    fetched = fetch(f"{site.url}/a?utm_source=x", f"{site.url}/a", f"{site.url}/a?fbclid=1")
    assert list(fetched.pages) == [f"{site.url}/a"]
    assert site.paths == ["/a"]


def test_addresses_that_differ_in_an_anchor_each_get_the_page(site):
    site.routes["/a"] = page("A")
    urls = [f"{site.url}/a#split", f"{site.url}/a#get", f"{site.url}/a"]
    assert list(fetch(*urls, kind="listed").pages) == urls


def test_no_cookie_credential_or_referrer_is_sent(site):
    site.routes["/a"] = answer(status=302, Location="/b", Set_Cookie="seen=1; Path=/")
    site.routes["/b"] = page("B")
    fetched = fetch(site.url.replace("//", "//ann:secret@") + "/a")
    assert list(fetched.pages) == [f"{site.url}/a"]
    assert site.paths == ["/a", "/b"]
    for request in site.requests:
        assert not {"Cookie", "Authorization", "Referer"} & set(request.headers)
        assert "Genresift" in request.headers["User-Agent"]


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        (answer("Gone", 404), "404 Not Found"),
        (answer("Oops", 500), "500 Internal Server Error"),
        (answer(status=302), "302 Found"),
        (answer("Prove that you are human", 202), "202 Accepted"),
        (answer(""), "empty"),
        (answer("PNG", content_type="image/png"), "not a page"),
        (answer("<p>half", Content_Length="999"), "broke off"),
        (answer(gzip.compress(b"<p>half")[:-9], Content_Encoding="gzip"), "cut short"),
        (answer("<p>Not packed", Content_Encoding="gzip"), "damaged"),
        (answer("?", Content_Encoding="gzip, gzip"), "not asked for"),
        (answer("<p>", Content_Length="60000000"), "larger than 50 MB"),
        (lambda handler: handler.wfile.write(b"no HTTP here\r\n\r\n"), "broke off"),
        (redirect("/notes/a-long-lost-article"), "more than 10 times"),
        (redirect("file:///notes.txt"), "not http(s)"),
        (redirect("ftp://127.0.0.1/"), "not http(s)"),
        (redirect("http://[broken"), "redirects to"),
        (redirect("/users/sign_in?next=1"), "sign-in"),
        (redirect("/"), "front page"),
    ],
)
def test_a_failure_names_its_cause(site, route, reason):
    site.routes = {"/notes/a-long-lost-article": route, "/": "Home", "/users/sign_in": "Form"}
    assert reason in fetch(f"{site.url}/notes/a-long-lost-article").reason


def test_a_host_that_is_not_there_is_named_as_the_cause():
    with Site() as closed:
        pass
    assert "No connection" in fetch(closed.url).reason
    assert "name was not found" in fetch("https://gone.example/").reason


def test_a_certificate_is_checked(tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command.split() + names, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Site(tls=tls) as site:
        site.routes["/"] = page("Safe")
        assert "certificate is not trusted" in fetch(site.url).reason
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert list(fetch(site.url).pages) == [site.url]


@pytest.mark.parametrize("start", [b"", b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n<p>"])
def test_a_silent_or_dripping_server_is_cut_off(site, start):
    def drip(handler):
        handler.wfile.write(start)
        while not site.closing.wait(0.02):
            handler.wfile.write(b"a" if start else b"")

    site.routes["/"] = drip
    assert "too long" in fetch(site.url, timeout=0.3).reason


def test_the_size_cap_holds_after_decompression_and_on_an_endless_page(site):
    def endless(handler):
        answer()(handler)
        while True:
            handler.wfile.write(b"a" * 65_536)

    site.routes["/packed"] = answer(gzip.compress(b"a" * 10**7) * 100, Content_Encoding="gzip")
    site.routes["/endless"] = endless
    tracemalloc.start()
    try:
        failed = fetch(f"{site.url}/packed", f"{site.url}/endless").failed
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert list(failed.values()) == ["It is larger than 50 MB."] * 2
    assert peak < 200_000_000


def test_requests_to_one_host_are_paced_redirects_too(site):
    site.routes = {"/a": redirect("/c"), "/b": page("B"), "/c": page("C")}
    fetch(f"{site.url}/a", f"{site.url}/b", delay=0.15)
    assert len(site.requests) == 3
    assert all(b.time - a.time >= 0.15 for a, b in pairwise(site.requests))


def test_hosts_are_asked_at_the_same_time(site):
    both_asked = threading.Barrier(2, timeout=10)

    def meet(handler):
        both_asked.wait()
        answer(page("Met"))(handler)

    with Site() as other:
        site.routes["/"] = other.routes["/"] = meet
        assert len(fetch(site.url, other.url).pages) == 2


def test_a_rate_limit_is_waited_out(site):
    site.routes["/"] = in_turn(answer(status=429, Retry_After="1"), answer(page("Now")))
    assert list(fetch(site.url).pages) == [site.url]
    assert site.requests[1].time - site.requests[0].time >= 1


@pytest.mark.parametrize("pause", ["3600", formatdate(2**32, usegmt=True)])
def test_a_long_pause_ends_all_requests_to_that_host(site, pause):
    site.routes["/a"] = answer(status=429, Retry_After=pause)
    failed = fetch(f"{site.url}/a", f"{site.url}/b").failed
    assert ["long pause" in reason for reason in failed.values()] == [True, True]
    assert site.paths == ["/a"]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs tzset")
def test_a_pause_until_a_date_without_a_zone_is_in_utc(site, monkeypatch):
    in_an_hour = time.asctime(time.gmtime(time.time() + 3_600))
    site.routes["/"] = answer(status=429, Retry_After=in_an_hour)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-9")
        time.tzset()
        reason = fetch(site.url).reason
    time.tzset()
    assert "long pause" in reason


def test_a_link_is_dead_only_if_its_page_or_host_is_gone(site):
    site.routes = {"/410": answer(status=410), "/500": answer(status=500)}
    urls = [f"{site.url}/404", f"{site.url}/410", "https://gone.example/", f"{site.url}/500"]
    assert sorted(fetch(*urls, kind="listed").dead) == urls[:3]


def test_a_host_that_keeps_failing_is_left_alone(site):
    site.routes["/"] = answer(status=503)
    fetched = fetch(*(f"{site.url}/?n={n}" for n in range(20)), kind="listed")
    assert len(fetched.kept) == 20
    assert len(site.requests) == 5 * 3


def test_only_the_users_own_saved_links_are_kept_when_they_fail(site):
    url = f"{site.url}/gone"
    assert fetch(url, kind="listed", title="Soup").kept == [Record(url=url, title="Soup")]
    assert fetch(url, kind="typed").kept == []
    assert fetch(url, kind="mapped").kept == []
    assert fetch(url, kind="typed", saved={url: "<p>"}).dead == [url]
