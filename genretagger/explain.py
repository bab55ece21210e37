"""Why a record got a genre."""

from collections import defaultdict
from dataclasses import dataclass

from genretagger.evidence import Evidence
from genretagger.model import ENCODER, Model
from genretagger.records import Record
from genretagger.voters import BoostedVoter, LinearVoter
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
    [verdict] = model.judge([evidence])
    column, totals = model.genres.index(genre), defaultdict[tuple[str, str], float](float)
    terms = {view: model.vocabularies[view].describe(it) for view, it in evidence.views.items()}
    for place, name in enumerate(verdict.stacker.voters):
        voter, trust = model.voters.get(name), float(verdict.stacker.weights[place, column])
        if name == ENCODER:
            totals[ENCODER, "the wording as a whole"] = trust * float(verdict.votes[place, column])
        if isinstance(voter, LinearVoter):
            read, values, weights = voter.terms(verdict.record)
            columns = verdict.record.vectors[voter.view].columns[read]
            columns = model.vocabularies[voter.view].term_of(columns)
            effects = values * weights[:, column] * voter.scales[column]
        elif isinstance(voter, BoostedVoter):
            columns = voter.columns
            effects = voter.trees.contributions(voter.values(verdict.record), column)
        else:
            continue
        for term, effect in zip(columns.tolist(), effects.tolist(), strict=True):
            # Trees also learn from what a page lacks, which would explain little.
            if feature := terms[voter.view].get(term):
                totals[feature] += trust * effect
    strongest = sorted(totals.items(), key=lambda item: -item[1])[:_REASONS]
    return [Reason(*feature, round(weight, 2)) for feature, weight in strongest if weight > 0]
