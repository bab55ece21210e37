"""The shipped model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genresift.demo import demo_records
from genretagger.errors import RecordError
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
FORUM_URL = "https://boards.example/forum/viewtopic.php?t=42"


def test_it_has_every_genre_and_fits_in_the_package(tagger):
    assert tagger.genres.names == tuple(genre.name for genre in STANDARD_GENRES)
    assert tagger.path.stat().st_size <= 20_000_000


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


def test_another_language_falls_back_on_the_url_or_gets_no_genre(tagger):
    assert tagger.tag(Record(text=GERMAN)).genres == []
    with_url = tagger.tag(Record(text=GERMAN, url=FORUM_URL))
    assert with_url.scores == tagger.tag(Record(url=FORUM_URL)).scores


def test_another_language_is_judged_by_its_markup(tagger):
    form = (
        '<form class="login"><input name="username"><input type="password" name="password"></form>'
    )
    assert "user-input" in tagger.tag(Record(html=f"<p>{GERMAN}</p>{form}")).genres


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
