"""Which learner suits page features (Vidulin et al.'s Table 4), and how all of training does."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from genrebase.errors import UserError
from genresift.evaluation.metrics import (
    Floats,
    Marks,
    Split,
    corrected_t_test,
    marks,
    pages_of,
    quality,
    sample_note,
    strata,
    stratified_folds,
    subsample,
    with_pages,
)
from genresift.evaluation.report import Row, Section, figures
from genretagger.tagger import Tagger
from genretagger.training.examples import Example, Instance
from genretagger.training.progress import Track
from genretagger.training.train import TrainingOptions, train_model
from pagegenre.adaboost import MultiLabelAdaBoost
from pagegenre.page import Page
from pagegenre.selection import Splits, select_features
from pagegenre.vectorizer import PageVectorizer

PAPER_FEATURES = 2_492

_SIGNIFICANCE = 0.05
_MEASURES = ("accuracy", "precision", "recall", "F1")


def evaluate_learners(
    given: Sequence[Example], *, limit: int, runs: int, jobs: int, track: Track
) -> list[Section]:
    examples = subsample(with_pages(given), limit)
    genres = sorted({genre for example in examples for genre in example.genres})
    truth = marks((example.genres for example in examples), genres)
    pages, labels = pages_of(examples), strata(examples)
    # One fold of three is the paper's 67:33 split.
    splits = [stratified_folds(labels, 3, seed)[0] for seed in range(runs)]
    tasks = (delayed(_run)(pages, truth, split) for split in splits)
    results = Parallel(jobs, return_as="generator")(tasks)
    by_run = list(track(results, total=runs, description="Comparing learners"))
    scores = {name: np.array([run[name] for run in by_run]) for name in by_run[0]}
    note = (
        f"{sample_note(len(examples), len(given))} {runs} splits of 67:33, {len(genres)} genres. "
        "In brackets, wins and losses against the other learners, genre by genre, by the corrected "
        "resampled t-test at 5%. FS is correlation-based feature selection."
    )
    return [Section("learners", "Learners on page features (Table 4)", rank(scores), note)]


def rank(scores: dict[str, Floats]) -> list[Row]:
    """Count wins and losses in scores indexed by run, measure and genre."""
    rows = []
    for name, own in scores.items():
        differences = np.stack([own - other for other in scores.values()], axis=1)
        signs = np.sign(differences.mean(axis=0))
        signs *= corrected_t_test(differences, 1 / 3) < _SIGNIFICANCE
        wins, losses = (signs > 0).sum(axis=(0, 2)), (signs < 0).sum(axis=(0, 2))
        row: Row = {"learner": name}
        for place, measure in enumerate(_MEASURES):
            row[measure] = f"{own[:, place].mean():.2f} ({wins[place]}, {losses[place]})"
        totals = {"wins": wins.sum(), "losses": losses.sum(), "score": wins.sum() - losses.sum()}
        rows.append(row | {heading: int(total) for heading, total in totals.items()})
    return sorted(rows, key=lambda row: -row["score"])


def _run(pages: list[Page], truth: Marks, split: Split) -> dict[str, Floats]:
    train, test = split
    vectorizer = PageVectorizer(max_shares=PAPER_FEATURES).fit([pages[row] for row in train])
    X = vectorizer.transform(pages).toarray()
    X = MaxAbsScaler().fit(X[train]).transform(X)
    splits = Splits.of(sparse.csc_array(X[train]))
    predicted: dict[str, list[NDArray[Any]]] = {}
    for labels in truth[train].T:
        selected = select_features(splits, labels)
        for name, learner, columns in _learners(selected):
            if labels.all() or not labels.any():
                answers = np.full(len(test), labels[0])
            else:
                answers = learner.fit(X[train][:, columns], labels).predict(X[test][:, columns])
            predicted.setdefault(name, []).append(answers)
    return {
        name: np.array(quality(truth[test], np.transpose(predicted[name]))) for name in predicted
    }


def _learners(selected: NDArray[np.intp]) -> Iterator[tuple[str, Any, slice | NDArray[np.intp]]]:
    everything = slice(None)
    for suffix, columns in (("", everything), (", FS", selected)):
        yield f"SVM{suffix}", LinearSVC(dual=False, tol=0.01), columns
        yield f"naive Bayes{suffix}", GaussianNB(), columns
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
        yield f"decision tree{suffix}", tree, columns
        yield f"AdaBoost{suffix}", MultiLabelAdaBoost(selection=None, n_estimators=100), columns
    yield "random forest", RandomForestClassifier(50, random_state=0), everything


def evaluate_folds(
    given: Sequence[Example], *, count: int, by_site: bool, jobs: int, track: Track
) -> list[Section]:
    """A record counts as right if its likeliest genre is one of its own."""
    examples = subsample(given, len(given), at_least=2 * count)
    groups = [example.group for example in examples]
    if not by_site:
        folds = stratified_folds(strata(examples), count)
    elif len(set(groups)) >= count:
        folds = list(GroupKFold(count, shuffle=True, random_state=0).split(groups, groups=groups))
    else:
        raise UserError(f"{count} folds by site need records from {count} sites or more.")
    results = Parallel(jobs, return_as="generator")(
        delayed(_right_in_fold)(examples, fold) for fold in folds
    )
    right = list(track(results, total=count, description="Training on each fold"))
    values = {
        "accuracy": np.concatenate(right).mean(),
        "standard deviation between folds": np.std([np.mean(fold) for fold in right], ddof=1),
    }
    grouping = " grouped by site" if by_site else ""
    title = f"{len(examples):,} records, {count} folds{grouping}"
    return [figures("folds", title, values, "Each fold's model is trained from scratch.")]


def _right_in_fold(examples: list[Example], split: Split) -> list[bool]:
    train_rows, test_rows = split
    model = train_model([Instance.of(examples[row]) for row in train_rows], TrainingOptions()).model
    tagger = Tagger(model, Path(), "unsaved")
    return [_likeliest(tagger, examples[row]) in examples[row].genres for row in test_rows]


def _likeliest(tagger: Tagger, example: Example) -> str:
    scores = tagger.tag(example.record).scores
    return max(scores, key=lambda genre: scores[genre])
