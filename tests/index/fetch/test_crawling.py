import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.addresses import site_of
from index.fetch.fetcher import PAST_DEPTH_LIMIT, PAST_PAGE_LIMIT
from index.fetch.links import outlinks, robots_rules
from tests.index.fetch.fetching import fetch
from tests.index.fetch.site import Site, answer, page, redirect


def paths(urls, site):
    return sorted(url.removeprefix(site.url) for url in urls)


def sitemap(site, *names, root="urlset", member="url"):
    members = "".join(f"<{member}><loc>{site.url}{name}</loc></{member}>" for name in names)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{members}</{root}>'


def sitemap_index(site, *names):
    return sitemap(site, *names, root="sitemapindex", member="sitemap")


def test_links_are_followed_only_in_a_crawl_and_to_its_depth(site):
    site.routes = {f"/{n}": page(n, f"/{n + 1}", "/0#top") for n in range(9)}
    assert paths(fetch(f"{site.url}/0").pages, site) == ["/0"]
    assert paths(fetch(f"{site.url}/0", crawl_depth=2).pages, site) == ["/0", "/1", "/2"]
    assert site.paths == ["/0", "/robots.txt", "/0", "/1", "/2"]


def test_a_crawl_stops_at_its_page_limit_nearest_pages_first(site):
    site.routes = {f"/{n}": page(n, f"/{2 * n}", f"/{2 * n + 1}") for n in range(1, 40)}
    fetched = fetch(f"{site.url}/1", crawl_depth=9, max_pages=4)
    assert paths(fetched.pages, site) == ["/1", "/2", "/3", "/4"]
    assert set(fetched.skipped.values()) == {PAST_PAGE_LIMIT}


def test_a_crawl_stays_on_its_site(site):
    with Site() as other:
        site.routes = {"/": page("Home", other.url, "/away"), "/away": redirect(other.url)}
        fetched = fetch(f"{site.url}/", crawl_depth=3)
        assert other.connections == 0
    assert fetched.skipped == {
        f"{site.url}/away": "redirected to another site",
        other.url: "a link to another site",
    }


def test_a_crawl_stores_a_page_once_under_the_address_where_it_is(site):
    site.routes = {"/": page("Home", "/old", "/new/"), "/old": redirect("/new/")}
    site.routes |= {"/new/": page("New", "leaf"), "/new/leaf": page("Leaf")}
    assert paths(fetch(f"{site.url}/", crawl_depth=3).pages, site) == ["/", "/new/", "/new/leaf"]


def test_robots_txt_is_obeyed(site):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: genresift\nCrawl-delay: 0.1\n"
    rules += "Disallow: /shut\nDisallow: /*.cgi$\nAllow: /shut/ajar\n"
    links = ["/shut/door", "/shut/ajar", "/a.cgi", "/via"]
    site.routes = {path: page(path) for path in links} | {"/via": redirect("/shut/back")}
    site.routes |= {"/robots.txt": answer(rules), "/": page("Home", *links)}
    fetched = fetch(f"{site.url}/", crawl_depth=1)
    assert site.paths == ["/robots.txt", "/", "/shut/ajar", "/via"]
    assert paths(fetched.skipped, site) == ["/a.cgi", "/shut/door", "/via"]
    assert site.requests[-1].time - site.requests[0].time >= 0.3
    assert "robots.txt" in fetch(f"{site.url}/shut/door", crawl_depth=1).reason


def test_a_failing_robots_txt_allows_nothing(site):
    site.routes = {"/robots.txt": answer(status=500), "/": page("Home")}
    assert "robots.txt cannot be read" in fetch(site.url, crawl_depth=1).reason
    assert site.paths == ["/robots.txt"]


def test_a_crawl_resumes_through_the_pages_that_are_saved(site):
    site.routes = {"/": page("Home", "/a"), "/b": page("B")}
    fetched = fetch(f"{site.url}/", crawl_depth=3, saved={f"{site.url}/a": page("A", "/b")})
    assert site.paths == ["/robots.txt", "/", "/b"]
    assert [record.url for record in fetched.known] == [f"{site.url}/a"]


def test_a_robots_txt_that_loops_is_unavailable_and_asked_for_once(site):
    site.routes = {"/robots.txt": redirect("/robots.txt"), "/": page("Home", "/a"), "/a": page("A")}
    assert paths(fetch(f"{site.url}/", crawl_depth=1).pages, site) == ["/", "/a"]
    assert site.paths == ["/robots.txt"] * 11 + ["/", "/a"]


def test_a_crawl_reports_each_link_that_it_leaves_out(site):
    shy = '<a rel="nofollow" href="/a">.</a><a rel="nofollow" href="/b">.</a>'
    site.routes = {"/": page("Home", "/logout", "/p.zip", "/cpp/delete", "/a", head=shy)}
    site.routes |= {"/a": page("A", "/deep", "/logout", "/"), "/cpp/delete": page("delete")}
    fetched = fetch(f"{site.url}/", crawl_depth=1)
    assert paths(fetched.pages, site) == ["/", "/a", "/cpp/delete"]
    assert {url.removeprefix(site.url): why for url, why in fetched.skipped.items()} == {
        "/b": "a link that robots may not follow",
        "/logout": "signing in or out, or acting on an account",
        "/p.zip": "not a page or document",
        "/deep": PAST_DEPTH_LIMIT,
    }


