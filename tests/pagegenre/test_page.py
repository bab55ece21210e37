import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagegenre.features.groups import extract
from pagegenre.page import MAX_PAGE_CHARS, PageLimitError, parse_html, parse_text

PROSE = "The tide came in slowly over the flats, and the birds moved up the shore ahead of it. " * 3
PARTS = ["<title>Tide</title>", "<nav><a href='/'>Home</a></nav>", "<main><h1>Tide</h1>", "<p>"]
PARTS += [PROSE, "</p><pre>one\n two</pre>", "</main>", "<footer>Small print</footer>"]
NOISE = [
    "<script>document.write('<div>Buy now</div>')</script>",
    "<script src='a.js'></script>",
    "<style>.a { color: red }</style>",
    "<link rel=stylesheet href=a.css>",
    "<!-- <form>Log in</form> -->",
    "<noscript><img src=a.gif>Enable scripts</noscript>",
]


def test_main_text_leaves_out_menus_and_whole_text_keeps_them():
    page = parse_html("".join(PARTS))
    assert page.title == "Tide"
    assert PROSE.strip() in page.main_text
    assert "Small print" not in page.main_text
    assert "Small print" in page.text


def test_a_list_of_short_items_is_main_text_unless_it_is_links():
    page = parse_html(f"<ul><li><a href='/'>Home</a></ul><p>{PROSE}<ul><li>1 egg<li>Salt</ul>")
    assert "1 egg" in page.main_text
    assert "Home" not in page.main_text


def test_an_article_that_the_extractor_drops_is_still_the_main_text():
    page = parse_html(f"<div class='sidebar'><p>{PROSE * 9}</div><p>{'A comment. ' * 12}")
    assert "birds" in page.main_text


@pytest.mark.parametrize(
    ("html", "given_title", "title"),
    [("<title>A\n b</title>", "c", "A b"), ("<h1>d</h1>", "c", "c"), ("<h1>d</h1>", None, "d")],
)
def test_title(html, given_title, title):
    assert parse_html(html, title=given_title).title == title


def test_line_endings_of_plain_text_do_not_matter():
    assert parse_text("a\r\nb\rc\n") == parse_text("a\nb\nc")


@given(st.lists(st.sampled_from(["", *NOISE]), min_size=len(PARTS), max_size=len(PARTS)))
def test_scripts_styles_and_comments_change_nothing(noise):
    noisy = "".join(extra + part for extra, part in zip(noise, PARTS, strict=True))
    noisy = noisy.replace("<p>", "<p style='display:none' onclick='go()' data-ad='1'>")
    assert parse_html(noisy) == parse_html("".join(PARTS))


HOSTILE = {
    "deep": ("<div>" * 1_001, "deep"),
    "wide": ("<br>" * 200_001, "elements"),
    "deep and wide": ("<div>" * 990 + "<p>a</p>" * 100_000, "add up"),
    "long": ("a" * (MAX_PAGE_CHARS + 1), "longer"),
}


@pytest.mark.parametrize(("html", "cause"), HOSTILE.values(), ids=HOSTILE)
def test_a_page_past_a_limit_is_refused(html, cause):
    with pytest.raises(PageLimitError, match=cause):
        parse_html(html)


@pytest.mark.parametrize("row", ["<tr><td><font size=2>a", "<p>a", "<li><a href=a>a", "<dt>a<dd>b"])
def test_tags_that_old_pages_leave_open_are_not_nesting(row):
    opening = "<table>" if "<tr>" in row else ""
    assert parse_html(opening + row * 3_000).text.count("a") == 3_000


TAGS = st.sampled_from("a b div p table td tr li ul svg script select template h1 frameset".split())
SOUP = st.lists(
    TAGS.map("<{}>".format) | TAGS.map("</{}>".format) | st.sampled_from('<>"=/!-') | st.text()
).map("".join)


@given(SOUP)
def test_any_tag_soup_parses(soup):
    assert {"layout", "tag"} <= dict(extract([parse_html(soup)])).keys()


def test_a_declarative_shadow_root_is_read_and_another_template_is_not():
    page = parse_html(
        f"<x-story><template shadowrootmode=open><p>{PROSE}</template></x-story>"
        "<template><p>Unused</p></template><p>After"
    )
    assert page.text == f"{PROSE.strip()}\n\nAfter"


def test_noscript_is_read_only_where_it_holds_most_of_the_page():
    thread = f"<noscript><h1>Tide</h1><p>{PROSE}</p></noscript>"
    assert PROSE.strip() in parse_html(f"<body><nav>Home</nav>{thread}").main_text
    assert parse_html(f"<p>{'Rain fell. ' * 40}{thread}").text == ("Rain fell. " * 40).strip()
    assert parse_html("<body><noscript>Turn scripts on to use this site.</noscript>").text == ""


def test_ruby_readings_stay_out_of_the_words():
    html = "<p><ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</rt></ruby>へ"
    assert parse_html(html).text == "東京へ"


@given(st.text("aé ñ한が.\n", max_size=500), st.sampled_from(["\xa0", "&nbsp;", "&#160;"]))
def test_no_break_spaces_and_loose_accents_read_as_plain_text(text, space):
    loose = unicodedata.normalize("NFD", text)
    assert parse_text(loose.replace(" ", "\xa0"), title=loose) == parse_text(text, title=text)
    assert parse_html(f"<h1>{loose.replace(' ', space)}") == parse_html(f"<h1>{text}")
