import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.errors import RecordError
from genresift.demo import demo_records
from genretagger.evidence import Evidence
from genretagger.genres import GenreList, label, own_genre
from genretagger.own.genre import OwnGenre, choose_questions, fingerprint, learn, proper_name
from genretagger.own.profiles import (
    Background,
    Features,
    have_words,
    load_background,
    matrix_of,
    profile_of,
    save_background,
)
from genretagger.records import Record
from tests.changelogs import EXAMPLES, UNJUDGED, UNSAVED, as_result


@pytest.fixture(scope="module")
def profile(tagger):
    def profile(record):
        return profile_of(tagger.model, Evidence.of(record, record.parse()))

    return profile


@pytest.fixture(scope="module")
def changelog(profile):
    classifier = learn(load_background(), [*map(profile, EXAMPLES)], [], [])
    return OwnGenre(own_genre("changelog", learns=True), classifier)


def test_the_backgrounds_are_those_of_the_shipped_model(tagger):
    assert load_background().model_id == tagger.model_id, "run `make background`"


def test_examples_alone_are_enough_to_tell_a_genre_from_other_pages(tagger, changelog):
    others = list(demo_records())[::4]
    records = [*UNJUDGED, as_result(UNSAVED), Record(url=UNSAVED.url), *others]
    taggings = tagger.with_own([changelog]).tag_all(records)
    found = ["changelog" in tagging.genres for tagging in taggings]
    assert found == [True] * 3 + [False] * (2 + len(others))
    for tagging, plain in zip(taggings, tagger.tag_all(records), strict=True):
        assert [name for name in tagging.genres if name != "changelog"] == plain.genres
        assert tagging.scores == plain.scores | {"changelog": tagging.scores["changelog"]}


def test_a_tagger_takes_its_own_genres_to_another_process(tagger, changelog):
    own = tagger.with_own([changelog])
    packed = pickle.dumps(own)
    assert len(packed) < 300_000
    assert pickle.loads(packed).tag(UNSAVED) == own.tag(UNSAVED) != tagger.tag(UNSAVED)
    assert len({fingerprint(it) for it in ([], [changelog], [OwnGenre(changelog.genre)])}) == 3


def test_a_genre_that_does_not_learn_costs_no_encoding(tagger, monkeypatch):
    monkeypatch.delattr(type(tagger.model.encoder), "vector")
    spam = OwnGenre(own_genre("spam", learns=False))
    assert tagger.with_own([spam]).tag(UNSAVED).scores["spam"] == 0


def test_a_no_is_learnt_without_losing_the_rest(profile):
    background = load_background()
    recipes = [profile(page) for page in demo_records() if "recipe" in page.id]
    yes = [*map(profile, EXAMPLES[:3]), *recipes[:2]]
    before, after = (learn(background, yes, no, []) for no in ([], recipes[2:3]))
    tested = matrix_of([recipes[2], profile(UNSAVED)])
    assert (before.log_odds(tested) > 0).tolist() == [True, True]
    assert (after.log_odds(tested) > 0).tolist() == [False, True]
    assert learn(background, yes[:2], recipes, []) is None


def test_a_genre_from_german_examples_is_not_simply_german(profile):
    def german(*sentences):
        return Record(text="\n".join(sentences))

    def recipe(dish, amount):
        return german(
            f"Zutaten für {dish}: {amount} g Mehl, zwei Eier, etwas Milch und eine Prise Salz.",
            f"Alles gut verrühren und im Ofen {amount // 10} Minuten backen. Guten Appetit!",
        )

    dishes = {"Pfannkuchen": 200, "Apfelkuchen": 350, "Waffeln": 250, "Brötchen": 500}
    *examples, unseen = (recipe(*dish) for dish in dishes.items())
    news = german(
        "Der Stadtrat hat am Montag für den Bau einer neuen Brücke gestimmt.",
        "Die Kosten sind noch nicht bekannt, und im Herbst sollen die Arbeiten beginnen.",
    )
    classifier = learn(load_background(), [*map(profile, examples)], [], [])
    tested = matrix_of([profile(unseen), profile(news)])
    assert not have_words(tested, classifier.vector_width).any()
    assert (classifier.log_odds(tested) > 0).tolist() == [True, False]


def test_questions_are_the_likeliest_and_then_the_nearest_to_the_threshold():
    log_odds = np.array([-9, 5, 0.1, -0.2, 7, 6, 1, -2, 3, -4, 4.5, -8])
    assert choose_questions(log_odds) == ([4, 5, 1], [2, 3, 6, 7, 8, 9])
    assert choose_questions(log_odds[:4]) == ([1, 2, 3], [0])


def test_a_saved_background_knows_how_scores_spread(tmp_path):
    generator = np.random.default_rng(0)
    pages = [
        Features(np.arange(n % 7, 400, 7), generator.random(400)[n % 7 :: 7], generator.random(8))
        for n in range(300)
    ]
    made = Background.of(pages, "id")
    save_background(made, tmp_path / "file.npz")
    loaded = load_background(tmp_path / "file.npz")
    profiles = matrix_of(list(map(loaded.layout.profile, pages)))
    weights = generator.normal(size=profiles.shape[1])
    assert loaded.deviation(weights) == pytest.approx((profiles @ weights).std(), rel=0.1)
    assert loaded.mean @ weights == pytest.approx((profiles @ weights).mean(), abs=0.01)


@pytest.mark.parametrize(
    ("typed", "name", "shown"),
    [
        (" Trip  Report ", "trip-report", "Trip report"),
        ("API change_log", "API-change-log", "API change log"),
        ("Q&A", "Q&A", "Q&A"),
        ("समाचार पत्र", "समाचार-पत्र", "समाचार पत्र"),
    ],
)
def test_a_name_is_shown_as_it_was_typed(typed, name, shown):
    assert (proper_name(typed), label(name)) == (name, shown)


@given(st.text(max_size=8) | st.text('aB -,:;"&ßİ', max_size=35))
def test_a_name_is_refused_or_else_can_be_typed_again(typed):
    try:
        name = proper_name(typed)
    except RecordError:
        return
    known = GenreList(["blog"], [own_genre(name, learns=True)])
    assert proper_name(name) == name
    assert known.resolve([name]) == (name,)
    assert known.called(typed).name == known.find(label(name)) == name
