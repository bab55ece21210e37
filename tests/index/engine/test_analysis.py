"""Accents and hyphens make no difference, and inflections none in a page's own language."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from index.engine.lexicon import Lexicon, word_list
from index.library import Library
from tests.index.pages import fill, found, page

PAGES = {
    "trip": "From Łódź by way of Tromsø, with an œuvre on Đà Nẵng and Diyarbakır, and then home.",
    "code": "Send an e-mail to the people who made Node.js, and they will tell you about 3.14.",
    "post": "The email came in the morning, and it was about an animation that they had made.",
    "zoo": 'The animals hunt at night, and we watch them on a 27" monitor in the hut.',
    "de": "Die alten Häuser stehen am Fluss, und im Garten spielen die Kinder mit den Hunden.",
    "fr": "Les chevaux aimés mangeaient dans la prairie pendant que nous regardions la rivière.",
    "ru": "Красные яблоки лежали на столе, и дети смотрели на них весь вечер.",
    "bill": "Die Gasrechnungen und der Apfelkuchen liegen schon auf dem Tisch in der Wohnung.",
    "nl": "Het fietsenrek staat naast de voordeur, en de kinderen zetten er hun spullen neer.",
    "sv": "Vi åkte till järnvägsstationen på morgonen och köpte biljetter till hela familjen.",
    "he": "אתמול בבוקר הלכנו ובחיפה ראינו את הים הגדול עם כל המשפחה שלנו",
    "ar": "ذهبنا صباح أمس وبدمشق رأينا الأسواق القديمة مع كل أفراد العائلة",
    "zh": "這間醫院的電話號碼",
    "cn": "火车站在哪里",
    "digits": "در سال ۱۳۹۹ باران آمد ๒๕๖๖",
    "price": "It was 12,500 pounds and then 9.90 more, or 48000 in all, for 🇳🇴 and 👍🏽us.",
    "count": "We had 9 cups and 90 spoons, which is 990 less than they had, and 🇴🇲 won.",
    "tr": "Öğretmen kitapları masanın üzerine koydu ve öğrenciler sessizce okumaya başladı.",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory, tagger):
    with Library(tmp_path_factory.mktemp("analysis"), tagger) as opened:
        fill(opened, [page(name, text) for name, text in PAGES.items()])
        yield opened


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Lodz Tromso oeuvre Da Nang Diyarbakir", "trip"),
        ('"from lodz" ŁÓDŹ', "trip"),
        ("email", "code post"),
        ("e-mail", "code post"),
        ('"email"', "post"),
        ("nodejs", "code"),
        ("314", ""),
        ("animation", "post zoo"),
        ('"animation"', "post"),
        ('"animal"', ""),
        ('animation -"animals"', "post"),
        ('27" hut monitor', "zoo"),
        ("Haus Kind", "de"),
        ("hauser", "de"),
        ("cheval manger", "fr"),
        ("красный яблоко", "ru"),
        ("kitap", "tr"),
        ("kitaplari", "tr"),
        ('"ogretmen kitaplari"', "tr"),
        ("Rechnung Kuchen Apfel", "bill"),
        ('"Kuchen"', ""),
        ("Tisch -Kuchen", ""),
        ("fiets deur", "nl"),
        ("station järnväg", "sv"),
        ("חיפה", "he"),
        ("دمشق", "ar"),
        # English is not taken apart, nor a word with only a letter or two before the part.
        ("nimal", ""),
        ("srechnungen", ""),
        ("医院 电话", "zh"),
        ("火車", "cn"),
        ("1399 2566", "digits"),
        ("۱۲۵۰۰", "price"),
        ("12500 48,000", "price"),
        ("12.500", "price"),
        ("9,90", "price"),
        ("990", "count"),
        ("👍 pounds", "price"),
        ("🇳🇴", "price"),
        ("👎 pounds", ""),
        # In German this would be a form of "hunt".
        ("hunter", ""),
    ],
)
def test_queries(library, query, expected):
    results = library.search(query, match="all")
    assert sorted(found(library, query, match="all")) == expected.split()
    assert not results.respelled


def test_all_of_a_compound_is_marked(library):
    [hit] = library.search("nodejs").hits
    assert [run for run, marked in hit.snippet.pieces() if marked] == ["Node", "js"]
    [hit] = library.search("Kuchen").hits
    assert [run for run, marked in hit.snippet.pieces() if marked] == ["Apfelkuchen"]


def test_a_word_by_itself_outranks_it_as_a_part(tmp_path, tagger):
    text = "Der {} steht schon seit dem Morgen auf dem Tisch in der Wohnung.".format
    with Library(tmp_path, tagger) as library:
        fill(library, [page("whole", text("Kuchen")), page("part", text("Apfelkuchen"))])
        assert found(library, "kuchen") == ["whole", "part"]


words = st.text("abcdé", min_size=3, max_size=6)


@given(st.lists(st.lists(words, max_size=30), max_size=3), words)
def test_the_lexicon_finds_what_trying_every_word_would(segments, typed):
    lexicon = Lexicon([word_list((word, 1) for word in segment) for segment in segments])
    counts = Counter(word for segment in segments for word in segment if word != typed)
    assert lexicon.near(typed, 1, any_start=True) == {
        word: count for word, count in counts.items() if OSA.distance(word, typed) == 1
    }
    assert lexicon.near(typed, 2) == {
        word: count
        for word, count in counts.items()
        if OSA.distance(word, typed) <= 2 and word[0] == typed[0]
    }
    assert lexicon.completions(typed, 100) == {
        word: count for word, count in counts.items() if word.startswith(typed)
    }
