import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrebase.addresses import (
    AddressError,
    clean_url,
    enclosing_sites,
    exact_key,
    near_key,
    parse_site,
    site_of,
    site_scope,
    url_key,
)


@pytest.mark.parametrize(
    "spelling",
    [
        "https://example.com/caf%C3%A9?id=7#reviews",
        "https://example.com/café?id=7",
        "HTTPS://Example.COM:443/caf%c3%a9?id=7",
        "https://example.com/caf%C3%A9?utm_source=feed&id=7&fbclid=abc",
        "https://example.com./%63af%C3%A9?id=7&UTM_Medium=x&",
        "https://ann:secret@example.com/café?id=7",
        " example.com/café?id=7\n",
    ],
)
def test_spellings_of_one_page_share_a_key(spelling):
    assert url_key(spelling) == "https://example.com/caf%C3%A9?id=7"


def test_different_pages_keep_different_keys():
    paths = ["a", "A", "a/", "a/b", "a%2Fb", "a?id=1", "a?id=2", "a?ref=main", "a?outmost_x=1"]
    urls = [f"https://example.com/{path}" for path in paths] + ["https://example.com:8443/a"]
    assert len(set(map(url_key, urls))) == len(urls)


@pytest.mark.parametrize(
    "fragment", ["/inbox", "!topic/1", "inbox/AAA", "gid=2", "k3yK3y", "AbCdEfGhIjKlMnOpQrS7uV"]
)
def test_a_route_or_a_key_in_the_fragment_makes_another_page(fragment):
    assert url_key(f"https://a.com/#{fragment}") == f"https://a.com/#{fragment}"
    assert near_key(f"https://a.com/#{fragment}") != near_key("https://a.com/")


@pytest.mark.parametrize(
    "fragment",
    ["", "/", "!", "L10-L20", "Früher_(1900)", "section-2.1", ":~:text=a/b", "utm_source=feed"],
)
def test_an_anchor_does_not(fragment):
    assert url_key(f"https://a.com/#{fragment}") == "https://a.com/"


def test_a_near_key_leaves_out_scheme_www_last_slash_and_anchor():
    same = ["http://a.com/w?x=1", "https://www.a.com/w/?x=1#top", "a.com/w?x=1&msockid=2f"]
    others = ["a.com/w", "a.com/w//?x=1", "m.a.com/w?x=1", "a.com:81/w?x=1", "www.com", "com:80"]
    assert len({near_key(exact_key(url)) for url in same}) == 1
    assert len({near_key(exact_key(url)) for url in same + others}) == 1 + len(others)


def test_the_stored_address_loses_only_what_is_not_the_page():
    assert (
        clean_url("https://a:b@example.com/É?q=a+b&gclid=1#top")
        == "https://example.com/É?q=a+b#top"
    )
    assert clean_url("https://example.com/app#/inbox") == "https://example.com/app#/inbox"
    assert clean_url("file:///home/ann/notes.html") == "file:///home/ann/notes.html"


_PIECES = [
    "http://",
    "https://",
    "www.",
    "a.com",
    "é",
    "ß.de",
    "[",
    "]",
    "::1",
    "id:",
    "utm_a=1",
    ":~:",
]
odd_urls = st.lists(st.sampled_from([*_PIECES, *"/?#&%:@. \0\ud8002f"]) | st.text(max_size=2))


@settings(max_examples=600)
@given(odd_urls.map("".join))
def test_any_text_has_a_key_that_is_its_own_key(text):
    key = url_key(text)
    assert url_key(key) == key == url_key(exact_key(text))
    assert exact_key(exact_key(text)) == exact_key(text)
    assert url_key(clean_url(text)) == key
    assert site_of(key) == site_of(text)
    key.encode()


@pytest.mark.parametrize(
    ("typed", "sites"),
    [
        ("https://www.Example.com/page", ["example.com"]),
        ("*.example.com", ["example.com"]),
        ("a.docs.python.org", ["a.docs.python.org", "docs.python.org", "python.org"]),
        ("ann.github.io", ["ann.github.io"]),
        ("m.ann.blogspot.com", ["m.ann.blogspot.com", "ann.blogspot.com"]),
        ("news.bbc.co.uk", ["news.bbc.co.uk", "bbc.co.uk"]),
        ("bücher.de", ["xn--bcher-kva.de"]),
        ("192.168.1.20:8080", ["192.168.1.20"]),
        ("http://[::1]/", ["::1"]),
    ],
)
def test_a_site_is_part_of_its_owners_domain_and_no_more(typed, sites):
    assert list(enclosing_sites(parse_site(typed))) == sites


@pytest.mark.parametrize("typed", ["", ".", "two words", "file:///etc", "%", "a..b", "a." * 200])
def test_what_is_no_site_is_refused(typed):
    with pytest.raises(AddressError, match="is not a site"):
        parse_site(typed)


@pytest.mark.parametrize(
    ("typed", "url", "covered"),
    [
        ("edu", "https://cs.mit.edu/a", True),
        ("*.example.com", "https://docs.example.com/", True),
        ("https://www.example.com/", "http://example.com/a", True),
        ("ample.com", "https://example.com/", False),
        ("example.com/docs", "https://example.com/docs", True),
        ("example.com/Docs/", "https://www.example.com/docs/intro", True),
        ("example.com/docs/*", "https://example.com/docs.html", True),
        ("example.com/docs", "https://example.com/docsify", False),
        ("example.com/docs", "https://example.org/docs", False),
        ("example.com/café", "https://example.com/caf%C3%A9/menu", True),
        ("example.com", "id:example.com", False),
    ],
)
def test_what_a_typed_site_covers(typed, url, covered):
    assert site_scope(typed).covers(site_of(url), url) is covered
