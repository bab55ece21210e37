"""The quick voters: what each reads, how it is fitted, and its scores on what it has not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve

from genretagger.evidence import Clue, View
from genretagger.training.examples import FOLDS, Rows, TrainingSet
from genretagger.training.progress import Checkpoints, Track
from genretagger.voters import BoostedVoter, Encoded, LibVoter, LinearVoter, Scores, Voter, encode
from pagegenre.adaboost import MultiLabelAdaBoost
from pagegenre.estimators import fit_svms
from pagegenre.features.groups import GROUPS, SOURCES, Source
from pagegenre.vectorizer import matrix_of, tree_columns
from pagegenre.vocabulary import Vocabulary
from urlgenre.bayes import UrlBayes
from urlgenre.model import normalise

NAME_VOTER, SLUG_VOTER = "name svm", "name and slug svm"

_VIEWS: tuple[View, ...] = ("page", "result")
# Small trees learn little more from more.
_MAX_BOOSTED = 12_000
_FEW = 3
# The groups' weights suit whole pages. For a search result they are multiplied by these, which were
# chosen on a held-out fold: its few words say less, and its address more.
_FOR_RESULTS = {
    **dict.fromkeys(["POS", "POS trigram", "line shape", "sentence start", "opening"], 0.0),
    **{"style": 0.3, "word": 0.35, "word pair": 0.3, "function word": 0.8},
    **{"title gram": 0.8, "opening gram": 0.7, "character pair": 2.0},
    **{"cues in the title": 0.4, "cues in the opening": 1.6, "cues in the text": 1.3},
    **{"host part": 4.0, "host gram": 1.4, "URL part": 1.5, "URL gram": 1.25},
}


@dataclass(frozen=True)
class VoterPlan:
    """A voter that reads `sources` of one view, and votes on a record that has its `needs`.

    `lists` says which listed URLs it learns from. One that reads paths must not learn from bare
    hosts, or "no path" would come to mean a genre. LIB has no way to see where a URL ends.
    An SVM has a `cost`, and keeps its `size` weightiest columns, so that the model stays small.
    """

    learner: Literal["svm", "adaboost", "lib"]
    view: View
    sources: tuple[Source, ...]
    needs: tuple[Clue, ...]
    cost: float = 0.1
    size: int = 0
    lists: Literal["hosts", "paths", "all"] | None = None

    def training_rows(self, table: TrainingSet) -> Rows:
        usable = table.having(self.needs) & (table.fully_labelled | (self.learner != "adaboost"))
        if self.needs != ("url",):
            return usable
        urls = [each.evidence.url or "" for each in table.instances]
        has_path = np.array(["/" in normalise(url).rstrip("/") for url in urls])
        listed = {"hosts": ~has_path, "paths": has_path, "all": usable, None: ~usable}[self.lists]
        if "name" not in self.sources:
            # Else a listed blog would teach its host, or the date in its path, as that genre.
            usable &= ~table.labels[:, table.listed_only].any(axis=1)
        return usable & (
            table.trusted | table.of_kind("written") | table.of_kind("listed") & listed
        )

    def fit(
        self,
        records: Sequence[Encoded],
        labels: NDArray[np.bool_],
        possible: NDArray[np.bool_],
        vocabulary: Vocabulary,
        seed: int,
    ) -> Voter:
        untuned = np.zeros(labels.shape[1])
        if self.learner == "lib":
            bayes = UrlBayes(max_grams=12_000, alpha=0.3)
            urls = [record.url or "" for record in records]
            return LibVoter(bayes.fit(urls, labels).model_, untuned)
        vectors = [record.vectors[self.view] for record in records]
        if self.learner == "adaboost":
            rows = _sample(labels, seed)
            shares = matrix_of([vectors[row] for row in rows], "shares", len(vocabulary))
            columns = tree_columns(vocabulary, shares, self.sources)
            trees = MultiLabelAdaBoost().fit(shares[:, columns], labels[rows]).model_
            tested, features = np.unique(trees.features, return_inverse=True)
            trees = replace(trees, features=features.astype(np.int32))
            return BoostedVoter(self.view, trees, columns[tested].astype(np.int32), untuned)
        emphasis = np.array([_emphasis(self.view, name) for name in GROUPS], np.float32) ** 0.5
        factors = emphasis[vocabulary.group_of] * vocabulary.columns_from(self.sources)
        X = matrix_of(vectors, "weights", len(vocabulary))
        X.data *= factors[X.indices]
        X.eliminate_zeros()
        weights, intercepts = fit_svms(X, labels, ~possible, self.cost, seed)
        weights[np.argsort(-np.square(weights).sum(axis=1), kind="stable")[self.size :]] = 0
        return LinearVoter.of(self.view, weights * factors[:, None], intercepts)


# Of the AdaBoosts, only the first that has its needs votes.
PLANS = {
    "adaboost": VoterPlan("adaboost", "page", SOURCES, ("text", "markup")),
    "text adaboost": VoterPlan("adaboost", "page", ("text",), ("text",)),
    "result adaboost": VoterPlan("adaboost", "result", SOURCES, ("summary",)),
    "lib": VoterPlan("lib", "result", ("url",), ("url",), lists="all"),
    "text svm": VoterPlan("svm", "page", ("text",), ("text",), 0.06, 220_000),
    "markup svm": VoterPlan("svm", "page", ("markup",), ("markup",), 0.1, 40_000),
    "result svm": VoterPlan("svm", "result", SOURCES, ("summary", "url"), 0.03, 280_000),
    "summary svm": VoterPlan("svm", "result", ("text",), ("summary",), 0.04, 100_000),
    "url svm": VoterPlan("svm", "result", ("host", "url"), ("url",), 0.1, 70_000, "paths"),
    "host svm": VoterPlan("svm", "result", ("host",), ("url",), 0.3, 45_000, "hosts"),
    NAME_VOTER: VoterPlan("svm", "result", ("name",), ("url",), 0.5, 40_000, "hosts"),
    SLUG_VOTER: VoterPlan("svm", "result", ("name", "slug"), ("url",), 0.5, 50_000, "all"),
}


@dataclass(frozen=True)
class Encoding:
    """The vocabularies, and each of a table's instances in their terms."""

    vocabularies: dict[View, Vocabulary]
    records: list[Encoded]


