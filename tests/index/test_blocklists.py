"""Which results rules and lists block, through a real library."""

import json
import re
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genretagger.records import Record
from index.blockrules import MAX_LIST_BYTES, MAX_RULES_OF_A_KEY, BlockError, parse_list, parse_rule
from index.entries import entry_from_json
from index.library import Library
from tests.index.pages import fill, page

LIST = """---
name: "Content farms"
homepage: https://lists.example/
---
# A comment, and an ad blocker's:
! Title: farms
*://*.farm.example/*  # A comment after a rule.
@*://good.farm.example/*
*://*.vendor.example/*/blog/*
/mirror\\d+\\.example/i
0.0.0.0 one.example two.example # hosts
127.0.0.1 localhost
||adblock.example^
bare.example

title *= "best" i
*://*.shop.example/* @if($category="images")
@1*://*.liked.example/*
/(?<!a)b/
www.engine.example##.result
"""


@pytest.fixture
def blocklists(library):
    return library.blocklists


def reasons(library, *urls):
    taggings = library.annotate([Record(url=url or None, title="Rain") for url in urls])
    return [each.to_json().get("blocked_by") for each in taggings]


def blocked(library, *urls):
    return [url for url, reason in zip(urls, reasons(library, *urls), strict=True) if reason]


@pytest.mark.parametrize(
    ("rule", "hit", "missed"),
    [
        (
            " HTTPS://www.A.example:8080/#top",
            "a.example x.y.a.example/p",
            "ba.example a.example.org",
        ),
        ("bücher.example", "xn--bcher-kva.example bücher.example/x", "bucher.example"),
        (
            "a.example/@Ann/",
            "a.example/@ann a.example/%40ann/post a.example/@Ann?p=2",
            "a.example a.example/@anna a.example/@ann.lee",
        ),
        ("a.example/watch?v=x1", "a.example/watch?v=x1&t=9", "a.example/watch?v=x12"),
        ("*.www.a.example/blog/*", "a.example/blog a.example/blog/x", "a.example/blogs"),
        ("a.example/é", "a.example/%C3%A9/x", "a.example/e"),
        ("*://a.example/*", "a.example/x", "www.a.example"),
        ("*://*.www.a.example/*", "www.a.example", "a.example"),
        ("http://*.a.example/*", "http://a.example", "https://a.example"),
        ("*://*.example/*/b*c", "a.example/x/y/bc a.example/x/b?c", "a.example/bc a.example/x/Bc"),
        ("*://*/*spam*", "a.example/nospam", "spam.example"),
        ("/a\\.example\\/\\d+$/", "a.example/12", "a.example/12x"),
    ],
)
def test_what_a_rule_covers(library, blocklists, rule, hit, missed):
    def urls(text):
        return [each if "://" in each else f"https://{each}" for each in text.split()]

    stored, _ = blocklists.block(rule)
    assert blocked(library, *urls(hit), *urls(missed), "", "file:///a.example") == urls(hit)
    assert blocklists.unblock(stored) == (stored, None)
    assert blocklists.own() == []


@pytest.mark.parametrize("text", ["", "@", "com", "two words", "*://a.*/*", "/(a)\\1/", "a.b\x1b"])
def test_what_is_no_rule_is_refused(blocklists, text):
    with pytest.raises(BlockError, match="is not a site or a rule"):
        blocklists.block(text)


@pytest.mark.parametrize(
    "content",
    [LIST.encode(), LIST.replace("\n", "\r\n").encode("utf-8-sig"), LIST.encode("utf-16")],
)
def test_a_list_is_read_and_names_what_it_leaves_out(library, blocklists, content):
    taken = blocklists.take(content, "https://lists.example/uBlacklist.txt")
    assert (taken.name, taken.rules, taken.left_out) == ("Content farms", 8, LIST.splitlines()[-5:])
    assert blocklists.lists() == [taken]
    hit = "www.farm one two adblock bare MIRROR7".split()
    urls = [f"https://{name}.example/" for name in (*hit, "good.farm", "vendor", "shop", "liked")]
    assert blocked(library, *urls, "https://www.engine.example/") == urls[: len(hit)]
    assert reasons(library, "https://vendor.example/en/blog/x") == [
        {"rule": "*://*.vendor.example/*/blog/*", "list": "Content farms"}
    ]


def test_a_list_is_replaced_and_dropped_whole_and_keeps_its_name(library, blocklists):
    urls = ["https://a.example/", "https://b.example/", "https://c.example/"]
    assert blocklists.take(b"a.example", "/one/uBlacklist.txt").name == "uBlacklist"
    assert blocklists.take(b"c.example", "/two/uBlacklist.txt").name == "uBlacklist 2"
    renamed = b"---\nname: Other\n---\nb.example"
    assert blocklists.take(renamed, "/one/uBlacklist.txt").name == "uBlacklist"
    for bad in (b"", b"Not Found", b"<!DOCTYPE html>\na.example", b"\n" * (MAX_LIST_BYTES + 1)):
        with pytest.raises(BlockError):
            blocklists.take(bad, "/one/uBlacklist.txt")
    assert blocked(library, *urls) == urls[1:]
    assert [blocklists.drop("ublacklist 2") for _ in "12"] == ["uBlacklist 2", None]
    assert blocked(library, *urls) == urls[1:2]


