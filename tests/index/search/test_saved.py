"""The article of a saved page keeps its shape, and nothing that runs or loads."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from genretagger.records import Record

URL = "https://example.com/guides/tides"
LEAD = (
    "The sea rises and falls twice a day, and a table says when it will do so at your beach. " * 2
)
HTML = f"""<title>Tides | Guides</title><nav><a href="/">Home</a></nav><main><h1>Tides</h1>
<p>{LEAD}<a href="moon?a=1&amp;b=2">The moon</a> pulls.</p><h2>Low tide</h2>
<ol><li>Read the table<li>Walk out</ol><pre>if tide &lt; 1:\n    walk()</pre>
<div>One line</div><div>And another</div></main>"""


def read(library, **options):
    return LexborHTMLParser(library.article(URL, **options))


def texts(tree, selector):
    return [text for node in tree.css(selector) if (text := node.text().strip())]


def test_headings_paragraphs_lists_code_and_links_are_kept(library):
    library.add(Record(url=URL, html=HTML))
    article = read(library)
    assert texts(article, "h1, h2") == ["Low tide"]
    assert texts(article, "ol li") == ["Read the table", "Walk out"]
    assert texts(article, "pre") == ["if tide < 1:\n    walk()"]
    assert texts(article, "p")[1:] == ["One line", "And another"]
    assert [a.attrs["href"] for a in article.css("a")] == [
        "https://example.com/guides/moon?a=1&b=2"
    ]
    assert texts(read(library, whole=True), "a") == ["Home", "The moon"]


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("tides -walk site:example.com", ["tide", "tide"]),
        ('"the table" moon', ["moon", "the", "table"]),
        ("amp lt href", []),
        ("filetype:pdf", []),
    ],
)
def test_the_searched_words_are_marked(library, query, marks):
    library.add(Record(url=URL, html=HTML))
    article = read(library, query=query)
    assert (texts(article, "mark"), texts(article, "#found")) == (marks, marks[:1])
    assert article.text() == read(library).text()


def test_plain_text_keeps_its_lines_and_stays_text(library):
    library.add(Record(url=URL, text="One <b>\n  two\n\nThree"))
    assert texts(read(library, query="b"), ".plain") == ["One <b>\n  two", "Three"]


def test_no_markup_gets_a_script_or_a_request_through(library):
    pieces = [
        "<script>alert(1)</script>", "<img src=//a.example/x onerror=x()>", "&lt;img src=x&gt;",
        '<a href=" javascript:alert(1)">tide</a>', '<a href="data:text/html,x" ping=/x>', "</a>",
        "<a href='\"><img src=x>'>tide", "<a href=//[>x", "<iframe src=/x></iframe>", "<pre>",
        "<xmp><img src=x></xmp>", "<p style=color:red id=main>", "<li>", " tide ", "<style>*{}",
    ]  # fmt: skip

    @settings(max_examples=40)
    @given(st.lists(st.sampled_from(pieces), min_size=3, max_size=12))
    def check(chosen):
        library.add(Record(url=URL, html="Tide" + "".join(chosen)))
        for node in read(library, query="tide", whole=True).css("body *"):
            assert node.tag in ("p", "a", "pre", "ul", "li", "br", "mark")
            assert set(node.attrs) <= {"href", "rel"} or node.attributes == {"id": "found"}
            assert node.attrs.get("href", "https://").startswith("https://")

    check()
