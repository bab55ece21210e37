"""The shipped model."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.errors import RecordError
from genresift.demo import demo_records
from genretagger.explain import explain
from genretagger.genres import STANDARD_GENRES
from genretagger.records import Record

POEM = """I walked the shore when day was done,
And watched the waters take the sun;
The gulls went over, one by one,
And left me to the night.

O wind that wanders on the sea,
Bring back the one who walked with me,
And I will wait, and let it be,
Until the morning light."""
GERMAN = (
    "Die Stadtverwaltung hat gestern beschlossen, die alte Brücke über den Fluss im kommenden "
    "Frühjahr gründlich zu erneuern, weil sie seit vielen Jahren immer wieder gesperrt wurde."
)
FOREIGN = [
    (
        "fr",
        "recipe",
        "Ingrédients : 250 g de farine, 3 œufs, 50 cl de lait, une pincée de sel.\n"
        "Mélangez la farine et les œufs, ajoutez le lait, puis faites cuire 2 minutes à feu moyen.",
    ),
    (
        "ja",
        "journalistic",
        "県警は12日、市内の住宅から現金を盗んだとして、無職の男を窃盗の疑いで逮捕したと発表した。"
        "捜査関係者によると、男は容疑を認めているという。県警は余罪についても調べる方針だ。",
    ),
    (
        "ru",
        "official",
        "Статья 4. Права и обязанности сторон\n4.1. Пользователь обязуется соблюдать условия "
        "настоящего Соглашения. 4.2. Администрация не несёт ответственности за убытки.",
    ),
]
FORUM_URL = "https://boards.example/forum/viewtopic.php?t=42"


def test_it_has_every_genre_and_fits_in_the_package(tagger):
    assert tagger.genres.names == tuple(genre.name for genre in STANDARD_GENRES)
    assert tagger.path.stat().st_size <= 60_000_000


def test_plain_text_is_tagged(tagger):
    tagging = tagger.tag(Record(id=1, text=POEM))
    assert (tagging.id, tagging.genres, tagging.basis) == (1, ["poetry"], "page")
    assert tagging.votes == {"adaboost": ["poetry"], "lib": None}


def test_a_bare_url_is_tagged_with_libs_vote(tagger):
    tagging = tagger.tag(Record(url=FORUM_URL))
    assert (tagging.genres, tagging.basis) == (["community"], "url")
    assert tagging.votes["adaboost"] is None
    assert "community" in tagging.votes["lib"]


def test_a_result_needs_no_url(tagger):
    snippet = "Ingredients: 2 cups flour, 1 tsp salt. Preheat the oven and bake for 20 minutes."
    tagging = tagger.tag(Record(title="Easy Scones Recipe", snippet=snippet))
    assert tagging.basis == "result"
    assert "recipe" in tagging.genres


def test_folder_names_on_a_disk_are_not_evidence(tagger):
    on_disk = tagger.tag(Record(url="file:///shop/cart/product.txt", text=POEM))
    assert on_disk.scores == tagger.tag(Record(text=POEM)).scores


@pytest.mark.parametrize(("language", "genre", "text"), FOREIGN)
def test_text_is_evidence_in_any_language(tagger, language, genre, text):
    for record in (Record(text=text), Record(snippet=text)):
        tagging = tagger.tag(record)
        assert (tagging.language, genre in tagging.genres) == (language, True)
        assert tagging.votes["adaboost"] is not None


@pytest.mark.parametrize(("genre", "text"), [row[1:] for row in FOREIGN[1:]])
def test_the_same_markup_around_other_foreign_words_gets_another_genre(tagger, genre, text):
    other = FOREIGN[0][2]
    page, recipe = (
        tagger.tag(Record(html=f"<article><p>{it}</p></article>")) for it in (text, other)
    )
    assert page.scores[genre] > 10 * recipe.scores[genre]
    assert "recipe" in recipe.genres
    assert "recipe" not in page.genres


@pytest.mark.parametrize("text", ["x", "12345", "?!", "qzx vvk jjw"])
def test_next_to_nothing_gets_no_language_and_no_genre(tagger, text):
    for record in (Record(text=text), Record(title=text)):
        assert (tagger.tag(record).language, tagger.tag(record).genres) == (None, [])


def test_a_live_result_has_both_votes(tagger):
    votes = tagger.tag(Record(url=FORUM_URL, title="Re: Chain keeps slipping - Page 2")).votes
    assert "community" in votes["adaboost"]
    assert "community" in votes["lib"]


def test_a_page_about_poems_is_no_poem_but_verse_on_an_unknown_site_is(tagger):
    url = "https://quillfeather.example/p/12"
    about = (
        "A villanelle is a poem of nineteen lines with two refrains. The form arose in France, and "
        "poets writing in English took it up in the nineteenth century."
    )
    assert (
        "poetry" not in tagger.tag(Record(url=url, title="Villanelle (poem)", snippet=about)).genres
    )
    assert "poetry" in tagger.tag(Record(url=url, title="Evening", snippet=POEM[:160])).genres


@pytest.mark.parametrize("host", ["blogspot.com", "tumblr.com", "wordpress.com"])
def test_a_blog_host_and_a_date_are_no_accusation(tagger, host):
    plain, hosted = (
        tagger.tag(Record(url=f"https://{place}")).scores["pornographic"]
        for place in ("marysgarden.com/", f"marysgarden.{host}/2011/06/post.html")
    )
    assert plain == hosted < 0.1


def test_an_article_about_pornography_is_not_pornographic(tagger):
    article = Record(url="https://herald.example/free-porn-sex-videos-law", title="New law passes")
    assert "pornographic" not in tagger.tag(article).genres
    assert (
        "pornographic"
        in tagger.tag(Record(url="https://freepornxxx.example/", title="Home")).genres
    )


def test_a_batch_is_tagged_as_its_records_are_alone(tagger):
    records = [Record(title=text[:30], snippet=text) for *_, text in FOREIGN] + demo_records()[::9]
    *taggings, error = tagger.tag_all([*records, Record(id="empty")])
    assert taggings == list(map(tagger.tag, records))
    assert isinstance(error, RecordError)


def test_onnx_runtime_loads_only_with_its_telemetry_off_and_no_learner_ever():
    script = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.addaudithook(watch)
from genretagger.tagger import Tagger
Tagger.load().warm_up()
print(any(name in sys.modules for name in ["torch", "sklearn", "scipy"]))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"1", b"False"]


def test_another_language_is_judged_by_its_markup(tagger):
    form = (
        '<form class="login"><input name="username"><input type="password" name="password"></form>'
    )
    scores = tagger.tag(Record(html=f"<p>{GERMAN}</p>{form}")).scores
    assert max(scores, key=scores.get) in ("user-input", "gateway")


def test_a_record_with_nothing_to_go_on_is_refused(tagger):
    with pytest.raises(RecordError, match="no url"):
        tagger.tag(Record(id="a"))


def test_a_page_from_a_browser_gets_the_same_scores(tagger):
    extras = "<script>var price = '$5'</script><style>p{}</style><!-- forum --></body>"
    for record in demo_records()[::6]:
        assert "</body>" in record.html
        live = Record(id=record.id, url=record.url, html=record.html.replace("</body>", extras))
        assert tagger.tag(live) == tagger.tag(record)


def test_explanations_name_features_that_the_record_has(tagger):
    reasons = explain(tagger.model, Record(url=FORUM_URL), None, "community")
    assert [reason.weight for reason in reasons] == sorted(
        (r.weight for r in reasons), reverse=True
    )
    assert ("URL word", "forum") in [(reason.group, reason.feature) for reason in reasons]


FIELD = st.none() | st.text(min_size=1)


@given(st.text(min_size=1), FIELD, FIELD, FIELD, FIELD)
def test_any_record_gets_probabilities_and_a_verdict_in_their_order(
    tagger, url, html, text, title, snippet
):
    tagging = tagger.tag(Record(url=url, html=html, text=text, title=title, snippet=snippet))
    assert tuple(tagging.scores) == tagger.genres.names
    assert all(0 <= score <= 1 for score in tagging.scores.values())
    chosen = [tagging.scores[genre] for genre in tagging.genres]
    assert chosen == sorted(chosen, reverse=True)