def encode_table(table: TrainingSet, track: Track) -> Encoding:
    views = track(_VIEWS, total=len(_VIEWS), description="Learning vocabularies")
    vocabularies = {view: _learn_vocabulary(table, view) for view in views}
    evidence, starts = [each.evidence for each in table.instances], range(0, len(table.folds), 512)
    shown = track(starts, total=len(starts), description="Extracting features")
    batches = (encode(evidence[start : start + 512], vocabularies) for start in shown)
    return Encoding(vocabularies, [record for batch in batches for record in batch])


def fit_voters(
    table: TrainingSet,
    encoding: Encoding,
    seed: int,
    jobs: int,
    track: Track,
    checkpoints: Checkpoints,
) -> tuple[dict[str, Voter], dict[str, Scores]]:
    """Return each voter fitted on all its instances, and the scores that it gave out of fold."""
    voters, votes = {}, {}
    for name in track(PLANS, total=len(PLANS), description="Fitting classifiers"):
        rows = PLANS[name].training_rows(table)
        if len(set(table.folds[rows])) > 1:
            fit = partial(_cross_fit, name, table, rows, encoding, seed, jobs)
            voters[name], votes[name] = checkpoints.about([PLANS[name]]).remembered(name, fit)
    return voters, votes


def _cross_fit(
    name: str, table: TrainingSet, rows: Rows, encoding: Encoding, seed: int, jobs: int
) -> tuple[Voter, Scores]:
    plan = PLANS[name]
    # Each of a few choices counts as right. Left out, a language would have only noes for them.
    given = table.labels | table.choices & (table.choices.sum(axis=1, keepdims=True) <= _FEW)

    def without(fold: int) -> Any:
        chosen = np.flatnonzero(rows & (table.folds != fold) & ~_in_hidden_languages(table, fold))
        records = [encoding.records[row] for row in chosen]
        vocabulary = encoding.vocabularies[plan.view]
        labels = given[chosen], (table.possible & ~given)[chosen]
        return delayed(plan.fit)(records, *labels, vocabulary, seed)

    # No instance is in the fold past the last, so that round learns from them all.
    *by_fold, voter = Parallel(jobs, pre_dispatch="n_jobs")(map(without, range(FOLDS + 1)))
    scores = np.zeros(table.labels.shape)
    for row in np.flatnonzero(table.having(plan.needs)):
        scores[row] = by_fold[table.folds[row]].score(encoding.records[row])
    if not isinstance(voter, LinearVoter):
        judged = rows & table.trusted
        voter = replace(voter, thresholds=best_f1_thresholds(scores[judged], table.labels[judged]))
    return voter, scores


def _in_hidden_languages(table: TrainingSet, fold: int) -> Rows:
    """Mark the partly labelled texts of some languages, which differ from fold to fold.

    Such texts come in few languages. Had a fold's voter learnt from them all, the stackers would
    trust it too far in the many others.
    """
    partial = table.of_kind("real") & ~table.fully_labelled & (fold < FOLDS)
    languages = np.array([each.evidence.language or "" for each in table.instances])
    commonest = [language for language, _ in Counter(languages[partial]).most_common()]
    return partial & np.isin(
        languages, commonest[fold::FOLDS] + commonest[(fold + 2) % FOLDS :: FOLDS]
    )


def _learn_vocabulary(table: TrainingSet, view: View) -> Vocabulary:
    given = [it for it in table.instances if view in it.evidence.views and it.kind != "variation"]
    _, sites = np.unique([each.group for each in given], return_inverse=True)
    sources = {source for plan in PLANS.values() if plan.view == view for source in plan.sources}
    groups = [name for name, it in GROUPS.items() if it.source in sources and _emphasis(view, name)]
    return Vocabulary.learn([each.evidence.views[view] for each in given], sites, groups)


def _emphasis(view: View, group: str) -> float:
    return _FOR_RESULTS.get(group, 1.0) if view == "result" else 1.0


def _sample(labels: NDArray[np.bool_], seed: int) -> NDArray[np.intp]:
    """Choose the rows to boost on. The rarer a row's rarest genre, the likelier it is kept."""
    totals = np.where(labels, labels.sum(axis=0), len(labels)).min(axis=1)
    draws = np.random.default_rng(seed).random(len(labels)) * np.sqrt(totals)
    return np.sort(np.argsort(draws)[:_MAX_BOOSTED])


def best_f1_thresholds(scores: Scores, labels: NDArray[np.bool_]) -> Scores:
    """Return for each genre the score from which saying yes gives the best F1."""
    return np.array(list(map(_best_f1_threshold, scores.T, labels.T)))


def _best_f1_threshold(scores: Scores, labels: NDArray[np.bool_]) -> float:
    if not labels.any():
        return np.inf
    precision, recall, thresholds = precision_recall_curve(labels, scores)
    best = np.argmax((precision * recall / np.maximum(precision + recall, 1e-12))[:-1])
    # Halfway down to the next score leaves a margin for new records.
    return (thresholds[best] + thresholds[max(best - 1, 0)]) / 2
