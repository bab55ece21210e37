import gzip
import html
import json
import plistlib
from unicodedata import normalize

import lz4.block
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefiles.streams import Skipped
from tests.index.readers.reading import links, organised, problems, read, records, skipped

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


NESTED = f"""<DL><p>
<DT><H3 ADD_DATE="1" PERSONAL_TOOLBAR_FOLDER="true">Barre</H3>
<DL><p>
  <DT><H3>Food &amp; drink</H3>
  <DD>See <a href="{URL}0">this</a>
  <DL><p>
    <DT><H3>Soup</H3>
    <DL><p>
      <DT><A HREF="{URL}1" ADD_DATE="1600000000" TAGS="green,pea soup">The <script> tag</A>
      <DD>Soak &lt; 1 day,<br>as <a href="{URL}0">here</a>
    </DL><p>
    <DT><A HREF="{URL}2" ADD_DATE="1600000000000000" PRIVATE="0" TAGS="ham pie">3 < 5</A>
    <DD>
  </DL><p>
</DL><p>
<!-- <DT><A HREF="{URL}0">Not one</A> -->
<DT><A HREF="{URL}3" description="Mine"><dl>: a list</A>
</DL>"""
DATE = "2020-09-13T12:26:40Z"


@pytest.mark.parametrize("start", ["<!DOCTYPE NETSCAPE-Bookmark-file-1>\n", "<html>"])
def test_notes_tags_folders_and_dates_come_along(tmp_path, start):
    items = read(tmp_path, "a.html", start + NESTED)
    note = f'Soak < 1 day,\nas <a href="{URL}0">here</a>'
    assert organised(items) == [
        (f"{URL}1", "The <script> tag", note, ("green", "pea soup", "Food & drink", "Soup"), DATE),
        (f"{URL}2", "3 < 5", None, ("ham", "pie", "Food & drink"), DATE),
        (f"{URL}3", "<dl>: a list", "Mine", None, None),
    ]
    assert skipped(items) == ["a folder's description"]


def test_instapapers_headings_are_folders(tmp_path):
    sections = "".join(
        f'<h1>{it}</h1><ol><li><a href="{URL}">A</a></ol>' for it in ("Unread", "Sea")
    )
    found = records(read(tmp_path, "a.html", f"<title>Instapaper: Export</title>{sections}"))
    assert [record.tags for record in found] == [None, ("Sea",)]


def test_a_note_without_an_address_is_a_document(tmp_path):
    [note] = records(read(tmp_path, "a.html", export(("?Zx1", "Idea</A><DD>Salt the ham<DT><A>"))))
    assert (note.url, note.title, note.text) == (None, "Idea", "Salt the ham")
    assert note.id


CHROMIUM_LINK = {"url": URL, "name": "Peas", "date_added": "13244473600000000"}
CHROMIUM_BAR = {"name": "Barre", "children": [{"name": "Soup", "children": [CHROMIUM_LINK]}]}
FIREFOX_LINK = {"uri": URL, "title": "Peas", "dateAdded": 1600000000000000, "tags": "Soup"}
FIREFOX_ROOTS = [
    {"root": root, "title": root, "children": [{"title": "soup", "children": [FIREFOX_LINK]}]}
    for root in ("toolbarFolder", "tagsFolder")
]
FIREFOX = json.dumps({"root": "placesRoot", "children": FIREFOX_ROOTS}).encode()
MOZLZ4 = b"mozLz40\0" + lz4.block.compress(FIREFOX)


