from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from pagegenre.adaboost import MultiLabelAdaBoost, OpenSetCascade
from pagegenre.selection import Splits, best_first, select_features, symmetrical_uncertainty


def random_data(seed, rows=200, columns=6):
    rng = np.random.default_rng(seed)
    return (rng.random((rows, columns)) * (rng.random((rows, columns)) < 0.7)).astype("f4")


@given(st.integers(0, 1_000))
def test_binned_sums_equal_direct_comparisons(seed):
    X = random_data(seed).round(1)
    splits = Splits.of(sparse.csc_array(X))
    passing = X[:, splits.features] > splits.thresholds
    weights = np.random.default_rng(seed).random((len(X), 2))
    assert splits.weight_passing(weights) == pytest.approx(passing.T @ weights, abs=1e-9)
    assert all((splits.passed_by(test) == column).all() for test, column in enumerate(passing.T))


def test_symmetrical_uncertainty_runs_from_independence_to_identity():
    assert symmetrical_uncertainty(0.06, 0.2, 0.3) == pytest.approx(0, abs=1e-9)
    assert symmetrical_uncertainty(0.2, 0.2, 0.2) == pytest.approx(1)
    # Entropies of 1, 0.8113 and, jointly, 1.5 bits.
    assert symmetrical_uncertainty(0.25, 0.5, 0.25) == pytest.approx(2 * 0.3113 / 1.8113, abs=1e-4)


def test_best_first_finds_the_subset_that_exhaustive_search_does():
    relevance = np.array([0.5, 0.49, 0.4, 0.35, 0.05])
    redundancy = np.eye(5) * 0.9 + 0.1
    redundancy[0, 1] = redundancy[1, 0] = 0.99

    def merit(subset):
        return relevance[list(subset)].sum() / np.sqrt(redundancy[np.ix_(subset, subset)].sum())

    subsets = [subset for size in range(1, 6) for subset in combinations(range(5), size)]
    assert best_first(relevance, redundancy) == list(max(subsets, key=merit)) == [0, 2, 3]


def test_selection_keeps_each_cause_once_and_drops_its_copies():
    X = random_data(0, rows=600, columns=2)
    labels = (X > 0.7).any(axis=1)
    chosen = select_features(Splits.of(sparse.csc_array(np.hstack([X, X]))), labels)
    assert sorted(chosen % 2) == [0, 1]


def test_one_stump_votes_the_smoothed_log_odds_of_each_side():
    X, y = [[0]] * 20 + [[1]] * 20, [[0]] * 20 + [[1]] * 20
    stump = MultiLabelAdaBoost(n_estimators=1, max_depth=1, learning_rate=1).fit(X, y)
    assert stump.decision_function([[0], [1]]).ravel() == pytest.approx(np.log([10 / 30, 30 / 10]))


def test_boosting_learns_overlapping_labels_that_no_one_tree_can():
    X = random_data(1, rows=1_500)
    y = np.column_stack([X[:, :3].sum(axis=1) > 1, X[:, 0] > 0.5]).astype(int)

    def accuracy(rounds):
        booster = MultiLabelAdaBoost(n_estimators=rounds).fit(X[:1_000], y[:1_000])
        return (booster.predict(X[1_000:]) == y[1_000:]).mean()

    assert accuracy(1) < 0.9 < 0.96 < accuracy(200)


def test_contributions_account_for_the_difference_between_two_scores():
    X = random_data(2)
    trees = MultiLabelAdaBoost(n_estimators=30).fit(X, X[:, :1] > 0.5).model_
    moved = trees.contributions(X[0], 0).sum() - trees.contributions(X[1], 0).sum()
    assert moved == pytest.approx(trees.log_odds(X[0])[0] - trees.log_odds(X[1])[0], abs=1e-4)


def test_the_cascade_leaves_a_stranger_unclassified():
    X, y = np.tile(np.eye(4), (20, 1)), ["a", "b", "c", "d"] * 20
    cascade = OpenSetCascade(n_estimators=20).fit(X, y)
    assert cascade.predict([[0, 1, 0, 0], [0, 0, 0, 0]]).tolist() == ["b", None]
