import gzip
import html
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers.items import Skipped
from tests.index.readers.reading import links, problems, read

URL = "https://cook.example.org/soup?a=1&copy=2"


def export(*entries):
    lines = "".join(f'<DT><A HREF="{url}" ADD_DATE="1">{title}</A>\n' for url, title in entries)
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n<DT><H3>Bar</H3>\n<DL><p>\n{lines}</DL>"


@pytest.mark.parametrize(
    "content",
    [
        export((URL, "Peas &amp; ham")),
        export((html.escape(URL), "Peas &amp;\n ham")).lower().replace("peas", "Peas"),
        export((URL, "Peas &amp; ham")).encode("utf-16"),
        f'<!DOCTYPE html><title>Pocket Export</title><ul><li><a href="{URL}">Peas &amp; ham</a>',
        f'<html><title>Instapaper: Export</title><ol><li><a href="{URL}">Peas &amp; ham</a>',
    ],
)
def test_exports(tmp_path, content):
    assert links(read(tmp_path, "export.html", content)) == [(URL, "Peas & ham")]


def test_bookmarklets_and_browser_pages_are_skipped(tmp_path):
    entries = [(url, "A") for url in ("javascript:go()", "place:sort=8", "file:///a.html")]
    items = read(tmp_path, "export.html", export(*entries))
    assert [type(item) for item in items] == [Skipped] * 3


@given(st.lists(st.text(st.characters(categories=["L", "P", "S"]), min_size=1)))
def test_any_titles_read_back(tmp_path_factory, titles):
    content = export(*((URL, html.escape(title)) for title in titles))
    items = read(tmp_path_factory.getbasetemp(), "export.html", content)
    assert links(items) == [(URL, normalize("NFC", title)) for title in titles]


SITEMAP = f"""\n<?xml version="1.0" encoding="UTF-8"?><!-- made by <a> tool -->
<?xml-stylesheet href="a.xsl"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
<url><loc> {html.escape(URL)} </loc><image:image><image:loc>{URL[:-7]}</image:loc></image:image>
</url>
<url><loc><![CDATA[https://cook.example.org/café]]></loc></url></urlset>"""


@pytest.mark.parametrize("content", [SITEMAP, gzip.compress(SITEMAP.encode())])
def test_a_sitemap_gives_its_pages_and_not_their_images(tmp_path, content):
    items = read(tmp_path, "sitemap.xml", content)
    assert links(items) == [(URL, None), ("https://cook.example.org/café", None)]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (SITEMAP[:-20], "not valid XML"),
        ('<!DOCTYPE urlset [<!ENTITY a "aaaa">]><urlset>&a;</urlset>', "entities"),
        pytest.param("<urlset>" + "<a>" * 100_000, "nested more than", id="deep"),
    ],
)
def test_a_bad_sitemap_is_refused(tmp_path, content, reason):
    assert reason in problems(read(tmp_path, "sitemap.xml", content))[0]