@pytest.mark.parametrize(
    ("header", "rules"),
    [
        ("NoIndex, nofollow", {"noindex", "nofollow"}),
        ("none", {"noindex", "nofollow"}),
        ("otherbot: noindex, nofollow", set()),
        ("otherbot: nofollow, Genresift: noindex", {"noindex"}),
        ("max-snippet: 20, nofollow", {"nofollow"}),
        ("unavailable_after: Friday, 25 Jun 2100 15:00:00 GMT, noindex", {"noindex"}),
    ],
)
def test_which_rules_of_a_header_are_ours(header, rules):
    assert robots_rules([header]) & {"noindex", "nofollow"} == rules


def test_x_robots_tag_is_obeyed_also_when_a_crawl_resumes(site):
    site.routes = {
        "/": page("Home", "/hidden", "/closed", "/meta"),
        "/hidden": answer(page("Hidden", "/beyond"), X_Robots_Tag="noindex"),
        "/closed": answer(page("Closed", "/never"), X_Robots_Tag="nofollow"),
        "/meta": page("Meta", head='<meta name="robots" content="noindex">'),
        "/beyond": page("Beyond"),
    }
    first = fetch(f"{site.url}/", crawl_depth=3)
    assert paths(first.pages, site) == ["/", "/beyond", "/closed"]
    fetch(f"{site.url}/", crawl_depth=3, saved={url: it.html for url, it in first.pages.items()})
    assert "/never" not in site.paths
    assert len(fetch(f"{site.url}/hidden", kind="listed").pages) == 1


def test_a_text_sitemap_or_a_feed_leads_to_its_pages_and_is_not_stored(site):
    feed = "<rss><channel><item><link>/b</link><category>sea</category></item></channel></rss>"
    site.routes = {
        "/map.txt": answer(f"{site.url}/a\n", content_type="text/plain"),
        "/feed": answer(feed, content_type="application/rss+xml"),
        "/note.txt": answer(f"{site.url}/a\nSoon", content_type="text/plain"),
        "/a": page("A"),
        "/b": page("B"),
    }
    fetched = fetch(*(f"{site.url}/{name}" for name in ("map.txt", "feed", "note.txt")))
    assert paths(fetched.pages, site) == ["/a", "/b", "/note.txt"]
    assert fetched.pages[f"{site.url}/b"].tags == ("sea",)


def test_which_links_are_followed():
    html = """<base href="/docs/"><a href="a">.</a><a href="//www.ex.org/b?utm_term=1#c">.</a>
        <a href="https://shop.ex.org/">.</a><a href="mailto:a@ex.org">.</a><a href="p.JPG">.</a>
        <a rel="ugc nofollow" href="c">.</a><a href="/logout">.</a><a href="http://[">.</a>"""
    assert outlinks("https://ex.org/", html).followed == [
        "https://ex.org/docs/a",
        "https://www.ex.org/b",
    ]
    closed = '<meta name="ROBOTS" content="index, NOFOLLOW">'
    assert outlinks("https://ex.org/", closed + html).followed == []


@given(st.lists(st.sampled_from(["//", "http:", "ex.org", *"@[]:./\\?#%\t9é℀", "other.net"])))
def test_no_link_leads_off_the_site(pieces):
    for link in outlinks("https://ex.org/", f'<a href="{"".join(pieces)}">.</a>').followed:
        assert site_of(link) == "ex.org"


def test_an_index_leads_to_sitemaps_and_they_to_pages(site):
    site.routes = {
        "/index.xml": sitemap_index(site, "/one.xml.gz", "/two.xml", "/index.xml"),
        "/one.xml.gz": answer(gzip.compress(sitemap(site, "/a", "/b").encode()), 200, "x/gzip"),
        "/two.xml": answer(sitemap(site, "/b", "/shut"), content_type="application/xml"),
        "/robots.txt": "User-agent: *\nDisallow: /shut",
        "/a": page("A"),
        "/b": page("B"),
    }
    fetched = fetch(f"{site.url}/index.xml")
    assert paths(fetched.pages, site) == ["/a", "/b"]
    assert (paths(fetched.skipped, site), fetched.failed) == (["/shut"], {})
    assert paths(fetch(f"{site.url}/index.xml", max_pages=1).pages, site) == ["/a"]


def test_sitemaps_nested_without_end_are_given_up(site):
    site.routes = {f"/{n}": sitemap_index(site, f"/{n + 1}") for n in range(9)}
    assert "nested more than 3 deep" in fetch(f"{site.url}/0").reason


def test_an_empty_sitemap_is_no_failure_and_a_page_in_its_place_is_not_stored(site):
    site.routes = {"/": sitemap_index(site, "/empty", "/oops"), "/empty": sitemap(site)}
    site.routes["/oops"] = page("Not found")
    assert "not a sitemap" in fetch(site.url).reason
