"""Why a record got a genre."""

from dataclasses import dataclass

import numpy as np

from genretagger.evidence import Evidence
from genretagger.model import BoostedVoter, LinearVoter, Model, encode
from genretagger.records import Record
from pagegenre.page import Page

_REASONS = 5


@dataclass(frozen=True)
class Reason:
    """A feature of the record, and how much it added to the genre's log-odds."""

    group: str
    feature: str
    weight: float


def explain(model: Model, record: Record, page: Page | None, genre: str) -> list[Reason]:
    """Return the features that spoke most for a genre, through all the voters that read them."""
    evidence = Evidence.of(record, page)
    stacker = model.stacker_for(evidence)
    encoded = encode(evidence, model.vocabularies)
    column = model.genres.index(genre)
    effects = {view: np.zeros(len(model.vocabularies[view])) for view in evidence.views}
    for name, trust in zip(stacker.voters, stacker.weights[:, column], strict=True):
        voter = model.voters[name]
        if isinstance(voter, LinearVoter):
            row = encoded.rows[voter.view]
            effect = row.weights * voter.weights[row.columns, column] * voter.scales[column] * trust
            np.add.at(
                effects[voter.view], model.vocabularies[voter.view].term_of[row.columns], effect
            )
        elif isinstance(voter, BoostedVoter):
            values = voter.values(encoded)
            # Trees also learn from what a page lacks, which would explain little.
            effect = voter.trees.contributions(values, column) * (values > 0)
            effects["page"][voter.columns] += trust * effect

    totals: dict[tuple[str, str], float] = {}
    for view, effect in effects.items():
        for term in np.argsort(-effect)[: 4 * _REASONS]:
            feature = model.vocabularies[view].describe(term)
            totals[feature] = totals.get(feature, 0) + float(effect[term])
    strongest = sorted(totals.items(), key=lambda item: -item[1])[:_REASONS]
    return [Reason(*feature, round(weight, 2)) for feature, weight in strongest if weight > 0]
