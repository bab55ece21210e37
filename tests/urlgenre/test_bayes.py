"""Small cases worked out by hand from the paper's equations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from urlgenre.bayes import PAPER_WEIGHTS, UrlBayes, estimate_weights, most_common_ngrams
from urlgenre.model import NgramModel, normalise

FREQUENCIES = {"abcd": (0.4, 0.1), "abc": (0.2, 0.1), "bc": (0.3, 0.2), "de": (0.1, 0.6)}
PRIORS = np.array([0.25, 0.75])


def joint(method, url):
    table = np.array(list(FREQUENCIES.values()))
    model = NgramModel(method, list(FREQUENCIES), list(PAPER_WEIGHTS), table, np.log(PRIORS))
    return np.exp(model.log_joint(url))


def f(gram):
    return np.array(FREQUENCIES[gram])


def test_lib_stops_at_a_feature_and_backs_off_elsewhere():
    # "abcd" is a feature; "bcde" breaks into "bcd" and "cde", and those into "bc", "cd" and "de".
    expected = PRIORS * (0.56 * f("abcd")) * (0.11 * f("bc") + 0.11 * f("de"))
    assert joint("lib", "abcde") == pytest.approx(expected)


def test_lib_counts_a_part_reached_twice_once():
    assert joint("lib", "xbcy") == pytest.approx(PRIORS * 0.11 * f("bc"))


def test_lib_still_reaches_a_part_through_the_other_parent():
    assert joint("lib", "abcx") == pytest.approx(PRIORS * (0.33 * f("abc") + 0.11 * f("bc")))


def test_li_sums_a_feature_and_its_parts():
    first = 0.56 * f("abcd") + 0.33 * f("abc") + 0.11 * f("bc")
    assert joint("li", "abcde") == pytest.approx(PRIORS * first * 0.11 * (f("bc") + f("de")))


def test_laplace_multiplies_every_feature():
    assert joint("laplace", "abcde") == pytest.approx(
        PRIORS * f("abcd") * f("abc") * f("bc") * f("de")
    )


@pytest.mark.parametrize("method", ["laplace", "li", "lib"])
@pytest.mark.parametrize("url", ["", "x", "wxyz"])
def test_a_url_with_no_feature_keeps_the_priors(method, url):
    assert joint(method, url) == pytest.approx(PRIORS)


def test_frequencies_are_smoothed_counts_within_a_class():
    bayes = UrlBayes(grams=["ab", "cd"]).fit(["abab", "ab", "cd"], ["x", "x", "y"])
    assert bayes.model_.frequencies == pytest.approx(np.array([[4 / 5, 1 / 3], [1 / 5, 2 / 3]]))
    assert np.exp(bayes.model_.log_priors) == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(("extra", "kept"), [(4, False), (5, True)])
def test_a_shorter_gram_must_be_five_percent_commoner(extra, kept):
    grams = most_common_ngrams(["abcd"] * 100 + ["bc"] * extra, 10)
    assert set(grams) == ({"abcd", "bc"} if kept else {"abcd"})


def test_only_the_commonest_grams_are_kept():
    assert most_common_ngrams(["wxyz"] * 2 + ["abcd"] * 3 + ["mnop"], 2) == ["abcd", "wxyz"]


def test_weights_follow_information_gain():
    # The 4-grams tell the class fully; half the 3-grams do, and a third of the 2-grams.
    weights = estimate_weights(["abcx", "abcy"], np.eye(2, dtype=bool))
    assert weights == pytest.approx([6 / 11, 3 / 11, 2 / 11])
    fitted = UrlBayes(weights="estimate").fit(["abcx", "abcy"], ["x", "y"])
    assert fitted.model_.weights == pytest.approx(weights)


def test_scheme_www_and_case_are_ignored():
    assert normalise(" HTTPS://WWW.Example.com/A") == "example.com/a"


@given(st.text() | st.just("a.example/blog/" * 10_000))
def test_any_text_gets_probabilities_that_sum_to_one(url):
    bayes = UrlBayes().fit(["a.example/blog/1", "b.example/shop/2"], ["blog", "shop"])
    assert bayes.predict_proba([url]).sum() == pytest.approx(1)
