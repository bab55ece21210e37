"""The classifiers that vote: what each reads, and how it is fitted."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from genretagger.evidence import Clue, View
from genretagger.model import BoostedVoter, Encoded, LibVoter, LinearVoter, Voter
from genretagger.training.table import Table
from pagegenre.adaboost import MultiLabelAdaBoost
from pagegenre.features.groups import SOURCES, Source
from pagegenre.linear import MultiLabelSvm
from pagegenre.matrix import columns_from, stack_rows, tree_columns
from pagegenre.vocabulary import Vocabulary
from urlgenre.bayes import UrlBayes


@dataclass(frozen=True)
class VoterPlan:
    """A voter reads `sources` of one view of a record, and votes if the record has its `needs`."""

    learner: Literal["svm", "adaboost", "lib"]
    view: View
    sources: tuple[Source, ...]
    needs: tuple[Clue, ...]
    cost: float = 0.1
    lists: bool = False

    def teachers(self, table: Table) -> NDArray[np.bool_]:
        """Mark the cases that it learns from."""
        usable = table.having(self.needs)
        if self.needs != ("url",):
            return usable
        # Lists of URLs are weak labels, so they teach only what nothing else can.
        listed = table.of_kind("url") & (
            self.lists | table.labels[:, table.url_only_genres].any(axis=1)
        )
        return usable & (table.of_kind("page", "result") | listed)

    def fit(
        self, records: list[Encoded], labels: NDArray[np.bool_], vocabulary: Vocabulary, seed: int
    ) -> Voter:
        untuned = np.zeros(labels.shape[1])
        if self.learner == "lib":
            bayes = UrlBayes(max_grams=20_000, alpha=0.3)
            urls = [record.url or "" for record in records]
            return LibVoter(bayes.fit(urls, labels).model_, untuned)
        rows = [record.rows[self.view] for record in records]
        if self.learner == "adaboost":
            shares = stack_rows(rows, "shares", len(vocabulary))
            columns = tree_columns(vocabulary, shares, self.sources)
            trees = MultiLabelAdaBoost().fit(shares[:, columns], labels).model_
            tested, features = np.unique(trees.features, return_inverse=True)
            trees = replace(trees, features=features.astype(np.int32))
            return BoostedVoter(trees, columns[tested].astype(np.int32), untuned)
        weights = stack_rows(rows, "weights", len(vocabulary))
        weights.data *= columns_from(vocabulary, self.sources)[weights.indices]
        weights.eliminate_zeros()
        svm = MultiLabelSvm(C=self.cost, random_state=seed).fit(weights, labels)
        return LinearVoter.of(self.view, svm.coef_, svm.intercept_)


VOTERS = {
    "adaboost": VoterPlan("adaboost", "page", SOURCES, ("text", "markup")),
    "text adaboost": VoterPlan("adaboost", "page", ("text",), ("text",)),
    "lib": VoterPlan("lib", "result", ("url",), ("url",)),
    "page svm": VoterPlan("svm", "page", SOURCES, ("text", "markup")),
    "text svm": VoterPlan("svm", "page", ("text",), ("text",)),
    "markup svm": VoterPlan("svm", "page", ("markup",), ("markup",)),
    "result svm": VoterPlan("svm", "result", ("text", "url"), ("summary", "url"), 0.05),
    "summary svm": VoterPlan("svm", "result", ("text",), ("summary",), 0.03),
    "url svm": VoterPlan("svm", "result", ("url",), ("url",), 0.2),
    "list svm": VoterPlan("svm", "result", ("url",), ("url",), 0.2, True),
}