@pytest.mark.parametrize(
    "content", [json.dumps({"roots": {"bookmark_bar": CHROMIUM_BAR}}, indent=3), FIREFOX, MOZLZ4]
)
def test_the_browsers_own_files(tmp_path, content):
    assert organised(read(tmp_path, "backup", content)) == [(URL, "Peas", None, ("Soup",), DATE)]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (MOZLZ4[:-9], "cut short"),
        (MOZLZ4[:8] + b"\xff\xff\xff\x7f" + MOZLZ4[12:], "larger than"),
        (export() + "<DL>" * 1_000, "nested more than"),
        (export() + f"<H3>{'a' * 9_000}</H3><DL>" * 2, "path is longer"),
    ],
    ids=["cut", "huge", "deep", "long"],
)
def test_bad_bookmarks_are_refused(tmp_path, content, reason):
    assert reason in problems(read(tmp_path, "backup", content))[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Peas.url", f"[{{000214A0}}]\r\nProp3=19\r\n[InternetShortcut]\r\nURL={URL}\r\n"),
        ("Peas.desktop", f"[Desktop Entry]\nType=Link\nURL={URL}\n"),
        ("Peas.webloc", plistlib.dumps({"URL": URL})),
        ("Peas.webloc", plistlib.dumps({"URL": URL}, fmt=plistlib.FMT_BINARY)),
    ],
)
def test_a_shortcut_is_a_link(tmp_path, name, content):
    assert links(read(tmp_path, name, content)) == [(URL, "Peas")]


FEEDS = {
    "RSS": """<rss xmlns:a="urn:a"><channel><link>https://a.example/</link><item><a:link rel="self"
        href="/x"/><title>Peas</title><link>{url}</link><category>soup</category><description>
        &lt;p>Soak &lt;b>well</description><pubDate>Sun, 13 Sep 2020 12:26:40 GMT</pubDate>
        </item></channel></rss>""",
    "RSS 1": """<?xml version="1.0"?><r:RDF xmlns:r="urn:r" xmlns:dc="urn:dc"><item><title>Peas
        </title><link>{url}</link><dc:subject>soup</dc:subject><description>Soak well</description>
        <dc:date>2020-09-13T12:26:40Z</dc:date></item></r:RDF>""",
    "Atom": """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">&lt;i>Peas
        </title><link rel="edit" href="/x"/><link href="{url}"/><category term="soup"/><summary>Soak
        well</summary><updated>2020-09-13T13:26:40+01:00</updated></entry></feed>""",
}


@pytest.mark.parametrize("kind", FEEDS)
def test_a_feed_is_its_links(tmp_path, kind):
    items = read(tmp_path, "feed", FEEDS[kind].format(url=html.escape(URL)))
    assert links(items) == [(URL, "Peas")]
    assert organised(items) == [(URL, None, None, ("soup",), DATE)]
    assert items[0].record.snippet == "Soak well"


def test_a_character_reference_of_any_length_is_only_text(tmp_path):
    number = f"&#{'9' * 5_000};"
    feed = FEEDS["Atom"].format(url=URL[:-7]).replace("well", html.escape(number))
    assert number in records(read(tmp_path, "feed", feed))[0].snippet
    assert links(read(tmp_path, "a.html", export((URL, number)))) == [(URL, number)]


def test_a_list_in_a_format_that_is_not_read_is_not_stored_as_a_page(tmp_path):
    outline = f'<opml><body><outline url="{URL}"/></body></opml>'
    assert "not a kind of file" in problems(read(tmp_path, "a.opml", outline))[0]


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
        ('<!DOCTYPE urlset [<!ENTITY a SYSTEM "b.xml">]><urlset>&a;</urlset>', "undefined entity"),
        pytest.param(
            f'<urlset xmlns="{"x" * 100_000}">' + "".join(f"<a{n}/>" for n in range(9_000)),
            "too complex",
            id="a namespace that is copied",
        ),
    ],
)
def test_a_bad_sitemap_is_refused(tmp_path, monkeypatch, content, reason):
    monkeypatch.setattr("genrebase.isolation.MAX_MEMORY_BYTES", 150_000_000)
    assert reason in problems(read(tmp_path, "sitemap.xml", content))[0]


def test_raindrops_highlights_are_plain_notes(tmp_path):
    quoted = "".join(f'\n<DD><blockquote COLOR="red">{it}</blockquote>' for it in ("A &lt; B", "C"))
    content = export((URL, f"Peas</A>\n<DD>Mine{quoted}\n<DT><A HREF='{URL}'>Ham"))
    assert [it.note for it in records(read(tmp_path, "a.html", content))] == [
        "Mine\n\nA < B\n\nC",
        None,
    ]
