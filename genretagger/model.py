"""A trained model: classifiers that vote, and stackers that weigh their votes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from genretagger.encoder import Encoder
from genretagger.evidence import Clue, Evidence, View
from genretagger.voters import Encoded, Scores, Voter, encode
from pagegenre.terms import Terms, TermTable
from pagegenre.vocabulary import Vocabulary

# Below this doubt the encoder seldom changes a verdict.
MAX_DOUBT = 0.3
ENCODER, HOSTS = "encoder", "host"


@dataclass(frozen=True)
class Stacker:
    """A model that turns the votes on a record with these clues into probabilities.

    The support for a genre is its scores weighed by voter. A whole set of genres, a row of `sets`,
    is as likely as its bias plus its members' support. So genres that seldom share a page compete,
    and a recipe is also informative. A genre that is in no set is judged by its support alone.

    `with_encoder` takes over where this one is unsure. Its voters are these, then the encoder.
    """

    clues: list[Clue]
    voters: list[str]
    weights: NDArray[np.float64]
    intercepts: Scores
    sets: NDArray[np.bool_]
    set_biases: Scores
    thresholds: Scores
    with_encoder: "Stacker | None" = None

    def support(self, votes: NDArray[np.float64]) -> Scores:
        """Take scores indexed by voter and genre, after any leading axes."""
        return (votes * self.weights).sum(axis=-2) + self.intercepts

    def probabilities(self, votes: NDArray[np.float64]) -> Scores:
        support = self.support(votes)
        log_odds = support @ self._members.T + self.set_biases
        odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
        in_sets = odds @ self._members / odds.sum(axis=-1, keepdims=True)
        return np.where(self._in_a_set, in_sets, (1 + np.tanh(support / 2)) / 2)

    @cached_property
    def _in_a_set(self) -> NDArray[np.bool_]:
        return self.sets.sum(axis=0) > 0

    @cached_property
    def _members(self) -> NDArray[np.float64]:
        return self.sets.astype(np.float64)


@dataclass(frozen=True)
class Verdict:
    """A record's probabilities, and what they came from. `votes` follow `stacker.voters`."""

    record: Encoded
    stacker: Stacker
    votes: NDArray[np.float64]
    probabilities: Scores

    @property
    def doubt(self) -> float:
        """How many genres it expects to be wrong about."""
        return np.minimum(self.probabilities, 1 - self.probabilities).sum()


@dataclass(frozen=True)
class Model:
    """Voters and stackers, the last from the best informed to one that needs no clue at all.

    `hosts` are those met in training. A `single_label` model gives every record exactly one genre.
    """

    genres: list[str]
    vocabularies: dict[View, Vocabulary]
    voters: dict[str, Voter]
    stackers: list[Stacker]
    encoder: Encoder | None = None
    hosts: TermTable | None = None
    single_label: bool = False

    def judge(
        self, batch: Sequence[Evidence], max_doubt: float = MAX_DOUBT, *, fast: bool = False
    ) -> list[Verdict]:
        """Let the quick voters vote on each record, then the encoder where they are unsure."""
        verdicts, records = [], encode(batch, self.vocabularies)
        for evidence, record, is_known in zip(batch, records, self._known(batch), strict=True):
            stacker = self.stacker_for(evidence.clues | {"known"} if is_known else evidence.clues)
            scores = [self.voters[name].score(record) for name in stacker.voters]
            votes = np.reshape(scores, (len(scores), len(self.genres)))
            verdict = Verdict(record, stacker, votes, stacker.probabilities(votes))
            may_ask = self.encoder and not (fast and "english" in evidence.clues)
            if may_ask and (fuller := stacker.with_encoder) and verdict.doubt > max_doubt:
                assert self.encoder
                votes = np.vstack([votes, self.encoder.score(evidence.passage(fuller.clues))])
                verdict = Verdict(record, fuller, votes, fuller.probabilities(votes))
            verdicts.append(verdict)
        return verdicts

    def stacker_for(self, clues: frozenset[Clue]) -> Stacker:
        return next(stacker for stacker in self.stackers if clues.issuperset(stacker.clues))

    def chosen(self, probabilities: Scores, stacker: Stacker) -> NDArray[np.bool_]:
        """Mark the genres that a record is given."""
        if self.single_label:
            return np.arange(len(self.genres)) == probabilities.argmax()
        return probabilities >= stacker.thresholds

    def _known(self, batch: Sequence[Evidence]) -> list[bool]:
        if not self.hosts:
            return [False] * len(batch)
        keys = Terms.of([[evidence.host for evidence in batch]]).keys(HOSTS)
        return (self.hosts.numbers(keys) >= 0).tolist()
