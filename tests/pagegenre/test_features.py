from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagegenre.features.groups import GROUPS, extract
from pagegenre.features.words import is_english
from pagegenre.page import parse_html, parse_text
from pagegenre.vocabulary import Vocabulary

VERSE = """The kettle hums beside the door,
the cat has found the light,
and crumbs lie scattered on the floor
from supper late last night."""

PAGE = """<title>Shop</title><meta property="og:type" content="product">
<script type="application/ld+json">{"@type": ["Recipe"]}</script>
<div class="priceBox add-to-cart"><h2>Why?</h2><p>Buy it.</p>
<a href="/a">own</a> <a href="https://www.a.example/b">own</a> <a href="//b.example">other</a>
<a href="mailto:x@a.example">mail</a>
<input type="password" name="secret" value="typed"><input type="hidden" name="token"></div>"""


def page_features(page):
    features = defaultdict(Counter)
    for name, terms in extract([page]):
        for place in range(len(terms.rows)):
            amount = 1 if terms.amounts is None else float(terms.amounts[place])
            features[name][terms.spell(place)] += amount
    return features


def address_features(url):
    return page_features(parse_text("", url=url))


def learnt(*sites):
    pages = [parse_text(text) for site in sites for text in site]
    return Vocabulary.learn(pages, np.arange(len(sites)).repeat(list(map(len, sites))), ["word"])


def style(text):
    return page_features(parse_text(text))["style"]


def test_a_whole_page_has_every_group():
    head = "<title>東京の news</title><meta name=description content=News>"
    body = f"<nav><a href=/news>News</a></nav><main><h2>News</h2><p>{VERSE * 2}</main>"
    page = parse_html(f"{head}{body}<footer>{PAGE}</footer>", url="https://a.example/the-news")
    assert page_features(page).keys() == GROUPS.keys()
    assert page_features(page)["character pair"] == {"東京": 1, "京の": 1}


@pytest.mark.parametrize(
    "host",
    ["www.ink.com", "ink.co.uk", "ink.blogspot.com", "ink.blogspot.com.br", "ink.tumblr.com"],
)
def test_a_sites_name_leaves_out_its_blog_host_and_its_path(host):
    features = address_features(f"https://{host}/2019/03/post.html")
    assert set(features["site name gram"]) == {"^in", "ink", "nk$", "^ink", "ink$", "^ink$"}
    assert not features["slug gram"]


def test_a_slug_is_the_segments_of_several_words():
    grams = address_features("https://a.example/post/7/the-sea.html")["slug gram"]
    assert {gram for gram in grams if len(gram) == 5} == {
        " the ",
        "the s",
        "he se",
        "e sea",
        " sea ",
    }


def test_words_and_grammar():
    features = page_features(parse_text("The cats chased the cat, lol."))
    assert features["function word"] == {"the": 2}
    assert features["word"] == {"cat": 2, "chase": 1, "lol": 1}
    assert features["punctuation"] == {",": 1, ".": 1}
    assert features["POS"]["DT"] == 2
    assert features["POS trigram"]["DT NN ,"] == 1
    assert features["style"]["internet acronyms"] == pytest.approx(1 / 6)


def test_sentence_types_and_lengths():
    measures = style("It is red. Is it? It is!\nA list item")
    for kind in ("declarative", "interrogative", "exclamatory", "other"):
        assert measures[f"{kind} sentences"] == 0.25
    assert measures["sentence length"] == 2.5


def test_dates_places_persons_and_prices():
    measures = style("On Monday Dr Watson paid $5 in London for it")
    assert [measures[name] for name in ("dates", "places", "persons", "prices")] == pytest.approx(
        [0.1] * 4
    )


def test_verse_is_told_from_a_menu_and_from_prose():
    assert style(VERSE)["text in verse"] == style(VERSE)["longest run of verse"] / 4 == 1
    assert style(VERSE)["rhyming lines"] == 0.5
    assert "text in verse" not in style("About Us\nOur Services\nContact Sales\nPrivacy Policy")
    assert "text in verse" not in style(VERSE.replace("\n", " "))


def test_steps_and_dialogue():
    measures = style('Step 1: Boil.\n2. Stir.\n"Hello," she said.\nThe end')
    assert measures["numbered steps"] == measures["numbered lines"] == 0.25
    assert measures["dialogue lines"] == 0.25


def test_markup():
    features = page_features(parse_html(PAGE, url="https://a.example/"))
    assert {"schema recipe", "og:type product"} <= features["declared"].keys()
    assert {"price", "box", "cart"} <= features["class name"].keys()
    assert features["form field"] == {"password": 1, "secret": 1}
    layout = features["layout"]
    assert layout["links to the same site"] == 0.5
    assert layout["links to other sites"] == layout["mailto links"] == 0.25
    assert layout["question headings"] == 1


def test_address():
    page = parse_text("", url="http://www.cs.example.edu/~me/2004/faq.php?x=1#top")
    address = page_features(page)["address"]
    assert address["URL depth"] == 3
    flags = (
        "www",
        "tilde",
        "year in the URL",
        "query",
        "fragment",
        "script document",
        "edu domain",
    )
    assert all(address[flag] for flag in flags)


def test_a_partial_address_is_not_a_home_page():
    assert not page_features(parse_text("", url="https://a.example/…"))["address"]["home page"]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        (VERSE, True),
        ("Ottawa Nairobi Quito Tbilisi Ulaanbaatar Reykjavik", True),
        ("Le chat dormait encore sous la vieille fenêtre quand nous sommes rentrés hier.", False),
        ("Wir haben gestern einen langen Spaziergang durch den verschneiten Wald gemacht.", False),
        ("Сегодня мы долго гуляли по лесу.", False),
        ("今日は森の中を長い時間散歩しました。", False),
    ],
)
def test_language(text, english):
    assert is_english(text) == english


def test_shares_are_over_the_group_and_unknown_terms_are_dropped():
    vocabulary, page = learnt(["cat dog"]), parse_text("dog emu dog cat emu dog")
    [vector], terms = vocabulary.encode([page]), vocabulary.describe(page)
    shares = {terms[it]: share for it, share in zip(vector.columns, vector.shares, strict=True)}
    assert shares == {("word", "cat"): 0.25, ("word", "dog"): 0.75}
    assert (vector.weights**2).sum() == pytest.approx(GROUPS["word"].weight)


def test_one_site_cannot_put_its_own_words_in_the_vocabulary():
    vocabulary = learnt(*[["common"]] * 300, ["house"] * 50)
    assert [*vocabulary.describe(parse_text("common house")).values()] == [("word", "common")]


@given(st.lists(st.tuples(st.text(), st.text() | st.text("ab 東京.\n1")), min_size=1, max_size=4))
def test_any_page_encodes_to_finite_values_and_alike_in_any_batch(given_pages):
    pages = [parse_text(text, url=url, title=text[::-1]) for url, text in given_pages]
    vocabulary = Vocabulary.learn(pages, np.arange(len(pages)))
    for page, vector in zip(pages, vocabulary.encode(pages), strict=True):
        assert np.isfinite([vector.shares, vector.weights]).all()
        assert np.array_equal(vocabulary.encode([page])[0], vector)


def test_features_stay_right_past_more_words_than_are_remembered():
    before = style(VERSE)
    extract([parse_text(" ".join(f"w{n}x{m}" for m in range(850))) for n in range(100)])
    assert style(VERSE) == before