def test_ones_own_rule_beats_a_lists_and_the_narrowest_decides(library, blocklists):
    blocklists.take(b"a.example\n@b.example\n*://c.example/blog/*", "list")
    a, b, c = (f"https://{name}.example/blog/x" for name in "abc")
    blocklists.block("b.example")
    assert blocklists.unblock("a.example") == ("a.example", "@a.example")
    assert blocklists.unblock("c.example") == ("c.example", "@c.example")
    assert blocked(library, a, b, c) == [b]

    blocklists.block("a.example/blog")
    blocklists.unblock("b.example/blog")
    assert blocked(library, a, b, "https://b.example/") == [a, "https://b.example/"]
    assert blocklists.block("c.example") == ("c.example", "@c.example")
    with pytest.raises(BlockError, match="no list blocks it"):
        blocklists.unblock("d.example")


def test_a_list_cannot_make_matching_stall(library, blocklists):
    regexes = [f"/(a+)+{n}.{{20}}$/" for n in range(MAX_RULES_OF_A_KEY + 1)]
    taken = blocklists.take("\n".join([*regexes, f"*://*/{'*a' * 200}b"]).encode(), "list")
    assert taken.left_out == regexes[-1:]
    hit = f"https://x.example/aa999{'z' * 20}"
    assert blocked(library, f"https://x.example/{'a' * 5000}", hit) == [hit]


def test_a_result_is_marked_beside_its_genres_unless_its_page_is_saved(library):
    fill(library, [page("https://a.example/kept", "Notes on the harbour.")])
    results = [Record(url=f"https://a.example/{name}", title="Soup") for name in ("new", "kept")]
    before = library.annotate(results)
    library.blocklists.block("a.example")
    new, kept = library.annotate(results)
    assert (new.genres, kept) == ([*before[0].genres, "blocked"], before[1])
    assert new.to_json()["blocked_by"] == {"rule": "a.example", "list": None}
    assert library.search("harbour").total == 1


def test_an_export_brings_all_back_and_reverts_nothing(library, tagger, tmp_path):
    library.blocklists.take(LIST.encode(), "list")
    library.blocklists.block("a.example")
    lines = [json.dumps(entry.to_json()) for entry in library.export()]
    entries = [entry_from_json(json.loads(line)) for line in lines]
    with Library(tmp_path / "other", tagger) as other:
        assert fill(other, entries) == ["added", "added"]
        assert list(other.export()) == entries
        other.blocklists.block("@a.example")
        other.blocklists.take(b"new.example", "list")
        assert fill(other, entries) == ["unchanged", "unchanged"]
        assert (other.blocklists.own(), other.blocklists.lists()[0].rules) == (["@a.example"], 1)


def test_rules_are_written_for_ublacklist(blocklists):
    for rule in ("a.example", "@b.example/@é", "/c\\.example/"):
        blocklists.block(rule)
    assert blocklists.in_ublacklist().split() == [
        *(f"@*://*.b.example/@%C3%A9{end}" for end in ("", "/*", "?*")),
        "/c\\.example/",
        "*://*.a.example/*",
    ]


HOSTS = st.sampled_from(["a.example", "b.a.example", "ba.example"])
PATTERNS = st.tuples(st.sampled_from(["", "*."]), HOSTS, st.text("aB/*", max_size=5))


@given(st.lists(PATTERNS, min_size=1, max_size=30), HOSTS, st.text("aB/", max_size=6))
def test_looking_rules_up_finds_what_trying_each_would(library_for_all, patterns, host, path):
    lines = [f"*://{stars}{name}/{glob}" for stars, name, glob in patterns]
    library_for_all.blocklists.take("\n".join(lines).encode(), "list")
    url = f"https://{host}/{path}"
    expected = any(
        (host == name or (stars and host.endswith(f".{name}")))
        and re.fullmatch("/" + glob.replace("*", ".*"), urlsplit(url).path)
        for stars, name, glob in patterns
    )
    assert bool(blocked(library_for_all, url)) == expected


@pytest.fixture(scope="module")
def library_for_all(tmp_path_factory, tagger):
    with Library(tmp_path_factory.mktemp("blocklists"), tagger) as library:
        yield library


@given(
    st.lists(st.sampled_from([*"@*/.#?%é \t\\[(", "*://", "a.b", "www.", "http://"]), max_size=8)
)
def test_a_rule_reads_back_as_itself(parts):
    if rule := parse_rule("".join(parts)):
        assert parse_list(str(rule).encode()).rules == [rule]
